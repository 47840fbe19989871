//! Seeded folds that keep classes spread out and groups together.

use std::cmp::Reverse;

use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;

use crate::{Dataset, Error, OutOfRange, OwnedFeatures};

/// How to cut data into folds for cross-validation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Folds {
    /// The number of folds, at least 2. Default: 5.
    pub k: usize,
    /// How often to cut afresh, from 1 to 10,000. Default: 1.
    pub repeats: usize,
    /// The same seed gives the same folds on every machine.
    pub seed: u64,
}

impl Default for Folds {
    fn default() -> Self {
        Self { k: 5, repeats: 1, seed: 0 }
    }
}

/// One fold held out. Both lists of rows ascend, and neither is empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Split {
    /// Which repeat it belongs to, from 0.
    pub repeat: usize,
    /// The rows to train on.
    pub train: Vec<usize>,
    /// The rows to test on.
    pub test: Vec<usize>,
}

/// The folds of every repeat. Each repeat tests each row once.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Splits {
    k: usize,
    /// For each repeat, each row's fold.
    folds: Vec<Vec<usize>>,
    too_small: Vec<String>,
}

impl Folds {
    /// Stratified folds: each gets its share of every class, as far as whole groups allow.
    pub fn split(&self, data: &Dataset<impl OwnedFeatures>) -> Result<Splits, Error> {
        data.check_trainable()?;
        let units = if data.groups().is_some() { "groups" } else { "rows" };
        let mut splits = self.deal(data.rows_by_group(), data.labels(), units)?;
        for (class, rows) in data.classes().iter().zip(data.rows_by_class()) {
            let in_one_fold = |fold: &Vec<usize>| rows.iter().all(|&r| fold[r] == fold[rows[0]]);
            if splits.folds.iter().any(in_one_fold) {
                splits.too_small.push(class.clone());
            }
        }
        if data.classes().len() - splits.too_small.len() < 2 {
            return Err(Error::TooFewToValidate { classes: splits.too_small });
        }
        Ok(splits)
    }

    /// Plain shuffled folds of `rows` rows, for regression.
    pub fn split_rows(&self, rows: usize) -> Result<Splits, Error> {
        self.deal((0..rows).map(|row| vec![row]).collect(), &vec![0; rows], "rows")
    }

    /// The same, where the rows of each of `groups` stay together. They must be all rows, from 0 on.
    pub fn split_groups(&self, groups: Vec<Vec<usize>>) -> Result<Splits, Error> {
        let rows = groups.concat();
        Error::check_indices("row", &rows, rows.len())?;
        let groups = groups.into_iter().filter(|rows| !rows.is_empty()).collect();
        self.deal(groups, &vec![0; rows.len()], "groups")
    }

    fn deal(
        &self,
        groups: Vec<Vec<usize>>,
        labels: &[usize],
        units: &'static str,
    ) -> Result<Splits, Error> {
        OutOfRange::check_count("k", self.k, 2, usize::MAX)?;
        OutOfRange::check_count("repeats", self.repeats, 1, 10_000)?;
        if groups.len() < self.k {
            return Err(Error::TooFewForFolds { k: self.k, units, found: groups.len() });
        }
        let folds = (0..self.repeats).map(|repeat| {
            let mut rng = ChaCha8Rng::seed_from_u64(self.seed);
            rng.set_stream(repeat as u64);
            let mut order: Vec<&[usize]> = groups.iter().map(Vec::as_slice).collect();
            order.shuffle(&mut rng);
            // Large groups go first, while there is room to even them out.
            order.sort_by_key(|rows| (Reverse(rows.len()), labels[rows[0]]));
            assign(&order, labels, self.k)
        });
        Ok(Splits { k: self.k, folds: folds.collect(), too_small: Vec::new() })
    }
}

/// Puts each group in the fold that so far has the least of its classes; failing that, the least rows.
fn assign(groups: &[&[usize]], labels: &[usize], k: usize) -> Vec<usize> {
    let mut totals = vec![0.0_f64; labels.iter().max().map_or(0, |last| last + 1)];
    labels.iter().for_each(|&label| totals[label] += 1.0);
    let mut counts = vec![vec![0.0; totals.len()]; k];
    let mut sizes = vec![0; k];
    let mut folds = vec![0; labels.len()];
    for rows in groups {
        // How much the sum of the squared class shares would grow.
        let crowding = |fold: usize| -> f64 {
            rows.iter().map(|&row| counts[fold][labels[row]] / totals[labels[row]].powi(2)).sum()
        };
        let (_, fold) = (0..k)
            .map(|fold| (crowding(fold), fold))
            .min_by(|a, b| a.0.total_cmp(&b.0).then(sizes[a.1].cmp(&sizes[b.1])))
            .expect("k is at least 2");
        sizes[fold] += rows.len();
        for &row in *rows {
            counts[fold][labels[row]] += 1.0;
            folds[row] = fold;
        }
    }
    folds
}

impl Splits {
    /// Every split, repeat after repeat.
    pub fn iter(&self) -> impl Iterator<Item = Split> {
        self.folds.iter().enumerate().flat_map(move |(repeat, folds)| {
            (0..self.k).map(move |fold| {
                let (test, train) = (0..folds.len()).partition(|&row| folds[row] == fold);
                Split { repeat, train, test }
            })
        })
    }

    /// The classes too small to be validated: all their rows fall in one fold, so the model that
    /// is tested on them has never seen the class. Their rows count as errors.
    pub fn too_small(&self) -> &[String] {
        &self.too_small
    }
}
