//! Searches for the C and γ that cross-validate best.

use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicUsize, Ordering};

use cordscan_core::{
    AnyMatrix, Classifier, Dataset, Features, Folds, Metric, OutOfRange, OwnedFeatures,
};

use crate::probability::folds_of;
use crate::training::Training;
use crate::trials::Trials;
use crate::{Error, Kernel, Model, Optimizer, Params, pso, svm};

/// What the roughest candidate loses against the smoothest: far less than one row is worth.
const ROUGHNESS_PENALTY: f64 = 1e-10;

/// How to search for C and γ. A polynomial's degree and `coef0` stay as they are given.
///
/// Of candidates with equal scores, the one with the lower C and γ wins: it is the smoother model.
/// One that doesn't converge ranks worst. Distances are shared between candidates if all folds'
/// fit in [`svm::Params::cache_bytes`]. A swarm's candidates start from the solutions of earlier ones
/// nearby, so a row that lies on a boundary to within the tolerance may count otherwise in a fresh fit.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Search {
    /// Default: 12 particles, for at most 30 iterations or until 5 have gained nothing.
    pub optimizer: Optimizer,
    /// Default: logarithmic.
    pub space: Space,
    /// Default: 0.01 to 10,000.
    pub c: RangeInclusive<f64>,
    /// Default (`None`): 0.001 to 100 times [`Kernel::natural_gamma`] of the scaled rows.
    pub gamma: Option<RangeInclusive<f64>>,
    /// What to maximise. Default: balanced accuracy.
    pub metric: Metric,
    /// Default: five folds, once.
    pub folds: Folds,
    /// A candidate's machines get this many iterations for each row of the data, and at least 100
    /// rows' worth. It bounds the time that a hopeless candidate can take. Default: 100.
    pub iterations_per_row: u64,
}

/// How candidates are spread over a range.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Space {
    /// Evenly in the logarithm. The range must start above 0.
    Logarithmic,
    /// Evenly. The range may start at 0, where candidates rank worst.
    Linear,
}

impl Space {
    /// Passes if it can be laid over the range of C, and of γ if there is one.
    pub(crate) fn check(self, axes: &[RangeInclusive<f64>]) -> Result<(), OutOfRange> {
        for (name, range) in ["c range", "gamma range"].into_iter().zip(axes) {
            match self {
                Self::Logarithmic => OutOfRange::check_positive(name, *range.start())?,
                Self::Linear => OutOfRange::check_not_negative(name, *range.start())?,
            }
            OutOfRange::check(
                name,
                *range.end(),
                !range.is_empty(),
                "finite and not below its start",
            )?;
        }
        Ok(())
    }
}

/// The model with the best C and γ, trained on all rows.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Tuned {
    /// The model.
    pub model: Model,
    /// The settings that it was trained with.
    pub params: Params,
    /// Their cross-validated score. It is the very figure that was maximised, so it is optimistic:
    /// to estimate accuracy, put the whole search inside [`cross_validate`](crate::cross_validate).
    pub score: f64,
    /// The candidates tried.
    pub evaluations: usize,
    /// The candidates that couldn't be trained or didn't converge.
    pub failures: usize,
    /// The swarm's best and mean score after each iteration; empty for a grid.
    pub history: Vec<pso::Iteration>,
    /// Why the swarm stopped; `None` for a grid.
    pub stop: Option<pso::Stop>,
    /// The classes too small to be validated.
    pub too_small: Vec<String>,
}

/// One candidate that a search has tried.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Candidate {
    /// Its C and kernel.
    pub params: svm::Params,
    /// Its cross-validated score; `None` if it couldn't be trained or didn't converge.
    pub score: Option<f64>,
    /// The candidates tried so far, with this one.
    pub tried: usize,
    /// The most that the search may try.
    pub most: usize,
}

impl Default for Search {
    fn default() -> Self {
        let stall = Some(pso::Stall { iterations: 5, tolerance: 1e-8 });
        let swarm = pso::Params { particles: 12, iterations: 30, stall, ..pso::Params::default() };
        Self {
            optimizer: Optimizer::Swarm(swarm),
            space: Space::Logarithmic,
            c: 1e-2..=1e4,
            gamma: None,
            metric: Metric::BalancedAccuracy,
            folds: Folds::default(),
            iterations_per_row: 100,
        }
    }
}

impl Search {
    /// The belt paper's search: 20 particles for all of 200 iterations, on accuracy, with C from 0
    /// to 100 and γ from 0 to 10. The paper gives no speed limit; ours is a fifth of the box.
    pub fn paper() -> Self {
        let swarm = pso::Params {
            particles: 20,
            iterations: 200,
            inertia: pso::Inertia::Linear { start: 0.9, end: 0.4 },
            cognitive: 1.5,
            social: 1.7,
            stall: None,
            ..pso::Params::default()
        };
        Self {
            optimizer: Optimizer::Swarm(swarm),
            space: Space::Linear,
            c: 0.0..=100.0,
            gamma: Some(0.0..=10.0),
            metric: Metric::Accuracy,
            ..Self::default()
        }
    }

    /// The same search with `seed` for its folds and its optimizer.
    pub fn with_seed(mut self, seed: u64) -> Self {
        self.folds.seed = seed;
        match &mut self.optimizer {
            Optimizer::Swarm(swarm) => swarm.seed = seed,
            Optimizer::Genetic(genetic) => genetic.seed = seed,
            Optimizer::Grid(_) => {}
        }
        self
    }

    /// Searches, then trains on all rows. Everything but C and γ is taken from `params`.
    pub fn fit(&self, params: &Params, data: &Dataset<impl OwnedFeatures>) -> Result<Tuned, Error> {
        self.fit_with_progress(params, data, |_| {})
    }

    /// Like [`Search::fit`]. After each candidate it calls `progress`, from any thread.
    pub fn fit_with_progress(
        &self,
        params: &Params,
        data: &Dataset<impl OwnedFeatures>,
        progress: impl Fn(&Candidate) + Sync,
    ) -> Result<Tuned, Error> {
        params.svm.check()?;
        let whole = Training::new(params, data)?;
        let axes = self.axes(params.svm.kernel, whole.natural_gamma())?;
        let most = self.optimizer.budget(axes.len())?;
        let limited = self.limit(&params.svm, data.rows())?;
        let splits = self.folds.split(data)?;
        let trials = Trials::new(params, data, &splits, self.optimizer.per_round())?;

        let (tried, failures) = (AtomicUsize::new(0), AtomicUsize::new(0));
        let penalty = |at: &[f64]| ROUGHNESS_PENALTY * at.iter().sum::<f64>();
        let fitness = |at: &[f64]| {
            let score = trials.score(&self.candidate(&limited, &axes, at), self.metric);
            failures.fetch_add(usize::from(score.is_none()), Ordering::Relaxed);
            let tried = tried.fetch_add(1, Ordering::Relaxed) + 1;
            progress(&Candidate {
                params: self.candidate(&params.svm, &axes, at),
                score,
                tried,
                most,
            });
            score.map_or(f64::INFINITY, |score| penalty(at) - score)
        };
        let found = self.optimizer.minimize(axes.len(), fitness, || trials.starts.end_round())?;
        let evaluations = tried.into_inner();
        let found = found.ok_or(Error::NoCandidate { tried: evaluations })?;
        let score = (penalty(&found.position) - found.fitness).clamp(0.0, 1.0);

        let svm = self.candidate(&params.svm, &axes, &found.position);
        let as_scores = |step: &pso::Iteration| pso::Iteration {
            best: step.best.map(|fitness| -fitness),
            mean: step.mean.map(|fitness| -fitness),
        };
        Ok(Tuned {
            model: whole.fit(&svm, params.probabilities.then(|| folds_of(data, 0)))?,
            params: Params { svm, ..params.clone() },
            score,
            evaluations,
            failures: failures.into_inner(),
            history: found.history.iter().map(as_scores).collect(),
            stop: found.stop,
            too_small: splits.too_small().to_vec(),
        })
    }

    /// The range of C, and of γ if the kernel has one.
    fn axes(&self, kernel: Kernel, natural_gamma: f64) -> Result<Vec<RangeInclusive<f64>>, Error> {
        let mut axes = vec![self.c.clone()];
        if kernel != Kernel::Linear {
            axes.push(self.gamma.clone().unwrap_or(1e-3 * natural_gamma..=1e2 * natural_gamma));
        }
        self.space.check(&axes)?;
        Ok(axes)
    }

    fn limit(&self, params: &svm::Params, rows: usize) -> Result<svm::Params, Error> {
        OutOfRange::check_positive("iterations_per_row", self.iterations_per_row as f64)?;
        Ok(limited(params, self.iterations_per_row, rows))
    }

    /// The settings at a point whose coordinates run from 0 to 1 along each axis.
    fn candidate(
        &self,
        base: &svm::Params,
        axes: &[RangeInclusive<f64>],
        at: &[f64],
    ) -> svm::Params {
        let value = |axis: usize| {
            let (low, high, share) = (*axes[axis].start(), *axes[axis].end(), at[axis]);
            let value = match self.space {
                Space::Logarithmic => low.powf(1.0 - share) * high.powf(share),
                Space::Linear => low * (1.0 - share) + high * share,
            };
            value.clamp(low, high)
        };
        let kernel = if axes.len() > 1 { base.kernel.with_gamma(value(1)) } else { base.kernel };
        svm::Params { c: value(0), kernel, ..*base }
    }
}

/// The solver's settings for a candidate, of which one may be running on each thread.
pub(crate) fn limited(params: &svm::Params, iterations_per_row: u64, rows: usize) -> svm::Params {
    let cap = iterations_per_row.saturating_mul(rows.max(100) as u64);
    svm::Params {
        max_iterations: Some(params.max_iterations.map_or(cap, |own| own.min(cap))),
        cache_bytes: params.cache_bytes / rayon::current_num_threads(),
        ..*params
    }
}

impl Classifier for Tuned {
    fn classes(&self) -> &[String] {
        self.model.classes()
    }

    fn predict_indices(&self, samples: &AnyMatrix) -> Result<Vec<usize>, cordscan_core::Error> {
        self.model.predict_indices(samples)
    }

    fn predict_features(&self, samples: &dyn Features) -> Result<Vec<usize>, cordscan_core::Error> {
        self.model.predict_features(samples)
    }
}
