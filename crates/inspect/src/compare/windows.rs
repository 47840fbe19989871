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
    /// Those that show the site most, and the others that both runs assessed.
    pub channels: Vec<usize>,
    pub others: Vec<usize>,
}

/// The signal in a window, without its baseline.
pub(super) struct Excerpt {
    /// For each of the window's channels, a value for each cell.
    pub channels: Vec<Vec<f64>>,
    /// For each channel, the variance that white noise gives one of them.
    pub noise: Vec<f64>,
    /// The same two for every channel, in order across the head, each with its number.
    pub all: Vec<(usize, Vec<f64>, f64)>,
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
    /// The period and the usual amplitude of a rope's strand wave, if most of the run shows one.
    pub strand_wave: Option<(f64, f64)>,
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
    let (mut tiles, mut periods, mut amplitudes) = (0, Vec::new(), Vec::new());
    let mut add = |tile: ConditionedTile| {
        tiles += 1;
        if let Some((period, amplitude)) = strand_wave(&tile) {
            periods.push(period);
            amplitudes.push(amplitude);
        }
        let ConditionedTile { core, conditioned, axis, .. } = tile;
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
    let strand_wave =
        (2 * periods.len() > tiles).then(|| (median(&mut periods), median(&mut amplitudes)));
    Ok(Pass {
        excerpts: sums.into_iter().zip(windows).map(|(sums, window)| sums.finish(window)).collect(),
        noise,
        strand_wave,
    })
}

/// The period and the median amplitude of the strongest wave in a tile's middle that isn't hum.
fn strand_wave(tile: &ConditionedTile) -> Option<(f64, f64)> {
    let waves = tile
        .waves_at(tile.core.start.midpoint(tile.core.end))
        .into_iter()
        .filter(|wave| !wave.in_phase);
    waves
        .map(|mut wave| (wave.period, median(&mut wave.amplitudes)))
        .max_by(|a, b| a.1.total_cmp(&b.1))
}

impl Sums {
    fn new(Window { cells, channels, others, .. }: &Window) -> Self {
        let count = channels.len() + others.len();
        let (values, weights) = (vec![vec![0.0; *cells]; count], vec![0.0; *cells]);
        Self { values, weights, bends: vec![0.0; count], count: 0 }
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
            for ((values, bends), &channel) in self
                .values
                .iter_mut()
                .zip(&mut self.bends)
                .zip(window.channels.iter().chain(&window.others))
            {
                let x = &channels[channel][at - 1..=at + 1];
                values[cell] += (1.0 - share) * x[1];
                values[cell + 1] += share * x[1];
                *bends += f64::from(inside) * (x[0] - 2.0 * x[1] + x[2]).powi(2);
            }
        }
    }

    fn finish(mut self, window: &Window) -> Excerpt {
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
        let numbered =
            window.channels.iter().chain(&window.others).zip(self.values).zip(self.bends);
        let mut all = Vec::from_iter(
            numbered.map(|((&number, values), bends)| (number, values, bends * share)),
        );
        let (channels, noise) =
            all[..window.channels.len()].iter().map(|it| (it.1.clone(), it.2)).unzip();
        all.sort_by_key(|it| it.0);
        Excerpt { channels, noise, all }
    }
}
