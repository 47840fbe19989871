//! `cordscan inspect`.

use std::io::{self};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use cordscan::{
    Added, Break, FileKind, FindingsFile, Inspect, Inspected, Keep, Live, Outputs, Reading,
    Recording, Register, Report, Unit, Update,
};

use super::batch;
use crate::exit::Exit;
use crate::terminal::{self, Progress};
use crate::{args, settings, signals};

pub fn run(args: &args::Inspect) -> Result<Exit> {
    let address = args.connect.iter().map(PathBuf::from);
    let sources: Vec<PathBuf> = args.recordings.iter().cloned().chain(address).collect();
    for (flag, is_given) in [
        ("follow", args.follow),
        ("review", args.review.is_some()),
        ("register", args.register.is_some()),
    ] {
        ensure!(!is_given || sources.len() == 1, "--{flag} takes one recording");
    }

    let inputs = args
        .judge
        .files(&args.read)
        .chain(&args.recordings)
        .chain(&args.review)
        .chain(&args.register);
    let mut outputs = Outputs::new(inputs, args.replace.force);
    if let Some(save) = &args.save {
        ensure!(
            args.connect.is_some() || sources == [Path::new("-")],
            "--save is for `-` and --connect"
        );
        ensure!(!save.exists(), "{} exists, and a recording is never overwritten", save.display());
        outputs.claim(save, FileKind::OTHER)?;
    }
    let reports = sources.iter().filter_map(|path| report_path(args, path));
    let reports: Vec<_> =
        reports.map(|path| outputs.claim(&path, Report::KIND)).collect::<Result<_, _>>()?;
    let findings_output =
        args.findings.as_ref().map(|path| outputs.claim(path, FindingsFile::KIND)).transpose()?;

    let judging = args.judge.open(&args.read)?;
    let (review, register) =
        (judging.review(&args.review)?, args.register.as_ref().map(Register::new).transpose()?);
    let offset = settings::offset(&args.offset, args.reversed, Unit::Metres)?;
    let inspect = Inspect { judge: judging.judge(), keep: keep(args), review: review.as_ref() };
    let empty =
        || if sources.len() > 1 { FindingsFile::for_several() } else { FindingsFile::default() };
    let (mut findings, mut standing) = (None, None);
    let outcome = batch::each_file(&sources, |at, path| {
        let (mut inspected, followed) = read(args, &inspect, open(args, path, &judging.reading)?)?;
        inspected.notes.iter().for_each(terminal::warn);
        // A live recording can't be run again, so the outputs are written even if the register refuses it.
        let added = register
            .as_ref()
            .zip(args.date.as_ref())
            .map(|(it, date)| it.add(&mut inspected, date, offset));
        if findings_output.is_some() {
            findings.get_or_insert_with(empty).add(&inspected);
        }
        if let Some(report) = reports.get(at) {
            let typed = if args.recordings == [path] && inspected.origin.is_file {
                &args.typed[..]
            } else {
                &[]
            };
            Report::of_command(&inspected, typed)?.save(report.clone())?;
            terminal::wrote(&report.path);
        }
        [print(args, &inspected), followed].into_iter().try_for_each(terminal::unless_closed)?;
        if let Some((added, register)) = added.transpose()?.zip(args.register.as_ref()) {
            terminal::note(match (added, register.display()) {
                (Added::New, register) => format!("added the run to {register}"),
                (Added::Replaced, register) => {
                    format!("replaced the run's findings and review in {register}")
                }
                (Added::Unchanged, register) => format!("{register} has this run already"),
            });
        }
        standing = standing.max(inspected.standing());
        match inspected.broken_off() {
            Some(Break::Dropped(cause)) => {
                bail!(
                    "{}: the recording broke off ({cause}); what came before it is kept",
                    path.display()
                )
            }
            Some(Break::Interrupted) => terminal::note("Interrupted; what came before is kept."),
            None => {}
        }
        Ok(())
    });
    if let Some((findings, output)) = findings.zip(findings_output) {
        findings.save(output.clone())?;
        terminal::wrote(&output.path);
    }
    outcome.map(|()| Exit::after(standing))
}

/// report.html, or for one of several recordings report.NAME.html.
fn report_path(args: &args::Inspect, recording: &Path) -> Option<PathBuf> {
    let (report, name) =
        (args.report.as_ref()?, recording.file_name().unwrap_or_default().to_string_lossy());
    Some(if args.recordings.len() > 1 {
        report.with_extension(format!("{name}.html"))
    } else {
        report.clone()
    })
}

/// No more than the outputs need.
fn keep(args: &args::Inspect) -> Keep {
    let only_follows =
        args.follow && !args.json && args.findings.is_none() && args.judge.rules.is_none();
    match args.report {
        Some(_) => Keep::Everything,
        None if args.register.is_some() => Keep::Signals,
        None if only_follows => Keep::Count,
        None => Keep::Findings,
    }
}

fn open(args: &args::Inspect, path: &Path, reading: &Reading) -> Result<Recording> {
    let mut live = match &args.connect {
        Some(address) => {
            Live::connect_with_timeout(address, args.timeout.unwrap_or(Live::TIMEOUT))?
        }
        None if path == "-" => Live::pipe(path, io::stdin()),
        None => return batch::open(path, reading),
    };
    if let Some(save) = &args.save {
        live = live.saving(save)?;
    }
    signals::stop_first(live.stop_flag());
    let mut recording = Recording::live(live, reading)?;
    batch::announce(&mut recording);
    Ok(recording)
}

/// Also returns whether all that `--follow` prints was written. While files or a verdict are still
/// to come, a failure there doesn't end the run.
fn read(
    args: &args::Inspect,
    inspect: &Inspect,
    mut recording: Recording,
) -> Result<(Inspected, io::Result<()>)> {
    let _progress = Progress::watching([&mut recording]);
    let (more_to_come, mut followed) = (inspect.keep != Keep::Count || args.save.is_some(), Ok(()));
    if !args.follow {
        return Ok((inspect.run(recording)?, followed));
    }
    let inspected = inspect.follow(recording, |update| {
        match update {
            Update::Finding(finding) if !more_to_come => terminal::say_json(&finding)?,
            Update::Finding(finding) if followed.is_ok() => followed = terminal::say_json(&finding),
            Update::Finding(_) => {}
            Update::NotAssessed(stretch) => {
                terminal::note(format_args!("not assessed: {}", terminal::json(&stretch)?))
            }
        }
        Ok(())
    })?;
    Ok((inspected, followed))
}

fn print(args: &args::Inspect, inspected: &Inspected) -> io::Result<()> {
    if args.json {
        return terminal::say_json(inspected);
    }
    let tables = inspected.tables();
    if args.follow {
        terminal::note(terminal::with_tables(inspected.summary(), &tables[1..]));
        return Ok(());
    }
    terminal::say(terminal::with_tables(inspected.summary(), &tables))
}
