//! Single-sample spikes.

use crate::error::is_usable;
use crate::noise_level;
use crate::scan::places;

/// How far a spike stands out from its neighbours, in standard deviations of the noise.
const DEVIATIONS: f64 = 4.5;

/// Replaces each spike by the mean of its neighbours, and returns where they were.
///
/// A spike stands out from both neighbours by far more than the signal moves around it. A defect's
/// field spreads over the lift-off, so it is no spike if the samples are closer together than that.
pub fn remove_spikes(samples: &mut [f64]) -> Vec<usize> {
    let least = DEVIATIONS * noise_level(samples);
    let outliers = places(samples.len().saturating_sub(4), |run| {
        let [before, own, after] = [1, 2, 3].map(|by| &samples[run.start + by..run.end + by]);
        before.iter().zip(own).zip(after).map(move |((a, x), b)| (x - (a + b) / 2.0).abs() > least)
    });
    let mut spikes = Vec::new();
    for at in outliers.into_iter().map(|first| first + 2) {
        let (before, x, after) = (samples[at - 1], samples[at], samples[at + 1]);
        let level = (before + after) / 2.0;
        let height = (x - level).abs();
        if height > least && is_usable(x) {
            // At a smooth peak the neighbours stand above the samples beyond them by three times as
            // much as the peak stands above the neighbours.
            let shoulders = (level - (samples[at - 2] + samples[at + 2]) / 2.0).abs();
            if shoulders < 0.3 * height && (after - before).abs() < 0.7 * height {
                samples[at] = level;
                spikes.push(at);
            }
        }
    }
    spikes
}
