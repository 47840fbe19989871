//! Support vector regression on features and targets in any units.

use cordscan_core::{Error as DataError, Features, Matrix, Scaler, Scaling};
use cordscan_svm::{DecisionFunctions, Outcome, Svr};

use crate::Error;
use crate::scaled::Scaled;

/// The settings of ε-SVR with scaling.
///
/// ```
/// use cordscan_multiclass::{Matrix, Race, Regression};
///
/// let depths = Matrix::new(1, (0..80).map(|step| f64::from(step) * 1e-4).collect())?;
/// let signals: Vec<f64> = depths.values().iter().map(|depth| 900.0 / (1.0 + depth * 500.0)).collect();
/// let tuned = Race::default().tune_regression(&Regression::default(), &depths, &signals, None, || {})?;
/// let predicted = tuned.fit(&depths, &signals)?.predict_batch(&Matrix::from_rows([[0.002]])?)?;
/// assert!((predicted[0] - 450.0).abs() < 25.0);
/// # Ok::<(), cordscan_multiclass::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Regression {
    /// γ applies to the scaled features. C, ε and the tolerance are in standard deviations of the targets.
    pub svr: Svr,
    /// Of the features. Default: standard.
    pub scaling: Scaling,
}

/// A trained regression, with the scaling that it was trained in.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Regressor {
    /// What it applies to samples.
    pub scaler: Scaler,
    /// One function, from scaled samples to the targets' unit.
    pub function: DecisionFunctions,
    /// How training went; `None` if it was trained elsewhere.
    pub outcome: Option<Outcome>,
}

impl Regression {
    /// Trains on dense or sparse rows, with a target for each.
    pub fn fit(
        &self,
        rows: &(impl Features + ?Sized),
        targets: &[f64],
    ) -> Result<Regressor, Error> {
        let (scaler, targets) = (self.scaling.fit(rows)?, Matrix::borrowing(1, targets)?);
        let units = Scaling::Standard.fit(&targets)?;
        let machine = self
            .svr
            .fit(Scaled::new(&scaler, &rows)?.get(), units.transform(&targets)?.values())?;

        let ((mean, spread), scaled) =
            (units.iter().next().unwrap_or_default(), machine.function());
        let in_units = |(bias, terms): (f64, &[(usize, f64)])| {
            (
                mean + spread * bias,
                terms.iter().map(|&(vector, beta)| (vector, spread * beta)).collect(),
            )
        };
        let (tolerance, vectors) = (spread * scaled.tolerance(), scaled.support_vectors().clone());
        let function = DecisionFunctions::from_parts(
            scaled.kernel(),
            tolerance,
            vectors,
            scaled.iter().map(in_units),
        )?;
        Ok(Regressor { scaler, function, outcome: Some(machine.outcome()) })
    }
}

impl Regressor {
    /// The prediction for each row. Runs on rayon's threads.
    pub fn predict_batch(&self, samples: &(impl Features + ?Sized)) -> Result<Vec<f64>, DataError> {
        DataError::check_stored(self.function.count() == 1, "it needs one function")?;
        let alike = self.scaler.columns() == self.function.support_vectors().columns();
        DataError::check_stored(alike, "the scaling doesn't match the support vectors")?;
        self.function.map_scaled(&self.scaler, samples, |values| values[0])
    }
}
