//! A multiclass model's settings.

use cordscan_core::Scaling;

use crate::{ClassWeights, Memberships, Order, svm};

/// A multiclass model's settings.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Params {
    /// The settings of every two-class machine. γ applies to the scaled features, and the machines
    /// that train at the same time share the cache's budget.
    pub svm: svm::Params,
    /// Default: one against one.
    pub strategy: Strategy,
    /// Default: standard.
    pub scaling: Scaling,
    /// Default: equal.
    pub class_weights: ClassWeights,
    /// Default: equal.
    pub memberships: Memberships,
    /// Whether to learn [probabilities](crate::Model::probabilities), which takes up to five times
    /// as long. The class that is predicted is then the most probable one. Default: false.
    #[cfg_attr(feature = "serde", serde(default))]
    pub probabilities: bool,
}

/// How two-class machines decide between k classes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Strategy {
    /// A machine for each of the k(k − 1)/2 pairs. The most votes win, and of equals the largest sum
    /// of decision values.
    #[default]
    OneVsOne,
    /// A machine for each class against all others. The largest decision value wins.
    OneVsRest,
    /// A chain of k − 1 machines, each of which sets one class against those after it. The first to
    /// claim a sample wins. **The last class gets whatever none claims**, even a sample unlike any
    /// in training.
    Skewed(Order),
    /// A tree of k − 1 machines, each of which halves the classes along the line between the two
    /// centres that are farthest apart.
    BalancedTree,
}
