//! Finds events across channels and scales, against a robust local noise level.
//!
//! [`peaks`] looks at conditioned channels through a bank of band-pass filters, and lists everything
//! that stands out at all. A [`Grouper`] then applies a [`Detector`]'s settings to those peaks. The
//! first step is the costly one and has no settings, so training can try many on the same peaks.

mod bands;
mod group;
mod level;
mod peaks;
mod scan;

pub use self::bands::{BLIND, band, white_gain};
pub use self::group::{Event, Grouper};
pub use self::peaks::{Peak, SUPPORT};
pub use self::scan::{Noise, Scan, peaks};
use crate::Error;
use crate::error::check;

/// The number of scales. Scale s suits lobes that are about 4 × 2ˢ samples apart.
pub const SCALES: u8 = 8;
/// The lowest threshold that a detector may have.
pub const LEAST_THRESHOLD: f64 = 5.0;
/// An event is cut after about this many samples, so that memory stays bounded.
pub const LONGEST_EVENT: usize = 1 << 16;

/// What counts as an event, and what as one.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Detector {
    /// An event must reach this many standard deviations of the local noise at some scale. Default: 8.
    pub threshold: f64,
    /// The finest scale that is used. Default: 0.
    pub finest_scale: u8,
    /// The coarsest scale that is used. Default: the last.
    pub coarsest_scale: u8,
    /// Parts this many samples apart, or fewer, are one event. Default: 8.
    pub merge_gap: usize,
    /// The same for parts that both reach across most of the channels, as the steps of a splice do.
    /// Default: 0.
    pub wide_merge_gap: usize,
}

impl Default for Detector {
    fn default() -> Self {
        Self {
            threshold: 8.0,
            finest_scale: 0,
            coarsest_scale: SCALES - 1,
            merge_gap: 8,
            wide_merge_gap: 0,
        }
    }
}

impl Detector {
    /// Passes if every setting is in its range.
    pub fn check(&self) -> Result<(), Error> {
        check("threshold", self.threshold, self.threshold >= LEAST_THRESHOLD, "at least 5")?;
        let (finest, coarsest) = (self.finest_scale, self.coarsest_scale);
        check(
            "coarsest_scale",
            coarsest.into(),
            (finest..SCALES).contains(&coarsest),
            "from finest_scale to 7",
        )?;
        let gap = self.merge_gap.max(self.wide_merge_gap);
        check("merge gap", gap as f64, gap <= LONGEST_EVENT / 4, "at most 16384")
    }
}
