//! Rows that are mostly zeros.

use crate::{AnyMatrix, Error, OutOfRange};

/// The most columns of a sparse matrix. Scaling and solving keep a few numbers for each.
const MAX_COLUMNS: usize = 1 << 26;

/// Finite numbers in compressed rows (CSR), of which only those that aren't 0 are stored.
///
/// ```
/// use cordscan_core::{Features, SparseMatrix};
///
/// let rows = SparseMatrix::from_rows(65_000, [vec![(7, 0.5), (64_999, 2.0)], vec![]])?;
/// assert_eq!((rows.rows(), rows.stored()), (2, 2));
/// # Ok::<(), cordscan_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(try_from = "Entries", into = "Entries"))]
pub struct SparseMatrix {
    columns: usize,
    /// Where each row starts, and where the last one ends.
    starts: Vec<usize>,
    indices: Vec<u32>,
    values: Vec<f64>,
}

/// The number of columns, and each row's columns and values.
#[cfg(feature = "serde")]
type Entries = (usize, Vec<Vec<(usize, f64)>>);

#[cfg(feature = "serde")]
impl TryFrom<Entries> for SparseMatrix {
    type Error = Error;

    fn try_from((columns, rows): Entries) -> Result<Self, Error> {
        Self::from_rows(columns, rows)
    }
}

#[cfg(feature = "serde")]
impl From<SparseMatrix> for Entries {
    fn from(matrix: SparseMatrix) -> Self {
        (matrix.columns, matrix.iter().map(Iterator::collect).collect())
    }
}

impl SparseMatrix {
    /// Takes each row's columns and values, in any order. A row may name a column only once.
    pub fn from_rows(
        columns: usize,
        rows: impl IntoIterator<Item: IntoIterator<Item = (usize, f64)>>,
    ) -> Result<Self, Error> {
        OutOfRange::check_count("columns", columns, 1, MAX_COLUMNS)?;
        let mut matrix = Self { columns, starts: vec![0], indices: Vec::new(), values: Vec::new() };
        let mut entries = Vec::new();
        for (row, given) in rows.into_iter().enumerate() {
            entries.clear();
            entries.extend(given);
            entries.sort_unstable_by_key(|entry| entry.0);
            if let Some(pair) = entries.windows(2).find(|pair| pair[0].0 == pair[1].0) {
                return Err(Error::Repeated { row, column: pair[0].0 });
            }
            for &(column, value) in &entries {
                Error::check_indices("column", &[column], columns)?;
                if !value.is_finite() {
                    return Err(Error::NotFinite { row, column });
                } else if value != 0.0 {
                    matrix.indices.push(column as u32);
                    matrix.values.push(value);
                }
            }
            matrix.starts.push(matrix.values.len());
        }
        Ok(matrix)
    }

    /// Leaves out the zeros of a dense matrix.
    pub fn from_dense(matrix: &AnyMatrix) -> Result<Self, Error> {
        let rows = matrix.iter().map(|row| row.iter().copied().enumerate());
        Self::from_rows(matrix.columns(), rows.map(|row| row.filter(|entry| entry.1 != 0.0)))
    }

    /// The number of values that aren't 0.
    pub fn stored(&self) -> usize {
        self.values.len()
    }

    /// Each row's columns, ascending, and values.
    pub fn iter(&self) -> impl Iterator<Item = impl Iterator<Item = (usize, f64)>> {
        (0..self.shape().0).map(|row| self.row(row)).map(|(indices, values)| {
            indices.iter().map(|&index| index as usize).zip(values.iter().copied())
        })
    }

    pub(crate) fn shape(&self) -> (usize, usize) {
        (self.starts.len() - 1, self.columns)
    }

    pub(crate) fn row(&self, row: usize) -> (&[u32], &[f64]) {
        let places = self.starts[row]..self.starts[row + 1];
        (&self.indices[places.clone()], &self.values[places])
    }
}
