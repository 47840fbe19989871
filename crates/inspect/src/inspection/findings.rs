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
    /// The area under its signal in all channels together, which adds up over the defects in it. It is
    /// at the reference's gain, and 0 without one.
    pub size: f64,
    /// Whether the reference can't bound what it holds: it is longer than any one defect, it is a splice
    /// unlike the reference's, or the recording ends within it.
    pub unbounded: bool,
    /// Whether it is a splice that reads as the reference's do.
    pub sound_splice: bool,
    /// What a model takes it for; `None` without one.
    pub class: Option<Class>,
    /// Whether it is a belt's splice. If a model has a class with "splice" in its name, that decides.
    /// Otherwise a splice is what most channels show for a quarter of a metre or more.
    pub splice: bool,
    /// Where it is from the last splice before it, unless it is one.
    pub after_splice: Option<AfterSplice>,
    /// Its values of the model's [`FeatureSet`](crate::FeatureSet), or of the default one.
    pub features: Vec<f64>,
    /// Its strongest channel, cleaned: the lowest and the highest value of up to 64 equal parts.
    pub waveform: Vec<[f64; 2]>,
    #[serde(skip)]
    pub(crate) dimensions: Dimensions,
    /// Each channel's part of the size at equal gains, until training has used it.
    #[serde(skip)]
    pub(crate) channel_sizes: Vec<f64>,
    /// For one that reaches across the belt, its [lone pulse](crate::measure::lone_pulse).
    #[serde(skip)]
    pub(crate) lone_pulse: f64,
}

/// Something that came just short of the threshold.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Indication {
    /// Where.
    pub place: Place,
    /// The channels that show it most, from 0.
    pub channels: Vec<usize>,
    /// How many standard deviations of the local noise it reaches.
    pub snr: f64,
}

impl Finding {
    /// The logarithms of its length and of one wave's.
    pub(crate) fn lengths(&self) -> [f64; 2] {
        [self.dimensions[1], self.dimensions[3]]
    }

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
