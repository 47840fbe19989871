//! The whole job: reading, inspecting, comparing, training and calibrating. Python gets all that comes of
//! each as plain data, so a result can be pickled, and no longer depends on its inputs.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Context, anyhow};
use cordscan::chain::{Place, Recording as _};
use cordscan::{
    Calibrate, Calibrated, Compare, FindingRecord, FindingsFile, History, Input, Inspect, Keep,
    LabelledRecording, LabelledTable, Model, Outputs, Register, Report, Rules, Unit,
    with_labels_beside,
};
use cordscan_cli::{args, settings};
use cordscan_core::checkpoint;
use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;
use serde_json::json;

use crate::errors::Result;
use crate::inputs::{Given, flags};
use crate::job::Job;

/// What the Python classes need as JSON, the report, and the traces.
type Judged<'py> = (String, Option<String>, Bound<'py, PyArray1<f32>>);
type Vector<'py> = Bound<'py, PyArray1<f64>>;

/// How it was read, as JSON; its samples; and its rows' coordinates, if they aren't even.
#[pyfunction]
pub fn read(
    py: Python<'_>,
    source: Given,
    options: Vec<OsString>,
    job: Job,
) -> Result<(String, Vector<'_>, Vector<'_>)> {
    let (input, options) = (Input::from(source), flags::<args::Read>(options, &[])?);
    let (facts, frames, coordinates) = job.run_apart(py, move || {
        let (mut recording, mut frames, mut coordinates) =
            (input.open(&options.with_profile()?.0)?, Vec::new(), Vec::new());
        recording.show_areas(false);
        for block in recording.blocks()? {
            let block = block.with_context(|| input.path.display().to_string())?;
            frames.extend_from_slice(&block.frames);
            coordinates.extend_from_slice(&block.coordinates);
        }
        let (channels, origin) = (recording.channels(), recording.origin_as_read());
        let facts = json!({
            "channels": Vec::from_iter(channels.iter().map(|it| (&it.name, &it.unit))),
            "unit": origin.unit(),
            "step": origin.axis.step(),
            "simulated": origin.simulated,
            "notes": origin.notes,
        });
        Ok((facts.to_string(), frames, coordinates))
    })?;
    Ok((facts, frames.into_pyarray(py), coordinates.into_pyarray(py)))
}

#[pyfunction]
pub fn inspect(
    py: Python<'_>,
    source: Given,
    options: Vec<OsString>,
    traces: bool,
    job: Job,
) -> Result<Judged<'_>> {
    let (input, args) = (Input::from(source), flags::<args::Inspect>(options, &["recording"])?);
    let (facts, report, extremes) = job.run_apart(py, move || {
        let judging = args.judge.open(&args.read)?;
        let (review, register) = (judging.review(&args.review)?, args.register.as_ref().map(Register::new).transpose()?);
        let offset = settings::offset(&args.offset, args.reversed, Unit::Metres)?;
        let least = if register.is_some() { Keep::Signals } else { Keep::Findings };
        let keep = if traces { Keep::Everything } else { least };
        let mut run = Inspect { judge: judging.judge(), keep, review: review.as_ref() }.run(input.open(&judging.reading)?)?;
        if let Some((register, date)) = register.zip(args.date) {
            checkpoint(0);
            register.add(&mut run, &date, offset)?;
        }

        let (mut findings, drawn) = (Vec::new(), run.traces());
        FindingsFile::of(&run).write_csv(&mut findings)?;
        let lanes = run.assets.iter().flat_map(|asset| asset.inspection.channels.iter().map(|it| (&asset.name, &it.name)));
        let runs = || run.assets.iter().map(|asset| &asset.inspection);
        let along = |place: &Place| [place.along.start, place.along.end];
        let places = json!({
            "findings": Vec::from_iter(runs().flat_map(|it| it.all_findings()).map(|it| along(&it.place))),
            "not_assessed": Vec::from_iter(runs().flat_map(|it| &it.not_assessed).map(|it| along(&it.place))),
        });
        let facts = json!({
            "places": places, "record": run, "summary": run.summary(), "tables": run.tables(), "standing": run.standing(),
            "simulated": run.origin.simulated, "notes": run.origin.notes, "warnings": run.notes,
            "columns": FindingRecord::columns(), "findings": String::from_utf8(findings)?,
            "lanes": Vec::from_iter(lanes), "unit": run.origin.unit(), "bins": drawn.as_ref().map(|it| [it.from, it.bin]),
        });
        let report = traces.then(|| Report::of_inspection(&run)).transpose()?;
        Ok((facts.to_string(), report, drawn.map(|it| it.extremes.into_flattened())))
    })?;
    Ok((
        facts,
        report.map(|it| it.html().to_owned()),
        extremes.unwrap_or_default().into_pyarray(py),
    ))
}

/// As JSON, with its report.
#[pyfunction]
pub fn compare(
    py: Python,
    base: Given,
    new: Given,
    options: Vec<OsString>,
    job: Job,
) -> Result<(String, String)> {
    let ([base, new], args) =
        ([base, new].map(Input::from), flags::<args::Compare>(options, &["base", "new"])?);
    job.run_apart(py, move || {
        let judging = args.judge.open(&args.read)?;
        let (review, base_review) = (judging.review(&args.review)?, judging.review(&args.base_review)?);
        let register = args.register.as_ref().map(Register::new).transpose()?;
        let (base, new) = (base.open(&judging.reading)?, new.open(&judging.reading)?);
        let compare = Compare {
            judge: judging.judge(),
            offset: settings::offset(&args.offset, args.reversed, new.origin().axis.unit())?,
            review: review.as_ref(),
            base_review: base_review.as_ref(),
            register: register.as_ref(),
        };
        let runs = compare.run(base, new)?;
        let facts = json!({
            "record": runs, "summary": runs.heading(), "tables": runs.tables(), "standing": runs.standing(),
            "simulated": runs.base.simulated || runs.new.simulated, "notes": runs.new.notes, "warnings": runs.notes,
        });
        Ok((facts.to_string(), Report::of_comparison(&runs)?.html().to_owned()))
    })
}

/// As JSON, with its report.
#[pyfunction]
pub fn history(
    py: Python,
    register: PathBuf,
    rules: Option<PathBuf>,
    job: Job,
) -> Result<(String, String)> {
    job.run_apart(py, move || {
        let history = History::of(&Register::new(register)?, rules.map(Rules::open).transpose()?.as_ref())?;
        let facts = json!({
            "record": history, "summary": history.summary(), "tables": history.tables(), "standing": history.standing(),
            "simulated": history.is_simulated(), "notes": [], "warnings": [],
        });
        Ok((facts.to_string(), Report::of_history(&history)?.html().to_owned()))
    })
}

/// Without `labels`, all are files that have theirs beside them.
fn labelled(sources: Vec<Given>, labels: Option<Vec<PathBuf>>) -> Vec<(Input, PathBuf)> {
    let inputs = sources.into_iter().map(Input::from);
    match labels {
        Some(labels) => inputs.zip(labels).collect(),
        None => with_labels_beside(&Vec::from_iter(inputs.map(|it| it.path))),
    }
}

/// The model's file, how a table was read, and warnings.
#[pyfunction]
pub fn train(
    py: Python,
    sources: Vec<Given>,
    labels: Option<Vec<PathBuf>>,
    options: Vec<OsString>,
    job: Job,
) -> Result<(Vec<u8>, Vec<String>, Vec<String>)> {
    let (inputs, learn) =
        (labelled(sources, labels), flags::<args::Learn>(options, &["recording"])?);
    job.run_apart(py, move || {
        let reading = learn.read.reading()?;
        let (trained, notes) = match (learn.columns(), &inputs[..]) {
            (None, _) => (
                learn.train().on_recordings(&LabelledRecording::open_each(&inputs, &reading)?)?,
                Vec::new(),
            ),
            (Some(columns), [(table, _)]) => {
                let table = LabelledTable::open(&table.path, columns, &reading.format)?;
                (learn.train().on_table(&table, || {})?, table.notes)
            }
            _ => return Err(anyhow!("give one table with --target").into()),
        };
        Ok((
            trained.model.to_bytes()?,
            notes,
            trained.warnings.iter().map(ToString::to_string).collect(),
        ))
    })
}

/// The profile's text, and a line for each asset.
#[pyfunction]
pub fn calibrate(
    py: Python,
    sources: Vec<Given>,
    labels: Option<Vec<PathBuf>>,
    options: Vec<OsString>,
    job: Job,
) -> Result<(String, Vec<String>)> {
    let (inputs, args) = (
        labelled(sources, labels),
        flags::<args::Calibrate>(options, &["recording", "--out=profile"])?,
    );
    job.run_apart(py, move || {
        let profile = args.read.with_profile()?.1.context("give --profile")?;
        let calibrated =
            Calibrate { profile: &profile, reading: args.read.flags(), date: args.date }
                .run_on(&inputs)?;
        Ok((calibrated.text().to_owned(), calibrated.summary))
    })
}

/// As JSON.
#[pyfunction]
pub fn predict(
    py: Python,
    model: PathBuf,
    table: PathBuf,
    options: Vec<OsString>,
    job: Job,
) -> Result<String> {
    let format = flags::<args::Format>(options, &[])?.options();
    job.run_apart(py, move || {
        Ok(serde_json::to_string(&Model::open(model)?.predict(table, &format)?.rows)?)
    })
}

/// What it was trained on, in words.
#[pyfunction]
pub fn describe_model(py: Python, file: &[u8], job: Job) -> Result<String> {
    job.run(py, || Ok(Model::from_bytes(file)?.describe_examples()))
}

/// Writes an output as the command does: whole, and never over one of the `inputs`.
#[pyfunction]
pub fn save(
    py: Python,
    kind: &str,
    content: &[u8],
    path: PathBuf,
    inputs: Vec<PathBuf>,
    force: bool,
) -> Result<()> {
    let kind = match kind {
        "findings" => FindingsFile::KIND,
        "model" => Model::KIND,
        "profile" => Calibrated::KIND,
        _ => Report::KIND,
    };
    let mut outputs = Outputs::new(inputs, force);
    py.detach(|| Ok(outputs.claim(&path, kind)?.save(kind, content)?))
}
