//! The coordinates that kernels are computed in, and samples in them.

use std::f64::consts::SQRT_2;

use cordscan_core::{Error, Features, Row, squared_distance};
use rayon::prelude::*;

use crate::Kernel;
use crate::kernel::MORLET;
use crate::lanes::Real;
use crate::tasks::WORK_PER_TASK;

/// The products that vector code makes in the time of one that is looked up.
const LOOKUP_COST: f64 = 40.0;
/// The Morlet wavelet's frequency, in the frame's coordinates.
const FREQUENCY: f64 = MORLET * SQRT_2;

/// The coordinates √γ (x − centre), in which a kernel's argument is a plain distance or product.
///
/// They are taken in `f64`, so a large offset or a tiny unit costs `f32` no digits.
#[derive(Clone, Debug)]
pub(crate) struct Frame {
    pub kernel: Kernel,
    /// Whether its rows stay sparse. Those with enough values are quicker spread out.
    pub sparse: bool,
    pub scale: f64,
    /// The mean for a radial kernel on dense rows. Otherwise the origin stays at 0.
    centre: Vec<f64>,
    /// The largest squared norm of the rows that it was made for.
    reach: f64,
}

impl Frame {
    pub fn new(kernel: Kernel, features: &dyn Features, rows: &[usize]) -> Self {
        let sparse = features.is_sparse() && !kernel.is_wavelet() && are_few_shared(features, rows);
        let centre = match kernel.is_radial() && !sparse {
            true => features.centre_of(rows),
            false => vec![0.0; features.columns()],
        };
        let scale = kernel.gamma().unwrap_or(1.0).sqrt();
        let farthest = features.squared_distances(rows, &centre).into_iter().fold(0.0, f64::max);
        Self { kernel, sparse, scale, centre, reach: scale * scale * farthest }
    }

    pub fn columns(&self) -> usize {
        self.centre.len()
    }

    /// The size that rounding errors in the kernel's values are relative to.
    pub fn magnitude(&self) -> f64 {
        match self.sparse && self.kernel.is_radial() {
            // These distances are all ‖x‖² + ‖y‖² − 2x·y.
            true => 4.0 * self.reach,
            false => self.kernel.magnitude(self.reach),
        }
    }

    /// Refuses sparse rows that it would have to spread out, and that are too many for that.
    pub fn check_size(&self, features: &dyn Features, rows: usize) -> Result<(), Error> {
        match features.is_sparse() && self.kernel.is_wavelet() {
            true => Error::check_spread_out(rows, self.columns()),
            false => Ok(()),
        }
    }

    /// The values of a [`Placed`] row.
    pub fn width(&self) -> usize {
        self.columns() * if self.kernel.is_wavelet() { 3 } else { 1 } + 1
    }

    fn place<T: Real>(&self, row: &[f64], out: &mut [T]) {
        let coordinates = row.iter().zip(&self.centre).map(|(x, centre)| (x - centre) * self.scale);
        let (plain, rest) = out.split_at_mut(row.len());
        plain.iter_mut().zip(coordinates.clone()).for_each(|(out, x)| *out = T::from_f64(x));
        let (norm, waves) = rest.split_last_mut().expect("a row ends in its norm");
        for (wave, x) in waves.as_chunks_mut().0.iter_mut().zip(coordinates) {
            *wave = <[f64; 2]>::from((FREQUENCY * x).sin_cos()).map(T::from_f64);
        }
        *norm = T::from_f64(self.scale * self.scale * squared_distance(row, &self.centre));
    }
}

/// Whether two rows, on average, have few enough columns in common to look those up.
fn are_few_shared(features: &dyn Features, rows: &[usize]) -> bool {
    let mut counts = vec![0.0_f64; features.columns()];
    let entries = rows.iter().flat_map(|&row| features.sample(row).entries());
    entries.for_each(|(column, _)| counts[column] += 1.0);
    let shared = Row::Dense(&counts).squared_norm() / (rows.len() as f64).powi(2);
    LOOKUP_COST * shared < features.columns() as f64
}

/// Samples row after row: each one's coordinates; for the wavelet kernel, the sine and cosine of each;
/// and last its squared norm.
#[derive(Clone, Debug)]
pub(crate) struct Placed<T> {
    pub width: usize,
    pub values: Vec<T>,
}

impl<T: Real> Placed<T> {
    pub fn new(frame: &Frame, features: &dyn Features, rows: &[usize]) -> Self {
        let width = frame.width();
        let mut values = vec![T::from_f64(0.0); rows.len() * width];
        let place =
            |spread: &mut Vec<f64>, (out, &row): (&mut [T], &usize)| match features.sample(row) {
                Row::Dense(row) => frame.place(row, out),
                sparse => {
                    spread.clear();
                    spread.resize(frame.columns(), 0.0);
                    sparse.add_to(spread, 1.0);
                    frame.place(spread, out)
                }
            };
        let pairs = values.par_chunks_exact_mut(width).zip(rows);
        pairs.with_min_len((WORK_PER_TASK / 8).div_ceil(width)).for_each_init(Vec::new, place);
        Self { width, values }
    }

    pub fn len(&self) -> usize {
        self.values.len() / self.width
    }

    pub fn row(&self, sample: usize) -> &[T] {
        &self.values[sample * self.width..][..self.width]
    }

    pub fn rows(&self) -> Vec<&[T]> {
        self.values.chunks_exact(self.width).collect()
    }

    pub fn subset(&self, samples: &[usize]) -> Self {
        let rows = Vec::from_iter(samples.iter().map(|&sample| self.row(sample)));
        Self { width: self.width, values: rows.concat() }
    }
}

/// A placed row's squared norm.
#[inline(always)]
pub(crate) fn squared_norm<T: Real>(row: &[T]) -> f64 {
    row[row.len() - 1].to_f64()
}
