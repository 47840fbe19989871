//! What a job is given: recordings, and the command's flags.

use std::ffi::OsString;
use std::ops::Range;
use std::path::PathBuf;

use anyhow::anyhow;
use clap::{Args, Command, FromArgMatches};
use cordscan::Input;
use cordscan_io::{Array, Column, Coordinate};
use numpy::{PyArrayMethods, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::errors::Result;

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Given {
    path: PathBuf,
    simulated: bool,
    /// Each one's name and unit, and whether it holds dates.
    columns: Vec<(Option<String>, Option<String>, bool)>,
    /// For an array: gives the values from one row up to another.
    rows: Option<Py<PyAny>>,
    /// If they are even: whether they are apart in time, not in metres, and by how much.
    step: Option<(bool, f64)>,
}

impl From<Given> for Input {
    fn from(Given { path, simulated, columns, rows, step }: Given) -> Self {
        let columns =
            columns.into_iter().map(|(name, unit, is_stamps)| Column { name, unit, is_stamps });
        let step = step.map(|(is_time, step)| {
            (if is_time { Coordinate::Seconds } else { Coordinate::Metres }, step)
        });
        let array = rows.map(|rows| {
            Array::new(columns.collect(), move |range| values(&rows, range)).with_step(step)
        });
        Self { path, array, simulated }
    }
}

fn values(rows: &Py<PyAny>, range: Range<usize>) -> std::io::Result<Vec<f64>> {
    let ask = |py: Python| -> PyResult<_> {
        Ok(rows
            .bind(py)
            .call1((range.start, range.end))?
            .extract::<PyReadonlyArray1<f64>>()?
            .to_vec()?)
    };
    Python::try_attach(ask).ok_or(std::io::ErrorKind::BrokenPipe)?.map_err(std::io::Error::other)
}

/// Parses them as the command does. Its positional arguments are `filled` with names that nothing reads.
pub fn flags<A: Args + FromArgMatches>(flags: Vec<OsString>, filled: &[&str]) -> Result<A> {
    let command = A::augment_args(Command::new("cordscan").no_binary_name(true));
    let parsed = command.try_get_matches_from(filled.iter().map(OsString::from).chain(flags));
    parsed.and_then(|matches| A::from_arg_matches(&matches)).map_err(|error| {
        let text = error.to_string();
        let cause = text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
        anyhow!("{}", Vec::from_iter(cause.split_whitespace()).join(" ")).into()
    })
}
