//! The one matrix type at cordscan's API.

use rayon::prelude::*;

use crate::Error;

/// The values that are worth a task of their own to copy.
pub(crate) const VALUES_PER_TASK: usize = 1 << 17;

/// Finite numbers in rows of equal length: a row per sample, a column per feature.
///
/// It has at least one column. Whatever holds a `Matrix` needn't check for NaN again. It owns its
/// values or, as a `Matrix<&[f64]>`, borrows them.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(
    feature = "serde",
    serde(
        try_from = "Unchecked<S>",
        bound(deserialize = "S: serde::Deserialize<'de> + AsRef<[f64]>")
    )
)]
pub struct Matrix<S: ?Sized = Vec<f64>> {
    columns: usize,
    values: S,
}

/// A matrix that owns its values or borrows them. A reference to either kind coerces to this.
pub type AnyMatrix<'a> = Matrix<dyn AsRef<[f64]> + Sync + 'a>;

#[cfg(feature = "serde")]
#[derive(serde::Deserialize)]
struct Unchecked<S> {
    columns: usize,
    values: S,
}

#[cfg(feature = "serde")]
impl<S: AsRef<[f64]>> TryFrom<Unchecked<S>> for Matrix<S> {
    type Error = Error;

    fn try_from(stored: Unchecked<S>) -> Result<Self, Error> {
        Self::checked(stored.columns, stored.values)
    }
}

impl<S: AsRef<[f64]>> Matrix<S> {
    pub(crate) fn checked(columns: usize, values: S) -> Result<Self, Error> {
        if columns == 0 {
            return Err(Error::Empty);
        }
        let all = values.as_ref();
        let (row, found) = (all.len() / columns, all.len() % columns);
        if found != 0 {
            return Err(Error::Ragged { row, expected: columns, found });
        }
        // A loop that can't end early runs in vectors.
        let is_finite = all.iter().fold(true, |so_far, value| so_far & value.is_finite());
        match all.iter().take_while(|_| !is_finite).position(|value| !value.is_finite()) {
            Some(at) => Err(Error::NotFinite { row: at / columns, column: at % columns }),
            None => Ok(Self { columns, values }),
        }
    }

    /// The same matrix with values of its own. It copies them only if it borrowed them.
    pub fn into_owned(self) -> Matrix
    where
        S: Into<Vec<f64>>,
    {
        Matrix { columns: self.columns, values: self.values.into() }
    }

    /// All values, row after row.
    pub fn into_values(self) -> S {
        self.values
    }
}

impl<'a> Matrix<&'a [f64]> {
    /// Like [`Matrix::new`], for values that stay where they are.
    pub fn borrowing(columns: usize, values: &'a [f64]) -> Result<Self, Error> {
        Self::checked(columns, values)
    }
}

impl Matrix {
    /// Takes `values` row after row, without a copy. There may be no rows.
    pub fn new(columns: usize, values: Vec<f64>) -> Result<Self, Error> {
        Self::checked(columns, values)
    }

    /// Like [`Matrix::new`], for results computed from finite input: what isn't finite overflowed.
    pub fn from_computed(columns: usize, values: Vec<f64>) -> Result<Self, Error> {
        Self::new(columns, values).map_err(Error::computed)
    }

    /// Copies one or more rows: arrays, vectors or slices.
    pub fn from_rows(rows: impl IntoIterator<Item: AsRef<[f64]>>) -> Result<Self, Error> {
        let (mut columns, mut values) = (None, Vec::new());
        for (row, sample) in rows.into_iter().enumerate() {
            let found = sample.as_ref().len();
            let expected = *columns.get_or_insert(found);
            if found != expected {
                return Err(Error::Ragged { row, expected, found });
            }
            values.extend_from_slice(sample.as_ref());
        }
        Self::new(columns.unwrap_or(0), values)
    }
}

impl<S: AsRef<[f64]> + ?Sized> Matrix<S> {
    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.values().len() / self.columns
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// All values, row after row.
    pub fn values(&self) -> &[f64] {
        self.values.as_ref()
    }

    /// One row.
    ///
    /// # Panics
    /// If there is no such row, as indexing a slice does.
    #[inline]
    pub fn row(&self, index: usize) -> &[f64] {
        &self.values()[index * self.columns..][..self.columns]
    }

    /// The rows in order.
    pub fn iter(&self) -> std::slice::ChunksExact<'_, f64> {
        self.values().chunks_exact(self.columns)
    }

    /// One column's values; none if there is no such column.
    pub fn column(&self, index: usize) -> impl Iterator<Item = f64> + Clone {
        self.iter().filter_map(move |row| row.get(index).copied())
    }

    /// A copy of the given rows, in the given order.
    pub fn select_rows(&self, rows: &[usize]) -> Result<Matrix, Error> {
        Error::check_indices("row", rows, self.rows())?;
        let (all, columns) = (self.values(), self.columns);
        // Most of a large copy's time goes into fresh pages, which threads can share.
        let mut values = vec![0.0; rows.len() * columns];
        let pairs = values.par_chunks_exact_mut(columns).zip(rows);
        pairs
            .with_min_len(VALUES_PER_TASK.div_ceil(columns))
            .for_each(|(copy, &row)| copy.copy_from_slice(&all[row * columns..][..columns]));
        Ok(Matrix { columns, values })
    }

    /// A copy of the given columns, in the given order.
    pub fn select_columns(&self, columns: &[usize]) -> Result<Matrix, Error> {
        Error::check_indices("column", columns, self.columns)?;
        let values = self.iter().flat_map(|row| columns.iter().map(|&column| row[column]));
        Matrix::new(columns.len(), values.collect())
    }
}

/// The squared Euclidean distance between two rows.
#[inline]
pub fn squared_distance(a: &[f64], b: &[f64]) -> f64 {
    // Four sums side by side, which the compiler turns into vectors.
    let length = a.len().min(b.len());
    let ((a, a_rest), (b, b_rest)) = (a[..length].as_chunks::<4>(), b[..length].as_chunks::<4>());
    let mut sums = [0.0; 4];
    for (a, b) in a.iter().zip(b) {
        (0..4).for_each(|k| sums[k] += (a[k] - b[k]).powi(2));
    }
    sums.into_iter().chain(a_rest.iter().zip(b_rest).map(|(a, b)| (a - b).powi(2))).sum()
}
