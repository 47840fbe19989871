//! Data for the tests.

#![allow(dead_code, reason = "each test file uses its own part")]

use cordscan_elm::{Dataset, Matrix};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

/// Points in a cube, and two smooth functions of them with uniform noise of the given width.
pub fn curves(seed: u64, rows: usize, columns: usize, noise: f64) -> (Matrix, Matrix) {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let mut uniform = || rng.random_range(-1.0..1.0);
    let inputs = Matrix::new(columns, (0..rows * columns).map(|_| uniform()).collect()).unwrap();
    let exact = |x: &[f64]| [(2.0 * x[0]).sin() + x[columns - 1], x[0] * x[columns - 1]];
    let targets = inputs.iter().map(|x| exact(x).map(|t| t + noise * uniform()));
    let targets = Matrix::from_rows(targets).unwrap();
    (inputs, targets)
}

/// Two classes, by the sign of the first curve.
pub fn classes(seed: u64, rows: usize, columns: usize, noise: f64) -> Dataset {
    let (inputs, targets) = curves(seed, rows, columns, noise);
    Dataset::from_matrix(inputs, targets.column(0).map(|t| t > 0.0)).unwrap()
}

#[track_caller]
pub fn assert_near(got: f64, expected: f64, tolerance: f64) {
    assert!((got - expected).abs() <= tolerance, "{got} is not {expected}");
}
