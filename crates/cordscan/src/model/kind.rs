//! A trained model, for recordings or for tables.

use cordscan_core::{Classifier, Dataset, Features, Matrix, OwnedFeatures};
use cordscan_inspect::{self as chain, EventClassifier};
use cordscan_io::Schema;
use cordscan_multiclass::Libsvm;

use crate::error::{Result, ensure, invalid};
use crate::fingerprint::Fingerprint;

/// The program and its version.
pub(crate) const PROGRAM: &str = concat!("cordscan ", env!("CARGO_PKG_VERSION"));

/// A trained model, and what it was trained on.
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    /// The program and version that made it.
    pub made_by: String,
    /// The names of the files that it was trained on.
    pub sources: Vec<String>,
    /// Each class and its number of examples.
    pub examples: Vec<(String, usize)>,
    /// What it has learned.
    pub kind: ModelKind,
    /// The file that it was read from.
    pub(crate) file: Option<Fingerprint>,
}

/// What a model is for.
#[derive(Clone, Debug, PartialEq)]
pub enum ModelKind {
    /// It finds and classifies the events of a recording.
    Recordings {
        /// The names of its channels, in order.
        channels: Vec<String>,
        /// The trained chain.
        model: Box<chain::Model>,
    },
    /// It classifies the rows of a table.
    Table {
        /// The column that it predicts.
        target: String,
        /// The columns that it reads.
        schema: Schema,
        /// What names a row's class.
        classifier: Box<EventClassifier>,
    },
    /// It predicts a quantity for the rows of a table.
    Regression {
        /// The column that it predicts.
        target: String,
        /// The columns that it reads.
        schema: Schema,
        /// What gives a row's value.
        regressor: Box<Regressor>,
    },
    /// LIBSVM made it, for rows in LIBSVM's text. It can't be saved as ours.
    Libsvm(Box<Libsvm>),
}

/// What predicts a quantity.
#[derive(Clone, Debug, PartialEq)]
#[allow(clippy::large_enum_variant, reason = "a model has one")]
pub enum Regressor {
    /// ε-support vector regression.
    Svr(cordscan_multiclass::Regressor),
    /// An extreme learning machine with one output.
    Elm(cordscan_elm::Network),
}

impl Regressor {
    /// Each row's value.
    pub fn predict(&self, rows: &dyn Features) -> Result<Vec<f64>> {
        Ok(match self {
            Self::Svr(machine) => machine.predict_batch(rows)?,
            Self::Elm(network) => network.predict_batch(&rows.to_dense()?)?.column(0).collect(),
        })
    }
}

impl Model {
    /// Wraps what was learned from `examples`, which came from the files named in `sources`.
    pub fn new(
        sources: Vec<String>,
        examples: &Dataset<impl OwnedFeatures>,
        kind: ModelKind,
    ) -> Self {
        let counts = examples.rows_by_class().into_iter().map(|rows| rows.len());
        let examples = examples.classes().iter().cloned().zip(counts).collect();
        Self { made_by: PROGRAM.into(), sources, examples, kind, file: None }
    }

    /// Its examples in words, such as "12 splice, 30 fatigue".
    pub fn describe_examples(&self) -> String {
        Vec::from_iter(self.examples.iter().map(|(class, count)| format!("{count} {class}")))
            .join(", ")
    }

    /// Its channels' names and its chain.
    pub(crate) fn for_recordings(&self) -> Result<(&[String], &chain::Model)> {
        match &self.kind {
            ModelKind::Recordings { channels, model } => Ok((channels, model)),
            _ => Err(invalid!("this model was trained on a table; use it with `cordscan predict`")),
        }
    }

    /// Passes if its parts fit together.
    pub(super) fn check(&self) -> Result<()> {
        match &self.kind {
            ModelKind::Recordings { channels, model } => {
                ensure!(
                    channels.len() == model.channels,
                    "it is damaged: its channels don't match"
                );
                Ok(model.check()?)
            }
            ModelKind::Table { schema, classifier, .. } => Ok(classifier
                .predict_indices(&Matrix::new(schema.width(), Vec::new())?)
                .map(drop)?),
            ModelKind::Regression { schema, regressor, .. } => {
                regressor.predict(&Matrix::new(schema.width(), Vec::new())?).map(drop)
            }
            ModelKind::Libsvm(_) => Ok(()),
        }
    }
}
