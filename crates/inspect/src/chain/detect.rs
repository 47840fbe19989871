//! From conditioned tiles to events, each with the signal around it.

use cordscan_signal::condition::remove_baseline;
use cordscan_signal::detect::{self, Detector, Grouper, Peak};
use rayon::prelude::*;

use super::condition::ConditionedTile;
use super::history::SampleHistory;
use super::trace::{Trace, Traced};
use crate::{AssetKind, Error, Layout, Place, Unit};

/// The samples on either side of an event that show its noise and baseline, and settle a filter.
pub(crate) const CONTEXT: usize = 512;
/// The coarsest scale whose filter settles within that.
pub(crate) const COARSEST_DEFECT_SCALE: u8 = 5;
/// Without a model, parts that reach across a belt are one splice if they are this close.
pub(crate) const SPLICE_STEP_M: f64 = 1.0;

/// With few channels, everything reaches across most of them.
pub(crate) fn shows_splices(layout: &Layout) -> bool {
    layout.axis.unit() == Unit::Metres
        && layout.channels >= 4
        && layout.rope.is_none()
        && layout.asset != Some(AssetKind::Rope)
}

/// The detector for a recording without a model.
pub(crate) fn default_detector(layout: &Layout, step: f64) -> Detector {
    let wide_merge_gap = if shows_splices(layout) { (SPLICE_STEP_M / step) as usize } else { 0 };
    // The fields of parts that are two lift-offs apart overlap.
    let merge_gap =
        layout.samples_per_lift_off(step).map(|samples| (2.0 * samples).min(1024.0) as usize);
    Detector {
        merge_gap: merge_gap.unwrap_or(Detector::default().merge_gap),
        wide_merge_gap: wide_merge_gap.min(detect::LONGEST_EVENT / 4),
        ..Detector::default()
    }
}

/// The scale at which a small defect shows best, without a model to say. Its lobes are a lift-off apart.
pub(crate) fn default_scale(layout: &Layout, step: f64) -> u8 {
    let lobes = layout.samples_per_lift_off(step).unwrap_or(16.0);
    (lobes / 4.0).log2().round().clamp(0.0, COARSEST_DEFECT_SCALE.into()) as u8
}

/// An event, and the signal around it.
pub(crate) struct Event<'a> {
    pub detected: detect::Event,
    pub place: Place,
    /// Whether it reaches across most channels.
    pub wide: bool,
    /// Each channel without its baseline, from up to [`CONTEXT`] samples before it to as many after.
    pub surroundings: Vec<&'a [f64]>,
    /// Where it lies in those.
    pub inside: std::ops::Range<usize>,
    /// From one sample to the next, and 1 if the coordinates rise or else −1.
    pub step: f64,
    pub direction: f64,
}

/// Finds the events in tile after tile, and keeps the samples that they need.
pub(crate) struct EventDetector {
    grouper: Grouper,
    history: SampleHistory,
    /// Events whose surroundings haven't all arrived.
    waiting: Vec<detect::Event>,
    /// The samples that have arrived.
    reached: usize,
}

impl EventDetector {
    pub fn new(detector: Detector, channels: usize) -> Result<Self, Error> {
        let (grouper, history) = (Grouper::new(detector, channels)?, SampleHistory::new(channels));
        Ok(Self { grouper, history, waiting: Vec::new(), reached: 0 })
    }

    /// Takes the next tile. If `traced`, it returns the tile's signal.
    pub fn add(
        &mut self,
        tile: ConditionedTile,
        peaks: &[Peak],
        traced: Option<Traced>,
    ) -> Result<Option<Trace>, Error> {
        let settled = self.grouper.settled();
        let needed = self.waiting.first().map_or(settled, |event| event.samples.start.min(settled));
        self.history.forget_before(needed.saturating_sub(CONTEXT));

        let ConditionedTile { start, core, conditioned, axis, .. } = tile;
        self.waiting.extend(self.grouper.push(peaks, start, core.clone()));
        let mut channels = conditioned.into_channels();
        channels.par_iter_mut().for_each(|channel| remove_baseline(&mut channel.samples));
        self.history.append(&channels, &axis, core.clone());
        self.reached = start + core.end;
        traced.map(|kind| Trace::of(&axis, &channels, core, kind)).transpose()
    }

    /// At the recording's end, every event is complete.
    pub fn finish(&mut self) {
        self.waiting.extend(self.grouper.finish());
        self.reached = usize::MAX;
    }

    /// Gives out what has come just short of the threshold, each with its place.
    pub fn indications(&mut self) -> Vec<(Place, detect::Event)> {
        let placed = |event: detect::Event| (self.history.place(event.samples.clone()), event);
        self.grouper.take_indications().into_iter().map(placed).collect()
    }

    /// Gives out the events whose surroundings have arrived.
    pub fn complete(&mut self) -> Vec<Event<'_>> {
        let count =
            self.waiting.partition_point(|event| event.samples.end + CONTEXT <= self.reached);
        let in_context = |detected: detect::Event| {
            let (surroundings, inside) = self.history.around(detected.samples.clone(), CONTEXT);
            let (place, wide) = (
                self.history.place(detected.samples.clone()),
                self.grouper.is_wide(&detected.channels),
            );
            let (step, direction) = self.history.step_and_direction();
            Event { detected, place, wide, surroundings, inside, step, direction }
        };
        self.waiting.drain(..count).map(in_context).collect()
    }
}
