//! The swarm's settings and their ranges.

use std::ops::RangeInclusive;

/// The most coordinates (particles × dimensions) that a swarm may have.
const MAX_COORDINATES: usize = 100_000_000;

/// The swarm's settings.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Params {
    /// The swarm's size. Default: 30.
    pub particles: usize,
    /// The most times that the swarm is evaluated, its random start included. Default: 500.
    pub iterations: usize,
    /// How much of its velocity a particle keeps. Default: a constant 0.7298.
    pub inertia: Inertia,
    /// c₁, the pull of a particle's own best position. Default: 1.49618.
    pub cognitive: f64,
    /// c₂, the pull of the swarm's best position. Default: 1.49618.
    pub social: f64,
    /// The longest move along an axis, as a share of the box's side, up to 1. Default: 0.2.
    pub speed_limit: f64,
    /// When to stop early. Default: after 50 iterations that gain no more than 1e-9, relatively.
    pub stall: Option<Stall>,
    /// The same seed gives the same result.
    pub seed: u64,
}

impl Default for Params {
    fn default() -> Self {
        Self {
            particles: 30,
            iterations: 500,
            inertia: Inertia::Constant(0.7298),
            cognitive: 1.49618,
            social: 1.49618,
            speed_limit: 0.2,
            stall: Some(Stall { iterations: 50, tolerance: 1e-9 }),
            seed: 0,
        }
    }
}

/// The inertia weight ω over a run.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Inertia {
    /// The same throughout.
    Constant(f64),
    /// Changes evenly over [`Params::iterations`]; usually it falls from 0.9 to 0.4.
    Linear {
        /// ω at the first move.
        start: f64,
        /// ω at the last move.
        end: f64,
    },
}

impl Inertia {
    /// ω when the share `progress` of the moves has been made.
    pub(crate) fn at(self, progress: f64) -> f64 {
        match self {
            Self::Constant(weight) => weight,
            Self::Linear { start, end } => start + (end - start) * progress,
        }
    }
}

/// Stops a search that has ceased to improve.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Stall {
    /// How many iterations to look back.
    pub iterations: usize,
    /// Stop if they lowered the best fitness by no more than this share of its size.
    pub tolerance: f64,
}

/// Why there is no minimum.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant and fields")]
pub enum Error {
    #[error("{name} is {value}, but must be {expected}")]
    Parameter { name: &'static str, value: f64, expected: &'static str },
    #[error("the box has no dimensions")]
    NoDimensions,
    #[error("dimension {dimension} runs from {low} to {high}, which is not a finite, rising range")]
    Bounds { dimension: usize, low: f64, high: f64 },
    #[error("the objective was NaN or infinite at all {evaluations} positions tried")]
    NothingFinite { evaluations: usize },
}

impl Params {
    pub(crate) fn check(&self, bounds: &[RangeInclusive<f64>]) -> Result<(), Error> {
        check_search(
            bounds,
            ("particles", self.particles),
            ("iterations", self.iterations),
            self.stall,
        )?;
        check_weight("inertia", self.inertia.at(0.0))?;
        check_weight("inertia", self.inertia.at(1.0))?;
        check_weight("cognitive", self.cognitive)?;
        check_weight("social", self.social)?;
        check("speed_limit", self.speed_limit, f64::MIN_POSITIVE..=1.0, "above 0 and at most 1")
    }
}

/// Checks the box, and a search's size and rounds, each with its name.
pub(crate) fn check_search(
    bounds: &[RangeInclusive<f64>],
    size: (&'static str, usize),
    rounds: (&'static str, usize),
    stall: Option<Stall>,
) -> Result<(), Error> {
    if bounds.is_empty() {
        return Err(Error::NoDimensions);
    }
    for (dimension, side) in bounds.iter().enumerate() {
        let (low, high) = (*side.start(), *side.end());
        if !(0.0..f64::INFINITY).contains(&(high - low)) {
            return Err(Error::Bounds { dimension, low, high });
        }
    }
    let count = |name, value: usize| check(name, value as f64, 1.0..=f64::MAX, "at least 1");
    let most = (MAX_COORDINATES / bounds.len()) as f64;
    check(size.0, size.1 as f64, 1.0..=most, "from 1 to 1e8 / dimensions")?;
    count(rounds.0, rounds.1)?;
    if let Some(stall) = stall {
        count("stall.iterations", stall.iterations)?;
        check_weight("stall.tolerance", stall.tolerance)?;
    }
    Ok(())
}

fn check_weight(name: &'static str, value: f64) -> Result<(), Error> {
    check(name, value, 0.0..=f64::MAX, "finite and at least 0")
}

pub(crate) fn check(
    name: &'static str,
    value: f64,
    allowed: RangeInclusive<f64>,
    expected: &'static str,
) -> Result<(), Error> {
    allowed.contains(&value).then_some(()).ok_or(Error::Parameter { name, value, expected })
}
