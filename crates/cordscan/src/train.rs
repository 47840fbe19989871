//! Trains a model on recordings or on a table.

use std::fmt;
use std::path::PathBuf;

use cordscan_core::{Dataset, FeatureMatrix, Features, Folds, Matrix, Metric, Scaling};
use cordscan_inspect::{self as chain, EventClassifier, Label, Learner, Params, Span};
use cordscan_multiclass::{
    self as multiclass, ClassWeights, Kernel, Optimizer, Race, Regression, Search, Strategy, pso,
    svm,
};
use serde::Serialize;

use crate::error::{Result, ensure};
use crate::fingerprint::file_name;
use crate::{LabelledRecording, LabelledTable, Model, ModelKind, Regressor};

/// The particles of the swarm that searches on a recording's events, and its most iterations.
const SWARM: usize = 8;
/// The C of an SVM that has too few rows for a search.
const USUAL_C: f64 = 10.0;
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
    /// The kind of the SVM's kernel. Its γ is searched, unless `gamma` gives one. Default: RBF.
    pub kernel: Option<Kernel>,
    /// The SVM's C, instead of a search for it.
    pub c: Option<f64>,
    /// The kernel's γ, on the scaled features, instead of a search for it.
    pub gamma: Option<f64>,
    /// Default: standard; for sparse rows, whose rare features that would blow up, min-max.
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
    /// Learns the detector and the classifier. Each recording is read at most twice.
    pub fn on_recordings(&self, recordings: &[LabelledRecording]) -> Result<Trained> {
        let trained =
            self.fit_recordings(recordings, &[(0..recordings.len()).collect()])?.remove(0);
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

    /// Searches for whatever was left open, and trains. `progress` is called for each fit of the search.
    pub fn on_table(&self, table: &LabelledTable, progress: impl Fn() + Sync) -> Result<Trained> {
        let (target, schema, data) =
            (table.columns.target.clone(), table.schema.clone(), &table.data);
        let kind = match &table.quantities {
            Some(targets) => {
                let regressor = Box::new(self.fit_regression(data, targets, &progress)?);
                ModelKind::Regression { target, schema, regressor }
            }
            None => ModelKind::Table {
                target,
                schema,
                classifier: Box::new(self.fit_table(data, &progress)?),
            },
        };
        Ok(Trained::new(Model::new(vec![file_name(&table.path)], data, kind), Vec::new()))
    }

    fn scaling_of(&self, rows: &FeatureMatrix) -> Scaling {
        self.scaling.unwrap_or(if rows.is_sparse() { Scaling::MinMax } else { Scaling::Standard })
    }

    /// `None` if an SVM is wanted.
    fn elm(&self, scaling: Scaling) -> Result<Option<cordscan_elm::Params>> {
        let for_svm =
            self.strategy.is_some() || self.kernel.is_some() || self.c.or(self.gamma).is_some();
        let is_wanted = self.classifier == Classifier::Elm;
        ensure!(!(is_wanted && for_svm), "--strategy, --kernel, --c and --gamma are for SVMs");
        Ok(is_wanted.then(|| cordscan_elm::Params {
            scaling,
            seed: self.seed,
            ..Default::default()
        }))
    }

    fn svm(&self, scaling: Scaling) -> Result<multiclass::Params> {
        let kernel = self.kernel.unwrap_or_default();
        ensure!(
            kernel != Kernel::Linear || self.gamma.is_none(),
            "the linear kernel has no --gamma"
        );
        let kernel = self.gamma.map_or(kernel, |gamma| kernel.with_gamma(gamma));
        let svm = svm::Params { c: self.c.unwrap_or(USUAL_C), kernel, ..Default::default() };
        let strategy = self.strategy.clone().unwrap_or_default();
        Ok(multiclass::Params { svm, strategy, scaling, probabilities: true, ..Default::default() })
    }

    /// `None` if nothing is left open.
    fn race(&self) -> Option<Race> {
        let only = |value: f64| value..=value;
        let has_gamma = self.gamma.is_some() || self.kernel == Some(Kernel::Linear);
        let race = Race { c: self.c.map(only), gamma: self.gamma.map(only), seed: self.seed };
        (self.c.is_none() || !has_gamma).then_some(race)
    }

    /// Rare classes count as much as common ones.
    fn learner(&self) -> Result<Learner> {
        let scaling = self.scaling.unwrap_or_default();
        if *self == (Self { seed: self.seed, ..Self::default() }) {
            return Ok(Learner::Discriminant);
        } else if let Some(elm) = self.elm(scaling)? {
            return Ok(Learner::Elm(cordscan_elm::Params { balance_classes: true, ..elm }));
        }
        let stall = Some(pso::Stall { iterations: 3, tolerance: 1e-8 });
        let swarm =
            pso::Params { particles: SWARM, iterations: SWARM, stall, ..Default::default() };
        let search = self.race().map(|Race { c, gamma, seed }| {
            let (optimizer, metric) = (Optimizer::Swarm(swarm), Metric::BalancedAccuracy);
            Search { optimizer, c: c.unwrap_or(0.3..=1e3), gamma, metric, ..Search::default() }
                .with_seed(seed)
        });
        Ok(Learner::Svm(
            multiclass::Params { class_weights: ClassWeights::Balanced, ..self.svm(scaling)? },
            search,
        ))
    }

    /// A model for each of some `sets` of the recordings.
    pub(crate) fn fit_recordings(
        &self,
        recordings: &[LabelledRecording],
        sets: &[Vec<usize>],
    ) -> Result<Vec<chain::Trained>> {
        let pairs =
            recordings.iter().map(|one| (&one.recording as &dyn chain::Recording, &one.labels[..]));
        let params = Params { learner: self.learner()?, ..Params::default() };
        params.fit_each(&Vec::from_iter(pairs), sets).map_err(|error| match error {
            chain::Error::InRecording { index, source } => {
                recordings[index].recording.blame(*source)
            }
            other => other.into(),
        })
    }

    pub(crate) fn fit_table(
        &self,
        data: &Dataset<FeatureMatrix>,
        progress: &(impl Fn() + Sync),
    ) -> Result<EventClassifier> {
        let scaling = self.scaling_of(data.features());
        if let Some(elm) = self.elm(scaling)? {
            return Ok(EventClassifier::Elm(
                elm.fit(&data.with_features(data.features().to_dense()?)?)?,
            ));
        }
        let mut params = self.svm(scaling)?;
        if let Some(race) = self.race().filter(|_| Folds::default().split(data).is_ok()) {
            params = race.tune(&params, data, progress)?;
        }
        let model = Some(params.fit(data)?).filter(multiclass::Model::converged);
        Ok(EventClassifier::Svm(model.ok_or(chain::Error::NotConverged)?))
    }

    pub(crate) fn fit_regression(
        &self,
        data: &Dataset<FeatureMatrix>,
        targets: &[f64],
        progress: &(impl Fn() + Sync),
    ) -> Result<Regressor> {
        let (rows, groups, scaling) =
            (data.features(), data.rows_by_group(), self.scaling_of(data.features()));
        if let Some(elm) = self.elm(scaling)? {
            return Ok(Regressor::Elm(
                elm.fit_regression(&rows.to_dense()?, &Matrix::new(1, targets.to_vec())?)?,
            ));
        }
        ensure!(self.strategy.is_none(), "--strategy is for classes");
        let mut params = Regression {
            svr: svm::Svr { svm: self.svm(scaling)?.svm, ..Default::default() },
            scaling,
        };
        if let Some(race) = self.race().filter(|_| groups.len() >= FEW_EXAMPLES) {
            params = race.tune_regression(&params, rows, targets, Some(groups), progress)?;
        }
        let regressor = params.fit(rows, targets)?;
        let converged =
            regressor.outcome.is_some_and(|outcome| outcome.stop == svm::Stop::Converged);
        Ok(Regressor::Svr(converged.then_some(regressor).ok_or(chain::Error::NotConverged)?))
    }
}
