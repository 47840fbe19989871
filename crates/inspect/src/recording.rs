//! What goes in: recordings and their labels.

use std::ops::Range;

use cordscan_core::OutOfRange;
use serde::{Deserialize, Serialize};

use crate::Error;

/// The most channels of a recording.
const MAX_CHANNELS: usize = 1024;

/// The class of a label that marks a false finding. A model learns to set such events aside.
pub const NOT_A_DEFECT: &str = "not_a_defect";
/// The class of a finding that is unlike anything in training. As a label it teaches nothing.
pub const UNKNOWN: &str = "unknown";

/// What a recording's rows are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Layout {
    /// The number of sensors, from 1 to 1,024. Neighbours in the row should be neighbours in space.
    pub channels: usize,
    /// Where or when the rows were taken.
    pub axis: Axis,
    /// For a rope, if known. They become features.
    pub rope: Option<RopeSetup>,
}

/// Where or when rows were taken.
#[derive(Clone, Copy, Debug, PartialEq)]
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
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RopeSetup {
    /// The rope's diameter.
    pub diameter_m: f64,
    /// From its surface to the sensors.
    pub lift_off_m: f64,
}

/// What distances along a recording are measured in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Unit {
    Samples,
    Seconds,
    Metres,
}

impl Unit {
    pub fn name(self) -> &'static str {
        match self {
            Self::Samples => "samples",
            Self::Seconds => "seconds",
            Self::Metres => "metres",
        }
    }
}

impl Axis {
    pub(crate) fn unit(self) -> Unit {
        match self {
            Self::Samples => Unit::Samples,
            Self::Interval(_) | Self::Times => Unit::Seconds,
            Self::Spacing(_) | Self::Positions => Unit::Metres,
        }
    }

    /// The step between rows, unless they come with coordinates.
    pub(crate) fn step(self) -> Option<f64> {
        match self {
            Self::Samples => Some(1.0),
            Self::Interval(step) | Self::Spacing(step) => Some(step),
            Self::Times | Self::Positions => None,
        }
    }
}

impl Layout {
    /// A layout without a rope's setup.
    pub fn new(channels: usize, axis: Axis) -> Self {
        Self { channels, axis, rope: None }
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
        self.rope.iter().try_for_each(|rope| {
            OutOfRange::check_positive("diameter", rope.diameter_m)?;
            OutOfRange::check_positive("lift-off", rope.lift_off_m)
        })
    }
}

/// Takes a block's samples, and its times or positions.
pub type TakeRows<'a> = &'a mut dyn FnMut(&[f64], &[f64]) -> Result<(), Error>;

/// A recording that can be read from its start, more than once.
pub trait Recording {
    /// What its rows are.
    fn layout(&self) -> Layout;

    /// Gives all rows to `take`, in blocks of any size: the samples row after row, with NaN for a
    /// missing one, and each row's time or position if the axis needs them.
    fn read(&self, take: TakeRows) -> Result<(), Error>;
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

    fn read(&self, take: TakeRows) -> Result<(), Error> {
        take(&self.frames, &self.coordinates)
    }
}

/// What is truly at some place in a recording.
#[derive(Clone, Debug, PartialEq)]
pub struct Label {
    /// Any name; [`NOT_A_DEFECT`] and [`UNKNOWN`] have meanings of their own.
    pub class: String,
    /// Where.
    pub span: Span,
}

/// A stretch of a recording.
#[derive(Clone, Debug, PartialEq)]
pub enum Span {
    /// By its rows, from 0.
    Rows(Range<usize>),
    /// By position.
    Metres(Range<f64>),
}

impl Label {
    /// Whether it names something that must be found.
    pub fn is_defect(&self) -> bool {
        ![NOT_A_DEFECT, UNKNOWN].contains(&self.class.as_str())
    }

    pub(crate) fn check_all(labels: &[Self], unit: Unit) -> Result<(), Error> {
        let fault = |label: &Self| match &label.span {
            _ if label.class.is_empty() => Some("it has no class"),
            Span::Rows(rows) if rows.start > rows.end => Some("it ends before it starts"),
            Span::Metres(_) if unit != Unit::Metres => {
                Some("it is in metres, but the recording has no spacing or positions")
            }
            Span::Metres(metres)
                if !(0.0..f64::INFINITY).contains(&(metres.end - metres.start)) =>
            {
                Some("it ends before it starts, or isn't finite")
            }
            _ => None,
        };
        let first = labels
            .iter()
            .enumerate()
            .find_map(|(label, it)| Some(Error::Label { label, cause: fault(it)? }));
        first.map_or(Ok(()), Err)
    }
}
