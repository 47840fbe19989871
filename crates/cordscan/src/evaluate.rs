//! Measures training: the whole of it is repeated without each part that it is then tested on.

use std::collections::BTreeMap;

use cordscan_core::{Confusion, Folds, cross_validate};
use cordscan_inspect::{NOT_A_DEFECT, Score, inspect};
use serde::Serialize;

use crate::error::{Result, ensure};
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
    /// The folds that it is evaluated in.
    pub fn folds(&self) -> usize {
        self.data.rows_by_group().len().clamp(2, MAX_FOLDS)
    }
}

impl Train {
    /// Cross-validates in whole groups, or else stratified rows. `progress` is called for each candidate.
    pub fn evaluate_table(
        &self,
        table: &LabelledTable,
        progress: impl Fn() + Sync,
    ) -> Result<Evaluation> {
        let folds = Folds { k: table.folds(), repeats: 1, seed: self.seed };
        let validation =
            cross_validate(&table.data, &folds, |train| self.fit_table(train, &progress))?;
        let grouping = table
            .columns
            .group
            .as_ref()
            .map_or("stratified".to_owned(), |by| format!("grouped by {by}"));
        let method = format!(
            "{}-fold cross-validation, {grouping}, with any search inside each fold",
            folds.k
        );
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
        for fold in 0..k {
            let others =
                recordings.iter().enumerate().filter(|(at, _)| at % k != fold).map(|(_, one)| one);
            let model = self.fit_recordings(&Vec::from_iter(others))?.model;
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
