//! The first pass over a training recording: its peaks, on which any detector can then be tried.

use std::ops::Range;

use cordscan_signal::detect::{Detector, Event, Grouper, Peak, Scan};

use super::reference::Reading;
use super::score::{in_f64, overlaps};
use crate::chain::{ConditionedTile, Conditioner, Take};
use crate::coverage::Cell;
use crate::{Error, Label, Recording, Score, Span};

pub(super) struct Survey<'a> {
    channels: usize,
    /// Each tile's peaks, start and core.
    tiles: Vec<(Vec<Peak>, usize, Range<usize>)>,
    pub labels: &'a [Label],
    /// Each label's samples; `None` if it lies outside the recording.
    spans: Vec<Option<Range<usize>>>,
    pub step: f64,
    /// That of the first tile with a live channel.
    pub noise: Option<f64>,
    /// Every other cell of each tile.
    pub readings: Vec<Reading>,
    /// Its conditioned tiles, if there was room for all.
    kept: Option<Vec<ConditionedTile>>,
}

impl<'a> Survey<'a> {
    /// It keeps the conditioned samples if they fit in `room`, and takes them from that.
    pub fn of(
        recording: &dyn Recording,
        labels: &'a [Label],
        step: Option<f64>,
        room: &mut usize,
    ) -> Result<Self, Error> {
        let (channels, spans) = (recording.layout().channels, vec![None; labels.len()]);
        let mut survey = Self {
            channels,
            tiles: Vec::new(),
            labels,
            spans,
            step: 1.0,
            noise: None,
            readings: Vec::new(),
            kept: Some(Vec::new()),
        };
        let mut samples = 0;
        Conditioner::read(recording, step, &mut |tile| {
            survey.add(&tile);
            samples += tile.axis.rows.len() * (channels + 2);
            survey.kept.take_if(|_| samples > *room);
            survey.kept.iter_mut().zip([tile]).for_each(|(kept, tile)| kept.push(tile));
            Ok(())
        })?;
        *room -= survey.kept.as_ref().map_or(0, |_| samples);
        Ok(survey)
    }

    /// Gives `take` the recording's tiles once more.
    pub fn again(
        &self,
        recording: &dyn Recording,
        step: Option<f64>,
        take: Take,
    ) -> Result<(), Error> {
        match &self.kept {
            Some(tiles) => tiles.iter().cloned().try_for_each(take),
            None => Conditioner::read(recording, step, take),
        }
    }

    fn add(&mut self, tile: &ConditionedTile) {
        let scan = Scan::of(&tile.conditioned);
        self.readings.extend(Cell::all(tile, &scan).step_by(2).map(|cell| Reading::of(&cell)));
        let ConditionedTile { start, core, conditioned, axis, .. } = tile;
        self.step = axis.step;
        self.noise = self.noise.or(conditioned.noise());
        for (label, span) in self.labels.iter().zip(&mut self.spans) {
            let (along, [from, to]) = match &label.span {
                Span::Rows(rows) => (&axis.rows, [rows.start as f64, rows.end as f64]),
                Span::Metres(metres) => {
                    (&axis.coordinates, [metres.start, metres.end].map(|x| x * axis.direction))
                }
            };
            let (low, high) = (from.min(to), from.max(to));
            if high >= along[core.start] && low <= along[core.end - 1] {
                let [first, end] = [low, high].map(|x| start + along.partition_point(|&at| at < x));
                *span = Some(span.as_ref().map_or(first, |span| span.start)..end);
            }
        }
        self.tiles.push((scan.into_peaks(), *start, core.clone()));
    }

    /// The samples of its longest label.
    pub fn longest_label(&self) -> usize {
        self.spans.iter().flatten().map(Range::len).max().unwrap_or(0)
    }

    fn events(&self, detector: Detector) -> Result<Vec<Event>, Error> {
        let (mut grouper, mut events) = (Grouper::new(detector, self.channels)?, Vec::new());
        for (peaks, start, core) in &self.tiles {
            events.extend(grouper.push(peaks, *start, core.clone()));
        }
        Ok(events.into_iter().chain(grouper.finish()).collect())
    }

    /// The scale of each event that is a labelled defect.
    pub fn scales(&self, detector: Detector) -> Result<Vec<u8>, Error> {
        let (events, matches) = (self.events(detector)?, self.score(detector)?.matches);
        let defects = self.labels.iter().zip(matches).filter(|(label, _)| label.is_defect());
        Ok(defects.filter_map(|(_, event)| Some(events[event?].scale)).collect())
    }

    /// What this detector would make of the recording.
    pub fn score(&self, detector: Detector) -> Result<Score, Error> {
        let events =
            Vec::from_iter(self.events(detector)?.iter().map(|event| in_f64(&event.samples)));
        let of_label = |span: &Option<Range<usize>>| {
            span.as_ref().map_or(Vec::new(), |span| overlaps(&events, in_f64(span)))
        };
        Ok(Score::from_overlaps(events.len(), self.spans.iter().map(of_label)))
    }
}
