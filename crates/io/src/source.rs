//! Tells formats apart, and what they all have in common: named columns of numbers.

use std::fs::File;
use std::io::{Cursor, Read};
use std::path::Path;

use crate::cells::{Grid, excel, text};
use crate::{Decimal, Error, SampleType, binary};

/// The most columns of a recording.
pub(crate) const MAX_COLUMNS: usize = 2048;
/// About the rows that a source gives at a time; fewer only at its end.
pub(crate) const BLOCK_ROWS: usize = 4096;

/// How to read a file, where its content doesn't say. The defaults find everything out.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// A code page such as `windows-1252`. Without it, text is UTF-8, or UTF-16 with a byte-order mark.
    pub encoding: Option<String>,
    /// What is between cells.
    pub separator: Option<u8>,
    /// What is before the fraction of a number.
    pub decimal: Option<Decimal>,
    /// The Excel sheet, MAT variable or TDMS group.
    pub part: Option<String>,
    /// For interleaved little-endian samples without a header: their type and the number of channels.
    pub raw: Option<(SampleType, usize)>,
}

/// Appends the next rows, one after another; none at the end.
pub(crate) type Blocks = Box<dyn FnMut(&mut Vec<f64>) -> Result<(), Error>>;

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

/// `-` is standard input.
pub(crate) fn reader(path: &Path) -> Result<Box<dyn Read>, Error> {
    Ok(if path == "-" { Box::new(std::io::stdin()) } else { Box::new(File::open(path)?) })
}

/// The first bytes, and a reader that starts with them.
fn peek(mut input: Box<dyn Read>) -> Result<(Vec<u8>, Box<dyn Read>), Error> {
    let mut start = Vec::new();
    input.by_ref().take(8).read_to_end(&mut start)?;
    Ok((start.clone(), Box::new(Cursor::new(start).chain(input))))
}

/// `path` is where `input` comes from, or `-` for a stream.
pub(crate) fn open_numbers(
    path: &Path,
    input: Box<dyn Read>,
    options: &Options,
) -> Result<Source, Error> {
    let (start, input) = peek(input)?;
    match (options.raw, &start[..]) {
        (Some((sample, channels)), _) => binary::raw(input, sample, channels),
        (_, [0x93, b'N', b'U', b'M', ..] | [b'T', b'D', b'S', b'm', ..]) if path == "-" => {
            Err(Error::unsupported("NPY or TDMS in a stream", "save it as a file first"))
        }
        (_, [0x93, b'N', b'U', b'M', b'P', b'Y', ..]) => binary::npy::open(path),
        (_, [b'R', b'I', b'F', b'F' | b'X', ..] | [b'R', b'F', b'6', b'4', ..]) => {
            binary::wav::open(input)
        }
        (_, [b'T', b'D', b'S', b'm', ..]) => binary::tdms::open(path, options.part.as_deref()),
        (_, b"MATLAB 5" | b"MATLAB 7") => binary::mat::open(input, options.part.as_deref()),
        _ => grid_of(path, &start, input, options, None)?.into_source(),
    }
}

/// A file of cells, whose header may be known to hold the name `hint`.
pub(crate) fn open_cells(
    path: &Path,
    options: &Options,
    hint: Option<&str>,
) -> Result<Grid, Error> {
    let (start, input) = peek(reader(path)?)?;
    grid_of(path, &start, input, options, hint)
}

fn grid_of(
    path: &Path,
    start: &[u8],
    input: Box<dyn Read>,
    options: &Options,
    hint: Option<&str>,
) -> Result<Grid, Error> {
    let rows = match start {
        [b'P', b'K', 3, 4, ..] | [0xD0, 0xCF, 0x11, 0xE0, ..] => {
            excel::open(input, options.part.as_deref())?
        }
        [0x89, b'H', b'D', b'F', ..] => {
            return Err(Error::unsupported("HDF5", "export it as CSV or NPY"));
        }
        [0x1F, 0x8B, ..] => return Err(Error::unsupported("a gzip file", "unpack it first")),
        _ if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("mat")) => {
            return Err(Error::unsupported(
                "a MAT file that isn't version 5 to 7",
                "save it with save(..., '-v7')",
            ));
        }
        _ => text::open(input, options)?,
    };
    Grid::new(rows, options.decimal, hint)
}
