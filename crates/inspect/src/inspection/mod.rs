//! A recording's findings, and the one way to them.

mod analysis;
mod describe;
mod findings;
mod fold;
mod inspector;
mod passes;
mod result;
mod splices;
mod whole;

pub use self::findings::{AfterSplice, Finding, Indication};
pub use self::inspector::Inspector;
pub use self::result::{Inspection, Lack};
pub use self::splices::{Elongation, Splice, names_a_splice};
pub use self::whole::{Sensors, inspect, inspect_together};
