//! Signal processing for magnetic inspection: from raw samples to events and their features.
//!
//! ```
//! use cordscan_signal::{Boundary, Denoiser, Wavelet, WaveletPacket};
//!
//! let signal: Vec<f64> = (0..151).map(|i| (f64::from(i) / 9.0).sin() + 0.2 * f64::from(i % 2)).collect();
//!
//! let transform = WaveletPacket { wavelet: "db4".parse()?, boundary: Boundary::Symmetric, level: 3 };
//! let bands = transform.decompose(&signal)?;
//! assert_eq!(bands.iter().count(), 8); // in order of frequency
//! let back = bands.reconstruct();
//! assert!(signal.iter().zip(&back).all(|(a, b)| (a - b).abs() < 1e-10));
//!
//! let smooth = Denoiser::DropHighBands(transform).apply(&signal)?;
//! assert!((smooth[70] - (70.0_f64 / 9.0).sin() - 0.1).abs() < 0.02);
//! # Ok::<(), cordscan_signal::Error>(())
//! ```
//!
//! Most functions take one slice. [`Tiler`] cuts a stream of any length into overlapping slices at
//! fixed places, so that they can run on it in constant memory, with results that don't depend on how
//! the stream arrives. `cordscan-inspect` joins the parts into one chain.

pub mod condition;
mod denoise;
pub mod detect;
mod error;
pub mod features;
mod medians;
mod noise;
mod resample;
mod rls;
mod scan;
mod spectrum;
mod tiles;
mod wavelet;

pub use denoise::{Denoiser, Shrinkage};
pub use error::Error;
pub use medians::{median, median_of, quantile};
pub use noise::{NORMAL_MEDIAN, noise_level};
pub use resample::{Resampled, Resampler};
pub use rls::{Rls, RlsParams};
pub use spectrum::amplitude_spectrum;
pub use tiles::{Tile, Tiler};
pub use wavelet::{Bands, Boundary, Wavelet, WaveletPacket};

/// The instruction sets that this CPU runs, down to plain scalar code.
#[cfg(test)]
fn test_levels() -> [fearless_simd::Level; 3] {
    use fearless_simd::Level;
    [Level::new(), Level::baseline(), Level::fallback()]
}
