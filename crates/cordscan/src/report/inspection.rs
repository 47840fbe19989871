//! The report of an inspection. Its scripts draw the plots, and let a person review the findings.

use std::path::Path;

use askama::Template;
use base64::Engine;
use cordscan_inspect::{Finding, NOT_A_DEFECT, UNKNOWN};
use serde::Serialize;

use super::details::{self, Details, STYLE};
use crate::error::{Result, invalid};
use crate::overview::Encoded;
use crate::records::rounded;
use crate::{FindingRecord, Inspected, StretchRecord, Table, labels_path};

#[derive(Template)]
#[template(path = "report.html")]
struct Page {
    name: String,
    simulated: bool,
    limits: [Table; 2],
    tables: [Table; 2],
    details: Details,
    data: String,
    scripts: [&'static str; 3],
}

/// What `assets/data.js` reads.
#[derive(Serialize)]
struct Data<'a> {
    findings: Vec<Drawn>,
    dismissed: Vec<Drawn>,
    not_assessed: Vec<StretchRecord>,
    /// Each stretch's rows, and the smallest amplitude that would have shown in its worst channel.
    coverage: Vec<(usize, usize, f64)>,
    /// Up to which three in four defects of the smallest class show; `None` without a reference.
    #[serde(rename = "leastSignal")]
    least_signal: Option<f64>,
    classes: Vec<&'a String>,
    special: SpecialClasses,
    #[serde(rename = "labelsFile")]
    labels_file: String,
    channels: Vec<&'a str>,
    unit: &'a str,
    overview: Encoded,
}

#[derive(Serialize)]
struct Drawn {
    #[serde(flatten)]
    record: FindingRecord,
    /// Lows and highs as signed bytes in base64, with the largest at 127.
    waveform: String,
}

#[derive(Serialize)]
struct SpecialClasses {
    rejected: &'static str,
    unknown: &'static str,
}

pub(super) fn render(inspected: &Inspected) -> Result<String> {
    let Inspected { origin, inspection, basis, .. } = inspected;
    let data = serde_json::to_string(&data(inspected)?).map_err(std::io::Error::from)?;
    let [_, indications, _, splices, limits, review] = inspected.tables();
    let page = Page {
        name: origin.name(),
        simulated: origin.simulated,
        limits: [limits, review],
        tables: [indications, splices],
        details: [
            details::of_run("Recording", origin, inspection)?,
            details::of_basis(basis, inspection),
        ]
        .concat(),
        // With no "<" in it, nothing in the data can end its script element.
        data: data.replace('<', "\\u003c"),
        scripts: [
            include_str!("../../assets/data.js"),
            include_str!("../../assets/plots.js"),
            include_str!("../../assets/review.js"),
        ],
    };
    Ok(page.render().map_err(askama::Error::into_io_error)?)
}

fn data(inspected: &Inspected) -> Result<Data<'_>> {
    let Inspected { origin, inspection: run, basis, overview, .. } = inspected;
    let overview = overview
        .as_ref()
        .ok_or_else(|| invalid!("a report needs an inspection that kept everything"))?;
    let drawn = |findings: Vec<&Finding>| {
        let records = FindingRecord::list(findings.iter().copied(), &run.channels).into_iter();
        records
            .zip(findings)
            .map(|(record, finding)| Drawn { record, waveform: waveform(finding) })
            .collect()
    };
    Ok(Data {
        findings: drawn(run.findings.iter().chain(&run.distributed).collect()),
        dismissed: drawn(run.dismissed.iter().collect()),
        not_assessed: inspected.not_assessed(),
        coverage: run
            .coverage
            .iter()
            .map(|it| (it.place.rows.start, it.place.rows.end, rounded(it.worst(), 2)))
            .collect(),
        least_signal: run
            .reference
            .iter()
            .flatten()
            .map(|class| class.usual_signal)
            .reduce(f64::min),
        classes: basis
            .model
            .iter()
            .flat_map(|it| &it.classes)
            .filter(|class| *class != NOT_A_DEFECT)
            .collect(),
        special: SpecialClasses { rejected: NOT_A_DEFECT, unknown: UNKNOWN },
        labels_file: labels_path(Path::new(&origin.name())).to_string_lossy().into_owned(),
        channels: run.channels.iter().map(|channel| channel.name.as_str()).collect(),
        unit: origin.unit(),
        overview: overview.encode(),
    })
}

fn waveform(finding: &Finding) -> String {
    let values = finding.waveform.as_flattened();
    let peak = values.iter().fold(f64::MIN_POSITIVE, |peak, x| peak.max(x.abs()));
    let bytes = values.iter().map(|x| (127.0 * x / peak).round() as i8 as u8);
    base64::engine::general_purpose::STANDARD.encode(Vec::from_iter(bytes))
}
