//! Why a machine can't be trained.

use cordscan_core::OutOfRange;

/// Why a machine can't be trained. One that didn't converge is still returned: see [`crate::Stop`].
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant and fields")]
pub enum Error {
    #[error(transparent)]
    Data(#[from] cordscan_core::Error),
    #[error(transparent)]
    Parameter(#[from] OutOfRange),
    #[error("one SVM tells two classes apart, but the data has {found}; use cordscan-multiclass")]
    NotBinary { found: usize },
    #[error("both sides need a sample with a weight above 0")]
    OneSided,
    #[error("no sample has a weight above 0")]
    NoWeight,
    #[error("the kernel's values overflow; scale the features, or lower gamma or the degree")]
    KernelOverflow,
    #[error("the precomputed matrix doesn't suit this kernel")]
    WrongGram,
    #[error("the kernel matrix differs between ({row}, {column}) and ({column}, {row})")]
    NotSymmetric { row: usize, column: usize },
}
