//! `cordscan inspect`.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use cordscan_inspect::{Inspection, Inspector, Model, Recording};

use super::each_file;
use crate::args::Inspect;
use crate::input::Input;
use crate::model_file::{Kind, ModelFile};
use crate::report::{Overview, Report};
use crate::{findings, output};

pub fn run(args: &Inspect) -> Result<()> {
    let reports: Vec<PathBuf> =
        args.recordings.iter().filter_map(|path| report_path(args, path)).collect();
    let inputs: Vec<&Path> =
        args.recordings.iter().chain(&args.model).map(PathBuf::as_path).collect();
    output::check_outputs(reports.iter().chain(&args.findings), &inputs)?;
    let file = args.model.as_deref().map(ModelFile::load).transpose()?;
    let (order, model) = match file.as_ref().map(|file| &file.kind) {
        Some(Kind::Recordings { channels, model }) => (&channels[..], Some(&**model)),
        Some(Kind::Table { .. }) => {
            bail!("this model was trained on a table; use it with `cordscan predict`")
        }
        None => (&[][..], None),
    };

    let mut results = Vec::new();
    let outcome = each_file(&args.recordings, |path| {
        let input = Input::open(path, &args.read, order)?;
        input.announce();
        let mut overview = args.report.is_some().then(|| Overview::new(input.channels.len()));
        let inspection = inspect(&input, model, overview.as_mut())?;
        let result = findings::to_json(&path.to_string_lossy(), &inspection, &input.channels);
        if let Some((to, overview)) = report_path(args, path).zip(overview) {
            let model = args.model.as_deref().zip(file.as_ref());
            Report { input: &input, model, inspection: &inspection, result: &result, overview }
                .write(&to)?;
        }
        let printed = if args.json {
            output::say_json(&result)
        } else {
            output::say(findings::for_terminal(&result))
        };
        results.push(result);
        // The files are still wanted when nobody reads to the end of what is printed.
        printed.or_else(|error| if output::is_closed_pipe(&error) { Ok(()) } else { Err(error) })
    });
    if let Some(path) = args.findings.as_ref().filter(|_| !results.is_empty()) {
        output::write_file(path, |out| {
            findings::write_csv(out, &results, args.recordings.len() > 1)
        })?;
    }
    outcome
}

/// report.html, or for one of several recordings report.NAME.html.
fn report_path(args: &Inspect, recording: &Path) -> Option<PathBuf> {
    let (report, name) =
        (args.report.as_ref()?, recording.file_name().unwrap_or_default().to_string_lossy());
    Some(if args.recordings.len() > 1 {
        report.with_extension(format!("{name}.html"))
    } else {
        report.clone()
    })
}

fn inspect(
    input: &Input,
    model: Option<&Model>,
    mut overview: Option<&mut Overview>,
) -> Result<Inspection> {
    let inspector = Inspector::new(input.layout(), model)?;
    let (mut inspector, mut whole) = (
        if overview.is_some() { inspector.with_trace() } else { inspector },
        Inspection::default(),
    );
    let mut keep = |frames: &[f64], mut part: Inspection| {
        if let Some(overview) = &mut overview {
            overview.add(frames, &std::mem::take(&mut part.trace));
        }
        // Nothing that follows needs them, and a long recording has many.
        part.findings.iter_mut().for_each(|finding| finding.features = Vec::new());
        whole.extend(part);
    };
    input.read(&mut |frames, coordinates| {
        inspector.push(frames, coordinates).map(|part| keep(frames, part))
    })?;
    keep(&[], inspector.finish()?);
    whole.not_assessed.sort_by_key(|stretch| stretch.place.rows.start);
    Ok(whole)
}
