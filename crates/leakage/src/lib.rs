//! Counts broken wires and cords by fitting their leakage field to a signal.
//!
//! ```
//! use cordscan_leakage::{Component, Head, LiftOff, Section, Signal, Unit};
//!
//! // Lengths are in any one unit; here, millimetres. Three cords are cut 20 mm apart, at 500 mm.
//! let head = Head::new(Section::Belt { sensor_pitch: 25.0 }, 30.0, &[Component::Radial], 12);
//! let pole = |along: f64, across: f64| 30.0 / (along.powi(2) + across.powi(2) + 900.0).powf(1.5);
//! let read = |side: f64, x: f64| -> f64 {
//!     let cord = |y: f64| 5e4 * (pole(x - 490.0, side - y) - pole(x - 510.0, side - y));
//!     [120.0, 135.0, 150.0].map(cord).iter().sum()
//! };
//! let samples = |side| Vec::from_iter((0..500).map(|at| read(side, 2.0 * f64::from(at))));
//! let channels = Vec::from_iter(head.sensors.iter().map(|sensor| samples(sensor.side)));
//!
//! let channels = channels.iter().map(Vec::as_slice).collect();
//! let signal = Signal { channels, step: 2.0, noise: vec![1.0; 12], waves: Vec::new() };
//! let fit = &head.fit(&signal, std::slice::from_ref(&(400.0..600.0)), 0.03)?[0];
//! let cord = Unit { charge: 5e4, scatter: 0.03, blur: 0.0, stagger: 0.0, pitch: 15.0, usual_gap: 30.0, alike: 0.0 };
//! let count = cord.count(&fit.sources[0], &LiftOff::expected(30.0, 0.5).after(&fit.sources));
//! assert_eq!([count.low, count.estimate, count.high], [3.0; 3]);
//! assert!((fit.sources[0].side - 135.0).abs() < 0.5);
//! # Ok::<(), cordscan_leakage::Error>(())
//! ```
//!
//! [`Unit::from_known`] calibrates on breaks whose counts are known. Two wires that end one behind the
//! other read exactly as one wire with both gaps, and are counted as one.
//!
//! **The model has not been compared with a measured belt or rope.**

mod calibrate;
mod count;
mod field;
mod fit;
mod head;
mod lift_off;
mod lines;
mod patch;
mod points;
mod pulses;
mod pursuit;
mod scene;
mod source;
mod splice;
mod stats;

pub use count::{Count, Unit};
pub use fit::Fit;
pub use head::{Component, Head, Section, Sensor};
pub use lift_off::LiftOff;
pub use patch::Wave;
pub use scene::Signal;
pub use source::{NARROWEST_GAP, Source};
pub use splice::{Cords, End, Joint, Steps};

/// Why a signal can't be fitted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(&'static str);
