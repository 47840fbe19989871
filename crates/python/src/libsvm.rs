//! `SVC`, `SVR` and `OneClassSVM`. Python keeps what they learn, in LIBSVM's layout.

use anyhow::anyhow;
use cordscan_core::{Features, Matrix, Scaler, SparseMatrix};
use cordscan_multiclass::{Error, Kernel, Layout, Model, Scheme, Sigmoid, Solved, Weighted};
use cordscan_svm::{self as svm, DecisionFunctions, Gram, Params, Samples, Stop};
use numpy::{IntoPyArray, PyArray1, PyArrayMethods, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use rayon::prelude::*;
use serde::Deserialize;

use crate::errors::{Failure, Result};
use crate::job::Job;
use crate::multiclass::Classifier;
use crate::rows::{Rows, TASK_VALUES, View, matrix};

#[derive(Deserialize)]
struct Settings {
    svm: Params,
    task: Task,
    /// Whether the rows are a kernel's values.
    precomputed: bool,
    /// Whether γ is scikit-learn's "scale".
    scales_gamma: bool,
}

#[derive(Clone, Copy, Deserialize)]
enum Task {
    Classification { probabilities: Option<u64> },
    Regression { epsilon: f64 },
    OneClass { nu: f64 },
}

/// `targets` are the classes' numbers, or the values to predict.
#[pyfunction]
pub fn fit_libsvm<'py>(
    py: Python<'py>,
    rows: Rows<'py>,
    targets: PyReadonlyArray1<f64>,
    weights: PyReadonlyArray1<f64>,
    settings: &str,
    job: Job,
) -> Result<Bound<'py, PyDict>> {
    let Settings { mut svm, task, precomputed, scales_gamma } = serde_json::from_str(settings)?;
    let (rows, targets, weights) = (rows.view()?, targets.as_slice()?, weights.as_slice()?);
    let solve = |samples: Samples, svm: &Params| {
        let weighted = Weighted { samples, weights };
        let labels = || Vec::from_iter(targets.iter().map(|&label| label as usize));
        match task {
            Task::Classification { probabilities } => {
                weighted.classify(svm, &labels(), probabilities)
            }
            Task::Regression { epsilon } => weighted.regress(svm, targets, epsilon),
            Task::OneClass { nu } => weighted.enclose(svm, nu),
        }
        .map_err(in_familiar_words)
    };
    let Solved { support, layout, outcomes, sigmoids } = job.run(py, || match precomputed {
        true => with_gram(rows, |gram| solve(Samples::Precomputed(gram), &svm)),
        false => rows.with_all(|rows| {
            if scales_gamma {
                svm.kernel = svm.kernel.with_gamma(scale_gamma(rows)?);
            }
            solve(Samples::Features(rows), &svm)
        }),
    })?;

    let fitted = PyDict::new(py);
    let stopped = |stop| outcomes.iter().flatten().any(|it| it.stop == stop);
    fitted.set_item("gamma", svm.kernel.gamma())?;
    fitted.set_item("coefficients", matrix(py, support.len(), layout.coefficients)?)?;
    fitted.set_item("support", support.into_pyarray(py))?;
    fitted.set_item("counts", layout.counts)?;
    fitted.set_item("biases", layout.biases.into_pyarray(py))?;
    fitted
        .set_item("sigmoids", Vec::from_iter(sigmoids.iter().map(|it| (it.slope, it.intercept))))?;
    fitted.set_item(
        "iterations",
        Vec::from_iter(outcomes.iter().map(|it| it.map_or(0, |it| it.iterations))),
    )?;
    fitted.set_item("capped", stopped(Stop::IterationCap))?;
    fitted.set_item("blurred", stopped(Stop::Rounding))?;
    Ok(fitted)
}

/// 1 / (features × the variance of all values together).
fn scale_gamma(rows: &dyn Features) -> Result<f64> {
    let all = Vec::from_iter(0..rows.rows());
    let mean = rows.centre_of(&all).iter().sum::<f64>() / rows.columns() as f64;
    // Only the values that aren't 0 are added one by one, so dense and sparse rows give the same bits.
    let of_row = |&row: &usize| {
        let entries = rows.sample(row).entries();
        let (count, sum) =
            entries.fold((0, 0.0), |(count, sum), (_, x)| (count + 1, sum + (x - mean).powi(2)));
        sum + (rows.columns() - count) as f64 * mean * mean
    };
    let each = all.par_iter().with_min_len(TASK_VALUES.div_ceil(rows.columns())).map(of_row);
    let squares: f64 = each.collect::<Vec<_>>().iter().sum();
    // Values that are all alike differ from their mean only by its rounding.
    let rounding = (f64::EPSILON * all.len() as f64 * mean).powi(2) * rows.columns() as f64;
    match squares / all.len() as f64 {
        variance if !variance.is_finite() => {
            Err(in_familiar_words(svm::Error::KernelOverflow.into()))
        }
        variance => Ok(if variance > rounding { variance.recip() } else { 1.0 }),
    }
}

/// The objective depends only on a matrix's symmetric part, so that stands in for one that isn't.
fn with_gram<T>(rows: View, work: impl FnOnce(&Gram) -> Result<T>) -> Result<T> {
    let (n, columns) = rows.shape();
    let values = rows.values(0..n)?;
    match Gram::borrowing(&Matrix::borrowing(columns, &values)?) {
        Err(svm::Error::NotSymmetric { .. }) => {
            let means = (0..n * n).map(|at| values[at].midpoint(values[at % n * n + at / n]));
            work(&Gram::borrowing(&Matrix::new(n, means.collect())?)?)
        }
        gram => work(&gram?),
    }
}

/// Programs look for these phrases in scikit-learn's errors.
fn in_familiar_words(error: Error) -> Failure {
    match error {
        Error::Svm(svm::Error::KernelOverflow) => {
            anyhow!("The dual coefficients or intercepts are not finite: {error}")
        }
        Error::Svm(svm::Error::OneSided) => {
            anyhow!("Invalid input - all samples with positive weights belong to the same class.")
        }
        other => other.into(),
    }
    .into()
}

/// What an estimator has kept.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Kept<'py> {
    kernel: String,
    tolerance: f64,
    vectors: Rows<'py>,
    counts: Vec<usize>,
    coefficients: PyReadonlyArray1<'py, f64>,
    biases: Vec<f64>,
}

impl Kept<'_> {
    fn functions(self, py: Python, job: &Job) -> Result<DecisionFunctions> {
        let Self { kernel, tolerance, vectors, counts, coefficients, biases } = self;
        let (kernel, vectors): (Kernel, _) = (serde_json::from_str(&kernel)?, vectors.view()?);
        let layout = Layout { counts, coefficients: coefficients.to_vec()?, biases };
        job.run(py, || {
            // A regression may have none, and decision functions need one.
            let vectors = match vectors.shape() {
                (0, columns) => SparseMatrix::from_rows(columns, [[]])?.into(),
                _ => vectors.to_owned()?,
            };
            Ok(DecisionFunctions::from_parts(kernel, tolerance, vectors, layout.functions()?)?)
        })
    }
}

/// `sigmoids` are each machine's slope and intercept, if it is to give probabilities.
#[pyfunction]
pub fn pairwise(py: Python, kept: Kept, sigmoids: Vec<(f64, f64)>, job: Job) -> Result<Classifier> {
    let (order, functions) = (Vec::from_iter(0..kept.counts.len()), kept.functions(py, &job)?);
    let (names, scaler) = (
        order.iter().map(usize::to_string).collect(),
        Scaler::identity(functions.support_vectors().columns()),
    );
    let model =
        Model::from_parts(names, scaler, Scheme::FirstOfTies, order, functions, Vec::new())?;
    let sigmoids = sigmoids.into_iter().map(|(slope, intercept)| Sigmoid { slope, intercept });
    Ok(Classifier(model.with_sigmoids(sigmoids.collect())?))
}

/// A regression's or a one-class machine's.
#[pyclass(frozen, module = "cordscan._native")]
pub struct Function(DecisionFunctions);

#[pymethods]
impl Function {
    #[new]
    fn new(py: Python, kept: Kept, job: Job) -> Result<Self> {
        kept.functions(py, &job).map(Self)
    }

    fn values<'py>(
        &self,
        py: Python<'py>,
        rows: Rows,
        job: Job,
    ) -> Result<Bound<'py, PyArray1<f64>>> {
        let rows = rows.view()?;
        Ok(job
            .run(py, || rows.in_blocks(|block| self.0.map(block, |values| values[0])))?
            .into_pyarray(py))
    }
}
