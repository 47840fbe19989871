//! The findings as CSV.

use std::io::Write;
use std::path::Path;

use cordscan_inspect::UNKNOWN;
use cordscan_io::spreadsheet_safe;

use crate::error::Result;
use crate::labelled::is_labels_path;
use crate::{FileKind, FindingRecord, Inspected, Output};

/// The findings of one or more recordings, as CSV. With its `class` column corrected, it is a labels file.
#[derive(Clone, Debug, Default)]
pub struct FindingsFile {
    /// Whether a last column, `file`, says which recording a finding is in.
    several: bool,
    rows: Vec<Vec<String>>,
}

impl FindingsFile {
    /// A findings file, as an output. One that has been corrected, or is named as labels are, isn't one.
    pub const KIND: FileKind = FileKind { name: "a findings file", is_own: is_uncorrected };

    /// For one recording.
    pub fn of(inspected: &Inspected) -> Self {
        let mut file = Self::default();
        file.add(inspected);
        file
    }

    /// For several, which are then [added](Self::add).
    pub fn for_several() -> Self {
        Self { several: true, rows: Vec::new() }
    }

    /// Appends a recording's findings.
    pub fn add(&mut self, inspected: &Inspected) {
        let file = self.several.then(|| inspected.origin.path.to_string_lossy().into_owned());
        let row =
            |finding: &FindingRecord| finding.cells().into_iter().chain(file.clone()).collect();
        self.rows.extend(inspected.findings().iter().map(row));
    }

    /// Writes it anywhere.
    pub fn write_csv(&self, out: impl Write) -> Result<()> {
        let mut csv = csv::Writer::from_writer(out);
        csv.write_record(
            FindingRecord::columns().into_iter().chain(self.several.then_some("file")),
        )?;
        for row in &self.rows {
            csv.write_record(row.iter().map(|cell| spreadsheet_safe(cell).into_owned()))?;
        }
        Ok(csv.flush()?)
    }

    /// Writes it to a file.
    pub fn save(&self, output: impl Into<Output>) -> Result<()> {
        output.into().write(Self::KIND, |file| self.write_csv(file))
    }
}

/// Whether it has our columns, no row is missing or added, no class differs from the model's, and no
/// count has left its range.
fn is_uncorrected(path: &Path) -> bool {
    let read = || {
        let (mut csv, columns) = (csv::Reader::from_path(path).ok()?, FindingRecord::columns());
        let header = csv.headers().ok()?;
        let several = header.iter().next_back() == Some("file");
        let width = header.len() - usize::from(several);
        let is_whole = FindingRecord::WIDTHS.contains(&width);
        (is_whole && header.iter().zip(&columns[..width]).all(|(a, b)| a == *b)).then_some(())?;
        let column = |name| columns.iter().position(|&own| own == name);
        let (class, nearest, snr, mut last) =
            (column("class")?, column("nearest_class")?, column("snr")?, 0);
        for row in csv.records() {
            let row = row.ok()?;
            let id: usize = row[0].parse().ok()?;
            let as_classified =
                row[class] == row[nearest] || (&row[class] == UNKNOWN && !row[nearest].is_empty());
            let count = |name| row.get(column(name).filter(|&at| at < width)?)?.parse::<u32>().ok();
            let [low, broken, high] = ["broken_low", "broken", "broken_high"].map(count);
            let as_counted =
                low <= broken && low.is_some() == broken.is_some() && broken <= high.or(broken);
            (as_classified
                && as_counted
                && !row[snr].is_empty()
                && (id == last + 1 || (several && id == 1)))
                .then_some(())?;
            last = id;
        }
        Some(())
    };
    !is_labels_path(path) && read().is_some()
}
