//! A table in memory, as text.

use std::collections::HashMap;
use std::path::Path;

use crate::cells::Row;
use crate::cells::number::{Decimal, is_missing, parse};
use crate::names::folded;
use crate::open::open_cells;
use crate::{Error, Options};

const MAX_CELLS: usize = 1 << 28;

/// A table: delimited text, Excel, or LIBSVM's text, whose columns are `label`, `1`, `2` and so on.
pub struct Table {
    names: Vec<String>,
    rows: Vec<Row>,
    decimal: Option<Decimal>,
    notes: Vec<String>,
    /// Whether a column that isn't there is all zeros.
    pub(crate) sparse: bool,
}

impl Table {
    /// Reads a table. `known_column`, a name in its header, helps to find that among other text.
    /// Columns without names are called by their numbers, from 1.
    pub fn open(path: &Path, options: &Options, known_column: Option<&str>) -> Result<Self, Error> {
        let mut grid =
            open_cells(path, options, known_column.filter(|name| name.parse::<f64>().is_err()))?;
        let (mut rows, mut row, mut cells) = (Vec::new(), Row::default(), 0);
        while grid.read(&mut row)? {
            cells += row.cells.len() as u64 + 16;
            Error::check_limit("cells", cells, MAX_CELLS)?;
            rows.push(Row { line: row.line, cells: row.cells.iter().collect() });
        }
        let name = |(c, column): (usize, &crate::source::Column)| {
            column.name.clone().unwrap_or((c + 1).to_string())
        };
        let names = if grid.libsvm {
            spread_out(&mut rows)?
        } else {
            grid.columns.iter().enumerate().map(name).collect()
        };
        Ok(Self { names, rows, decimal: grid.decimal, notes: grid.notes, sparse: grid.libsvm })
    }

    /// The columns' names.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows.len()
    }

    /// How the file was read, in words.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// The column with this name, whatever its case.
    pub fn find(&self, name: &str) -> Result<usize, Error> {
        let mut matches = (0..self.names.len()).filter(|&c| folded(&self.names[c]) == folded(name));
        match (matches.next(), matches.next()) {
            (Some(column), None) => Ok(column),
            (Some(_), Some(_)) => {
                Err(Error::Unusable(format!("two columns are called {name:?}; rename one")))
            }
            _ => Err(Error::no_such("column", name, self.names.iter())),
        }
    }

    /// A column of names, none of them empty. Spellings that differ only in case or spaces, or that
    /// are the same number, become the most common one.
    pub fn labels(&self, column: usize) -> Result<Vec<String>, Error> {
        let mut spellings: HashMap<String, HashMap<String, usize>> = HashMap::new();
        for row in 0..self.rows() {
            if self.text(row, column).is_empty() {
                return Err(self.fault(row, column, "it is empty".into()));
            }
            *spellings
                .entry(self.key(row, column))
                .or_default()
                .entry(self.text(row, column))
                .or_default() += 1;
        }
        let usual = |counts: HashMap<String, usize>| {
            counts.into_iter().max_by(|a, b| (a.1, &a.0).cmp(&(b.1, &b.0))).unwrap_or_default().0
        };
        let usual: HashMap<String, String> =
            spellings.into_iter().map(|(key, counts)| (key, usual(counts))).collect();
        Ok((0..self.rows()).map(|row| usual[&self.key(row, column)].clone()).collect())
    }

    pub(crate) fn key(&self, row: usize, column: usize) -> String {
        let exact = self.number(row, column).ok().filter(|value| value.abs() < 1e15);
        exact.map_or_else(|| folded(&self.text(row, column)), |value| value.to_string())
    }

    pub(crate) fn text(&self, row: usize, column: usize) -> String {
        self.rows[row].text(column)
    }

    pub(crate) fn is_missing(&self, row: usize, column: usize) -> bool {
        is_missing(self.rows[row].cell(column))
    }

    pub(crate) fn looks_numeric(&self, row: usize, column: usize) -> bool {
        parse(self.rows[row].cell(column), None).is_some()
    }

    /// A cell as a finite number.
    ///
    /// # Panics
    /// If there is no such row or column.
    pub fn number(&self, row: usize, column: usize) -> Result<f64, Error> {
        parse(self.rows[row].cell(column), self.decimal)
            .filter(|value| value.is_finite())
            .ok_or_else(|| {
                let cause = if self.is_missing(row, column) {
                    "the value is missing".into()
                } else {
                    format!("{:?} is not a finite number", self.text(row, column))
                };
                self.fault(row, column, cause)
            })
    }

    pub(crate) fn line(&self, row: usize) -> u64 {
        self.rows[row].line
    }

    pub(crate) fn fault(&self, row: usize, column: usize, cause: String) -> Error {
        Error::Cell { line: self.rows[row].line, column: self.names[column].clone(), cause }
    }
}

/// Turns rows of `label index:value …` into whole ones, and returns the columns' names.
fn spread_out(rows: &mut [Row]) -> Result<Vec<String>, Error> {
    let pairs = |row: &Row| -> Result<Vec<(usize, String)>, Error> {
        let pair = |c: usize| {
            let text = row.text(c);
            let pair = text
                .split_once(':')
                .and_then(|(index, value)| Some((index.parse().ok()?, value.to_owned())));
            pair.ok_or(Error::Cell {
                line: row.line,
                column: (c + 1).to_string(),
                cause: format!("{text:?} is not index:value"),
            })
        };
        (1..row.width()).map(pair).collect()
    };
    let all: Vec<_> = rows.iter().map(pairs).collect::<Result<_, _>>()?;
    let indices = || all.iter().flatten().map(|pair| pair.0);
    let (first, last) = (indices().min().unwrap_or(1).min(1), indices().max().unwrap_or(0));
    Error::check_limit("features", last as u64, 1 << 16)?;
    Error::check_limit("cells", (last * rows.len()) as u64, MAX_CELLS)?;
    for (row, pairs) in rows.iter_mut().zip(&all) {
        let (label, mut cells) = (row.text(0), vec!["0"; last + 2 - first]);
        cells[0] = &label;
        pairs.iter().for_each(|(index, value)| cells[index + 1 - first] = value);
        row.cells = cells.into();
    }
    Ok(["label".to_owned()]
        .into_iter()
        .chain((first..=last).map(|index| index.to_string()))
        .collect())
}
