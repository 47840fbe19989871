//! The search itself.
//!
//! The swarm is Kennedy and Eberhart's (IEEE ICNN, 1995), with Shi and Eberhart's inertia weight
//! (IEEE ICEC, 1998).

use std::ops::RangeInclusive;

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

use crate::{Error, Params};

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

/// The swarm after one round of evaluations.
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
    /// It met [`Params::stall`].
    Stalled,
    /// It used all of [`Params::iterations`].
    IterationCap,
}

/// Coordinates run from 0 to 1 along each side of the box, so no result depends on its units.
struct Particle {
    position: Vec<f64>,
    velocity: Vec<f64>,
    best_position: Vec<f64>,
    best_fitness: f64,
}

impl Params {
    /// Minimises `objective` inside `bounds`, a range for each dimension.
    ///
    /// The objective is only called inside the box. A value that isn't finite ranks worst.
    pub fn minimize(
        &self,
        bounds: &[RangeInclusive<f64>],
        objective: impl Fn(&[f64]) -> f64 + Sync,
    ) -> Result<Minimum, Error> {
        self.minimize_with_progress(bounds, objective, |_| {})
    }

    /// Like [`Params::minimize`], and calls `progress` with the history after each iteration.
    pub fn minimize_with_progress(
        &self,
        bounds: &[RangeInclusive<f64>],
        objective: impl Fn(&[f64]) -> f64 + Sync,
        mut progress: impl FnMut(&[Iteration]),
    ) -> Result<Minimum, Error> {
        self.check(bounds)?;
        let mut rng = ChaCha8Rng::seed_from_u64(self.seed);
        let mut swarm: Vec<_> =
            (0..self.particles).map(|_| self.scatter(bounds.len(), &mut rng)).collect();
        let (mut leader, mut fitness) = (Vec::new(), f64::INFINITY);
        let mut history = Vec::new();

        let stop = loop {
            let values: Vec<f64> =
                swarm.par_iter().map(|p| objective(&in_box(&p.position, bounds))).collect();
            for (particle, &value) in swarm.iter_mut().zip(&values) {
                if value.is_finite() && value < particle.best_fitness {
                    particle.best_fitness = value;
                    particle.best_position.clone_from(&particle.position);
                    if value < fitness {
                        (leader, fitness) = (particle.position.clone(), value);
                    }
                }
            }
            let best = fitness.is_finite().then_some(fitness);
            history.push(Iteration { best, mean: mean_of_finite(&values) });
            progress(&history);
            if self.has_stalled(&history) {
                break Stop::Stalled;
            }
            if history.len() == self.iterations {
                break Stop::IterationCap;
            }
            let share = (history.len() - 1) as f64 / (self.iterations - 2).max(1) as f64;
            for particle in &mut swarm {
                match best {
                    Some(_) => self.fly(particle, &leader, self.inertia.at(share), &mut rng),
                    // There is nothing to follow yet, so look elsewhere.
                    None => *particle = self.scatter(bounds.len(), &mut rng),
                }
            }
        };

        let evaluations = history.len() * self.particles;
        if !fitness.is_finite() {
            return Err(Error::NothingFinite { evaluations });
        }
        Ok(Minimum { position: in_box(&leader, bounds), fitness, evaluations, history, stop })
    }

    fn scatter(&self, dimensions: usize, rng: &mut ChaCha8Rng) -> Particle {
        let position: Vec<f64> = (0..dimensions).map(|_| rng.random()).collect();
        let velocity = (0..dimensions).map(|_| self.speed_limit * rng.random_range(-1.0..1.0));
        Particle {
            velocity: velocity.collect(),
            best_position: position.clone(),
            best_fitness: f64::INFINITY,
            position,
        }
    }

    fn fly(&self, particle: &mut Particle, leader: &[f64], inertia: f64, rng: &mut ChaCha8Rng) {
        let own = if particle.best_fitness.is_finite() { &particle.best_position } else { leader };
        for (axis, (x, v)) in particle.position.iter_mut().zip(&mut particle.velocity).enumerate() {
            let pull = self.cognitive * rng.random::<f64>() * (own[axis] - *x)
                + self.social * rng.random::<f64>() * (leader[axis] - *x);
            *v = (inertia * *v + pull).clamp(-self.speed_limit, self.speed_limit);
            *x += *v;
            if !(0.0..=1.0).contains(x) {
                // It lands on the wall, where the minimum may be, and turns back so as not to stick.
                *x = x.clamp(0.0, 1.0);
                *v *= -0.5;
            }
        }
    }

    fn has_stalled(&self, history: &[Iteration]) -> bool {
        let Some(stall) = self.stall else { return false };
        let mut newest_first = history.iter().rev().map(|iteration| iteration.best);
        match (newest_first.next().flatten(), newest_first.nth(stall.iterations - 1).flatten()) {
            (Some(now), Some(then)) => then - now <= stall.tolerance * then.abs(),
            _ => false,
        }
    }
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
