//! The code behind `cargo xtask`, and the data sets that the benchmarks share with it.

pub mod datasets;
mod experiments;
pub mod peers;
pub mod reproduce;
mod results;
mod synthetic;

use std::io::{ErrorKind, Write};
use std::path::Path;

use anyhow::Result;

pub use self::experiments::chain::Simulated;

/// The top of the checkout.
fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is inside the workspace")
}

/// A closed pipe is no error.
fn print(text: &str) -> Result<()> {
    match std::io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}
