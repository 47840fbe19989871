//! A trained model, and its file.

mod file;
mod kind;
mod v1;

pub(crate) use self::kind::PROGRAM;
pub use self::kind::{Model, ModelKind, Predictions};
