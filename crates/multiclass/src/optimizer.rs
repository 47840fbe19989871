//! The ways to pick points in a search's unit square.

use cordscan_core::{OutOfRange, argmax};
use rayon::prelude::*;

use crate::{Error, pso};

/// How candidates are chosen.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Optimizer {
    /// By a particle swarm.
    Swarm(pso::Params),
    /// On a grid with this many values for C and for γ, from 2 to 1,000, the ends included.
    Grid(usize),
    /// By a genetic algorithm.
    Genetic(pso::Genetic),
}

/// The best point, and the swarm's record if there was one.
pub(crate) struct Found {
    pub position: Vec<f64>,
    pub fitness: f64,
    pub history: Vec<pso::Iteration>,
    pub stop: Option<pso::Stop>,
}

impl Optimizer {
    /// The most points that it will try.
    pub(crate) fn budget(&self, dimensions: usize) -> Result<usize, Error> {
        match self {
            Self::Swarm(swarm) => Ok(swarm.particles.saturating_mul(swarm.iterations)),
            Self::Genetic(genetic) => Ok(genetic.population.saturating_mul(genetic.generations)),
            Self::Grid(steps) => {
                OutOfRange::check_count("grid", *steps, 2, 1000)?;
                Ok(steps.pow(dimensions as u32))
            }
        }
    }

    /// The points that it tries before it looks at any result.
    pub(crate) fn per_round(&self) -> usize {
        match self {
            Self::Swarm(swarm) => swarm.particles,
            Self::Genetic(genetic) => genetic.population,
            Self::Grid(_) => usize::MAX,
        }
    }

    /// The point of least fitness; `None` if it was infinite everywhere.
    pub(crate) fn minimize(
        &self,
        dimensions: usize,
        fitness: impl Fn(&[f64]) -> f64 + Sync,
        end_round: impl Fn(),
    ) -> Result<Option<Found>, Error> {
        let square = vec![0.0..=1.0; dimensions];
        let found = |result| match result {
            Ok(pso::Minimum { position, fitness, history, stop, .. }) => {
                Ok(Some(Found { position, fitness, history, stop: Some(stop) }))
            }
            Err(pso::Error::NothingFinite { .. }) => Ok(None),
            Err(error) => Err(Error::from(error)),
        };
        match self {
            Self::Swarm(swarm) => {
                found(swarm.minimize_with_progress(&square, fitness, |_| end_round()))
            }
            Self::Genetic(genetic) => {
                found(genetic.minimize_with_progress(&square, fitness, |_| end_round()))
            }
            Self::Grid(steps) => {
                let point = |index: usize| -> Vec<f64> {
                    let along =
                        |axis| (index / steps.pow(axis) % steps) as f64 / (steps - 1) as f64;
                    (0..dimensions as u32).map(along).collect()
                };
                let points = (0..self.budget(dimensions)?).into_par_iter();
                let merits: Vec<f64> = points.map(|index| -fitness(&point(index))).collect();
                let best = Some(argmax(merits.iter().copied())).filter(|&i| merits[i].is_finite());
                Ok(best.map(|index| Found {
                    position: point(index),
                    fitness: -merits[index],
                    history: Vec::new(),
                    stop: None,
                }))
            }
        }
    }
}
