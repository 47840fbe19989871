//! Measures training: the whole of it is repeated without each part that it is then tested on.

use std::collections::BTreeMap;

use cordscan_core::{Confusion, Features, Folds, Matrix, Split, cross_validate, r_squared, rmse};
use cordscan_inspect::{NOT_A_DEFECT, Score, inspect};
use serde::Serialize;

use crate::error::{Result, ensure, invalid};
use crate::{LabelledRecording, LabelledTable, Train, Warning};

const MAX_FOLDS: usize = 5;

/// How well training does on data that it hasn't seen. It serialises as `cordscan evaluate --json` prints it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Evaluation {
    /// How it was measured, in words.
    pub method: String,
    /// From 0 to 1.
    pub accuracy: f64,
    /// Its 95% interval.
    pub accuracy_interval: (f64, f64),
    /// The mean of the classes' recalls.
    pub balanced_accuracy: f64,
    /// The share of each class that was named rightly.
    pub recall: BTreeMap<String, f64>,
    /// What each class was taken for.
    pub confusion: Confusion,
    /// For recordings: how well the defects were found at all.
    #[serde(flatten)]
    pub detection: Option<Detection>,
    /// What couldn't be measured well.
    #[serde(skip)]
    pub warnings: Vec<Warning>,
}

/// How findings compare with labels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Detection {
    /// The labelled defects.
    pub defects: usize,
    /// Those without a finding of their own.
    pub misses: usize,
    /// The findings that are no defect.
    pub false_calls: usize,
    /// The findings beyond the first on one defect.
    pub splits: usize,
}

/// How well a regression does on rows that it hasn't seen. It serialises as `cordscan evaluate --json` prints it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct RegressionEvaluation {
    /// How it was measured, in words.
    pub method: String,
    /// The root of the mean squared error, in the target's unit.
    pub rmse: f64,
    /// The mean size of the errors.
    pub mean_absolute_error: f64,
    /// The largest.
    pub largest_error: f64,
    /// The share of the target's variance that is explained; below 0 if its mean does better.
    pub r_squared: f64,
}

impl Evaluation {
    fn new(method: String, confusion: Confusion) -> Self {
        let recall = confusion.classes().iter().zip(confusion.recall());
        Self {
            method,
            accuracy: confusion.accuracy(),
            accuracy_interval: confusion.accuracy_interval(),
            balanced_accuracy: confusion.balanced_accuracy(),
            recall: recall.filter_map(|(class, recall)| Some((class.clone(), recall?))).collect(),
            confusion,
            detection: None,
            warnings: Vec::new(),
        }
    }
}

impl LabelledTable {
    /// The folds that it is evaluated in, and that method in words.
    fn folds(&self, seed: u64) -> (Folds, String) {
        let k = self.data.rows_by_group().len().clamp(2, MAX_FOLDS);
        let ungrouped = if self.quantities.is_some() { "shuffled" } else { "stratified" };
        let grouping =
            self.columns.group.as_ref().map_or(ungrouped.into(), |by| format!("grouped by {by}"));
        let method =
            format!("{k}-fold cross-validation, {grouping}, with any search inside each fold");
        (Folds { k, repeats: 1, seed }, method)
    }
}

impl Train {
    /// Cross-validates a table of quantities, in whole groups if it has any.
    pub fn evaluate_regression(
        &self,
        table: &LabelledTable,
        progress: impl Fn() + Sync,
    ) -> Result<RegressionEvaluation> {
        let targets = table
            .quantities
            .as_ref()
            .ok_or_else(|| invalid!("this table has classes, not a quantity"))?;
        let ((folds, method), data) = (table.folds(self.seed), &table.data);
        let mut predicted = vec![0.0; targets.len()];
        for Split { train, test, .. } in folds.split_groups(data.rows_by_group())?.iter() {
            let known = Vec::from_iter(train.iter().map(|&row| targets[row]));
            let regressor = self.fit_regression(&data.subset(&train)?, &known, &progress)?;
            let values = regressor.predict(&data.features().pick(&test)?)?;
            test.into_iter().zip(values).for_each(|(row, value)| predicted[row] = value);
        }
        let errors = targets.iter().zip(&predicted).map(|(truth, value)| (truth - value).abs());
        let (truth, found) = (Matrix::new(1, targets.clone())?, Matrix::new(1, predicted.clone())?);
        Ok(RegressionEvaluation {
            method,
            rmse: rmse(&truth, &found)?,
            mean_absolute_error: errors.clone().sum::<f64>() / targets.len() as f64,
            largest_error: errors.fold(0.0, f64::max),
            r_squared: r_squared(&truth, &found)?,
        })
    }

    /// Cross-validates a table of classes in whole groups, or else stratified rows. `progress` is called
    /// for each fit of a search.
    pub fn evaluate_table(
        &self,
        table: &LabelledTable,
        progress: impl Fn() + Sync,
    ) -> Result<Evaluation> {
        ensure!(table.quantities.is_none(), "this table has a quantity, not classes");
        let (folds, method) = table.folds(self.seed);
        let validation =
            cross_validate(&table.data, &folds, |train| self.fit_table(train, &progress))?;
        let too_small = validation
            .too_small()
            .iter()
            .map(|class| Warning::TooSmallToValidate { class: class.to_string() });
        Ok(Evaluation {
            accuracy_interval: validation.accuracy_interval(),
            warnings: too_small.collect(),
            ..Evaluation::new(method, validation.confusions()[0].clone())
        })
    }

    /// Tests each recording on a model that was trained without it. A missed or unknown defect counts as wrong.
    pub fn evaluate_recordings(&self, recordings: &[LabelledRecording]) -> Result<Evaluation> {
        ensure!(
            recordings.len() >= 2,
            "give two or more recordings, so that each can be tested on a model of the others"
        );
        let k = recordings.len().min(MAX_FOLDS);
        let (mut truth, mut called, mut detection) = (Vec::new(), Vec::new(), Detection::default());
        let others = |fold: usize| (0..recordings.len()).filter(|at| at % k != fold).collect();
        let models = self.fit_recordings(recordings, &Vec::from_iter((0..k).map(others)))?;
        for (fold, model) in models.into_iter().map(|trained| trained.model).enumerate() {
            for LabelledRecording { recording, labels } in recordings.iter().skip(fold).step_by(k) {
                let findings =
                    inspect(recording, Some(&model)).map_err(|it| recording.blame(it))?.findings;
                let score = Score::of(&findings, labels);
                for (label, found) in labels.iter().zip(&score.matches) {
                    let class = found.and_then(|at| findings[at].class.as_ref());
                    detection.false_calls +=
                        usize::from(class.is_some() && label.class == NOT_A_DEFECT);
                    if label.is_defect() {
                        truth.push(label.class.as_str());
                        called.push(class.map_or("(missed)", |class| class.name()).to_owned());
                    }
                }
                detection.misses += score.missed(labels).count();
                detection.false_calls += score.false_calls;
                detection.splits += score.splits;
            }
        }
        detection.defects = truth.len();
        let confusion = Confusion::new(truth, called.iter().map(String::as_str))?;
        let method =
            format!("{k} folds of whole recordings; a missed or unknown defect counts as wrong");
        Ok(Evaluation { detection: Some(detection), ..Evaluation::new(method, confusion) })
    }
}
