//! Everything that training learns.

mod discriminants;
mod envelope;
mod learner;

use cordscan_core::{Classifier, Error as DataError, Matrix};
use cordscan_signal::detect::Detector;
use serde::{Deserialize, Serialize};

pub(crate) use self::envelope::Envelope;
pub use self::learner::{EventClassifier, Learner};
use crate::chain::Settings;
use crate::recording::Unit;
use crate::{Class, Error, FeatureSet, Finding, Layout};

/// A trained chain: how to detect, how to classify, and what recordings it is for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Model {
    pub(crate) channels: usize,
    pub(crate) unit: Unit,
    pub(crate) needs_rope_setup: bool,
    pub(crate) settings: Settings,
    pub(crate) classifier: EventClassifier,
    /// One for each class.
    pub(crate) envelopes: Vec<Envelope>,
}

impl Model {
    /// The classes that it knows.
    pub fn classes(&self) -> &[String] {
        self.classifier.classes()
    }

    /// The number of channels that it is for.
    pub fn channels(&self) -> usize {
        self.channels
    }

    /// The step between the samples that it works on, and that step's unit.
    pub fn spacing(&self) -> (f64, &'static str) {
        (self.settings.step.unwrap_or(1.0), self.unit.name())
    }

    /// The detector's settings. Gaps are in its own samples.
    pub fn detector(&self) -> Detector {
        self.settings.detector.unwrap_or_default()
    }

    /// The features that it classifies by.
    pub fn features(&self) -> FeatureSet {
        self.settings.features
    }

    /// Passes if its parts fit together, as they may not in a model that was read back.
    pub fn check(&self) -> Result<(), Error> {
        let Settings { step, detector, noise, .. } = self.settings;
        let scaled = [step, noise]
            .iter()
            .all(|value| value.is_some_and(|value| value > 0.0 && value.is_finite()));
        DataError::check_stored(
            scaled && detector.is_some(),
            "it lacks a spacing, a noise level or a detector",
        )?;
        self.detector().check()?;
        self.settings.denoiser.map(|denoiser| denoiser.apply(&[0.0; 4])).transpose()?;
        DataError::check_stored(
            self.envelopes.len() == self.classes().len(),
            "its classes don't match",
        )?;
        let features = self.features().names().len() + 2 * usize::from(self.needs_rope_setup);
        self.classifier.predict_indices(&Matrix::new(features, Vec::new())?)?;
        Ok(())
    }

    /// How to set the chain for a recording, if the model is for such a recording.
    pub(crate) fn settings_for(&self, layout: &Layout) -> Result<Settings, Error> {
        self.check()?;
        check_alike(layout, self.channels, self.unit, self.needs_rope_setup)?;
        Ok(self.settings.clone())
    }

    pub(crate) fn classify(&self, finding: &Finding) -> Result<Class, Error> {
        let class = self.classifier.predict_indices(&Matrix::from_rows([&finding.features])?)?[0];
        Ok(Class {
            nearest: self.classes()[class].clone(),
            familiar: self.envelopes[class].holds(&finding.traits),
        })
    }
}

pub(crate) fn check_alike(
    layout: &Layout,
    channels: usize,
    unit: Unit,
    rope_setup: bool,
) -> Result<(), Error> {
    if layout.channels != channels {
        Err(Error::Channels { expected: channels, found: layout.channels })
    } else if layout.axis.unit() != unit {
        Err(Error::Unit { expected: unit.name(), found: layout.axis.unit().name() })
    } else if layout.rope.is_some() != rope_setup {
        Err(Error::RopeSetup)
    } else {
        Ok(())
    }
}
