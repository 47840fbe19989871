//! What goes into the solver and what comes out.

use cordscan_core::{Features, OutOfRange};

use crate::{Error, Gram, Kernel};

/// What a machine learns. These are LIBSVM's problems.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Task<'a> {
    /// C-SVC: which side each member is on.
    Classification,
    /// ε-SVR (Vapnik, 1995): a quantity. The tolerance is in its unit.
    Regression {
        /// One for each member.
        targets: &'a [f64],
        /// Errors up to this size cost nothing.
        epsilon: f64,
    },
    /// Where the members lie (Schölkopf and others, Neural Computation 13, 2001). It has no C.
    OneClass {
        /// The most of them that may lie outside, as a share above 0 and at most 1.
        nu: f64,
    },
}

impl Task<'_> {
    pub(crate) fn check(self, problem: &Problem) -> Result<(), Error> {
        match self {
            Self::Classification => {}
            Self::Regression { targets, epsilon } => {
                cordscan_core::Error::check_length(
                    "targets",
                    problem.members.len(),
                    targets.len(),
                )?;
                OutOfRange::check_not_negative("epsilon", epsilon)?;
                for &target in targets {
                    OutOfRange::check(
                        "a target",
                        target,
                        target.abs() <= 1e100,
                        "at most 1e100 in size",
                    )?;
                }
            }
            Self::OneClass { nu } => {
                OutOfRange::check("nu", nu, nu > 0.0 && nu <= 1.0, "above 0 and at most 1")?
            }
        }
        Ok(())
    }
}

/// A problem on some rows of a larger set.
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
    /// Computed from dense or sparse features, as they are needed.
    Features(&'a dyn Features),
    /// Read from a precomputed matrix. The kernel must be named: not [`Kernel::Auto`].
    Precomputed(&'a Gram<'a>),
}

/// One training sample.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Member {
    /// Its row in [`Problem::samples`].
    pub row: usize,
    /// Whether its label y is +1, not −1. Only classification reads it.
    pub positive: bool,
    /// Its α is at most C × weight. Use it for class weights and fuzzy memberships.
    pub weight: f64,
}

impl Member {
    /// The first so many rows, each with a weight of 1, for a task without sides.
    pub fn all(rows: usize) -> Vec<Self> {
        (0..rows).map(|row| Self { row, positive: true, weight: 1.0 }).collect()
    }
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
    /// f at each member. One with a weight of 0 took no part, so its value is a held-out prediction.
    pub values: Vec<f64>,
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
    /// The dual objective as LIBSVM minimises it; for classification, ½ αᵀQα − Σα.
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
