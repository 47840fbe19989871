//! Measures an event: its amplitude, its dimensions and its features and, with a calibration, its broken
//! wires or cords. The metallic area is measured here too.

mod area;
mod count;
mod excerpt;
mod features;
mod gains;
mod gauge;
mod kept;
mod leakage;
mod signal;
mod steps;

use cordscan_signal::{Denoiser, WaveletPacket};

pub use self::area::AreaTrace;
pub(crate) use self::area::{AreaCell, AreaLog, cell_noise};
pub(crate) use self::count::Sensitivity;
pub use self::count::{Broken, Measurement};
pub(crate) use self::excerpt::{Excerpt, OWN_REACH};
pub use self::features::{FeatureSet, describe_window};
pub(crate) use self::gains::{is_uneven, pattern};
pub(crate) use self::gauge::Gauge;
pub use self::kept::KeptSignal;
pub(crate) use self::kept::unit_for;
pub(crate) use self::leakage::{Leakage, UsualNoise, peaks_across};
pub use self::signal::Dimensions;
pub(crate) use self::signal::EventSignal;
use crate::Error;
use crate::chain::Event;

/// The deepest level at which an event is denoised by default.
const DEEPEST_LEVEL: u32 = 4;
/// Each doubling of this SNR spares an event one level.
const CLEAN_SNR: f64 = 25.0;

/// An event's signal at equal `gains`. Without a `denoiser`, its high bands are dropped.
pub(crate) fn clean(
    event: &Event,
    gains: &[f64],
    denoiser: Option<Denoiser>,
) -> Result<EventSignal, Error> {
    // At the level of its scale, the lowest band still holds lobes as close as the event's. A
    // strong event needs less smoothing, and its finer detail tells the size of a gap.
    let spare = (event.detected.snr / CLEAN_SNR).log2().clamp(0.0, 2.0) as u32;
    let level = u32::from(event.detected.scale).min(DEEPEST_LEVEL).saturating_sub(spare);
    let matched = Denoiser::DropHighBands(WaveletPacket { level, ..WaveletPacket::default() });
    EventSignal::of_event(
        &event.surroundings,
        event.inside.clone(),
        gains,
        &denoiser.unwrap_or(matched),
    )
}
