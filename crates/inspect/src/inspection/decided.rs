//! What a person has decided about a finding.

use serde::Serialize;

/// What a person did with a finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Act {
    /// Said that it is there.
    Confirmed,
    /// Gave its class or its size.
    Corrected,
    /// Saw it where the signal shows nothing.
    Added,
    /// Said that its parts are one defect.
    Merged,
    /// Said that it is no defect.
    Rejected,
    /// Decided on it in an earlier run, since when it has changed. It holds at least what it did then.
    Outdated,
}

impl Act {
    /// Its name in snake case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Confirmed => "confirmed",
            Self::Corrected => "corrected",
            Self::Added => "added",
            Self::Merged => "merged",
            Self::Rejected => "rejected",
            Self::Outdated => "outdated",
        }
    }
}

/// A person's word on a finding.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Decided {
    /// What they did.
    pub act: Act,
    /// The broken wires or cords that they counted.
    pub broken: Option<u32>,
    /// The loss of metallic area that they measured, in percent.
    pub area_loss: Option<f64>,
    /// The most times their class or count that it may hold: 1, or more for what it may have grown since. With
    /// `None` that is only the least, and the signal's own range stands.
    pub margin: Option<f64>,
    /// In their words.
    pub comment: String,
    /// The class that the model gave it.
    pub guess: Option<String>,
    /// The date of the earlier run that it was decided in.
    pub carried_from: Option<String>,
}

impl Decided {
    /// Without a size or a comment. A correction or an addition is exact; the others leave the range as it is.
    pub fn new(act: Act) -> Self {
        Self {
            act,
            broken: None,
            area_loss: None,
            margin: matches!(act, Act::Corrected | Act::Added).then_some(1.0),
            comment: String::new(),
            guess: None,
            carried_from: None,
        }
    }
}
