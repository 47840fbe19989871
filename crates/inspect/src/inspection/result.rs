//! What an inspection gives.

use serde::Serialize;

use super::findings::{Finding, Indication};
use super::splices::{Splice, SpliceCount, register};
use crate::{
    AreaTrace, Break, Channel, ClassSize, Judged, Levels, NotAssessed, Place, Reason, Trace,
};

/// What was found in a recording, or in the part of it that has arrived.
#[derive(Clone, Debug, PartialEq, Serialize)]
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
    /// What a person has rejected.
    pub rejected: Vec<Finding>,
    /// Stretches of damage too dense to tell single defects apart. Each is also not assessed, as rough.
    pub distributed: Vec<Finding>,
    /// Stretches that have lost metallic area.
    pub losses: Vec<Finding>,
    /// The metallic area along the run, if a channel measures it.
    pub area: Option<AreaTrace>,
    /// The lift-off that the breaks show, if they were counted.
    pub lift_off_m: Option<f64>,
    /// What came just short of the threshold.
    pub indications: Vec<Indication>,
    /// The smallest defect that would have shown, stretch by stretch. What wasn't assessed overrides it.
    pub coverage: Vec<Judged>,
    /// How large each class of damage reads, or why that isn't known. A pass needs it.
    pub reference: Result<Vec<ClassSize>, Lack>,
    /// Whether a strand wave, a sound splice or a familiar defect has shown that the head is sensitive.
    pub proven: bool,
    /// The detector's, in deviations of the noise.
    pub threshold: f64,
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
    /// Those of each stretch, if it gives out a trace or its findings keep their signals.
    pub levels: Vec<Levels>,
    /// Whether the coordinates fall from row to row.
    pub falling: bool,
}

/// Why nothing says how large a defect reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Lack {
    /// There is neither a model nor a calibration.
    NoModel,
    /// The model was trained before models had a reference.
    OldModel,
    /// Wires or cords are to be counted, and there is no calibration.
    NoCalibration,
}

impl Default for Inspection {
    fn default() -> Self {
        Self {
            channels: Vec::new(),
            rows: 0,
            broken_off: None,
            findings: Vec::new(),
            dismissed: Vec::new(),
            rejected: Vec::new(),
            distributed: Vec::new(),
            losses: Vec::new(),
            area: None,
            lift_off_m: None,
            indications: Vec::new(),
            coverage: Vec::new(),
            reference: Err(Lack::NoModel),
            proven: false,
            threshold: 0.0,
            not_assessed: Vec::new(),
            covered: None,
            step: 0.0,
            spikes: 0,
            periods: Vec::new(),
            trace: Vec::new(),
            levels: Vec::new(),
            falling: false,
        }
    }
}

impl Inspection {
    /// The splices, numbered as the run met them or else as a register names them.
    pub fn splices(&self) -> Vec<Splice> {
        register(&self.findings)
    }

    /// The findings in order, then any stretches of distributed damage, then any losses of area.
    pub fn all_findings(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().chain(&self.distributed).chain(&self.losses)
    }

    /// Its findings, what the model dismissed, distributed damage, losses of area, and what a person rejected.
    pub fn lists(&mut self) -> [&mut Vec<Finding>; 5] {
        [
            &mut self.findings,
            &mut self.dismissed,
            &mut self.distributed,
            &mut self.losses,
            &mut self.rejected,
        ]
    }

    /// Places the findings after the splices before them, once the list has changed.
    pub(crate) fn place_after_splices(&mut self) {
        let mut splices = SpliceCount::default();
        self.findings.iter_mut().for_each(|finding| splices.place(finding));
    }

    /// For a part of a recording that starts at some row.
    pub(crate) fn start_at(&mut self, row: usize) {
        let findings =
            self.findings.iter_mut().chain(&mut self.dismissed).chain(&mut self.distributed);
        let places = (findings.map(|it| &mut it.place))
            .chain(self.indications.iter_mut().map(|it| &mut it.place))
            .chain(self.coverage.iter_mut().map(|it| &mut it.place))
            .chain(self.not_assessed.iter_mut().map(|it| &mut it.place))
            .chain(&mut self.covered);
        places.for_each(|place| place.rows = place.rows.start + row..place.rows.end + row);
        self.trace.iter_mut().flat_map(|it| &mut it.rows).for_each(|own| *own += row as f64);
    }

    /// Adds what a later part of the recording gave.
    pub fn extend(&mut self, later: Self) {
        self.rows += later.rows;
        self.findings.extend(later.findings);
        self.dismissed.extend(later.dismissed);
        self.not_assessed.extend(later.not_assessed);
        self.distributed.extend(later.distributed);
        self.indications.extend(later.indications);
        self.coverage.extend(later.coverage);
        self.trace.extend(later.trace);
        self.levels.extend(later.levels);
        self.lift_off_m = later.lift_off_m.or(self.lift_off_m);
        self.proven |= later.proven;
        self.falling |= later.falling;
        if let Some(place) = later.covered {
            self.cover(place, later.step);
            (self.reference, self.threshold) = (later.reference, later.threshold);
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
        self.fail(place, channels, Reason::BrokenOff);
    }

    /// The judged stretch that holds the middle of a place.
    pub(crate) fn judged_at(&self, place: &Place) -> Option<&Judged> {
        let row = place.rows.start.midpoint(place.rows.end);
        self.coverage
            .get(self.coverage.partition_point(|it| it.place.rows.end <= row))
            .or(self.coverage.last())
    }

    /// Notes that none of a stretch was assessed.
    pub(crate) fn fail(&mut self, place: Place, channels: usize, reason: Reason) {
        self.not_assessed.push(NotAssessed { place, channels: (0..channels).collect(), reason });
    }

    /// Lists a period, unless one within a tenth of it is there.
    pub(crate) fn note_period(&mut self, period: f64) {
        if self.periods.iter().all(|known| (known / period - 1.0).abs() > 0.1) {
            self.periods.push(period);
        }
    }
}
