//! How a run stands against a rule.

use std::ops::Range;

use serde::Serialize;

use crate::{Lack, Reason};

/// How a run stands against a rule.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Verdict {
    /// The outcome.
    pub standing: Standing,
    /// The estimated sum in the worst window.
    pub value: f64,
    /// From that window's first finding to its last; `None` if there is nothing to count. Across a
    /// loop's seam, the first has the higher position.
    pub worst_m: Option<[f64; 2]>,
    /// The most that any window may hold of what could be bounded.
    pub at_most: f64,
    /// The places that need review, in order.
    pub review: Vec<Review>,
}

impl Verdict {
    /// Adds a last place that needs review, which is no pass.
    pub fn ask_for_review(&mut self, metres: Range<f64>, cause: Cause) {
        self.review.push(Review { metres, cause });
        self.standing = self.standing.max(Standing::NeedsReview);
    }
}

/// A place at which a window may reach the limit, though its sum doesn't.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Review {
    /// Where.
    pub metres: Range<f64>,
    /// Why.
    pub cause: Cause,
}

/// Why a place needs review.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Cause {
    /// Nothing says how large a defect reads.
    NoReference(Lack),
    /// Nothing in the run shows that the head was sensitive.
    Unproven,
    /// It wasn't assessed.
    NotAssessed(Reason),
    /// The smallest defect that counts might not have shown.
    MayBeHidden,
    /// The upper ends of the findings' ranges reach the limit.
    MayReach,
    /// A finding is unlike any one defect in training, or fits no breaks.
    Unbounded,
    /// A splice is unlike the reference's.
    UnusualSplice,
    /// A splice's change of length wasn't measured.
    Unmeasured,
    /// Part of a loop wasn't run, or may not have been.
    NotRun,
    /// No channel has measured the metallic area.
    NoArea,
    /// No known loss has given the area channel's scale.
    AreaNotCalibrated,
    /// The area channel reads above its calibration's level.
    AreaTooHigh,
}

impl Cause {
    /// Its name in snake case.
    pub fn name(self) -> &'static str {
        match self {
            Self::NoReference(_) => "no_reference",
            Self::NotAssessed(reason) => reason.name(),
            Self::Unproven => "unproven",
            Self::MayBeHidden => "may_be_hidden",
            Self::MayReach => "may_reach",
            Self::Unbounded => "unbounded",
            Self::UnusualSplice => "unusual_splice",
            Self::Unmeasured => "unmeasured",
            Self::NotRun => "not_run",
            Self::NoArea => "no_area",
            Self::AreaNotCalibrated => "area_not_calibrated",
            Self::AreaTooHigh => "area_too_high",
        }
    }

    /// What to do about it.
    pub fn advice(self) -> &'static str {
        match self {
            Self::NoReference(Lack::NoModel) => {
                "nothing says how large a defect reads; calibrate the profile, or train a model and give --model"
            }
            Self::NoReference(Lack::OldModel) => {
                "the model doesn't say how large a defect reads; train it again"
            }
            Self::NoReference(Lack::NoCalibration) => {
                "nothing counts wires or cords; calibrate the profile on known breaks"
            }
            Self::NoArea => {
                "nothing measured the metallic area here; name its channel as lma in the profile, and check it"
            }
            Self::AreaNotCalibrated => {
                "the area channel has no scale; calibrate the profile on a known loss of area"
            }
            Self::AreaTooHigh => {
                "the area channel reads above its calibration, which could hide a loss; calibrate again"
            }
            Self::Unproven => {
                "nothing shows that the head was sensitive; run it over a sound splice or a test flaw too"
            }
            Self::NotAssessed(reason) => reason.advice(),
            Self::MayBeHidden => {
                "the smallest defect that counts might not show; lower the noise or --threshold, or look here"
            }
            Self::MayReach => "the findings may hold more than was counted; look here",
            Self::Unbounded => "nothing bounds what this finding holds; look here",
            Self::UnusualSplice => "this splice is unlike the reference's; look for damage in it",
            Self::Unmeasured => "no change of length was measured; compare with a base run",
            Self::NotRun => {
                "the whole loop may not have been run; give its length in the profile, and run all of it"
            }
        }
    }
}

/// The outcome of a rule, from the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub enum Standing {
    /// Every window was judged, and even the upper end of its range is under the limit. That doesn't
    /// make the asset safe.
    #[serde(rename = "below_limit")]
    Below,
    /// None reaches it by what was counted, but one may.
    #[serde(rename = "needs_review")]
    NeedsReview,
    /// A window reaches the limit.
    #[serde(rename = "limit_reached")]
    Reached,
}

impl Standing {
    /// Its name in snake case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Below => "below_limit",
            Self::NeedsReview => "needs_review",
            Self::Reached => "limit_reached",
        }
    }
}
