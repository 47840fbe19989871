//! The compiled part of the Python package. It holds bindings only.
//!
//! The solvers' settings cross as the JSON of their Rust types, and those of an inspection as the command's flags.

mod commands;
mod elm;
mod errors;
mod inputs;
mod job;
mod libsvm;
mod multiclass;
mod pso;
mod rows;
mod signal;
mod stored;

#[pyo3::pymodule]
mod _native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::commands::{
        calibrate, compare, describe_model, history, inspect, predict, read, save, train,
    };
    #[pymodule_export]
    use crate::elm::{Network, fit_elm};
    #[pymodule_export]
    use crate::libsvm::{Function, fit_libsvm, pairwise};
    #[pymodule_export]
    use crate::multiclass::{Classifier, fit_multiclass};
    #[pymodule_export]
    use crate::pso::minimize;
    #[pymodule_export]
    use crate::signal::{
        band_energies, decompose, denoise, features, noise_level, reconstruct, rls,
    };

    #[pymodule_init]
    fn init(module: &Bound<PyModule>) -> PyResult<()> {
        // A panic becomes an exception. The hook is this library's alone.
        std::panic::set_hook(Box::new(|_| {}));
        module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
        module.add("FEATURES", crate::signal::feature_names())
    }

    #[pyfunction]
    fn command(py: Python, arguments: Vec<OsString>) -> u8 {
        py.detach(|| cordscan_cli::run(&arguments))
    }
}
