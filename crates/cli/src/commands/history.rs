//! `cordscan history`.

use anyhow::Result;
use cordscan::{History, Outputs, Register, Report, Rules};

use crate::exit::Exit;
use crate::{args, terminal};

pub fn run(args: &args::History) -> Result<Exit> {
    let register = Register::new(&args.register)?;
    if let Some(run) = &args.remove {
        terminal::note(format_args!(
            "took {} out of {}",
            register.remove(run)?,
            args.register.display()
        ));
        return Ok(Exit::Done);
    }
    let mut outputs = Outputs::new(args.rules.iter().chain([&args.register]), args.replace.force);
    let report = args.report.as_ref().map(|path| outputs.claim(path, Report::KIND)).transpose()?;
    let history =
        History::of(&register, args.rules.as_ref().map(Rules::open).transpose()?.as_ref())?;
    if let Some(report) = report {
        Report::of_history(&history)?.save(report.clone())?;
        terminal::wrote(&report.path);
    }
    terminal::unless_closed(if args.json {
        terminal::say_json(&history)
    } else {
        terminal::say(terminal::with_tables(history.summary(), &history.tables()))
    })?;
    Ok(Exit::after(history.standing()))
}
