//! Which columns of a table are features, and how they become numbers.

use std::collections::BTreeSet;

use crate::names::folded;
use crate::table::MAX_CELLS;
use crate::{Error, Table};

/// A text column with more different values than this is no category.
const MAX_CATEGORIES: usize = 200;

/// Rows of at least this many features stay sparse, if at most one value in `SPARSE` is written.
const WIDE: usize = 1000;
const SPARSE: usize = 10;

/// The features of a table. A model stores it, to read later tables in the same way.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Schema {
    /// In the order in which they are encoded.
    pub features: Vec<Feature>,
}

/// A column that is a feature.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Feature {
    /// The column's.
    pub name: String,
    /// Each has a column of 0 and 1. A number has none.
    pub categories: Vec<String>,
}

impl Schema {
    /// Takes every column but those in `except` and those that identify rows. The second result says
    /// which were left out, and which are categories.
    pub fn infer(table: &Table, except: &[usize]) -> Result<(Self, Vec<String>), Error> {
        let (mut features, mut notes, rows) = (Vec::new(), Vec::new(), 0..table.rows());
        if rows.is_empty() {
            return Err(Error::Empty);
        }
        let mut written = vec![0; table.names().len()];
        rows.clone().flat_map(|row| table.written(row)).for_each(|column| written[column] += 1);
        for (column, name) in
            table.names().iter().enumerate().filter(|(column, _)| !except.contains(column))
        {
            if 2 * written[column] < rows.len() {
                features.push(Feature { name: name.clone(), categories: Vec::new() });
                continue;
            }
            let present = || rows.clone().filter(|&row| !table.is_missing(row, column));
            let numeric = table.is_numeric(column);
            let values: BTreeSet<String> = if numeric {
                BTreeSet::new()
            } else {
                rows.clone().map(|row| table.key(row, column)).collect()
            };
            let step = |row: usize| {
                Some(table.number(row, column).ok()? - table.number(row - 1, column).ok()?)
            };
            let counts_rows = numeric
                && rows.len() >= 10
                && rows.clone().skip(1).all(|row| step(row) == Some(1.0));
            let words = folded(name).replace(['-', '.', ':'], " ");
            let called_id = ["id", "index", "idx", "row", "serial", "#", "", "unnamed  0"]
                .contains(&&*words)
                || words.ends_with(" id")
                || name.ends_with("ID") && name.contains(char::is_lowercase);
            if present().next().is_none() && name.is_empty() {
                continue;
            } else if called_id
                || counts_rows
                || values.len() > MAX_CATEGORIES.min(rows.len() / 2).max(8)
            {
                notes.push(format!("column {name:?} left out, as it identifies rows"));
            } else {
                table.find(name)?;
                notes.extend(
                    (!numeric).then(|| format!("column {name:?} has {} categories", values.len())),
                );
                features
                    .push(Feature { name: name.clone(), categories: values.into_iter().collect() });
            }
        }
        if features.is_empty() {
            return Err(Error::Unusable("no column is left to be a feature".into()));
        }
        Ok((Self { features }, notes))
    }

    /// The columns that it reads.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.features.iter().map(|feature| feature.name.as_str())
    }

    /// The numbers in one encoded row.
    pub fn width(&self) -> usize {
        self.features.iter().map(|feature| feature.categories.len().max(1)).sum()
    }

    /// Each feature's column; `None` if LIBSVM's text never mentions it.
    fn columns(&self, table: &Table) -> Result<Vec<Option<usize>>, Error> {
        let find = |name: &str| match name.parse::<usize>().ok().zip(table.indices()) {
            Some((index, indices)) if !indices.contains(&index) => Ok(None),
            _ => table.find(name).map(Some),
        };
        self.names().map(find).collect()
    }

    /// Each row's places and values in [`Schema::encode`]'s rows, if they are wide and mostly left out.
    #[allow(clippy::type_complexity, reason = "they are sparse rows")]
    pub fn encode_sparse(&self, table: &Table) -> Result<Option<Vec<Vec<(usize, f64)>>>, Error> {
        let (rows, width) = (0..table.rows(), self.width());
        let written = || rows.clone().map(|row| table.written(row).len()).sum::<usize>();
        let all_numbers = self.features.iter().all(|feature| feature.categories.is_empty());
        if !all_numbers || width < WIDE || SPARSE * written() > rows.len() * width {
            return Ok(None);
        }
        let mut place_of = vec![None; table.names().len()];
        for (place, column) in self.columns(table)?.into_iter().enumerate() {
            column.into_iter().for_each(|column| place_of[column] = Some(place));
        }
        let entries = |row: usize| {
            let entry = |column: usize| {
                place_of[column].map(|place| Ok((place, table.number(row, column)?)))
            };
            table.written(row).into_iter().filter_map(entry).collect()
        };
        rows.map(entries).collect::<Result<_, _>>().map(Some)
    }

    /// The table's features, row after row. Columns are matched by name.
    pub fn encode(&self, table: &Table) -> Result<Vec<f64>, Error> {
        Error::check_limit("cells", (table.rows() * self.width()) as u64, MAX_CELLS)?;
        let columns = self.columns(table)?;
        let keys =
            |feature: &Feature| Vec::from_iter(feature.categories.iter().map(|it| folded(it)));
        let (mut values, categories) = (Vec::new(), Vec::from_iter(self.features.iter().map(keys)));
        for row in 0..table.rows() {
            for (categories, &column) in categories.iter().zip(&columns) {
                match column {
                    None => values.push(0.0),
                    Some(column) if categories.is_empty() => {
                        values.push(table.number(row, column)?)
                    }
                    Some(column) => {
                        let key = table.key(row, column);
                        if !categories.contains(&key) {
                            return Err(table.fault(
                                row,
                                column,
                                format!(
                                    "{key:?} didn't occur in training, which had {categories:?}"
                                ),
                            ));
                        }
                        values
                            .extend(categories.iter().map(|category| f64::from(*category == key)));
                    }
                }
            }
        }
        Ok(values)
    }
}
