//! From rows as they arrive to conditioned tiles of evenly spaced samples.

use std::ops::Range;

use cordscan_core::Error as DataError;
use cordscan_signal::condition::{Channel, Conditioned, FaultKind};
use cordscan_signal::{Denoiser, Resampled, Tile, Tiler};
use rayon::prelude::*;

use super::motion::Motion;
use crate::recording::Unit;
use crate::{Error, Layout, Place, Trace};

/// A tile's own samples, and its context on either side. Noise and periods are judged over all three.
const HOP: usize = 1 << 14;
const MARGIN: usize = 1 << 12;
/// The rows taken in at a time, however many the caller gives.
const GULP: usize = 4096;

/// One conditioned tile.
pub(crate) struct Stretch {
    /// The sample at which it starts.
    pub start: usize,
    /// The part that it answers for.
    pub core: Range<usize>,
    pub conditioned: Conditioned,
    pub places: Places,
    /// What resampling has had to leave out or repair since the tile before.
    pub unplaced: Vec<Range<usize>>,
    pub spikes: usize,
    pub periods: Vec<f64>,
}

/// Where some evenly spaced samples lie in the caller's terms.
#[derive(Clone, Default)]
pub(crate) struct Places {
    pub rows: Vec<f64>,
    /// They rise; times `direction`, they are the caller's.
    pub coordinates: Vec<f64>,
    pub direction: f64,
    pub step: f64,
    pub in_metres: bool,
}

impl Places {
    /// A tile's core for display, from its channels without their baselines. It is thresholded, as
    /// that keeps peaks of any width.
    pub fn trace(&self, levelled: &[Channel], core: Range<usize>) -> Result<Trace, Error> {
        let clean = |channel: &Channel| {
            let mut cleaned = Denoiser::default().apply(&channel.samples)?;
            let made_up = channel.faults.iter().filter(|fault| fault.kind != FaultKind::Clipped);
            made_up.for_each(|fault| cleaned[fault.samples.clone()].fill(f64::NAN));
            Ok(cleaned[core.clone()].to_vec())
        };
        Ok(Trace {
            rows: self.rows[core.clone()].to_vec(),
            coordinates: self.coordinates[core.clone()]
                .iter()
                .map(|x| x * self.direction)
                .collect(),
            channels: levelled.par_iter().map(clean).collect::<Result<_, Error>>()?,
        })
    }

    /// The place of some rows, as near as these samples come to it.
    pub fn of_rows(&self, rows: Range<usize>) -> Place {
        let [first, end] =
            [rows.start, rows.end].map(|row| self.rows.partition_point(|&at| at < row as f64));
        let first = first.min(self.rows.len() - 1);
        Place { rows, ..self.of(first..end.max(first + 1)) }
    }

    /// The place of one or more samples.
    pub fn of(&self, samples: Range<usize>) -> Place {
        let (first, last) = (samples.start, samples.end - 1);
        let [a, b] = [self.coordinates[first], self.coordinates[last] + self.step]
            .map(|x| x * self.direction);
        Place {
            rows: self.rows[first] as usize..self.rows[last].ceil() as usize + 1,
            along: a.min(b)..a.max(b),
            metres: self.in_metres.then_some(a.min(b)..a.max(b)),
        }
    }
}

type Take<'a> = &'a mut dyn FnMut(Stretch) -> Result<(), Error>;

pub(crate) struct Intake {
    layout: Layout,
    /// `None` if the rows are evenly spaced at the step that is wanted.
    motion: Option<Motion>,
    resampled: Resampled,
    tiler: Tiler,
    rows: usize,
}

impl Intake {
    /// `step` is the spacing to bring the rows to; `None` keeps their own.
    pub fn new(layout: Layout, step: Option<f64>) -> Result<Self, Error> {
        layout.check()?;
        let as_it_is = layout
            .axis
            .step()
            .is_some_and(|own| step.is_none_or(|step| (own / step - 1.0).abs() < 0.01));
        let motion = if as_it_is { None } else { Some(Motion::new(layout, step)?) };
        let tiler = Tiler::new(layout.channels + if as_it_is { 0 } else { 2 }, HOP, MARGIN)?;
        Ok(Self { layout, motion, resampled: Resampled::default(), tiler, rows: 0 })
    }

    pub fn push(&mut self, frames: &[f64], coordinates: &[f64], take: Take) -> Result<(), Error> {
        let channels = self.layout.channels;
        let rows = frames.len().div_ceil(channels);
        DataError::check_length("samples in whole rows", rows * channels, frames.len())?;
        let step = self.layout.axis.step();
        DataError::check_length(
            "times or positions",
            if step.is_some() { 0 } else { rows },
            coordinates.len(),
        )?;
        for (gulp, frames) in frames.chunks(GULP * channels).enumerate() {
            let count = frames.len() / channels;
            match &mut self.motion {
                None => self.tiler.push(frames)?,
                Some(motion) => motion.push(frames, |row| match step {
                    Some(step) => (self.rows + row) as f64 * step,
                    None => coordinates[gulp * GULP + row],
                })?,
            }
            self.rows += count;
            self.drain(false, take)?;
        }
        Ok(())
    }

    pub fn finish(&mut self, take: Take) -> Result<(), Error> {
        if self.rows == 0 {
            return Err(Error::Empty);
        }
        self.drain(true, take)?;
        self.tiler.finish().map_or(Err(Error::NoMovement), |tile| take(self.condition(tile)?))
    }

    fn drain(&mut self, ended: bool, take: Take) -> Result<(), Error> {
        loop {
            while let Some(tile) = self.tiler.pop() {
                take(self.condition(tile)?)?;
            }
            let Some(motion) = &mut self.motion else { return Ok(()) };
            if !motion.resample_some(ended, &mut self.resampled)? {
                return Ok(());
            }
            self.tiler.push(&self.resampled.rows)?;
            self.resampled.rows.clear();
        }
    }

    fn condition(&mut self, Tile { start, core, mut columns }: Tile) -> Result<Stretch, Error> {
        let in_metres = self.layout.axis.unit() == Unit::Metres;
        let (places, (spikes, periods)) = match &mut self.motion {
            Some(motion) => {
                let (coordinates, rows) =
                    (columns.pop().unwrap_or_default(), columns.pop().unwrap_or_default());
                let places = Places {
                    rows,
                    coordinates,
                    direction: motion.direction,
                    step: motion.step,
                    in_metres,
                };
                (places, std::mem::take(&mut motion.removed))
            }
            None => {
                let step = self.layout.axis.step().unwrap_or(1.0);
                let rows: Vec<f64> =
                    (start..start + columns[0].len()).map(|row| row as f64).collect();
                let coordinates = rows.iter().map(|row| row * step).collect();
                (Places { rows, coordinates, direction: 1.0, step, in_metres }, (0, Vec::new()))
            }
        };
        // Resampling runs ahead, so what it says of later rows waits for their tile.
        let reached = places.rows.get(core.end).map_or(f64::INFINITY, |&row| row);
        let unplaced =
            self.resampled.unplaced.extract_if(.., |rows| (rows.start as f64) < reached).collect();
        Ok(Stretch {
            start,
            core,
            conditioned: Conditioned::new(columns)?,
            places,
            unplaced,
            spikes,
            periods,
        })
    }
}
