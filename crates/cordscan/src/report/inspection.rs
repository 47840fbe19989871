//! The report of an inspection. Its scripts draw the plots, and let a person review the findings.

use std::path::Path;

use askama::Template;
use base64::Engine;
use cordscan_inspect::{AreaTrace, Channel, Finding, Inspection, NOT_A_DEFECT, UNKNOWN};
use serde::Serialize;

use super::details::{self, Details, STYLE};
use crate::error::{Result, invalid};
use crate::overview::Encoded;
use crate::records::{rounded, to_decimals};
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
    scripts: [&'static str; 4],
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
    areas: Vec<Area<'a>>,
    /// A calibrated belt's.
    cords: Option<u32>,
    unit: &'a str,
    overview: Encoded,
}

#[derive(Serialize)]
struct Drawn {
    #[serde(flatten)]
    record: FindingRecord,
    /// Lows and highs as signed bytes in base64, with the largest at 127.
    waveform: String,
    size: String,
    splice: bool,
}

/// One rope's loss of metallic area.
#[derive(Serialize)]
struct Area<'a> {
    name: Option<&'a str>,
    calibrated: bool,
    /// The loss of its best metre.
    best: f64,
    /// Some rows, each with the greatest loss since the one before.
    points: Vec<(usize, f64)>,
}

impl<'a> Area<'a> {
    const MOST_POINTS: usize = 20_000;

    fn of(name: Option<&'a str>, trace: &AreaTrace) -> Self {
        let cells = trace.rows.len() / Self::MOST_POINTS + 1;
        let point = |(rows, losses): (&[usize], &[f64])| {
            (rows[0], to_decimals(losses.iter().copied().fold(f64::MIN, f64::max), 2))
        };
        let mut points =
            Vec::from_iter(trace.rows.chunks(cells).zip(trace.losses.chunks(cells)).map(point));
        points.sort_by_key(|point| point.0);
        Self {
            name,
            calibrated: trace.is_calibrated,
            best: to_decimals(trace.best_loss.unwrap_or(0.0).max(0.0), 2),
            points,
        }
    }
}

#[derive(Serialize)]
struct SpecialClasses {
    rejected: &'static str,
    unknown: &'static str,
}

pub(super) fn render(inspected: &Inspected) -> Result<String> {
    let (Inspected { origin, basis, .. }, runs) = (inspected, &inspected.runs());
    let data = serde_json::to_string(&data(inspected)?).map_err(std::io::Error::from)?;
    let [_, indications, _, splices, limits, review] = inspected.tables();
    let page = Page {
        name: origin.name(),
        simulated: origin.simulated,
        limits: [limits, review],
        tables: [indications, splices],
        details: [details::of_run("Recording", origin, runs)?, details::of_basis(basis, runs)]
            .concat(),
        // With no "<" in it, nothing in the data can end its script element.
        data: data.replace('<', "\\u003c"),
        scripts: [
            include_str!("../../assets/data.js"),
            include_str!("../../assets/plots.js"),
            include_str!("../../assets/measures.js"),
            include_str!("../../assets/review.js"),
        ],
    };
    Ok(page.render().map_err(askama::Error::into_io_error)?)
}

fn data(inspected: &Inspected) -> Result<Data<'_>> {
    let (Inspected { origin, basis, overview, .. }, runs) = (inspected, inspected.runs());
    let overview = overview
        .as_ref()
        .ok_or_else(|| invalid!("a report needs an inspection that kept everything"))?;
    let drawn = |(record, finding): (FindingRecord, &Finding)| Drawn {
        waveform: waveform(finding),
        size: record.size(),
        splice: finding.splice,
        record,
    };
    Ok(Data {
        findings: runs.findings(false).map(drawn).collect(),
        dismissed: runs.findings(true).map(drawn).collect(),
        not_assessed: inspected.not_assessed(),
        coverage: runs
            .all()
            .flat_map(|run| &run.coverage)
            .map(|it| (it.place.rows.start, it.place.rows.end, rounded(it.worst(), 2)))
            .collect(),
        least_signal: runs
            .all()
            .flat_map(|run| run.reference.iter().flatten())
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
        channels: runs.all().flat_map(lf).map(|channel| channel.name.as_str()).collect(),
        areas: runs
            .0
            .iter()
            .filter_map(|&(name, run)| Some(Area::of(name, run.area.as_ref()?)))
            .collect(),
        cords: basis.assets.first().filter(|it| it.calibration.is_some()).and_then(|it| it.cords),
        unit: origin.unit(),
        overview: overview.encode(),
    })
}

/// Its local-flaw channels.
fn lf(run: &Inspection) -> &[Channel] {
    &run.channels[..run.channels.len() - usize::from(run.area.is_some())]
}

fn waveform(finding: &Finding) -> String {
    let values = finding.waveform.as_flattened();
    let peak = values.iter().fold(f64::MIN_POSITIVE, |peak, x| peak.max(x.abs()));
    let bytes = values.iter().map(|x| (127.0 * x / peak).round() as i8 as u8);
    base64::engine::general_purpose::STANDARD.encode(Vec::from_iter(bytes))
}
