//! The report of an inspection. Its scripts draw the plots, and let a person review the findings.

use std::path::Path;

use askama::Template;
use cordscan_inspect::{AreaTrace, Channel, Inspection, NOT_A_DEFECT, NotAssessed, UNKNOWN};
use serde::Serialize;

use super::details::{self, Details, Heading, SCRIPT, STYLE};
use super::findings::{Drawn, worst_first};
use crate::error::{Result, invalid};
use crate::overview::Encoded;
use crate::records::{rounded, to_decimals};
use crate::{Inspected, StretchRecord, Table, labels_path};

#[derive(Template)]
#[template(path = "report.html")]
struct Page {
    heading: Heading,
    limits: [Table; 2],
    tables: [Table; 2],
    details: Details,
    /// That which judges the run again, with its review.
    command: Option<String>,
    labels_file: String,
    data: String,
    scripts: [&'static str; 7],
}

/// What `assets/data.js` reads.
#[derive(Serialize)]
struct Data<'a> {
    findings: Vec<Drawn>,
    not_assessed: Vec<Unassessed>,
    /// Each stretch's ends, and the smallest amplitude that would have shown in its worst channel.
    coverage: Vec<(f64, f64, f64)>,
    /// Up to which three in four defects of the smallest class show; `None` without a reference.
    least_signal: Option<f64>,
    classes: Vec<&'a String>,
    special: SpecialClasses,
    labels_file: &'a str,
    sha256: Option<String>,
    assets: Vec<Option<&'a str>>,
    channels: Vec<&'a str>,
    areas: Vec<Area<'a>>,
    /// A calibrated belt's.
    cords: Option<u32>,
    unit: &'a str,
    /// The ends of all that was looked at, and its rows.
    along: [f64; 2],
    rows: usize,
    overview: Encoded,
}

#[derive(Serialize)]
struct Unassessed {
    #[serde(flatten)]
    record: StretchRecord,
    along: [f64; 2],
}

/// One rope's loss of metallic area.
#[derive(Serialize)]
struct Area<'a> {
    name: Option<&'a str>,
    calibrated: bool,
    /// The loss of its best metre.
    best: f64,
    /// Some positions, each with the greatest loss since the one before.
    points: Vec<(f64, f64)>,
}

impl<'a> Area<'a> {
    const MOST_POINTS: usize = 20_000;

    fn of(name: Option<&'a str>, trace: &AreaTrace) -> Self {
        let cells = trace.rows.len() / Self::MOST_POINTS + 1;
        let point = |(positions, losses): (&[f64], &[f64])| {
            (
                to_decimals(positions[0], 3),
                to_decimals(losses.iter().copied().fold(f64::MIN, f64::max), 2),
            )
        };
        let points =
            trace.positions_m.chunks(cells).zip(trace.losses.chunks(cells)).map(point).collect();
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

/// `arguments` are those of the command that made it, if one did.
pub(super) fn render(inspected: &Inspected, arguments: &[String]) -> Result<String> {
    let (Inspected { origin, basis, review, registered, .. }, runs) =
        (inspected, &inspected.runs());
    let labels_file = labels_path(Path::new(&origin.name())).to_string_lossy().into_owned();
    let data =
        serde_json::to_string(&data(inspected, &labels_file)?).map_err(std::io::Error::from)?;
    let [_, indications, _, splices, limits, to_review] = inspected.tables();
    let [name, register, date] = registered.clone().unwrap_or_default();
    let mut details =
        [details::of_run("Recording", origin, runs)?, details::of_review("Review", review)]
            .concat();
    details.extend(
        registered.as_ref().map(|_| ("Register", format!("{register}, as the run of {date}"))),
    );
    let key = origin.sha256()?.unwrap_or_else(|| format!("{} {}", origin.name(), runs.0[0].1.rows));
    let page = Page {
        heading: Heading::new(origin.name(), origin.simulated, &key)
            .of_review(review)
            .or([name, String::new(), date])
            .of_assets(basis),
        limits: [limits, to_review],
        tables: [indications, splices],
        details: [details, details::of_basis(basis, runs)].concat(),
        command: with_review(arguments, &labels_file).filter(|_| !inspected.verdicts.is_empty()),
        labels_file,
        // With no "<" in it, nothing in the data can end its script element.
        data: data.replace('<', "\\u003c"),
        scripts: [
            include_str!("../../assets/data.js"),
            include_str!("../../assets/plots.js"),
            include_str!("../../assets/measures.js"),
            include_str!("../../assets/review.js"),
            include_str!("../../assets/labels.js"),
            include_str!("../../assets/list.js"),
            include_str!("../../assets/editor.js"),
        ],
    };
    Ok(page.render().map_err(askama::Error::into_io_error)?)
}

/// The same command for a POSIX shell, with the labels file that the page saves in place of any other.
fn with_review(arguments: &[String], labels_file: &str) -> Option<String> {
    let (command, mut rest) = arguments.split_first().map(|(first, rest)| (first, rest.iter()))?;
    let review = if labels_file.starts_with('-') {
        format!("./{labels_file}")
    } else {
        labels_file.to_owned()
    };
    let mut words = vec!["cordscan", command, "--review", &review];
    while let Some(word) = rest.next() {
        match word.as_str() {
            "--review" => _ = rest.next(),
            _ if word.starts_with("--review=") => {}
            word => words.extend(without_folders(word)),
        }
    }
    shlex::try_join(words).ok()
}

/// A report is passed on, so it doesn't say where on a machine the files are.
fn without_folders(word: &str) -> Vec<&str> {
    let (flag, value) = match word.split_once('=').filter(|_| word.starts_with("--")) {
        Some((flag, value)) => (Some(flag), value),
        None => (None, word),
    };
    let path = Some(Path::new(value))
        .filter(|path| path.is_absolute() && path.parent().is_some_and(Path::is_dir));
    match path
        .filter(|path| path.parent() != Some(Path::new("/")))
        .and_then(|path| path.file_name()?.to_str())
    {
        Some(name) => flag.into_iter().chain([name]).collect(),
        None => vec![word],
    }
}

fn data<'a>(inspected: &'a Inspected, labels_file: &'a str) -> Result<Data<'a>> {
    let (Inspected { origin, basis, overview, .. }, runs) = (inspected, inspected.runs());
    let overview = overview
        .as_ref()
        .ok_or_else(|| invalid!("a report needs an inspection that kept everything"))?;
    let unassessed = |it: &NotAssessed, run: &Inspection| Unassessed {
        record: StretchRecord::new(it, &run.channels),
        along: [it.place.along.start, it.place.along.end],
    };
    let first = runs.0[0].1;
    Ok(Data {
        findings: worst_first(inspected, &runs),
        not_assessed: runs
            .all()
            .flat_map(|run| run.not_assessed.iter().map(move |it| unassessed(it, run)))
            .collect(),
        coverage: runs
            .all()
            .flat_map(|run| &run.coverage)
            .map(|it| {
                (
                    rounded(it.place.along.start, 9),
                    rounded(it.place.along.end, 9),
                    rounded(it.worst(), 2),
                )
            })
            .collect(),
        along: first.covered.as_ref().map_or([0.0, 1.0], |it| [it.along.start, it.along.end]),
        rows: first.rows,
        sha256: origin.sha256()?,
        assets: runs.0.iter().map(|it| it.0).collect(),
        least_signal: runs
            .all()
            .flat_map(|run| run.reference.iter().flatten())
            .map(|class| class.usual_signal)
            .reduce(f64::min),
        classes: basis.classes().iter().filter(|class| *class != NOT_A_DEFECT).collect(),
        special: SpecialClasses { rejected: NOT_A_DEFECT, unknown: UNKNOWN },
        labels_file,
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
