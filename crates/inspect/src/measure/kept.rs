//! The signal around a finding, to be looked at and compared once the recording is gone.

use serde::Serialize;

use crate::chain::Event;

/// So many channels on either side of a finding's own, as a head may move sideways between runs.
const BESIDE: usize = 2;
/// It reaches this far past a finding's ends, in lags: about two waves.
const MARGIN_LAGS: f64 = 14.0;
/// Past so many values, neighbouring samples are averaged, as long as so many are left in a lag.
const MOST_VALUES: usize = 1 << 14;
const SAMPLES_PER_LAG: f64 = 4.0;

/// Some channels around a finding, without drift, hum and steady waves, but with their noise.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct KeptSignal {
    /// The lowest coordinate, which is that of the first sample.
    pub start: f64,
    /// From one sample to the next.
    pub step: f64,
    /// The lag at which its autocorrelation is one half, in the axis's unit: about a sixth of a wave.
    pub lag: f64,
    /// The channels, from 0 and rising.
    pub channels: Vec<usize>,
    /// What a sample of 1 is, in the recording's unit.
    pub unit: f64,
    /// Each channel's samples.
    pub samples: Vec<Vec<i16>>,
}

impl KeptSignal {
    /// `lag` is in samples.
    pub(crate) fn of(event: &Event, lag: f64) -> Self {
        let Event { surroundings, inside, place, step, direction, .. } = event;
        let is_near =
            |at: &usize| event.detected.channels.iter().any(|own| own.abs_diff(*at) <= BESIDE);
        let channels = Vec::from_iter((0..surroundings.len()).filter(is_near));
        let margin = (MARGIN_LAGS * lag) as usize;
        let kept =
            inside.start.saturating_sub(margin)..surroundings[0].len().min(inside.end + margin);
        let averaged = (channels.len() * kept.len())
            .div_ceil(MOST_VALUES)
            .min((lag / SAMPLES_PER_LAG) as usize)
            .max(1);

        let waves = || channels.iter().map(|&at| &surroundings[at][kept.clone()]);
        let unit = unit_for(waves().flatten());
        let mean =
            |part: &[f64]| (part.iter().sum::<f64>() / averaged as f64 / unit).round() as i16;
        let (before, samples) = if *direction > 0.0 {
            let rising = |wave: &[f64]| wave.chunks_exact(averaged).map(mean).collect();
            ((inside.start - kept.start) as f64, waves().map(rising).collect())
        } else {
            let falling = |wave: &[f64]| wave.rchunks_exact(averaged).map(mean).collect();
            // Its place then starts a step before its last sample.
            ((kept.end - inside.end) as f64 - 1.0, waves().map(falling).collect())
        };
        Self {
            start: place.along.start + step * ((averaged - 1) as f64 / 2.0 - before),
            step: step * averaged as f64,
            lag: lag * step,
            channels,
            unit,
            samples,
        }
    }
}

/// The unit in which the largest of some values just fits in 16 bits.
pub(crate) fn unit_for<'a>(values: impl Iterator<Item = &'a f64>) -> f64 {
    values.fold(1e-300, |peak: f64, x| peak.max(x.abs())) / f64::from(i16::MAX)
}
