//! The changes between two runs, as users get them.

use cordscan_inspect::{Change, Comparison, Finding, Inspection, Remark, Sighting, Status, Unit};
use serde::Serialize;

use crate::records::{Location, name_in_register, names, rounded, to_decimals};
use crate::table::{Table, fixed, percent_more, some_channels, words};

/// What became of one place that either run has a finding at.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ChangeRecord {
    /// What became of it.
    pub status: Status,
    /// Why, where its size doesn't say.
    pub remark: Option<Remark>,
    /// Its new size over its old.
    pub growth: Option<f64>,
    /// What the asset's register calls it.
    pub name: Option<String>,
    /// That of its strongest finding.
    pub class: Option<String>,
    /// The channels that show that one most.
    pub channels: Vec<String>,
    /// Its centre in the base run, in the axis's unit.
    pub base_at: Option<f64>,
    /// The same, if that is metres.
    pub base_m: Option<f64>,
    /// Its findings in the base run.
    pub base_ids: Vec<usize>,
    /// That of the strongest.
    pub base_amplitude: Option<f64>,
    /// Its centre in the new run, in the axis's unit.
    pub new_at: Option<f64>,
    /// The same, if that is metres.
    pub new_m: Option<f64>,
    /// Its findings in the new run.
    pub new_ids: Vec<usize>,
    /// That of the strongest.
    pub new_amplitude: Option<f64>,
    /// Where it is from the splice before it.
    #[serde(flatten)]
    pub location: Location,
}

/// The strongest of a sighting's findings.
fn strongest<'a>(run: &'a Inspection, sighting: &Option<Sighting>) -> Option<&'a Finding> {
    let findings = sighting.iter().flat_map(|it| &it.findings).map(|&index| &run.findings[index]);
    findings.max_by(|a, b| a.amplitude.total_cmp(&b.amplitude))
}

impl ChangeRecord {
    pub(crate) fn new(change: &Change, comparison: &Comparison, unit: Unit) -> Self {
        let (base, new) =
            (strongest(&comparison.base, &change.base), strongest(&comparison.new, &change.new));
        let centre =
            |sighting: &Option<Sighting>| sighting.as_ref().map(|it| to_decimals(it.centre, 6));
        let metres = |sighting| centre(sighting).filter(|_| unit == Unit::Metres);
        let ids = |sighting: &Option<Sighting>| {
            sighting.iter().flat_map(|it| &it.findings).map(|at| at + 1).collect()
        };
        Self {
            status: change.status,
            remark: change.remark,
            growth: change.growth.map(|growth| rounded(growth, 3)),
            name: new.or(base).and_then(name_in_register),
            class: new.or(base).and_then(|it| Some(it.class.as_ref()?.name().to_owned())),
            channels: names(new.or(base).map_or(&[], |it| &it.channels), &comparison.new.channels),
            base_at: centre(&change.base),
            base_m: metres(&change.base),
            base_ids: ids(&change.base),
            base_amplitude: base.map(|it| rounded(it.amplitude, 5)),
            new_at: centre(&change.new),
            new_m: metres(&change.new),
            new_ids: ids(&change.new),
            new_amplitude: new.map(|it| rounded(it.amplitude, 5)),
            location: Location::new(change.after_splice),
        }
    }

    pub(crate) fn table(changes: &[Self], unit: &str) -> Table {
        let row = |(change, number): (&Self, usize)| {
            vec![
                number.to_string(),
                words(change.status.name()),
                change.name.clone().unwrap_or_default(),
                fixed(change.base_at, 2),
                fixed(change.new_at, 2),
                change.location.cell(),
                change.growth.map(percent_more).unwrap_or_default(),
                change.remark.map(|remark| words(remark.name())).unwrap_or_default(),
                change.class.clone().unwrap_or_default(),
                some_channels(&change.channels),
            ]
        };
        let [base, new] = ["base", "new"].map(|run| format!("{run} ({unit})"));
        let head = [
            "no.", "status", "name", &base, &new, "location", "size", "remark", "class", "channels",
        ];
        Table::new("Changes", &head, changes.iter().zip(1..).map(row))
    }
}
