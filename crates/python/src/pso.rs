//! The swarm and the genetic search. Python's objective runs on the caller's thread.

use anyhow::anyhow;
use cordscan_multiclass::Optimizer;
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;

use crate::errors::Result;
use crate::rows::matrix;

/// `objective` takes a round's positions as rows. The minimum is JSON.
#[pyfunction]
pub fn minimize(
    objective: Bound<PyAny>,
    bounds: Vec<(f64, f64)>,
    settings: &str,
) -> Result<String> {
    let bounds = Vec::from_iter(bounds.into_iter().map(|(low, high)| low..=high));
    let round = |positions: &[Vec<f64>]| -> Result<Vec<f64>> {
        let values =
            objective.call1((matrix(objective.py(), positions.len(), positions.concat())?,))?;
        Ok(values.extract::<PyReadonlyArray1<f64>>()?.as_array().to_vec())
    };
    let minimum = match serde_json::from_str(settings)? {
        Optimizer::Swarm(swarm) => swarm.minimize_by_rounds(&bounds, round, |_| {})?,
        Optimizer::Genetic(genetic) => genetic.minimize_by_rounds(&bounds, round, |_| {})?,
        Optimizer::Grid(_) => return Err(anyhow!("a grid is for C and gamma").into()),
    };
    Ok(serde_json::to_string(&minimum)?)
}
