//! What all formats have in common: named columns of numbers.

use std::io::Read;

use crate::{Error, Options};

/// The most columns of a recording.
pub(crate) const MAX_COLUMNS: usize = 2048;
/// About the rows that a source gives at a time; fewer only at its end.
pub(crate) const BLOCK_ROWS: usize = 4096;

/// A file's bytes.
pub(crate) type Input = Box<dyn Read + Send>;

/// Appends the next rows; none at the end.
pub(crate) type Blocks = Box<dyn FnMut(&mut Batch) -> Result<(), Error> + Send>;

/// What a recording's axis column holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coordinate {
    /// Times.
    Seconds,
    /// Positions.
    Metres,
}

/// An open file of numbers.
pub(crate) struct Source {
    pub columns: Vec<Column>,
    /// The time or the distance between rows, if the file says.
    pub step: Option<(Coordinate, f64)>,
    /// How it was read, in words.
    pub notes: Vec<String>,
    /// What was found out of how it is stored.
    pub found: Options,
    /// For text, its first bytes.
    pub start: Vec<u8>,
    pub blocks: Blocks,
}

/// What is known of a column before its values.
#[derive(Clone, Debug, Default)]
pub struct Column {
    /// `None` if the file gives it none.
    pub name: Option<String>,
    /// `None` if it isn't given apart from the name.
    pub unit: Option<String>,
    /// Whether it holds dates or times of day, in seconds from any origin.
    pub is_stamps: bool,
}

/// Some rows, and what was met among them.
#[derive(Default)]
pub(crate) struct Batch {
    /// Row after row.
    pub values: Vec<f64>,
    /// The first cell of each column that can't be read. It is NaN, and matters only if its column is used.
    pub faults: Vec<Fault>,
    /// The lines that were no rows, in words.
    pub notes: Vec<String>,
}

pub(crate) struct Fault {
    /// The values that come before its row.
    pub after: usize,
    /// `None` for a column that was left out as text.
    pub column: Option<usize>,
    pub error: Error,
}

impl Column {
    pub(crate) fn named(name: impl ToString) -> Self {
        Self { name: Some(name.to_string()), ..Self::default() }
    }
}

impl Source {
    pub fn new(columns: Vec<Column>, notes: Vec<String>, blocks: Blocks) -> Result<Self, Error> {
        Error::check_limit("columns", columns.len() as u64, MAX_COLUMNS)?;
        Ok(Self {
            columns,
            step: None,
            notes,
            found: Options::default(),
            start: Vec::new(),
            blocks,
        })
    }

    pub fn unnamed(columns: u64, note: String, blocks: Blocks) -> Result<Self, Error> {
        Error::check_limit("columns", columns, MAX_COLUMNS)?;
        Self::new(vec![Column::default(); columns as usize], vec![note], blocks)
    }
}
