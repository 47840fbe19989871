//! The stored classifiers.

use cordscan_core::{self as data, Classifier as _, Error, FeatureMatrix, Scaler};
use cordscan_elm as elm;
use cordscan_inspect::{Discriminants, EventClassifier};
use cordscan_multiclass::{self as multiclass, svm};
use serde::{Deserialize, Serialize};

use crate::mirror::{each, mirror};

#[derive(Serialize, Deserialize)]
pub(in crate::model) enum Classifier {
    OneClass([String; 1]),
    /// The matrix has a row for each discriminant.
    Discriminant(Matrix, Svm),
    Svm(Svm),
    Elm(Elm),
}

#[derive(Serialize, Deserialize)]
pub(in crate::model) struct Matrix {
    columns: usize,
    /// Row after row.
    values: Vec<f64>,
}

#[derive(Serialize, Deserialize)]
pub(in crate::model) struct Svm {
    classes: Vec<String>,
    /// Each feature's offset and spread.
    scaling: Vec<(f64, f64)>,
    scheme: Scheme,
    order: Vec<usize>,
    kernel: Kernel,
    tolerance: f64,
    support_vectors: Matrix,
    machines: Vec<Machine>,
    outcomes: Vec<SvmOutcome>,
}

#[derive(Serialize, Deserialize)]
struct Machine {
    /// Support vector and coefficient.
    terms: Vec<(usize, f64)>,
    bias: f64,
}

#[derive(Serialize, Deserialize)]
pub(in crate::model) struct Elm {
    classes: Vec<String>,
    scaling: Vec<(f64, f64)>,
    node: Node,
    /// A row for each node's a, and each node's b.
    vectors: Matrix,
    scalars: Vec<f64>,
    weights: Matrix,
    offsets: Vec<f64>,
    stop: ElmStop,
    ridge: f64,
    trials: Vec<Trial>,
}

#[derive(Serialize, Deserialize)]
enum Scheme {
    OneVsOne,
    OneVsRest,
    Skewed,
    BalancedTree,
}

#[derive(Serialize, Deserialize)]
enum Kernel {
    Auto,
    Linear,
    Polynomial { degree: u32, gamma: f64, coef0: f64 },
    Rbf { gamma: f64 },
    Sigmoid { gamma: f64, coef0: f64 },
}

mirror!(part Scheme = multiclass::Scheme { OneVsOne, OneVsRest, Skewed, BalancedTree });
mirror!(part Kernel = svm::Kernel { Auto, Linear, Polynomial { degree, gamma, coef0 }, Rbf { gamma }, Sigmoid { gamma, coef0 } });
mirror!(struct SvmOutcome = svm::Outcome { stop: SvmStop, iterations: u64, objective: f64, violation: f64 });
mirror!(enum SvmStop = svm::Stop { Converged, IterationCap, Rounding });

mirror!(enum Node = elm::Node { Additive(g: Activation), Rbf(g: Radial), Wavelet(g: Wavelet) });
mirror!(enum Activation = elm::Activation { Sigmoid, Tanh, Sine, HardLimit, Relu, Triangular, Gaussian });
mirror!(enum Radial = elm::Radial { Gaussian, Multiquadric });
mirror!(enum Wavelet = elm::Wavelet { Morlet, MexicanHat });
mirror!(enum ElmStop = elm::Stop { Solved, TargetError, NodeCap });
mirror!(struct Trial = elm::Trial { nodes: usize, error: f64 });

/// A classifier as some format version has it.
pub(in crate::model) trait StoredClassifier: Sized {
    /// `None` if that version can't hold all of it.
    fn of(classifier: &EventClassifier) -> Option<Self>;
    fn restore(self) -> Result<EventClassifier, Error>;
}

impl StoredClassifier for Classifier {
    fn of(classifier: &EventClassifier) -> Option<Self> {
        Some(match classifier {
            EventClassifier::OneClass(class) => Self::OneClass(class.clone()),
            EventClassifier::Discriminant(Discriminants { directions }, model) => {
                Self::Discriminant(Matrix::of(directions), Svm::of(model)?)
            }
            EventClassifier::Svm(model) => Self::Svm(Svm::of(model)?),
            EventClassifier::Elm(model) => Self::Elm(Elm::of(model)),
        })
    }

    fn restore(self) -> Result<EventClassifier, Error> {
        Ok(match self {
            Self::OneClass(class) => EventClassifier::OneClass(class),
            Self::Discriminant(directions, model) => EventClassifier::Discriminant(
                Discriminants { directions: directions.restore()? },
                model.restore()?,
            ),
            Self::Svm(model) => EventClassifier::Svm(model.restore()?),
            Self::Elm(model) => EventClassifier::Elm(model.restore()?),
        })
    }
}

impl Matrix {
    pub fn of(matrix: &data::Matrix) -> Self {
        Self { columns: matrix.columns(), values: matrix.values().to_vec() }
    }

    pub fn restore(self) -> Result<data::Matrix, Error> {
        data::Matrix::new(self.columns, self.values)
    }
}

impl Svm {
    fn of(model: &multiclass::Model) -> Option<Self> {
        let functions = model.functions();
        let (FeatureMatrix::Dense(vectors), []) = (functions.support_vectors(), model.sigmoids())
        else {
            return None;
        };
        Some(Self {
            classes: model.classes().to_vec(),
            scaling: model.scaler().iter().collect(),
            scheme: Scheme::of(model.scheme())?,
            order: model.class_order().to_vec(),
            kernel: Kernel::of(functions.kernel())?,
            tolerance: functions.tolerance(),
            support_vectors: Matrix::of(vectors),
            machines: functions
                .iter()
                .map(|(bias, terms)| Machine { terms: terms.to_vec(), bias })
                .collect(),
            outcomes: each(model.outcomes().iter().copied()),
        })
    }

    fn restore(self) -> Result<multiclass::Model, Error> {
        let functions = svm::DecisionFunctions::from_parts(
            self.kernel.into(),
            self.tolerance,
            self.support_vectors.restore()?,
            self.machines.into_iter().map(|machine| (machine.bias, machine.terms)),
        )?;
        let (scaler, scheme) = (Scaler::from_parts(self.scaling), self.scheme.into());
        multiclass::Model::from_parts(
            self.classes,
            scaler,
            scheme,
            self.order,
            functions,
            each(self.outcomes),
        )
    }
}

impl Elm {
    pub fn of(model: &elm::Model) -> Self {
        let (network, outcome) = (model.network(), model.network().outcome());
        let values = network.node_parameters().flat_map(|(a, _)| a).copied().collect();
        Self {
            classes: model.classes().to_vec(),
            scaling: network.scaler().iter().collect(),
            node: network.node().into(),
            vectors: Matrix { columns: network.scaler().columns(), values },
            scalars: network.node_parameters().map(|(_, b)| b).collect(),
            weights: Matrix::of(network.output_weights()),
            offsets: network.offsets().to_vec(),
            stop: outcome.stop.into(),
            ridge: outcome.ridge,
            trials: each(outcome.trials.iter().copied()),
        }
    }

    pub fn restore(self) -> Result<elm::Model, Error> {
        let vectors = self.vectors.restore()?;
        Error::check_stored(vectors.rows() == self.scalars.len(), "a node is incomplete")?;
        let network = elm::Network::from_parts(
            Scaler::from_parts(self.scaling),
            self.node.into(),
            vectors.iter().zip(self.scalars),
            self.weights.restore()?,
            self.offsets,
            elm::Outcome { stop: self.stop.into(), ridge: self.ridge, trials: each(self.trials) },
        )?;
        elm::Model::from_parts(self.classes, network)
    }
}
