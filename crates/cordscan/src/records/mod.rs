//! Findings, stretches and splices as users get them: with names, and rounded to what they are good for.

mod finding;
mod places;
mod run;

#[cfg(feature = "register")]
pub(crate) use self::finding::count_in_words;
pub(crate) use self::finding::name_in_register;
pub use self::finding::{BreakRecord, DecisionRecord, FindingRecord};
pub use self::places::{
    CoverageRecord, Extent, IndicationRecord, Location, SpliceRecord, StretchRecord,
};
pub(crate) use self::places::{names, rounded, to_decimals};
pub use self::run::{AreaRecord, AssetRecord};
pub(crate) use self::run::{List, RunRecord, Runs};
