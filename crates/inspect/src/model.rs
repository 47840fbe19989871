//! Everything that training learns.

use cordscan_core::{Classifier, Error as DataError, Matrix};
use cordscan_signal::Denoiser;
use cordscan_signal::detect::Detector;
use serde::{Deserialize, Serialize};

use crate::{
    Class, Dimensions, Error, EventClassifier, FeatureSet, Layout, NoveltyBounds, Reference, Unit,
};

/// How many times louder or quieter than a model's noise a recording's may be.
const MAX_NOISE_RATIO: f64 = 8.0;

/// A trained chain: how to detect, how to classify, and what recordings it is for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Model {
    /// The number of channels that it is for.
    pub channels: usize,
    /// What their axis must be measured in.
    pub unit: Unit,
    /// Whether a rope's diameter and lift-off are among its features.
    pub needs_rope_setup: bool,
    /// How it sets the chain.
    pub settings: Settings,
    /// What names an event's class.
    pub classifier: EventClassifier,
    /// One for each class.
    #[serde(alias = "envelopes")]
    pub novelty_bounds: Vec<NoveltyBounds>,
    /// How a sound stretch and each class read. Without it, no rule is passed.
    #[serde(default)]
    pub reference: Option<Reference>,
}

/// How the chain is set. What is `None` is taken from the recording.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// Between the samples that it works on, in the axis's unit.
    pub step: Option<f64>,
    /// What counts as an event.
    pub detector: Option<Detector>,
    /// The noise level that a recording's must be near.
    pub noise: Option<f64>,
    /// What events are cleaned with.
    pub denoiser: Option<Denoiser>,
    /// What they are described by.
    pub features: FeatureSet,
}

impl Model {
    /// The classes that it knows.
    pub fn classes(&self) -> &[String] {
        self.classifier.classes()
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
            self.novelty_bounds.len() == self.classes().len(),
            "its classes don't match",
        )?;
        let is_sound = self.reference.iter().all(|reference| reference.is_sound(self.channels));
        DataError::check_stored(is_sound, "its reference doesn't match its channels")?;
        let features = self.features().names().len() + 2 * usize::from(self.needs_rope_setup);
        self.classifier.predict_indices(&Matrix::new(features, Vec::new())?)?;
        Ok(())
    }

    /// How to set the chain for a recording, if the model is for such a recording.
    pub(crate) fn settings_for(&self, layout: &Layout) -> Result<Settings, Error> {
        self.check()?;
        let rope = layout.rope.filter(|_| self.needs_rope_setup);
        check_alike(&Layout { rope, ..*layout }, self.channels, self.unit, self.needs_rope_setup)?;
        Ok(self.settings.clone())
    }

    pub(crate) fn classify(
        &self,
        features: &[f64],
        dimensions: &Dimensions,
    ) -> Result<Class, Error> {
        let (class, probability) =
            self.classifier.classify(&Matrix::borrowing(features.len(), features)?)?[0];
        Ok(Class {
            nearest: self.classes()[class].clone(),
            familiar: self.novelty_bounds[class].holds(dimensions),
            probability,
        })
    }
}

/// Refuses a signal in other units than expected.
pub(crate) fn check_noise(expected: f64, found: f64) -> Result<(), Error> {
    let alike = (1.0 / MAX_NOISE_RATIO..=MAX_NOISE_RATIO).contains(&(found / expected));
    if alike { Ok(()) } else { Err(Error::SignalScale { expected, found }) }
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
