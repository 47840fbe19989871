//! Baseline drift.
//!
//! The baseline is a running median (Tukey, Exploratory Data Analysis, 1977).

use crate::medians::running_median;
use crate::scan::sum;

/// The samples averaged into one point of the baseline.
const CELL: usize = 128;
/// The points on either side in the running median: it spans about 4,000 samples.
const REACH: usize = 15;

/// Subtracts offset and slow drift: a running median, which events of up to 2,000 samples don't bend.
pub fn remove_baseline(samples: &mut [f64]) {
    let means: Vec<f64> =
        samples.chunks(CELL).map(|cell| sum([cell], |[x]| x) / cell.len() as f64).collect();
    let baseline = running_median(&means, REACH);
    // Straight from the middle of one cell to the middle of the next.
    let (head, rest) = samples.split_at_mut(samples.len().min(CELL / 2));
    head.iter_mut().for_each(|sample| *sample -= baseline[0]);
    let shares: [f64; CELL] = std::array::from_fn(|at| (at as f64 + 0.5) / CELL as f64);
    for (cell, (samples, &from)) in rest.chunks_mut(CELL).zip(&baseline).enumerate() {
        let rise = baseline.get(cell + 1).map_or(0.0, |to| to - from);
        samples.iter_mut().zip(&shares).for_each(|(sample, share)| *sample -= from + rise * share);
    }
}
