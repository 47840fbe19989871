//! A table with a column of classes or of quantities, to train on.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use cordscan_core::{Dataset, FeatureMatrix, Matrix, SparseMatrix};
use cordscan_io::{Options, Schema, Table};

use crate::error::{Result, about, ensure};

/// Fewer rows than this don't show whether numbers are measurements, nor do fewer different fractions.
const FEW: usize = 20;

/// What a table's target is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Task {
    /// Names of classes, which may be numbers.
    Classification,
    /// A quantity.
    Regression,
}

/// What a table's columns are for. All others are features.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Columns {
    /// The column to predict.
    pub target: String,
    /// Columns that are no features.
    pub ignore: Vec<String>,
    /// A column whose equal rows belong together, and are never parted by a fold.
    pub group: Option<String>,
    /// Default: regression for numbers that are mostly different, or of which 20 or more different ones
    /// aren't whole.
    pub task: Option<Task>,
}

/// A table's rows as numbers, with their targets.
#[derive(Clone, Debug)]
pub struct LabelledTable {
    /// Its file.
    pub path: PathBuf,
    /// What its columns are for.
    pub columns: Columns,
    /// How its features become numbers.
    pub schema: Schema,
    /// Those numbers, their groups and their classes. For regression, all are of one class.
    pub data: Dataset<FeatureMatrix>,
    /// For regression, each row's target.
    pub quantities: Option<Vec<f64>>,
    /// How it was read, in words.
    pub notes: Vec<String>,
}

impl LabelledTable {
    /// Reads delimited text, Excel or LIBSVM's text.
    pub fn open(path: impl AsRef<Path>, columns: Columns, format: &Options) -> Result<Self> {
        let path = path.as_ref();
        about(path, || {
            let table = Table::open(path, format, Some(&columns.target))?;
            let target = table.find(&columns.target)?;
            let group = columns.group.as_ref().map(|name| table.find(name)).transpose()?;
            let mut except = Vec::from_iter(group.into_iter().chain([target]));
            for name in &columns.ignore {
                except.push(table.find(name)?);
            }
            let (schema, mut notes) = Schema::infer(&table, &except)?;
            let (features, labels) = (features(&schema, &table)?, table.labels(target)?);
            let different = BTreeMap::from_iter(labels.iter().zip(0..));
            let (rows, classes) = (labels.len(), different.len());
            let mostly_different = rows >= FEW && 2 * classes > rows;
            let fractions = different
                .values()
                .filter(|&&row| table.number(row, target).is_ok_and(|it| it.fract() != 0.0));
            let is_measured =
                table.is_numeric(target) && (mostly_different || fractions.count() >= FEW);

            let (mut data, quantities) = if columns
                .task
                .map_or(is_measured, |task| task == Task::Regression)
            {
                let quantities = (0..rows)
                    .map(|row| table.number(row, target))
                    .collect::<std::result::Result<_, _>>()?;
                ensure!(classes > 1, "every row has the same target, so there is nothing to learn");
                notes.push(format!("column {:?} is a quantity, for regression", columns.target));
                (Dataset::from_matrix(features, vec!["rows"; rows])?, Some(quantities))
            } else {
                let data = Dataset::from_matrix(features, &labels)?;
                data.check_trainable()?;
                ensure!(
                    !mostly_different,
                    "its {rows} rows have {classes} classes; is --target the right column?"
                );
                (data, None)
            };
            if let Some(group) = group {
                data = data.with_groups(table.labels(group)?)?;
            }
            Ok(Self {
                path: path.to_owned(),
                columns,
                schema,
                data,
                quantities,
                notes: [table.notes(), &notes].concat(),
            })
        })
    }
}

/// A table's rows, as a model with this schema takes them.
pub(crate) fn features(schema: &Schema, table: &Table) -> Result<FeatureMatrix> {
    Ok(match schema.encode_sparse(table)? {
        Some(rows) => SparseMatrix::from_rows(schema.width(), rows)?.into(),
        None => Matrix::new(schema.width(), schema.encode(table)?)?.into(),
    })
}

/// Its name, and how it was read.
impl fmt::Display for LabelledTable {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (rows, features) = (self.data.rows(), self.schema.features.len());
        write!(
            f,
            "{}: {rows} rows, {features} features; {}",
            self.path.display(),
            self.notes.join("; ")
        )
    }
}
