//! Spectra.

use realfft::RealFftPlanner;

use crate::Error;
use crate::error::check_samples;

/// The one-sided amplitude spectrum: entry k is the amplitude of the sinusoid that makes k cycles in
/// the signal's length.
pub fn amplitude_spectrum(signal: &[f64]) -> Result<Vec<f64>, Error> {
    check_samples(signal)?;
    let fft = RealFftPlanner::new().plan_fft_forward(signal.len());
    let mut bins = fft.make_output_vec();
    fft.process(&mut signal.to_vec(), &mut bins).expect("the plan made the buffers");
    let sides = |k: usize| if k == 0 || 2 * k == signal.len() { 1.0 } else { 2.0 };
    Ok(bins
        .iter()
        .enumerate()
        .map(|(k, bin)| sides(k) * bin.norm() / signal.len() as f64)
        .collect())
}

/// A Hann window that is symmetric about its middle and has no zeros.
pub(crate) fn hann(length: usize) -> Vec<f64> {
    (0..length)
        .map(|i| (std::f64::consts::PI * (i as f64 + 0.5) / length as f64).sin().powi(2))
        .collect()
}
