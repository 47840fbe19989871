//! A trained multiclass model.

use std::collections::HashMap;

use cordscan_core::{AnyMatrix, Classifier, Error, Features, Matrix, Scaler, argmax};
use cordscan_svm::{DecisionFunctions, Outcome, Stop};

use crate::Sigmoid;
use crate::order::is_permutation;
use crate::scheme::{Dichotomy, Scheme};

/// Trained machines, with the scaling and the class order that they were trained in.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Model {
    pub(crate) classes: Vec<String>,
    pub(crate) scaler: Scaler,
    pub(crate) scheme: Scheme,
    pub(crate) order: Vec<usize>,
    pub(crate) functions: DecisionFunctions,
    pub(crate) outcomes: Vec<Outcome>,
    #[cfg_attr(feature = "serde", serde(default))]
    pub(crate) sigmoids: Vec<Sigmoid>,
}

impl Model {
    /// Puts a model together again from what its accessors give. `order` is as [`Model::class_order`].
    pub fn from_parts(
        classes: Vec<String>,
        scaler: Scaler,
        scheme: Scheme,
        order: Vec<usize>,
        functions: DecisionFunctions,
        outcomes: Vec<Outcome>,
    ) -> Result<Self, Error> {
        let model =
            Self { classes, scaler, scheme, order, functions, outcomes, sigmoids: Vec::new() };
        model.check().map(|()| model)
    }

    /// The same model with these [sigmoids](Model::sigmoids).
    pub fn with_sigmoids(self, sigmoids: Vec<Sigmoid>) -> Result<Self, Error> {
        let model = Self { sigmoids, ..self };
        model.check().map(|()| model)
    }

    /// The same model, in which a tied vote of one against one goes to the first class, as in LIBSVM.
    pub fn with_first_of_ties(self) -> Self {
        let scheme =
            if self.scheme == Scheme::OneVsOne { Scheme::FirstOfTies } else { self.scheme };
        Self { scheme, ..self }
    }

    /// What turns each machine's value into a probability; none if it was trained without.
    pub fn sigmoids(&self) -> &[Sigmoid] {
        &self.sigmoids
    }

    /// For each machine, the classes that its value is positive for, and those that it is negative for.
    pub fn sides(&self) -> Vec<[Vec<&str>; 2]> {
        let (order, machines) = (self.order(), self.scheme.dichotomies(self.order().len()));
        let side = |machine: &Dichotomy, positive: bool| {
            let places =
                machine.among.iter().filter(|place| machine.positive.contains(place) == positive);
            places.map(|&place| order[place]).collect()
        };
        machines.iter().map(|machine| [side(machine, true), side(machine, false)]).collect()
    }

    /// A row for each sample, with each machine's value: ±1 on its margins. See [`Model::sides`].
    pub fn decision_values(&self, samples: &(impl Features + ?Sized)) -> Result<Matrix, Error> {
        Matrix::new(self.functions.count(), self.map(&samples, <[f64]>::to_vec)?.concat())
    }

    /// A row for each sample, with the probability of each of [`Classifier::classes`]; `None` if it
    /// was trained without [`Params::probabilities`](crate::Params::probabilities).
    ///
    /// They hold for samples like those of training, with the classes as frequent as they were there or,
    /// with balanced weights, equally frequent. A sample that is like no class may still get a high one.
    pub fn probabilities(
        &self,
        samples: &(impl Features + ?Sized),
    ) -> Result<Option<Matrix>, Error> {
        if self.sigmoids.is_empty() {
            return Ok(None);
        }
        let rows = self.map(&samples, |values| self.probable(values))?;
        Matrix::from_computed(self.classes.len(), rows.concat()).map(Some)
    }

    /// A row for each sample, with a score for each of [`Classifier::classes`]: the logarithm of its probability or,
    /// without those, its votes, its machine's value, or the least value on the way to its leaf. Among equal votes,
    /// the sum of the values decides.
    pub fn scores(&self, samples: &(impl Features + ?Sized)) -> Result<Matrix, Error> {
        let rows = self.map(&samples, |values| match self.sigmoids.is_empty() {
            true => self.by_class(self.scheme.scores(self.order.len(), values)),
            false => {
                self.probable(values).iter().map(|it| it.max(f64::MIN_POSITIVE).ln()).collect()
            }
        })?;
        Matrix::from_computed(self.classes.len(), rows.concat())
    }

    /// How clearly each sample gets its true class: the least value in that class's favour among the
    /// machines that know it; −∞ if none does.
    pub(crate) fn margins<'a>(
        &self,
        samples: &dyn Features,
        truth: impl Iterator<Item = &'a str>,
    ) -> Result<Vec<f64>, Error> {
        let mut machines_of: HashMap<&str, Vec<(usize, f64)>> = HashMap::new();
        for (machine, sides) in self.sides().into_iter().enumerate() {
            for (classes, sign) in sides.into_iter().zip([1.0, -1.0]) {
                classes
                    .into_iter()
                    .for_each(|class| machines_of.entry(class).or_default().push((machine, sign)));
            }
        }
        let margin = |(values, class): (Vec<f64>, &str)| match machines_of.get(class) {
            Some(machines) => {
                machines.iter().map(|&(at, sign)| sign * values[at]).fold(f64::INFINITY, f64::min)
            }
            None => f64::NEG_INFINITY,
        };
        Ok(self.map(samples, <[f64]>::to_vec)?.into_iter().zip(truth).map(margin).collect())
    }

    fn probable(&self, values: &[f64]) -> Vec<f64> {
        let sides =
            self.sigmoids.iter().zip(values).map(|(sigmoid, &value)| sigmoid.probability(value));
        self.by_class(self.scheme.probabilities(self.order.len(), &Vec::from_iter(sides)))
    }

    fn by_class(&self, by_place: Vec<f64>) -> Vec<f64> {
        let mut by_class = vec![0.0; by_place.len()];
        self.order.iter().zip(by_place).for_each(|(&class, value)| by_class[class] = value);
        by_class
    }

    fn map<R: Send>(
        &self,
        samples: &dyn Features,
        read: impl Fn(&[f64]) -> R + Sync,
    ) -> Result<Vec<R>, Error> {
        self.check()?;
        self.functions.map_scaled(&self.scaler, samples, read)
    }

    /// Whether every machine converged. If not, [`Model::outcomes`] says why.
    pub fn converged(&self) -> bool {
        self.outcomes.iter().all(|outcome| outcome.stop == Stop::Converged)
    }

    /// How each machine's training went.
    pub fn outcomes(&self) -> &[Outcome] {
        &self.outcomes
    }

    /// The classes in the order of a tree's leaves; for the voting strategies, in natural order.
    pub fn order(&self) -> Vec<&str> {
        self.order.iter().filter_map(|&class| self.classes.get(class)).map(String::as_str).collect()
    }

    /// The same, as indices into [`Classifier::classes`].
    pub fn class_order(&self) -> &[usize] {
        &self.order
    }

    /// How the machines' values name a class.
    pub fn scheme(&self) -> Scheme {
        self.scheme
    }

    /// The scaling that it applies to samples.
    pub fn scaler(&self) -> &Scaler {
        &self.scaler
    }

    /// The machines. They take scaled samples.
    pub fn functions(&self) -> &DecisionFunctions {
        &self.functions
    }

    /// Passes if its parts fit together, as they may not in a model that was read back.
    pub fn check(&self) -> Result<(), Error> {
        let classes = self.classes.len();
        let ordered = classes >= 2 && is_permutation(&self.order, classes);
        Error::check_stored(ordered, "the order doesn't list each class once")?;
        let complete = self.functions.count() == self.scheme.machines(classes);
        Error::check_stored(complete, "the machines don't match the classes")?;
        let finite =
            self.sigmoids.iter().all(|it| it.slope.is_finite() && it.intercept.is_finite());
        let calibrated = finite && [0, self.functions.count()].contains(&self.sigmoids.len());
        Error::check_stored(calibrated, "the probabilities don't match the machines")?;
        let alike = self.scaler.columns() == self.functions.support_vectors().columns();
        Error::check_stored(alike, "the scaling doesn't match the support vectors")
    }
}

impl Classifier for Model {
    fn classes(&self) -> &[String] {
        &self.classes
    }

    fn predict_indices(&self, samples: &AnyMatrix) -> Result<Vec<usize>, Error> {
        self.predict_features(&samples)
    }

    fn predict_features(&self, samples: &dyn Features) -> Result<Vec<usize>, Error> {
        self.map(samples, |values| match self.sigmoids.is_empty() {
            true => self.order[self.scheme.decide(self.order.len(), values)],
            false => argmax(self.probable(values)),
        })
    }
}
