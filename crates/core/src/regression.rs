//! Scores for predicted quantities.

use crate::{Error, Matrix};

/// The root of the mean squared error, over all rows and outputs.
pub fn rmse(truth: &Matrix, predicted: &Matrix) -> Result<f64, Error> {
    check_alike(truth, predicted)?;
    let errors = truth.values().iter().zip(predicted.values()).map(|(a, b)| a - b);
    Ok(norm(errors) / (truth.values().len() as f64).sqrt())
}

/// The coefficient of determination, 1 − SSE/SST, averaged over the outputs.
///
/// It is negative when the predictions are worse than the mean of the true values.
pub fn r_squared(truth: &Matrix, predicted: &Matrix) -> Result<f64, Error> {
    check_alike(truth, predicted)?;
    let mut sum = 0.0;
    for (output, mean) in truth.centre().into_iter().enumerate() {
        let values = truth.column(output);
        if values.clone().all(|value| value == truth.row(0)[output]) {
            return Err(Error::ConstantTarget);
        }
        let errors = values.clone().zip(predicted.column(output)).map(|(a, b)| a - b);
        sum += 1.0 - (norm(errors) / norm(values.map(|value| value - mean))).powi(2);
    }
    Ok(sum / truth.columns() as f64)
}

/// The Euclidean norm, without squares that overflow or vanish.
fn norm(values: impl Iterator<Item = f64>) -> f64 {
    values.fold(0.0, f64::hypot)
}

fn check_alike(truth: &Matrix, predicted: &Matrix) -> Result<(), Error> {
    if truth.rows() == 0 {
        return Err(Error::Empty);
    }
    Error::check_length("predictions", truth.rows(), predicted.rows())?;
    Error::check_length("outputs", truth.columns(), predicted.columns())
}
