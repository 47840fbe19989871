//! A row of cells, and where rows come from.

use csv::ByteRecord;

use super::number::Decimal;
use crate::Error;

#[derive(Clone, Default)]
pub(crate) struct Row {
    /// From 1.
    pub line: u64,
    pub cells: ByteRecord,
    /// The rows of only empty cells that came just before it.
    pub empty_before: u64,
    /// Whether the text stops in it, without a line end.
    pub is_open: bool,
}

impl Row {
    /// The cells up to the last that isn't empty.
    pub fn width(&self) -> usize {
        self.cells.len() - self.cells.iter().rev().take_while(|cell| cell.is_empty()).count()
    }

    pub fn cell(&self, column: usize) -> &[u8] {
        self.cells.get(column).unwrap_or_default()
    }

    pub fn has_cells_of(&self, other: &Self) -> bool {
        self.cells.iter().take(self.width()).eq(other.cells.iter().take(other.width()))
    }

    pub fn text(&self, column: usize) -> String {
        String::from_utf8_lossy(self.cell(column)).trim().to_owned()
    }
}

pub(crate) trait RowReader {
    /// Reads the next row that isn't empty, and says whether there was one.
    fn read(&mut self, row: &mut Row) -> Result<bool, Error>;

    /// A quicker way past rows of just `count` numbers: appends some, and says whether it did. It may
    /// leave any row to [`RowReader::read`].
    fn read_numbers(
        &mut self,
        _count: usize,
        _: Option<Decimal>,
        _: &mut Vec<f64>,
    ) -> Result<bool, Error> {
        Ok(false)
    }
}

impl<F: FnMut(&mut Row) -> Result<bool, Error>> RowReader for F {
    fn read(&mut self, row: &mut Row) -> Result<bool, Error> {
        self(row)
    }
}

/// A file's rows, before anything is known about them.
pub(crate) struct Rows {
    pub note: String,
    /// If they are text, and have several columns.
    pub separator: Option<u8>,
    pub is_lvm: bool,
    pub reader: Box<dyn RowReader + Send>,
}

pub(super) fn is_comment(row: &Row) -> bool {
    row.cell(0).starts_with(b"# ") || row.cell(0) == b"#" || row.cells.as_slice() == b"\x1A"
}
