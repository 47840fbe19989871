//! `cordscan compare`.

use anyhow::{Context, Result, ensure};
use cordscan::{Compare, Offset, Outputs, Report, quantity};

use super::batch;
use crate::args;
use crate::exit::Exit;
use crate::terminal::{self, Progress};

pub fn run(args: &args::Compare) -> Result<Exit> {
    let paths = [&args.base, &args.new];
    let mut outputs = Outputs::new(args.judge.files(&args.read).chain(paths), args.replace.force);
    let report = args.report.as_ref().map(|path| outputs.claim(path, Report::KIND)).transpose()?;
    let judging = args.judge.open(&args.read)?;
    for path in paths {
        let is_stream = path == "-" || (path.exists() && !path.is_file());
        ensure!(!is_stream, "{}: compare reads each run twice, so it needs a file", path.display());
    }
    let (mut base, mut new) =
        (batch::open(&args.base, &judging.reading)?, batch::open(&args.new, &judging.reading)?);

    let distance =
        args.offset.as_ref().map(|text| quantity::offset(text, new.origin().axis.unit()));
    let offset = distance
        .transpose()
        .context("--offset")?
        .map(|distance| Offset { distance, reversed: args.reversed });
    let progress = Progress::watching([&mut base, &mut new]);
    let compared = Compare { judge: judging.judge(), offset }.run(base, new)?;
    drop(progress);

    if let Some(report) = report {
        Report::of_comparison(&compared)?.save(report.clone())?;
        terminal::wrote(&report.path);
    }
    terminal::unless_closed(if args.json {
        terminal::say_json(&compared)
    } else {
        let counts = compared.counts().map(|(status, count)| format!("{count} {status}"));
        let heading = format!("{}.\n{}", counts.join(", "), compared.summary());
        terminal::say(terminal::with_tables(heading, &compared.tables()))
    })?;
    Ok(Exit::after(compared.standing()))
}
