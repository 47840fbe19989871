//! From described events to a classifier.

use cordscan_core::{
    AnyMatrix, Classifier, Dataset, Error as DataError, Features, Folds, Scaling, argmax,
};
use cordscan_multiclass::{self as multiclass, ClassWeights, Search};
use serde::{Deserialize, Serialize};

use super::discriminants::Discriminants;
use crate::Error;

/// How to learn classes from features.
#[derive(Clone, Debug, PartialEq)]
#[allow(clippy::large_enum_variant, reason = "there is one per training run")]
pub enum Learner {
    /// An SVM with balanced classes on the features' linear discriminants. It needs no search, and
    /// expects features that are logarithms, as the default ones are.
    Discriminant,
    /// An SVM on the features. With too few events to cross-validate, the search is left out.
    Svm(multiclass::Params, Option<Search>),
    /// An ELM on the features.
    Elm(cordscan_elm::Params),
}

/// What a [`Learner`] gives.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum EventClassifier {
    /// Training had only this class.
    OneClass([String; 1]),
    /// An SVM on the features' linear discriminants.
    Discriminant(Discriminants, multiclass::Model),
    /// An SVM on the features.
    Svm(multiclass::Model),
    /// An ELM on the features.
    Elm(cordscan_elm::Model),
}

impl Learner {
    /// Trains on a row for each event. One class is enough.
    pub fn fit(&self, events: &Dataset) -> Result<EventClassifier, Error> {
        let converged = |model: multiclass::Model| {
            if model.converged() { Ok(model) } else { Err(Error::NotConverged) }
        };
        Ok(match (self, events.classes()) {
            (_, [class]) => EventClassifier::OneClass([class.clone()]),
            (Self::Discriminant, _) => {
                events.check_trainable()?;
                let discriminants = Discriminants::fit(events)?;
                let projected = events.with_features(discriminants.project(events.features())?)?;
                let svm = multiclass::svm::Params { c: 3.0, ..Default::default() };
                let class_weights = ClassWeights::Balanced;
                let params = multiclass::Params {
                    svm,
                    class_weights,
                    scaling: Scaling::None,
                    probabilities: true,
                    ..Default::default()
                };
                EventClassifier::Discriminant(discriminants, converged(params.fit(&projected)?)?)
            }
            (Self::Svm(params, search), _) => {
                let folds = |search: &Search| Folds {
                    k: search.folds.k.min(events.rows_by_group().len()),
                    ..search.folds
                };
                let search =
                    search.as_ref().map(|search| Search { folds: folds(search), ..search.clone() });
                EventClassifier::Svm(converged(
                    match search.filter(|search| search.folds.split(events).is_ok()) {
                        Some(search) => search.fit(params, events)?.model,
                        None => params.fit(events)?,
                    },
                )?)
            }
            (Self::Elm(params), _) => EventClassifier::Elm(params.fit(events)?),
        })
    }
}

impl EventClassifier {
    /// Each row's class, as [`Classifier::predict_indices`] gives it, and its probability if there is one.
    pub fn classify(&self, samples: &dyn Features) -> Result<Vec<(usize, Option<f64>)>, DataError> {
        let probabilities = match self {
            Self::Discriminant(by, model) => {
                model.probabilities(&by.project(&samples.to_dense()?)?)?
            }
            Self::Svm(model) => model.probabilities(samples)?,
            Self::OneClass(_) | Self::Elm(_) => None,
        };
        let best =
            |row: &[f64]| (argmax(row.iter().copied()), row.iter().copied().reduce(f64::max));
        Ok(match probabilities {
            Some(probabilities) => probabilities.iter().map(best).collect(),
            None => {
                self.predict_features(samples)?.into_iter().map(|class| (class, None)).collect()
            }
        })
    }
}

impl Classifier for EventClassifier {
    fn classes(&self) -> &[String] {
        match self {
            Self::OneClass(class) => class,
            Self::Discriminant(_, model) | Self::Svm(model) => model.classes(),
            Self::Elm(model) => model.classes(),
        }
    }

    fn predict_indices(&self, samples: &AnyMatrix) -> Result<Vec<usize>, DataError> {
        match self {
            Self::OneClass(_) => Ok(vec![0; samples.rows()]),
            Self::Discriminant(discriminants, model) => {
                model.predict_indices(&discriminants.project(samples)?)
            }
            Self::Svm(model) => model.predict_indices(samples),
            Self::Elm(model) => model.predict_indices(samples),
        }
    }

    fn predict_features(&self, samples: &dyn Features) -> Result<Vec<usize>, DataError> {
        match self {
            Self::Svm(model) => model.predict_features(samples),
            _ => self.predict_indices(&samples.to_dense()?),
        }
    }
}
