//! Scores candidates for C and γ on folds that are prepared once.

use cordscan_core::{Classifier, Confusion, Dataset, Matrix, Metric, Split, Splits};
use rayon::prelude::*;

use crate::training::Training;
use crate::{Error, Params, svm};

/// The folds of a search, each with its own scaling, order, weights and distances.
pub(crate) struct Trials<'a> {
    data: &'a Dataset,
    folds: Vec<Fold>,
    repeats: usize,
}

struct Fold {
    split: Split,
    training: Training,
    test: Matrix,
}

impl<'a> Trials<'a> {
    pub fn new(params: &Params, data: &'a Dataset, splits: &Splits) -> Result<Self, Error> {
        let splits: Vec<Split> = splits.iter().collect();
        let gram_bytes: usize = splits.iter().map(|split| 8 * split.train.len().pow(2)).sum();
        let prepare = |split: Split| {
            let mut training = Training::new(params, &data.subset(&split.train)?)?;
            if gram_bytes <= params.svm.cache_bytes {
                training.share_pairs(params.svm.kernel)?;
            }
            Ok(Fold { test: data.features().select_rows(&split.test)?, split, training })
        };
        let repeats = splits.last().map_or(0, |split| split.repeat + 1);
        let folds = splits.into_iter().map(prepare).collect::<Result<_, Error>>()?;
        Ok(Self { data, folds, repeats })
    }

    /// The mean score of the repeats; `None` if a machine can't be trained or doesn't converge.
    pub fn score(&self, candidate: &svm::Params, metric: Metric) -> Option<f64> {
        let predict = |fold: &Fold| -> Option<Vec<usize>> {
            let model = fold.training.fit(candidate).ok().filter(|model| model.converged())?;
            // A fold may lack a class, and then numbers the others differently.
            let place = |name| self.data.classes().iter().position(|class| class == name);
            let places: Vec<usize> = model.classes().iter().map(place).collect::<Option<_>>()?;
            Some(model.predict_indices(&fold.test).ok()?.into_iter().map(|i| places[i]).collect())
        };
        let outcomes: Vec<Vec<usize>> =
            self.folds.par_iter().map(predict).collect::<Option<_>>()?;

        let mut predicted = vec![vec![0; self.data.rows()]; self.repeats];
        for (Fold { split, .. }, classes) in self.folds.iter().zip(outcomes) {
            split.test.iter().zip(classes).for_each(|(&row, c)| predicted[split.repeat][row] = c);
        }
        let score = |repeat: &Vec<usize>| {
            let confusion =
                Confusion::from_indices(self.data.classes(), self.data.labels(), repeat);
            Some(confusion.ok()?.score(metric) / self.repeats as f64)
        };
        predicted.iter().map(score).sum()
    }
}
