//! Evaluates rounds of positions, and keeps the best. Positions run from 0 to 1 along each side of
//! the box, so no result depends on its units.

use std::ops::RangeInclusive;

use rayon::prelude::*;

use crate::{Error, Stall};

/// The best position found, and how the search went.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Minimum {
    /// Where the objective was least; inside the box.
    pub position: Vec<f64>,
    /// The objective there; finite.
    pub fitness: f64,
    /// How often the objective was called.
    pub evaluations: usize,
    /// An entry for each iteration.
    pub history: Vec<Iteration>,
    /// Why the search ended.
    pub stop: Stop,
}

/// The population after one round of evaluations.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Iteration {
    /// The least fitness so far; `None` until one has been finite.
    pub best: Option<f64>,
    /// The mean of this round's finite values; `None` if there were none.
    pub mean: Option<f64>,
}

/// Why the search ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Stop {
    /// It met its [`Stall`].
    Stalled,
    /// It used all of its iterations.
    IterationCap,
}

pub(crate) struct Record<'a> {
    bounds: &'a [RangeInclusive<f64>],
    /// Empty until a value has been finite.
    pub leader: Vec<f64>,
    pub fitness: f64,
    evaluations: usize,
    pub history: Vec<Iteration>,
}

impl<'a> Record<'a> {
    pub fn new(bounds: &'a [RangeInclusive<f64>]) -> Self {
        Self {
            bounds,
            leader: Vec::new(),
            fitness: f64::INFINITY,
            evaluations: 0,
            history: Vec::new(),
        }
    }

    /// The objective at each position; ∞ where it isn't finite, or was left out.
    pub fn evaluate<E>(
        &mut self,
        positions: &[&[f64]],
        objective: &mut impl FnMut(&[Vec<f64>]) -> Result<Vec<f64>, E>,
    ) -> Result<Vec<f64>, E> {
        let mut values =
            objective(&Vec::from_iter(positions.iter().map(|at| in_box(at, self.bounds))))?;
        values.resize(positions.len(), f64::INFINITY);
        values.iter_mut().filter(|it| !it.is_finite()).for_each(|it| *it = f64::INFINITY);
        for (position, &value) in positions.iter().zip(&values) {
            if value < self.fitness {
                (self.leader, self.fitness) = (position.to_vec(), value);
            }
        }
        self.evaluations += values.len();
        let best = self.fitness.is_finite().then_some(self.fitness);
        self.history.push(Iteration { best, mean: mean_of_finite(&values) });
        Ok(values)
    }

    /// Why to stop now, if at all.
    pub fn stop(&self, stall: Option<Stall>, iterations: usize) -> Option<Stop> {
        let best = |back: usize| self.history.iter().nth_back(back)?.best;
        let has_stalled = |stall: Stall| {
            best(0)
                .zip(best(stall.iterations))
                .is_some_and(|(now, then)| then - now <= stall.tolerance * then.abs())
        };
        match stall.is_some_and(has_stalled) {
            true => Some(Stop::Stalled),
            false => (self.history.len() == iterations).then_some(Stop::IterationCap),
        }
    }

    pub fn finish(self, stop: Stop) -> Result<Minimum, Error> {
        let Self { bounds, leader, fitness, evaluations, history } = self;
        if !fitness.is_finite() {
            return Err(Error::NothingFinite { evaluations });
        }
        Ok(Minimum { position: in_box(&leader, bounds), fitness, evaluations, history, stop })
    }
}

/// An objective for whole rounds, which runs on rayon's threads.
pub(crate) fn in_parallel(
    objective: impl Fn(&[f64]) -> f64 + Sync,
) -> impl FnMut(&[Vec<f64>]) -> Result<Vec<f64>, Error> {
    move |positions| Ok(positions.par_iter().map(|at| objective(at)).collect())
}

fn in_box(position: &[f64], bounds: &[RangeInclusive<f64>]) -> Vec<f64> {
    let place = |(share, side): (&f64, &RangeInclusive<f64>)| {
        let (low, high) = (*side.start(), *side.end());
        (low * (1.0 - share) + high * share).clamp(low, high)
    };
    position.iter().zip(bounds).map(place).collect()
}

fn mean_of_finite(values: &[f64]) -> Option<f64> {
    let finite = values.iter().filter(|value| value.is_finite());
    let count = finite.clone().count();
    (count > 0).then(|| finite.map(|value| value / count as f64).sum())
}
