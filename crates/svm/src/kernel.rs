//! The kernels.

use cordscan_core::{Features, OutOfRange};
use fearless_simd::prelude::*;

use crate::lanes::{Block, Quad, Real, decay_m1, splat};

/// The frequency of the wavelet kernel's cosine.
pub(crate) const MORLET: f64 = 1.75;

/// The similarity K(x, y) of two samples, with LIBSVM's parameters.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[allow(missing_docs, reason = "the formulas define the fields")]
pub enum Kernel {
    /// RBF with γ = 1 / the sum of the features' variances, which is 1/d once they are standardised.
    #[default]
    Auto,
    /// x·y
    Linear,
    /// (γ x·y + coef0)^degree, with a degree from 1 to 64.
    Polynomial { degree: u32, gamma: f64, coef0: f64 },
    /// exp(−γ ‖x − y‖²)
    Rbf { gamma: f64 },
    /// tanh(γ x·y + coef0). It isn't positive definite, so solvers may find different optima.
    Sigmoid { gamma: f64, coef0: f64 },
    /// The product of cos(1.75 u) exp(−u²/2) over the features, where u = (x − y) √(2γ): the Morlet
    /// wavelet kernel of Zhang, Zhou and Jiao (IEEE Transactions on Systems, Man, and Cybernetics B 34,
    /// 2004), at a dilation of 1/√(2γ). LIBSVM lacks it.
    Wavelet { gamma: f64 },
}

impl Kernel {
    /// Gives [`Kernel::Auto`] its γ for these training rows. Other kernels stay as they are.
    pub fn resolve(self, training: &(impl Features + ?Sized)) -> Self {
        match self {
            Self::Auto => Self::Rbf { gamma: Self::natural_gamma(training) },
            named => named,
        }
    }

    /// The γ that suits the spread of these rows: 1 / the sum of the features' variances.
    pub fn natural_gamma(training: &(impl Features + ?Sized)) -> f64 {
        let variance = training.total_variance();
        if variance > 0.0 { 1.0 / variance } else { 1.0 }
    }

    /// The same kind of kernel with the γ that suits these rows. The wavelet's cosine makes it fall off sooner than
    /// RBF, so its γ is lower by as much.
    pub fn suited_to(self, training: &(impl Features + ?Sized)) -> Self {
        let steepness = if self.is_wavelet() { 1.0 + MORLET.powi(2) } else { 1.0 };
        self.with_gamma(Self::natural_gamma(training) / steepness)
    }

    /// Its γ, if it has one.
    pub fn gamma(self) -> Option<f64> {
        match self {
            Self::Auto | Self::Linear => None,
            Self::Polynomial { gamma, .. }
            | Self::Rbf { gamma }
            | Self::Sigmoid { gamma, .. }
            | Self::Wavelet { gamma } => Some(gamma),
        }
    }

    /// The same kind of kernel with another γ. The linear kernel has none to change.
    pub fn with_gamma(self, gamma: f64) -> Self {
        match self {
            Self::Linear => self,
            Self::Auto | Self::Rbf { .. } => Self::Rbf { gamma },
            Self::Polynomial { degree, coef0, .. } => Self::Polynomial { degree, gamma, coef0 },
            Self::Sigmoid { coef0, .. } => Self::Sigmoid { gamma, coef0 },
            Self::Wavelet { .. } => Self::Wavelet { gamma },
        }
    }

    pub(crate) fn check(self) -> Result<(), OutOfRange> {
        if let Self::Polynomial { degree, .. } = self {
            OutOfRange::check_count("degree", degree as usize, 1, 64)?;
        }
        if let Self::Polynomial { coef0, .. } | Self::Sigmoid { coef0, .. } = self {
            OutOfRange::check("coef0", coef0, true, "finite")?;
        }
        self.gamma().map_or(Ok(()), |gamma| OutOfRange::check_positive("gamma", gamma))
    }

    /// Whether it depends on x − y alone, not on x·y.
    pub(crate) fn is_radial(self) -> bool {
        matches!(self, Self::Auto | Self::Rbf { .. } | Self::Wavelet { .. })
    }

    pub(crate) fn is_wavelet(self) -> bool {
        matches!(self, Self::Wavelet { .. })
    }

    /// What is left out of every value that we compute. The solver and the decision functions add it
    /// back, and at a small γ the digits that tell samples apart aren't lost beside a leading 1.
    pub(crate) fn constant(self) -> f64 {
        f64::from(self.is_radial())
    }

    /// Turns arguments, γ‖x − y‖² or γ x·y, into kernel values less the [constant](Self::constant).
    /// The wavelet kernel has no single argument, and comes as its values.
    #[inline(always)]
    pub(crate) fn apply<S: Simd, T: Real>(self, simd: S, blocks: &mut [Block<T>]) {
        for block in blocks {
            for quad in Block::<T>::quads::<S>() {
                let mut x = [splat::<S, T>(simd, 0.0); 4];
                for (x, k) in x.iter_mut().zip(quad.clone()) {
                    *x = block.load(simd, k);
                }
                for (value, k) in self.of_quad::<S, T>(simd, x).into_iter().zip(quad) {
                    block.store::<S>(k, value);
                }
            }
        }
    }

    #[inline(always)]
    fn of_quad<S: Simd, T: Real>(self, simd: S, mut x: Quad<S, T>) -> Quad<S, T> {
        match self {
            Self::Linear | Self::Wavelet { .. } => {}
            Self::Auto | Self::Rbf { .. } => x = decay_m1::<S, T>(simd, x),
            Self::Polynomial { degree, coef0, .. } => {
                for x in &mut x {
                    let base = *x + T::from_f64(coef0);
                    *x = base;
                    for _ in 1..degree {
                        *x *= base;
                    }
                }
            }
            Self::Sigmoid { coef0, .. } => {
                let mut exponents = x;
                for (x, exponent) in x.iter_mut().zip(&mut exponents) {
                    *x += T::from_f64(coef0);
                    *exponent = x.abs() * T::from_f64(2.0);
                }
                for (x, e) in x.iter_mut().zip(decay_m1::<S, T>(simd, exponents)) {
                    *x = (e / (e + T::from_f64(2.0))).copysign(*x);
                }
            }
        }
        x
    }

    /// The size that rounding errors in its values are relative to, when no sample's γ‖x‖² passes
    /// `reach`.
    pub(crate) fn magnitude(self, reach: f64) -> f64 {
        match self {
            Self::Linear => reach,
            Self::Polynomial { degree, coef0, .. } => {
                f64::from(degree) * (reach + coef0.abs()).powi(degree as i32)
            }
            Self::Sigmoid { coef0, .. } => reach + coef0.abs(),
            Self::Auto | Self::Rbf { .. } => {
                // One term for the value, one for the coordinates that are subtracted.
                let distance = (2.0 * reach.sqrt()).min(1.0);
                distance * (distance + reach.sqrt())
            }
            // Its cosines are rounded beside 1, whatever the distance.
            Self::Wavelet { .. } => 8.0 + reach.sqrt(),
        }
    }
}
