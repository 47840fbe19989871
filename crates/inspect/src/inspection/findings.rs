//! One finding.

use cordscan_leakage::LiftOff;
use serde::Serialize;

use crate::{BreakScale, Class, Dimensions, Measurement, Place};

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
    /// Whether the reference can't bound what it holds: it is longer than any one defect or fits no
    /// breaks, it is a splice unlike the reference's, or the recording ends within it.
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
    /// Its broken wires or cords; `None` without a calibration.
    pub measurement: Option<Measurement>,
    /// For a loss of metallic area, the greatest in it, in percent.
    pub area_loss: Option<f64>,
    /// The passes of the recording that showed it.
    pub passes: usize,
    /// Its values of the model's [`FeatureSet`](crate::FeatureSet), or of the default one.
    pub features: Vec<f64>,
    /// Its strongest channel, cleaned: the lowest and the highest value of up to 64 equal parts.
    pub waveform: Vec<[f64; 2]>,
    #[serde(skip)]
    pub(crate) dimensions: Dimensions,
    /// Each channel's part of the size at equal gains, until training has used it.
    #[serde(skip)]
    pub(crate) channel_sizes: Vec<f64>,
    /// For one that reaches across the belt, its [lone pulse](crate::measure::Leakage::lone_pulse).
    #[serde(skip)]
    pub(crate) lone_pulse: f64,
    /// For a sound splice, the share of the reference's field that it shows; at most 1.
    #[serde(skip)]
    pub(crate) magnet: f64,
    /// Whether it peaks at several places across a belt.
    #[serde(skip)]
    pub(crate) is_crowded: bool,
    /// Whether the recording ends within it.
    #[serde(skip)]
    pub(crate) is_cut_off: bool,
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
    /// A stretch of some class that is no single event, and that nothing bounds.
    pub(crate) fn stretch(place: Place, channels: Vec<usize>, class: &str) -> Self {
        Self {
            place,
            channels,
            amplitude: 0.0,
            snr: 0.0,
            size: 0.0,
            unbounded: true,
            sound_splice: false,
            class: Some(Class { nearest: class.to_owned(), familiar: true }),
            splice: false,
            after_splice: None,
            measurement: None,
            area_loss: None,
            passes: 1,
            features: Vec::new(),
            waveform: Vec::new(),
            dimensions: [0.0; 4],
            channel_sizes: Vec::new(),
            lone_pulse: 0.0,
            is_crowded: false,
            magnet: 1.0,
            is_cut_off: false,
        }
    }

    /// Counts its wires or cords, and lets that say whether it is bounded.
    pub(crate) fn count(&mut self, scale: &BreakScale, lift_off: &LiftOff, magnet: f64) {
        let Some(measurement) = &mut self.measurement else { return };
        measurement.count(scale, lift_off, magnet);
        self.sound_splice = measurement.is_sound_splice(scale);
        self.unbounded =
            self.is_cut_off || !measurement.is_bounded() || self.splice != self.sound_splice;
    }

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
