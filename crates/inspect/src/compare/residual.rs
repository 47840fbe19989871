//! Finds new damage beside or on top of old, in what the base run doesn't explain of the new one.
//!
//! Each channel is fitted by least squares with its old signal, that signal's slope, and its neighbours'
//! signals. That allows for its gain, a small shift, and a head that has moved sideways.

use std::ops::Range;

use nalgebra::{DMatrix, DVector};

use super::map::{BASE, NEW};
use super::windows::Excerpt;

/// The cells of one lobe.
const LOBE: usize = 7;
/// A new pulse has this many times a cell's noise in energy. Noise alone gives about a twentieth of that.
const ABOVE_NOISE: f64 = 150.0;
/// It has this share of the old signal's height at its own place, and this much of the site's peak.
const OF_OWN: f64 = 0.3;
const OF_PEAK: f64 = 0.06;
/// If more of the energy than this share is unexplained, the runs don't repeat well enough to tell.
const REPEATS: f64 = 0.1;

/// `shifts` say how much later than two cells of the base run the new one is.
pub(super) fn has_new_pulse(
    runs: &[Excerpt; 2],
    site: Range<usize>,
    shifts: [(f64, f64); 2],
) -> bool {
    let [(first, from), (last, to)] = shifts;
    let shift =
        |cell: f64| from + (to - from) * ((cell - first) / (last - first).max(1.0)).clamp(0.0, 1.0);
    let (base, new) = (&runs[BASE].all, &runs[NEW].all);
    let lobes = |values: &DVector<f64>| {
        Vec::from_iter(
            values.as_slice().windows(LOBE).map(|lobe| lobe.iter().map(|x| x * x).sum::<f64>()),
        )
    };

    // For each channel: the energies of the explained and of the unexplained lobes, and the noise.
    let fit = |channel: usize| {
        let moved = |row: usize| (site.start + row) as f64 + shift((site.start + row) as f64);
        let later = DVector::from_fn(site.len(), |row, _| interpolate(&new[channel].1, moved(row)));
        let beside = |by: isize| {
            base.get(channel.wrapping_add_signed(by))
                .filter(|it| it.0.abs_diff(base[channel].0) <= 1)
        };
        let terms = DMatrix::from_fn(site.len(), 4, |row, term| {
            let (cell, own) = (site.start + row, &base[channel].1);
            match term {
                0 => own[cell + 1] - own[cell - 1],
                _ => beside(term as isize - 2).map_or(0.0, |it| it.1[cell]),
            }
        });
        // As much ridge as the noise, so that a term of noise alone isn't blown up to fit a pulse.
        let ridge = DMatrix::identity(4, 4) * base[channel].2 * site.len() as f64;
        let weights = (terms.tr_mul(&terms) + ridge).cholesky()?.solve(&terms.tr_mul(&later));
        let explained = &terms * &weights;
        let noise = new[channel].2 + base[channel].2 * weights.norm_squared();
        Some((lobes(&explained), lobes(&(later - explained)), noise))
    };
    let fits = Vec::from_iter((0..base.len()).filter_map(fit));
    let peak = fits.iter().flat_map(|fit| &fit.0).copied().fold(0.0, f64::max);
    let explained: f64 = fits.iter().flat_map(|fit| &fit.0).sum();
    let rest: f64 =
        fits.iter().flat_map(|fit| fit.1.iter().map(|energy| energy - LOBE as f64 * fit.2)).sum();
    let stands_out = |(explained, rest, noise): &(Vec<f64>, Vec<f64>, f64)| {
        let floor = ABOVE_NOISE * noise + OF_PEAK.powi(2) * peak;
        explained.iter().zip(rest).any(|(own, rest)| *rest > floor + OF_OWN.powi(2) * own)
    };
    rest < REPEATS * explained && fits.iter().any(stands_out)
}

fn interpolate(values: &[f64], at: f64) -> f64 {
    let first = (at as usize).min(values.len() - 2);
    values[first] + (values[first + 1] - values[first]) * (at - first as f64)
}
