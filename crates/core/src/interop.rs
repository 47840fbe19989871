//! To and from nalgebra's matrices.
//!
//! nalgebra stores column after column, and we row after row. So a matrix with a **column** for each
//! sample is already laid out as ours, and passes either way without a copy.

use std::borrow::Cow;

use nalgebra::{Const, DMatrix, DMatrixView, Dim, Dyn, RawStorage};

use crate::{Error, Matrix};

/// Copies a matrix or a view with a row for each sample.
///
/// ```
/// use cordscan_core::nalgebra::DMatrix;
/// use cordscan_core::{Dataset, Matrix};
///
/// let x = DMatrix::from_row_slice(3, 2, &[0.0, 1.0, 2.0, 3.0, 4.0, 5.0]);
/// let data = Dataset::from_matrix(Matrix::try_from(&x)?, ["a", "b", "a"])?;
/// assert_eq!(data.features().as_nalgebra(), x);
/// # Ok::<(), cordscan_core::Error>(())
/// ```
impl<R: Dim, C: Dim, S: RawStorage<f64, R, C>> TryFrom<&nalgebra::Matrix<f64, R, C, S>> for Matrix {
    type Error = Error;

    fn try_from(rows: &nalgebra::Matrix<f64, R, C, S>) -> Result<Self, Error> {
        let mut values = Vec::with_capacity(rows.len());
        rows.row_iter().for_each(|row| values.extend(row.iter()));
        Self::new(rows.ncols(), values)
    }
}

/// Copies it, with a row for each sample.
impl From<&Matrix> for DMatrix<f64> {
    fn from(matrix: &Matrix) -> Self {
        Self::from_row_slice(matrix.rows(), matrix.columns(), matrix.values())
    }
}

impl Matrix {
    /// Takes a matrix with a column for each sample, without a copy.
    pub fn from_sample_columns(samples: DMatrix<f64>) -> Result<Self, Error> {
        Self::new(samples.nrows(), samples.data.into())
    }

    /// A matrix with a column for each sample, without a copy.
    pub fn into_sample_columns(self) -> DMatrix<f64> {
        DMatrix::from_vec(self.columns(), self.rows(), self.into_values())
    }
}

impl<'a> Matrix<Cow<'a, [f64]>> {
    /// Borrows a matrix or a view with a column for each sample. Only a view that leaves out some
    /// features is copied.
    pub fn view_sample_columns(samples: impl Into<DMatrixView<'a, f64>>) -> Result<Self, Error> {
        let samples = samples.into();
        let (features, count) = (samples.nrows(), samples.len());
        let values = match samples.data.is_contiguous() {
            true => samples.reshape_generic(Dyn(count), Const::<1>).data.into_slice().into(),
            false => samples.iter().copied().collect(),
        };
        Self::checked(features, values)
    }
}

impl<S: AsRef<[f64]> + ?Sized> Matrix<S> {
    /// A view with a row for each sample, without a copy.
    pub fn as_nalgebra(&self) -> DMatrixView<'_, f64, Dyn, Dyn> {
        let (rows, columns) = (self.rows(), self.columns());
        DMatrixView::from_slice_with_strides(self.values(), rows, columns, columns, 1)
    }
}
