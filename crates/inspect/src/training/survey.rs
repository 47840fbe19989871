//! The first pass over a training recording: its peaks, on which any detector can then be tried.

use std::ops::Range;

use cordscan_signal::detect::{self, Detector, Grouper, Peak};

use crate::chain::{Intake, Stretch};
use crate::score::{in_f64, overlaps};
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
}

impl<'a> Survey<'a> {
    pub fn of(
        recording: &dyn Recording,
        labels: &'a [Label],
        step: Option<f64>,
    ) -> Result<Self, Error> {
        let mut intake = Intake::new(recording.layout(), step)?;
        let (channels, spans) = (recording.layout().channels, vec![None; labels.len()]);
        let mut survey =
            Self { channels, tiles: Vec::new(), labels, spans, step: 1.0, noise: None };
        let mut add = |stretch| {
            survey.add(stretch);
            Ok(())
        };
        recording.read(&mut |frames, coordinates| intake.push(frames, coordinates, &mut add))?;
        intake.finish(&mut add)?;
        Ok(survey)
    }

    fn add(&mut self, Stretch { start, core, conditioned, places, .. }: Stretch) {
        self.step = places.step;
        self.noise = self.noise.or(conditioned.noise());
        for (label, span) in self.labels.iter().zip(&mut self.spans) {
            let (axis, [from, to]) = match &label.span {
                Span::Rows(rows) => (&places.rows, [rows.start as f64, rows.end as f64]),
                Span::Metres(metres) => {
                    (&places.coordinates, [metres.start, metres.end].map(|x| x * places.direction))
                }
            };
            let (low, high) = (from.min(to), from.max(to));
            if high >= axis[core.start] && low <= axis[core.end - 1] {
                let [first, end] = [low, high].map(|x| start + axis.partition_point(|&at| at < x));
                *span = Some(span.as_ref().map_or(first, |span| span.start)..end);
            }
        }
        self.tiles.push((detect::peaks(&conditioned), start, core));
    }

    /// The samples of its longest label.
    pub fn longest_label(&self) -> usize {
        self.spans.iter().flatten().map(Range::len).max().unwrap_or(0)
    }

    /// What this detector would make of the recording.
    pub fn score(&self, detector: Detector) -> Result<Score, Error> {
        let (mut grouper, mut events) = (Grouper::new(detector, self.channels)?, Vec::new());
        for (peaks, start, core) in &self.tiles {
            events.extend(grouper.push(peaks, *start, core.clone()));
        }
        let events: Vec<_> = events
            .into_iter()
            .chain(grouper.finish())
            .map(|event| in_f64(&event.samples))
            .collect();
        let of_label = |span: &Option<Range<usize>>| {
            span.as_ref().map_or(Vec::new(), |span| overlaps(&events, in_f64(span)))
        };
        Ok(Score::from_overlaps(events.len(), self.spans.iter().map(of_label)))
    }
}
