//! `cordscan compare`.

use anyhow::{Result, ensure};
use cordscan::{Compare, Outputs, Register, Report};

use super::batch;
use crate::exit::Exit;
use crate::terminal::{self, Progress};
use crate::{args, settings};

pub fn run(args: &args::Compare) -> Result<Exit> {
    let paths = [&args.base, &args.new];
    let inputs = args
        .judge
        .files(&args.read)
        .chain(paths)
        .chain(&args.review)
        .chain(&args.base_review)
        .chain(&args.register);
    let mut outputs = Outputs::new(inputs, args.replace.force);
    let report = args.report.as_ref().map(|path| outputs.claim(path, Report::KIND)).transpose()?;
    let judging = args.judge.open(&args.read)?;
    ensure!(paths != ["-"; 2], "only one run can come from standard input");
    let (review, base_review) = (judging.review(&args.review)?, judging.review(&args.base_review)?);
    let register = args.register.as_ref().map(Register::new).transpose()?;
    let (mut base, mut new) =
        (batch::open(&args.base, &judging.reading)?, batch::open(&args.new, &judging.reading)?);

    let offset = settings::offset(&args.offset, args.reversed, new.origin().axis.unit())?;
    let progress = Progress::watching([&mut base, &mut new]);
    let compared = Compare {
        judge: judging.judge(),
        offset,
        review: review.as_ref(),
        base_review: base_review.as_ref(),
        register: register.as_ref(),
    }
    .run(base, new)?;
    drop(progress);
    compared.notes.iter().for_each(terminal::warn);

    if let Some(report) = report {
        Report::of_comparison(&compared)?.save(report.clone())?;
        terminal::wrote(&report.path);
    }
    terminal::unless_closed(if args.json {
        terminal::say_json(&compared)
    } else {
        terminal::say(terminal::with_tables(compared.heading(), &compared.tables()))
    })?;
    Ok(Exit::after(compared.standing()))
}
