//! A trained multiclass model.

use cordscan_core::{AnyMatrix, Classifier, Error, Scaler};
use cordscan_svm::{DecisionFunctions, Outcome, Stop};

use crate::order::is_permutation;
use crate::scheme::Scheme;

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
        let model = Self { classes, scaler, scheme, order, functions, outcomes };
        model.check().map(|()| model)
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
        let alike = self.scaler.columns() == self.functions.support_vectors().columns();
        Error::check_stored(alike, "the scaling doesn't match the support vectors")
    }
}

impl Classifier for Model {
    fn classes(&self) -> &[String] {
        &self.classes
    }

    fn predict_indices(&self, samples: &AnyMatrix) -> Result<Vec<usize>, Error> {
        self.check()?;
        let winner = |values: &[f64]| self.order[self.scheme.decide(self.order.len(), values)];
        self.functions.map(&self.scaler.transform(samples)?, winner)
    }
}
