//! An event's signal, cleaned and cut to its extent.

use std::ops::Range;

use cordscan_core::argmax;
use cordscan_signal::features::Spread;
use cordscan_signal::{Denoiser, median};

use crate::Error;
use crate::chain::CONTEXT;

/// The logarithms of an event's height, length, number of channels, and length of one wave.
pub type Dimensions = [f64; 4];

/// An event's channels: denoised, level, and at equal gains.
pub(crate) struct EventSignal {
    channels: Vec<Vec<f64>>,
    /// Each channel's max − min.
    pub heights: Vec<f64>,
    /// The largest value before gains were made equal.
    pub amplitude: f64,
}

impl EventSignal {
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

    pub fn new(channels: Vec<Vec<f64>>, amplitude: f64) -> Self {
        let height = |wave: &Vec<f64>| extremes(wave).1 - extremes(wave).0;
        Self { heights: channels.iter().map(height).collect(), channels, amplitude }
    }

    pub fn strongest(&self) -> &[f64] {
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
    pub fn across(&self) -> Vec<f64> {
        self.channels.iter().map(|wave| wave.iter().map(|x| x * x).sum()).collect()
    }

    /// The energy at each sample.
    pub fn along(&self) -> Vec<f64> {
        (0..self.channels[0].len())
            .map(|at| self.strong().map(|wave| wave[at].powi(2)).sum())
            .collect()
    }

    /// The lag at which the strongest channel has an autocorrelation of one half, in samples. Noise
    /// hardly moves it, as it does a count of crossings.
    pub fn wavelength(&self) -> f64 {
        let wave = self.strongest();
        let likeness = |lag: usize| wave.iter().zip(&wave[lag..]).map(|(a, b)| a * b).sum::<f64>();
        let half = likeness(0) / 2.0;
        let Some(lag) = (1..wave.len().min(1024)).find(|&lag| likeness(lag) < half) else {
            return wave.len().min(1024) as f64;
        };
        lag as f64 - (half - likeness(lag)) / (likeness(lag - 1) - likeness(lag))
    }

    /// The samples from a channel's first lobe to its last, in the median of some channels.
    pub fn usual_length(&self, channels: &[usize]) -> f64 {
        let length = |&channel: &usize| {
            // A third of the peak, as the steps of a splice differ in height.
            let is_lobe = |x: &f64| x.abs() >= self.heights[channel] / 6.0;
            let wave = &self.channels[channel];
            wave.iter()
                .rposition(is_lobe)
                .zip(wave.iter().position(is_lobe))
                .map_or(0, |(last, first)| last - first) as f64
        };
        median(&mut Vec::from_iter(channels.iter().map(length)))
    }

    pub fn outline(&self) -> Vec<[f64; 2]> {
        let wave = self.strongest();
        let range = |part: &[f64]| {
            part.iter().fold([part[0]; 2], |[low, high], &x| [x.min(low), x.max(high)])
        };
        wave.chunks(wave.len().div_ceil(64)).map(range).collect()
    }

    pub fn dimensions(&self) -> Dimensions {
        let height = self.heights.iter().copied().fold(0.0, f64::max);
        let length = Spread::of(&self.along()).deviation + 0.5;
        [height, length, Spread::of(&self.across()).count, self.wavelength()].map(log)
    }
}

pub(super) fn log(value: f64) -> f64 {
    value.max(f64::MIN_POSITIVE).ln()
}

/// The lowest and the highest value, with the baseline among them.
pub(super) fn extremes(wave: &[f64]) -> (f64, f64) {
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
