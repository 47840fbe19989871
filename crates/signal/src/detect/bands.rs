//! A bank of band-pass filters an octave apart.
//!
//! Each is the difference of two nearly Gaussian blurs, so it is blind to offset and slope, and has no
//! ringing. Scale s keeps one coefficient in 2ˢ, and all scales together cost twice the first.

use super::SCALES;
use crate::condition::Channel;

/// A scale with fewer coefficients than this can't show its own noise.
const LEAST_COEFFICIENTS: usize = 48;
/// The coefficients at an end, or beside a long gap, that see too far past it.
const BLIND: usize = 4;

/// About the gain of each scale's filter for white noise.
pub(super) fn white_gain(scale: usize) -> f64 {
    0.243 * 0.5_f64.powf(scale as f64 / 2.0)
}

/// A channel's coefficients, scale by scale. They are exactly 0 where they mean nothing.
pub(super) fn of(channel: &Channel) -> Vec<Vec<f64>> {
    let mut bands = Vec::new();
    let mut level: Vec<f64> = channel.samples.iter().map(|x| x - channel.samples[0]).collect();
    while bands.len() < usize::from(SCALES) && level.len() >= LEAST_COEFFICIENTS {
        let scale = bands.len();
        let smooth = blur(&level, 1);
        let mut band = blur(&smooth, 2);
        band.iter_mut().zip(&smooth).for_each(|(wide, narrow)| *wide = narrow - *wide);

        let length = band.len();
        band[..BLIND].fill(0.0);
        band[length - BLIND..].fill(0.0);
        for gap in channel.bridged().filter(|gap| gap.len() >> scale >= 2) {
            band[(gap.start >> scale).saturating_sub(BLIND)
                ..length.min((gap.end >> scale) + BLIND)]
                .fill(0.0);
        }
        bands.push(band);
        level = smooth.into_iter().step_by(2).collect();
    }
    bands
}

/// The binomial filter (1, 4, 6, 4, 1)/16 with its taps `gap` apart, and mirrored ends.
fn blur(x: &[f64], gap: usize) -> Vec<f64> {
    let (n, reach) = (x.len(), 2 * gap);
    let weigh = |a: f64, b: f64, c: f64, d: f64, e: f64| (a + e + 4.0 * (b + d) + 6.0 * c) / 16.0;
    let at_an_end = |i: usize| {
        let tap = |k: usize| {
            let j = (i + k * gap).abs_diff(reach);
            x[j.min(2 * (n - 1) - j)]
        };
        weigh(tap(0), tap(1), tap(2), tap(3), tap(4))
    };
    let mut out: Vec<f64> = Vec::with_capacity(n);
    out.extend((0..reach).map(at_an_end));
    let inner = n - 2 * reach;
    let [a, b, c, d, e] = [0, 1, 2, 3, 4].map(|k| &x[k * gap..][..inner]);
    out.extend((0..inner).map(|i| weigh(a[i], b[i], c[i], d[i], e[i])));
    out.extend((n - reach..n).map(at_an_end));
    out
}
