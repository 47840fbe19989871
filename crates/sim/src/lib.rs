//! Simulated magnetic recordings of steel-cord belts and wire ropes, with known defects.
//!
//! ```
//! use cordscan_sim::{Belt, Recording, Run};
//!
//! let belt = Belt { length_m: 20.0, ..Belt::default() }.build(7)?;
//! let mut recording = Recording::new(belt, Run::belt(), 7)?;
//! for label in recording.labels() {
//!     println!("{} at {:.2} m, rows {:?}", label.class, label.metres.start, label.rows);
//! }
//! while let Some(block) = recording.next_block(4096) {
//!     assert_eq!(block.frames.len(), block.positions_m.len() * recording.channels());
//! }
//! # Ok::<(), cordscan_sim::Error>(())
//! ```
//!
//! An [`Asset`] is what is inspected and where the sensors sit; a [`Run`] is one pass over it, with its
//! speed and its disturbances, along a [`Route`].
//! The same seeds give the same samples at any block size.
//!
//! Where magnetised steel ends, flux leaves it as if from a magnetic charge, so a break is two opposite
//! charges a gap apart; [`Effects`] adds what real steel and sensors do besides. The model has no saturation, remanence or eddy currents, and **has not been
//! compared with a measured belt or rope**. It is for testing, not for calibrating an instrument.

mod area;
mod asset;
mod belt;
mod damage;
mod disturbance;
mod effects;
mod fault;
mod recording;
mod rope;
mod route;
mod wear;

pub use asset::{Asset, Defect, Effects};
pub use belt::Belt;
pub use damage::Damage;
pub use disturbance::Run;
pub use fault::Fault;
pub use recording::{Block, Label, Recording};
pub use rope::Rope;
pub use route::Route;

/// A setting outside its range.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{name} is {value}, but must be from {least} to {most}")]
#[allow(missing_docs, reason = "the message documents the fields")]
pub struct Error {
    pub name: &'static str,
    pub value: f64,
    pub least: f64,
    pub most: f64,
}

fn check(name: &'static str, value: f64, least: f64, most: f64) -> Result<(), Error> {
    if (least..=most).contains(&value) { Ok(()) } else { Err(Error { name, value, least, most }) }
}

/// One of a seed's independent streams of random numbers.
fn stream(seed: u64, number: u64) -> rand::rngs::ChaCha8Rng {
    let mut rng: rand::rngs::ChaCha8Rng = rand::SeedableRng::seed_from_u64(seed);
    rng.set_stream(number);
    rng
}
