//! The kinds of hidden node.

use fearless_simd::Level;

use crate::exp::map_exp;

/// What a hidden node computes from a sample x.
///
/// Its parameters are drawn to suit the centre and spread of the scaled training rows, with a mix of
/// smooth and sharp nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Node {
    /// g(a·x + b)
    Additive(Activation),
    /// g(b ‖x − a‖²)
    Rbf(Radial),
    /// ψ(a·x + b): a wavelet along a, dilated by 1/‖a‖ and shifted by b.
    Wavelet(Wavelet),
}

impl Default for Node {
    fn default() -> Self {
        Self::Additive(Activation::Sigmoid)
    }
}

/// An additive node's g(z).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Activation {
    /// 1 / (1 + e⁻ᶻ)
    Sigmoid,
    /// tanh z
    Tanh,
    /// sin z
    Sine,
    /// 1 if z ≥ 0, else 0
    HardLimit,
    /// max(z, 0)
    Relu,
    /// max(1 − |z|, 0)
    Triangular,
    /// exp(−z²)
    Gaussian,
}

/// An RBF node's g(z).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Radial {
    /// exp(−z)
    Gaussian,
    /// √(1 + z)
    Multiquadric,
}

/// A wavelet node's ψ(z).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Wavelet {
    /// cos(1.75 z) exp(−z²/2)
    Morlet,
    /// (1 − z²) exp(−z²/2)
    MexicanHat,
}

impl Node {
    /// Replaces each argument by the node's output.
    pub(crate) fn activate(self, values: &mut [f64]) {
        let bell = |z: f64| -z * z / 2.0;
        match self {
            Self::Additive(Activation::Sigmoid) => with_exp(values, |z| -z, |_, e| 1.0 / (1.0 + e)),
            Self::Additive(Activation::Tanh) => apply(values, f64::tanh),
            Self::Additive(Activation::Sine) => apply(values, f64::sin),
            Self::Additive(Activation::HardLimit) => apply(values, |z| f64::from(z >= 0.0)),
            Self::Additive(Activation::Relu) => apply(values, |z| z.max(0.0)),
            Self::Additive(Activation::Triangular) => apply(values, |z| (1.0 - z.abs()).max(0.0)),
            Self::Additive(Activation::Gaussian) => with_exp(values, |z| -z * z, |_, e| e),
            Self::Rbf(Radial::Gaussian) => with_exp(values, |z| -z, |_, e| e),
            Self::Rbf(Radial::Multiquadric) => apply(values, |z| (1.0 + z).sqrt()),
            Self::Wavelet(Wavelet::Morlet) => with_exp(values, bell, |z, e| (1.75 * z).cos() * e),
            Self::Wavelet(Wavelet::MexicanHat) => with_exp(values, bell, |z, e| (1.0 - z * z) * e),
        }
    }
}

fn apply(values: &mut [f64], g: impl Fn(f64) -> f64) {
    values.iter_mut().for_each(|z| *z = unless_overflowed(*z, g(*z)));
}

/// `g` takes z and the exponential of `exponent`(z).
fn with_exp(values: &mut [f64], exponent: impl Fn(f64) -> f64, g: impl Fn(f64, f64) -> f64) {
    map_exp(Level::new(), values, exponent, |z, e| unless_overflowed(z, g(z, e)));
}

/// An argument that overflowed must stay visible, though g may be finite there.
#[inline(always)]
fn unless_overflowed(z: f64, output: f64) -> f64 {
    if z.is_finite() { output } else { f64::NAN }
}
