//! A recording's findings, and the one way to them.

mod analysis;
mod decided;
mod describe;
mod findings;
mod fold;
mod inspector;
mod passes;
mod result;
mod splices;
mod whole;

pub use self::decided::{Act, Decided};
pub use self::findings::{AfterSplice, Finding, Indication, Name};
pub use self::inspector::Inspector;
pub(crate) use self::inspector::inspect_under_each;
pub use self::result::{Inspection, Lack};
pub use self::splices::{Elongation, Splice, names_a_splice};
pub use self::whole::{Sensors, inspect, inspect_together};
