//! From an event's features to its class.

mod discriminants;
mod learner;
mod novelty;

use serde::Serialize;

pub use self::discriminants::Discriminants;
pub use self::learner::{EventClassifier, Learner};
pub use self::novelty::NoveltyBounds;
use crate::UNKNOWN;

/// What a model takes an event for.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Class {
    /// The class that it is most like.
    pub nearest: String,
    /// Whether it is like the training events of that class. If not, it needs a person's review.
    pub familiar: bool,
    /// How probable that class is among the model's, if the model says. It takes the classes for equally
    /// common, and doesn't tell whether the event is of any of them.
    pub probability: Option<f64>,
}

impl Class {
    /// One that no classifier has had to guess.
    pub fn known(name: impl Into<String>) -> Self {
        Self { nearest: name.into(), familiar: true, probability: None }
    }

    /// The nearest class if the event is familiar, and otherwise [`UNKNOWN`].
    pub fn name(&self) -> &str {
        if self.familiar { &self.nearest } else { UNKNOWN }
    }
}
