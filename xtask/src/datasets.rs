//! Reads the public tables: those in `datasets/`, and those that the user supplies.

use std::collections::BTreeSet;
use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use cordscan_core::{Dataset, Matrix};
use encoding_rs_io::DecodeReaderBytes;

/// A table that we may not ship. Its shape is known, so a wrong or misread file is refused.
pub(crate) struct Unshipped {
    pub name: &'static str,
    /// Its name in the UCI Machine Learning Repository.
    title: &'static str,
    /// Rows, features and classes.
    shape: (usize, usize, usize),
}

pub(crate) const UNSHIPPED: [Unshipped; 3] = [
    Unshipped { name: "parkinsons", title: "Parkinsons", shape: (195, 22, 2) },
    Unshipped { name: "breast_tissue", title: "Breast Tissue", shape: (106, 9, 6) },
    Unshipped { name: "seeds", title: "Seeds", shape: (210, 7, 3) },
];

impl Unshipped {
    /// Reads it from `folder` or from `tabular/` in there, if it is in either.
    pub fn find(&self, folder: &Path) -> Result<Option<Dataset>> {
        let file = format!("{}.csv", self.name);
        let paths = [folder.join(&file), folder.join("tabular").join(&file)];
        let Some(path) = paths.iter().find(|path| path.exists()) else { return Ok(None) };
        let read = || {
            let data = Table::read(path)?.classes()?;
            let (rows, features, classes) = self.shape;
            let found = (data.rows(), data.features().columns(), data.classes().len());
            ensure!(
                found == self.shape,
                "expected {rows} rows, {features} features and {classes} classes, but found {}, {} and {}",
                found.0,
                found.1,
                found.2
            );
            Ok(Some(data))
        };
        read().with_context(|| format!("can't use {} (see datasets/README.md)", path.display()))
    }

    /// What to do to have it run.
    pub fn how_to_get(&self) -> String {
        format!(
            "{name} was not run. Get \"{}\" from the UCI Machine Learning Repository \
             (archive.ics.uci.edu), save it as {name}.csv in the layout that datasets/README.md \
             gives, and pass its folder to --data.",
            self.title,
            name = self.name
        )
    }
}

/// A classification set from `datasets/`.
pub fn shipped(name: &str) -> Result<Dataset> {
    let read = || {
        let mut table = Table::read(&shipped_path(name))?;
        if name == "abalone" {
            table.prepare_abalone()?;
        }
        table.classes()
    };
    read().with_context(|| format!("can't use datasets/{name}.csv"))
}

/// A regression set from `datasets/`: its inputs and its target.
pub(crate) fn shipped_regression(name: &str) -> Result<(Matrix, Matrix)> {
    let mut table = Table::read(&shipped_path(name))?;
    let last = table.header.len() - 1;
    if name == "fertility" {
        table
            .rows
            .iter_mut()
            .for_each(|(_, row)| row[last] = u8::from(row[last] == "O").to_string());
    }
    Ok((table.numbers(0..last)?, table.numbers(last..last + 1)?))
}

/// All the numbers of a CSV file, which may have a header.
pub(crate) fn numbers_in(path: &Path) -> Result<Matrix> {
    let mut table = Table::read(path).with_context(|| format!("can't read {}", path.display()))?;
    if table.header.iter().all(|cell| cell.parse::<f64>().is_ok()) {
        table.rows.insert(0, (1, table.header.clone()));
    }
    table.numbers(0..table.header.len())
}

fn shipped_path(name: &str) -> PathBuf {
    crate::root().join("datasets").join(format!("{name}.csv"))
}

/// A CSV file with a header and the target last.
struct Table {
    header: Vec<String>,
    /// Each row's line number and cells.
    rows: Vec<(u64, Vec<String>)>,
}

impl Table {
    fn read(path: &Path) -> Result<Self> {
        let text = std::io::read_to_string(DecodeReaderBytes::new(File::open(path)?))?;
        let first_line = text.trim_start().lines().next().unwrap_or_default();
        let separator =
            [b'\t', b';', b','].into_iter().find(|&mark| first_line.contains(char::from(mark)));
        let separator = separator
            .context("the first line must be a header, with commas between the columns")?;
        let mut builder = csv::ReaderBuilder::new();
        builder.delimiter(separator).has_headers(false).flexible(true).trim(csv::Trim::All);
        let mut rows = Vec::new();
        for record in builder.from_reader(text.as_bytes()).into_records() {
            let record = record?;
            let mut cells: Vec<String> = record.iter().map(str::to_owned).collect();
            while cells.pop_if(|cell| cell.is_empty()).is_some() {}
            if !cells.is_empty() {
                rows.push((record.position().map_or(0, csv::Position::line), cells));
            }
        }
        ensure!(!rows.is_empty(), "there is no header");
        let header: Vec<String> = rows.remove(0).1.iter().map(|name| name.to_lowercase()).collect();
        if let Some((line, row)) = rows.iter().find(|(_, row)| row.len() != header.len()) {
            bail!("line {line} has {} cells, but the header has {}", row.len(), header.len());
        }
        Ok(Self { header, rows })
    }

    /// One column for each sex, and three groups of rings.
    fn prepare_abalone(&mut self) -> Result<()> {
        let sexes: BTreeSet<String> = self.rows.iter().map(|(_, row)| row[0].clone()).collect();
        self.header.splice(..1, sexes.iter().map(|sex| format!("sex_{sex}")));
        for (_, row) in &mut self.rows {
            let rings: u32 = row.pop().unwrap_or_default().parse()?;
            row.push((1 + u8::from(rings > 8) + u8::from(rings > 10)).to_string());
            let sex = row[0].clone();
            row.splice(..1, sexes.iter().map(|other| u8::from(*other == sex).to_string()));
        }
        Ok(())
    }

    /// A first column named `speaker` or `name` gives groups. One named `animal` is left out.
    fn classes(&self) -> Result<Dataset> {
        let last = self.header.len() - 1;
        let first = usize::from(["speaker", "name", "animal"].contains(&self.header[0].as_str()));
        ensure!(first < last, "there are no features");
        let column = |index: usize| self.rows.iter().map(move |(_, row)| row[index].as_str());
        let data = Dataset::from_matrix(self.numbers(first..last)?, column(last))?
            .with_feature_names(&self.header[first..last])?;
        // A Parkinsons recording is named after its subject, then `_` and a take.
        let subject =
            |name: &str| name.rsplit_once('_').map_or(name, |parts| parts.0).to_lowercase();
        Ok(match self.header[0].as_str() {
            "speaker" | "name" => data.with_groups(column(0).map(subject))?,
            _ => data,
        })
    }

    fn numbers(&self, columns: std::ops::Range<usize>) -> Result<Matrix> {
        let mut values = Vec::new();
        for (line, row) in &self.rows {
            for (cell, name) in row[columns.clone()].iter().zip(&self.header[columns.clone()]) {
                let value = cell.parse::<f64>().ok().filter(|value| value.is_finite());
                values.push(value.with_context(|| {
                    format!("line {line}, column {name:?}: {cell:?} is not a number")
                })?);
            }
        }
        Ok(Matrix::new(columns.len(), values)?)
    }
}
