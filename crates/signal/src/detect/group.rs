//! Joins peaks into events.

use std::ops::Range;

use super::peaks::SUPPORT;
use super::{Detector, LONGEST_EVENT, Peak, SCALES};
use crate::Error;

/// How far a peak's lobe reaches to either side, and how far its filter does, in coefficients.
const LOBE: usize = 3;
const FILTER: usize = 8;
/// The longest gap that is taken for the middle of one wave.
const LONGEST_WAIST: usize = 128;
/// A part is at least this many times as strong as what stands out on its flank.
const FLANK: f64 = 10.0;

/// A stretch that stands out from the noise.
#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    /// Its samples. It may reach a little past the end of the signal.
    pub samples: Range<usize>,
    /// The channels that show it most; ascending.
    pub channels: Vec<usize>,
    /// The highest SNR of its peaks.
    pub snr: f64,
    /// The scale of its largest peak; of the finest of those, if it has several parts.
    pub scale: u8,
}

/// Joins the peaks of one tile after another, and hands out the events that can no longer grow.
#[derive(Clone, Debug)]
pub struct Grouper {
    detector: Detector,
    channels: usize,
    /// Peaks that aren't yet part of a finished event, placed in the whole stream.
    pending: Vec<Peak>,
    /// No event that is still to come starts before this.
    settled: usize,
    indications: Vec<Event>,
}

impl Grouper {
    /// For a stream with this many channels.
    pub fn new(detector: Detector, channels: usize) -> Result<Self, Error> {
        detector.check()?;
        Ok(Self { detector, channels, pending: Vec::new(), settled: 0, indications: Vec::new() })
    }

    /// Takes the [`peaks`](super::peaks) of a tile that starts at sample `start`, of which those in
    /// `core` are new.
    pub fn push(&mut self, peaks: &[Peak], start: usize, core: Range<usize>) -> Vec<Event> {
        let own = self.unexplained(peaks).into_iter().filter(|peak| core.contains(&peak.at));
        self.pending.extend(own.map(|peak| Peak { at: start + peak.at, ..peak }));
        self.release((start + core.end).saturating_sub(LOBE << (SCALES - 1)))
    }

    /// At the stream's end: the remaining events.
    pub fn finish(&mut self) -> Vec<Event> {
        self.release(usize::MAX)
    }

    /// What has come short of the threshold since the last call, though it reached the share
    /// [`SUPPORT`] of it. None of it lies within an event.
    pub fn take_indications(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.indications)
    }

    /// The sample before which no later event will start.
    pub fn settled(&self) -> usize {
        self.settled
    }

    /// A sharp defect also shows at coarser scales, spread far wider than it is, and would swallow its
    /// neighbours. So a peak that finer ones account for only lends them its SNR.
    fn unexplained(&self, peaks: &[Peak]) -> Vec<Peak> {
        let Detector { threshold, finest_scale, coarsest_scale, .. } = self.detector;
        let mut kept: Vec<Peak> = Vec::new();
        for scale in finest_scale..=coarsest_scale {
            let mut fresh = Vec::new();
            for peak in peaks.iter().filter(|p| p.scale == scale && p.snr >= SUPPORT * threshold) {
                let from = kept.partition_point(|finer| finer.at + (FILTER << scale) < peak.at);
                let to = kept.partition_point(|finer| finer.at <= peak.at + (FILTER << scale));
                // A pulse's coefficient halves with each scale past its own.
                let share = |finer: &Peak| finer.amplitude / f64::from(1 << (scale - finer.scale));
                let explained = kept[from..to].iter().map(share).sum::<f64>() >= peak.amplitude;
                match kept[from..to].iter_mut().max_by(|a, b| share(a).total_cmp(&share(b))) {
                    Some(cause) if explained => cause.snr = cause.snr.max(peak.snr),
                    _ => fresh.push(peak.clone()),
                }
            }
            kept.append(&mut fresh);
            kept.sort_by_key(|peak| peak.at);
        }
        kept
    }

    /// The events that no peak reaching back to `horizon` could join.
    fn release(&mut self, horizon: usize) -> Vec<Event> {
        self.pending.sort_by_key(|peak| lobe(peak).start);
        let parts = self.parts();
        // A part that may still grow may yet turn out strong, or wide.
        let growing = parts.iter().find(|part| part.samples.end >= horizon);
        let open_from = growing.map_or(horizon, |part| part.samples.start.min(horizon));
        let near = self.detector.merge_gap.max(LONGEST_WAIST);
        let reach = near.max(self.detector.wide_merge_gap);

        let weak =
            Vec::from_iter(parts.iter().filter(|part| part.snr < self.detector.threshold).cloned());
        let events = self.merge_near(parts);
        // So may an event that a later part can join, and any that this could then reach.
        let open_from = events.iter().rev().fold(open_from, |from, event| {
            if event.samples.end + near >= from { event.samples.start.min(from) } else { from }
        });
        let mut events = self.merge_wide(events);
        let done = |event: &Event| {
            event.samples.end + reach < open_from || event.samples.start + LONGEST_EVENT < horizon
        };
        let finished = events.iter().take_while(|event| done(event)).count();
        let keep_from =
            events.get(finished).map_or(open_from, |event| event.samples.start.min(open_from));
        events.truncate(finished);
        // Only a part that is weak throughout can have been growing for longer.
        let keep_from = keep_from
            .max(events.last().map_or(0, |event| event.samples.end))
            .max(horizon.saturating_sub(2 * LONGEST_EVENT));
        let stands_alone = |part: &Event| {
            let next =
                events.get(events.partition_point(|event| event.samples.end <= part.samples.start));
            next.is_none_or(|event| event.samples.start >= part.samples.end)
        };
        self.indications.extend(
            weak.into_iter().filter(|part| part.samples.start < keep_from && stands_alone(part)),
        );
        self.pending.retain(|peak| lobe(peak).start >= keep_from);
        self.settled = keep_from.min(horizon);
        events
    }

    /// The runs of peaks whose lobes touch.
    fn parts(&self) -> Vec<Event> {
        let (mut parts, mut rest) = (Vec::new(), self.pending.as_slice());
        while let Some(first) = rest.first() {
            let mut samples = lobe(first);
            let touches = |peak: &&Peak| {
                let touches = lobe(peak).start <= samples.end;
                if touches {
                    samples.end = samples.end.max(lobe(peak).end);
                }
                touches
            };
            let (run, after) = rest.split_at(rest.iter().take_while(touches).count());
            parts.push(part_of(run, samples));
            rest = after;
        }
        parts
    }

    fn merge_near(&self, parts: Vec<Event>) -> Vec<Event> {
        // Each has the samples that weak parts fill of the gap before it.
        let (mut events, mut filled) = (Vec::<(Event, usize)>::new(), 0);
        for mut event in parts {
            if event.snr < self.detector.threshold {
                filled += event.samples.len();
                continue;
            }
            // As it grows it reaches further back, so that the way that a run goes makes no difference.
            while let Some((earlier, before)) =
                events.pop_if(|it| self.is_near(&it.0, &event, filled))
            {
                (event, filled) = (joined(earlier, event), before);
            }
            events.push((event, std::mem::take(&mut filled)));
        }
        events.into_iter().map(|it| it.0).collect()
    }

    fn is_near(&self, earlier: &Event, later: &Event, filled: usize) -> bool {
        // The two lobes of a wide wave are straight where they meet, and show no peak there.
        let shorter = earlier.samples.len().min(later.samples.len());
        // A strong wave's flank may stand out once more, a little way off.
        let is_flank = earlier.snr.max(later.snr) > FLANK * earlier.snr.min(later.snr);
        let waist = if is_flank { shorter } else { shorter / 3 };
        let gap = self.detector.merge_gap.max((waist + filled).min(LONGEST_WAIST));
        earlier.samples.end + gap >= later.samples.start
    }

    /// A splice's step that slants comes in several parts, and only together are they wide.
    fn merge_wide(&self, apart: Vec<Event>) -> Vec<Event> {
        let (mut events, mut last_wide_end) = (Vec::<Event>::new(), None);
        for mut event in apart {
            let earlier =
                self.is_wide(&event.channels).then(|| last_wide_end.replace(event.samples.end));
            let near = earlier
                .flatten()
                .filter(|end| end + self.detector.wide_merge_gap >= event.samples.start);
            while let Some(earlier) =
                events.pop_if(|it| near.is_some_and(|end| it.samples.end >= end))
            {
                event = joined(earlier, event);
            }
            events.push(event);
        }
        events
    }

    /// Whether some channels, in ascending order, reach across most of all, as a splice's do.
    pub fn is_wide(&self, channels: &[usize]) -> bool {
        let span =
            channels.last().zip(channels.first()).map_or(0, |(last, first)| last + 1 - first);
        // Without a hole, or the two ends of a ring of sensors would count.
        let unbroken =
            channels.windows(2).all(|pair| pair[1] - pair[0] <= (self.channels / 8).max(4));
        span >= 3 && unbroken && 10 * span >= 6 * self.channels
    }
}

fn joined(earlier: Event, later: Event) -> Event {
    Event {
        samples: earlier.samples.start..later.samples.end,
        channels: distinct(later.channels.into_iter().chain(earlier.channels)),
        snr: later.snr.max(earlier.snr),
        scale: later.scale.min(earlier.scale),
    }
}

fn part_of(peaks: &[Peak], samples: Range<usize>) -> Event {
    let mut tops = [0.0_f64; SCALES as usize];
    for peak in peaks {
        tops[usize::from(peak.scale)] = peak.amplitude.max(tops[usize::from(peak.scale)]);
    }
    let scale = (0..SCALES)
        .max_by(|&a, &b| tops[usize::from(a)].total_cmp(&tops[usize::from(b)]))
        .unwrap_or(0);
    // Peaks compare only within a scale, and only a scale that sees the event well has a say.
    let is_strong = |peak: &&Peak| {
        peak.amplitude >= (tops[usize::from(peak.scale)] / 2.0).max(tops[usize::from(scale)] / 8.0)
    };
    let channels =
        distinct(peaks.iter().filter(is_strong).flat_map(|peak| peak.channels.iter().copied()));
    Event { samples, channels, snr: peaks.iter().map(|peak| peak.snr).fold(0.0, f64::max), scale }
}

fn lobe(peak: &Peak) -> Range<usize> {
    peak.at.saturating_sub(LOBE << peak.scale)..peak.at + (LOBE << peak.scale)
}

fn distinct(channels: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut channels: Vec<usize> = channels.collect();
    channels.sort_unstable();
    channels.dedup();
    channels
}
