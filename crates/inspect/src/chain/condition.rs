//! From rows as they arrive to conditioned tiles of evenly spaced samples.

use std::ops::Range;

use cordscan_core::Error as DataError;
use cordscan_signal::condition::Conditioned;
use cordscan_signal::{Resampled, Tile, Tiler};

use super::axis::SampleAxis;
use super::resample::SpatialResampler;
use crate::{Error, Layout, Recording, Unit};

/// A tile's own samples, and its context on either side. Noise and periods are judged over all three.
const HOP: usize = 1 << 14;
const MARGIN: usize = 1 << 12;
/// The rows taken in at a time, however many the caller gives.
const BATCH_ROWS: usize = 4096;

/// One conditioned tile.
pub(crate) struct ConditionedTile {
    /// The sample at which it starts.
    pub start: usize,
    /// The part that it answers for.
    pub core: Range<usize>,
    pub conditioned: Conditioned,
    pub axis: SampleAxis,
    /// What resampling has had to leave out or repair since the tile before.
    pub unplaced: Vec<Range<usize>>,
    pub spikes: usize,
    pub periods: Vec<f64>,
}

type Take<'a> = &'a mut dyn FnMut(ConditionedTile) -> Result<(), Error>;

/// Resamples rows, cuts them into tiles, and conditions each.
pub(crate) struct Conditioner {
    layout: Layout,
    /// `None` if the rows are evenly spaced at the step that is wanted.
    resampler: Option<SpatialResampler>,
    resampled: Resampled,
    tiler: Tiler,
    rows: usize,
}

impl Conditioner {
    /// `step` is the spacing to bring the rows to; `None` keeps their own.
    pub fn new(layout: Layout, step: Option<f64>) -> Result<Self, Error> {
        layout.check()?;
        let as_it_is = layout
            .axis
            .step()
            .is_some_and(|own| step.is_none_or(|step| (own / step - 1.0).abs() < 0.01));
        let resampler = if as_it_is { None } else { Some(SpatialResampler::new(layout, step)?) };
        let tiler = Tiler::new(layout.channels + if as_it_is { 0 } else { 2 }, HOP, MARGIN)?;
        Ok(Self { layout, resampler, resampled: Resampled::default(), tiler, rows: 0 })
    }

    /// Gives `take` each tile of a whole recording.
    pub fn read(recording: &dyn Recording, step: Option<f64>, take: Take) -> Result<(), Error> {
        let mut conditioner = Self::new(recording.layout(), step)?;
        for block in recording.blocks()? {
            let block = block?;
            conditioner.push(&block.frames, &block.coordinates, take)?;
        }
        conditioner.finish(take)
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
        for (batch, frames) in frames.chunks(BATCH_ROWS * channels).enumerate() {
            let count = frames.len() / channels;
            match &mut self.resampler {
                None => self.tiler.push(frames)?,
                Some(resampler) => resampler.push(frames, |row| match step {
                    Some(step) => (self.rows + row) as f64 * step,
                    None => coordinates[batch * BATCH_ROWS + row],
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
            let Some(resampler) = &mut self.resampler else { return Ok(()) };
            if !resampler.resample_some(ended, &mut self.resampled)? {
                return Ok(());
            }
            self.tiler.push(&self.resampled.rows)?;
            self.resampled.rows.clear();
        }
    }

    fn condition(
        &mut self,
        Tile { start, core, mut columns }: Tile,
    ) -> Result<ConditionedTile, Error> {
        let in_metres = self.layout.axis.unit() == Unit::Metres;
        let (axis, (spikes, periods)) = match &mut self.resampler {
            Some(resampler) => {
                let (coordinates, rows) =
                    (columns.pop().unwrap_or_default(), columns.pop().unwrap_or_default());
                let axis = SampleAxis {
                    rows,
                    coordinates,
                    direction: resampler.direction,
                    step: resampler.step,
                    in_metres,
                };
                (axis, std::mem::take(&mut resampler.removed))
            }
            None => {
                let step = self.layout.axis.step().unwrap_or(1.0);
                let rows: Vec<f64> =
                    (start..start + columns[0].len()).map(|row| row as f64).collect();
                let coordinates = rows.iter().map(|row| row * step).collect();
                (SampleAxis { rows, coordinates, direction: 1.0, step, in_metres }, (0, Vec::new()))
            }
        };
        // Resampling runs ahead, so what it says of later rows waits for their tile.
        let reached = axis.rows.get(core.end).map_or(f64::INFINITY, |&row| row);
        let unplaced =
            self.resampled.unplaced.extract_if(.., |rows| (rows.start as f64) < reached).collect();
        Ok(ConditionedTile {
            start,
            core,
            conditioned: Conditioned::new(columns)?,
            axis,
            unplaced,
            spikes,
            periods,
        })
    }
}
