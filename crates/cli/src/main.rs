//! The `cordscan` command: arguments, files, the terminal and the report.

mod args;
mod changes;
mod commands;
mod findings;
mod input;
mod learning;
mod live;
mod model_file;
mod output;
mod report;
mod rules;
mod splices;
mod units;

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    let command = args::Command::parse();
    match output::clean_up_on_interrupt().and_then(|()| commands::run(command)) {
        Err(error) if !output::is_closed_pipe(&error) => {
            output::warn(format_args!("error: {error:#}"));
            ExitCode::from(2)
        }
        Ok(commands::Exit::LimitReached) => ExitCode::from(1),
        _ => ExitCode::SUCCESS,
    }
}
