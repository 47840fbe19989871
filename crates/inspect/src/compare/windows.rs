//! A run's signal at each site, and its outline.

use std::ops::Range;

use rayon::prelude::*;

use super::spool::Spooled;
use crate::{Error, KeptSignal};

/// The cells on either side of a site, in which its signal is searched for.
pub(crate) const MARGIN: usize = 40;
/// The cells on either side of a site that count with it, as the runs are never lined up exactly.
pub(super) const FRINGE: usize = 4;
/// The cells on either side in the mean that is taken for the baseline. It spans two waves.
const BASELINE: usize = 12;
/// The samples that are averaged for the outline.
const SMOOTH: usize = 4;

/// Evenly spaced cells along a run.
pub(crate) struct Window {
    /// The first cell's coordinate, and the step to the next; below 0 in a reversed run.
    pub start: f64,
    pub cell: f64,
    pub cells: usize,
    /// Those that show the site most, and the others that both runs assessed.
    pub channels: Vec<usize>,
    pub others: Vec<usize>,
}

/// The signal in a window, without its baseline.
pub(crate) struct Excerpt {
    /// For each of the window's channels, a value for each cell.
    pub channels: Vec<Vec<f64>>,
    /// For each channel, the variance that white noise gives one of them.
    pub noise: Vec<f64>,
    /// The same two for every channel, in order across the head, each with its number.
    pub all: Vec<(usize, Vec<f64>, f64)>,
}

impl Excerpt {
    /// The cells that count with its site.
    pub fn site(&self) -> Range<usize> {
        MARGIN - FRINGE..self.channels[0].len() - MARGIN + FRINGE
    }

    /// Each channel's energy in those, less that of its noise.
    pub fn energies(&self) -> Vec<f64> {
        let energy = |(values, noise): (&Vec<f64>, &f64)| {
            values[self.site()].iter().map(|x| x * x - noise).sum()
        };
        self.channels.iter().zip(&self.noise).map(energy).collect()
    }
}

/// A window's sums so far.
struct Sums {
    values: Vec<Vec<f64>>,
    weights: Vec<f64>,
    /// The squared second differences within the site, and their number.
    bends: Vec<f64>,
    count: usize,
}

/// Reads the windows. `outline` gets coordinates with the lowest and highest value of any channel.
pub(super) fn read(
    run: &mut Spooled,
    windows: &[&Window],
    mut outline: impl FnMut(f64, [f64; 2]),
) -> Result<Vec<Excerpt>, Error> {
    let mut sums: Vec<Sums> = windows.iter().map(|window| Sums::new(window)).collect();
    let add = |coordinates: &[f64], channels: &[Vec<f64>]| {
        let each = sums.par_iter_mut().zip(windows).with_min_len(64);
        each.for_each(|(sums, window)| sums.add(window, coordinates, |at| &channels[at]));
        let mut ranges = vec![[0.0_f64; 2]; coordinates.len() / SMOOTH];
        for channel in channels {
            for ([low, high], part) in ranges.iter_mut().zip(channel.as_chunks::<SMOOTH>().0) {
                let mean = part.iter().sum::<f64>() / SMOOTH as f64;
                (*low, *high) = (low.min(mean), high.max(mean));
            }
        }
        coordinates.iter().step_by(SMOOTH).zip(ranges).for_each(|(&at, range)| outline(at, range));
    };
    run.replay(add).map_err(Error::Spool)?;
    Ok(sums.into_par_iter().zip(windows).map(|(sums, window)| sums.finish(window)).collect())
}

impl Window {
    /// Cells around a centre, with a margin on either side of `length`. `cell` is below 0 in a reversed run.
    pub fn around(
        centre: f64,
        length: f64,
        cell: f64,
        channels: Vec<usize>,
        others: Vec<usize>,
    ) -> Self {
        let cells = (length / cell.abs()) as usize + 1 + 2 * MARGIN;
        Self { start: centre - cell * (cells - 1) as f64 / 2.0, cell, cells, channels, others }
    }

    /// What a finding's kept signal has of it; 0 where that has nothing.
    pub fn of_kept(&self, kept: &KeptSignal) -> Excerpt {
        let none = vec![0.0; kept.samples.first().map_or(0, Vec::len)];
        let coordinates =
            Vec::from_iter((0..none.len()).map(|at| kept.start + kept.step * at as f64));
        let values =
            |samples: &Vec<i16>| Vec::from_iter(samples.iter().map(|&x| kept.unit * f64::from(x)));
        let (channels, mut sums) =
            (Vec::from_iter(kept.samples.iter().map(values)), Sums::new(self));
        sums.add(self, &coordinates, |at| {
            kept.channels.binary_search(&at).map_or(&none, |at| &channels[at])
        });
        sums.finish(self)
    }
}

impl Sums {
    fn new(Window { cells, channels, others, .. }: &Window) -> Self {
        let count = channels.len() + others.len();
        let (values, weights) = (vec![vec![0.0; *cells]; count], vec![0.0; *cells]);
        Self { values, weights, bends: vec![0.0; count], count: 0 }
    }

    /// Shares each sample between the two cells that it lies between.
    fn add<'a>(
        &mut self,
        window: &Window,
        coordinates: &[f64],
        channel: impl Fn(usize) -> &'a Vec<f64>,
    ) {
        let direction = if coordinates.last() < coordinates.first() { -1.0 } else { 1.0 };
        let ends = [0, window.cells - 1]
            .map(|cell| direction * (window.start + window.cell * cell as f64));
        let [first, end] = [ends[0].min(ends[1]), ends[0].max(ends[1])]
            .map(|x| coordinates.partition_point(|&at| direction * at < x));
        let samples = first.max(1)..end.min(coordinates.len().saturating_sub(1));
        if samples.is_empty() {
            return;
        }
        let channels =
            Vec::from_iter(window.channels.iter().chain(&window.others).map(|&at| channel(at)));
        for at in samples {
            let place = (coordinates[at] - window.start) / window.cell;
            let cell = (place as usize).min(window.cells - 2);
            let (share, inside) =
                (place - cell as f64, (MARGIN..window.cells - MARGIN).contains(&cell));
            self.weights[cell] += 1.0 - share;
            self.weights[cell + 1] += share;
            self.count += usize::from(inside);
            for ((values, bends), channel) in
                self.values.iter_mut().zip(&mut self.bends).zip(&channels)
            {
                let x = &channel[at - 1..=at + 1];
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
