//! What takes dense and sparse rows alike.

use std::fmt;

use rayon::prelude::*;

use crate::matrix::VALUES_PER_TASK;
use crate::{Error, Matrix, Row, SparseMatrix};

/// Rows of finite features: a [`Matrix`] or a [`SparseMatrix`].
pub trait Features: Sync {
    /// The number of rows.
    fn rows(&self) -> usize;

    /// The number of columns.
    fn columns(&self) -> usize;

    /// Whether its rows are [`Row::Sparse`].
    fn is_sparse(&self) -> bool;

    /// One row.
    ///
    /// # Panics
    /// If there is no such row.
    fn sample(&self, row: usize) -> Row<'_>;

    /// A copy of the given rows, in the given order.
    fn pick(&self, rows: &[usize]) -> Result<FeatureMatrix, Error>;

    /// The mean of some rows; zeros if there are none.
    fn centre_of(&self, rows: &[usize]) -> Vec<f64> {
        let (mut centre, share) = (vec![0.0; self.columns()], 1.0 / rows.len() as f64);
        rows.iter().for_each(|&row| self.sample(row).add_to(&mut centre, share));
        centre
    }

    /// Each of some rows' squared distance from a point.
    fn squared_distances(&self, rows: &[usize], point: &[f64]) -> Vec<f64> {
        let square = Row::Dense(point).squared_norm();
        let distance = |&row: &usize| match self.sample(row) {
            sparse @ Row::Sparse(..) => {
                (sparse.squared_norm() - 2.0 * sparse.dot(point) + square).max(0.0)
            }
            dense => dense.squared_distance(Row::Dense(point)),
        };
        rows.par_iter()
            .with_min_len(VALUES_PER_TASK.div_ceil(self.columns()).max(32))
            .map(distance)
            .collect()
    }

    /// The sum of the columns' variances: the mean squared distance of a row from the centre.
    fn total_variance(&self) -> f64 {
        let all = Vec::from_iter(0..self.rows());
        let distances = self.squared_distances(&all, &self.centre_of(&all));
        distances.into_iter().map(|distance| distance / all.len() as f64).sum()
    }

    /// A copy with all zeros written out. Sparse rows may come to 2²⁸ values.
    fn to_dense(&self) -> Result<Matrix, Error> {
        let (rows, columns) = (self.rows(), self.columns());
        if self.is_sparse() {
            Error::check_spread_out(rows, columns)?;
        }
        let mut values = vec![0.0; rows * columns];
        for (row, values) in values.chunks_exact_mut(columns).enumerate() {
            self.sample(row).add_to(values, 1.0);
        }
        Matrix::new(columns, values)
    }
}

/// [`Features`] that own their values, as a [`Dataset`](crate::Dataset)'s do.
pub trait OwnedFeatures: Features + Clone + Send + Into<FeatureMatrix> {
    /// A copy of the given rows, of the same type.
    fn subset(&self, rows: &[usize]) -> Result<Self, Error>;
}

/// A dense matrix or a sparse one.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs, reason = "they are the two kinds")]
pub enum FeatureMatrix {
    Dense(Matrix),
    Sparse(SparseMatrix),
}

impl FeatureMatrix {
    fn inner(&self) -> &dyn Features {
        match self {
            Self::Dense(matrix) => matrix,
            Self::Sparse(matrix) => matrix,
        }
    }
}

impl From<Matrix> for FeatureMatrix {
    fn from(matrix: Matrix) -> Self {
        Self::Dense(matrix)
    }
}

impl From<SparseMatrix> for FeatureMatrix {
    fn from(matrix: SparseMatrix) -> Self {
        Self::Sparse(matrix)
    }
}

impl<S: AsRef<[f64]> + Sync + ?Sized> Features for Matrix<S> {
    fn rows(&self) -> usize {
        self.rows()
    }

    fn columns(&self) -> usize {
        self.columns()
    }

    fn is_sparse(&self) -> bool {
        false
    }

    fn sample(&self, row: usize) -> Row<'_> {
        Row::Dense(self.row(row))
    }

    fn pick(&self, rows: &[usize]) -> Result<FeatureMatrix, Error> {
        self.select_rows(rows).map(Into::into)
    }
}

impl<S: AsRef<[f64]> + Sync + ?Sized> Matrix<S> {
    /// The mean of the rows; zeros if there are none.
    pub fn centre(&self) -> Vec<f64> {
        self.centre_of(&Vec::from_iter(0..self.rows()))
    }

    /// The sum of the columns' variances: the mean squared distance of a row from the centre.
    pub fn total_variance(&self) -> f64 {
        Features::total_variance(self)
    }
}

impl Features for SparseMatrix {
    fn rows(&self) -> usize {
        self.shape().0
    }

    fn columns(&self) -> usize {
        self.shape().1
    }

    fn is_sparse(&self) -> bool {
        true
    }

    fn sample(&self, row: usize) -> Row<'_> {
        let (indices, values) = self.row(row);
        Row::Sparse(indices, values)
    }

    fn pick(&self, rows: &[usize]) -> Result<FeatureMatrix, Error> {
        self.subset(rows).map(Into::into)
    }
}

/// Passes each call on to what `$inner` gives.
macro_rules! forward {
    ($this:ident => $inner:expr) => {
        fn rows(&$this) -> usize {
            $inner.rows()
        }

        fn columns(&$this) -> usize {
            $inner.columns()
        }

        fn is_sparse(&$this) -> bool {
            $inner.is_sparse()
        }

        fn sample(&$this, row: usize) -> Row<'_> {
            $inner.sample(row)
        }

        fn pick(&$this, rows: &[usize]) -> Result<FeatureMatrix, Error> {
            $inner.pick(rows)
        }
    };
}

impl Features for FeatureMatrix {
    forward!(self => self.inner());
}

/// This makes a `&dyn Features` of an [`AnyMatrix`](crate::AnyMatrix).
impl<F: Features + ?Sized> Features for &F {
    forward!(self => (**self));
}

impl OwnedFeatures for Matrix {
    fn subset(&self, rows: &[usize]) -> Result<Self, Error> {
        self.select_rows(rows)
    }
}

impl OwnedFeatures for SparseMatrix {
    fn subset(&self, rows: &[usize]) -> Result<Self, Error> {
        Error::check_indices("row", rows, self.rows())?;
        Self::from_rows(self.columns(), rows.iter().map(|&row| self.sample(row).entries()))
    }
}

impl OwnedFeatures for FeatureMatrix {
    fn subset(&self, rows: &[usize]) -> Result<Self, Error> {
        self.pick(rows)
    }
}

impl fmt::Debug for dyn Features + '_ {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} × {} features", self.rows(), self.columns())
    }
}
