//! Format version 3 of a model's body: the earlier versions with an SVM that may have probabilities,
//! sparse support vectors or the wavelet kernel; and regression. **These types are the format**, as theirs are.

use cordscan_core::{Classifier as _, Error, FeatureMatrix, Scaler, SparseMatrix};
use cordscan_elm as elm;
use cordscan_inspect::{Discriminants, EventClassifier};
use cordscan_io::Schema;
use cordscan_multiclass::{self as multiclass, svm};
use serde::{Deserialize, Serialize};

use super::kind::{Model, ModelKind, Regressor};
use super::v1::learners::{Elm, Matrix, SvmOutcome};
use super::v1::{self, StoredClassifier};
use super::v2;
use crate::mirror::{each, mirror};

#[derive(Serialize, Deserialize)]
#[allow(clippy::large_enum_variant, reason = "a file has one")]
pub(super) enum File {
    Plain(v1::File<Svm>),
    WithReference(v2::File<Svm>),
    Regression(Regression),
}

#[derive(Serialize, Deserialize)]
pub(super) struct Regression {
    made_by: String,
    sources: Vec<String>,
    examples: Vec<(String, usize)>,
    target: String,
    features: Vec<v1::Feature>,
    machine: Machine,
}

#[derive(Serialize, Deserialize)]
enum Machine {
    Svr(Functions, Option<SvmOutcome>),
    /// Its one output is named as the target.
    Elm(Elm),
}

#[derive(Serialize, Deserialize)]
pub(super) struct Svm {
    /// A row for each, if it classifies those.
    discriminants: Option<Matrix>,
    classes: Vec<String>,
    scheme: Scheme,
    order: Vec<usize>,
    functions: Functions,
    outcomes: Vec<SvmOutcome>,
    sigmoids: Vec<Sigmoid>,
}

#[derive(Serialize, Deserialize)]
struct Functions {
    /// Each feature's offset and spread.
    scaling: Vec<(f64, f64)>,
    kernel: Kernel,
    tolerance: f64,
    support_vectors: Vectors,
    /// Each one's bias, and each term's support vector and coefficient.
    machines: Vec<(f64, Vec<(usize, f64)>)>,
}

#[derive(Serialize, Deserialize)]
enum Vectors {
    Dense(Matrix),
    /// Each one's columns and values.
    Sparse(Vec<Vec<(usize, f64)>>),
}

mirror!(struct Sigmoid = multiclass::Sigmoid { slope: f64, intercept: f64 });
mirror!(enum Scheme = multiclass::Scheme { OneVsOne, OneVsRest, Skewed, BalancedTree, FirstOfTies });
mirror!(enum Kernel = svm::Kernel {
    Auto,
    Linear,
    Polynomial { degree: u32, gamma: f64, coef0: f64 },
    Rbf { gamma: f64 },
    Sigmoid { gamma: f64, coef0: f64 },
    Wavelet { gamma: f64 },
});

impl File {
    /// For a model that no earlier version holds.
    pub fn of(model: &Model) -> Option<Self> {
        let Model {
            made_by,
            sources,
            examples,
            kind: ModelKind::Regression { target, schema, regressor },
            ..
        } = model.clone()
        else {
            return v2::File::of(model)
                .map(Self::WithReference)
                .or_else(|| v1::File::of(model).map(Self::Plain));
        };
        let machine = match *regressor {
            Regressor::Svr(svr) => {
                Machine::Svr(Functions::of(&svr.scaler, &svr.function), svr.outcome.map(Into::into))
            }
            Regressor::Elm(network) => {
                Machine::Elm(Elm::of(&elm::Model::from_parts(vec![target.clone()], network).ok()?))
            }
        };
        let features = each(schema.features);
        Some(Self::Regression(Regression { made_by, sources, examples, target, features, machine }))
    }
}

impl TryFrom<File> for Model {
    type Error = Error;

    fn try_from(file: File) -> Result<Self, Error> {
        let Regression { made_by, sources, examples, target, features, machine } = match file {
            File::Plain(file) => return file.try_into(),
            File::WithReference(file) => return file.try_into(),
            File::Regression(regression) => regression,
        };
        let regressor = Box::new(match machine {
            Machine::Svr(functions, outcome) => {
                let (scaler, function) = functions.restore()?;
                Regressor::Svr(multiclass::Regressor {
                    scaler,
                    function,
                    outcome: outcome.map(Into::into),
                })
            }
            Machine::Elm(network) => Regressor::Elm(network.restore()?.network().clone()),
        });
        let kind = ModelKind::Regression {
            target,
            schema: Schema { features: each(features) },
            regressor,
        };
        Ok(Self { made_by, sources, examples, kind, file: None })
    }
}

impl StoredClassifier for Svm {
    fn of(classifier: &EventClassifier) -> Option<Self> {
        let (discriminants, model) = match classifier {
            EventClassifier::Discriminant(by, model) => (Some(Matrix::of(&by.directions)), model),
            EventClassifier::Svm(model) => (None, model),
            EventClassifier::OneClass(_) | EventClassifier::Elm(_) => return None,
        };
        Some(Self {
            discriminants,
            classes: model.classes().to_vec(),
            scheme: model.scheme().into(),
            order: model.class_order().to_vec(),
            functions: Functions::of(model.scaler(), model.functions()),
            outcomes: each(model.outcomes().iter().copied()),
            sigmoids: each(model.sigmoids().iter().copied()),
        })
    }

    fn restore(self) -> Result<EventClassifier, Error> {
        let ((scaler, functions), scheme) = (self.functions.restore()?, self.scheme.into());
        let model = multiclass::Model::from_parts(
            self.classes,
            scaler,
            scheme,
            self.order,
            functions,
            each(self.outcomes),
        )?
        .with_sigmoids(each(self.sigmoids))?;
        Ok(match self.discriminants {
            Some(by) => {
                EventClassifier::Discriminant(Discriminants { directions: by.restore()? }, model)
            }
            None => EventClassifier::Svm(model),
        })
    }
}

impl Functions {
    fn of(scaler: &Scaler, functions: &svm::DecisionFunctions) -> Self {
        Self {
            scaling: scaler.iter().collect(),
            kernel: functions.kernel().into(),
            tolerance: functions.tolerance(),
            support_vectors: match functions.support_vectors() {
                FeatureMatrix::Dense(dense) => Vectors::Dense(Matrix::of(dense)),
                FeatureMatrix::Sparse(sparse) => {
                    Vectors::Sparse(sparse.iter().map(Iterator::collect).collect())
                }
            },
            machines: functions.iter().map(|(bias, terms)| (bias, terms.to_vec())).collect(),
        }
    }

    fn restore(self) -> Result<(Scaler, svm::DecisionFunctions), Error> {
        let vectors: FeatureMatrix = match self.support_vectors {
            Vectors::Dense(dense) => dense.restore()?.into(),
            Vectors::Sparse(rows) => SparseMatrix::from_rows(self.scaling.len(), rows)?.into(),
        };
        let functions = svm::DecisionFunctions::from_parts(
            self.kernel.into(),
            self.tolerance,
            vectors,
            self.machines,
        )?;
        Ok((Scaler::from_parts(self.scaling), functions))
    }
}
