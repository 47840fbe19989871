//! A row of cells, and where rows come from.

use csv::ByteRecord;

use super::number::Decimal;
use crate::Error;

#[derive(Clone, Default)]
pub(crate) struct Row {
    /// From 1.
    pub line: u64,
    pub cells: ByteRecord,
}

impl Row {
    /// The cells up to the last that isn't empty.
    pub fn width(&self) -> usize {
        self.cells.len() - self.cells.iter().rev().take_while(|cell| cell.is_empty()).count()
    }

    pub fn cell(&self, column: usize) -> &[u8] {
        self.cells.get(column).unwrap_or_default()
    }

    pub fn text(&self, column: usize) -> String {
        String::from_utf8_lossy(self.cell(column)).trim().to_owned()
    }
}

pub(crate) trait RowReader {
    /// Reads the next row, and says whether there was one.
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
    pub semicolons: bool,
    pub reader: Box<dyn RowReader + Send>,
}
