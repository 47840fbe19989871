//! Describes an event for a classifier.

use std::ops::Range;

use cordscan_core::argmax;
use cordscan_signal::features::{Pulse, Spread, TimeFeatures, band_energies};
use cordscan_signal::{Denoiser, median};
use serde::{Deserialize, Serialize};

use crate::{Error, RopeSetup};

/// The samples on either side of an event that show its noise and baseline, and settle a filter.
pub(crate) const CONTEXT: usize = 512;

/// The logarithms of an event's height, length, number of channels, and length of one wave.
pub(crate) type Traits = [f64; 4];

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
        waves: &Waves,
        step: f64,
        rope: Option<RopeSetup>,
    ) -> Result<Vec<f64>, Error> {
        let wave = waves.strongest();
        let mut values = match self {
            Self::Default => waves.all_features(step)?,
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
    features.values(&Waves::new(channels, 0.0), step, None)
}

/// An event's channels: denoised, level, and at equal gains.
pub(crate) struct Waves {
    channels: Vec<Vec<f64>>,
    /// Each channel's max − min.
    heights: Vec<f64>,
    /// The largest value before gains were made equal.
    pub amplitude: f64,
}

impl Waves {
    /// `surroundings` holds the event, at `inside`, and up to [`CONTEXT`] on either side.
    pub fn of_event(
        surroundings: &[&[f64]],
        inside: Range<usize>,
        gains: &[f64],
        denoiser: &Denoiser,
    ) -> Result<Self, Error> {
        // The detector marks where a wave bends, and its lobes trail on beyond that.
        let trail = (inside.len() / 2).min(CONTEXT / 2);
        let inside =
            inside.start.saturating_sub(trail)..(inside.end + trail).min(surroundings[0].len());
        let (mut channels, mut amplitude) = (Vec::new(), 0.0_f64);
        for (channel, gain) in surroundings.iter().zip(gains) {
            let wave = levelled(&denoiser.apply(channel)?, inside.clone());
            amplitude = wave.iter().fold(amplitude, |most, x| most.max(x.abs()));
            channels.push(wave.into_iter().map(|x| x / gain).collect::<Vec<_>>());
        }
        // The detector's extent grows with the SNR. The features' mustn't, so they take the stretch
        // that reaches a fifth of the peak.
        let whole = Self::new(channels, amplitude);
        let size = |at: usize| whole.strong().map(|channel| channel[at].abs()).fold(0.0, f64::max);
        let sizes: Vec<f64> = (0..inside.len()).map(size).collect();
        let least = 0.2 * sizes[argmax(sizes.iter().copied())];
        let first = sizes.iter().take_while(|&&size| size < least).count();
        let end = sizes.len() - sizes.iter().rev().take_while(|&&size| size < least).count();
        let trimmed = whole.channels.iter().map(|channel| channel[first..end].to_vec()).collect();
        Ok(Self::new(trimmed, amplitude))
    }

    fn new(channels: Vec<Vec<f64>>, amplitude: f64) -> Self {
        let height = |wave: &Vec<f64>| extremes(wave).1 - extremes(wave).0;
        Self { heights: channels.iter().map(height).collect(), channels, amplitude }
    }

    fn strongest(&self) -> &[f64] {
        &self.channels[argmax(self.heights.iter().copied())]
    }

    /// The channels with half the height of the strongest. The others would add mostly noise.
    fn strong(&self) -> impl Iterator<Item = &Vec<f64>> {
        let least = self.heights.iter().copied().fold(0.0, f64::max) / 2.0;
        self.channels
            .iter()
            .zip(&self.heights)
            .filter(move |(_, height)| **height >= least)
            .map(|(wave, _)| wave)
    }

    /// The energy of each channel.
    fn across(&self) -> Vec<f64> {
        self.channels.iter().map(|wave| wave.iter().map(|x| x * x).sum()).collect()
    }

    /// The energy at each sample.
    fn along(&self) -> Vec<f64> {
        (0..self.channels[0].len())
            .map(|at| self.strong().map(|wave| wave[at].powi(2)).sum())
            .collect()
    }

    /// The lag at which the strongest channel has ceased to resemble itself, in samples. Noise
    /// hardly moves it, as it does a count of crossings.
    fn wavelength(&self) -> f64 {
        let wave = self.strongest();
        let likeness = |lag: usize| wave.iter().zip(&wave[lag..]).map(|(a, b)| a * b).sum::<f64>();
        let half = likeness(0) / 2.0;
        let Some(lag) = (1..wave.len().min(1024)).find(|&lag| likeness(lag) < half) else {
            return wave.len().min(1024) as f64;
        };
        lag as f64 - (half - likeness(lag)) / (likeness(lag - 1) - likeness(lag))
    }

    pub fn outline(&self) -> Vec<[f64; 2]> {
        let wave = self.strongest();
        let range = |part: &[f64]| {
            part.iter().fold([part[0]; 2], |[low, high], &x| [x.min(low), x.max(high)])
        };
        wave.chunks(wave.len().div_ceil(64)).map(range).collect()
    }

    pub fn traits(&self) -> Traits {
        let height = self.heights.iter().copied().fold(0.0, f64::max);
        let length = Spread::of(&self.along()).deviation + 0.5;
        [height, length, Spread::of(&self.across()).count, self.wavelength()].map(log)
    }

    fn all_features(&self, step: f64) -> Result<Vec<f64>, Error> {
        let wave = self.strongest();
        let (time, pulse) = (TimeFeatures::of(wave, step)?, Pulse::of(wave, step)?);
        let (across, along) = (Spread::of(&self.across()), Spread::of(&self.along()));
        let mut heights = self.heights.clone();
        heights.sort_by(|a, b| b.total_cmp(a));
        // What is added to shares and counts keeps a value near 0 from dominating the logarithms.
        let share = |part: f64, whole: f64| part / whole.max(f64::MIN_POSITIVE);
        let rank =
            |rank: usize| 0.05 + share(heights.get(rank).copied().unwrap_or(0.0), heights[0]);
        let (low, high) = extremes(wave);
        let shape: [f64; SHAPE_NAMES.len()] = [
            pulse.area,
            self.across().iter().sum::<f64>() * step,
            heights.iter().sum(),
            rank(1),
            rank(2),
            self.wavelength() * step,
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
}

fn log(value: f64) -> f64 {
    value.max(f64::MIN_POSITIVE).ln()
}

/// The lowest and the highest value, with the baseline among them.
fn extremes(wave: &[f64]) -> (f64, f64) {
    wave.iter().fold((0.0, 0.0), |(low, high), &x| (x.min(low), x.max(high)))
}

/// The event, less the line between the levels on its two sides.
fn levelled(channel: &[f64], inside: Range<usize>) -> Vec<f64> {
    let flank = inside.len().clamp(32, CONTEXT / 2);
    let before = &channel[inside.start.saturating_sub(flank)..inside.start];
    let after = &channel[inside.end..channel.len().min(inside.end + flank)];
    let [from, to] = [before, after].map(|side| median(&mut side.to_vec()));
    let slope = (to - from) / (inside.len() + flank) as f64;
    channel[inside]
        .iter()
        .zip(flank / 2..)
        .map(|(x, step)| x - from - slope * step as f64)
        .collect()
}
