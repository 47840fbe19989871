//! A genetic search on real numbers, the swarm's usual rival.
//!
//! Each parent wins a tournament of two. A child's genes are drawn from around those of its parents
//! (BLX-α of Eshelman and Schaffer, 1993), and the best position so far always survives.

use std::ops::RangeInclusive;

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use crate::params::{check, check_search};
use crate::record::{Record, in_parallel};
use crate::{Error, Iteration, Minimum, Stall};

/// How far beyond its parents a gene may lie, as a share of their distance. At a half, crossing
/// doesn't draw the population together.
const BLEND: f64 = 0.5;

/// The settings of a genetic search.
///
/// ```
/// let bowl = |x: &[f64]| (x[0] - 1.0).powi(2) + (x[1] + 2.0).powi(2);
/// let best = cordscan_pso::Genetic::default().minimize(&[-5.0..=5.0, -5.0..=5.0], bowl)?;
/// assert!(best.fitness < 1e-3);
/// # Ok::<(), cordscan_pso::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Genetic {
    /// The positions in each generation. Default: 30.
    pub population: usize,
    /// The most generations, the random first one included. Default: 500.
    pub generations: usize,
    /// The chance that a child has two parents, not one. Default: 0.9.
    pub crossover: f64,
    /// The chance that one of a child's genes is drawn afresh. Default: 0.2.
    pub mutation: f64,
    /// When to stop early. Default: as the swarm does.
    pub stall: Option<Stall>,
    /// The same seed gives the same result.
    pub seed: u64,
}

impl Default for Genetic {
    fn default() -> Self {
        let crate::Params { particles, iterations, stall, seed, .. } = crate::Params::default();
        Self {
            population: particles,
            generations: iterations,
            crossover: 0.9,
            mutation: 0.2,
            stall,
            seed,
        }
    }
}

impl Genetic {
    /// Like [`Params::minimize`](crate::Params::minimize).
    pub fn minimize(
        &self,
        bounds: &[RangeInclusive<f64>],
        objective: impl Fn(&[f64]) -> f64 + Sync,
    ) -> Result<Minimum, Error> {
        self.minimize_with_progress(bounds, objective, |_| {})
    }

    /// The same, and calls `progress` with the history after each generation.
    pub fn minimize_with_progress(
        &self,
        bounds: &[RangeInclusive<f64>],
        objective: impl Fn(&[f64]) -> f64 + Sync,
        progress: impl FnMut(&[Iteration]),
    ) -> Result<Minimum, Error> {
        self.minimize_by_rounds(bounds, in_parallel(objective), progress)
    }

    /// Like [`Params::minimize_by_rounds`](crate::Params::minimize_by_rounds).
    pub fn minimize_by_rounds<E: From<Error>>(
        &self,
        bounds: &[RangeInclusive<f64>],
        mut objective: impl FnMut(&[Vec<f64>]) -> Result<Vec<f64>, E>,
        mut progress: impl FnMut(&[Iteration]),
    ) -> Result<Minimum, E> {
        check_search(
            bounds,
            ("population", self.population),
            ("generations", self.generations),
            self.stall,
        )?;
        check("crossover", self.crossover, 0.0..=1.0, "from 0 to 1")?;
        check("mutation", self.mutation, 0.0..=1.0, "from 0 to 1")?;
        let (mut rng, mut record) = (ChaCha8Rng::seed_from_u64(self.seed), Record::new(bounds));
        let mut parents: Vec<(Vec<f64>, f64)> = Vec::new();
        loop {
            let children =
                Vec::from_iter((0..self.population).map(|_| match record.fitness.is_finite() {
                    true => self.breed(&parents, &mut rng),
                    false => bounds.iter().map(|_| rng.random()).collect(),
                }));
            let elite = record.fitness.is_finite().then(|| (record.leader.clone(), record.fitness));
            let values = record
                .evaluate(&Vec::from_iter(children.iter().map(Vec::as_slice)), &mut objective)?;
            parents = children.into_iter().zip(values).chain(elite).collect();
            progress(&record.history);
            if let Some(stop) = record.stop(self.stall, self.generations) {
                return Ok(record.finish(stop)?);
            }
        }
    }

    fn breed(&self, parents: &[(Vec<f64>, f64)], rng: &mut ChaCha8Rng) -> Vec<f64> {
        let [mother, father] = [(); 2].map(|()| {
            let [a, b] = [(); 2].map(|()| &parents[rng.random_range(0..parents.len())]);
            if a.1 <= b.1 { &a.0 } else { &b.0 }
        });
        let mut child = mother.clone();
        if rng.random_bool(self.crossover) {
            for (gene, other) in child.iter_mut().zip(father) {
                *gene = (*gene + rng.random_range(-BLEND..1.0 + BLEND) * (other - *gene))
                    .clamp(0.0, 1.0);
            }
        }
        if rng.random_bool(self.mutation) {
            child[rng.random_range(0..mother.len())] = rng.random();
        }
        child
    }
}
