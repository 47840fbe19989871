//! Baseline drift.

use crate::noise::{interpolate, running_median};

/// The samples averaged into one point of the baseline.
const CELL: usize = 128;
/// The points on either side in the running median: it spans about 4,000 samples.
const REACH: usize = 15;

/// Subtracts offset and slow drift: a running median, which events of up to 2,000 samples don't bend.
pub fn remove_baseline(samples: &mut [f64]) {
    let means: Vec<f64> =
        samples.chunks(CELL).map(|cell| cell.iter().sum::<f64>() / cell.len() as f64).collect();
    let baseline = running_median(&means, REACH);
    for (at, sample) in samples.iter_mut().enumerate() {
        *sample -= interpolate(&baseline, (at as f64 + 0.5) / CELL as f64 - 0.5);
    }
}
