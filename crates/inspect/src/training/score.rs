//! Compares events with labels.

use std::ops::Range;

use crate::{Finding, Label, Span};

/// How findings compare with the labels of their recording.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct Score {
    /// For each label, the finding that is its own: the one that overlaps it most, unless that one
    /// overlaps another label more.
    pub matches: Vec<Option<usize>>,
    /// The findings that overlap no label.
    pub false_calls: usize,
    /// The findings beyond the first on one label.
    pub splits: usize,
}

impl Score {
    /// Matches findings, which must be in order, with labels.
    pub fn of(findings: &[Finding], labels: &[Label]) -> Self {
        let rows: Vec<_> = findings.iter().map(|finding| in_f64(&finding.place.rows)).collect();
        let mut metres: Vec<_> =
            findings.iter().filter_map(|finding| finding.place.metres.clone()).collect();
        // A run may go from high positions to low.
        let falling =
            metres.first().zip(metres.last()).is_some_and(|(first, last)| first.start > last.start);
        if falling {
            metres = metres.into_iter().map(|span| -span.end..-span.start).collect();
        }
        let overlaps = labels.iter().map(|label| match &label.span {
            Span::Rows(span) => overlaps(&rows, in_f64(span)),
            Span::Metres(span) if falling => overlaps(&metres, -span.end..-span.start),
            Span::Metres(span) => overlaps(&metres, span.clone()),
        });
        Self::from_overlaps(findings.len(), overlaps)
    }

    /// From each label's [`overlaps`].
    pub(crate) fn from_overlaps(
        events: usize,
        labels: impl Iterator<Item = Vec<(usize, f64)>>,
    ) -> Self {
        let (mut pairs, mut matches) = (Vec::new(), Vec::new());
        for (label, overlaps) in labels.enumerate() {
            pairs.extend(overlaps.into_iter().map(|(event, share)| (share, label, event)));
            matches.push(None);
        }
        pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
        let (mut touched, mut taken) = (vec![false; events], vec![false; events]);
        for (_, label, event) in pairs {
            touched[event] = true;
            if matches[label].is_none() && !taken[event] {
                (matches[label], taken[event]) = (Some(event), true);
            }
        }
        let count = |flags: &[bool]| flags.iter().filter(|&&flag| flag).count();
        Self {
            matches,
            false_calls: events - count(&touched),
            splits: count(&touched) - count(&taken),
        }
    }

    /// The labelled defects that have no finding of their own.
    pub fn missed<'a>(&'a self, labels: &'a [Label]) -> impl Iterator<Item = usize> + 'a {
        (0..labels.len())
            .filter(|&label| labels[label].is_defect() && self.matches[label].is_none())
    }
}

pub(crate) fn in_f64(span: &Range<usize>) -> Range<f64> {
    span.start as f64..span.end as f64
}

/// The events that overlap a label, each with the share of its and the label's extent that they
/// have in common. A label without length is a point.
pub(crate) fn overlaps(events: &[Range<f64>], label: Range<f64>) -> Vec<(usize, f64)> {
    let first = events.partition_point(|event| event.end <= label.start);
    let touches =
        |(_, event): &(usize, &Range<f64>)| event.start < label.end || event.start == label.start;
    let share = |(index, event): (usize, &Range<f64>)| {
        let common = event.end.min(label.end) - event.start.max(label.start);
        (index, common / (event.end.max(label.end) - event.start.min(label.start)))
    };
    events.iter().enumerate().skip(first).take_while(touches).map(share).collect()
}
