//! Describes an event for a classifier.

use cordscan_signal::Denoiser;
use cordscan_signal::features::{Pulse, Spread, TimeFeatures, band_energies};
use serde::{Deserialize, Serialize};

use super::signal::{EventSignal, extremes, log};
use crate::{Error, RopeSetup};

/// Which numbers describe an event. Those of one wave are taken from its strongest channel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum FeatureSet {
    /// The logarithms of the twelve, of 16 bands' shares of the energy, and of the event's size and
    /// spread along the recording and across the channels.
    #[default]
    Default,
    /// The belt paper's twelve, at the recorded amplitude.
    Twelve,
    /// The belt paper's twelve, at a peak of 1.
    TwelveNormalised,
    /// The four that the belt paper keeps, at a peak of 1: RMS, variance, kurtosis and width.
    BeltPaper,
    /// The rope paper's peak, width and area.
    RopePaper,
}

/// Where the belt paper's four are among its twelve.
const FOUR: [usize; 4] = [1, 3, 6, 5];
const SHAPE_NAMES: [&str; 12] = [
    "area",
    "energy",
    "height_sum",
    "second_height",
    "third_height",
    "wavelength",
    "energy_length",
    "energy_deviation",
    "channel_count",
    "channel_deviation",
    "channel_span",
    "lopsidedness",
];

impl FeatureSet {
    /// The features' names. A rope's diameter and lift-off follow them, where they are known.
    pub fn names(self) -> Vec<String> {
        let twelve = TimeFeatures::NAMES.map(String::from);
        match self {
            Self::Default => {
                let bands = (1..=16).map(|band| format!("band_{band}"));
                let all = twelve.into_iter().chain(SHAPE_NAMES.map(String::from)).chain(bands);
                all.map(|name| format!("log_{name}")).collect()
            }
            Self::Twelve | Self::TwelveNormalised => twelve.to_vec(),
            Self::BeltPaper => FOUR.map(|index| twelve[index].clone()).to_vec(),
            Self::RopePaper => ["peak", "width", "area"].map(String::from).to_vec(),
        }
    }

    pub(crate) fn values(
        self,
        signal: &EventSignal,
        step: f64,
        rope: Option<RopeSetup>,
    ) -> Result<Vec<f64>, Error> {
        let wave = signal.strongest();
        let mut values = match self {
            Self::Default => all_features(signal, step)?,
            Self::Twelve => TimeFeatures::of(wave, step)?.values().to_vec(),
            Self::TwelveNormalised => TimeFeatures::normalised(wave, step)?.values().to_vec(),
            Self::BeltPaper => {
                let twelve = TimeFeatures::normalised(wave, step)?.values();
                FOUR.map(|index| twelve[index]).to_vec()
            }
            Self::RopePaper => Pulse::of(wave, step).map(|p| vec![p.peak, p.width, p.area])?,
        };
        let setup = rope.iter().flat_map(|rope| [rope.diameter_m, rope.lift_off_m]);
        values.extend(setup.map(|metres| if self == Self::Default { metres.ln() } else { metres }));
        Ok(values)
    }
}

/// The features of a fixed window of a steady signal, such as a vibration: a slice for each channel,
/// with samples `step` apart. Nothing is taken out of it but its mean.
pub fn describe_window(
    features: FeatureSet,
    channels: &[&[f64]],
    step: f64,
) -> Result<Vec<f64>, Error> {
    let length = channels.first().ok_or(Error::Empty)?.len();
    let centred = |channel: &&[f64]| -> Result<Vec<f64>, Error> {
        cordscan_core::Error::check_length("samples", length, channel.len())?;
        let mean = channel.iter().sum::<f64>() / length as f64;
        Ok(Denoiser::None.apply(channel)?.into_iter().map(|x| x - mean).collect())
    };
    let channels = channels.iter().map(centred).collect::<Result<_, _>>()?;
    features.values(&EventSignal::new(channels, 0.0), step, None)
}

fn all_features(signal: &EventSignal, step: f64) -> Result<Vec<f64>, Error> {
    let wave = signal.strongest();
    let (time, pulse) = (TimeFeatures::of(wave, step)?, Pulse::of(wave, step)?);
    let (across, along) = (Spread::of(&signal.across()), Spread::of(&signal.along()));
    let mut heights = signal.heights.clone();
    heights.sort_by(|a, b| b.total_cmp(a));
    // What is added to shares and counts keeps a value near 0 from dominating the logarithms.
    let share = |part: f64, whole: f64| part / whole.max(f64::MIN_POSITIVE);
    let rank = |rank: usize| 0.05 + share(heights.get(rank).copied().unwrap_or(0.0), heights[0]);
    let (low, high) = extremes(wave);
    let shape: [f64; SHAPE_NAMES.len()] = [
        pulse.area,
        signal.across().iter().sum::<f64>() * step,
        heights.iter().sum(),
        rank(1),
        rank(2),
        signal.wavelength() * step,
        along.count * step,
        (along.deviation + 0.5) * step,
        across.count,
        across.deviation + 0.5,
        across.span,
        1.0 + share((high + low).abs(), high - low),
    ];
    let bands =
        band_energies(wave, 4)?.into_iter().map(|power| 1e-3 + share(power, time.rms.powi(2)));
    let time = TimeFeatures { width: time.width + step, ..time };
    Ok(time.values().into_iter().chain(shape).chain(bands).map(log).collect())
}
