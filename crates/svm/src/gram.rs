//! Pairwise values computed once and shared by many solves.

use std::borrow::Cow;

use cordscan_core::{AnyMatrix, Matrix};
use fearless_simd::dispatch;

use crate::lanes::{Block, LANES, Real};
use crate::points::Engine;
use crate::tasks::share_out;
use crate::{Error, Kernel};

/// The rows and columns that are compared with their mirror image while both are in the CPU's cache.
const TILE: usize = 32;

/// A precomputed n × n matrix that kernel rows are read from. It takes 12n² bytes, unless it borrows them.
#[derive(Clone, Debug, PartialEq)]
pub struct Gram<'a> {
    values: Cow<'a, [f64]>,
    rows: usize,
    /// Its own values as shares of the largest. Reading them is much of a small solve, and these are shorter.
    shares: Vec<f32>,
    holds_distances: bool,
    largest: f64,
}

impl<'a> Gram<'a> {
    /// The values of a kernel of your own. They are dot products in its feature space, so solve
    /// with [`Kernel::Linear`].
    pub fn from_kernel_values(values: Matrix) -> Result<Self, Error> {
        Gram::borrowing(&values)?;
        Ok(Self::of(values, false))
    }

    /// The same, for values that stay where they are.
    pub fn borrowing(matrix: &'a AnyMatrix) -> Result<Self, Error> {
        let (rows, values) = (matrix.rows(), matrix.values());
        cordscan_core::Error::check_length("rows", matrix.columns(), rows)?;
        // For each row: its largest value, and its largest difference from its column.
        let mut extremes = vec![[0.0; 2]; rows];
        share_out(&mut extremes, TILE, rows, |first, extremes| {
            for start in (0..=first).step_by(TILE) {
                for (row, [largest, skew]) in (first..).zip(extremes.iter_mut()) {
                    let own = &matrix.row(row)[start..rows.min(start + TILE)];
                    for (column, &value) in (start..).zip(own) {
                        *largest = value.abs().max(*largest);
                        *skew = (value - values[column * rows + row]).abs().max(*skew);
                    }
                }
            }
        });
        let largest = extremes.iter().fold(0.0, |most, row| row[0].max(most));
        let differs = |&(row, column): &(usize, usize)| {
            (values[row * rows + column] - values[column * rows + row]).abs() > 1e-6 * largest
        };
        let skewed = (0..rows).filter(|&row| extremes[row][1] > 1e-6 * largest);
        match skewed.flat_map(|row| (0..row).map(move |column| (row, column))).find(differs) {
            Some((row, column)) => Err(Error::NotSymmetric { row, column }),
            None => Ok(Self {
                values: values.into(),
                rows,
                shares: Vec::new(),
                holds_distances: false,
                largest,
            }),
        }
    }

    pub(crate) fn of(values: Matrix, holds_distances: bool) -> Self {
        let largest = values.values().iter().fold(0.0, |most: f64, value| most.max(value.abs()));
        let share = |value: &f64| (value / largest.max(f64::MIN_POSITIVE)) as f32;
        Self {
            shares: values.values().iter().map(share).collect(),
            rows: values.rows(),
            values: values.into_values().into(),
            holds_distances,
            largest,
        }
    }

    /// The number of samples.
    pub fn rows(&self) -> usize {
        self.rows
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
    gram: &'a Gram<'a>,
    rows: Vec<usize>,
    /// For each group of 32 samples, whether they are neighbours in the matrix and can be read as one.
    consecutive: Vec<bool>,
}

impl<'a> GramPart<'a> {
    pub fn new(gram: &'a Gram<'a>, rows: Vec<usize>) -> Self {
        let consecutive = rows.chunks(LANES).map(|group| group.is_sorted_by(|&a, &b| a + 1 == b));
        Self { gram, consecutive: consecutive.collect(), rows }
    }

    pub fn subset(&self, samples: &[usize]) -> Self {
        Self::new(self.gram, samples.iter().map(|&sample| self.rows[sample]).collect())
    }

    pub fn diagonal(&self, sample: usize) -> f64 {
        self.gram.values[self.rows[sample] * (self.gram.rows + 1)]
    }

    /// Writes γ × the entries between one sample and all.
    pub fn arguments<T: Real>(&self, engine: Engine, sample: usize, out: &mut [Block<T>]) {
        let Gram { values, rows, shares, largest, .. } = self.gram;
        let (first, gamma) = (self.rows[sample] * rows, engine.kernel.gamma().unwrap_or(1.0));
        dispatch!(engine.level, _ => match size_of::<T>() == size_of::<f32>() && !shares.is_empty() {
            true => self.pick(&shares[first..], gamma * largest, out),
            false => self.pick(&values[first..], gamma, out),
        })
    }

    /// Lanes past the last sample get other entries of the matrix, or 0.
    #[inline(always)]
    fn pick<T: Real, U: Real>(&self, values: &[U], factor: f64, out: &mut [Block<T>]) {
        let factor = U::from_f64(factor);
        let scaled = |value: U| T::from_f64((value * factor).to_f64());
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
