//! The SVMs that scale their rows, order their classes and search for their C and γ.

use std::ops::RangeInclusive;

use anyhow::anyhow;
use cordscan::chain::EventClassifier;
use cordscan_core::{Classifier as _, Dataset, Error, FeatureMatrix, Features};
use cordscan_multiclass::{Kernel, Model, Optimizer, Params, Race, Search};
use cordscan_pso as pso;
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyType};
use serde::Deserialize;
use serde_json::json;

use crate::errors::Result;
use crate::job::Job;
use crate::rows::{Rows, Values, each_row};
use crate::stored;

/// The values of C, and of γ, in a grid: a decade apart over the usual range of C.
const GRID: usize = 7;

#[derive(Deserialize)]
struct Tuning {
    search: Method,
    c: Option<RangeInclusive<f64>>,
    gamma: Option<RangeInclusive<f64>>,
    seed: u64,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Method {
    Race,
    Swarm,
    Genetic,
    Grid,
    Paper,
}

impl Tuning {
    /// The model, the settings that it has, and their score if the search has one.
    fn fit(
        self,
        params: &Params,
        data: &Dataset<FeatureMatrix>,
    ) -> Result<(Model, Params, Option<f64>)> {
        let (Self { search, c, gamma, seed }, usual) = (self, Search::default());
        let search = match (search, &usual.optimizer) {
            (Method::Race, _) => {
                let params = Race { c, gamma, seed }.tune(params, data, || {})?;
                return Ok((params.fit(data)?, params, None));
            }
            (
                Method::Genetic,
                &Optimizer::Swarm(pso::Params { particles, iterations, stall, .. }),
            ) => {
                let genetic = pso::Genetic {
                    population: particles,
                    generations: iterations,
                    stall,
                    ..Default::default()
                };
                Search { optimizer: Optimizer::Genetic(genetic), ..usual }
            }
            (Method::Grid, _) => Search { optimizer: Optimizer::Grid(GRID), ..usual },
            (Method::Paper, _) => Search::paper(),
            (Method::Swarm | Method::Genetic, _) => usual,
        };
        let search = Search { c: c.unwrap_or(search.c), gamma: gamma.or(search.gamma), ..search };
        let tuned = search.with_seed(seed).fit(params, data)?;
        Ok((tuned.model, tuned.params, Some(tuned.score)))
    }
}

/// Also returns what it chose, as JSON.
#[pyfunction]
pub fn fit_multiclass(
    py: Python,
    rows: Rows,
    labels: PyReadonlyArray1<usize>,
    groups: Option<Vec<usize>>,
    settings: &str,
    job: Job,
) -> Result<(Classifier, String)> {
    let (mut params, natural_gamma, tuning): (Params, bool, Option<Tuning>) =
        serde_json::from_str(settings)?;
    let (rows, labels) = (rows.view()?, labels.as_slice()?);
    let (model, params, score) = job.run(py, || {
        let mut data = Dataset::from_matrix(rows.to_owned()?, labels)?;
        if let Some(groups) = groups {
            data = data.with_groups(groups)?;
        }
        if natural_gamma {
            let rows = data.features();
            let scaled = || params.scaling.fit(rows)?.transform_rows(rows, 0..rows.rows());
            params.svm.kernel = match params.svm.kernel {
                Kernel::Rbf { .. } => Kernel::Auto,
                other => other.suited_to(&scaled()?),
            };
        }
        match tuning {
            Some(tuning) => tuning.fit(&params, &data),
            None => Ok((params.fit(&data)?, params, None)),
        }
    })?;
    let chosen = json!({
        "c": params.svm.c,
        "gamma": model.functions().kernel().gamma(),
        "score": score,
        "order": model.class_order(),
        "converged": model.converged(),
    });
    Ok((Classifier(model), chosen.to_string()))
}

/// Its classes are numbered from 0.
#[pyclass(frozen, module = "cordscan._native")]
pub struct Classifier(pub Model);

#[pymethods]
impl Classifier {
    #[new]
    fn new(file: &[u8]) -> Result<Self> {
        match stored::from_bytes(file)? {
            EventClassifier::Svm(model) => Ok(Self(model)),
            _ => Err(anyhow!("it is no SVM").into()),
        }
    }

    fn __reduce__<'py>(
        &self,
        py: Python<'py>,
    ) -> Result<(Bound<'py, PyType>, (Bound<'py, PyBytes>,))> {
        let file =
            stored::to_bytes(EventClassifier::Svm(self.0.clone()), self.0.scaler().columns())?;
        Ok((py.get_type::<Self>(), (PyBytes::new(py, &file),)))
    }

    fn predict<'py>(
        &self,
        py: Python<'py>,
        rows: Rows,
        job: Job,
    ) -> Result<Bound<'py, PyArray1<isize>>> {
        let rows = rows.view()?;
        let classes = job.run(py, || rows.in_blocks(|block| self.0.predict_features(block)))?;
        Ok(Vec::from_iter(classes.into_iter().map(usize::cast_signed)).into_pyarray(py))
    }

    fn values<'py>(&self, py: Python<'py>, rows: Rows, job: Job) -> Values<'py> {
        each_row(py, rows, &job, |block| self.0.decision_values(block))
    }

    fn scores<'py>(&self, py: Python<'py>, rows: Rows, job: Job) -> Values<'py> {
        each_row(py, rows, &job, |block| self.0.scores(block))
    }

    fn probabilities<'py>(&self, py: Python<'py>, rows: Rows, job: Job) -> Values<'py> {
        each_row(py, rows, &job, |block| {
            self.0.probabilities(block)?.ok_or(Error::Damaged("it has no probabilities"))
        })
    }
}
