//! The exponential function of many values at once.

use std::f64::consts::{LN_2, LOG2_E};
use std::hint::black_box;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

/// 1/12!, …, 1/1!, 1/0!: the series for eʳ, to full precision at |r| ≤ ln(2)/2.
const SERIES: [f64; 13] = {
    let (mut table, mut n) = ([1.0; 13], 2);
    while n <= 12 {
        table[12 - n] = table[13 - n] / n as f64;
        n += 1;
    }
    table
};
/// Adding this leaves a whole number in a float's lowest bits.
const SHIFT: f64 = 1.5 / f64::EPSILON;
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
        run.iter_mut().zip(&*values).for_each(|(x, &z)| *x = inner(z));
        exp(simd, &mut run, values.len());
        values.iter_mut().zip(&run).for_each(|(z, &e)| *z = outer(*z, e));
    });
}

/// eˣ = 2ⁿeʳ with x = n ln 2 + r, for at least the first `count` values.
#[inline(always)]
fn exp<S: Simd>(simd: S, run: &mut [f64; RUN], count: usize) {
    let (width, splat) = (S::f64s::LEN, |value| S::f64s::splat(simd, value));
    // Four vectors in turn, in a loop that isn't unrolled, so that no step waits for the one before.
    for values in run.chunks_exact_mut(4 * width).take(count.div_ceil(4 * width)) {
        let [mut r, mut shifted, mut series] = [[splat(SERIES[0]); 4]; 3];
        for k in 0..4 {
            let x = S::f64s::from_slice(simd, &values[k * width..][..width]).max(-709.0).min(709.0);
            shifted[k] = x.mul_add(LOG2_E, SHIFT);
            r[k] = (shifted[k] - SHIFT).mul_add(-LN_2, x);
        }
        for &factor in black_box(&SERIES[1..]) {
            for k in 0..4 {
                series[k] = series[k].mul_add(r[k], factor);
            }
        }
        for k in 0..4 {
            let power = S::f64s::from_bits((shifted[k].to_bits() << 52) + 1_f64.to_bits());
            (power * series[k]).store_slice(&mut values[k * width..][..width]);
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
