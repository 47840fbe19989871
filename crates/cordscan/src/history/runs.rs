//! One run of a history.

use serde::Serialize;

use crate::Verdict;
use crate::table::{Table, fixed, words};

/// One run of a history.
#[derive(Clone, Debug, Serialize)]
pub struct RunSummary {
    /// It stays when other runs are added or taken out.
    pub number: i64,
    /// Such as 2026-03-01.
    pub date: String,
    /// Its recording's name.
    pub file: String,
    /// That of its file.
    pub sha256: String,
    /// Whether it was simulated, not measured.
    pub simulated: bool,
    /// As its review has it.
    pub inspector: String,
    /// How far it went.
    pub length_m: f64,
    /// The number of its findings.
    pub findings: usize,
    /// The number of stretches that it didn't assess.
    pub not_assessed: usize,
    /// One for each rule.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rules: Vec<Verdict>,
    #[serde(skip)]
    pub(crate) day: jiff::civil::Date,
}

impl RunSummary {
    pub(super) fn table(runs: &[Self]) -> Table {
        let row = |run: &Self| {
            vec![
                run.number.to_string(),
                Verdict::worst(&run.rules).map(|it| words(it.name())).unwrap_or_default(),
                run.date.clone(),
                run.file.clone(),
                fixed(Some(run.length_m), 1),
                run.findings.to_string(),
                run.not_assessed.to_string(),
                run.inspector.clone(),
            ]
        };
        let head = [
            "run",
            "outcome",
            "date",
            "recording",
            "length (m)",
            "findings",
            "not assessed",
            "reviewed by",
        ];
        Table::new("Runs", &head, runs.iter().map(row))
    }
}
