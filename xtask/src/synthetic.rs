//! The two synthetic sets of the rope paper, from their usual definitions.

use anyhow::Result;
use cordscan_core::{Dataset, Matrix};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;

/// 1,000 points x in (−10, 10); sin(x)/x with uniform noise of ±0.2; and sin(x)/x without it.
pub fn sinc(seed: u64) -> Result<[Matrix; 3]> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let xs: Vec<f64> = (0..1000).map(|_| rng.random_range(-10.0..10.0)).collect();
    let exact: Vec<f64> = xs.iter().map(|&x| if x == 0.0 { 1.0 } else { x.sin() / x }).collect();
    let noisy = exact.iter().map(|y| y + rng.random_range(-0.2..0.2)).collect();
    Ok([Matrix::new(1, xs)?, Matrix::new(1, noisy)?, Matrix::new(1, exact)?])
}

/// Breiman's waveform, version 2. Each of three classes is a random mix of two of three triangular
/// waves at 21 points. Unit noise is added to those, and makes up 19 more features.
pub fn waveform(seed: u64) -> Result<Dataset> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let triangle = |peak: f64, at: u8| (6.0 - (f64::from(at) - peak).abs()).max(0.0);
    let labels: Vec<usize> = (0..5000).map(|row| row % 3).collect();
    let rows = labels.iter().map(|&class| -> Vec<f64> {
        let (a, b) = [(7.0, 15.0), (7.0, 11.0), (11.0, 15.0)][class];
        let share: f64 = rng.random();
        let wave = |at| share * triangle(a, at) + (1.0 - share) * triangle(b, at);
        (1..=40).map(|at| wave(at) + rng.sample::<f64, _>(StandardNormal)).collect()
    });
    Ok(Dataset::new(rows, &labels)?)
}
