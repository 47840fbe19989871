//! What a model makes of a table's rows.

use std::io::Write;
use std::path::Path;

use cordscan_core::{Classifier, Features};
use cordscan_inspect::EventClassifier;
use cordscan_io::{Feature, Options, Schema, Table, spreadsheet_safe};
use cordscan_multiclass::Libsvm;
use serde::Serialize;

use super::kind::{Model, ModelKind};
use crate::error::{Result, about, invalid};
use crate::labelled_table::features;
use crate::table::{fixed, number};

/// A model's answers for a table.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Predictions {
    /// One for each row, in order.
    pub rows: Vec<Predicted>,
    /// How the table was read, in words.
    pub notes: Vec<String>,
}

/// A model's answer for one row.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Predicted {
    /// Its class.
    Class {
        /// The class's name.
        class: String,
        /// How probable it is among the model's classes, if the model says.
        probability: Option<f64>,
    },
    /// Its value.
    Quantity(f64),
}

impl Model {
    /// Predicts each row of a table.
    pub fn predict(&self, table: impl AsRef<Path>, format: &Options) -> Result<Predictions> {
        let path = table.as_ref();
        let read = |known: Option<&str>, answer: &dyn Fn(&Table) -> Result<Vec<Predicted>>| {
            about(path, || {
                let table = Table::open(path, format, known)?;
                Ok(Predictions { rows: answer(&table)?, notes: table.notes().to_vec() })
            })
        };
        match &self.kind {
            ModelKind::Recordings { .. } => Err(invalid!(
                "this model was trained on recordings; use it with `cordscan inspect`"
            )),
            ModelKind::Table { schema, classifier, .. } => {
                read(schema.names().next(), &|table| classes(classifier, &features(schema, table)?))
            }
            ModelKind::Regression { schema, regressor, .. } => {
                read(schema.names().next(), &|table| {
                    regressor.predict(&features(schema, table)?).map(quantities)
                })
            }
            ModelKind::Libsvm(file) => read(None, &|table| by_libsvm(file, table)),
        }
    }
}

fn classes(classifier: &EventClassifier, rows: &dyn Features) -> Result<Vec<Predicted>> {
    let named = |(class, probability): (usize, _)| Predicted::Class {
        class: classifier.classes()[class].clone(),
        probability,
    };
    Ok(classifier.classify(rows)?.into_iter().map(named).collect())
}

fn quantities(values: Vec<f64>) -> Vec<Predicted> {
    values.into_iter().map(Predicted::Quantity).collect()
}

fn by_libsvm(file: &Libsvm, table: &Table) -> Result<Vec<Predicted>> {
    let (own, given) = (file.indices(), table.indices());
    let given = given.ok_or_else(|| {
        invalid!("a model of LIBSVM's doesn't name its columns, so it needs rows in LIBSVM's text: label 1:value 2:value")
    })?;
    let indices = *own.start().min(given.start())..=*own.end().max(given.end());
    let feature = |index: usize| Feature { name: index.to_string(), categories: Vec::new() };
    let rows = features(&Schema { features: indices.clone().map(feature).collect() }, table)?;
    match file.is_regression() {
        true => Ok(quantities(file.regressor(indices)?.predict_batch(&rows)?)),
        false => classes(&EventClassifier::Svm(file.classifier(indices)?), &rows),
    }
}

impl Predictions {
    /// Writes CSV with the column `predicted` and, if the model has them, `probability`.
    pub fn write_csv(&self, out: impl Write) -> Result<()> {
        let has_probabilities =
            matches!(self.rows.first(), Some(Predicted::Class { probability: Some(_), .. }));
        let (mut csv, width) = (csv::Writer::from_writer(out), 1 + usize::from(has_probabilities));
        csv.write_record(&["predicted", "probability"][..width])?;
        for row in &self.rows {
            let cells = match row {
                Predicted::Class { class, probability } => {
                    [spreadsheet_safe(class).into_owned(), fixed(*probability, 4)]
                }
                Predicted::Quantity(value) => [number(*value), String::new()],
            };
            csv.write_record(&cells[..width])?;
        }
        Ok(csv.flush()?)
    }
}
