//! The search itself.
//!
//! The swarm is Kennedy and Eberhart's (IEEE ICNN, 1995), with Shi and Eberhart's inertia weight
//! (IEEE ICEC, 1998).

use std::ops::RangeInclusive;

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use crate::record::{Record, in_parallel};
use crate::{Error, Iteration, Minimum, Params};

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
        progress: impl FnMut(&[Iteration]),
    ) -> Result<Minimum, Error> {
        self.minimize_by_rounds(bounds, in_parallel(objective), progress)
    }

    /// The same for an objective that takes the whole swarm, on the calling thread, and gives a value for each
    /// particle. Its error ends the search.
    pub fn minimize_by_rounds<E: From<Error>>(
        &self,
        bounds: &[RangeInclusive<f64>],
        mut objective: impl FnMut(&[Vec<f64>]) -> Result<Vec<f64>, E>,
        mut progress: impl FnMut(&[Iteration]),
    ) -> Result<Minimum, E> {
        self.check(bounds)?;
        let mut rng = ChaCha8Rng::seed_from_u64(self.seed);
        let mut swarm: Vec<_> =
            (0..self.particles).map(|_| self.scatter(bounds.len(), &mut rng)).collect();
        let mut record = Record::new(bounds);
        loop {
            let positions = Vec::from_iter(swarm.iter().map(|particle| &particle.position[..]));
            let values = record.evaluate(&positions, &mut objective)?;
            for (particle, value) in swarm.iter_mut().zip(values) {
                if value < particle.best_fitness {
                    particle.best_fitness = value;
                    particle.best_position.clone_from(&particle.position);
                }
            }
            progress(&record.history);
            if let Some(stop) = record.stop(self.stall, self.iterations) {
                return Ok(record.finish(stop)?);
            }
            let share = (record.history.len() - 1) as f64 / (self.iterations - 2).max(1) as f64;
            for particle in &mut swarm {
                match record.fitness.is_finite() {
                    true => self.fly(particle, &record.leader, self.inertia.at(share), &mut rng),
                    // There is nothing to follow yet, so look elsewhere.
                    false => *particle = self.scatter(bounds.len(), &mut rng),
                }
            }
        }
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
}
