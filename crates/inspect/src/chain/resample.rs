//! Equal-distance resampling of rows that aren't evenly spaced, or aren't at a model's spacing.

use std::collections::VecDeque;

use cordscan_signal::condition::{Conditioned, FaultKind, remove_spikes};
use cordscan_signal::{Resampled, Resampler, Tile, Tiler};

use crate::{Error, Layout};

/// The rows that are cleaned and resampled at a time, and their context.
const HOP: usize = 8192;
const MARGIN: usize = 1024;
/// The most values of the first look, from which the direction and the spacing are taken.
const FIRST_LOOK_VALUES: usize = 1 << 22;
const FIRST_LOOK_ROWS: usize = 1 << 19;
/// How many times a model's spacing a recording's may be.
const MAX_COARSENESS: f64 = 2.05;

pub(super) struct SpatialResampler {
    layout: Layout,
    wanted_step: Option<f64>,
    /// The channels, then the coordinate.
    tiler: Tiler,
    queue: VecDeque<Tile>,
    resampler: Option<Resampler>,
    /// The rows before the first look, in which nothing moved.
    idle_rows: usize,
    /// Whether the speed has been steady so far. It never becomes so again: a wave that is left in one
    /// tile among cleaned ones is too brief to be found later.
    steady: bool,
    finished: bool,
    pub direction: f64,
    pub step: f64,
    /// The spikes and the periods, in rows, that have been taken out.
    pub removed: (usize, Vec<f64>),
}

impl SpatialResampler {
    pub fn new(layout: Layout, wanted_step: Option<f64>) -> Result<Self, Error> {
        // A shorter last tile wouldn't show the waves that all others lose.
        let tiler = Tiler::new(layout.channels + 1, HOP, MARGIN)?.with_last_of_at_least(HOP);
        let queue = VecDeque::new();
        Ok(Self {
            layout,
            wanted_step,
            tiler,
            queue,
            resampler: None,
            idle_rows: 0,
            steady: true,
            finished: false,
            direction: 1.0,
            step: 1.0,
            removed: (0, Vec::new()),
        })
    }

    pub fn push(&mut self, frames: &[f64], coordinate: impl Fn(usize) -> f64) -> Result<(), Error> {
        let mut rows = Vec::new();
        for (row, frame) in frames.chunks_exact(self.layout.channels).enumerate() {
            rows.extend_from_slice(frame);
            rows.push(coordinate(row));
        }
        Ok(self.tiler.push(&rows)?)
    }

    /// Does one step of the work that the rows so far allow, and says whether there was any.
    pub fn resample_some(&mut self, ended: bool, out: &mut Resampled) -> Result<bool, Error> {
        if let Some(resampler) = &mut self.resampler
            && let Some(mut tile) = self.queue.pop_front()
        {
            let coordinates = tile.columns.pop().unwrap_or_default();
            self.steady &= steady_step(&coordinates).is_some();
            let (spikes, periods) = clean(&mut tile, self.steady)?;
            self.removed.0 += spikes;
            self.removed.1.extend(periods);
            let mut row = vec![0.0; self.layout.channels];
            for at in tile.core {
                row.iter_mut().zip(&tile.columns).for_each(|(value, column)| *value = column[at]);
                resampler.push(&row, self.direction * coordinates[at], out)?;
            }
        } else if let Some(tile) =
            self.tiler.pop().or_else(|| ended.then(|| self.tiler.finish()).flatten())
        {
            self.queue.push_back(tile);
            self.look(false, out)?;
        } else if ended && !self.finished {
            match &mut self.resampler {
                Some(resampler) => {
                    resampler.finish(out);
                    self.finished = true;
                }
                None => self.look(true, out)?,
            }
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// Starts the resampler, once the rows so far show how the run moves.
    fn look(&mut self, ended: bool, out: &mut Resampled) -> Result<(), Error> {
        let most_rows = (FIRST_LOOK_VALUES / (self.layout.channels + 1)).min(FIRST_LOOK_ROWS);
        let full = self.queue.len() * HOP >= most_rows;
        if self.resampler.is_some() || !(ended || full || (1..=2).contains(&self.queue.len())) {
            return Ok(());
        }
        let coordinates = self
            .queue
            .iter()
            .flat_map(|tile| &tile.columns[self.layout.channels][tile.core.clone()]);
        let coordinates: Vec<f64> = coordinates.copied().collect();
        let settled = ended || full || (self.queue.len() == 2 && is_nearly_steady(&coordinates));
        let seen = steady_step(&coordinates)
            .or_else(|| settled.then(|| typical_step(&coordinates)).flatten());
        let Some(seen) = seen else {
            if ended {
                return Err(Error::NoMovement);
            }
            if full {
                self.idle_rows += coordinates.len();
                self.queue.clear();
            }
            return Ok(());
        };
        // Rounded, so that a spacing such as 0.5 mm is kept exactly as it is.
        let own: f64 = format!("{:.5e}", seen.abs()).parse().unwrap_or(seen.abs());
        (self.direction, self.step) = (seen.signum(), self.wanted_step.unwrap_or(own));
        if own > MAX_COARSENESS * self.step {
            return Err(Error::TooCoarse {
                expected: self.step,
                found: own,
                unit: self.layout.axis.unit().name(),
            });
        }
        out.unplaced.extend((self.idle_rows > 0).then_some(0..self.idle_rows));
        self.resampler =
            Some(Resampler::new(self.layout.channels, self.step)?.starting_at_row(self.idle_rows));
        Ok(())
    }
}

/// Takes out what resampling would disguise, and says what that was. It would smear a spike into a
/// small defect and, unless the speed is `steady`, give the mains hum a wandering period.
fn clean(tile: &mut Tile, steady: bool) -> Result<(usize, Vec<f64>), Error> {
    let count = |spikes: &[usize]| spikes.iter().filter(|at| tile.core.contains(at)).count();
    if steady {
        return Ok((
            tile.columns.iter_mut().map(|column| count(&remove_spikes(column))).sum(),
            Vec::new(),
        ));
    }
    let conditioned = Conditioned::new(tile.columns.clone())?;
    for (column, channel) in tile.columns.iter_mut().zip(conditioned.channels()) {
        // Faults stay as they were, to be found and reported after resampling. A channel that clips
        // stays whole, or its limit would no longer be its extreme.
        if channel.faults.iter().all(|fault| fault.kind != FaultKind::Clipped) {
            let raw = std::mem::replace(column, channel.samples.clone());
            channel.faults.iter().for_each(|fault| {
                column[fault.samples.clone()].copy_from_slice(&raw[fault.samples.clone()])
            });
        }
    }
    let spikes = conditioned.channels().iter().map(|channel| count(&channel.spikes)).sum();
    Ok((spikes, conditioned.periods().to_vec()))
}

/// The step from row to row, if the rows keep to it but for rounding.
fn steady_step(coordinates: &[f64]) -> Option<f64> {
    let (first, last) = (coordinates.first()?, coordinates.last()?);
    let step = (last - first) / (coordinates.len() - 1) as f64;
    let on_the_line =
        |(row, x): (usize, &f64)| (x - first - step * row as f64).abs() <= 2.0 * step.abs();
    (step.is_normal() && coordinates.iter().enumerate().all(on_the_line)).then_some(step)
}

/// Whether every eighth of the rows covers about the same distance. A longer look would then learn
/// little more, and would hold back a live recording's findings for minutes.
fn is_nearly_steady(coordinates: &[f64]) -> bool {
    let distance = |part: &[f64]| part[part.len() - 1] - part[0];
    let parts = coordinates.chunks_exact((coordinates.len() / 8).max(1));
    parts.map(distance).all(|part| (8.0 * part / distance(coordinates) - 1.0).abs() < 0.2)
}

/// The step from row to row at which half of the distance is covered, signed by the way that the
/// run first goes for a good distance.
fn typical_step(coordinates: &[f64]) -> Option<f64> {
    // The distance and the step of each leg, from one change of the coordinate to a later one.
    let mut legs: Vec<(f64, f64)> = Vec::new();
    let least_rows = (coordinates.len() / 16).clamp(1, 32);
    let known: Vec<(usize, f64)> =
        coordinates.iter().copied().enumerate().filter(|(_, x)| x.is_finite()).collect();
    let mut from = *known.first()?;
    for pair in known.windows(2).filter(|pair| pair[0].1 != pair[1].1) {
        let (rows, distance) = (pair[1].0 - from.0, pair[1].1 - from.1);
        if rows >= least_rows {
            legs.push((distance, distance / rows as f64));
            from = pair[1];
        }
    }
    // One wild coordinate mustn't outweigh the whole run.
    let longest = 8.0
        * cordscan_signal::median(
            &mut legs.iter().map(|leg| leg.0.abs()).filter(|&d| d > 0.0).collect::<Vec<_>>(),
        );
    legs.iter_mut().for_each(|leg| leg.0 = leg.0.clamp(-longest, longest));
    let total: f64 = legs.iter().map(|leg| leg.0.abs()).sum();
    let sums = |legs: &[(f64, f64)], of: fn(f64) -> f64| -> Vec<f64> {
        legs.iter()
            .scan(0.0, |sum, leg| {
                *sum += of(leg.0);
                Some(*sum)
            })
            .collect()
    };
    let travelled = sums(&legs, |distance| distance);
    let farthest = travelled.iter().fold(0.0, |most: f64, x| most.max(x.abs()));
    let direction = travelled.into_iter().find(|x| x.abs() >= farthest / 2.0)?.signum();
    legs.sort_by(|a, b| a.1.abs().total_cmp(&b.1.abs()));
    let middle = sums(&legs, f64::abs).partition_point(|&sum| sum < total / 2.0);
    Some(direction * legs.get(middle)?.1.abs()).filter(|step| step.is_normal())
}
