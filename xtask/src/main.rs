//! The project's tasks, run as `cargo xtask TASK`.

use std::process::ExitCode;

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Rerun the papers' experiments, and compare the results with their claims
    Reproduce(xtask::reproduce::Args),
    /// Time the crates beside their peers from PyPI, and check that the answers agree
    Peers(xtask::peers::Args),
}

fn main() -> ExitCode {
    let result = match Task::parse() {
        Task::Reproduce(args) => xtask::reproduce::run(&args),
        Task::Peers(args) => xtask::peers::run(&args),
    };
    result.map_or_else(
        |error| {
            eprintln!("error: {error:#}");
            ExitCode::from(2)
        },
        |()| ExitCode::SUCCESS,
    )
}
