//! The recent conditioned samples, kept until no event can need them.

use std::ops::Range;

use cordscan_signal::condition::Channel;
use rayon::prelude::*;

use super::axis::SampleAxis;
use crate::Place;

pub(super) struct SampleHistory {
    start: usize,
    channels: Vec<Vec<f64>>,
    axis: SampleAxis,
}

impl SampleHistory {
    pub fn new(channels: usize) -> Self {
        Self { start: 0, channels: vec![Vec::new(); channels], axis: SampleAxis::default() }
    }

    pub fn append(&mut self, channels: &[Channel], axis: &SampleAxis, core: Range<usize>) {
        let (rows, coordinates) =
            (std::mem::take(&mut self.axis.rows), std::mem::take(&mut self.axis.coordinates));
        self.axis = SampleAxis { rows, coordinates, ..*axis };
        self.axis.rows.extend_from_slice(&axis.rows[core.clone()]);
        self.axis.coordinates.extend_from_slice(&axis.coordinates[core.clone()]);
        let pairs = self.channels.par_iter_mut().zip(channels);
        pairs.for_each(|(kept, new)| kept.extend_from_slice(&new.samples[core.clone()]));
    }

    pub fn forget_before(&mut self, sample: usize) {
        let spent = sample.saturating_sub(self.start);
        self.columns().for_each(|column| drop(column.drain(..spent)));
        self.start += spent;
    }

    fn columns(&mut self) -> impl Iterator<Item = &mut Vec<f64>> {
        self.channels.iter_mut().chain([&mut self.axis.rows, &mut self.axis.coordinates])
    }

    pub fn step_and_direction(&self) -> (f64, f64) {
        (self.axis.step, self.axis.direction)
    }

    pub fn place(&self, samples: Range<usize>) -> Place {
        self.axis.of(self.held(samples, 0))
    }

    /// Each channel from `context` before some samples to as many after, and where they lie in that.
    pub fn around(&self, samples: Range<usize>, context: usize) -> (Vec<&[f64]>, Range<usize>) {
        let (inner, outer) = (self.held(samples.clone(), 0), self.held(samples, context));
        let channels = self.channels.iter().map(|channel| &channel[outer.clone()]).collect();
        (channels, inner.start - outer.start..inner.end - outer.start)
    }

    fn held(&self, samples: Range<usize>, context: usize) -> Range<usize> {
        samples.start.saturating_sub(self.start + context)
            ..(samples.end + context - self.start).min(self.axis.rows.len())
    }
}
