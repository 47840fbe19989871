//! Lists what stands out from the noise, scale by scale.

use rayon::prelude::*;

use super::level::{BURST_CELL, Level};
use super::{LEAST_THRESHOLD, bands};
use crate::condition::Channel;
use crate::medians::{median_of, medians_across};
use crate::scan::{greater, lesser, places, reduce, widest};

/// A peak down to this share of the threshold is part of an event beside it, though none by itself.
pub const SUPPORT: f64 = 0.7;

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
pub(super) struct Band {
    pub values: Vec<f64>,
    pub level: Level,
}

/// The peaks of some channels' bands, by scale and then by place. `numbers` are those channels'.
pub(super) fn find(banks: &[Vec<Band>], numbers: &[usize], bursts: &[f64]) -> Vec<Peak> {
    let scales = 0..banks.first().map_or(0, Vec::len);
    let at_scale = |scale: usize| {
        let bands: Vec<&Band> = banks.iter().map(|bank| &bank[scale]).collect();
        let snr = best_snr(&bands, scale, bursts);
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

pub(super) fn bank(channel: &Channel) -> Vec<Band> {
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

/// At each coefficient, the highest SNR of any channel or any three neighbours. One too low to be a
/// peak may read as less.
fn best_snr(bands: &[&Band], scale: usize, bursts: &[f64]) -> Vec<f64> {
    let length = bands[0].values.len();
    let quiet: Vec<f64> =
        (0..length).map(|at| bursts[(at << scale) / BURST_CELL].recip()).collect();
    let raise = |best: &mut [f64], values: &[f64], level: &Level| {
        let cells = best
            .chunks_mut(level.cell)
            .zip(values.chunks(level.cell).zip(quiet.chunks(level.cell)));
        let overall = level.overall.recip();
        widest(
            #[inline(always)]
            || {
                for ((best, (values, quiet)), local) in cells.zip(&level.cells) {
                    let local = local.recip();
                    if reduce([values], |[value]| value.abs(), 0.0, greater) * local
                        < SUPPORT * LEAST_THRESHOLD
                    {
                        continue;
                    }
                    for (best, (value, quiet)) in best.iter_mut().zip(values.iter().zip(quiet)) {
                        *best = greater(*best, value.abs() * lesser(local, quiet * overall));
                    }
                }
            },
        );
    };
    let shared = (scale >= CONTRAST_SCALE && bands.len() >= 8).then(|| shared_part(bands));
    let with_channel = |(mut best, mut sum): (Vec<f64>, Vec<f64>), first: usize| {
        raise(&mut best, &bands[first].values, &bands[first].level);
        if let Some([a, b, c]) = bands[first..].first_chunk() {
            // The sum has a level of its own, since neighbours may share their noise.
            let [u, v, w] = [a, b, c].map(|band| 1.0 / band.level.overall);
            let terms = a.values.iter().zip(&b.values).zip(&c.values);
            sum.clear();
            sum.extend(terms.map(|((a, b), c)| a * u + b * v + c * w));
            raise(&mut best, &sum, &Level::of(&sum, scale, 1.0));
            if let Some(shared) = &shared {
                let less = |(&sum, shared): (&f64, &f64)| {
                    if sum == 0.0 { 0.0 } else { sum - shared * (u + v + w) }
                };
                let contrast: Vec<f64> = sum.iter().zip(shared).map(less).collect();
                raise(&mut best, &contrast, &Level::of(&contrast, scale, 0.5));
            }
        }
        (best, sum)
    };
    let parts = (0..bands.len())
        .into_par_iter()
        .with_min_len(6.max(4096 / length))
        .fold(|| (vec![0.0; length], Vec::new()), with_channel)
        .map(|(best, _)| best);
    parts
        .reduce_with(|a, b| a.into_iter().zip(b).map(|(a, b)| greater(a, b)).collect())
        .unwrap_or_default()
}

/// What most channels have in common at each coefficient.
fn shared_part(bands: &[&Band]) -> Vec<f64> {
    let across = |at: usize| {
        median_of(bands.iter().map(|band| band.values[at]).filter(|&value| value != 0.0))
    };
    let rows: Vec<&[f64]> = bands.iter().map(|band| band.values.as_slice()).collect();
    // Where a channel has no coefficient, it has no say.
    let mut partial = vec![false; rows[0].len()];
    for row in &rows {
        let blind = places(row.len(), |run| row[run].iter().map(|&value| value == 0.0));
        blind.into_iter().for_each(|at| partial[at] = true);
    }
    let medians = medians_across(&rows).into_iter().zip(partial).enumerate();
    medians.map(|(at, (median, partial))| if partial { across(at) } else { median }).collect()
}

fn standing_out(bands: &[&Band], at: usize) -> (f64, Vec<usize>) {
    // Over the whole lobe, since a splice reaches each channel a little later than the one before.
    let size =
        |band: &&Band| band.values[at - 2..=at + 2].iter().map(|x| x.abs()).fold(0.0, greater);
    let with_snr = |band: &&Band| (size(band), size(band) / band.level.cells[at / band.level.cell]);
    let sizes: Vec<(f64, f64)> = bands.iter().map(with_snr).collect();
    let least = sizes.iter().map(|&(_, snr)| snr).fold(0.0, greater).min(5.0) * 0.8;
    let clear = (0..bands.len()).filter(|&index| sizes[index].1 >= least);
    let amplitude = clear.clone().map(|index| sizes[index].0).fold(0.0, greater);
    (amplitude, clear.filter(|&index| sizes[index].0 >= amplitude / 2.0).collect())
}
