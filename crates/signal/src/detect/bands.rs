//! A bank of band-pass filters an octave apart.
//!
//! Each is the difference of two nearly Gaussian blurs, so it is blind to offset and slope, and has no
//! ringing. Scale s keeps one coefficient in 2ˢ, and all scales together cost twice the first.
//!
//! This is Burt and Adelson's Laplacian pyramid (IEEE Transactions on Communications 31, 1983).

use super::SCALES;
use crate::condition::Channel;
use crate::scan::widest;

/// A scale with fewer coefficients than this can't show its own noise.
const LEAST_COEFFICIENTS: usize = 48;
/// The coefficients at an end, or beside a long gap, that see too far past it.
pub const BLIND: usize = 4;

/// One scale's coefficients at every sample, not only at one in 2ˢ. `None` if the signal is too
/// short for that scale.
pub fn band(signal: &[f64], scale: u8) -> Option<Vec<f64>> {
    (scale < SCALES && signal.len() > 8 << scale).then_some(())?;
    let (mut smooth, mut next) = (signal.to_vec(), Vec::new());
    for finer in 0..=scale {
        blur(&smooth, 1 << finer, |_, blurred| blurred, &mut next);
        std::mem::swap(&mut smooth, &mut next);
    }
    blur(&smooth, 2 << scale, |narrow, wide| narrow - wide, &mut next);
    Some(next)
}

/// About the gain of each scale's filter for white noise.
pub fn white_gain(scale: usize) -> f64 {
    0.243 * 0.5_f64.powf(scale as f64 / 2.0)
}

/// A channel's coefficients, scale by scale. They are exactly 0 where they mean nothing.
pub(super) fn of(channel: &Channel) -> Vec<Vec<f64>> {
    let mut bands = Vec::new();
    let mut level: Vec<f64> = channel.samples.iter().map(|x| x - channel.samples[0]).collect();
    let mut smooth = Vec::new();
    while bands.len() < usize::from(SCALES) && level.len() >= LEAST_COEFFICIENTS {
        let (scale, mut band) = (bands.len(), Vec::new());
        blur(&level, 1, |_, blurred| blurred, &mut smooth);
        blur(&smooth, 2, |narrow, wide| narrow - wide, &mut band);

        let length = band.len();
        band[..BLIND].fill(0.0);
        band[length - BLIND..].fill(0.0);
        for gap in channel.bridged().filter(|gap| gap.len() >> scale >= 2) {
            band[(gap.start >> scale).saturating_sub(BLIND)
                ..length.min((gap.end >> scale) + BLIND)]
                .fill(0.0);
        }
        bands.push(band);
        let (pairs, odd) = smooth.as_chunks::<2>();
        level.clear();
        level.extend(pairs.iter().map(|pair| pair[0]).chain(odd.first().copied()));
    }
    bands
}

/// The binomial filter (1, 4, 6, 4, 1)/16 with its taps `gap` apart, and mirrored ends. `out` gets
/// what `then` makes of each value and its blur.
fn blur(x: &[f64], gap: usize, then: impl Fn(f64, f64) -> f64, out: &mut Vec<f64>) {
    let (n, reach) = (x.len(), 2 * gap);
    let weigh =
        |a: f64, b: f64, c: f64, d: f64, e: f64| then(c, (a + e + 4.0 * (b + d) + 6.0 * c) / 16.0);
    let at_an_end = |i: usize| {
        let tap = |k: usize| {
            let j = (i + k * gap).abs_diff(reach);
            x[j.min(2 * (n - 1) - j)]
        };
        weigh(tap(0), tap(1), tap(2), tap(3), tap(4))
    };
    out.clear();
    out.reserve(n);
    out.extend((0..reach).map(at_an_end));
    let inner = n - 2 * reach;
    let [a, b, c, d, e] = [0, 1, 2, 3, 4].map(|k| &x[k * gap..][..inner]);
    let taps = a.iter().zip(b).zip(c).zip(d).zip(e);
    widest(
        #[inline(always)]
        || out.extend(taps.map(|((((a, b), c), d), e)| weigh(*a, *b, *c, *d, *e))),
    );
    out.extend((n - reach..n).map(at_an_end));
}
