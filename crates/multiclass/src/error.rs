//! Why a model can't be trained or tuned.

use cordscan_core::OutOfRange;

/// Why a model can't be trained or tuned.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant and fields")]
pub enum Error {
    #[error(transparent)]
    Data(#[from] cordscan_core::Error),
    #[error(transparent)]
    Parameter(#[from] OutOfRange),
    #[error(transparent)]
    Svm(cordscan_svm::Error),
    #[error(transparent)]
    Swarm(#[from] cordscan_pso::Error),
    #[error("the order {given:?} must name each of the classes {classes:?} once")]
    Order { given: Vec<String>, classes: Vec<String> },
    #[error("none of the {tried} candidates converged; scale the features or narrow the ranges")]
    NoCandidate { tried: usize },
    #[error("LIBSVM's model file: {0}")]
    Libsvm(String),
}

/// Bad data and bad parameters have one variant each, whichever crate noticed them.
impl From<cordscan_svm::Error> for Error {
    fn from(error: cordscan_svm::Error) -> Self {
        match error {
            cordscan_svm::Error::Data(error) => Self::Data(error),
            cordscan_svm::Error::Parameter(error) => Self::Parameter(error),
            other => Self::Svm(other),
        }
    }
}
