//! Extreme learning machines.

use anyhow::anyhow;
use cordscan::chain::EventClassifier;
use cordscan_core::Dataset;
use cordscan_elm::{self as elm, Model, Params};
use numpy::{PyArrayMethods, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyType};

use crate::errors::Result;
use crate::job::Job;
use crate::rows::{Rows, Values, each_row};
use crate::stored;

#[derive(FromPyObject)]
pub enum Targets<'py> {
    Classes(PyReadonlyArray1<'py, usize>),
    Values(Rows<'py>),
}

/// Also returns how it went, as JSON.
#[pyfunction]
pub fn fit_elm(
    py: Python,
    rows: Rows,
    targets: Targets,
    settings: &str,
    job: Job,
) -> Result<(Network, String)> {
    let (params, rows): (Params, _) = (serde_json::from_str(settings)?, rows.view()?);
    let rows = job.run(py, || rows.to_dense())?;
    // A large factorisation has no checkpoint.
    let network = match targets {
        Targets::Classes(labels) => {
            let labels = labels.to_vec()?;
            job.run_apart(py, move || {
                Ok(params.fit(&Dataset::from_matrix(rows, labels)?)?.network().clone())
            })?
        }
        Targets::Values(values) => {
            let values = values.view()?;
            let values = job.run(py, || values.to_dense())?;
            job.run_apart(py, move || Ok(params.fit_regression(&rows, &values)?))?
        }
    };
    let outcome = serde_json::to_string(&(network.nodes(), network.outcome()))?;
    Ok((Network(network), outcome))
}

/// It has an output for each class or target.
#[pyclass(frozen, module = "cordscan._native")]
pub struct Network(elm::Network);

#[pymethods]
impl Network {
    #[new]
    fn new(file: &[u8]) -> Result<Self> {
        match stored::from_bytes(file)? {
            EventClassifier::Elm(model) => Ok(Self(model.network().clone())),
            _ => Err(anyhow!("it is no ELM").into()),
        }
    }

    fn __reduce__<'py>(
        &self,
        py: Python<'py>,
    ) -> Result<(Bound<'py, PyType>, (Bound<'py, PyBytes>,))> {
        let outputs = (0..self.0.offsets().len()).map(|output| output.to_string()).collect();
        let model = EventClassifier::Elm(Model::from_parts(outputs, self.0.clone())?);
        let file = stored::to_bytes(model, self.0.scaler().columns())?;
        Ok((py.get_type::<Self>(), (PyBytes::new(py, &file),)))
    }

    fn outputs<'py>(&self, py: Python<'py>, rows: Rows, job: Job) -> Values<'py> {
        each_row(py, rows, &job, |block| self.0.predict_batch(&block.to_dense()?))
    }
}
