//! A trained model, and its file.

mod file;
mod kind;
mod libsvm;
mod predict;
mod v1;
mod v2;
mod v3;

pub(crate) use self::kind::PROGRAM;
pub use self::kind::{Model, ModelKind, Regressor};
pub use self::libsvm::LibsvmFiles;
pub use self::predict::{Predicted, Predictions};
#[cfg(feature = "register")]
pub(crate) use self::v2::ClassSize;
