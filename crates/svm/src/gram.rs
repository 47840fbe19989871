//! Pairwise values computed once and shared by many solves.

use cordscan_core::Matrix;
use fearless_simd::dispatch;

use crate::lanes::{Block, LANES, Real};
use crate::points::Engine;
use crate::{Error, Kernel};

/// A precomputed n × n matrix that kernel rows are read from. It takes 12n² bytes.
#[derive(Clone, Debug, PartialEq)]
pub struct Gram {
    values: Matrix,
    /// The values as shares of the largest. Reading them is much of a small solve, and these are shorter.
    shares: Vec<f32>,
    holds_distances: bool,
    largest: f64,
}

impl Gram {
    /// The values of a kernel of your own. They are dot products in its feature space, so solve
    /// with [`Kernel::Linear`].
    pub fn from_kernel_values(values: Matrix) -> Result<Self, Error> {
        cordscan_core::Error::check_length("rows", values.columns(), values.rows())?;
        let gram = Self::of(values, false);
        for row in 0..gram.rows() {
            let differs = |&column: &usize| {
                (gram.row(row)[column] - gram.row(column)[row]).abs() > 1e-6 * gram.largest
            };
            if let Some(column) = (0..row).find(differs) {
                return Err(Error::NotSymmetric { row, column });
            }
        }
        Ok(gram)
    }

    pub(crate) fn of(values: Matrix, holds_distances: bool) -> Self {
        let largest = values.values().iter().fold(0.0, |most: f64, value| most.max(value.abs()));
        let share = |value: &f64| (value / largest.max(f64::MIN_POSITIVE)) as f32;
        Self {
            shares: values.values().iter().map(share).collect(),
            values,
            holds_distances,
            largest,
        }
    }

    /// The number of samples.
    pub fn rows(&self) -> usize {
        self.values.rows()
    }

    fn row(&self, row: usize) -> &[f64] {
        self.values.row(row)
    }

    /// The largest argument that it gives `kernel`.
    pub(crate) fn reach(&self, kernel: Kernel) -> Result<f64, Error> {
        if kernel == Kernel::Auto
            || kernel.is_wavelet()
            || kernel.is_radial() != self.holds_distances
        {
            return Err(Error::WrongGram);
        }
        Ok(kernel.gamma().unwrap_or(1.0) * self.largest)
    }
}

/// The part of a matrix that one problem uses.
pub(crate) struct GramPart<'a> {
    gram: &'a Gram,
    rows: Vec<usize>,
    /// For each group of 32 samples, whether they are neighbours in the matrix and can be read as one.
    consecutive: Vec<bool>,
}

impl<'a> GramPart<'a> {
    pub fn new(gram: &'a Gram, rows: Vec<usize>) -> Self {
        let consecutive = rows.chunks(LANES).map(|group| group.is_sorted_by(|&a, &b| a + 1 == b));
        Self { gram, consecutive: consecutive.collect(), rows }
    }

    pub fn subset(&self, samples: &[usize]) -> Self {
        Self::new(self.gram, samples.iter().map(|&sample| self.rows[sample]).collect())
    }

    pub fn diagonal(&self, sample: usize) -> f64 {
        self.gram.row(self.rows[sample])[self.rows[sample]]
    }

    /// Writes γ × the entries between one sample and all.
    pub fn arguments<T: Real>(&self, engine: Engine, sample: usize, out: &mut [Block<T>]) {
        let Gram { values, shares, largest, .. } = self.gram;
        let (first, gamma) =
            (self.rows[sample] * values.rows(), engine.kernel.gamma().unwrap_or(1.0));
        dispatch!(engine.level, _ => match size_of::<T>() == size_of::<f32>() {
            true => self.pick(&shares[first..], T::from_f64(gamma * largest), out),
            false => self.pick(&values.values()[first..], T::from_f64(gamma), out),
        })
    }

    /// Lanes past the last sample get other entries of the matrix, or 0.
    #[inline(always)]
    fn pick<T: Real, U: Real>(&self, values: &[U], factor: T, out: &mut [Block<T>]) {
        let scaled = |value: U| T::from_f64(value.to_f64()) * factor;
        let groups = self.rows.chunks(LANES).zip(&self.consecutive);
        for (block, (rows, &consecutive)) in out.iter_mut().zip(groups) {
            if let (true, Some(&run)) = (consecutive, values[rows[0]..].first_chunk::<LANES>()) {
                block.0.iter_mut().zip(run).for_each(|(out, value)| *out = scaled(value));
            } else {
                *block = Block::splat(0.0);
                block.0.iter_mut().zip(rows).for_each(|(out, &row)| *out = scaled(values[row]));
            }
        }
    }
}
