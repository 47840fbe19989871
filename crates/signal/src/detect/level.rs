//! The noise level along one band.

use crate::condition::Channel;
use crate::noise::{ENOUGH, NORMAL_MEDIAN, median_of, running_median, stride};

/// The most that the local level may be of the overall one. A long defect can hide itself no further.
const MAX_RISE: f64 = 3.0;
/// The cells on either side of the one in the middle of a running median.
const REACH: usize = 4;
/// The samples in a cell of [`bursts`].
pub(super) const BURST_CELL: usize = 64;

/// The standard deviation of a band's noise, cell by cell.
pub(super) struct Level {
    pub overall: f64,
    pub cell: usize,
    pub cells: Vec<f64>,
}

impl Level {
    /// The level is never below `floor`.
    pub fn of(band: &[f64], scale: usize, floor: f64) -> Self {
        let meant = |value: &&f64| **value != 0.0;
        let count = band.iter().filter(meant).count();
        let sampled = band.iter().step_by(stride(count, ENOUGH / 2)).filter(meant);
        // About one coefficient in four is independent. An estimate from few of them may be far too low.
        let caution = 1.0 + 4.0 / (count.max(1) as f64).sqrt();
        let overall =
            (caution * median_of(sampled.map(|value| value.abs())) / NORMAL_MEDIAN).max(floor);

        let cell = (128 >> scale).max(32);
        // The second quietest quarter of a cell, which a pulse in the cell leaves alone.
        let loudness = |values: &[f64]| {
            let mut quarters = [f64::INFINITY; 4];
            for (quarter, values) in
                quarters.iter_mut().zip(values.chunks(values.len().div_ceil(4)))
            {
                *quarter =
                    values.iter().map(|value| value.abs()).sum::<f64>() / values.len() as f64;
            }
            quarters.sort_by(f64::total_cmp);
            quarters[1]
        };
        let loudness: Vec<f64> = band.chunks(cell).map(loudness).collect();
        let usual = median_of(loudness.iter().copied().filter(|&value| value > 0.0));
        let local = running_median(&loudness, REACH);
        // Where the noise steps up, the louder side counts.
        let louder = |at: usize| {
            local[at.saturating_sub(REACH)]
                .max(local[at])
                .max(local[(at + REACH).min(local.len() - 1)])
        };
        let cells = (0..local.len())
            .map(|at| overall * (louder(at) / usual.max(f64::MIN_POSITIVE)).clamp(1.0, MAX_RISE))
            .collect();
        Self { overall, cell, cells }
    }
}

/// For each cell of samples, how many times its usual size the sample-to-sample noise is in most
/// channels. Interference raises that everywhere at once; a defect is smooth, or is local.
pub(super) fn bursts(roughness: &[Vec<f64>]) -> Vec<f64> {
    let cells = roughness.first().map_or(0, Vec::len);
    if roughness.len() < 3 {
        return vec![1.0; cells];
    }
    let typical: Vec<f64> =
        (0..cells).map(|at| median_of(roughness.iter().map(|channel| channel[at]))).collect();
    let near = |at: usize| {
        typical[at.saturating_sub(1)..cells.min(at + 2)].iter().copied().fold(1.0, f64::max)
    };
    (0..cells).map(|at| near(at).min(2.0 * MAX_RISE)).collect()
}

/// One channel's part in [`bursts`].
pub(super) fn roughness(channel: &Channel) -> Vec<f64> {
    let bends =
        |cell: &[f64]| cell.windows(3).map(|x| (x[0] - 2.0 * x[1] + x[2]).abs()).sum::<f64>();
    let sums: Vec<f64> = channel.samples.chunks(BURST_CELL).map(bends).collect();
    // The mean size of a second difference of white noise is 1.95 deviations.
    let expected = 1.95 * channel.noise * (BURST_CELL - 2) as f64;
    sums.iter().map(|sum| sum / expected).collect()
}
