//! Trained networks.

use cordscan_core::{Classifier, Dataset, Error as DataError, Matrix, Scaler, argmax};
use faer::{Mat, MatRef};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::design::{Design, Task};
use crate::hidden::{Hidden, NodeStream};
use crate::solve::LeastSquares;
use crate::{Error, Params, Size, Solver};

/// The rows that one task predicts.
const ROWS_PER_TASK: usize = 256;

/// A trained network with one or more numeric outputs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Network {
    scaler: Scaler,
    hidden: Hidden,
    weights: Matrix,
    offsets: Vec<f64>,
    outcome: Outcome,
}

/// A trained classifier: a network with an output for each class, of which the highest wins.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Model {
    classes: Vec<String>,
    network: Network,
}

/// How training went.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    /// Why it ended.
    pub stop: Stop,
    /// The λ that was used; 0 without ridge.
    pub ridge: f64,
    /// The sizes that growth tried, in order.
    pub trials: Vec<Trial>,
}

/// Why training ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stop {
    /// The size was fixed, and the weights are solved.
    Solved,
    /// Growth met its target. The network is the smallest tried that meets it.
    TargetError,
    /// Growth reached its cap without meeting the target. The network is the best tried.
    NodeCap,
}

/// One size that growth tried.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trial {
    /// The number of nodes.
    pub nodes: usize,
    /// The error, by growth's [`Measure`](crate::Measure); `f64::MAX` where that is undefined.
    pub error: f64,
}

/// A hidden layer, and output weights in the design's units.
pub(crate) struct Fitted {
    pub hidden: Hidden,
    pub weights: Mat<f64>,
    pub outcome: Outcome,
}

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

pub(crate) fn fit_fixed(design: &Design, hidden: Hidden, solver: Solver) -> Result<Fitted, Error> {
    let hidden_rows = &|rows| design.hidden_rows(&hidden, rows);
    let problem =
        LeastSquares { nodes: hidden.len(), hidden_rows, targets: design.targets.as_ref() };
    let solved = problem.solve(solver)?;
    let outcome = Outcome { stop: Stop::Solved, ridge: solved.ridge, trials: Vec::new() };
    Ok(Fitted { hidden, weights: solved.weights, outcome })
}

impl Network {
    /// The outputs for one sample.
    pub fn predict(&self, sample: &[f64]) -> Result<Vec<f64>, DataError> {
        Ok(self.predict_batch(&Matrix::from_rows([sample])?)?.values().to_vec())
    }

    /// The outputs for each row. Runs on rayon's threads.
    pub fn predict_batch(&self, samples: &Matrix) -> Result<Matrix, DataError> {
        self.check()?;
        let outputs = self.offsets.len();
        let weights = MatRef::from_row_major_slice(self.weights.values(), self.nodes(), outputs);
        let predict = |rows: &[f64]| -> Vec<f64> {
            let sums = self.hidden.outputs(rows, &[]) * weights;
            sums.row_iter()
                .flat_map(|row| row.iter().zip(&self.offsets).map(|(s, o)| s + o))
                .collect()
        };
        let scaled = self.scaler.transform(samples)?;
        let tasks = scaled.values().par_chunks(ROWS_PER_TASK * scaled.columns());
        Matrix::from_computed(outputs, tasks.flat_map_iter(predict).collect())
    }

    /// H: each node's output for each row. A prediction is H × [weights](Network::output_weights)
    /// plus the [offsets](Network::offsets).
    pub fn hidden_outputs(&self, samples: &Matrix) -> Result<Matrix, DataError> {
        self.check()?;
        let outputs = self.hidden.outputs(self.scaler.transform(samples)?.values(), &[]);
        Matrix::from_computed(
            self.nodes(),
            outputs.row_iter().flat_map(|row| row.iter().copied()).collect(),
        )
    }

    /// Each node's a and b, as [`Node`](crate::Node) has them. They take scaled samples.
    pub fn node_parameters(&self) -> impl Iterator<Item = (&[f64], f64)> {
        self.hidden.nodes()
    }

    /// β: a row for each node and a column for each output.
    pub fn output_weights(&self) -> &Matrix {
        &self.weights
    }

    /// What is added to each output: the mean target, or 0 for [`Solver::PseudoInverse`].
    pub fn offsets(&self) -> &[f64] {
        &self.offsets
    }

    /// The number of hidden nodes.
    pub fn nodes(&self) -> usize {
        self.hidden.len()
    }

    /// How training went.
    pub fn outcome(&self) -> &Outcome {
        &self.outcome
    }

    /// Passes if its parts fit together, as they may not in a network that was read back.
    pub fn check(&self) -> Result<(), DataError> {
        let inputs = self.hidden.is_sound_for(self.scaler.columns());
        DataError::check_stored(inputs, "the nodes don't match the features")?;
        let shape = (self.weights.rows(), self.weights.columns());
        let outputs = shape == (self.nodes(), self.offsets.len());
        DataError::check_stored(outputs, "the weights don't match the nodes and outputs")
    }
}

impl Model {
    /// The network. Its outputs are the classes' scores.
    pub fn network(&self) -> &Network {
        &self.network
    }

    /// Passes if its parts fit together, as they may not in a model that was read back.
    pub fn check(&self) -> Result<(), DataError> {
        let matched = self.classes.len() == self.network.offsets.len();
        DataError::check_stored(matched, "the outputs don't match the classes")?;
        self.network.check()
    }
}

impl Classifier for Model {
    fn classes(&self) -> &[String] {
        &self.classes
    }

    fn predict_indices(&self, samples: &Matrix) -> Result<Vec<usize>, DataError> {
        self.check()?;
        let scores = self.network.predict_batch(samples)?;
        Ok(scores.iter().map(|scores| argmax(scores.iter().copied())).collect())
    }
}
