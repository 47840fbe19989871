//! Linear discriminants: the few directions in which the classes differ.
//!
//! Most features say much the same thing, and what tells classes apart is often a difference of two,
//! such as height against width. A hundred events are too few for a kernel to find that among forty.

use cordscan_core::{Dataset, Error, Matrix};
use faer::{Mat, MatRef, Side};
use serde::{Deserialize, Serialize};

/// The variation that every feature is taken to have. The features are logarithms, so this is 5%.
const LEAST_DEVIATION: f64 = 0.05;

/// A projection in which the spread within a class is about 1.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Discriminants {
    /// A row for each direction.
    directions: Matrix,
}

impl Discriminants {
    pub fn fit(data: &Dataset) -> Result<Self, Error> {
        let (columns, by_class) = (data.features().columns(), data.rows_by_class());
        // Each class counts the same, however few its rows.
        let (mut scatter, mut centres) = (Mat::<f64>::zeros(columns, columns), Vec::new());
        for rows in &by_class {
            let members = data.features().select_rows(rows)?;
            let centre = members.centre();
            let centred = Mat::from_fn(rows.len(), columns, |row, column| {
                members.row(row)[column] - centre[column]
            });
            scatter += centred.transpose() * &centred / (rows.len() * by_class.len()) as f64;
            centres.push(centre);
        }
        // The fewer the rows, the less their correlations are believed.
        let shrinkage = 0.1 * columns as f64 / data.rows() as f64;
        for column in 0..columns {
            scatter[(column, column)] +=
                shrinkage * scatter[(column, column)] + LEAST_DEVIATION.powi(2);
        }
        let overflow = Error::Overflow { row: 0 };
        let factor = scatter.llt(Side::Lower).map_err(|_| overflow)?;
        let mut offsets = Mat::from_fn(columns, centres.len() - 1, |column, class| {
            centres[class + 1][column] - centres[0][column]
        });
        factor.L().solve_lower_triangular_in_place(&mut offsets);
        let mut directions = offsets.qr().compute_thin_Q();
        factor.L().transpose().solve_upper_triangular_in_place(&mut directions);
        let values = directions.col_iter().flat_map(|direction| direction.iter().copied());
        Ok(Self { directions: Matrix::from_computed(columns, values.collect())? })
    }

    pub fn project(&self, samples: &Matrix) -> Result<Matrix, Error> {
        Error::check_length("features", self.directions.columns(), samples.columns())?;
        fn view(matrix: &Matrix) -> MatRef<'_, f64> {
            MatRef::from_row_major_slice(matrix.values(), matrix.rows(), matrix.columns())
        }
        let projected = view(&self.directions) * view(samples).transpose();
        Matrix::from_computed(
            self.directions.rows(),
            projected.col_iter().flat_map(|sample| sample.iter().copied()).collect(),
        )
    }
}
