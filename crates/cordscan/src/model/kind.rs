//! A trained model, for recordings or for tables.

use std::io::Write;
use std::path::Path;

use cordscan_core::{Classifier, Dataset, Matrix};
use cordscan_inspect::{self as chain, EventClassifier};
use cordscan_io::{Options, Schema, Table, spreadsheet_safe};
use serde::Serialize;

use crate::error::{Result, about, ensure, invalid};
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
}

/// The classes of a table's rows.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Predictions {
    /// One for each row, in order.
    pub classes: Vec<String>,
    /// How the table was read, in words.
    pub notes: Vec<String>,
}

impl Model {
    /// Wraps what was learned from `examples`, which came from the files named in `sources`.
    pub fn new(sources: Vec<String>, examples: &Dataset, kind: ModelKind) -> Self {
        let counts = examples.rows_by_class().into_iter().map(|rows| rows.len());
        let examples = examples.classes().iter().cloned().zip(counts).collect();
        Self { made_by: PROGRAM.into(), sources, examples, kind, file: None }
    }

    /// Its examples in words, such as "12 splice, 30 fatigue".
    pub fn describe_examples(&self) -> String {
        Vec::from_iter(self.examples.iter().map(|(class, count)| format!("{count} {class}")))
            .join(", ")
    }

    /// Classifies the rows of a table.
    pub fn predict(&self, table: impl AsRef<Path>, format: &Options) -> Result<Predictions> {
        let ModelKind::Table { schema, classifier, .. } = &self.kind else {
            return Err(invalid!(
                "this model was trained on recordings; use it with `cordscan inspect`"
            ));
        };
        about(table.as_ref(), || {
            let table = Table::open(table.as_ref(), format, schema.names().next())?;
            let classes =
                classifier.predict_batch(&Matrix::new(schema.width(), schema.encode(&table)?)?)?;
            Ok(Predictions {
                classes: classes.into_iter().map(String::from).collect(),
                notes: table.notes().to_vec(),
            })
        })
    }

    /// Its channels' names and its chain.
    pub(crate) fn for_recordings(&self) -> Result<(&[String], &chain::Model)> {
        match &self.kind {
            ModelKind::Recordings { channels, model } => Ok((channels, model)),
            ModelKind::Table { .. } => {
                Err(invalid!("this model was trained on a table; use it with `cordscan predict`"))
            }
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
        }
    }
}

impl Predictions {
    /// Writes CSV with the one column `predicted`.
    pub fn write_csv(&self, out: impl Write) -> Result<()> {
        let mut csv = csv::Writer::from_writer(out);
        csv.write_record(["predicted"])?;
        self.classes.iter().try_for_each(|class| csv.write_record([&*spreadsheet_safe(class)]))?;
        Ok(csv.flush()?)
    }
}
