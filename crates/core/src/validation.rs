//! Cross-validation, plain and nested.
//!
//! Varma and Simon (BMC Bioinformatics 7, 2006) show why a tuned score needs nesting. Groups widen
//! an interval by Kish's design effect (Survey Sampling, 1965).

use rayon::prelude::*;

use crate::confusion::wilson_interval;
use crate::{
    Classifier, Confusion, Dataset, Error, Folds, Metric, OutOfRange, OwnedFeatures, Split, Splits,
};

/// What models predicted for the rows that they weren't trained on.
#[derive(Clone, Debug, PartialEq)]
pub struct Validation {
    confusions: Vec<Confusion>,
    too_small: Vec<String>,
    /// The number of independent rows that would tell as much about the accuracy.
    effective_rows: f64,
}

/// Trains on each split with `fit`, in parallel, and tests on the rows held out.
///
/// `fit` sees the training rows alone. If it tunes its own parameters on them, the result is a
/// nested estimate, free of the optimism of the tuned score.
pub fn cross_validate<F: OwnedFeatures, M: Classifier, E: From<Error> + Send>(
    data: &Dataset<F>,
    folds: &Folds,
    fit: impl Fn(&Dataset<F>) -> Result<M, E> + Sync,
) -> Result<Validation, E> {
    let splits = folds.split(data)?;
    let predict = |split: &Split| -> Result<Vec<usize>, E> {
        let model = fit(&data.subset(&split.train)?)?;
        Ok(data.predictions(&model, &data.features().subset(&split.test)?)?)
    };
    // Collected in order, so that the error reported doesn't depend on the threads.
    let outcomes: Vec<_> = splits.iter().collect::<Vec<_>>().par_iter().map(predict).collect();
    Ok(Validation::new(data, &splits, &outcomes.into_iter().collect::<Result<Vec<_>, E>>()?)?)
}

/// Cross-validates "pick the best of `candidates` by cross-validation, then train with it".
///
/// The `inner` folds are cut from each outer split's training rows. The first of equals wins.
pub fn nested_cross_validate<P: Sync, M: Classifier, E: From<Error> + Send>(
    data: &Dataset,
    outer: &Folds,
    inner: &Folds,
    metric: Metric,
    candidates: &[P],
    fit: impl Fn(&P, &Dataset) -> Result<M, E> + Sync,
) -> Result<Validation, E> {
    OutOfRange::check_count("candidates", candidates.len(), 1, usize::MAX).map_err(Error::from)?;
    cross_validate(data, outer, |train| {
        let mut best = (f64::NEG_INFINITY, &candidates[0]);
        for candidate in candidates {
            let score = cross_validate(train, inner, |rows| fit(candidate, rows))?.mean(metric);
            if score > best.0 {
                best = (score, candidate);
            }
        }
        fit(best.1, train)
    })
}

/// p(1 − p) over the variance of the accuracy between groups: rows of a group tend to be right or
/// wrong together, and then tell less than as many independent rows.
fn effective_rows(data: &Dataset<impl OwnedFeatures>, predicted: &[Vec<usize>]) -> f64 {
    let hits = |row: usize| predicted.iter().filter(|p| p[row] == data.labels()[row]).count();
    let right = |row: usize| hits(row) as f64 / predicted.len() as f64;
    let rows = data.rows() as f64;
    let p = (0..data.rows()).map(right).sum::<f64>() / rows;
    let groups = data.rows_by_group();
    let excess = |group: &Vec<usize>| group.iter().map(|&row| right(row) - p).sum::<f64>() / rows;
    let variance: f64 = groups.iter().map(|group| excess(group).powi(2)).sum();
    // With every row right or every row wrong this is 0/0, and `max` takes the number of groups.
    (p * (1.0 - p) / variance).max(groups.len() as f64).min(rows)
}

impl Validation {
    /// From the [predictions](Dataset::predictions) for each split's test rows.
    pub fn new(
        data: &Dataset<impl OwnedFeatures>,
        splits: &Splits,
        outcomes: &[Vec<usize>],
    ) -> Result<Self, Error> {
        let all: Vec<Split> = splits.iter().collect();
        Error::check_length("splits", all.len(), outcomes.len())?;
        let mut predicted =
            vec![vec![0; data.rows()]; all.last().map_or(0, |split| split.repeat + 1)];
        for (split, classes) in all.iter().zip(outcomes) {
            Error::check_length("rows", data.rows(), split.train.len() + split.test.len())?;
            Error::check_length("predictions", split.test.len(), classes.len())?;
            split
                .test
                .iter()
                .zip(classes)
                .for_each(|(&row, &class)| predicted[split.repeat][row] = class);
        }
        let count =
            |repeat: &Vec<usize>| Confusion::from_indices(data.classes(), data.labels(), repeat);
        Ok(Self {
            confusions: predicted.iter().map(count).collect::<Result<_, _>>()?,
            too_small: splits.too_small().to_vec(),
            effective_rows: effective_rows(data, &predicted),
        })
    }

    /// A confusion matrix for each repeat, over all rows.
    pub fn confusions(&self) -> &[Confusion] {
        &self.confusions
    }

    /// Each repeat's score.
    pub fn scores(&self, metric: Metric) -> Vec<f64> {
        self.confusions.iter().map(|confusion| confusion.score(metric)).collect()
    }

    /// The mean score of the repeats.
    pub fn mean(&self, metric: Metric) -> f64 {
        self.scores(metric).iter().sum::<f64>() / self.confusions.len() as f64
    }

    /// Wilson's 95% interval for the mean accuracy.
    ///
    /// Repeats reuse the same rows, so they don't narrow it. Groups widen it.
    pub fn accuracy_interval(&self) -> (f64, f64) {
        wilson_interval(self.mean(Metric::Accuracy), self.effective_rows)
    }

    /// The classes too small to be validated; see [`Splits::too_small`](crate::Splits::too_small).
    pub fn too_small(&self) -> &[String] {
        &self.too_small
    }
}
