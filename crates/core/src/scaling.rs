//! Brings features to a common scale.

use std::ops::Range;

use rayon::prelude::*;

use crate::matrix::VALUES_PER_TASK;
use crate::{AnyMatrix, Error, FeatureMatrix, Features, Matrix, Row, SparseMatrix};

/// How to scale each feature.
///
/// Sparse rows get the same spread, but aren't shifted, so their zeros stay zeros.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Scaling {
    /// Leave the values as they are.
    None,
    /// Map the training rows onto [0, 1]. Later rows may fall outside it.
    MinMax,
    /// Give the training rows mean 0 and (population) standard deviation 1.
    #[default]
    Standard,
}

/// A scaling learned from training rows: `(value - offset) / spread` for each feature.
///
/// A feature that was constant in training says nothing about the classes, so it maps to 0.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(from = "Stored"))]
pub struct Scaler {
    features: Vec<Feature>,
    /// Whether any feature has an offset, and whether any has a spread but 1. One sparse row must not
    /// cost a look at every column.
    #[cfg_attr(feature = "serde", serde(skip))]
    shifts: bool,
    #[cfg_attr(feature = "serde", serde(skip))]
    stretches: bool,
}

#[cfg(feature = "serde")]
#[derive(serde::Deserialize)]
struct Stored {
    features: Vec<Feature>,
}

#[cfg(feature = "serde")]
impl From<Stored> for Scaler {
    fn from(stored: Stored) -> Self {
        Self::new(stored.features)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Feature {
    offset: f64,
    spread: f64,
}

/// Values this close, relative to their size, differ by rounding alone (0.3 and 0.1 + 0.2).
const ROUNDING: f64 = 4.0 * f64::EPSILON;

impl Scaling {
    /// Learns each feature's offset and spread.
    pub fn fit(self, training: &(impl Features + ?Sized)) -> Result<Scaler, Error> {
        if training.rows() == 0 {
            return Err(Error::Empty);
        } else if self == Self::None {
            return Ok(Scaler::identity(training.columns()));
        }
        let count = training.rows() as f64;
        let start = vec![(f64::INFINITY, f64::NEG_INFINITY); training.columns()];
        let ends = fold_columns(&training, start, |(low, high), value, _| {
            (*low, *high) = (low.min(value), high.max(value));
        });
        if let Some(column) = ends.iter().position(|(low, high)| (high - low).is_infinite()) {
            let is_highest =
                |row| training.sample(row).entries().any(|it| it == (column, ends[column].1));
            return Err(Error::Overflow {
                row: (0..training.rows()).position(is_highest).unwrap_or(0),
            });
        }
        let by_range = |&(low, high): &(f64, f64)| {
            let constant = high - low <= ROUNDING * low.abs().max(high.abs());
            Feature { offset: low, spread: if constant { 0.0 } else { high - low } }
        };
        let mut features: Vec<Feature> = ends.iter().map(by_range).collect();
        if self == Self::Standard {
            // In units of the range, squares neither overflow nor vanish.
            let start = features.iter().map(|&range| (range, 0.0)).collect();
            let sums = fold_columns(&training, start, |(range, sum), value, times| {
                *sum += times * range.scale(value);
            });
            let start = sums.into_iter().map(|(range, sum)| (range, sum / count, 0.0)).collect();
            let squares = fold_columns(&training, start, |(range, mean, sum), value, times| {
                *sum += times * (range.scale(value) - *mean).powi(2);
            });
            features = Vec::from_iter(squares.into_iter().map(|(range, mean, sum)| Feature {
                offset: range.offset + mean * range.spread,
                spread: (sum / count).sqrt() * range.spread,
            }));
        }
        if training.is_sparse() {
            features.iter_mut().for_each(|feature| feature.offset = 0.0);
        }
        Ok(Scaler::new(features))
    }
}

/// Gives `take` each column's state with each of its values, and how many times that value stands.
fn fold_columns<T>(
    rows: &dyn Features,
    mut states: Vec<T>,
    take: impl Fn(&mut T, f64, f64),
) -> Vec<T> {
    let mut zeros = vec![rows.rows(); if rows.is_sparse() { states.len() } else { 0 }];
    for row in (0..rows.rows()).map(|row| rows.sample(row)) {
        match row {
            Row::Dense(values) => {
                states.iter_mut().zip(values).for_each(|(state, &value)| take(state, value, 1.0))
            }
            Row::Sparse(..) => row.entries().for_each(|(column, value)| {
                take(&mut states[column], value, 1.0);
                zeros[column] -= 1;
            }),
        }
    }
    let with_zeros = states.iter_mut().zip(zeros).filter(|(_, zeros)| *zeros > 0);
    with_zeros.for_each(|(state, zeros)| take(state, 0.0, zeros as f64));
    states
}

impl Feature {
    #[inline]
    fn scale(self, value: f64) -> f64 {
        if self.spread == 0.0 { 0.0 } else { (value - self.offset) / self.spread }
    }
}

impl Scaler {
    fn new(features: Vec<Feature>) -> Self {
        let (shifts, stretches) = (
            features.iter().any(|it| it.offset != 0.0),
            features.iter().any(|it| it.spread != 1.0),
        );
        Self { features, shifts, stretches }
    }

    /// From each feature's offset and spread.
    pub fn from_parts(features: impl IntoIterator<Item = (f64, f64)>) -> Self {
        let features = features.into_iter().map(|(offset, spread)| Feature { offset, spread });
        Self::new(features.collect())
    }

    /// Each feature's offset and spread.
    pub fn iter(&self) -> impl Iterator<Item = (f64, f64)> {
        self.features.iter().map(|feature| (feature.offset, feature.spread))
    }

    /// The number of features that it was fitted on.
    pub fn columns(&self) -> usize {
        self.features.len()
    }

    /// One that leaves this many features as they are.
    pub fn identity(columns: usize) -> Self {
        Self::new(vec![Feature { offset: 0.0, spread: 1.0 }; columns])
    }

    /// Whether it leaves all features as they are.
    pub fn is_identity(&self) -> bool {
        !(self.shifts || self.stretches)
    }

    /// Scales rows.
    pub fn transform(&self, samples: &AnyMatrix) -> Result<Matrix, Error> {
        self.map(&samples, 0..samples.rows(), Feature::scale)
    }

    /// Scales some rows that may be sparse. They stay so, unless it shifts a feature.
    pub fn transform_rows(
        &self,
        samples: &dyn Features,
        rows: Range<usize>,
    ) -> Result<FeatureMatrix, Error> {
        Error::check_length("features", self.columns(), samples.columns())?;
        Error::check_indices(
            "row",
            Vec::from_iter(rows.clone().last()).as_slice(),
            samples.rows(),
        )?;
        if !samples.is_sparse() || self.shifts {
            return self.map(samples, rows, Feature::scale).map(Into::into);
        }
        let scale = |(column, value): (usize, f64)| (column, self.features[column].scale(value));
        let scaled = rows.clone().map(|row| samples.sample(row).entries().map(scale));
        SparseMatrix::from_rows(self.columns(), scaled)
            .map(Into::into)
            .map_err(|error| error.computed().counted_from(rows.start))
    }

    /// Takes scaled rows back to their units.
    pub fn restore(&self, scaled: &AnyMatrix) -> Result<Matrix, Error> {
        self.map(&scaled, 0..scaled.rows(), |by, value| value * by.spread + by.offset)
    }

    fn map(
        &self,
        samples: &dyn Features,
        rows: Range<usize>,
        f: impl Fn(Feature, f64) -> f64 + Sync,
    ) -> Result<Matrix, Error> {
        let columns = self.columns();
        Error::check_length("features", columns, samples.columns())?;
        if samples.is_sparse() {
            Error::check_spread_out(rows.len(), columns)?;
        }
        let mut values = vec![0.0; rows.len() * columns];
        let pairs = values.par_chunks_exact_mut(columns).zip(rows.clone());
        pairs.with_min_len(VALUES_PER_TASK.div_ceil(columns)).for_each(|(values, row)| {
            match samples.sample(row) {
                Row::Dense(row) => values.copy_from_slice(row),
                sparse => sparse.add_to(values, 1.0),
            }
            values.iter_mut().zip(&self.features).for_each(|(value, &by)| *value = f(by, *value));
        });
        Matrix::from_computed(columns, values).map_err(|error| error.counted_from(rows.start))
    }
}
