//! All of one run's records, over each of its assets.

use std::path::Path;

use cordscan_inspect::{AreaTrace, Finding, Inspection};
use serde::Serialize;

use super::{
    CoverageRecord, FindingRecord, IndicationRecord, SpliceRecord, StretchRecord, rounded,
    to_decimals,
};

/// The loss of area is given for each stretch of this length.
const AREA_STEP_M: f64 = 0.1;

/// What one rope or belt shows as a whole.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct AssetRecord {
    /// As the profile has it.
    pub name: Option<String>,
    /// The lift-off that its breaks show; `None` without a calibration.
    pub lift_off_m: Option<f64>,
    /// Its metallic area, if a channel measures that.
    pub area: Option<AreaRecord>,
}

/// The greatest loss of metallic area in each tenth of a metre, in percent.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct AreaRecord {
    /// Whether a known loss has given the scale.
    pub calibrated: bool,
    /// Where each starts.
    pub position_m: Vec<f64>,
    /// Against the calibration's level; `None` without one.
    pub loss: Option<Vec<f64>>,
    /// Against the run's best metre.
    pub loss_against_best: Vec<f64>,
}

/// Each asset's name and inspection.
#[derive(Clone)]
pub(crate) struct Runs<'a>(pub Vec<(Option<&'a str>, &'a Inspection)>);

/// What counts, what the model dismissed, or what a person rejected.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum List {
    Findings,
    Dismissed,
    Rejected,
}

/// One run, as its JSON has it.
#[derive(Serialize)]
pub(crate) struct RunRecord {
    file: String,
    findings: Vec<FindingRecord>,
    dismissed: Vec<FindingRecord>,
    rejected: Vec<FindingRecord>,
    indications: Vec<IndicationRecord>,
    not_assessed: Vec<StretchRecord>,
    coverage: Vec<CoverageRecord>,
    has_reference: bool,
    head_proven: bool,
    threshold: f64,
    splices: Vec<SpliceRecord>,
    spikes_removed: usize,
    periods_removed: Vec<f64>,
    assets: Vec<AssetRecord>,
}

impl<'a> Runs<'a> {
    pub fn one(run: &'a Inspection) -> Self {
        Self(vec![(None, run)])
    }

    pub fn all(&self) -> impl Iterator<Item = &'a Inspection> {
        self.0.iter().map(|it| it.1)
    }

    /// Some records of each asset in turn.
    pub fn each<T>(&self, list: fn(&Inspection) -> Vec<T>) -> Vec<T> {
        self.all().flat_map(list).collect()
    }

    pub fn records(&self, list: List) -> Vec<FindingRecord> {
        self.findings(list).map(|it| it.0).collect()
    }

    /// One list's findings, numbered from 1, each with its record.
    pub fn findings(&self, list: List) -> impl Iterator<Item = (FindingRecord, &'a Finding)> {
        let of_asset = move |&(name, run): &(Option<&'a str>, &'a Inspection)| {
            let own = match list {
                List::Findings => Vec::from_iter(run.all_findings()),
                List::Dismissed => Vec::from_iter(&run.dismissed),
                List::Rejected => Vec::from_iter(&run.rejected),
            };
            own.into_iter().map(move |finding| (finding, name, &run.channels))
        };
        let numbered = self.0.iter().flat_map(of_asset).zip(1..);
        numbered.map(|((finding, name, channels), id)| {
            (FindingRecord::new(finding, id, name, channels), finding)
        })
    }

    pub fn assets(&self) -> Vec<AssetRecord> {
        let record = |&(name, run): &(Option<&str>, &Inspection)| AssetRecord {
            name: name.map(String::from),
            lift_off_m: run.lift_off_m.map(|it| rounded(it, 3)),
            area: run.area.as_ref().map(AreaRecord::new),
        };
        self.0.iter().map(record).collect()
    }

    /// The periods of the steady waves that were taken out, each once.
    pub fn periods(&self) -> Vec<f64> {
        let mut periods = Vec::new();
        for period in self.all().flat_map(|run| &run.periods).map(|&period| rounded(period, 3)) {
            periods.extend(Some(period).filter(|it| !periods.contains(it)));
        }
        periods
    }

    pub fn record(&self, file: &Path) -> RunRecord {
        RunRecord {
            file: file.to_string_lossy().into_owned(),
            findings: self.records(List::Findings),
            dismissed: self.records(List::Dismissed),
            rejected: self.records(List::Rejected),
            indications: self.each(IndicationRecord::list),
            not_assessed: self.each(StretchRecord::list),
            coverage: self.each(CoverageRecord::list),
            has_reference: self.all().all(|run| run.reference.is_ok()),
            head_proven: self.all().all(|run| run.proven),
            threshold: rounded(self.0[0].1.threshold, 4),
            splices: self.each(|run| SpliceRecord::list(&run.splices())),
            spikes_removed: self.all().map(|run| run.spikes).sum(),
            periods_removed: self.periods(),
            assets: self.assets(),
        }
    }
}

impl AreaRecord {
    fn new(trace: &AreaTrace) -> Self {
        let cells = Vec::from_iter(
            trace.positions_m.iter().map(|at| (at / AREA_STEP_M).floor()).zip(&trace.losses),
        );
        let steps = || cells.chunk_by(|a, b| a.0 == b.0);
        let losses = |by: f64| {
            Vec::from_iter(steps().map(|step| {
                to_decimals(by + step.iter().map(|it| *it.1).fold(f64::MIN, f64::max), 2)
            }))
        };
        Self {
            calibrated: trace.is_calibrated,
            position_m: steps().map(|step| to_decimals(step[0].0 * AREA_STEP_M, 1)).collect(),
            loss: trace.best_loss.map(|best| losses(best.min(0.0))),
            loss_against_best: losses(-trace.best_loss.unwrap_or(0.0).max(0.0)),
        }
    }
}
