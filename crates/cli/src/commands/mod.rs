//! The commands.

mod compare;
mod demo;
mod evaluate;
mod export;
mod info;
mod inspect;
mod judging;
pub mod simulate;
mod train;

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::CommandFactory;

pub use self::judging::{Exit, Judging};
use crate::args::Command;
use crate::output;

pub fn run(command: Command) -> Result<Exit> {
    let done = match command {
        Command::Demo { asset, out } => demo::run(asset, &out),
        Command::Info { file, json, read } => info::run(&file, json, &read),
        Command::Inspect(args) => return inspect::run(&args),
        Command::Compare(args) => return compare::run(&args),
        Command::Train { learn, out } => train::run(&learn, &out),
        Command::Evaluate { learn, json } => evaluate::run(&learn, json),
        Command::Predict { table, model, format } => train::predict(&table, &model, &format),
        Command::Features { recordings, window, read } => {
            export::features(&recordings, window, &read)
        }
        Command::Denoise { recording, out, read } => export::denoise(&recording, &out, &read),
        Command::Simulate(args) => simulate::run(&args),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Command::command(), "cordscan", &mut script);
            Ok(std::io::stdout().write_all(&script)?)
        }
    };
    done.map(|()| Exit::Done)
}

/// Does `work` for each file. A bad one is reported, and fails the command once the others are done.
fn each_file(paths: &[PathBuf], mut work: impl FnMut(&Path) -> Result<()>) -> Result<()> {
    let mut failures = 0;
    for path in paths {
        match work(path).map_err(|error| error.context(path.display().to_string())) {
            Err(error) if paths.len() == 1 || output::is_closed_pipe(&error) => return Err(error),
            Err(error) => {
                output::warn(format_args!("error: {error:#}"));
                failures += 1;
            }
            Ok(()) => {}
        }
    }
    ensure!(failures == 0, "{failures} of {} files failed", paths.len());
    Ok(())
}
