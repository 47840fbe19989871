//! Format version 2 of a model's body: all of version 1, and then a reference. **These types are the
//! format**, as that version's are.

use cordscan_core::Error;
use cordscan_inspect as chain;
use serde::{Deserialize, Serialize};

use super::kind::{Model, ModelKind};
use super::v1::{self, StoredClassifier};
use crate::mirror::{each, mirror};

#[derive(Serialize, Deserialize)]
pub(super) struct File<C> {
    model: v1::File<C>,
    scale: u8,
    channels: Vec<SoundChannel>,
    rough_level: f64,
    readings_per_sample: f64,
    wave: Option<SteadyWave>,
    classes: Vec<ClassSize>,
    splice: Option<SoundSplice>,
    lift_off_m: Option<f64>,
    diameter_m: Option<f64>,
}

mirror!(struct SoundChannel = chain::SoundChannel { name: String, noise: Vec<f64>, waves: f64 });
mirror!(struct SteadyWave = chain::SteadyWave { period: f64, in_phase: bool, amplitudes: Vec<f64>, least_share: f64 });
mirror!(struct ClassSize = chain::ClassSize {
    name: String,
    least_amplitude: f64,
    usual_amplitude: f64,
    least_signal: f64,
    usual_signal: f64,
    least_size: f64,
    longest: [f64; 2],
    longest_span: f64,
    hides_in_a_splice: [bool; 2],
});
mirror!(struct SoundSplice = chain::SoundSplice {
    classes: Vec<String>,
    profile: Vec<f64>,
    sizes: [f64; 2],
    lengths: [f64; 2],
    longest_wave: f64,
    lone_pulse: f64,
    tolerance: f64,
});

impl<C: StoredClassifier> File<C> {
    /// `None` for a model without a reference, which version 1 holds, or with a classifier that `C` doesn't.
    pub fn of(model: &Model) -> Option<Self> {
        let reference = model.for_recordings().ok()?.1.reference.clone()?;
        Some(Self {
            model: v1::File::without_reference(model)?,
            scale: reference.scale,
            channels: each(reference.channels),
            rough_level: reference.rough_level,
            readings_per_sample: reference.readings_per_sample,
            wave: reference.wave.map(Into::into),
            classes: each(reference.classes),
            splice: reference.splice.map(Into::into),
            lift_off_m: reference.lift_off_m,
            diameter_m: reference.diameter_m,
        })
    }
}

impl<C: StoredClassifier> TryFrom<File<C>> for Model {
    type Error = Error;

    fn try_from(file: File<C>) -> Result<Self, Error> {
        let mut whole = Self::try_from(file.model)?;
        let ModelKind::Recordings { model, .. } = &mut whole.kind else {
            return Err(Error::Damaged("a model for tables has no reference"));
        };
        model.reference = Some(chain::Reference {
            scale: file.scale,
            channels: each(file.channels),
            rough_level: file.rough_level,
            readings_per_sample: file.readings_per_sample,
            wave: file.wave.map(Into::into),
            classes: each(file.classes),
            splice: file.splice.map(Into::into),
            lift_off_m: file.lift_off_m,
            diameter_m: file.diameter_m,
        });
        Ok(whole)
    }
}
