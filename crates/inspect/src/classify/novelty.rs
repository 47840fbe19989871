//! Novelty detection: whether an event is like the training events of a class.
//!
//! A classifier gives every event some class, however far it is from all of them. So each class also
//! keeps the range of its events' dimensions, and an event outside it is unknown.

use serde::{Deserialize, Serialize};

use crate::Dimensions;

/// The least room beyond the training events, as a logarithm: a factor of 1.5.
const LEAST_MARGIN: f64 = 0.4;
/// The most room, however few or varied they were: a factor of 2.5.
const MOST_MARGIN: f64 = 0.9;

/// The dimensions that a class's events may have.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NoveltyBounds {
    /// The least of each.
    pub low: Dimensions,
    /// The most of each.
    pub high: Dimensions,
}

impl NoveltyBounds {
    /// For one or more events.
    pub(crate) fn around(events: &[Dimensions]) -> Self {
        let count = events.len() as f64;
        let (mut low, mut high) = (events[0], events[0]);
        for index in 0..low.len() {
            let values = events.iter().map(|event| event[index]);
            let mean = values.clone().sum::<f64>() / count;
            let deviation =
                (values.clone().map(|value| (value - mean).powi(2)).sum::<f64>() / count).sqrt();
            // Few events show less of their class's range.
            let margin = (LEAST_MARGIN.max(deviation) * (1.0 + 3.0 / count)).min(MOST_MARGIN);
            low[index] = values.clone().fold(f64::INFINITY, f64::min) - margin;
            high[index] = values.fold(f64::NEG_INFINITY, f64::max) + margin;
        }
        Self { low, high }
    }

    pub(crate) fn holds(&self, event: &Dimensions) -> bool {
        (0..event.len()).all(|index| (self.low[index]..=self.high[index]).contains(&event[index]))
    }
}
