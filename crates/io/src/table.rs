//! A table in memory, as text.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::path::Path;

use crate::cells::number::{Notation, is_missing, parse};
use crate::cells::{Row, libsvm};
use crate::names::folded;
use crate::open::open_cells;
use crate::{Error, Options};

pub(crate) const MAX_CELLS: usize = 1 << 28;

/// A table: delimited text, Excel, or LIBSVM's text, whose columns are `label`, `1`, `2` and so on.
pub struct Table {
    names: Vec<String>,
    rows: Vec<Row>,
    notation: Notation,
    notes: Vec<String>,
    /// For LIBSVM's text, in which what isn't there is 0.
    sparse: Option<libsvm::Indices>,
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
            rows.push(Row { line: row.line, cells: row.cells.iter().collect(), ..Row::default() });
        }
        let name = |(c, column): (usize, &crate::source::Column)| {
            column.name.clone().unwrap_or((c + 1).to_string())
        };
        let sparse = grid.libsvm.then(|| libsvm::take_indices(&mut rows)).transpose()?;
        let names = match &sparse {
            Some(indices) => ["label".to_owned()]
                .into_iter()
                .chain(indices.range.clone().map(|it| it.to_string()))
                .collect(),
            None => grid.columns.iter().enumerate().map(name).collect(),
        };
        Ok(Self { names, rows, notation: grid.notation, notes: grid.notes, sparse })
    }

    /// If it is LIBSVM's text, the indices that name its features.
    pub fn indices(&self) -> Option<RangeInclusive<usize>> {
        self.sparse.as_ref().map(|indices| indices.range.clone())
    }

    /// The columns that a row writes out. In LIBSVM's text the others are 0.
    pub(crate) fn written(&self, row: usize) -> Vec<usize> {
        match &self.sparse {
            Some(libsvm::Indices { range, rows }) => [0]
                .into_iter()
                .chain(rows[row].iter().map(|index| index + 1 - range.start()))
                .collect(),
            None => (0..self.names.len()).collect(),
        }
    }

    fn cell(&self, row: usize, column: usize) -> &[u8] {
        match &self.sparse {
            Some(libsvm::Indices { range, rows }) if column > 0 => {
                let place = rows[row].binary_search(&(column - 1 + range.start()));
                place.map_or(b"0", |place| self.rows[row].cell(place + 1))
            }
            _ => self.rows[row].cell(column),
        }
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
        if let Some((index, range)) =
            name.parse::<usize>().ok().zip(self.indices()).filter(|(at, range)| range.contains(at))
        {
            return Ok(index + 1 - range.start());
        }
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

    /// Whether most of a column's cells look like numbers.
    pub fn is_numeric(&self, column: usize) -> bool {
        let present = || (0..self.rows()).filter(|&row| !self.is_missing(row, column));
        2 * present().filter(|&row| self.looks_numeric(row, column)).count() >= present().count()
    }

    pub(crate) fn key(&self, row: usize, column: usize) -> String {
        let exact = self.number(row, column).ok().filter(|value| value.abs() < 1e15);
        exact.map_or_else(|| folded(&self.text(row, column)), |value| value.to_string())
    }

    pub(crate) fn text(&self, row: usize, column: usize) -> String {
        String::from_utf8_lossy(self.cell(row, column)).trim().to_owned()
    }

    pub(crate) fn is_missing(&self, row: usize, column: usize) -> bool {
        is_missing(self.cell(row, column))
    }

    fn looks_numeric(&self, row: usize, column: usize) -> bool {
        parse(self.cell(row, column), None).is_some()
    }

    /// A cell as a finite number.
    ///
    /// # Panics
    /// If there is no such row or column.
    pub fn number(&self, row: usize, column: usize) -> Result<f64, Error> {
        self.notation.parse(self.cell(row, column)).filter(|value| value.is_finite()).ok_or_else(
            || {
                let cause = if self.is_missing(row, column) {
                    "the value is missing".into()
                } else {
                    format!("{:?} is not a finite number", self.text(row, column))
                };
                self.fault(row, column, cause)
            },
        )
    }

    /// The same for a cell that may have a unit after it. `per` gives what each unit is worth.
    pub(crate) fn quantity(
        &self,
        row: usize,
        column: usize,
        per: fn(&str) -> Option<f64>,
    ) -> Result<f64, Error> {
        let text = self.text(row, column);
        let (number, unit) =
            text.split_at(text.trim_end_matches(|c: char| c.is_alphabetic() || c == '%').len());
        let number = self.notation.parse(number.trim().as_bytes()).filter(|it| it.is_finite());
        number
            .zip(per(unit))
            .map_or_else(|| self.number(row, column), |(number, per)| Ok(number * per))
    }

    pub(crate) fn line(&self, row: usize) -> u64 {
        self.rows[row].line
    }

    pub(crate) fn fault(&self, row: usize, column: usize, cause: String) -> Error {
        Error::Cell { line: self.rows[row].line, column: self.names[column].clone(), cause }
    }
}
