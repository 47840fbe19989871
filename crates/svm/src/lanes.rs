//! Numbers in blocks that any vector width divides, and the vector functions that we need on them.
//!
//! Whatever takes a `Simd` token is `#[inline(always)]`: that is how it comes to be compiled for
//! the instruction set of the `dispatch!` above it.

use std::f64::consts::{LN_2, LOG2_E};
use std::ops::Range;

use fearless_simd::SimdFloatElement;
use fearless_simd::prelude::*;

/// The samples in a block.
pub(crate) const LANES: usize = 32;

/// The float type that a solve or a prediction works in.
pub(crate) trait Real: SimdFloatElement + PartialOrd + Send + Sync {
    type Vector<S: Simd>: SimdFloat<S, Element = Self>;
    /// The largest relative error of one rounding.
    const ROUNDING: f64;
    /// Kernel magnitudes beyond this, or below its inverse, leave no room to square and sum.
    const RANGE: f64;
    /// The terms of the series for eʳ − 1 that reach full precision at |r| ≤ ln(2)/2.
    const EXP_TERMS: usize;

    fn from_f64(value: f64) -> Self;
    fn to_f64(self) -> f64;
    /// 2ⁿ, where `shifted` is n + 1.5 / (2 × `ROUNDING`) and so holds n in its lowest bits.
    fn exp2<S: Simd>(shifted: Self::Vector<S>) -> Self::Vector<S>;
}

impl Real for f32 {
    type Vector<S: Simd> = S::f32s;
    const ROUNDING: f64 = f32::EPSILON as f64 / 2.0;
    const RANGE: f64 = 1e12;
    const EXP_TERMS: usize = 7;

    #[inline(always)]
    fn from_f64(value: f64) -> Self {
        value as f32
    }

    #[inline(always)]
    fn to_f64(self) -> f64 {
        f64::from(self)
    }

    #[inline(always)]
    fn exp2<S: Simd>(shifted: S::f32s) -> S::f32s {
        S::f32s::from_bits((shifted.to_bits() << 23) + 1_f32.to_bits())
    }
}

impl Real for f64 {
    type Vector<S: Simd> = S::f64s;
    const ROUNDING: f64 = f64::EPSILON / 2.0;
    const RANGE: f64 = 1e140;
    const EXP_TERMS: usize = 13;

    #[inline(always)]
    fn from_f64(value: f64) -> Self {
        value
    }

    #[inline(always)]
    fn to_f64(self) -> f64 {
        self
    }

    #[inline(always)]
    fn exp2<S: Simd>(shifted: S::f64s) -> S::f64s {
        S::f64s::from_bits((shifted.to_bits() << 52) + 1_f64.to_bits())
    }
}

/// One value for each of 32 samples, aligned to a cache line.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub(crate) struct Block<T>(pub [T; LANES]);

impl<T: Real> Block<T> {
    #[inline(always)]
    pub fn splat(value: f64) -> Self {
        Self([T::from_f64(value); LANES])
    }

    /// Packs values into blocks, and fills up the last with `padding`.
    pub fn pack(values: impl ExactSizeIterator<Item = f64>, padding: f64) -> Vec<Self> {
        let mut blocks = vec![Self::splat(padding); values.len().div_ceil(LANES)];
        for (sample, value) in values.enumerate() {
            *lane_mut(&mut blocks, sample) = T::from_f64(value);
        }
        blocks
    }

    /// The indices that [`Block::load`] and [`Block::store`] take.
    #[inline(always)]
    pub fn vectors<S: Simd>() -> Range<usize> {
        0..LANES / T::Vector::<S>::LEN
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S, k: usize) -> T::Vector<S> {
        let width = T::Vector::<S>::LEN;
        T::Vector::<S>::from_slice(simd, &self.0[k * width..][..width])
    }

    #[inline(always)]
    pub fn store<S: Simd>(&mut self, k: usize, vector: T::Vector<S>) {
        let width = T::Vector::<S>::LEN;
        vector.store_slice(&mut self.0[k * width..][..width]);
    }

    /// `sums += factor × self`, in `f64` whatever `T` is.
    #[inline(always)]
    pub fn add_scaled_to(&self, factor: f64, sums: &mut Block<f64>) {
        for lane in 0..LANES {
            sums.0[lane] += factor * self.0[lane].to_f64();
        }
    }
}

/// One sample's value.
#[inline(always)]
pub(crate) fn lane<T: Real>(blocks: &[Block<T>], sample: usize) -> T {
    blocks[sample / LANES].0[sample % LANES]
}

#[inline(always)]
pub(crate) fn lane_mut<T>(blocks: &mut [Block<T>], sample: usize) -> &mut T {
    &mut blocks[sample / LANES].0[sample % LANES]
}

#[inline(always)]
pub(crate) fn splat<S: Simd, T: Real>(simd: S, value: f64) -> T::Vector<S> {
    T::Vector::<S>::splat(simd, T::from_f64(value))
}

/// 1/1!, 1/2!, 1/3!, …
const INVERSE_FACTORIALS: [f64; 13] = {
    let (mut table, mut n) = ([1.0; 13], 1);
    while n < table.len() {
        table[n] = table[n - 1] / (n + 1) as f64;
        n += 1;
    }
    table
};

/// eˣ − 1 for x ≤ 0, as 2ⁿ(eʳ − 1) + (2ⁿ − 1) with x = n ln 2 + r.
#[inline(always)]
pub(crate) fn exp_m1<S: Simd, T: Real>(simd: S, x: T::Vector<S>) -> T::Vector<S> {
    // Below −40 the result is −1 in either type.
    let x = x.max(splat::<S, T>(simd, -40.0));
    let shift = splat::<S, T>(simd, 0.75 / T::ROUNDING);
    let shifted = x.mul_add(splat::<S, T>(simd, LOG2_E), shift);
    let r = (shifted - shift).mul_add(splat::<S, T>(simd, -LN_2), x);
    let mut series = splat::<S, T>(simd, INVERSE_FACTORIALS[T::EXP_TERMS - 1]);
    for term in (0..T::EXP_TERMS - 1).rev() {
        series = series.mul_add(r, splat::<S, T>(simd, INVERSE_FACTORIALS[term]));
    }
    let power = T::exp2::<S>(shifted);
    power.mul_add(series * r, power - T::from_f64(1.0))
}

/// The instruction sets that this CPU runs, down to plain scalar code.
#[cfg(test)]
pub(crate) fn test_levels() -> [fearless_simd::Level; 3] {
    use fearless_simd::Level;
    [Level::new(), Level::baseline(), Level::fallback()]
}

#[cfg(test)]
mod tests {
    use fearless_simd::dispatch;

    use super::*;

    fn check_exp_m1<T: Real>() {
        let small = (0..300).map(|step| 0.8_f64.powi(step));
        let wide = (0..5000).map(|step| f64::from(step) / 97.0);
        for x in small.chain(wide).chain([1e30, f64::INFINITY]) {
            let x = T::from_f64(-x).to_f64();
            for level in test_levels() {
                let got = dispatch!(level, s => exp_m1::<_, T>(s, splat::<_, T>(s, x))[0]).to_f64();
                let error = (got - x.exp_m1()).abs();
                assert!(error <= 4.0 * T::ROUNDING * x.exp_m1().abs(), "{x}: off by {error}");
            }
        }
    }

    #[test]
    fn exp_m1_is_within_two_units_in_the_last_place() {
        check_exp_m1::<f32>();
        check_exp_m1::<f64>();
    }
}
