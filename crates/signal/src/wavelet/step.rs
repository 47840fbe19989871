//! One level of the transform: a signal to its low and high halves, and back.
//!
//! A coefficient is c[k] = Σ f[j] x[2k + offset − j]. The inverse is the transpose of that. Both are
//! done on the even and the odd samples apart, so that every inner loop runs over neighbours.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x8};

/// How a signal is continued past its ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "lowercase"))]
pub enum Boundary {
    /// Mirrored, with the end sample repeated.
    Symmetric,
    /// Wrapped around.
    Periodic,
    /// Wrapped around, with no more coefficients than needed. At even lengths it keeps energy.
    Periodization,
}

/// The outputs worked out at a time: few enough that their inputs stay in the first-level cache.
const RUN: usize = 512;
/// The outputs that are summed in registers.
const GROUP: usize = 16;
/// No filter has more taps on the even samples, or on the odd ones.
const MAX_HALF: usize = 16;

type Group<S> = [f64x8<S>; 2];

#[derive(Clone, Debug)]
pub(super) struct Step {
    /// For each pair of taps, last first: low-pass even and odd, then high-pass even and odd.
    taps: Vec<[f64; 4]>,
    /// The same for the inverse.
    transposed: Vec<[f64; 4]>,
    boundary: Boundary,
}

impl Step {
    pub fn new(low_pass: &[f64], boundary: Boundary) -> Self {
        let last = low_pass.len() - 1;
        let pair =
            |t: usize| [low_pass[last - t], low_pass[last - t - 1], low_pass[t], -low_pass[t + 1]];
        let taps: Vec<_> = (0..last).step_by(2).map(pair).collect();
        let transposed = taps.iter().rev().map(|&[a, b, c, d]| [a, c, b, d]).collect();
        Self { taps, transposed, boundary }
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
            _ if (0..n).contains(&index) => index,
            Boundary::Symmetric => index.rem_euclid(2 * n).min((-1 - index).rem_euclid(2 * n)),
            Boundary::Periodic => index.rem_euclid(n),
            // An odd length is made even by repeating the last sample.
            Boundary::Periodization => index.rem_euclid(n + n % 2).min(n - 1),
        };
        signal[inside as usize]
    }

    pub fn split(&self, level: Level, signal: &[f64], low: &mut [f64], high: &mut [f64]) {
        let [mut even, mut odd] = [[0.0; RUN + MAX_HALF + 8]; 2];
        dispatch!(level, simd => for (run, (low, high)) in low.chunks_mut(RUN).zip(high.chunks_mut(RUN)).enumerate() {
            let first = (2 * run * RUN) as isize - self.lead() as isize;
            let pairs = low.len() + self.taps.len() - 1;
            // Eight pairs at a time where they lie within the signal, and the others one by one.
            let inside = (1 - first).max(0) as usize / 2;
            let samples = signal.get((first + 2 * inside as isize) as usize..).unwrap_or_default();
            let slots = even[inside..].chunks_exact_mut(8).zip(odd[inside..].chunks_exact_mut(8));
            let mut done = inside;
            for ((even, odd), samples) in slots.zip(samples.chunks_exact(16)) {
                let (a, b) = (f64x8::from_slice(simd, &samples[..8]), f64x8::from_slice(simd, &samples[8..]));
                let (a, b) = a.deinterleave(b);
                a.store_slice(even);
                b.store_slice(odd);
                done += 8;
            }
            for k in (0..inside).chain(done..pairs) {
                let at = first + 2 * k as isize;
                (even[k], odd[k]) = (self.extended(signal, at), self.extended(signal, at + 1));
            }
            for (group, (low, high)) in low.chunks_mut(GROUP).zip(high.chunks_mut(GROUP)).enumerate() {
                let [u, v] = filter(simd, &self.taps, &even[group * GROUP..], &odd[group * GROUP..]);
                store(u, low);
                store(v, high);
            }
        });
    }

    pub fn join(&self, level: Level, low: &[f64], high: &[f64], signal: &mut [f64]) {
        let (reach, lead) = (self.taps.len() - 1, self.lead());
        // Samples come in pairs, and the signal may start at the second of one.
        let (head, body) = signal.split_at_mut(lead % 2);
        if let [sample] = head {
            let [x, y] =
                [low, high].map(|band| wrapped(band, (lead / 2) as isize - reach as isize));
            *sample = dispatch!(level, simd => filter(simd, &self.transposed, &x, &y)[1][0][0]);
        }
        dispatch!(level, simd => for (group, samples) in body.chunks_mut(2 * GROUP).enumerate() {
            let first = (lead.div_ceil(2) + group * GROUP) as isize - reach as isize;
            let [even, odd] = match low.get(first as usize..).filter(|rest| rest.len() >= GROUP + reach) {
                Some(low) => filter(simd, &self.transposed, low, &high[first as usize..]),
                None => filter(simd, &self.transposed, &wrapped(low, first), &wrapped(high, first)),
            };
            for (k, samples) in samples.chunks_mut(GROUP).enumerate() {
                store(even[k].interleave(odd[k]).into(), samples);
            }
        });
    }
}

/// One group's input, from index `first` on. Only periodization uses what lies past a band's ends.
fn wrapped(band: &[f64], first: isize) -> [f64; GROUP + MAX_HALF] {
    let later = &band[first.rem_euclid(band.len() as isize) as usize..];
    let mut values = later.iter().chain(band.iter().cycle());
    std::array::from_fn(|_| values.next().copied().unwrap_or_default())
}

/// A group of each of the two outputs of a filter with two inputs.
#[inline(always)]
fn filter<S: Simd>(simd: S, taps: &[[f64; 4]], x: &[f64], y: &[f64]) -> [Group<S>; 2] {
    let mut sums = [[f64x8::splat(simd, 0.0); 2]; 2];
    for (tap, inputs) in taps.iter().zip(x.windows(GROUP).zip(y.windows(GROUP))) {
        for (side, input) in [inputs.0, inputs.1].into_iter().enumerate() {
            for k in 0..2 {
                let values = f64x8::from_slice(simd, &input[8 * k..][..8]);
                sums[0][k] = values.mul_add(tap[side], sums[0][k]);
                sums[1][k] = values.mul_add(tap[2 + side], sums[1][k]);
            }
        }
    }
    sums
}

/// Writes as much of a group as there is room for.
#[inline(always)]
fn store<S: Simd>(group: Group<S>, out: &mut [f64]) {
    if out.len() == GROUP {
        group[0].store_slice(&mut out[..8]);
        group[1].store_slice(&mut out[8..]);
    } else {
        out.copy_from_slice(
            &[group[0].to_array(), group[1].to_array()].as_flattened()[..out.len()],
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Wavelet;

    #[test]
    fn every_instruction_set_gives_the_plain_sum_and_inverts_it() {
        let low_pass = Wavelet::Coiflet(5).low_pass().unwrap();
        let signal: Vec<f64> = (0..1301).map(|i| f64::from(i * i % 89)).collect();
        for boundary in [Boundary::Symmetric, Boundary::Periodization] {
            let step = Step::new(low_pass, boundary);
            for level in crate::test_levels() {
                let [mut low, mut high] =
                    [0, 1].map(|_| vec![0.0; step.output_length(signal.len())]);
                step.split(level, &signal, &mut low, &mut high);
                for (k, value) in low.iter().enumerate() {
                    let samples = ((2 * k) as isize - step.lead() as isize..)
                        .map(|at| step.extended(&signal, at));
                    let plain: f64 = low_pass.iter().rev().zip(samples).map(|(f, x)| f * x).sum();
                    assert!((value - plain).abs() < 1e-10);
                }
                let mut back = vec![0.0; signal.len()];
                step.join(level, &low, &high, &mut back);
                assert!(signal.iter().zip(back).all(|(a, b)| (a - b).abs() < 1e-9));
            }
        }
    }
}
