//! What an inspection gives.

use serde::Serialize;

use super::findings::Finding;
use super::splices::{Splice, register};
use crate::{Break, Channel, NotAssessed, Place, Reason, Trace};

/// What was found in a recording, or in the part of it that has arrived.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Inspection {
    /// The recording's channels, if it was [read](crate::Inspector::read) and not pushed.
    pub channels: Vec<Channel>,
    /// The rows that were taken in.
    pub rows: usize,
    /// Why the recording ended before its time, if it did.
    pub broken_off: Option<Break>,
    /// The events, in order.
    pub findings: Vec<Finding>,
    /// The events that the model has learned to take for [`NOT_A_DEFECT`](crate::NOT_A_DEFECT).
    pub dismissed: Vec<Finding>,
    /// Where damage could have gone unseen.
    pub not_assessed: Vec<NotAssessed>,
    /// The stretch that has been looked at; `None` until there is any.
    pub covered: Option<Place>,
    /// The step between the samples that were looked at, in the axis's unit.
    pub step: f64,
    /// The single-sample spikes that were taken out.
    pub spikes: usize,
    /// The periods of the steady waves that were taken out, in the axis's unit.
    pub periods: Vec<f64>,
    /// The cleaned signal, if [`Inspector::with_trace`](crate::Inspector::with_trace) asked for it.
    pub trace: Vec<Trace>,
    /// Whether the coordinates fall from row to row.
    pub falling: bool,
}

impl Inspection {
    /// The splices, numbered as the run met them.
    pub fn splices(&self) -> Vec<Splice> {
        register(&self.findings)
    }

    /// Adds what a later part of the recording gave.
    pub fn extend(&mut self, later: Self) {
        self.rows += later.rows;
        self.findings.extend(later.findings);
        self.dismissed.extend(later.dismissed);
        self.not_assessed.extend(later.not_assessed);
        self.trace.extend(later.trace);
        self.falling |= later.falling;
        if let Some(place) = later.covered {
            self.cover(place, later.step);
        }
        self.spikes += later.spikes;
        later.periods.into_iter().for_each(|period| self.note_period(period));
    }

    pub(crate) fn cover(&mut self, place: Place, step: f64) {
        self.covered =
            Some(self.covered.as_ref().map_or(place.clone(), |so_far| so_far.with(&place)));
        self.step = step;
    }

    /// Notes that the recording ended before its time, so that what lay ahead wasn't assessed.
    pub fn break_off(&mut self, channels: usize) {
        let Some(Place { rows, along, metres }) = &self.covered else { return };
        let end = if self.falling { along.start } else { along.end };
        let place = Place {
            rows: rows.end..rows.end,
            along: end..end,
            metres: metres.as_ref().map(|_| end..end),
        };
        self.not_assessed.push(NotAssessed {
            place,
            channels: (0..channels).collect(),
            reason: Reason::BrokenOff,
        });
    }

    /// Lists a period, unless one within a tenth of it is there.
    pub(crate) fn note_period(&mut self, period: f64) {
        if self.periods.iter().all(|known| (known / period - 1.0).abs() > 0.1) {
            self.periods.push(period);
        }
    }
}
