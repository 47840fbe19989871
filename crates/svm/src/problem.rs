//! What goes into the solver and what comes out.

use cordscan_core::Matrix;

use crate::{Gram, Kernel};

/// A two-class problem on some rows of a larger set.
#[derive(Clone, Copy, Debug)]
pub struct Problem<'a> {
    /// The larger set.
    pub samples: Samples<'a>,
    /// The rows that take part.
    pub members: &'a [Member],
    /// Coefficients to start from, one for each member: those of a solution at a nearby C or γ.
    /// They are made feasible first. A start changes the time taken, not the optimum.
    pub start: Option<&'a [f64]>,
}

/// Where kernel rows come from.
#[derive(Clone, Copy, Debug)]
pub enum Samples<'a> {
    /// Computed from features, as they are needed.
    Features(&'a Matrix),
    /// Read from a precomputed matrix. The kernel must be named: not [`Kernel::Auto`].
    Precomputed(&'a Gram),
}

/// One training sample.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Member {
    /// Its row in [`Problem::samples`].
    pub row: usize,
    /// Whether its label y is +1, not −1.
    pub positive: bool,
    /// Its α is at most C × weight. Use it for class weights and fuzzy memberships.
    pub weight: f64,
}

/// A trained decision function: f(x) = Σ coefficient × K(member, x) + bias.
#[derive(Clone, Debug, PartialEq)]
pub struct Solution {
    /// The kernel, with [`Kernel::Auto`] resolved.
    pub kernel: Kernel,
    /// y × α for each member; 0 unless it is a support vector.
    pub coefficients: Vec<f64>,
    /// LIBSVM's −ρ.
    pub bias: f64,
    /// How the solve went.
    pub outcome: Outcome,
}

/// How a solve went.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Outcome {
    /// Why it ended.
    pub stop: Stop,
    /// The pairs updated.
    pub iterations: u64,
    /// The dual objective as LIBSVM minimises it: ½ αᵀQα − Σα.
    pub objective: f64,
    /// The largest violation of the KKT conditions that is left.
    pub violation: f64,
}

/// Why a solve ended. Only a converged model is the SVM that the parameters define.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Stop {
    /// The KKT conditions hold to the tolerance.
    Converged,
    /// Did not converge within [`Params::max_iterations`](crate::Params::max_iterations).
    IterationCap,
    /// Did not converge, because rounding hides the tolerance even in `f64`. Scale the features, or
    /// lower C.
    Rounding,
}
