//! The noise level along one band.
//!
//! A threshold on a running median of the neighbouring cells gives a constant false-alarm rate
//! (CFAR): Rohling's order-statistic CFAR (IEEE Transactions on Aerospace and Electronic Systems
//! 19, 1983).

use crate::condition::Channel;
use crate::medians::{median_size, medians_across, running_median};
use crate::noise::{ENOUGH, NORMAL_MEDIAN, stride};
use crate::scan::{greater, lesser, shifted, sum, widest};

/// The most that the local level may be of the overall one. A long defect can hide itself no further.
const MAX_RISE: f64 = 3.0;
/// The cells on either side of the one in the middle of a running median.
const REACH: usize = 4;
/// About what [`loudness_of`] gives for noise of deviation 1.
const NORMAL_LOUDNESS: f64 = 0.7;
/// The samples in a cell of [`bursts`].
pub(super) const BURST_CELL: usize = 64;

/// The standard deviation of a band's noise, cell by cell.
pub(super) struct Level {
    pub overall: f64,
    pub cell: usize,
    /// What a coefficient is judged against.
    pub cells: Vec<f64>,
    /// What the band shows, however far that is from its overall level.
    pub measured: Vec<f64>,
}

impl Level {
    /// The level is never below `floor`.
    pub fn of(band: &[f64], scale: usize, floor: f64) -> Self {
        let cell = (128 >> scale).max(32);
        let (mut count, mut loudness) = (0, Vec::with_capacity(band.len().div_ceil(cell)));
        widest(
            #[inline(always)]
            || {
                for values in band.chunks(cell) {
                    count += values.iter().filter(|&&value| value != 0.0).count();
                    loudness.push(loudness_of(values));
                }
            },
        );
        let sampled = band.iter().step_by(stride(count, ENOUGH / 2)).copied();
        // About one coefficient in four is independent. An estimate from few of them may be far too low.
        let caution = 1.0 + 4.0 / (count.max(1) as f64).sqrt();
        let overall = (caution * median_size(sampled) / NORMAL_MEDIAN).max(floor);

        let usual = median_size(loudness.iter().copied());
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
        let measured =
            local.iter().map(|loudness| (loudness / NORMAL_LOUDNESS).max(floor)).collect();
        Self { overall, cell, cells, measured }
    }
}

/// The second quietest quarter of a cell, which a pulse in the cell leaves alone.
#[inline(always)]
fn loudness_of(cell: &[f64]) -> f64 {
    let mut quarters = [f64::INFINITY; 4];
    for (quarter, values) in quarters.iter_mut().zip(cell.chunks(cell.len().div_ceil(4))) {
        *quarter = sum([values], |[value]| value.abs()) / values.len() as f64;
    }
    let [a, b, c, d] = quarters;
    lesser(greater(lesser(a, b), lesser(c, d)), lesser(greater(a, b), greater(c, d)))
}

/// For each cell of samples, how many times its usual size the sample-to-sample noise is in most
/// channels. Interference raises that everywhere at once; a defect is smooth, or is local.
pub(super) fn bursts(roughness: &[Vec<f64>]) -> Vec<f64> {
    let cells = roughness.first().map_or(0, Vec::len);
    if roughness.len() < 3 {
        return vec![1.0; cells];
    }
    let typical = medians_across(&roughness.iter().map(Vec::as_slice).collect::<Vec<_>>());
    let near = |at: usize| {
        typical[at.saturating_sub(1)..cells.min(at + 2)].iter().copied().fold(1.0, f64::max)
    };
    (0..cells).map(|at| near(at).min(2.0 * MAX_RISE)).collect()
}

/// One channel's part in [`bursts`].
pub(super) fn roughness(channel: &Channel) -> Vec<f64> {
    let bends = |cell: &[f64]| sum(shifted(cell), |[a, b, c]| (a - 2.0 * b + c).abs());
    let sums: Vec<f64> = channel.samples.chunks(BURST_CELL).map(bends).collect();
    // The mean size of a second difference of white noise is 1.95 deviations.
    let expected = 1.95 * channel.noise * (BURST_CELL - 2) as f64;
    sums.iter().map(|sum| sum / expected).collect()
}

/// A channel's usual [`roughness`] between the `bursts`.
pub(super) fn calm(roughness: &[f64], bursts: &[f64]) -> f64 {
    median_size(roughness.iter().zip(bursts).map(|(own, burst)| own / burst))
}
