//! The recent conditioned samples, kept until no event can need them.

use std::ops::Range;

use cordscan_signal::condition::Channel;
use rayon::prelude::*;

use super::intake::Places;
use crate::Place;

pub(super) struct Tape {
    start: usize,
    channels: Vec<Vec<f64>>,
    places: Places,
}

impl Tape {
    pub fn new(channels: usize) -> Self {
        Self { start: 0, channels: vec![Vec::new(); channels], places: Places::default() }
    }

    pub fn append(&mut self, channels: &[Channel], places: &Places, core: Range<usize>) {
        let (rows, coordinates) =
            (std::mem::take(&mut self.places.rows), std::mem::take(&mut self.places.coordinates));
        self.places = Places { rows, coordinates, ..*places };
        self.places.rows.extend_from_slice(&places.rows[core.clone()]);
        self.places.coordinates.extend_from_slice(&places.coordinates[core.clone()]);
        let pairs = self.channels.par_iter_mut().zip(channels);
        pairs.for_each(|(kept, new)| kept.extend_from_slice(&new.samples[core.clone()]));
    }

    pub fn forget_before(&mut self, sample: usize) {
        let spent = sample.saturating_sub(self.start);
        self.columns().for_each(|column| drop(column.drain(..spent)));
        self.start += spent;
    }

    fn columns(&mut self) -> impl Iterator<Item = &mut Vec<f64>> {
        self.channels.iter_mut().chain([&mut self.places.rows, &mut self.places.coordinates])
    }

    pub fn step(&self) -> f64 {
        self.places.step
    }

    pub fn place(&self, samples: Range<usize>) -> Place {
        self.places.of(self.held(samples, 0))
    }

    /// Each channel from `context` before some samples to as many after, and where they lie in that.
    pub fn around(&self, samples: Range<usize>, context: usize) -> (Vec<&[f64]>, Range<usize>) {
        let (inner, outer) = (self.held(samples.clone(), 0), self.held(samples, context));
        let channels = self.channels.iter().map(|channel| &channel[outer.clone()]).collect();
        (channels, inner.start - outer.start..inner.end - outer.start)
    }

    fn held(&self, samples: Range<usize>, context: usize) -> Range<usize> {
        samples.start.saturating_sub(self.start + context)
            ..(samples.end + context - self.start).min(self.places.rows.len())
    }
}
