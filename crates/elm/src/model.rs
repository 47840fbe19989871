//! Trained networks.

use cordscan_core::{AnyMatrix, Classifier, Error as DataError, Matrix, Scaler, argmax};
use faer::MatRef;
use rayon::prelude::*;

use crate::hidden::Hidden;
use crate::{Node, Outcome};

/// The rows that one task predicts.
const ROWS_PER_TASK: usize = 256;

/// A trained network with one or more numeric outputs.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Network {
    pub(crate) scaler: Scaler,
    pub(crate) hidden: Hidden,
    pub(crate) weights: Matrix,
    pub(crate) offsets: Vec<f64>,
    pub(crate) outcome: Outcome,
}

/// A trained classifier: a network with an output for each class, of which the highest wins.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Model {
    pub(crate) classes: Vec<String>,
    pub(crate) network: Network,
}

impl Network {
    /// Puts a network together again from what its accessors give. `nodes` are each node's a and b.
    pub fn from_parts<'a>(
        scaler: Scaler,
        node: Node,
        nodes: impl IntoIterator<Item = (&'a [f64], f64)>,
        weights: Matrix,
        offsets: Vec<f64>,
        outcome: Outcome,
    ) -> Result<Self, DataError> {
        let hidden = Hidden::new(node, scaler.columns(), nodes)?;
        let network = Self { scaler, hidden, weights, offsets, outcome };
        network.check().map(|()| network)
    }

    /// The outputs for one sample.
    pub fn predict(&self, sample: &[f64]) -> Result<Vec<f64>, DataError> {
        Ok(self.predict_batch(&Matrix::from_rows([sample])?)?.values().to_vec())
    }

    /// The outputs for each row. Runs on rayon's threads.
    pub fn predict_batch(&self, samples: &AnyMatrix) -> Result<Matrix, DataError> {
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
    pub fn hidden_outputs(&self, samples: &AnyMatrix) -> Result<Matrix, DataError> {
        self.check()?;
        let outputs = self.hidden.outputs(self.scaler.transform(samples)?.values(), &[]);
        Matrix::from_computed(
            self.nodes(),
            outputs.row_iter().flat_map(|row| row.iter().copied()).collect(),
        )
    }

    /// The scaling that it applies to samples.
    pub fn scaler(&self) -> &Scaler {
        &self.scaler
    }

    /// The kind of its nodes.
    pub fn node(&self) -> Node {
        self.hidden.node
    }

    /// Each node's a and b, as [`Node`] has them. They take scaled samples.
    pub fn node_parameters(&self) -> impl Iterator<Item = (&[f64], f64)> {
        self.hidden.nodes()
    }

    /// β: a row for each node and a column for each output.
    pub fn output_weights(&self) -> &Matrix {
        &self.weights
    }

    /// What is added to each output: the mean target, or 0 for [`PseudoInverse`](crate::Solver::PseudoInverse).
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
    /// A classifier from a network with an output for each class.
    pub fn from_parts(classes: Vec<String>, network: Network) -> Result<Self, DataError> {
        let model = Self { classes, network };
        model.check().map(|()| model)
    }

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

    fn predict_indices(&self, samples: &AnyMatrix) -> Result<Vec<usize>, DataError> {
        self.check()?;
        let scores = self.network.predict_batch(samples)?;
        Ok(scores.iter().map(|scores| argmax(scores.iter().copied())).collect())
    }
}
