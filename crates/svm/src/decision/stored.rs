//! Decision functions as serde has them. What is read back is checked.

use cordscan_core::{Error, FeatureMatrix, Matrix, SparseMatrix};

use super::DecisionFunctions;
use super::function::Function;
use crate::Kernel;

#[derive(serde::Serialize, serde::Deserialize)]
pub(super) struct Stored {
    kernel: Kernel,
    tolerance: f64,
    /// It has no rows if they are sparse.
    support_vectors: Matrix,
    functions: Vec<Function>,
    #[serde(default)]
    sparse_vectors: Option<SparseMatrix>,
}

impl TryFrom<Stored> for DecisionFunctions {
    type Error = Error;

    fn try_from(stored: Stored) -> Result<Self, Error> {
        let vectors: FeatureMatrix =
            stored.sparse_vectors.map_or(stored.support_vectors.into(), Into::into);
        let functions =
            stored.functions.into_iter().map(|function| (function.bias, function.terms));
        Self::from_parts(stored.kernel, stored.tolerance, vectors, functions)
    }
}

impl From<DecisionFunctions> for Stored {
    fn from(whole: DecisionFunctions) -> Self {
        let DecisionFunctions { kernel, tolerance, support_vectors, functions, .. } = whole;
        let (support_vectors, sparse_vectors) = match support_vectors {
            FeatureMatrix::Dense(dense) => (dense, None),
            FeatureMatrix::Sparse(sparse) => {
                (Matrix::new(1, Vec::new()).expect("it has a column"), Some(sparse))
            }
        };
        Self { kernel, tolerance, support_vectors, functions, sparse_vectors }
    }
}
