//! The second pass over a run: its signal at each site, and its outline.

use std::ops::Range;

use cordscan_signal::condition::remove_baseline;
use cordscan_signal::median;
use rayon::prelude::*;

use crate::chain::{ConditionedTile, Conditioner};
use crate::{Error, Recording};

/// The cells on either side of a site, in which its signal is searched for.
pub(super) const MARGIN: usize = 40;
/// The cells on either side in the mean that is taken for the baseline. It spans two waves.
const BASELINE: usize = 12;
/// The samples that are averaged for the outline.
const SMOOTH: usize = 4;

/// Evenly spaced cells along a run.
pub(super) struct Window {
    /// The first cell's coordinate, and the step to the next; below 0 in a reversed run.
    pub start: f64,
    pub cell: f64,
    pub cells: usize,
    pub channels: Vec<usize>,
}

/// The signal in a window, without its baseline.
pub(super) struct Excerpt {
    /// For each of the window's channels, a value for each cell.
    pub channels: Vec<Vec<f64>>,
    /// For each channel, the variance that white noise gives one of them.
    pub noise: Vec<f64>,
}

/// A window's sums so far.
struct Sums {
    values: Vec<Vec<f64>>,
    weights: Vec<f64>,
    /// The squared second differences within the site, and their number.
    bends: Vec<f64>,
    count: usize,
}

pub(super) struct Pass {
    pub excerpts: Vec<Excerpt>,
    /// Each channel's usual noise.
    pub noise: Vec<f64>,
}

/// Reads the windows. `outline` gets coordinates with the lowest and highest value of any channel.
pub(super) fn read(
    recording: &dyn Recording,
    step: Option<f64>,
    windows: &[&Window],
    mut outline: impl FnMut(f64, [f64; 2]),
) -> Result<Pass, Error> {
    let mut sums: Vec<Sums> = windows.iter().map(|window| Sums::new(window)).collect();
    let mut noises = vec![Vec::new(); recording.layout().channels];
    let mut add = |ConditionedTile { core, conditioned, axis, .. }: ConditionedTile| {
        let mut channels = conditioned.into_channels();
        channels.par_iter_mut().for_each(|channel| remove_baseline(&mut channel.samples));
        noises
            .iter_mut()
            .zip(&channels)
            .for_each(|(all, it)| all.extend((it.noise > 0.0).then_some(it.noise)));
        let channels: Vec<&[f64]> =
            channels.iter().map(|channel| channel.samples.as_slice()).collect();
        sums.par_iter_mut().zip(windows).with_min_len(64).for_each(|(sums, window)| {
            sums.add(window, &channels, &axis.coordinates, axis.direction, core.clone())
        });
        for first in core.clone().step_by(SMOOTH) {
            let part = first..core.end.min(first + SMOOTH);
            let means =
                channels.iter().map(|it| it[part.clone()].iter().sum::<f64>() / part.len() as f64);
            let range = means.fold([0.0_f64; 2], |[low, high], x| [low.min(x), high.max(x)]);
            outline(axis.direction * axis.coordinates[first], range);
        }
        Ok(())
    };
    Conditioner::read(recording, step, &mut add)?;
    let noise = noises.iter_mut().map(|all| median(all)).collect();
    Ok(Pass { excerpts: sums.into_iter().map(Sums::finish).collect(), noise })
}

impl Sums {
    fn new(Window { cells, channels, .. }: &Window) -> Self {
        let (values, weights) = (vec![vec![0.0; *cells]; channels.len()], vec![0.0; *cells]);
        Self { values, weights, bends: vec![0.0; channels.len()], count: 0 }
    }

    /// Shares each sample between the two cells that it lies between.
    fn add(
        &mut self,
        window: &Window,
        channels: &[&[f64]],
        rising: &[f64],
        direction: f64,
        core: Range<usize>,
    ) {
        let ends = [0, window.cells - 1]
            .map(|cell| direction * (window.start + window.cell * cell as f64));
        let [first, end] = [ends[0].min(ends[1]), ends[0].max(ends[1])]
            .map(|x| rising.partition_point(|&at| at < x));
        for at in first.max(core.start).max(1)..end.min(core.end).min(rising.len() - 1) {
            let place = (direction * rising[at] - window.start) / window.cell;
            let cell = (place as usize).min(window.cells - 2);
            let (share, inside) =
                (place - cell as f64, (MARGIN..window.cells - MARGIN).contains(&cell));
            self.weights[cell] += 1.0 - share;
            self.weights[cell + 1] += share;
            self.count += usize::from(inside);
            for ((values, bends), &channel) in
                self.values.iter_mut().zip(&mut self.bends).zip(&window.channels)
            {
                let x = &channels[channel][at - 1..=at + 1];
                values[cell] += (1.0 - share) * x[1];
                values[cell + 1] += share * x[1];
                *bends += f64::from(inside) * (x[0] - 2.0 * x[1] + x[2]).powi(2);
            }
        }
    }

    fn finish(mut self) -> Excerpt {
        let cells = self.weights.len();
        for values in &mut self.values {
            values
                .iter_mut()
                .zip(&self.weights)
                .for_each(|(value, weight)| *value /= weight.max(1e-9));
            let around = |cell: usize| {
                &values[cell.saturating_sub(BASELINE)..cells.min(cell + BASELINE + 1)]
            };
            let levelled = |cell: usize| {
                values[cell] - around(cell).iter().sum::<f64>() / around(cell).len() as f64
            };
            *values = (0..cells).map(levelled).collect();
        }
        // A second difference has six times the variance; a triangular mean of k samples has 2/3k.
        let (count, per_cell) =
            (self.count.max(1) as f64, self.count.max(1) as f64 / (cells - 2 * MARGIN) as f64);
        let share = (2.0 / 3.0 - 1.0 / (2 * BASELINE + 1) as f64) / (6.0 * count * per_cell);
        Excerpt {
            channels: self.values,
            noise: self.bends.iter().map(|bends| bends * share).collect(),
        }
    }
}
