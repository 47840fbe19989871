//! The vector exponential that the SVM's kernels and the ELM's nodes share.
//!
//! It splits off a power of two, e⁻ˣ = 2ⁿeʳ with −x = n ln 2 + r, and sums a series for the small r
//! (Cody and Waite, Software Manual for the Elementary Functions, 1980).
//!
//! Whatever takes a `Simd` token is `#[inline(always)]`: that is how it comes to be compiled for
//! the instruction set of the `dispatch!` above it.

use std::f64::consts::{LN_2, LOG2_E};
use std::hint::black_box;
use std::ops::{AddAssign, Mul};

use fearless_simd::SimdFloatElement;
use fearless_simd::prelude::*;

/// The float type that a solve or a prediction works in.
pub trait Real:
    SimdFloatElement + Mul<Output = Self> + AddAssign + PartialOrd + Send + Sync + 'static
{
    /// The widest vector of it.
    type Vector<S: Simd>: SimdFloat<S, Element = Self>;
    /// The largest relative error of one rounding.
    const ROUNDING: f64;
    /// Kernel magnitudes beyond this, or below its inverse, leave no room to square and sum.
    const RANGE: f64;
    /// The series for (eʳ − 1)/r, highest power first, to full precision at |r| ≤ ln(2)/2.
    const SERIES: &[Self];

    /// The nearest value.
    fn from_f64(value: f64) -> Self;
    /// The same value.
    fn to_f64(self) -> f64;
    /// 2ⁿ, where `shifted` is n + 1.5 / (2 × `ROUNDING`) and so holds n in its lowest bits.
    fn exp2<S: Simd>(shifted: Self::Vector<S>) -> Self::Vector<S>;
}

impl Real for f32 {
    type Vector<S: Simd> = S::f32s;
    const ROUNDING: f64 = f32::EPSILON as f64 / 2.0;
    const RANGE: f64 = 1e12;
    // Seven terms of Taylor's, with the last folded into the others by Chebyshev's economisation.
    const SERIES: &[Self] = &[1.0 / 720.0, 0.0083691, 1.0 / 24.0, 0.16666506, 0.5, 1.0];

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
    const SERIES: &[Self] = &{
        let (mut inverse_factorials, mut n) = ([1.0; 13], 2);
        while n <= 13 {
            inverse_factorials[13 - n] = inverse_factorials[14 - n] / n as f64;
            n += 1;
        }
        inverse_factorials
    };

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

/// Vectors that are worked on in turn, so that no instruction waits for the one before.
pub type Quad<S, T> = [<T as Real>::Vector<S>; 4];

/// A vector with `value` in every lane.
#[inline(always)]
pub fn splat<S: Simd, T: Real>(simd: S, value: f64) -> T::Vector<S> {
    T::Vector::<S>::splat(simd, T::from_f64(value))
}

/// 2ⁿ and eʳ − 1, for an x whose 2ⁿ the type can hold. Apart, they give both e⁻ˣ and e⁻ˣ − 1 to full
/// precision.
#[inline(always)]
pub fn decay_parts<S: Simd, T: Real>(simd: S, x: Quad<S, T>) -> [Quad<S, T>; 2] {
    let shift = splat::<S, T>(simd, 0.75 / T::ROUNDING);
    let (mut r, mut power) = (x, x);
    for k in 0..4 {
        let shifted = x[k].mul_add(splat::<S, T>(simd, -LOG2_E), shift);
        r[k] = (shift - shifted).mul_sub(splat::<S, T>(simd, LN_2), x[k]);
        power[k] = T::exp2::<S>(shifted);
    }
    let mut series = [T::Vector::<S>::splat(simd, T::SERIES[0]); 4];
    // Unrolled, this loop is reordered into four chains one after another, which is slower.
    for &factor in black_box(&T::SERIES[1..]) {
        for k in 0..4 {
            series[k] = series[k].mul_add(r[k], T::Vector::<S>::splat(simd, factor));
        }
    }
    for k in 0..4 {
        series[k] *= r[k];
    }
    [power, series]
}
