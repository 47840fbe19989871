//! One of the two runs: what was found in it, and where it saw nothing.

use std::ops::Range;

use crate::{Inspection, NotAssessed, Reason};

pub(crate) struct Run<'a> {
    pub inspection: &'a Inspection,
    pub covered: Range<f64>,
    pub channels: usize,
    /// The unassessed stretches by their start, each with the farthest end so far.
    faults: Vec<(&'a NotAssessed, f64)>,
}

impl<'a> Run<'a> {
    pub fn new(inspection: &'a Inspection, channels: usize) -> Self {
        let mut faults: Vec<_> = inspection
            .not_assessed
            .iter()
            .filter(|it| it.reason.spoils_the_signal())
            .map(|it| (it, it.place.along.end))
            .collect();
        faults.sort_by(|a, b| a.0.place.along.start.total_cmp(&b.0.place.along.start));
        (1..faults.len()).for_each(|at| faults[at].1 = faults[at].1.max(faults[at - 1].1));
        let covered = inspection.covered.as_ref().map_or(0.0..0.0, |place| place.along.clone());
        Self { inspection, covered, channels, faults }
    }

    /// The unassessed stretches that reach into `range`.
    fn faults_in(&self, range: &Range<f64>) -> impl Iterator<Item = &'a NotAssessed> {
        let later =
            self.faults[self.faults.partition_point(|fault| fault.1 < range.start)..].iter();
        let begun = later.map(|fault| fault.0).take_while(|it| it.place.along.start <= range.end);
        begun.filter(|it| it.place.along.end >= range.start)
    }

    pub fn covers(&self, range: &Range<f64>) -> bool {
        self.covered.start < range.start && range.end < self.covered.end
    }

    /// Whether most channels weren't assessed at a place.
    pub fn is_blind_at(&self, at: f64) -> bool {
        2 * self.faults_in(&(at..at)).map(|it| it.channels.len()).sum::<usize>() >= self.channels
    }

    /// Takes the channels that weren't assessed in `range` out of `channels`. A clipped one takes
    /// all with it, since it is where the defect is largest.
    pub fn keep_assessed(&self, range: &Range<f64>, channels: &mut Vec<usize>) {
        if !self.covers(range) {
            channels.clear();
        }
        for fault in self.faults_in(range) {
            let before = channels.len();
            channels.retain(|channel| !fault.channels.contains(channel));
            if fault.reason == Reason::Clipped && channels.len() < before {
                channels.clear();
            }
        }
    }
}
