//! One level of the transform: a signal to its low and high halves, and back.
//!
//! A coefficient is c[k] = Σ f[j] x[2k + offset − j]. The inverse is the transpose of that. Both are
//! done on the even and the odd samples apart, so that every inner loop runs over neighbours.

use fearless_simd::{Level, dispatch};

use super::Boundary;

/// The outputs worked out at a time: few enough that their inputs stay in the first-level cache.
const RUN: usize = 256;
/// The most taps that a filter has on the even samples, or on the odd ones.
const MAX_HALF: usize = 15;

#[derive(Clone, Debug)]
pub(super) struct Step {
    /// For each pair of taps, last first: low-pass even and odd, then high-pass even and odd.
    taps: Vec<[f64; 4]>,
    boundary: Boundary,
}

impl Step {
    pub fn new(low_pass: &[f64], boundary: Boundary) -> Self {
        let last = low_pass.len() - 1;
        let pair =
            |t: usize| [low_pass[last - t], low_pass[last - t - 1], low_pass[t], -low_pass[t + 1]];
        Self { taps: (0..last).step_by(2).map(pair).collect(), boundary }
    }

    pub fn output_length(&self, input: usize) -> usize {
        match self.boundary {
            Boundary::Periodization => input.div_ceil(2),
            _ => input.div_ceil(2) + self.taps.len() - 1,
        }
    }

    /// How far before the signal's start the first coefficient reaches.
    fn lead(&self) -> usize {
        let half = self.taps.len();
        if self.boundary == Boundary::Periodization { half - 1 } else { 2 * half - 2 }
    }

    fn extended(&self, signal: &[f64], index: isize) -> f64 {
        let n = signal.len() as isize;
        let inside = match self.boundary {
            Boundary::Symmetric => index.rem_euclid(2 * n).min((-1 - index).rem_euclid(2 * n)),
            Boundary::Periodic => index.rem_euclid(n),
            // An odd length is made even by repeating the last sample.
            Boundary::Periodization => index.rem_euclid(n + n % 2).min(n - 1),
        };
        signal[inside as usize]
    }

    pub fn split(&self, signal: &[f64], low: &mut [f64], high: &mut [f64]) {
        let (mut even, mut odd) = ([0.0; RUN + MAX_HALF], [0.0; RUN + MAX_HALF]);
        for (run, (low, high)) in low.chunks_mut(RUN).zip(high.chunks_mut(RUN)).enumerate() {
            let first = (2 * run * RUN) as isize - self.lead() as isize;
            for k in 0..low.len() + self.taps.len() - 1 {
                let at = first + 2 * k as isize;
                [even[k], odd[k]] = match signal.get(at as usize..).and_then(<[f64]>::first_chunk) {
                    Some(&pair) => pair,
                    None => [self.extended(signal, at), self.extended(signal, at + 1)],
                };
            }
            filter(self.taps.iter().copied(), &even, &odd, low, high);
        }
    }

    pub fn join(&self, low: &[f64], high: &[f64], signal: &mut [f64]) {
        let (half, lead, length) = (self.taps.len(), self.lead(), signal.len());
        let (mut lows, mut highs) = ([0.0; RUN + MAX_HALF], [0.0; RUN + MAX_HALF]);
        let pairs = lead / 2..(lead + length).div_ceil(2);
        for first in pairs.clone().step_by(RUN) {
            let count = RUN.min(pairs.end - first);
            for k in 0..count + half - 1 {
                // Only periodization reaches past the ends of a band.
                let at = (first + k) as isize - (half - 1) as isize;
                let inside = (at as usize) < low.len();
                let at = if inside { at } else { at.rem_euclid(low.len() as isize) } as usize;
                (lows[k], highs[k]) = (low[at], high[at]);
            }
            let (mut even, mut odd) = ([0.0; RUN], [0.0; RUN]);
            let transposed = self.taps.iter().rev().map(|&[a, b, c, d]| [a, c, b, d]);
            filter(transposed, &lows, &highs, &mut even[..count], &mut odd[..count]);
            for k in 0..count {
                for (phase, value) in [even[k], odd[k]].into_iter().enumerate() {
                    if let Some(sample) =
                        signal.get_mut((2 * (first + k) + phase).wrapping_sub(lead))
                    {
                        *sample = value;
                    }
                }
            }
        }
    }
}

/// Adds two filters of two inputs to two outputs.
fn filter(
    taps: impl Iterator<Item = [f64; 4]>,
    x: &[f64],
    y: &[f64],
    u: &mut [f64],
    v: &mut [f64],
) {
    dispatch!(Level::new(), _simd => for (t, [a, b, c, d]) in taps.enumerate() {
        for ((u, v), (x, y)) in u.iter_mut().zip(v.iter_mut()).zip(x[t..].iter().zip(&y[t..])) {
            *u += a * x + b * y;
            *v += c * x + d * y;
        }
    });
}
