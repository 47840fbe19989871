//! A recording's findings, and the one way to them.

mod describe;
mod findings;
mod inspector;
mod result;
mod splices;

pub use self::findings::{AfterSplice, Finding, Indication};
pub use self::inspector::{Inspector, inspect};
pub use self::result::{Inspection, Lack};
pub(crate) use self::splices::names_a_splice;
pub use self::splices::{Elongation, Splice};
