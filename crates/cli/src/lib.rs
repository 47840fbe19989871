//! The `cordscan` command: arguments, the terminal, signals and the exit status. The work is the library's.
//!
//! The Python package runs it too, and takes its options. Nothing here is for other programs.

#![allow(missing_docs, reason = "a flag's comment is its help")]

pub mod args;
mod commands;
mod exit;
mod faults;
pub mod settings;
mod signals;
mod terminal;

use std::ffi::OsString;
use std::io::Write;

use clap::Parser;

use self::exit::Exit;

/// Runs the command with the arguments after its name, and returns the exit status. It takes over the process's signals.
pub fn run(arguments: &[OsString]) -> u8 {
    let command = args::Command::parse_from([&"cordscan".into()].into_iter().chain(arguments));
    let exit = signals::handle_interrupts()
        .and_then(|()| faults::as_errors(|| commands::run(command, arguments)))
        .and_then(|exit| terminal::unless_closed(std::io::stdout().flush()).map(|()| exit));
    exit.unwrap_or_else(|error| Exit::after_error(&error)) as u8
}
