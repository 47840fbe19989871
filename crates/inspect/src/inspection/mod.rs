//! A recording's findings, and the one way to them.

mod findings;
mod inspector;
mod result;
mod splices;

pub use self::findings::{AfterSplice, Finding};
pub use self::inspector::{Inspector, inspect};
pub use self::result::Inspection;
pub use self::splices::{Elongation, Splice};
