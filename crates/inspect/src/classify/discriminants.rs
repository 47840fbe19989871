//! Linear discriminants: the few directions in which the classes differ (Fisher, Annals of Eugenics 7,
//! 1936), with the covariance shrunk as in Friedman (JASA 84, 1989).
//!
//! Most features say much the same thing, and what tells classes apart is often a difference of two,
//! such as height against width. A hundred events are too few for a kernel to find that among forty.

use cordscan_core::{AnyMatrix, Dataset, Error, Matrix};
use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};

/// The variation that every feature is taken to have. The features are logarithms, so this is 5%.
const LEAST_DEVIATION: f64 = 0.05;

/// A projection in which the spread within a class is about 1.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Discriminants {
    /// A row for each direction.
    pub directions: Matrix,
}

impl Discriminants {
    pub(super) fn fit(data: &Dataset) -> Result<Self, Error> {
        let (columns, by_class) = (data.features().columns(), data.rows_by_class());
        // Each class counts the same, however few its rows.
        let (mut scatter, mut centres) = (DMatrix::zeros(columns, columns), Vec::new());
        for rows in &by_class {
            let members = data.features().select_rows(rows)?;
            let centre = members.centre();
            let centred = DMatrix::from_fn(rows.len(), columns, |row, column| {
                members.row(row)[column] - centre[column]
            });
            scatter += centred.tr_mul(&centred) / (rows.len() * by_class.len()) as f64;
            centres.push(centre);
        }
        // The fewer the rows, the more their correlations are shrunk.
        let shrinkage = 0.1 * columns as f64 / data.rows() as f64;
        for column in 0..columns {
            scatter[(column, column)] +=
                shrinkage * scatter[(column, column)] + LEAST_DEVIATION.powi(2);
        }
        let factor = scatter.cholesky().ok_or(Error::Overflow { row: 0 })?.unpack();
        let mut offsets = DMatrix::from_fn(columns, centres.len() - 1, |column, class| {
            centres[class + 1][column] - centres[0][column]
        });
        factor.solve_lower_triangular_mut(&mut offsets);
        let mut directions = offsets.qr().q();
        factor.tr_solve_lower_triangular_mut(&mut directions);
        Ok(Self { directions: Matrix::from_computed(columns, directions.data.into())? })
    }

    pub(super) fn project(&self, samples: &AnyMatrix) -> Result<Matrix, Error> {
        Error::check_length("features", self.directions.columns(), samples.columns())?;
        // A column for each sample, which is our row after row.
        let projected =
            self.directions.as_nalgebra().clone_owned() * samples.as_nalgebra().transpose();
        Matrix::from_computed(self.directions.rows(), projected.data.into())
    }
}
