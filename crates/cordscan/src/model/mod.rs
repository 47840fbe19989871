//! A trained model, and its file.

mod file;
mod kind;
mod mirror;
mod v1;
mod v2;

pub(crate) use self::kind::PROGRAM;
pub use self::kind::{Model, ModelKind, Predictions};
