//! Trains a model on recordings or on a table.

use std::fmt;
use std::path::PathBuf;

use cordscan_core::{Dataset, Folds, Metric, Scaling};
use cordscan_inspect::{self as chain, EventClassifier, Label, Learner, Params, Span};
use cordscan_multiclass::{
    self as multiclass, ClassWeights, Kernel, Optimizer, Search, Strategy, pso,
};
use serde::Serialize;

use crate::error::{Result, ensure};
use crate::fingerprint::file_name;
use crate::{LabelledRecording, LabelledTable, Model, ModelKind};

/// The most rows on which C and γ are searched. The model is then trained on all.
const SEARCH_ROWS: usize = 3000;
/// The swarm's particles, and its most iterations.
const SWARM: usize = 8;
/// With fewer examples than folds, a class can't be in each of them.
const FEW_EXAMPLES: usize = 5;

/// How to train. There is nothing that must be set.
///
/// On recordings, an ELM or any of the SVM's settings classifies all 40 features, in place of their
/// discriminants.
///
/// ```
/// use cordscan::{Asset, Simulation, Train};
///
/// let simulate = |seed| Simulation { seed, length_m: Some(60.0), ..Simulation::new(Asset::Belt) }.labelled();
/// let recordings = [simulate(1)?, simulate(2)?];
/// let trained = Train::default().on_recordings(&recordings)?;
/// assert!(trained.model.describe_examples().contains("splice"));
/// assert!(Train::default().evaluate_recordings(&recordings)?.accuracy > 0.6);
/// # Ok::<(), cordscan::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Train {
    /// Default: an RBF SVM.
    pub classifier: Classifier,
    /// How two-class SVMs are combined. Default: one against one.
    pub strategy: Option<Strategy>,
    /// The SVM's C, instead of a search for it.
    pub c: Option<f64>,
    /// The kernel's γ, on the scaled features, instead of a search for it.
    pub gamma: Option<f64>,
    /// Default: standard.
    pub scaling: Option<Scaling>,
    /// For the folds, the search and an ELM's nodes.
    pub seed: u64,
}

/// A kind of classifier.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Classifier {
    /// A support vector machine.
    #[default]
    Svm,
    /// An extreme learning machine.
    Elm,
}

/// A model, and what to know about it.
#[derive(Clone, Debug, PartialEq)]
pub struct Trained {
    /// The model.
    pub model: Model,
    /// What it couldn't learn well.
    pub warnings: Vec<Warning>,
}

/// Something that makes a result worse, but doesn't stop it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant and fields")]
pub enum Warning {
    UnmatchedLabel { file: PathBuf, label: Label },
    UnlabelledEvents { file: PathBuf, count: usize },
    FewExamples { class: String, count: usize },
    TooSmallToValidate { class: String },
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::UnmatchedLabel { file, label: Label { class, span } } => {
                let place = match span {
                    Span::Rows(rows) => format!("samples {} to {}", rows.start, rows.end),
                    Span::Metres(metres) => format!("{} to {} m", metres.start, metres.end),
                };
                write!(
                    f,
                    "{}: the label {class} at {place} matched no event of its own",
                    file.display()
                )
            }
            Self::UnlabelledEvents { file, count } => {
                write!(f, "{}: {count} events have no label", file.display())
            }
            Self::FewExamples { class, count } => {
                write!(
                    f,
                    "{class} has only {count} examples, too few to learn or to validate it well"
                )
            }
            Self::TooSmallToValidate { class } => {
                write!(f, "class {class} is too small to be validated; its rows count as wrong")
            }
        }
    }
}

impl Trained {
    fn new(model: Model, mut warnings: Vec<Warning>) -> Self {
        let few = model.examples.iter().filter(|(_, count)| *count < FEW_EXAMPLES).cloned();
        warnings.extend(few.map(|(class, count)| Warning::FewExamples { class, count }));
        Self { model, warnings }
    }
}

impl Train {
    /// The most candidates for C and γ that one search tries.
    pub const CANDIDATES: usize = SWARM * SWARM;

    /// Learns the detector and the classifier. Each recording is read twice.
    pub fn on_recordings(&self, recordings: &[LabelledRecording]) -> Result<Trained> {
        let trained = self.fit_recordings(&Vec::from_iter(recordings))?;
        let mut warnings = Vec::new();
        for (LabelledRecording { recording, labels }, score) in
            recordings.iter().zip(&trained.scores)
        {
            let (file, count) = (&recording.origin().path, score.false_calls);
            let unmatched = |at: usize| Warning::UnmatchedLabel {
                file: file.clone(),
                label: labels[at].clone(),
            };
            warnings.extend(score.missed(labels).map(unmatched));
            warnings.extend(
                (count > 0).then(|| Warning::UnlabelledEvents { file: file.clone(), count }),
            );
        }
        let sources = recordings.iter().map(|one| one.recording.origin().name()).collect();
        let channels = recordings[0].recording.channel_names();
        let kind = ModelKind::Recordings { channels, model: Box::new(trained.model) };
        Ok(Trained::new(Model::new(sources, &trained.events, kind), warnings))
    }

    /// Searches for whatever was left open, and trains. `progress` is called for each candidate.
    pub fn on_table(&self, table: &LabelledTable, progress: impl Fn() + Sync) -> Result<Trained> {
        let kind = ModelKind::Table {
            target: table.columns.target.clone(),
            schema: table.schema.clone(),
            classifier: Box::new(self.fit_table(&table.data, &progress)?),
        };
        Ok(Trained::new(Model::new(vec![file_name(&table.path)], &table.data, kind), Vec::new()))
    }

    /// With `balanced`, rare classes count as much as common ones.
    fn learner(&self, balanced: bool) -> Result<Learner> {
        let (scaling, seed) = (self.scaling.unwrap_or_default(), self.seed);
        if self.classifier == Classifier::Elm {
            ensure!(
                self.strategy.is_none() && self.c.or(self.gamma).is_none(),
                "--strategy, --c and --gamma are for SVMs"
            );
            let elm = cordscan_elm::Params {
                scaling,
                seed,
                balance_classes: balanced,
                ..Default::default()
            };
            return Ok(Learner::Elm(elm));
        }
        let strategy = self.strategy.clone().unwrap_or_default();
        let kernel = self.gamma.map_or(Kernel::Auto, |gamma| Kernel::Rbf { gamma });
        let svm =
            multiclass::svm::Params { c: self.c.unwrap_or(10.0), kernel, ..Default::default() };
        let (class_weights, metric) = if balanced {
            (ClassWeights::Balanced, Metric::BalancedAccuracy)
        } else {
            (ClassWeights::Equal, Metric::Accuracy)
        };
        let stall = Some(pso::Stall { iterations: 3, tolerance: 1e-8 });
        let search = Search {
            optimizer: Optimizer::Swarm(pso::Params {
                particles: SWARM,
                iterations: SWARM,
                stall,
                ..Default::default()
            }),
            c: self.c.map_or(0.3..=1e3, |c| c..=c),
            gamma: self.gamma.map(|gamma| gamma..=gamma),
            metric,
            ..Search::default()
        };
        let search = self.c.zip(self.gamma).is_none().then(|| search.with_seed(seed));
        Ok(Learner::Svm(
            multiclass::Params { svm, strategy, scaling, class_weights, ..Default::default() },
            search,
        ))
    }

    pub(crate) fn fit_recordings(
        &self,
        recordings: &[&LabelledRecording],
    ) -> Result<chain::Trained> {
        let plain = *self == Self { seed: self.seed, ..Self::default() };
        let learner = if plain { Learner::Discriminant } else { self.learner(true)? };
        let pairs =
            recordings.iter().map(|one| (&one.recording as &dyn chain::Recording, &one.labels[..]));
        Params { learner, ..Params::default() }.fit(&Vec::from_iter(pairs)).map_err(|error| {
            match error {
                chain::Error::InRecording { index, source } => {
                    recordings[index].recording.blame(*source)
                }
                other => other.into(),
            }
        })
    }

    pub(crate) fn fit_table(
        &self,
        data: &Dataset,
        progress: &(impl Fn() + Sync),
    ) -> Result<EventClassifier> {
        let learner = self.learner(false)?;
        let Learner::Svm(params, Some(search)) = &learner else { return Ok(learner.fit(data)?) };
        let parts = Folds {
            k: data.rows().div_ceil(SEARCH_ROWS).min(data.rows_by_group().len() / 5),
            repeats: 1,
            seed: self.seed,
        };
        let sample = parts
            .split(data)
            .ok()
            .and_then(|splits| splits.iter().next())
            .map(|split| data.subset(&split.test))
            .transpose()?;
        let sample = sample.as_ref().unwrap_or(data);
        if search.folds.split(sample).is_err() {
            return Ok(learner.fit(data)?);
        }
        let natural = Kernel::natural_gamma(
            &params.scaling.fit(sample.features())?.transform(sample.features())?,
        );
        // Little data needs more folds to tell candidates apart, and has the time for them.
        let folds = Folds { repeats: (600 / sample.rows()).clamp(1, 3), ..search.folds };
        let search = Search {
            gamma: search.gamma.clone().or(Some(0.01 * natural..=20.0 * natural)),
            folds,
            ..search.clone()
        };
        let tuned = search.fit_with_progress(params, sample, |_| progress())?;
        Ok(Learner::Svm(tuned.params, None).fit(data)?)
    }
}
