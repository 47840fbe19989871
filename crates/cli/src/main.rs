//! The `cordscan` program.

use std::process::ExitCode;

fn main() -> ExitCode {
    cordscan_cli::run(&Vec::from_iter(std::env::args_os().skip(1))).into()
}
