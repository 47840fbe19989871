//! Places along a run, and arithmetic on them.

use std::fmt;
use std::ops::Range;

use serde::Serialize;

/// A stretch of a recording.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Place {
    /// In the rows as they were given, from 0.
    pub rows: Range<usize>,
    /// From the lower position, time or sample number to the higher, as the axis has it.
    pub along: Range<f64>,
    /// The same, if those are positions.
    pub metres: Option<Range<f64>>,
}

impl Place {
    /// The stretch that holds both.
    pub(crate) fn with(&self, other: &Self) -> Self {
        let along = union(&self.along, &other.along);
        let rows = self.rows.start.min(other.rows.start)..self.rows.end.max(other.rows.end);
        Self { rows, metres: self.metres.as_ref().map(|_| along.clone()), along }
    }
}

/// A place x in the new run is at `distance` + x in the base run or, if `reversed`, at `distance` − x.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Offset {
    /// In the axis's unit.
    pub distance: f64,
    /// Whether the runs' coordinates go opposite ways.
    pub reversed: bool,
}

impl fmt::Display for Offset {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(
            f,
            "an offset of {:.2}{}",
            self.distance,
            if self.reversed { ", reversed" } else { "" }
        )
    }
}

pub(crate) fn middle(range: &Range<f64>) -> f64 {
    range.start.midpoint(range.end)
}

pub(crate) fn span(range: &Range<f64>) -> f64 {
    range.end - range.start
}

pub(crate) fn union(a: &Range<f64>, b: &Range<f64>) -> Range<f64> {
    a.start.min(b.start)..a.end.max(b.end)
}
