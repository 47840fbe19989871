//! One SVM against LIBSVM (in scikit-learn) and oneDAL (in scikit-learn-intelex), through the crate and through Python.

use anyhow::Result;
use cordscan_core::{Classifier, Dataset, FeatureMatrix, Features, Scaling};
use cordscan_multiclass::{Kernel, Params, svm};
use serde_json::json;

use super::race::{Lap, PACKAGE, Race, Standing, Track, disagreement, relative_error, repeated};
use crate::datasets;

/// A batch has about this many rows, and this many come one by one.
const BATCH: usize = 2000;
const ALONE: usize = 20;
/// The share of rows that may get another class, and of the largest value by which one may differ.
pub const MOST_DISAGREEMENT: f64 = 0.005;
/// Work is repeated until it has taken this many seconds.
const LEAST_SECONDS: f64 = 0.1;
const CACHE_MEGABYTES: usize = 2048;
const NU: f64 = 0.1;

/// What is learned.
#[derive(Clone, Copy, PartialEq)]
pub enum Task {
    Classes,
    Regression,
    OneClass,
}

/// A problem whose rows and labels the worker has.
pub struct Cell<'a> {
    pub name: &'a str,
    pub task: Task,
    /// scikit-learn's name for it.
    pub kernel: &'a str,
    pub rows: FeatureMatrix,
    pub labels: Vec<f64>,
}

type Predictor = Box<dyn Fn(&FeatureMatrix) -> Result<Vec<f64>>>;

/// Standardises a set, and leaves it for the worker.
pub fn share_standardised(track: &Track, data: &Dataset) -> Result<Dataset> {
    let data = datasets::standardised(data)?;
    track.python.share("rows", data.features().values().iter().copied())?;
    track.python.share("labels", numbers(data.labels()))?;
    Ok(data)
}

pub fn numbers(classes: &[usize]) -> Vec<f64> {
    classes.iter().map(|&class| class as f64).collect()
}

impl Cell<'_> {
    /// The fit, a batch's prediction, and that of rows one by one.
    pub fn run(&self, track: &mut Track) -> Result<[Standing; 3]> {
        let (rows, columns, sparse) =
            (self.rows.rows(), self.rows.columns(), self.rows.is_sparse());
        // Sparse rows have unit length, and dense ones unit variance in each feature.
        let gamma = if sparse { 1.0 } else { 1.0 / columns as f64 };
        let (kernel, c) = match self.kernel {
            "linear" => (Kernel::Linear, 1.0),
            "poly" => (Kernel::Polynomial { degree: 3, gamma, coef0: 0.0 }, 10.0),
            _ => (Kernel::Rbf { gamma }, 10.0),
        };
        let svm =
            svm::Params { c, kernel, cache_bytes: CACHE_MEGABYTES << 20, ..Default::default() };
        // oneDAL has no one-class SVM.
        let (machine, own, peers) = match self.task {
            Task::Classes => ("SVC", ("C", c), &["LIBSVM", "oneDAL", PACKAGE][..]),
            Task::Regression => ("SVR", ("C", c), &["LIBSVM", "oneDAL", PACKAGE][..]),
            Task::OneClass => ("OneClassSVM", ("nu", NU), &["LIBSVM", PACKAGE][..]),
        };
        let settings = json!({
            "machine": machine, own.0: own.1, "kernel": self.kernel, "gamma": gamma, "tol": svm.tolerance, "cache_size": CACHE_MEGABYTES,
        });
        let race = |job, count: usize| {
            let arguments = |&peer| {
                let mut all = json!({"peer": peer, "columns": columns, "sparse": sparse, "least": LEAST_SECONDS, "every": rows.div_ceil(count)});
                if job == "svm_fit" {
                    all["settings"] = settings.clone();
                }
                (peer, all)
            };
            let difference = if self.task == Task::Classes { disagreement } else { relative_error };
            let (work, peers) =
                (format!("{job}, {}", self.name), peers.iter().map(arguments).collect());
            Race { work, job, peers, sampling: 1.0, difference, tolerance: MOST_DISAGREEMENT }
        };
        let some = |count: usize| (0..rows).step_by(rows.div_ceil(count));
        let batch = self.rows.pick(&Vec::from_iter(some(BATCH)))?;
        let singles =
            some(ALONE).map(|row| self.rows.pick(&[row])).collect::<Result<Vec<_>, _>>()?;

        let data = Dataset::from_matrix(self.rows.clone(), &self.labels)?;
        let mut last = None;
        let fit = track.measure(&race("svm_fit", BATCH), || {
            let (seconds, predict) = repeated(LEAST_SECONDS, || self.fit(svm, &data))?;
            Ok(Lap { seconds, answer: last.insert(predict)(&batch)? })
        })?;
        let predict = last.expect("there is a round");
        let lap = |rows: &[FeatureMatrix]| {
            let (seconds, answers) =
                repeated(LEAST_SECONDS, || rows.iter().map(&predict).collect::<Result<Vec<_>>>())?;
            Ok(Lap { seconds, answer: answers.concat() })
        };
        let together =
            track.measure(&race("svm_predict", BATCH), || lap(std::slice::from_ref(&batch)))?;
        Ok([fit, together, track.measure(&race("svm_predict_each", ALONE), || lap(&singles))?])
    }

    fn fit(&self, svm: svm::Params, data: &Dataset<FeatureMatrix>) -> Result<Predictor> {
        let machine = match self.task {
            Task::Classes => {
                let model = Params { svm, scaling: Scaling::None, ..Params::default() }
                    .fit(data)?
                    .with_first_of_ties();
                return Ok(Box::new(move |rows| Ok(numbers(&model.predict_features(rows)?))));
            }
            Task::Regression => {
                svm::Svr { svm, ..Default::default() }.fit(&self.rows, &self.labels)?
            }
            Task::OneClass => svm::OneClass { svm, nu: NU }.fit(&self.rows)?,
        };
        Ok(Box::new(move |rows| Ok(machine.predict_batch(rows)?)))
    }
}
