//! Equal-distance resampling of rows that aren't evenly spaced, or aren't at a model's spacing.

use std::collections::VecDeque;

use cordscan_signal::condition::{Conditioned, FaultKind, Wave, remove_spikes};
use cordscan_signal::{Resampled, Resampler, Tile, Tiler};

use super::positions::{is_nearly_steady, mend_wild, steady_step, typical_step};
use super::sampling::{tile_divisor, working_step};
use super::waves::PlacedWave;
use crate::{Error, Layout};

/// The rows that are cleaned and resampled at a time, and their context.
const HOP: usize = 8192;
const MARGIN: usize = 1024;
/// The most values of the first look, from which the direction and the spacing are taken.
const FIRST_LOOK_VALUES: usize = 1 << 22;
const FIRST_LOOK_ROWS: usize = 1 << 19;
/// Backing up by fewer steps than this is an encoder's flicker, or hides no defect.
const LEAST_JOG: f64 = 8.0;
/// How many times a model's spacing a recording's may be.
const MAX_COARSENESS: f64 = 2.05;

pub(super) struct SpatialResampler {
    layout: Layout,
    wanted_step: Option<f64>,
    /// The rows of one reading, and those of one tile.
    hold: f64,
    hop: usize,
    /// The channels, then the coordinate.
    tiler: Tiler,
    queue: VecDeque<Tile>,
    resampler: Option<Resampler>,
    /// The rows before the run sets off: it stood still in them, or backed up.
    idle_rows: usize,
    /// Whether the speed has been steady so far. It never becomes so again: a wave that is left in one
    /// tile among cleaned ones is too brief to be found later.
    steady: bool,
    finished: bool,
    pub direction: f64,
    pub step: f64,
    /// What has been taken out.
    pub spikes: usize,
    pub waves: Vec<PlacedWave>,
}

impl SpatialResampler {
    pub fn new(layout: Layout, wanted_step: Option<f64>, hold: f64) -> Result<Self, Error> {
        let [hop, margin] = [HOP, MARGIN].map(|rows| rows / tile_divisor(layout.channels));
        // A shorter last tile wouldn't show the waves that all others lose.
        let tiler = Tiler::new(layout.channels + 1, hop, margin)?.with_last_of_at_least(hop);
        let queue = VecDeque::new();
        Ok(Self {
            layout,
            wanted_step,
            hold,
            hop,
            tiler,
            queue,
            resampler: None,
            idle_rows: 0,
            steady: true,
            finished: false,
            direction: 1.0,
            step: 1.0,
            spikes: 0,
            waves: Vec::new(),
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
            // Without the rows before the run sets off, which would mislead the cleaning.
            let idle = self.idle_rows.saturating_sub(tile.start).min(tile.core.end);
            tile.columns.iter_mut().for_each(|column| drop(column.drain(..idle)));
            (tile.start, tile.core) =
                (tile.start + idle, tile.core.start.saturating_sub(idle)..tile.core.end - idle);
            if tile.core.is_empty() {
                return Ok(true);
            }
            let coordinates = tile.columns.pop().unwrap_or_default();
            self.steady &= steady_step(&coordinates).is_some();
            let (spikes, waves) = clean(&mut tile, self.steady)?;
            let steps = coordinates
                .windows(2)
                .map(|pair| (pair[1] - pair[0]).abs())
                .filter(|step| step.is_finite());
            let step = steps.sum::<f64>() / coordinates.len() as f64;
            let rows = Some((tile.start, tile.start + tile.core.start..tile.start + tile.core.end));
            self.spikes += spikes;
            self.waves.extend(waves.into_iter().map(|wave| PlacedWave {
                period: wave.period * step,
                wave,
                rows: rows.clone(),
            }));
            let mut row = vec![0.0; self.layout.channels];
            for at in tile.core {
                row.iter_mut().zip(&tile.columns).for_each(|(value, column)| *value = column[at]);
                resampler.push(&row, self.direction * coordinates[at], out)?;
            }
        } else if let Some(mut tile) =
            self.tiler.pop().or_else(|| ended.then(|| self.tiler.finish()).flatten())
        {
            if self.layout.axis.step().is_none() {
                mend_wild(&mut tile.columns[self.layout.channels]);
            }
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
        let full = self.queue.len() * self.hop >= most_rows;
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
        (self.direction, self.step) =
            (seen.signum(), self.wanted_step.unwrap_or(working_step(&self.layout, own, self.hold)));
        if own * self.hold > MAX_COARSENESS * self.step {
            return Err(Error::TooCoarse {
                expected: self.step,
                found: own * self.hold,
                unit: self.layout.axis.unit().name(),
            });
        }
        // A run that first backs up starts where it turns, or the ground behind its first row would be lost.
        let progress = Vec::from_iter(coordinates.iter().map(|x| x * self.direction));
        let rearmost = progress.iter().copied().fold(f64::INFINITY, f64::min);
        if progress
            .iter()
            .find(|x| x.is_finite())
            .is_some_and(|first| first - rearmost > LEAST_JOG * self.step)
        {
            self.idle_rows += progress.iter().take_while(|&&x| x != rearmost).count();
        }
        out.unplaced.extend((self.idle_rows > 0).then_some(0..self.idle_rows));
        self.resampler =
            Some(Resampler::new(self.layout.channels, self.step)?.starting_at_row(self.idle_rows));
        Ok(())
    }
}

/// Takes out what resampling would disguise, and says what that was. It would smear a spike into a
/// small defect and, unless the speed is `steady`, give the mains hum a wandering period.
fn clean(tile: &mut Tile, steady: bool) -> Result<(usize, Vec<Wave>), Error> {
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
    Ok((spikes, conditioned.waves().to_vec()))
}
