//! A trained model, and its file.

mod file;
mod kind;
mod v1;
mod v2;

pub(crate) use self::kind::PROGRAM;
pub use self::kind::{Model, ModelKind, Predictions};
#[cfg(feature = "register")]
pub(crate) use self::v2::ClassSize;
