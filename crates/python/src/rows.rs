//! NumPy's and SciPy's matrices. Doubles in C order are read where they lie.

use std::borrow::Cow;
use std::ops::Range;

use anyhow::{Context, anyhow};
use cordscan_core::{Error, FeatureMatrix, Features, Matrix, SparseMatrix, checkpoint};
use numpy::ndarray::{Array2, ArrayView2, ArrayViewMut2, Axis, Slice};
use numpy::{IntoPyArray, PyArray2, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use rayon::prelude::*;

use crate::errors::{Failure, Result};
use crate::job::Job;

/// The values that a prediction converts at a time: 16 MB.
const BLOCK_VALUES: usize = 1 << 21;
/// The values of one task, which stay in the CPU's cache.
pub const TASK_VALUES: usize = 1 << 15;

#[derive(FromPyObject)]
pub enum Rows<'py> {
    Double(PyReadonlyArray2<'py, f64>),
    Single(PyReadonlyArray2<'py, f32>),
    /// CSR: the number of columns, where each row starts, and the entries' columns and values.
    Sparse(
        usize,
        PyReadonlyArray1<'py, usize>,
        PyReadonlyArray1<'py, usize>,
        PyReadonlyArray1<'py, f64>,
    ),
}

/// The same, for any thread.
#[derive(Clone, Copy)]
pub enum View<'a> {
    Double(ArrayView2<'a, f64>),
    Single(ArrayView2<'a, f32>),
    Sparse { columns: usize, starts: &'a [usize], indices: &'a [usize], values: &'a [f64] },
}

impl Rows<'_> {
    pub fn view(&self) -> Result<View<'_>> {
        Ok(match self {
            Self::Double(array) => View::Double(array.as_array()),
            Self::Single(array) => View::Single(array.as_array()),
            Self::Sparse(columns, starts, indices, values) => View::Sparse {
                columns: *columns,
                starts: starts.as_slice()?,
                indices: indices.as_slice()?,
                values: values.as_slice()?,
            },
        })
    }
}

impl<'a> View<'a> {
    pub fn shape(self) -> (usize, usize) {
        match self {
            Self::Double(array) => array.dim(),
            Self::Single(array) => array.dim(),
            Self::Sparse { columns, starts, .. } => (starts.len().saturating_sub(1), columns),
        }
    }

    /// Some dense rows, one after another.
    pub fn values(self, rows: Range<usize>) -> Result<Cow<'a, [f64]>> {
        let (rows, all) = (Slice::from(rows), Axis(0));
        Ok(match self {
            Self::Double(array) => {
                let part = array.slice_axis_move(all, rows);
                part.to_slice().map_or_else(|| converted(part).into(), Cow::Borrowed)
            }
            Self::Single(array) => converted(array.slice_axis_move(all, rows)).into(),
            Self::Sparse { .. } => return Err(anyhow!("this needs dense rows").into()),
        })
    }

    /// Lends `work` all rows.
    pub fn with_all<T>(self, work: impl FnOnce(&dyn Features) -> Result<T>) -> Result<T> {
        self.with(0..self.shape().0, work)
    }

    fn with<T>(
        self,
        rows: Range<usize>,
        work: impl FnOnce(&dyn Features) -> Result<T>,
    ) -> Result<T> {
        match self {
            Self::Sparse { .. } => work(&self.copy(rows)?),
            _ => work(
                &Matrix::borrowing(self.shape().1, &self.values(rows.clone())?)
                    .map_err(not_finite(rows.start))?,
            ),
        }
    }

    /// Joins what `work` makes of each block of rows. So they are never converted whole.
    pub fn in_blocks<T>(
        self,
        work: impl Fn(&dyn Features) -> std::result::Result<Vec<T>, Error>,
    ) -> Result<Vec<T>> {
        let ((rows, columns), mut all) = (self.shape(), Vec::new());
        let width = if let Self::Sparse { values, .. } = self {
            values.len() / rows.max(1)
        } else {
            columns
        };
        let step = BLOCK_VALUES.div_ceil(width.max(1)).next_multiple_of(256);
        for first in (0..rows).step_by(step) {
            all.extend(self.with(first..rows.min(first + step), |block| {
                work(block).map_err(not_finite(first))
            })?);
        }
        Ok(all)
    }

    pub fn to_owned(self) -> Result<FeatureMatrix> {
        self.copy(0..self.shape().0)
    }

    pub fn to_dense(self) -> Result<Matrix> {
        match self.to_owned()? {
            FeatureMatrix::Dense(matrix) => Ok(matrix),
            FeatureMatrix::Sparse(matrix) => Ok(matrix.to_dense()?),
        }
    }

    fn copy(self, rows: Range<usize>) -> Result<FeatureMatrix> {
        let (first, columns) = (rows.start, self.shape().1);
        let Self::Sparse { starts, indices, values, .. } = self else {
            return Ok(Matrix::new(columns, self.values(rows)?.into_owned())
                .map_err(not_finite(first))?
                .into());
        };
        let entries = |row: usize| {
            let own = starts[row]..starts[row + 1];
            Some(indices.get(own.clone())?.iter().copied().zip(values.get(own)?.iter().copied()))
        };
        let rows: Vec<_> = rows
            .map(entries)
            .collect::<Option<_>>()
            .context("the sparse matrix's indptr is damaged")?;
        Ok(SparseMatrix::from_rows(columns, rows).map_err(not_finite(first))?.into())
    }
}

/// Counts the row that an error names from `first`.
fn not_finite(first: usize) -> impl Fn(Error) -> Failure {
    move |error| match error {
        Error::NotFinite { row, column } => {
            anyhow!("Input X contains NaN or infinity, in row {}, column {column}", first + row)
                .into()
        }
        Error::Overflow { row } => Error::Overflow { row: first + row }.into(),
        other => other.into(),
    }
}

fn converted<T: Copy + Into<f64> + Sync>(array: ArrayView2<T>) -> Vec<f64> {
    let (mut values, columns) = (vec![0.0; array.len()], array.ncols().max(1));
    let step = TASK_VALUES.div_ceil(columns);
    values.par_chunks_mut(step * columns).enumerate().for_each(|(task, values)| {
        checkpoint(0);
        let rows = task * step..task * step + values.len() / columns;
        let mut part =
            ArrayViewMut2::from_shape((rows.len(), columns), values).expect("it has whole rows");
        part.zip_mut_with(&array.slice_axis(Axis(0), rows.into()), |to, &from| *to = from.into());
    });
    values
}

/// Hands `values` to NumPy, as so many rows.
pub fn matrix<T: numpy::Element>(
    py: Python<'_>,
    rows: usize,
    values: Vec<T>,
) -> Result<Bound<'_, PyArray2<T>>> {
    Ok(Array2::from_shape_vec((rows, values.len().checked_div(rows).unwrap_or(0)), values)?
        .into_pyarray(py))
}

pub type Values<'py> = Result<Bound<'py, PyArray2<f64>>>;

/// Some numbers for each row.
pub fn each_row<'py>(
    py: Python<'py>,
    rows: Rows,
    job: &Job,
    answer: impl Fn(&dyn Features) -> std::result::Result<Matrix, Error> + Sync,
) -> Values<'py> {
    let rows = rows.view()?;
    matrix(
        py,
        rows.shape().0,
        job.run(py, || rows.in_blocks(|block| answer(block).map(Matrix::into_values)))?,
    )
}
