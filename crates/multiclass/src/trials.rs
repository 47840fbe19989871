//! Scores candidates for C and γ on folds that are prepared once.

use cordscan_core::{Dataset, Matrix, Metric, Split, Splits, Validation};
use rayon::prelude::*;

use crate::starts::{Solved, Starts};
use crate::training::{Start, Training};
use crate::{Error, Model, Params, svm};

/// The folds of a search, each with its own scaling, order, weights and distances.
pub(crate) struct Trials<'a> {
    data: &'a Dataset,
    folds: Vec<Fold>,
    splits: &'a Splits,
    pub starts: Starts,
}

struct Fold {
    training: Training,
    test: Matrix,
}

impl<'a> Trials<'a> {
    /// `per_round` candidates are tried side by side.
    pub fn new(
        params: &Params,
        data: &'a Dataset,
        splits: &'a Splits,
        per_round: usize,
    ) -> Result<Self, Error> {
        let gram_bytes: usize = splits.iter().map(|split| 12 * split.train.len().pow(2)).sum();
        let prepare = |split: Split| {
            let mut training = Training::new(params, &data.subset(&split.train)?)?;
            if gram_bytes <= params.svm.cache_bytes {
                training.share_pairs(params.svm.kernel)?;
            }
            Ok(Fold { test: data.features().select_rows(&split.test)?, training })
        };
        let folds: Vec<Fold> = splits.iter().map(prepare).collect::<Result<_, Error>>()?;
        let starts =
            Starts::new(folds.iter().map(|fold| fold.training.coefficients()).sum(), per_round);
        Ok(Self { data, folds, splits, starts })
    }

    /// The mean score of the repeats; `None` if a machine can't be trained or doesn't converge.
    pub fn score(&self, candidate: &svm::Params, metric: Metric) -> Option<f64> {
        let near = self.starts.near(candidate);
        let try_fold = |(number, fold): (usize, &Fold)| -> Option<(Vec<usize>, Vec<f64>)> {
            let from: Vec<_> = near
                .iter()
                .map(|(share, solved)| Start {
                    share: *share,
                    c: solved.params.c,
                    coefficients: &solved.folds[number],
                })
                .collect();
            let solutions = fold.training.solve(candidate, &from).ok()?;
            let model = fold
                .training
                .model(&solutions, candidate.tolerance)
                .ok()
                .filter(Model::converged)?;
            let classes = self.data.predictions(&model, &fold.test).ok()?;
            let coefficients: Vec<_> =
                solutions.iter().map(|it| it.coefficients.as_slice()).collect();
            Some((classes, coefficients.concat()))
        };
        let (classes, folds): (Vec<_>, _) =
            self.folds.par_iter().enumerate().map(try_fold).collect::<Option<_>>()?;
        self.starts.keep(Solved { params: *candidate, folds });
        Some(Validation::new(self.data, self.splits, &classes).ok()?.mean(metric))
    }
}
