//! Numbers in blocks that any vector width divides, and the vector functions that we need on them.
//!
//! Whatever takes a `Simd` token is `#[inline(always)]`: that is how it comes to be compiled for
//! the instruction set of the `dispatch!` above it.

use std::ops::Range;

use cordscan_core::simd::decay_parts;
pub(crate) use cordscan_core::simd::{Quad, Real, splat};
use fearless_simd::prelude::*;

/// The samples in a block.
pub(crate) const LANES: usize = 32;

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

    /// The first `count` values.
    pub fn unpack(blocks: &[Self], count: usize) -> Vec<T> {
        let mut values = Vec::with_capacity(blocks.len() * LANES);
        blocks.iter().for_each(|block| values.extend_from_slice(&block.0));
        values.truncate(count);
        values
    }

    /// The indices that [`Block::load`] and [`Block::store`] take.
    #[inline(always)]
    pub fn vectors<S: Simd>() -> Range<usize> {
        0..LANES / T::Vector::<S>::LEN
    }

    /// The same indices, as those of each [`Quad`]. With wide vectors a block fills only part of one.
    #[inline(always)]
    pub fn quads<S: Simd>() -> impl Iterator<Item = Range<usize>> {
        Self::runs::<S>(4)
    }

    /// The same indices, in runs of at most `size`, which is a power of two.
    #[inline(always)]
    pub fn runs<S: Simd>(size: usize) -> impl Iterator<Item = Range<usize>> {
        let size = Self::vectors::<S>().len().min(size);
        (0..Self::vectors::<S>().len() / size).map(move |run| run * size..(run + 1) * size)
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

    #[inline(always)]
    pub fn widened(&self) -> Block<f64> {
        let mut wide = Block::splat(0.0);
        for lane in 0..LANES {
            wide.0[lane] = self.0[lane].to_f64();
        }
        wide
    }

    /// self += factor × other
    #[inline(always)]
    pub fn add_scaled<S: Simd>(&mut self, simd: S, factor: f64, other: &Self) {
        let factor = splat::<S, T>(simd, factor);
        for k in Self::vectors::<S>() {
            self.store::<S>(k, other.load(simd, k).mul_add(factor, self.load(simd, k)));
        }
    }
}

impl Block<f64> {
    /// self += Σ factor × block, in order. The sums stay in registers meanwhile.
    #[inline(always)]
    pub fn add_weighted<'a, S: Simd, T: Real>(
        &mut self,
        simd: S,
        terms: impl Iterator<Item = (&'a Block<T>, f64)>,
    ) {
        let mut sums = *self;
        for (block, factor) in terms {
            sums.add_scaled(simd, factor, &block.widened());
        }
        *self = sums;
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

/// e⁻ˣ − 1 for x ≥ 0, as 2ⁿ(eʳ − 1) + (2ⁿ − 1).
#[inline(always)]
pub(crate) fn decay_m1<S: Simd, T: Real>(simd: S, mut x: Quad<S, T>) -> Quad<S, T> {
    for x in &mut x {
        // Beyond 40 the result is −1 in either type.
        *x = x.min(splat::<S, T>(simd, 40.0));
    }
    let [power, rest] = decay_parts::<S, T>(simd, x);
    for k in 0..4 {
        x[k] = power[k].mul_add(rest[k], power[k] - T::from_f64(1.0));
    }
    x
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

    fn check_decay_m1<T: Real>() {
        let small = (0..300).map(|step| 0.8_f64.powi(step));
        let wide = (0..5000).map(|step| f64::from(step) / 97.0);
        for x in small.chain(wide).chain([1e30, f64::INFINITY]) {
            let x = T::from_f64(-x).to_f64();
            for level in test_levels() {
                let got =
                    dispatch!(level, s => decay_m1::<_, T>(s, [splat::<_, T>(s, -x); 4])[3][0])
                        .to_f64();
                let error = (got - x.exp_m1()).abs();
                assert!(error <= 4.0 * T::ROUNDING * x.exp_m1().abs(), "{x}: off by {error}");
            }
        }
    }

    #[test]
    fn decay_m1_is_within_two_units_in_the_last_place() {
        check_decay_m1::<f32>();
        check_decay_m1::<f64>();
    }
}
