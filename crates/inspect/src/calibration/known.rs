//! The known defects of a test rope or belt.

use crate::{Error, Recording, Span};

/// A smaller percentage can't set a scale, and is more likely a share that a spreadsheet showed as percent.
const LEAST_KNOWN_LOSS: f64 = 0.3;

/// A defect of a test rope or belt.
#[derive(Clone, Debug, PartialEq)]
pub struct Known {
    /// Which recording has it, from 0.
    pub recording: usize,
    /// Where.
    pub span: Span,
    /// What it is.
    pub truth: Truth,
}

/// What a known defect is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Truth {
    /// So many broken wires or cords.
    Broken(u32),
    /// This percentage of the metallic area is lost.
    AreaLoss(f64),
    /// A sound splice.
    Splice,
}

pub(super) fn unusable<T>(known: usize, cause: impl Into<String>) -> Result<T, Error> {
    Err(Error::Known { known, cause: cause.into() })
}

pub(super) fn check_known(known: &[Known], areas: &[&dyn Recording]) -> Result<(), Error> {
    if known.iter().all(|it| it.truth == Truth::Splice) {
        return Err(Error::CalibrationNeeds(
            "a label with a number under broken, or under area_loss",
        ));
    }
    for (at, own) in known.iter().enumerate() {
        let same_kind = |other: &Known| {
            std::mem::discriminant(&other.truth) == std::mem::discriminant(&own.truth)
        };
        let overlaps = |other: &Known| match (&own.span, &other.span) {
            (Span::Rows(a), Span::Rows(b)) => a.start < b.end && b.start < a.end,
            (Span::Metres(a), Span::Metres(b)) => a.start < b.end && b.start < a.end,
            _ => false,
        };
        let clashes =
            |other: &Known| other.recording == own.recording && same_kind(other) && overlaps(other);
        match own.truth {
            Truth::Broken(0) => return unusable(at, "has no broken wire or cord"),
            Truth::AreaLoss(loss) if !(LEAST_KNOWN_LOSS..=100.0).contains(&loss) => {
                return unusable(
                    at,
                    format!(
                        "has a loss of {loss} percent, which isn't from {LEAST_KNOWN_LOSS} to 100; write 4% as 4"
                    ),
                );
            }
            Truth::AreaLoss(_) if areas.is_empty() => {
                return unusable(at, "has a loss of area, but the profile names no lma channel");
            }
            _ if known[..at].iter().any(clashes) => {
                return unusable(at, "overlaps an earlier one; give each place one label");
            }
            _ => {}
        }
    }
    Ok(())
}
