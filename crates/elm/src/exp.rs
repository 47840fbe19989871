//! The exponential function of many values at once.

use cordscan_core::simd::decay_parts;
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

/// The values worked on at a time.
const RUN: usize = 128;

/// Replaces each z by `outer`(z, e^`inner`(z)). Below an exponent of −708 that is 0, and from 709 on
/// it grows no more.
#[inline(always)]
pub(crate) fn map_exp(
    level: Level,
    values: &mut [f64],
    inner: impl Fn(f64) -> f64,
    outer: impl Fn(f64, f64) -> f64,
) {
    let mut run = [0.0; RUN];
    dispatch!(level, simd => for values in values.chunks_mut(RUN) {
        run.iter_mut().zip(&*values).for_each(|(x, &z)| *x = -inner(z));
        decay(simd, &mut run, values.len());
        values.iter_mut().zip(&run).for_each(|(z, &e)| *z = outer(*z, e));
    });
}

/// Replaces x by e⁻ˣ, for at least the first `count` values.
#[inline(always)]
fn decay<S: Simd>(simd: S, run: &mut [f64; RUN], count: usize) {
    let width = S::f64s::LEN;
    for values in run.chunks_exact_mut(4 * width).take(count.div_ceil(4 * width)) {
        let mut x = [S::f64s::splat(simd, 0.0); 4];
        for k in 0..4 {
            x[k] = S::f64s::from_slice(simd, &values[k * width..][..width]).max(-709.0).min(709.0);
        }
        let [power, rest] = decay_parts::<S, f64>(simd, x);
        for k in 0..4 {
            power[k].mul_add(rest[k], power[k]).store_slice(&mut values[k * width..][..width]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_instruction_set_is_as_exact_as_the_argument() {
        let arguments =
            Vec::from_iter((-3000..=3000).map(|step| (f64::from(step) / 340.0).powi(3)));
        for level in [Level::new(), Level::baseline(), Level::fallback()] {
            let mut values = arguments.clone();
            map_exp(level, &mut values, |z| z, |_, e| e);
            for (value, x) in values.iter().zip(&arguments) {
                assert!((value / x.exp() - 1.0).abs() < (3.0 + x.abs()) * f64::EPSILON, "{x}");
            }
        }
    }
}
