//! From rows and their targets to a trained network.

use cordscan_core::{Dataset, Error as DataError, Matrix};

use crate::design::{Design, Task};
use crate::fixed::{Fitted, fit_fixed};
use crate::hidden::NodeStream;
use crate::{Error, Model, Network, Params, Size, Solver};

impl Params {
    /// Trains a classifier. The targets are 1 for a row's class and 0 for the others.
    pub fn fit(&self, data: &Dataset) -> Result<Model, Error> {
        data.check_trainable()?;
        let classes = data.classes().len();
        let (mut targets, mut weights) = (vec![0.0; data.rows() * classes], vec![1.0; data.rows()]);
        for (class, rows) in data.rows_by_class().iter().enumerate() {
            for &row in rows {
                targets[row * classes + class] = 1.0;
                if self.balance_classes {
                    weights[row] = data.rows() as f64 / (classes * rows.len()) as f64;
                }
            }
        }
        let network =
            self.train(data.features(), &Matrix::new(classes, targets)?, &weights, true)?;
        Ok(Model { classes: data.classes().to_vec(), network })
    }

    /// Trains a network to predict each column of `targets`.
    pub fn fit_regression(&self, inputs: &Matrix, targets: &Matrix) -> Result<Network, Error> {
        DataError::check_length("targets", inputs.rows(), targets.rows())?;
        self.train(inputs, targets, &vec![1.0; inputs.rows()], false)
    }

    fn train(
        &self,
        inputs: &Matrix,
        targets: &Matrix,
        weights: &[f64],
        classifies: bool,
    ) -> Result<Network, Error> {
        self.check()?;
        let scaler = self.scaling.fit(inputs)?;
        let scaled = scaler.transform(inputs)?;
        let task = Task { classifies, centred: self.solver != Solver::PseudoInverse };
        let design = Design::new(&scaled, targets, weights, task)?;
        if !(scaled.total_variance().is_finite() && design.targets.is_all_finite()) {
            return Err(Error::NoSolution);
        }
        let mut stream = NodeStream::new(self.node, &scaled, self.seed);
        let Fitted { hidden, weights, outcome } = match self.size {
            Size::Fixed(nodes) => fit_fixed(&design, stream.draw(nodes), self.solver)?,
            Size::Grown(growth) => growth.grow(&design, stream, self.solver)?,
        };
        let in_units =
            weights.row_iter().flat_map(|row| row.iter().zip(&design.units).map(|(w, u)| w * u));
        let weights =
            Matrix::new(targets.columns(), in_units.collect()).map_err(|_| Error::NoSolution)?;
        Ok(Network { scaler, hidden, weights, offsets: design.offsets, outcome })
    }
}
