//! From rows as they arrive to conditioned tiles of evenly spaced samples.

use std::ops::Range;

use cordscan_core::Error as DataError;
use cordscan_signal::condition::{Conditioned, Wave};
use cordscan_signal::{Resampled, Tile, Tiler};

use super::axis::SampleAxis;
use super::resample::SpatialResampler;
use super::sampling::{rows_per_reading, tile_divisor, working_step};
use super::waves::{self, LocalWave, PlacedWave};
use crate::{Error, Layout, Recording, Unit};

/// A tile's own samples, and its context on either side. Noise and periods are judged over all three.
const HOP: usize = 1 << 14;
const MARGIN: usize = 1 << 12;
/// The rows taken in at a time, however many the caller gives.
const BATCH_ROWS: usize = 4096;

/// One conditioned tile.
#[derive(Clone)]
pub(crate) struct ConditionedTile {
    /// The sample at which it starts.
    pub start: usize,
    /// The part that it answers for.
    pub core: Range<usize>,
    pub conditioned: Conditioned,
    pub axis: SampleAxis,
    /// The rows of the recording that make one reading.
    pub hold: f64,
    /// The steady waves that were taken out of it.
    pub waves: Vec<PlacedWave>,
    /// What resampling has had to leave out or repair since the tile before.
    pub unplaced: Vec<Range<usize>>,
    pub spikes: usize,
}

impl ConditionedTile {
    pub fn waves_at(&self, sample: usize) -> Vec<LocalWave> {
        waves::at(
            &self.waves,
            self.conditioned.channels().len(),
            sample,
            self.axis.rows[sample] as usize,
        )
    }
}

pub(crate) type Take<'a> = &'a mut dyn FnMut(ConditionedTile) -> Result<(), Error>;

/// Resamples rows, cuts them into tiles, and conditions each.
pub(crate) struct Conditioner {
    layout: Layout,
    wanted_step: Option<f64>,
    /// The period of a wave that is known to be there, in the axis's unit.
    pub expected_period: Option<f64>,
    /// The first batch's frames and coordinates, which show how the recording is sampled.
    first: [Vec<f64>; 2],
    /// From then on.
    tiles: Option<Tiles>,
}

struct Tiles {
    layout: Layout,
    hold: f64,
    expected_period: Option<f64>,
    /// `None` if the rows are evenly spaced at the step that is wanted.
    resampler: Option<SpatialResampler>,
    resampled: Resampled,
    tiler: Tiler,
    rows: usize,
}

impl Conditioner {
    /// `step` is the spacing to bring the rows to; `None` chooses one that suits them.
    pub fn new(layout: Layout, step: Option<f64>) -> Result<Self, Error> {
        layout.check()?;
        Ok(Self {
            layout,
            wanted_step: step,
            expected_period: None,
            first: Default::default(),
            tiles: None,
        })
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
        let mut rest = [frames, coordinates];
        if self.tiles.is_none() {
            let count = rows.min(BATCH_ROWS - self.first[0].len() / channels);
            for ((first, rest), width) in self.first.iter_mut().zip(&mut rest).zip([channels, 1]) {
                first.extend(rest.split_off(..rest.len().min(count * width)).unwrap_or_default());
            }
            if self.first[0].len() < BATCH_ROWS * channels {
                return Ok(());
            }
        }
        self.started(take)?.push(rest[0], rest[1], take)
    }

    pub fn finish(&mut self, take: Take) -> Result<(), Error> {
        self.started(take)?.finish(take)
    }

    fn started(&mut self, take: Take) -> Result<&mut Tiles, Error> {
        match &mut self.tiles {
            Some(tiles) => Ok(tiles),
            none => {
                let [frames, coordinates] = std::mem::take(&mut self.first);
                let hold = rows_per_reading(&frames, self.layout.channels);
                let tiles = none.insert(Tiles::new(self.layout, self.wanted_step, hold)?);
                tiles.expected_period = self.expected_period;
                tiles.push(&frames, &coordinates, take).map(|()| tiles)
            }
        }
    }
}

impl Tiles {
    fn new(layout: Layout, step: Option<f64>, hold: f64) -> Result<Self, Error> {
        let as_it_is = layout.axis.step().is_some_and(|own| {
            hold == 1.0
                && (own / step.unwrap_or(working_step(&layout, own, hold)) - 1.0).abs() < 0.01
        });
        let resampler =
            if as_it_is { None } else { Some(SpatialResampler::new(layout, step, hold)?) };
        let [hop, margin] = [HOP, MARGIN].map(|samples| samples / tile_divisor(layout.channels));
        let tiler = Tiler::new(layout.channels + if as_it_is { 0 } else { 2 }, hop, margin)?;
        Ok(Self {
            layout,
            hold,
            expected_period: None,
            resampler,
            resampled: Resampled::default(),
            tiler,
            rows: 0,
        })
    }

    fn push(&mut self, frames: &[f64], coordinates: &[f64], take: Take) -> Result<(), Error> {
        let (channels, step) = (self.layout.channels, self.layout.axis.step());
        let batch_rows = BATCH_ROWS / tile_divisor(channels).pow(2);
        for (batch, frames) in frames.chunks(batch_rows * channels).enumerate() {
            let count = frames.len() / channels;
            match &mut self.resampler {
                None => self.tiler.push(frames)?,
                Some(resampler) => resampler.push(frames, |row| match step {
                    Some(step) => (self.rows + row) as f64 * step,
                    None => coordinates[batch * batch_rows + row],
                })?,
            }
            self.rows += count;
            self.drain(false, take)?;
        }
        Ok(())
    }

    fn finish(&mut self, take: Take) -> Result<(), Error> {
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
        let (axis, spikes, mut waves) = match &mut self.resampler {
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
                let first_row = axis.rows[core.start] as usize;
                resampler.waves.retain(|wave| {
                    wave.rows.as_ref().is_some_and(|(_, rows)| rows.end > first_row)
                });
                (axis, std::mem::take(&mut resampler.spikes), resampler.waves.clone())
            }
            None => {
                let step = self.layout.axis.step().unwrap_or(1.0);
                let rows: Vec<f64> =
                    (start..start + columns[0].len()).map(|row| row as f64).collect();
                let coordinates = rows.iter().map(|row| row * step).collect();
                (SampleAxis { rows, coordinates, direction: 1.0, step, in_metres }, 0, Vec::new())
            }
        };
        // Resampling runs ahead, so what it says of later rows waits for their tile.
        let reached = axis.rows.get(core.end).map_or(f64::INFINITY, |&row| row);
        let unplaced =
            self.resampled.unplaced.extract_if(.., |rows| (rows.start as f64) < reached).collect();
        let conditioned =
            Conditioned::expecting(columns, self.expected_period.map(|period| period / axis.step))?;
        let placed = |wave: &Wave| PlacedWave {
            wave: wave.clone(),
            period: wave.period * axis.step,
            rows: None,
        };
        waves.extend(conditioned.waves().iter().map(placed));
        Ok(ConditionedTile {
            start,
            core,
            conditioned,
            axis,
            hold: self.hold,
            waves,
            unplaced,
            spikes,
        })
    }
}
