//! `cordscan inspect`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use cordscan_inspect::{Error, Inspection, Inspector, Recording};
use serde_json::Value;

use super::{Exit, Judging, each_file};
use crate::args::Inspect;
use crate::input::Input;
use crate::live::{Break, Live};
use crate::report::{Overview, Report};
use crate::{findings, output, splices};

pub fn run(args: &Inspect) -> Result<Exit> {
    let address = args.connect.iter().map(PathBuf::from);
    let sources: Vec<PathBuf> = args.recordings.iter().cloned().chain(address).collect();
    let reports: Vec<PathBuf> = sources.iter().filter_map(|path| report_path(args, path)).collect();
    ensure!(!args.follow || sources.len() == 1, "--follow takes one recording");
    if let Some(save) = &args.save {
        ensure!(
            args.connect.is_some() || sources == [Path::new("-")],
            "--save is for `-` and --connect"
        );
        ensure!(!save.exists(), "{} exists, and a recording is never overwritten", save.display());
    }
    let outputs = reports.iter().chain(&args.findings).chain(&args.save);
    let judging = Judging::load(&args.judge, &args.read, &args.recordings, outputs)?;

    let (mut results, mut exit) = (Vec::new(), Exit::Done);
    let outcome = each_file(&sources, |path| {
        let done = one(args, &judging, path)?;
        results.extend(args.findings.is_some().then_some(done.result));
        exit = exit.max(done.exit);
        match done.broken {
            Some(Break::Dropped(cause)) => {
                bail!("the recording broke off ({cause}); what came before it is kept")
            }
            Some(Break::Interrupted) => output::warn("Interrupted; what came before is kept."),
            None => {}
        }
        Ok(())
    });
    if let Some(path) = args.findings.as_ref().filter(|_| !results.is_empty()) {
        output::write_file(path, |out| findings::write_csv(out, &results, sources.len() > 1))?;
    }
    outcome.map(|()| exit)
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

struct Done {
    result: Value,
    exit: Exit,
    broken: Option<Break>,
}

fn one(args: &Inspect, judging: &Judging, path: &Path) -> Result<Done> {
    let (input, end) = if args.connect.is_some() || path == "-" {
        let frame = args.read.options().raw.map(|(sample, channels)| sample.size() * channels);
        let live = Live::open(args.connect.as_deref(), frame, args.save.as_deref())?;
        let end = live.end.clone();
        let input = Input::from_stream(path, live, &args.read, judging.order());
        let input = match end.get() {
            Some(Some(Break::Dropped(cause))) => input.with_context(|| cause.clone())?,
            _ => input?,
        };
        (input, Some(end))
    } else {
        (Input::open(path, &args.read, judging.order())?, None)
    };
    input.announce();
    judging.check_axis(&input)?;

    let mut gathered = Gathered::new(args, &input);
    let inspector = Inspector::new(input.layout(), judging.model())?;
    let mut inspector = if args.report.is_some() { inspector.with_trace() } else { inspector };
    let read = input.read(&mut |frames, coordinates| {
        gathered.add(frames, inspector.push(frames, coordinates)?)
    });
    let broken = match (read, end) {
        (Err(Error::Source(_)), _) if gathered.unheard => {
            return Err(std::io::Error::from(std::io::ErrorKind::BrokenPipe).into());
        }
        // A stream can't be read again, so what has come of it mustn't be lost.
        (Err(Error::Source(cause)), Some(_)) => Some(Break::Dropped(cause.to_string())),
        (read, end) => read.map(|()| end.and_then(|end| end.get().cloned().flatten()))?,
    };
    gathered
        .add(&[], inspector.finish()?)
        .or_else(|error| if gathered.unheard { Ok(()) } else { Err(error) })?;
    let Gathered { mut inspection, overview, count, .. } = gathered;
    inspection.not_assessed.sort_by_key(|stretch| stretch.place.rows.start);
    if broken.is_some() {
        inspection.break_off(input.channels.len());
    }

    let register = inspection.splices();
    let verdicts = judging.judge(&inspection, &register, None)?;
    let mut result = findings::to_json(&path.to_string_lossy(), &inspection, &input.channels);
    let mut tables = vec![splices::table(&register, false)];
    if let Some(verdicts) = &verdicts {
        result["rules"] = verdicts.to_json();
        tables.push(verdicts.table());
    }
    if let Some((to, overview)) = report_path(args, path).zip(overview) {
        Report {
            input: &input,
            judging,
            inspection: &inspection,
            result: &result,
            tables: &tables,
            overview,
        }
        .write(&to)?;
    }
    tables.insert(0, findings::unassessed("Not assessed", &result));
    if args.json {
        output::unless_closed(output::say_json(&result))?;
    } else if args.follow {
        output::warn(output::with_tables(findings::heading(&result, count), &tables));
    } else {
        tables.insert(0, findings::table(&result));
        output::unless_closed(output::say(output::with_tables(
            findings::heading(&result, count),
            &tables,
        )))?;
    }
    Ok(Done { result, exit: Exit::after(verdicts.as_ref()), broken })
}

/// Takes an inspection part by part, and keeps no more of it than the outputs need.
struct Gathered<'a> {
    args: &'a Inspect,
    channels: &'a [String],
    inspection: Inspection,
    overview: Option<Overview>,
    count: usize,
    /// Whether the findings go nowhere but to standard output, as they come.
    only_follows: bool,
    /// Whether nobody reads them there any more, so that there is no reason to go on.
    unheard: bool,
}

impl<'a> Gathered<'a> {
    fn new(args: &'a Inspect, input: &'a Input) -> Self {
        let wanted = args.json
            || args.report.is_some()
            || args.findings.is_some()
            || args.judge.rules.is_some();
        Self {
            args,
            channels: &input.channels,
            inspection: Inspection::default(),
            overview: args.report.is_some().then(|| Overview::new(input.channels.len())),
            count: 0,
            only_follows: args.follow && !wanted,
            unheard: false,
        }
    }

    fn add(&mut self, frames: &[f64], mut part: Inspection) -> Result<(), Error> {
        if let Some(overview) = &mut self.overview {
            overview.add(frames, &std::mem::take(&mut part.trace));
        }
        for finding in &mut part.findings {
            self.count += 1;
            let printed = self
                .args
                .follow
                .then(|| output::say_json(&findings::one(finding, self.count, self.channels)));
            if let (Some(Err(error)), true, None) = (printed, self.only_follows, &self.args.save) {
                self.unheard = output::is_closed_pipe(&error);
                return Err(Error::Source(error.into()));
            }
            finding.features = Vec::new();
            if self.overview.is_none() {
                finding.waveform = Vec::new();
            }
        }
        for stretch in part.not_assessed.iter().filter(|_| self.args.follow) {
            output::warn(format_args!(
                "not assessed: {}",
                findings::stretch(stretch, self.channels)
            ));
        }
        if self.only_follows {
            (part.findings, part.dismissed) = Default::default();
        }
        self.inspection.extend(part);
        Ok(())
    }
}
