//! From evenly spaced samples back to the rows and places of the recording.

use std::ops::Range;

use crate::Place;

/// Where some evenly spaced samples lie in the caller's terms.
#[derive(Clone, Default)]
pub(crate) struct SampleAxis {
    pub rows: Vec<f64>,
    /// They rise; times `direction`, they are the caller's.
    pub coordinates: Vec<f64>,
    pub direction: f64,
    pub step: f64,
    pub in_metres: bool,
}

impl SampleAxis {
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
