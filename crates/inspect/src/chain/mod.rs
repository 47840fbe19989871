//! The one chain: rows → evenly spaced tiles → conditioned tiles → events.
//!
//! Past the [`Conditioner`], "samples" are evenly spaced and "rows" are as the caller gave them.

mod axis;
mod condition;
mod detect;
mod history;
mod levels;
mod positions;
mod resample;
mod sampling;
mod trace;
mod turns;
mod waves;

pub(crate) use self::condition::{ConditionedTile, Conditioner, Take};
pub(crate) use self::detect::{
    COARSEST_DEFECT_SCALE, CONTEXT, Event, EventDetector, SPLICE_STEP_M, default_detector,
    default_scale, shows_splices,
};
pub use self::levels::Levels;
pub use self::trace::Trace;
pub(crate) use self::trace::Traced;
pub(crate) use self::turns::Turns;
pub(crate) use self::waves::{LocalWave, total_amplitude};
