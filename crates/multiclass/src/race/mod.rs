//! A quick search for C and γ, which spends its time on the candidates that may still win.
//!
//! A coarse grid runs on few rows. Its winner then meets its neighbours on three times as many, and
//! so on, as the best C and γ drift with the number of rows. On each number of rows the
//! candidates run fold by fold, and drop out once they are clearly behind (Maron and Moore, NIPS 6, 1993).

mod contest;
mod course;

use std::ops::RangeInclusive;

use cordscan_core::{Dataset, Error as DataError, Features, Folds, OwnedFeatures, Scaling, Split};

use self::contest::{Lattice, Place};
use self::course::Course;
use crate::scaled::Scaled;
use crate::search::limited;
use crate::trials::Fold;
use crate::{ClassWeights, Error, Kernel, Params, Regression, Search, Space, svm};

/// A candidate's machines get this many iterations for each row, and at least `FEW_ROWS` rows' worth. One
/// that needs more has a C that its rows' noise fights against, and rarely wins by much.
const ITERATIONS_PER_ROW: u64 = 10;
const FEW_ROWS: usize = 1000;
/// A row this near a boundary, where the margins are 1, counts as partly wrong. That tells candidates
/// apart on far fewer rows than a count of errors does.
const SOFTNESS: f64 = 0.1;
/// Up to this many rows, the whole grid runs again: a fine pattern may not have shown on fewer.
const GRID_ROWS: usize = 2000;
/// Up to this many rows, candidates read their distances from a shared matrix.
const SHARED_ROWS: usize = 1000;

/// The settings of a race for C and γ. It takes a few dozen plain fits, where a
/// [`Search`](crate::Search) takes many hundreds.
///
/// ```
/// use cordscan_multiclass::{Classifier, Dataset, Params, Race};
///
/// let xs: Vec<[f64; 1]> = (0..200).map(|step| [f64::from(step) / 10.0]).collect();
/// let data = Dataset::new(&xs, xs.iter().map(|[x]| if x.sin() > 0.0 { "up" } else { "down" }))?;
/// let params = Race::default().tune(&Params::default(), &data, || {})?;
/// assert_eq!(params.fit(&data)?.predict(&[11.0])?, "down");
/// # Ok::<(), cordscan_multiclass::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Race {
    /// Default (`None`): 0.25 to 1,024. The linear kernel has no γ to suit the rows' spread, so there
    /// those are multiplied by the natural one.
    pub c: Option<RangeInclusive<f64>>,
    /// Default (`None`): 1/256 to 16 times [`Kernel::natural_gamma`] of the scaled rows.
    pub gamma: Option<RangeInclusive<f64>>,
    /// For the folds and the samples of rows.
    pub seed: u64,
}

impl Race {
    /// `params`, with the C and γ that get the fewest held-out rows wrong. With balanced class weights,
    /// each class counts the same there too. After each fit it calls `progress`, from any thread.
    pub fn tune(
        &self,
        params: &Params,
        data: &Dataset<impl OwnedFeatures>,
        progress: impl Fn() + Sync,
    ) -> Result<Params, Error> {
        let classes = data.rows_by_class();
        let splits = self.folds(data.rows_by_group().len()).split(data)?;
        let course = Course::new(&splits, &classes, self.seed);
        let price = |row: usize| match params.class_weights {
            ClassWeights::Equal => 1.0,
            ClassWeights::Balanced => 1.0 / classes[data.labels()[row]].len() as f64,
        };
        let prepare =
            |split: &Split| Fold::new(params, data, split, split.train.len() <= SHARED_ROWS);
        let losses = |fold: &Fold<_>, split: &Split, candidate: &svm::Params| {
            let (model, _) = fold.fit(candidate, &[]).inspect(|_| progress())?;
            let truth = split.test.iter().map(|&row| data.classes()[data.labels()[row]].as_str());
            let rows = split.test.iter().zip(model.margins(&fold.test, truth).ok()?);
            Some(
                rows.map(|(&row, margin)| price(row) / (1.0 + (margin / SOFTNESS).exp())).collect(),
            )
        };
        let svm =
            self.run(&params.svm, params.scaling, data.features(), &course, prepare, losses)?;
        Ok(Params { svm, ..params.clone() })
    }

    /// The same for regression, by the squared error. The rows of each of `groups` stay in one fold.
    pub fn tune_regression(
        &self,
        params: &Regression,
        rows: &(impl Features + ?Sized),
        targets: &[f64],
        groups: Option<Vec<Vec<usize>>>,
        progress: impl Fn() + Sync,
    ) -> Result<Regression, Error> {
        DataError::check_length("targets", rows.rows(), targets.len())?;
        let groups = groups.unwrap_or_else(|| (0..targets.len()).map(|row| vec![row]).collect());
        DataError::check_length(
            "rows in groups",
            targets.len(),
            groups.iter().map(Vec::len).sum(),
        )?;
        let splits = self.folds(groups.len()).split_groups(groups)?;
        let course = Course::new(&splits, &[(0..targets.len()).collect()], self.seed);
        let with = |svm| Regression { svr: svm::Svr { svm, ..params.svr }, ..*params };
        // In units of the largest target, squares neither overflow nor vanish.
        let unit = targets.iter().fold(f64::MIN_POSITIVE, |most, target| most.max(target.abs()));
        let prepare = |split: &Split| Ok([rows.pick(&split.train)?, rows.pick(&split.test)?]);
        let losses = |[train, test]: &[_; 2], split: &Split, candidate: &svm::Params| {
            let known = Vec::from_iter(split.train.iter().map(|&row| targets[row]));
            let model = with(*candidate).fit(train, &known).ok().inspect(|_| progress())?;
            model.outcome.filter(|outcome| outcome.stop == svm::Stop::Converged)?;
            let pairs = split.test.iter().zip(model.predict_batch(test).ok()?);
            Some(pairs.map(|(&row, value)| ((value - targets[row]) / unit).powi(2)).collect())
        };
        self.run(&params.svr.svm, params.scaling, &rows, &course, prepare, losses).map(with)
    }

    fn folds(&self, groups: usize) -> Folds {
        let usual = Folds::default();
        Folds { k: groups.clamp(2, usual.k), seed: self.seed, ..usual }
    }

    /// `losses` gives each test row's, or `None` for a candidate that fails.
    fn run<P: Send + Sync>(
        &self,
        base: &svm::Params,
        scaling: Scaling,
        rows: &dyn Features,
        course: &Course,
        prepare: impl Fn(&Split) -> Result<P, Error> + Sync,
        losses: impl Fn(&P, &Split, &svm::Params) -> Option<Vec<f64>> + Sync,
    ) -> Result<svm::Params, Error> {
        base.check()?;
        let natural = Kernel::natural_gamma(Scaled::new(&scaling.fit(rows)?, rows)?.get());
        let (unit, gamma) = match base.kernel {
            Kernel::Linear => (natural, 1.0..=1.0),
            _ => (1.0, self.gamma.clone().unwrap_or(natural / 256.0..=natural * 16.0)),
        };
        let c = self.c.clone().unwrap_or(unit / 4.0..=unit * 1024.0);
        Space::Logarithmic.check(&[c.clone(), gamma.clone()])?;
        let lattice = Lattice::new([c, gamma]);
        let at = |params: &svm::Params, place: Place| {
            let [c, gamma] = lattice.values(place);
            svm::Params { c, kernel: params.kernel.with_gamma(gamma), ..*params }
        };
        // A C that was asked for must get its chance.
        let patience =
            self.c.as_ref().map_or(ITERATIONS_PER_ROW, |_| Search::default().iterations_per_row);
        let mut leader = None;
        for (stage, heats) in course.stages.iter().enumerate() {
            let limited = limited(base, patience, heats[0].train.len().max(FEW_ROWS));
            let prepared = heats.iter().map(&prepare).collect::<Result<Vec<_>, _>>()?;
            let run =
                |heat: usize, place| losses(&prepared[heat], &heats[heat], &at(&limited, place));
            let is_cheap = stage + 1 < course.stages.len() && heats[0].train.len() <= GRID_ROWS;
            let mut field = if is_cheap || leader.is_none() { lattice.grid() } else { Vec::new() };
            field.extend(leader.filter(|leader| !field.contains(leader)));
            leader = lattice.winner(field, heats.len(), &run).or(leader);
        }
        Ok(at(base, leader.ok_or(Error::NoCandidate { tried: lattice.grid().len() })?))
    }
}
