//! Denoising by wavelet packets.
//!
//! Thresholding is from Donoho and Johnstone (Biometrika 81, 1994), and the RLS variant from the
//! belt paper (Mao et al., Applied Sciences 8(12) 2574, 2018).

use crate::error::{check_positive, check_samples};
use crate::{Error, Rls, RlsParams, WaveletPacket, noise_level};

/// A way to take noise out of a signal.
///
/// Where bands are dropped, keep 2^level at or below half the distance between a defect's lobes, in
/// samples. One level more flattens narrow defects.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Denoiser {
    /// Leaves the signal as it is.
    None,
    /// Keeps the lowest band alone.
    DropHighBands(WaveletPacket),
    /// Shrinks the coefficients of all but the lowest band. It keeps sharp defects at any level.
    Threshold {
        /// The transform.
        transform: WaveletPacket,
        /// How a coefficient shrinks.
        shrinkage: Shrinkage,
        /// The threshold, in standard deviations of the noise.
        deviations: f64,
    },
    /// The belt paper's: all but the lowest band are the noise reference of an RLS filter. The
    /// reference is scaled to unit power, so the filter's regularisation suits any unit.
    Rls(WaveletPacket, RlsParams),
}

impl Default for Denoiser {
    /// Hard thresholding at 3.5 deviations and level 4.
    fn default() -> Self {
        let transform = WaveletPacket { level: 4, ..WaveletPacket::default() };
        Self::Threshold { transform, shrinkage: Shrinkage::Hard, deviations: 3.5 }
    }
}

/// What becomes of a coefficient above the threshold. Those below it become 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Shrinkage {
    /// It stays.
    Hard,
    /// It moves toward 0 by the threshold.
    Soft,
}

impl Shrinkage {
    /// Shrinks one coefficient.
    pub fn apply(self, value: f64, threshold: f64) -> f64 {
        match self {
            _ if value.abs() <= threshold => 0.0,
            Self::Hard => value,
            Self::Soft => value - threshold.copysign(value),
        }
    }
}

impl Denoiser {
    /// The denoised signal. A signal too short for the level gets the deepest that it allows.
    pub fn apply(&self, signal: &[f64]) -> Result<Vec<f64>, Error> {
        let shrink = |transform: WaveletPacket, rule: &dyn Fn(&mut [f64])| {
            let mut bands = transform.fitted_to(signal.len()).decompose(signal)?;
            bands.iter_mut().skip(1).for_each(rule);
            Ok(bands.reconstruct())
        };
        match *self {
            Self::None => check_samples(signal).map(|()| signal.to_vec()),
            Self::DropHighBands(transform) => shrink(transform, &|band| band.fill(0.0)),
            Self::Threshold { transform, shrinkage, deviations } => {
                check_positive("deviations", deviations)?;
                let threshold = deviations * noise_level(signal);
                shrink(transform, &|band| {
                    band.iter_mut().for_each(|c| *c = shrinkage.apply(*c, threshold))
                })
            }
            Self::Rls(transform, params) => {
                // An offset would only disturb the filter's learning.
                check_samples(signal)?;
                let mean = signal.iter().sum::<f64>() / signal.len() as f64;
                let centred: Vec<f64> = signal.iter().map(|x| x - mean).collect();
                let low = Self::DropHighBands(transform).apply(&centred)?;
                let mut reference: Vec<f64> =
                    centred.iter().zip(low).map(|(x, low)| x - low).collect();
                let power = reference.iter().map(|x| x * x).sum::<f64>() / signal.len() as f64;
                reference.iter_mut().for_each(|x| *x /= power.sqrt().max(f64::MIN_POSITIVE));
                Ok(Rls::new(params)?
                    .cancel(&centred, &reference)?
                    .into_iter()
                    .map(|x| x + mean)
                    .collect())
            }
        }
    }
}
