//! How much flux an event leaks: a size that adds up, however many defects it holds.
//!
//! A peak's height doesn't add up: six breaks round a rope are no higher than one. The area under the
//! signal, summed over all channels, does. It is taken in the band that suits a single defect, where
//! drift and shaking are gone.

use std::f64::consts::FRAC_2_SQRT_PI;
use std::ops::Range;

use cordscan_signal::condition::Channel;
use cordscan_signal::detect::{Scan, band};
use cordscan_signal::features::Spread;
use cordscan_signal::{median_of, noise_level};

use super::steps::Steps;
use crate::chain::{ConditionedTile, Event};

/// A channel has a part in an event if it reaches this many deviations, which its noise seldom does.
const TAKES_PART: f64 = 3.5;
/// A step may read this many times as high in one channel, which has one more of its cords under it.
const UNEVEN_STEP: f64 = 2.0;

/// An event in the band that suits a single defect.
pub(crate) struct Leakage<'a> {
    event: &'a Event<'a>,
    scale: u8,
    /// Each channel's, with the event's surroundings.
    bands: Vec<Vec<f64>>,
}

/// A channel's usual noise in a tile.
pub(crate) struct UsualNoise {
    /// From sample to sample.
    white: f64,
    /// In the band.
    band: f64,
}

impl UsualNoise {
    /// For each channel. That of a dead one is 0.
    pub fn of(tile: &ConditionedTile, scan: &Scan, scale: u8) -> Vec<Self> {
        let of_channel = |(at, channel): (usize, &Channel)| Self {
            white: channel.noise,
            band: scan.noise(at, scale, tile.core.clone()).map_or(0.0, |it| it.usual),
        };
        tile.conditioned.channels().iter().enumerate().map(of_channel).collect()
    }
}

impl<'a> Leakage<'a> {
    /// `None` if the recording is too short for that scale.
    pub fn of(event: &'a Event<'a>, scale: u8) -> Option<Self> {
        let bands = event.surroundings.iter().map(|channel| band(channel, scale));
        Some(Self { event, scale, bands: bands.collect::<Option<_>>()? })
    }

    /// Its samples with the filter's reach, and how many times the usual their noise is. `None` if the recording
    /// ends within them.
    fn with_noise(&self, usual: &[UsualNoise]) -> Option<(Range<usize>, f64)> {
        let (Event { inside, surroundings, .. }, reach) = (self.event, 2 << self.scale);
        let inside = inside.start.checked_sub(reach)?..inside.end + reach;
        (inside.end <= surroundings[0].len()).then_some(())?;
        // Only interference raises the white noise, and it does so in all channels. Whatever else is loud
        // nearby may be more damage, and is no reason to take the event for noise.
        let some = surroundings.iter().zip(usual).step_by(usual.len() / 4 + 1);
        let rise =
            |(own, usual): (&&[f64], &UsualNoise)| noise_level(&own[inside.clone()]) / usual.white;
        let burst = median_of(some.filter(|it| it.1.white > 0.0).map(rise)).max(1.0);
        Some((inside, burst))
    }

    /// Each channel's area, in the recording's unit times samples. `None` if the recording ends within the
    /// event, so that part of it is unseen.
    pub fn sizes(&self, usual: &[UsualNoise]) -> Option<Vec<f64>> {
        let (inside, burst) = self.with_noise(usual)?;
        let size = |(band, usual): (&Vec<f64>, &UsualNoise)| {
            let own = &band[inside.clone()];
            let takes_part = own.iter().any(|x| x.abs() > TAKES_PART * usual.band);
            if takes_part { area(own, burst * usual.band) } else { 0.0 }
        };
        Some(self.bands.iter().zip(usual).map(size).collect())
    }

    /// The length of what stands out from the noise, as a [dimension](crate::Dimensions). `None` if nothing does, or
    /// if the recording ends within the event.
    pub fn length(&self, usual: &[UsualNoise]) -> Option<f64> {
        let (inside, burst) = self.with_noise(usual)?;
        let energy = |at: usize| {
            let each = self.bands.iter().zip(usual);
            each.map(|(band, usual)| {
                (band[at].abs() - TAKES_PART * burst * usual.band).max(0.0).powi(2)
            })
            .sum()
        };
        let spread = Spread::of(&Vec::from_iter(inside.map(energy)));
        (spread.count > 0.0).then(|| spread.deviation.ln())
    }

    /// The highest pulse that the channels a little to either side lack, as a share of the event's peak. A
    /// splice's steps run across the whole belt, so between them this is a cut.
    pub fn lone_pulse(&self) -> f64 {
        // The highest coefficient in each cell of about a lobe.
        let envelope = |band: &Vec<f64>| {
            let cells = band[self.event.inside.clone()].chunks(4 << self.scale);
            Vec::from_iter(cells.map(|cell| cell.iter().fold(0.0_f64, |most, x| most.max(x.abs()))))
        };
        let envelopes = Vec::from_iter(self.bands.iter().map(envelope));
        let aside = (envelopes.len() / 8).max(2);
        let lone = |(channel, own): (usize, &Vec<f64>)| {
            // Several on each side, as some lie between a step's cords. A step slants, so it comes sooner on one
            // side and later on the other, but an edge has only one side.
            let is_inner = (aside..envelopes.len().saturating_sub(aside)).contains(&channel);
            let beside = |by: usize| {
                let slant = if is_inner && by <= aside + 1 { 1 } else { 2 };
                [channel.wrapping_sub(by), channel + by].map(|at| Some((envelopes.get(at)?, slant)))
            };
            let sides = (aside..=3 * aside).step_by(aside / 2).flat_map(beside).flatten();
            let sides = Vec::from_iter(sides);
            let excess = |(cell, height): (usize, &f64)| {
                let near = sides.iter().flat_map(|&(side, slant)| {
                    &side[cell.saturating_sub(slant)..side.len().min(cell + slant + 1)]
                });
                height - UNEVEN_STEP * near.copied().reduce(f64::max).unwrap_or(*height)
            };
            own.iter().enumerate().map(excess).fold(0.0, f64::max)
        };
        let peak = envelopes.iter().flatten().copied().fold(f64::MIN_POSITIVE, f64::max);
        envelopes.iter().enumerate().map(lone).fold(0.0, f64::max) / peak
    }

    /// Whether a splice has a pulse of another shape than its steps give, as a cut beside one does.
    pub fn has_odd_pulse(&self, usual: &[UsualNoise]) -> bool {
        // A band holds nothing finer than its scale, and one wave of it is about eight of those.
        let (stride, wave) = ((1_usize << self.scale).div_ceil(2), 8 << self.scale);
        let Event { inside, surroundings, .. } = self.event;
        let steps = Steps {
            channels: self
                .bands
                .iter()
                .map(|it| it.iter().copied().step_by(stride).collect())
                .collect(),
            inside: inside.start / stride..inside.end.div_ceil(stride),
            reach: wave / stride,
        };
        steps.has_odd_pulse(|channel, point| {
            let (own, at) = (surroundings[channel], point * stride);
            let near = &own[at.saturating_sub(wave)..own.len().min(at + wave)];
            usual[channel].band * (noise_level(near) / usual[channel].white).max(1.0)
        })
    }
}

/// The sum of the values' sizes, less what noise of some deviation adds. That is taken from the small values,
/// in such a share that noise alone sums to 0, and a pulse loses little.
fn area(values: &[f64], noise: f64) -> f64 {
    let of_noise = |x: f64| {
        let deviations = x / noise.max(f64::MIN_POSITIVE);
        FRAC_2_SQRT_PI * noise * (-deviations * deviations / 2.0).exp()
    };
    values.iter().map(|&x| x.abs() - of_noise(x)).sum::<f64>().max(0.0)
}

/// The places across a belt at which some channels' sizes peak, each at least `rise` above the dip beside it.
pub(crate) fn peaks_across(sizes: &[f64], rise: f64) -> usize {
    let (mut peaks, mut is_rising, mut extreme) = (0, true, 0.0_f64);
    for &size in sizes.iter().chain(&[0.0]) {
        extreme = if is_rising { extreme.max(size) } else { extreme.min(size) };
        if (size - extreme).abs() > rise {
            (peaks, is_rising, extreme) = (peaks + usize::from(is_rising), !is_rising, size);
        }
    }
    peaks
}
