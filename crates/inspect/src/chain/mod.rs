//! The one chain: rows → evenly spaced tiles → conditioned tiles → events.
//!
//! Past the [`Conditioner`], "samples" are evenly spaced and "rows" are as the caller gave them.

mod axis;
mod condition;
mod detect;
mod history;
mod resample;
mod trace;

pub(crate) use self::condition::{ConditionedTile, Conditioner};
pub(crate) use self::detect::{CONTEXT, Event, EventDetector, default_detector, shows_splices};
pub use self::trace::Trace;
