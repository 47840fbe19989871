//! The commands.

mod batch;
mod calibrate;
mod compare;
mod demo;
mod export;
mod history;
mod info;
mod inspect;
mod learn;
mod simulate;

use std::ffi::OsString;
use std::io::Write;

use anyhow::Result;
use clap::CommandFactory;

use crate::args::{Command, Inspect};
use crate::exit::Exit;

pub fn run(command: Command, arguments: &[OsString]) -> Result<Exit> {
    let done = match command {
        Command::Demo { asset, out, replace } => demo::run(asset, &out, replace),
        Command::Info(args) => info::run(&args),
        Command::Calibrate(args) => calibrate::run(&args),
        Command::Inspect(args) => {
            let typed = arguments.iter().map(|it| it.to_string_lossy().into_owned()).collect();
            return inspect::run(&Inspect { typed, ..args });
        }
        Command::History(args) => return history::run(&args),
        Command::Compare(args) => return compare::run(&args),
        Command::Train { learn, out, replace } => learn::train(&learn, &out, replace),
        Command::Evaluate { learn, json } => learn::evaluate(&learn, json),
        Command::Predict { table, model, format } => {
            learn::predict(&table, &model, &format.options())
        }
        Command::Convert { model, out, replace } => learn::convert(&model, &out, replace),
        Command::Features { recordings, window, read } => {
            export::features(&recordings, window, &read)
        }
        Command::Denoise { recording, out, replace, read } => {
            export::denoise(&recording, &out, replace, &read)
        }
        Command::Simulate(args) => simulate::run(&args),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Command::command(), "cordscan", &mut script);
            Ok(std::io::stdout().write_all(&script)?)
        }
    };
    done.map(|()| Exit::Done)
}
