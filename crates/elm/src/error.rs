//! Why a network can't be trained.

use cordscan_core::OutOfRange;

/// Why a network can't be trained.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant and fields")]
pub enum Error {
    #[error(transparent)]
    Data(#[from] cordscan_core::Error),
    #[error(transparent)]
    Parameter(#[from] OutOfRange),
    #[error(transparent)]
    Swarm(#[from] cordscan_pso::Error),
    #[error("{method:?} growth can't be measured by {measure:?} on this task")]
    Measure { method: crate::Method, measure: crate::Measure },
    #[error("the least-squares problem has no finite solution; scale the features and targets")]
    NoSolution,
}
