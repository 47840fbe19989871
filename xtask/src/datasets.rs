//! Reads the public tables: those in `datasets/`, and those that the user supplies.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use cordscan_core::{Dataset, Matrix, Scaling};

/// A table that we may not ship. Its shape is known, so a wrong or misread file is refused.
pub(crate) struct Unshipped {
    pub name: &'static str,
    source: &'static str,
    /// Rows, features and classes.
    shape: (usize, usize, usize),
}

const UCI: &str = "the UCI Machine Learning Repository (archive.ics.uci.edu)";

pub(crate) const UNSHIPPED: [Unshipped; 3] = [
    Unshipped { name: "parkinsons", source: UCI, shape: (195, 22, 2) },
    Unshipped { name: "breast_tissue", source: UCI, shape: (106, 9, 6) },
    Unshipped { name: "seeds", source: UCI, shape: (210, 7, 3) },
];

pub(crate) const USPS: Unshipped =
    Unshipped { name: "usps", source: "LIBSVM's page of data sets", shape: (9298, 256, 10) };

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
            "{name} was not run. Get it from {}, save it as {name}.csv in the layout that \
             datasets/README.md gives, and pass its folder to --data.",
            self.source,
            name = self.name
        )
    }
}

/// A classification set from `datasets/`. "letter in two" has the letters split by the parity of
/// their first appearance.
pub fn shipped(name: &str) -> Result<Dataset> {
    if name == "letter in two" {
        let letter = shipped("letter")?;
        let firsts: Vec<usize> = letter.rows_by_class().iter().map(|rows| rows[0]).collect();
        let parity = |&class: &usize| firsts.iter().filter(|&&row| row < firsts[class]).count() % 2;
        let labels = letter.labels().iter().map(parity);
        return Ok(Dataset::from_matrix(letter.features().clone(), labels)?);
    }
    let read = || {
        let table = Table::read(&shipped_path(name))?;
        if name == "abalone" { table.abalone() } else { table.classes() }
    };
    read().with_context(|| format!("can't use datasets/{name}.csv"))
}

/// The same set with a mean of 0 and a variance of 1 in each feature.
pub fn standardised(data: &Dataset) -> Result<Dataset> {
    let scaler = Scaling::Standard.fit(data.features())?;
    Ok(data.with_features(scaler.transform(data.features())?)?)
}

/// A regression set from `datasets/`: its inputs and its target.
pub(crate) fn shipped_regression(name: &str) -> Result<(Matrix, Matrix)> {
    let table = Table::read(&shipped_path(name))?;
    let last = table.header.len() - 1;
    let target = match name {
        "fertility" => Matrix::new(
            1,
            table.file.labels(last)?.iter().map(|class| f64::from(class == "O")).collect(),
        )?,
        _ => table.numbers(last..last + 1)?,
    };
    Ok((table.numbers(0..last)?, target))
}

fn shipped_path(name: &str) -> PathBuf {
    crate::root().join("datasets").join(format!("{name}.csv"))
}

/// A CSV file with a header and the target last.
struct Table {
    header: Vec<String>,
    file: cordscan_io::Table,
}

impl Table {
    fn read(path: &Path) -> Result<Self> {
        let file = cordscan_io::Table::open(path, &cordscan_io::Options::default(), None)?;
        let header = file.names().iter().map(|name| name.to_lowercase()).collect();
        Ok(Self { header, file })
    }

    /// One column for each sex, and three groups of rings.
    fn abalone(&self) -> Result<Dataset> {
        let (sexes, rest) = (self.file.labels(0)?, self.numbers(1..self.header.len())?);
        let rings = rest.columns() - 1;
        let features = |(row, sex): (&[f64], &String)| {
            [&["F", "I", "M"].map(|known| f64::from(sex == known)), &row[..rings]].concat()
        };
        let groups =
            rest.column(rings).map(|rings| 1 + u8::from(rings > 8.0) + u8::from(rings > 10.0));
        Ok(Dataset::new(rest.iter().zip(&sexes).map(features), groups)?)
    }

    /// A first column named `speaker` or `name` gives groups. One named `animal` is left out.
    fn classes(&self) -> Result<Dataset> {
        let last = self.header.len() - 1;
        let first = usize::from(["speaker", "name", "animal"].contains(&self.header[0].as_str()));
        ensure!(first < last, "there are no features");
        let data = Dataset::from_matrix(self.numbers(first..last)?, self.file.labels(last)?)?
            .with_feature_names(&self.header[first..last])?;
        // A Parkinsons recording is named after its subject, then `_` and a take.
        let subject =
            |name: &str| name.rsplit_once('_').map_or(name, |parts| parts.0).to_lowercase();
        Ok(match self.header[0].as_str() {
            "speaker" | "name" => {
                data.with_groups(self.file.labels(0)?.iter().map(|name| subject(name)))?
            }
            _ => data,
        })
    }

    fn numbers(&self, columns: std::ops::Range<usize>) -> Result<Matrix> {
        let cells = (0..self.file.rows())
            .flat_map(|row| columns.clone().map(move |column| self.file.number(row, column)));
        Ok(Matrix::new(columns.len(), cells.collect::<Result<_, _>>()?)?)
    }
}
