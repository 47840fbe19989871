//! Lists what stands out from the noise, scale by scale.

use rayon::prelude::*;

use super::level::{self, BURST_CELL, Level};
use super::{LEAST_THRESHOLD, bands};
use crate::condition::{Channel, Conditioned};
use crate::noise::median_of;

/// A peak down to this share of the threshold is part of an event beside it, though none by itself.
pub(super) const SUPPORT: f64 = 0.7;

/// From this scale on, shaking and drift move all channels together, so neighbours are also measured
/// against the rest.
const CONTRAST_SCALE: usize = 3;

/// More coefficients than lie between the lobes of one pulse.
const RIDGE_STEP: usize = 4;

/// A place where some channel, or three neighbours together, stands out at one scale.
#[derive(Clone, Debug, PartialEq)]
pub struct Peak {
    /// The sample.
    pub at: usize,
    /// The scale.
    pub scale: u8,
    /// The coefficient over the local noise level.
    pub snr: f64,
    /// The largest coefficient of any channel that stands out, in the signal's unit.
    pub amplitude: f64,
    /// The channels that stand out, with at least half of that amplitude; ascending.
    pub channels: Vec<usize>,
}

/// One channel at one scale.
struct Band {
    values: Vec<f64>,
    level: Level,
}

/// All peaks that any [`Detector`](super::Detector) could use, by scale and then by place. Runs on
/// rayon's threads.
pub fn peaks(conditioned: &Conditioned) -> Vec<Peak> {
    let (numbers, live): (Vec<usize>, Vec<&Channel>) =
        conditioned.channels().iter().enumerate().filter(|(_, c)| c.noise > 0.0).unzip();
    let (banks, roughness): (Vec<_>, Vec<_>) =
        live.par_iter().map(|channel| (bank(channel), level::roughness(channel))).unzip();
    let bursts = level::bursts(&roughness);
    let scales = 0..banks.first().map_or(0, Vec::len);
    let at_scale = |scale: usize| {
        let bands: Vec<&Band> = banks.iter().map(|bank| &bank[scale]).collect();
        let snr = best_snr(&bands, scale, &bursts);
        // A ridge that slants across the channels has few summits, so it is also marked along its way.
        let mut since_peak = 0;
        let is_peak = |&at: &usize| {
            since_peak = if snr[at] < SUPPORT * LEAST_THRESHOLD { 0 } else { since_peak + 1 };
            let summit = snr[at] > snr[at - 1] && snr[at] >= snr[at + 1];
            let marked = since_peak > RIDGE_STEP || (since_peak > 0 && summit);
            since_peak *= usize::from(!marked);
            marked
        };
        let describe = |at: usize| {
            let (amplitude, channels) = standing_out(&bands, at);
            let channels = channels.into_iter().map(|index| numbers[index]).collect();
            Peak { at: at << scale, scale: scale as u8, snr: snr[at], amplitude, channels }
        };
        (2..snr.len() - 2).filter(is_peak).map(describe).collect::<Vec<_>>()
    };
    scales.into_par_iter().flat_map_iter(at_scale).collect()
}

fn bank(channel: &Channel) -> Vec<Band> {
    // The quietest finer scale shows the white noise, and no coarser one can have much less.
    let mut white = f64::INFINITY;
    let band = |(scale, values): (usize, Vec<f64>)| {
        let least = if scale == 0 { 0.0 } else { 0.7 * white };
        let level = Level::of(
            &values,
            scale,
            least.max(channel.noise_floor).max(1e-3 * channel.noise) * bands::white_gain(scale),
        );
        white = white.min(level.overall / bands::white_gain(scale));
        Band { values, level }
    };
    bands::of(channel).into_iter().enumerate().map(band).collect()
}

/// At each coefficient, the highest SNR of any channel or any three neighbours.
fn best_snr(bands: &[&Band], scale: usize, bursts: &[f64]) -> Vec<f64> {
    let length = bands[0].values.len();
    let raise = |best: &mut [f64], values: &[f64], level: &Level| {
        let cells = best.chunks_mut(level.cell).zip(values.chunks(level.cell)).zip(&level.cells);
        for (cell, ((best, values), &local)) in cells.enumerate() {
            let run = (BURST_CELL >> scale).max(1);
            for (part, (best, values)) in best.chunks_mut(run).zip(values.chunks(run)).enumerate() {
                let burst = bursts[((cell * level.cell + part * run) << scale) / BURST_CELL];
                let inverse = 1.0 / local.max(burst * level.overall);
                for (best, value) in best.iter_mut().zip(values) {
                    let snr = value.abs() * inverse;
                    *best = if snr > *best { snr } else { *best };
                }
            }
        }
    };
    let shared = (scale >= CONTRAST_SCALE && bands.len() >= 8).then(|| shared_part(bands));
    let with_channel = |mut best: Vec<f64>, first: usize| {
        raise(&mut best, &bands[first].values, &bands[first].level);
        if let Some([a, b, c]) = bands[first..].first_chunk() {
            // The sum has a level of its own, since neighbours may share their noise.
            let [u, v, w] = [a, b, c].map(|band| 1.0 / band.level.overall);
            let terms = a.values.iter().zip(&b.values).zip(&c.values);
            let sum: Vec<f64> = terms.map(|((a, b), c)| a * u + b * v + c * w).collect();
            raise(&mut best, &sum, &Level::of(&sum, scale, 1.0));
            if let Some(shared) = &shared {
                let less = |(&sum, shared): (&f64, &f64)| {
                    if sum == 0.0 { 0.0 } else { sum - shared * (u + v + w) }
                };
                let contrast: Vec<f64> = sum.iter().zip(shared).map(less).collect();
                raise(&mut best, &contrast, &Level::of(&contrast, scale, 0.5));
            }
        }
        best
    };
    let parts =
        (0..bands.len()).into_par_iter().with_min_len(4).fold(|| vec![0.0; length], with_channel);
    parts
        .reduce_with(|a, b| a.into_iter().zip(b).map(|(a, b)| a.max(b)).collect())
        .unwrap_or_default()
}

/// What most channels have in common at each coefficient.
fn shared_part(bands: &[&Band]) -> Vec<f64> {
    let across = |at: usize| {
        median_of(bands.iter().map(|band| band.values[at]).filter(|&value| value != 0.0))
    };
    (0..bands[0].values.len()).map(across).collect()
}

fn standing_out(bands: &[&Band], at: usize) -> (f64, Vec<usize>) {
    // Over the whole lobe, since a splice reaches each channel a little later than the one before.
    let size = |index: usize| {
        bands[index].values[at - 2..=at + 2]
            .iter()
            .fold(0.0, |most: f64, value| most.max(value.abs()))
    };
    let snr = |index: usize| size(index) / bands[index].level.cells[at / bands[index].level.cell];
    let least = (0..bands.len()).map(snr).fold(0.0, f64::max).min(5.0) * 0.8;
    let clear = (0..bands.len()).filter(|&index| snr(index) >= least);
    let amplitude = clear.clone().map(size).fold(0.0, f64::max);
    (amplitude, clear.filter(|&index| size(index) >= amplitude / 2.0).collect())
}
