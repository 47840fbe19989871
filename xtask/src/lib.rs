//! The code behind `cargo xtask`, and the data sets that the benchmarks share with it.

pub mod datasets;
mod experiments;
pub mod reproduce;
mod results;
mod synthetic;

use std::path::Path;

/// The top of the checkout.
fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is inside the workspace")
}
