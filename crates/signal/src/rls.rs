//! The recursive least squares adaptive filter.
//!
//! It follows Haykin (Adaptive Filter Theory), as a noise canceller after Widrow et al.
//! (Proceedings of the IEEE 63, 1975).

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x8};

use crate::Error;
use crate::error::{check, check_length, check_positive, check_samples};

/// How far the inverse correlation may grow past its start before the filter stops forgetting.
const MAX_GROWTH: f64 = 1e4;
/// The samples learned from at a time.
const RUN: usize = 1024;
const LANES: usize = 8;

type Lanes = [f64; LANES];

/// An RLS filter's settings.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct RlsParams {
    /// The reference samples that it combines, from 1 to 1,024. Default: 8.
    pub taps: usize,
    /// λ, from 0.5 to 1: it remembers about 1/(1 − λ) samples. Much below the default of 0.999, it
    /// follows the signal itself and distorts peaks.
    pub forgetting_factor: f64,
    /// δ: the inverse correlation starts at I/δ. Keep it well below the reference's variance.
    /// Default: 0.01.
    pub regularization: f64,
}

impl Default for RlsParams {
    fn default() -> Self {
        Self { taps: 8, forgetting_factor: 0.999, regularization: 0.01 }
    }
}

/// Cancels the part of a signal that a reference predicts. It keeps its state from block to block.
///
/// Without excitation, the textbook filter's inverse correlation grows as λ⁻ⁿ until it overflows.
/// This one stops forgetting before then, so it stays finite and recovers.
#[derive(Clone, Debug)]
pub struct Rls {
    params: RlsParams,
    /// These three have a value for each tap, and zeros up to a whole number of vectors.
    weights: Vec<Lanes>,
    /// P × the latest reference samples.
    gain: Vec<Lanes>,
    /// P, row after row.
    inverse: Vec<Lanes>,
    /// The latest reference samples, newest first.
    history: Vec<f64>,
}

impl Rls {
    /// A filter with weights of 0.
    pub fn new(params: RlsParams) -> Result<Self, Error> {
        let RlsParams { taps, forgetting_factor: lambda, regularization } = params;
        check("taps", taps as f64, (1..=1024).contains(&taps), "from 1 to 1024")?;
        check("forgetting_factor", lambda, (0.5..=1.0).contains(&lambda), "from 0.5 to 1")?;
        check_positive("regularization", regularization)?;
        check("regularization", regularization, regularization >= 1e-100, "at least 1e-100")?;
        let width = taps.div_ceil(LANES);
        let zeros = |vectors: usize| vec![[0.0; LANES]; vectors];
        let mut filter = Self {
            params,
            weights: zeros(width),
            gain: zeros(width),
            inverse: zeros(width * width * LANES),
            history: vec![0.0; width * LANES],
        };
        restart(&mut filter.inverse, params);
        Ok(filter)
    }

    /// The weights, for the newest reference sample first.
    pub fn weights(&self) -> &[f64] {
        &self.weights.as_flattened()[..self.params.taps]
    }

    /// `desired` less what `reference` predicted of it, before each sample was learned from.
    pub fn cancel(&mut self, desired: &[f64], reference: &[f64]) -> Result<Vec<f64>, Error> {
        self.cancel_at(Level::new(), desired, reference)
    }

    fn cancel_at(
        &mut self,
        level: Level,
        desired: &[f64],
        reference: &[f64],
    ) -> Result<Vec<f64>, Error> {
        check_length("reference samples", desired.len(), reference.len())?;
        if !desired.is_empty() {
            check_samples(desired)?;
            check_samples(reference)?;
        }
        let (mut errors, width) = (desired.to_vec(), self.weights.len());
        for (samples, reference) in errors.chunks_mut(RUN).zip(reference.chunks(RUN)) {
            self.history.splice(..0, reference.iter().rev().copied());
            // The usual width is spelt out, so that its loops are compiled away.
            dispatch!(level, simd => match width {
                1 => self.learn(simd, 1, samples),
                _ => self.learn(simd, width, samples),
            });
            self.history.truncate(width * LANES);
        }
        Ok(errors)
    }

    /// Replaces desired samples by their errors. Their reference samples head the history.
    #[inline(always)]
    fn learn<S: Simd>(&mut self, simd: S, width: usize, samples: &mut [f64]) {
        let RlsParams { taps, forgetting_factor: lambda, regularization } = self.params;
        let (weights, gain) = (&mut self.weights[..width], &mut self.gain[..width]);
        let (inverse, zero) = (&mut self.inverse[..width * width * LANES], f64x8::splat(simd, 0.0));
        let windows = self.history.windows(width * LANES).rev().skip(1);
        for (sample, x) in samples.iter_mut().zip(windows) {
            let (mut predicted, mut leverage) = (zero, zero);
            for k in 0..width {
                // P is symmetric, so its rows serve as columns and no sum runs across a vector.
                let mut sums = [zero; 2];
                for row in 0..width * LANES {
                    let p = f64x8::load_array(simd, inverse[row * width + k]);
                    sums[row % 2] = p.mul_add(x[row], sums[row % 2]);
                }
                let (g, x) = (sums[0] + sums[1], f64x8::from_slice(simd, &x[k * LANES..][..LANES]));
                gain[k] = g.to_array();
                predicted += x * f64x8::load_array(simd, weights[k]);
                leverage += x * g;
            }
            *sample -= predicted.reduce_sum();
            let leverage = leverage.reduce_sum();
            if leverage < 0.0 || !leverage.is_finite() {
                // Rounding has cost P its positive definiteness.
                restart(inverse, self.params);
                continue;
            }
            let diagonal =
                (0..width * LANES).map(|row| inverse[row * width + row / LANES][row % LANES]);
            let forgets = diagonal.sum::<f64>() * regularization < MAX_GROWTH * taps as f64;
            let (share, growth) =
                (1.0 / (lambda + leverage), if forgets { 1.0 / lambda } else { 1.0 });
            for k in 0..width {
                let g = f64x8::load_array(simd, gain[k]);
                weights[k] =
                    g.mul_add(share * *sample, f64x8::load_array(simd, weights[k])).to_array();
                for (row, &h) in gain.as_flattened().iter().enumerate() {
                    let p = &mut inverse[row * width + k];
                    // The gains are multiplied first, which keeps P exactly symmetric.
                    *p = (g * h)
                        .mul_add(-share * growth, f64x8::load_array(simd, *p) * growth)
                        .to_array();
                }
            }
        }
    }
}

fn restart(inverse: &mut [Lanes], params: RlsParams) {
    let inverse = inverse.as_flattened_mut();
    inverse.fill(0.0);
    let diagonal = inverse.iter_mut().step_by(params.taps.next_multiple_of(LANES) + 1);
    diagonal.take(params.taps).for_each(|p| *p = 1.0 / params.regularization);
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The textbook's recursion.
    fn plain(params: RlsParams, desired: &[f64], reference: &[f64]) -> Vec<f64> {
        let RlsParams { taps, forgetting_factor: lambda, regularization } = params;
        let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
        let mut p: Vec<Vec<f64>> = (0..taps)
            .map(|i| (0..taps).map(|j| f64::from(i == j) / regularization).collect())
            .collect();
        let (mut weights, mut x) = (vec![0.0; taps], vec![0.0; taps]);
        let step = |(&desired, &newest): (&f64, &f64)| {
            x.rotate_right(1);
            x[0] = newest;
            let (error, gain) =
                (desired - dot(&weights, &x), Vec::from_iter(p.iter().map(|row| dot(row, &x))));
            let share = 1.0 / (lambda + dot(&gain, &x));
            for ((weight, row), g) in weights.iter_mut().zip(&mut p).zip(&gain) {
                *weight += g * share * error;
                row.iter_mut().zip(&gain).for_each(|(p, h)| *p = (*p - g * h * share) / lambda);
            }
            error
        };
        desired.iter().zip(reference).map(step).collect()
    }

    #[test]
    fn every_instruction_set_follows_the_plain_recursion_at_any_number_of_taps() {
        let wave = |a: f64| Vec::from_iter((0..RUN + 99).map(|i| (a * (i * i) as f64).sin()));
        let (desired, reference) = (wave(0.3), wave(0.7));
        for taps in [1, 3, 8, 9, 16, 21] {
            let params = RlsParams { taps, ..RlsParams::default() };
            let expected = plain(params, &desired, &reference);
            for level in crate::test_levels() {
                let errors =
                    Rls::new(params).unwrap().cancel_at(level, &desired, &reference).unwrap();
                assert!(
                    errors.iter().zip(&expected).all(|(a, b)| (a - b).abs() < 1e-9),
                    "{taps} taps"
                );
            }
        }
    }
}
