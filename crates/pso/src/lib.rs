//! Particle swarm optimisation: minimises any function inside a box, without its gradient.
//!
//! ```
//! use cordscan_pso::Params;
//!
//! let bowl = |x: &[f64]| (x[0] - 1.0).powi(2) + (x[1] + 2.0).powi(2);
//! let best = Params::default().minimize(&[-5.0..=5.0, -5.0..=5.0], bowl)?;
//! assert!((best.position[0] - 1.0).abs() < 1e-3 && (best.position[1] + 2.0).abs() < 1e-3);
//! println!("{} at {:?}, stopped by {:?}", best.fitness, best.position, best.stop);
//! # Ok::<(), cordscan_pso::Error>(())
//! ```
//!
//! This is the global-best swarm with an inertia weight ω. A particle at `x`, with its own best
//! position `p` and the swarm's best `g`, moves by
//!
//! ```text
//! v ← ω v + c₁ r₁ (p − x) + c₂ r₂ (g − x),    x ← x + v
//! ```
//!
//! where r₁ and r₂ are uniform on [0, 1). Random numbers are drawn in order and only then is the
//! swarm evaluated on rayon's threads, so the result doesn't depend on their number.
//!
//! A swarm needs hundreds of evaluations and promises no optimum. If the function is smooth and you
//! have its gradient, use a method that does.
//!
//! [`Genetic`] searches the same box with a genetic algorithm.

mod genetic;
mod params;
mod record;
mod swarm;

pub use genetic::Genetic;
pub use params::{Error, Inertia, Params, Stall};
pub use record::{Iteration, Minimum, Stop};
