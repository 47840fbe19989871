//! Scores candidates for C and γ on folds that are prepared once.

use cordscan_core::{Dataset, Metric, OwnedFeatures, Split, Splits, Validation};
use rayon::prelude::*;

use crate::starts::{Solved, Starts};
use crate::training::{Start, Training};
use crate::{Error, Model, Params, svm};

/// The folds of a search, each with its own scaling, order, weights and distances.
pub(crate) struct Trials<'a, F> {
    data: &'a Dataset<F>,
    folds: Vec<Fold<F>>,
    splits: &'a Splits,
    pub starts: Starts,
}

/// Training rows that are prepared for many candidates, and rows to test them on.
pub(crate) struct Fold<F> {
    training: Training<'static>,
    pub test: F,
}

impl<F: OwnedFeatures> Fold<F> {
    /// With `share`, all distances are computed at once.
    pub fn new(
        params: &Params,
        data: &Dataset<F>,
        split: &Split,
        share: bool,
    ) -> Result<Self, Error> {
        let train = data.subset(&split.train)?;
        let training =
            Training::new(params, &train)?.for_search(share.then_some(params.svm.kernel))?;
        Ok(Self { training, test: data.features().subset(&split.test)? })
    }

    /// The model and its solutions; `None` if a machine can't be trained or doesn't converge.
    pub fn fit(
        &self,
        candidate: &svm::Params,
        from: &[Start],
    ) -> Option<(Model, Vec<svm::Solution>)> {
        let solutions = self.training.solve(candidate, from).ok()?;
        Some((
            self.training.model(&solutions, candidate.tolerance).ok().filter(Model::converged)?,
            solutions,
        ))
    }
}

impl<'a, F: OwnedFeatures> Trials<'a, F> {
    /// `per_round` candidates are tried side by side.
    pub fn new(
        params: &Params,
        data: &'a Dataset<F>,
        splits: &'a Splits,
        per_round: usize,
    ) -> Result<Self, Error> {
        let gram_bytes: usize = splits.iter().map(|split| 12 * split.train.len().pow(2)).sum();
        let prepare = |split| Fold::new(params, data, &split, gram_bytes <= params.svm.cache_bytes);
        let folds: Vec<_> = splits.iter().map(prepare).collect::<Result<_, Error>>()?;
        let starts =
            Starts::new(folds.iter().map(|fold| fold.training.coefficients()).sum(), per_round);
        Ok(Self { data, folds, splits, starts })
    }

    /// The mean score of the repeats; `None` if a machine can't be trained or doesn't converge.
    pub fn score(&self, candidate: &svm::Params, metric: Metric) -> Option<f64> {
        let near = self.starts.near(candidate);
        let try_fold = |(number, fold): (usize, &Fold<F>)| -> Option<(Vec<usize>, Vec<f64>)> {
            let from: Vec<_> = near
                .iter()
                .map(|(share, solved)| Start {
                    share: *share,
                    c: solved.params.c,
                    coefficients: &solved.folds[number],
                })
                .collect();
            let (model, solutions) = fold.fit(candidate, &from)?;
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
