//! What a rule limits, and what one place adds to it.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::Serialize;

use super::verdict::Cause;
use crate::Place;
use crate::scale::ONE_BREAK;

/// What a rule limits.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub enum Quantity {
    /// The findings of one class, or all.
    Findings(Option<String>),
    /// Each finding's weight by its class, such as its estimated broken wires, or their share of all. That of
    /// [`ONE_BREAK`] is for each wire that a person has counted.
    Weighted(BTreeMap<String, f64>),
    /// The broken wires or cords that a calibration counts, over this number: 1, or all of them.
    Broken(f64),
    /// The greatest share of the metallic area that is lost, in a rope of so many wires.
    AreaLoss(Option<u32>),
    /// The metres by which splices are longer than in the base run.
    Elongation,
    /// The same, as a share of each splice's length.
    RelativeElongation,
}

/// What one place adds.
pub(super) struct Amount {
    pub place: Range<f64>,
    pub estimate: f64,
    /// Or why there is no such bound.
    pub most: Result<f64, Cause>,
}

impl Amount {
    /// Where nothing was counted.
    pub fn at_most(place: &Place, most: Result<f64, Cause>) -> Self {
        Self { place: place.along.clone(), estimate: 0.0, most }
    }
}

impl Quantity {
    pub(super) fn is_of_splices(&self) -> bool {
        matches!(self, Self::Elongation | Self::RelativeElongation)
    }

    /// What one defect of a class adds; `None` if that isn't known.
    pub(super) fn weight(&self, class: Option<&str>) -> Option<f64> {
        match self {
            Self::Findings(None) => Some(1.0),
            Self::Findings(_) if class == Some(ONE_BREAK) => Some(1.0),
            Self::Broken(all) => (class? == ONE_BREAK).then(|| all.recip()),
            Self::Findings(Some(wanted)) => Some(f64::from(class? == wanted)),
            Self::Weighted(weights) => weights.get(class?).copied(),
            Self::AreaLoss(_) | Self::Elongation | Self::RelativeElongation => Some(0.0),
        }
    }
}
