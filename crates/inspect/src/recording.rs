//! What goes in: a recording.

use std::borrow::Cow;

use cordscan_core::OutOfRange;
use nalgebra::{Dim, RawStorage};
use serde::{Deserialize, Serialize};

use crate::Error;

/// The most channels of a recording.
const MAX_CHANNELS: usize = 1024;

/// What a recording's rows are.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Layout {
    /// The number of sensors, from 1 to 1,024. Neighbours in the row should be neighbours in space.
    pub channels: usize,
    /// Where or when the rows were taken.
    pub axis: Axis,
    /// For a rope, if known. They become features.
    pub rope: Option<RopeSetup>,
    /// What is inspected, if known.
    pub asset: Option<AssetKind>,
    /// From its steel to the sensors, if known. The chain's scales then follow from it.
    pub lift_off_m: Option<f64>,
}

/// What is inspected.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum AssetKind {
    /// A steel-cord belt.
    Belt,
    /// A wire rope, which has no splices.
    Rope,
}

/// Where or when rows were taken.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum Axis {
    /// Evenly, but nobody knows how far apart.
    Samples,
    /// This many seconds apart.
    Interval(f64),
    /// This many metres apart.
    Spacing(f64),
    /// Each row comes with its time in seconds.
    Times,
    /// Each row comes with its position in metres. It may rise or fall overall, stop, and move in the
    /// steps of an encoder.
    Positions,
}

/// How a rope was measured.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct RopeSetup {
    /// The rope's diameter.
    pub diameter_m: f64,
    /// From its surface to the sensors.
    pub lift_off_m: f64,
}

/// What distances along a recording are measured in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "their names say it")]
pub enum Unit {
    Samples,
    Seconds,
    Metres,
}

impl Unit {
    /// In lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Samples => "samples",
            Self::Seconds => "seconds",
            Self::Metres => "metres",
        }
    }
}

impl Axis {
    /// What it measures distances in.
    pub fn unit(self) -> Unit {
        match self {
            Self::Samples => Unit::Samples,
            Self::Interval(_) | Self::Times => Unit::Seconds,
            Self::Spacing(_) | Self::Positions => Unit::Metres,
        }
    }

    /// The step between rows, unless they come with coordinates.
    pub fn step(self) -> Option<f64> {
        match self {
            Self::Samples => Some(1.0),
            Self::Interval(step) | Self::Spacing(step) => Some(step),
            Self::Times | Self::Positions => None,
        }
    }
}

impl Layout {
    /// A layout that says nothing of the asset.
    pub fn new(channels: usize, axis: Axis) -> Self {
        Self { channels, axis, rope: None, asset: None, lift_off_m: None }
    }

    /// The lift-off, however it was given.
    pub(crate) fn lift_off(&self) -> Option<f64> {
        self.lift_off_m.or(self.rope.map(|rope| rope.lift_off_m))
    }

    /// The same in samples `step` apart, if those are metres.
    pub(crate) fn samples_per_lift_off(&self, step: f64) -> Option<f64> {
        self.lift_off().filter(|_| self.axis.unit() == Unit::Metres).map(|lift_off| lift_off / step)
    }

    pub(crate) fn check(&self) -> Result<(), OutOfRange> {
        OutOfRange::check_count("channels", self.channels, 1, MAX_CHANNELS)?;
        let step = self.axis.step().unwrap_or(1.0);
        OutOfRange::check(
            "spacing",
            step,
            (1e-15..=1e9).contains(&step),
            "above 0 (from 1e-15 to 1e9)",
        )?;
        self.lift_off_m.iter().try_for_each(|&it| OutOfRange::check_positive("lift-off", it))?;
        self.rope.iter().try_for_each(|rope| {
            OutOfRange::check_positive("diameter", rope.diameter_m)?;
            OutOfRange::check_positive("lift-off", rope.lift_off_m)
        })
    }
}

/// One sensor.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Channel {
    /// As the recording has it.
    pub name: String,
    /// That of its samples, if known.
    pub unit: Option<String>,
}

/// Some rows of a recording.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Block<'a> {
    /// The samples, row after row, with NaN for a missing one.
    pub frames: Cow<'a, [f64]>,
    /// Each row's time or position; empty if the axis doesn't need them.
    pub coordinates: Cow<'a, [f64]>,
}

/// A recording's blocks, in order and of any size.
pub type Blocks<'a> = Box<dyn Iterator<Item = Result<Block<'a>, Error>> + 'a>;

/// What the chain pulls its rows from: a file, a stream, an array or a simulation.
pub trait Recording {
    /// The number of its channels, and its axis.
    fn layout(&self) -> Layout;

    /// Each channel's name and unit. By default they are `ch1`, `ch2` and so on, without units.
    fn channels(&self) -> Vec<Channel> {
        let numbered = |number| Channel { name: format!("ch{number}"), unit: None };
        (1..=self.layout().channels.min(MAX_CHANNELS)).map(numbered).collect()
    }

    /// Its rows from the start. Training may ask twice.
    fn blocks(&self) -> Result<Blocks<'_>, Error>;
}

/// A recording in memory.
#[derive(Clone, Debug, PartialEq)]
pub struct Samples {
    /// What its rows are.
    pub layout: Layout,
    /// The samples, row after row.
    pub frames: Vec<f64>,
    /// Each row's time or position; empty if the axis doesn't need them.
    pub coordinates: Vec<f64>,
}

impl Recording for Samples {
    fn layout(&self) -> Layout {
        self.layout
    }

    fn blocks(&self) -> Result<Blocks<'_>, Error> {
        let block =
            Block { frames: (&self.frames).into(), coordinates: (&self.coordinates).into() };
        Ok(Box::new([Ok(block)].into_iter()))
    }
}

impl Samples {
    /// Copies a matrix or a view with a row for each sample and a column for each channel.
    pub fn from_matrix<R: Dim, C: Dim>(
        rows: &nalgebra::Matrix<f64, R, C, impl RawStorage<f64, R, C>>,
        axis: Axis,
    ) -> Self {
        let mut frames = Vec::with_capacity(rows.len());
        rows.row_iter().for_each(|row| frames.extend(row.iter()));
        Self { layout: Layout::new(rows.ncols(), axis), frames, coordinates: Vec::new() }
    }
}
