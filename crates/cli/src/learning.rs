//! What `train` and `evaluate` share: from flags and files to a trained model.

use anyhow::{Context, Result, anyhow, ensure};
use cordscan_core::{Dataset, Folds, Matrix, Metric, Scaling};
use cordscan_inspect::{Error, EventClassifier, Label, Learner, Params, Recording, Trained};
use cordscan_io::{Schema, Table};
use cordscan_multiclass::{
    self as multiclass, ClassWeights, Kernel, Optimizer, Order, Search, pso,
};
use indicatif::ProgressBar;

use crate::args::{Classifier, Learn, Scale, Strategy};
use crate::input::Input;
use crate::output;

/// The most rows on which C and γ are searched. The model is then trained on all.
const SEARCH_ROWS: usize = 3000;

impl Learn {
    /// The learner that the flags ask for. With `balanced`, rare classes count as much as common ones.
    fn learner(&self, balanced: bool) -> Result<Learner> {
        let scaling = match self.scale.unwrap_or(Scale::Standard) {
            Scale::Standard => Scaling::Standard,
            Scale::Minmax => Scaling::MinMax,
            Scale::None => Scaling::None,
        };
        if self.classifier == Some(Classifier::Elm) {
            ensure!(
                self.strategy.is_none() && self.c.or(self.gamma).is_none(),
                "--strategy, --c and --gamma are for SVMs"
            );
            return Ok(Learner::Elm(cordscan_elm::Params {
                scaling,
                seed: self.seed,
                balance_classes: balanced,
                ..Default::default()
            }));
        }
        let strategy = match self.strategy.unwrap_or(Strategy::OneVsOne) {
            Strategy::OneVsOne => multiclass::Strategy::OneVsOne,
            Strategy::OneVsRest => multiclass::Strategy::OneVsRest,
            Strategy::Skewed => multiclass::Strategy::Skewed(Order::Centres),
            Strategy::BalancedTree => multiclass::Strategy::BalancedTree,
        };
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
                particles: 8,
                iterations: 8,
                stall,
                ..Default::default()
            }),
            c: self.c.map_or(0.3..=1e3, |c| c..=c),
            gamma: self.gamma.map(|gamma| gamma..=gamma),
            metric,
            ..Search::default()
        };
        let search = self.c.zip(self.gamma).is_none().then(|| search.with_seed(self.seed));
        Ok(Learner::Svm(
            multiclass::Params { svm, strategy, scaling, class_weights, ..Default::default() },
            search,
        ))
    }

    pub fn fit_recordings(&self, recordings: &[&(Input, Vec<Label>)]) -> Result<Trained> {
        let plain = self.classifier != Some(Classifier::Elm)
            && self.strategy.is_none()
            && self.scale.is_none()
            && self.c.or(self.gamma).is_none();
        let params = if plain {
            Params::default()
        } else {
            Params { learner: self.learner(true)?, ..Params::default() }
        };
        let pairs: Vec<_> = recordings
            .iter()
            .map(|(input, labels)| (input as &dyn Recording, &labels[..]))
            .collect();
        params.fit(&pairs).map_err(|error| match error {
            Error::InRecording { index, source } => {
                anyhow!("{}: {source}", recordings[index].0.path.display())
            }
            other => other.into(),
        })
    }

    /// The table's schema and its labelled rows.
    pub fn table(&self, target: &str) -> Result<(Schema, Dataset)> {
        ensure!(self.files.len() == 1, "give one table with --target");
        let path = &self.files[0];
        let read = || {
            let table = Table::open(path, &self.read.format.options(), Some(target))?;
            let (target, group) = (
                table.find(target)?,
                self.group.as_ref().map(|name| table.find(name)).transpose()?,
            );
            let ignored =
                self.ignore.iter().map(|name| table.find(name)).collect::<Result<Vec<_>, _>>()?;
            let (schema, notes) = Schema::infer(
                &table,
                &Vec::from_iter(ignored.into_iter().chain(group).chain([target])),
            )?;
            let how = [table.notes(), &notes].concat().join("; ");
            output::warn(format_args!(
                "{}: {} rows, {} features; {how}",
                path.display(),
                table.rows(),
                schema.names().count()
            ));
            let data = Dataset::from_matrix(
                Matrix::new(schema.width(), schema.encode(&table)?)?,
                table.labels(target)?,
            )?;
            data.check_trainable()?;
            ensure!(
                data.rows() < 20 || 2 * data.classes().len() <= data.rows(),
                "its {} rows have {} classes; is --target the right column?",
                data.rows(),
                data.classes().len()
            );
            Ok((
                schema,
                match group {
                    Some(group) => data.with_groups(table.labels(group)?)?,
                    None => data,
                },
            ))
        };
        read().with_context(|| path.display().to_string())
    }

    /// Searches for whatever the flags left open, and trains. `bar` counts the candidates.
    pub fn fit_table(&self, data: &Dataset, bar: &ProgressBar) -> Result<EventClassifier> {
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
        let tuned = search.fit_with_progress(params, sample, |_| bar.inc(1))?;
        Ok(Learner::Svm(tuned.params, None).fit(data)?)
    }
}
