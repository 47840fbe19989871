//! The `cordscan` command: arguments, the terminal, signals and the exit status. The work is the library's.

mod args;
mod commands;
mod exit;
mod faults;
mod settings;
mod signals;
mod terminal;

use std::process::ExitCode;

use clap::Parser;

use self::exit::Exit;

fn main() -> ExitCode {
    let command = args::Command::parse();
    let exit =
        signals::handle_interrupts().and_then(|()| faults::as_errors(|| commands::run(command)));
    ExitCode::from(exit.unwrap_or_else(|error| Exit::after_error(&error)) as u8)
}
