//! The confusion matrix and the scores read from it.
//!
//! The interval for an accuracy is Wilson's score interval (JASA 22, 1927).

use crate::{Classifier, Dataset, Error, names};

/// A score from 0 to 1; higher is better.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Metric {
    /// The share of rows that are right. Common classes dominate it.
    Accuracy,
    /// The mean recall of the classes, so rare ones count as much as common ones.
    #[default]
    BalancedAccuracy,
    /// The mean F1 of the classes.
    MacroF1,
}

/// How often each true class was given each predicted class.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Confusion {
    classes: Vec<String>,
    /// Indexed by true class, then by predicted class.
    counts: Vec<Vec<usize>>,
}

impl Confusion {
    /// Counts pairs of true and predicted names. Its classes are those that occur in either.
    pub fn new<'a>(
        truth: impl IntoIterator<Item = &'a str>,
        predicted: impl IntoIterator<Item = &'a str>,
    ) -> Result<Self, Error> {
        let mut both: Vec<&str> = truth.into_iter().collect();
        let rows = both.len();
        both.extend(predicted);
        Error::check_length("predictions", rows, both.len() - rows)?;
        let (classes, numbers) = names::number(both);
        Self::from_indices(&classes, &numbers[..rows], &numbers[rows..])
    }

    /// Counts pairs of indices into `classes`.
    pub fn from_indices(
        classes: &[String],
        truth: &[usize],
        predicted: &[usize],
    ) -> Result<Self, Error> {
        if truth.is_empty() {
            return Err(Error::Empty);
        }
        Error::check_length("predictions", truth.len(), predicted.len())?;
        Error::check_indices("class", truth, classes.len())?;
        Error::check_indices("class", predicted, classes.len())?;
        let mut counts = vec![vec![0; classes.len()]; classes.len()];
        truth.iter().zip(predicted).for_each(|(&truth, &predicted)| counts[truth][predicted] += 1);
        Ok(Self { classes: classes.to_vec(), counts })
    }

    /// Tests a model on labelled rows. Classes are matched by name.
    pub fn of(model: &impl Classifier, test: &Dataset) -> Result<Self, Error> {
        Self::new(test.label_names(), model.predict_batch(test.features())?)
    }

    /// The class names, in the order of [`Confusion::counts`] and of the per-class scores.
    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    /// The counts, indexed by true class and then by predicted class.
    pub fn counts(&self) -> &[Vec<usize>] {
        &self.counts
    }

    /// The number of rows counted.
    pub fn total(&self) -> usize {
        self.counts.iter().flatten().sum()
    }

    /// The score that `metric` names.
    pub fn score(&self, metric: Metric) -> f64 {
        match metric {
            Metric::Accuracy => self.accuracy(),
            Metric::BalancedAccuracy => self.balanced_accuracy(),
            Metric::MacroF1 => self.macro_f1(),
        }
    }

    /// The share of rows that are right.
    pub fn accuracy(&self) -> f64 {
        let right: usize = self.counts.iter().enumerate().map(|(class, row)| row[class]).sum();
        right as f64 / self.total() as f64
    }

    /// Wilson's 95% interval for the accuracy, if the rows are independent.
    pub fn accuracy_interval(&self) -> (f64, f64) {
        wilson_interval(self.accuracy(), self.total() as f64)
    }

    /// The mean recall of the classes that have rows.
    pub fn balanced_accuracy(&self) -> f64 {
        mean_of_defined(self.recall())
    }

    /// The mean F1 of the classes that have rows or were predicted.
    pub fn macro_f1(&self) -> f64 {
        mean_of_defined(self.f1())
    }

    /// For each class, the share of its rows that were found; `None` if it has no rows.
    pub fn recall(&self) -> Vec<Option<f64>> {
        self.hits_over(|actual, _| actual)
    }

    /// For each class, the share of its predictions that were right; `None` if there were none.
    pub fn precision(&self) -> Vec<Option<f64>> {
        self.hits_over(|_, predicted| predicted)
    }

    /// For each class, the harmonic mean of recall and precision; `None` if it never occurs.
    pub fn f1(&self) -> Vec<Option<f64>> {
        self.hits_over(|actual, predicted| (actual + predicted) / 2.0)
    }

    fn hits_over(&self, denominator: impl Fn(f64, f64) -> f64) -> Vec<Option<f64>> {
        let share = |(class, row): (usize, &Vec<usize>)| {
            let predicted: usize = self.counts.iter().map(|other| other[class]).sum();
            let whole = denominator(row.iter().sum::<usize>() as f64, predicted as f64);
            (whole > 0.0).then(|| row[class] as f64 / whole)
        };
        self.counts.iter().enumerate().map(share).collect()
    }
}

fn mean_of_defined(scores: Vec<Option<f64>>) -> f64 {
    scores.iter().flatten().sum::<f64>() / scores.iter().flatten().count() as f64
}

/// Wilson's 95% score interval for a share `p` of `n` trials.
pub(crate) fn wilson_interval(p: f64, n: f64) -> (f64, f64) {
    const Z: f64 = 1.959_963_984_540_054;
    let pull = Z * Z / n;
    let centre = (p + pull / 2.0) / (1.0 + pull);
    let half = Z * ((p * (1.0 - p) + pull / 4.0) / n).sqrt() / (1.0 + pull);
    ((centre - half).clamp(0.0, p), (centre + half).clamp(p, 1.0))
}
