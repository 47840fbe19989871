//! The ways to grow, and when to stop.

use cordscan_core::OutOfRange;

/// The most hidden nodes. Their products alone take 800 MB.
pub(crate) const MAX_NODES: usize = 10_000;

/// How a network grows, and until when.
///
/// With [`LeaveOneOut`](crate::Solver::LeaveOneOut), λ is chosen once, on the first 100 nodes, and then held.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Growth {
    /// Default: [`Method::VariableStep`].
    pub method: Method,
    /// Default (`None`): leave-one-out RMSE, or training RMSE for the methods that lack it.
    pub measure: Option<Measure>,
    /// Stop at an error this small. Default: 0, which gives the best size that is found.
    pub target_error: f64,
    /// The cap, from 1 to 10,000. Default: 300.
    pub max_nodes: usize,
}

impl Default for Growth {
    fn default() -> Self {
        Self { method: Method::VariableStep, measure: None, target_error: 0.0, max_nodes: 300 }
    }
}

/// A way to grow.
///
/// `Incremental`, `Convex`, `Enhanced` and `ImprovedConvex` set the weights by their own rules, not by
/// least squares. They use no ridge and have no leave-one-out error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Method {
    /// The rope paper's I-ELM 1: at each size, draw all nodes afresh and solve.
    Redraw,
    /// The rope paper's I-ELM 2: keep the nodes, add one, and solve afresh.
    Keep,
    /// Huang's I-ELM: add a node, fit its weight to the residual, and never change it.
    Incremental,
    /// CI-ELM: the best convex step from the network so far toward the new node.
    Convex,
    /// EI-ELM: like `Incremental`, with the best of several nodes at each step.
    Enhanced {
        /// The nodes drawn for each one kept, from 1 to 10,000.
        candidates: usize,
    },
    /// EM-ELM: add nodes and update the least-squares solution, without solving afresh. A node
    /// that adds nothing to those before it gets a weight of 0.
    ErrorMinimized {
        /// The nodes added at each step.
        group: usize,
    },
    /// The rope paper's VSI-ELM, on the same updated solution as EM-ELM.
    ///
    /// **This is our reconstruction from the paper's prose**, as our copy lacks its formulas. It
    /// starts at √(inputs + outputs) nodes and tries one fewer and one more. It doubles the step in
    /// the better direction while that helps, then re-centres with a step of one. If neither
    /// direction helps it looks twice as far, until it has seen both one node and the cap. Once a
    /// size meets the target, it bisects for a smaller one that does.
    ///
    /// Without ridge the training RMSE never rises with the size, so on that measure it only grows.
    VariableStep,
    /// ICI-ELM, **as we reconstruct it** from its name: CI-ELM with the best of several nodes at each step.
    ImprovedConvex {
        /// The nodes drawn for each one kept, from 1 to 10,000.
        candidates: usize,
    },
    /// P-ELM: draws the cap's number of nodes, and ranks them by their χ² against the classes. **Our
    /// reconstruction** chooses the size by the measure, where the paper has an information criterion.
    Pruned,
    /// OP-ELM: the same, ranked by multiresponse sparse regression. Its nodes are of one kind, where the
    /// paper mixes three. The ranking has seen every row, so the leave-one-out error is optimistic.
    OptimallyPruned,
    /// AG-ELM, **as we reconstruct it** from its abstract. Each step draws a fresh network, and takes the
    /// smallest part of it that has less error than the present one. If there is none, it adds a node.
    /// The cap counts the steps.
    Adaptive,
    /// D-ELM, **as we reconstruct it** from its abstract. Each step adds a node, then deletes the least
    /// significant ones while the error stays below that before the step. The cap counts the steps.
    Dynamic,
    /// A network of the cap's size, whose hidden layer a particle swarm tunes. **Our reconstruction**
    /// moves each parameter of a random layer by up to its own size. It doesn't stop at the target.
    Swarm {
        /// The swarm's size.
        particles: usize,
        /// The most times that each particle is fitted.
        iterations: usize,
    },
}

/// The error by which growth judges a size. Weights of classes apply to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Measure {
    /// The RMSE on the training rows, in the targets' units.
    TrainingRmse,
    /// The share of training rows that get the wrong class.
    TrainingErrorRate,
    /// The RMSE had each row been left out in turn. Unlike the others, it sees overfitting.
    LeaveOneOutRmse,
}

impl Growth {
    pub(crate) fn check(&self) -> Result<(), OutOfRange> {
        OutOfRange::check_count("max_nodes", self.max_nodes, 1, MAX_NODES)?;
        OutOfRange::check_not_negative("target_error", self.target_error)?;
        match self.method {
            Method::Enhanced { candidates } | Method::ImprovedConvex { candidates } => {
                OutOfRange::check_count("candidates", candidates, 1, MAX_NODES)
            }
            Method::ErrorMinimized { group } => {
                OutOfRange::check_count("group", group, 1, MAX_NODES)
            }
            _ => Ok(()),
        }
    }
}
