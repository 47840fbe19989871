//! One finding.

use serde::Serialize;

use crate::{Class, Dimensions, Place};

/// One event.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Finding {
    /// Where.
    pub place: Place,
    /// The channels that show it most, from 0.
    pub channels: Vec<usize>,
    /// Its largest departure from the baseline after denoising, in the recording's unit.
    pub amplitude: f64,
    /// How many standard deviations of the local noise it reaches, at the scale that suits it best.
    pub snr: f64,
    /// What a model takes it for; `None` without one.
    pub class: Option<Class>,
    /// Whether it is a belt's splice. If a model has a class with "splice" in its name, that decides.
    /// Otherwise a splice is what reaches across most channels for a quarter of a metre or more.
    pub splice: bool,
    /// Where it is from the last splice before it, unless it is one.
    pub after_splice: Option<AfterSplice>,
    /// Its values of the model's [`FeatureSet`](crate::FeatureSet), or of the default one.
    pub features: Vec<f64>,
    /// Its strongest channel, cleaned: the lowest and the highest value of up to 64 equal parts.
    pub waveform: Vec<[f64; 2]>,
    #[serde(skip)]
    pub(crate) dimensions: Dimensions,
}

impl Finding {
    /// The lag at which its autocorrelation is one half, in samples: about a sixth of a wave.
    pub(crate) fn wavelength(&self) -> f64 {
        self.dimensions[3].exp()
    }
}

/// A place as a crew finds it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct AfterSplice {
    /// The number of the splice before it.
    pub splice: usize,
    /// From that splice's centre.
    pub metres: f64,
}

impl AfterSplice {
    /// `splices` are numbers and rising positions. On a loop, the last also comes before the first.
    pub(crate) fn among(
        splices: &[(usize, f64)],
        at: f64,
        loop_length: Option<f64>,
    ) -> Option<Self> {
        let last_before = |at: f64| {
            let (splice, position) = splices[..splices.partition_point(|it| it.1 <= at)].last()?;
            Some(Self { splice: *splice, metres: at - position })
        };
        last_before(at).or_else(|| last_before(at + loop_length?))
    }
}
