//! What all formats have in common: named columns of numbers.

use std::io::Read;

use crate::Error;

/// The most columns of a recording.
pub(crate) const MAX_COLUMNS: usize = 2048;
/// About the rows that a source gives at a time; fewer only at its end.
pub(crate) const BLOCK_ROWS: usize = 4096;

/// A file's bytes.
pub(crate) type Input = Box<dyn Read + Send>;

/// Appends the next rows, one after another; none at the end.
pub(crate) type Blocks = Box<dyn FnMut(&mut Vec<f64>) -> Result<(), Error> + Send>;

/// An open file of numbers.
pub(crate) struct Source {
    pub columns: Vec<Column>,
    /// The time between rows, if the file says.
    pub interval_s: Option<f64>,
    /// How it was read, in words.
    pub notes: Vec<String>,
    pub blocks: Blocks,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Column {
    /// `None` if the file gives it none.
    pub name: Option<String>,
    pub unit: Option<String>,
}

impl Column {
    pub fn named(name: impl ToString) -> Self {
        Self { name: Some(name.to_string()), unit: None }
    }
}

impl Source {
    pub fn unnamed(columns: u64, note: String, blocks: Blocks) -> Result<Self, Error> {
        Error::check_limit("columns", columns, MAX_COLUMNS)?;
        Ok(Self {
            columns: vec![Column::default(); columns as usize],
            interval_s: None,
            notes: vec![note],
            blocks,
        })
    }
}
