//! The step that the chain works at, so that any way of sampling one asset gives the same samples.

use crate::{Layout, Unit};

/// The step to average down to. A defect's lobes are about a lift-off apart, and then suit a middle scale.
const SAMPLES_PER_LIFT_OFF: f64 = 16.0;
/// The same where the lift-off isn't known: a quarter of the least that a head can keep from a moving rope.
const FINEST_STEP_M: f64 = 0.000_25;
/// Fewer rows to a reading than this do no harm.
const LEAST_HOLD: usize = 3;
/// So many readings of one length are no chance.
const LEAST_READINGS: usize = 8;

/// For rows `own` apart, of which each `hold` are one reading.
pub(super) fn working_step(layout: &Layout, own: f64, hold: f64) -> f64 {
    let finest =
        layout.lift_off().map_or(FINEST_STEP_M, |lift_off| lift_off / SAMPLES_PER_LIFT_OFF);
    let oversampled = layout.axis.unit() == Unit::Metres && 2.0 * own * hold < finest;
    if oversampled { own * (finest / own).round() } else { own * hold }
}

/// The rows that a logger writes for each new reading; 1 unless it repeats them. A coarse converter
/// repeats itself too, but for no regular time.
pub(super) fn rows_per_reading(frames: &[f64], channels: usize) -> f64 {
    let rows = Vec::from_iter(frames.chunks_exact(channels));
    let runs = Vec::from_iter(rows.chunk_by(|a, b| a == b).map(<[_]>::len));
    // The first and the last may be cut off.
    let mut runs = runs.get(1..runs.len().saturating_sub(1)).unwrap_or_default().to_vec();
    runs.sort_unstable();
    let Some(&usual) = runs.get(runs.len() / 2).filter(|&&usual| usual >= LEAST_HOLD) else {
        return 1.0;
    };
    // Two clocks need not divide evenly, and two readings may happen to be equal.
    let regular = Vec::from_iter(runs.iter().filter(|run| run.abs_diff(usual) <= 1 + usual / 10));
    match regular.len() >= LEAST_READINGS && 3 * regular.len() >= 2 * runs.len() {
        true => regular.iter().copied().sum::<usize>() as f64 / regular.len() as f64,
        false => 1.0,
    }
}

/// How many times shorter tiles are, so that many channels take no more memory than 256 do.
pub(super) fn tile_divisor(channels: usize) -> usize {
    channels.div_ceil(256).next_power_of_two()
}
