//! Tells formats apart by their first bytes.

use std::fs::File;
use std::io::{Cursor, Read};
use std::path::Path;

use crate::cells::{Grid, text};
use crate::source::{Input, Source};
use crate::{Error, Options, binary};

/// `-` is standard input.
pub(crate) fn reader(path: &Path) -> Result<Input, Error> {
    Ok(if path == "-" { Box::new(std::io::stdin()) } else { Box::new(File::open(path)?) })
}

/// The first bytes, and a reader that starts with them.
fn peek(mut input: Input) -> Result<(Vec<u8>, Input), Error> {
    let mut start = Vec::new();
    input.by_ref().take(8).read_to_end(&mut start)?;
    Ok((start.clone(), Box::new(Cursor::new(start).chain(input))))
}

/// `path` is where `input` comes from, or `-` for a stream.
pub(crate) fn open_numbers(path: &Path, input: Input, options: &Options) -> Result<Source, Error> {
    let (start, input) = peek(input)?;
    match (options.raw, &start[..]) {
        (Some((sample, channels)), _) => binary::raw(input, sample, channels),
        (_, [0x93, b'N', b'U', b'M', ..] | [b'T', b'D', b'S', b'm', ..]) if path == "-" => {
            Err(Error::unsupported("NPY or TDMS in a stream", "save it as a file first"))
        }
        #[cfg(feature = "npy")]
        (_, [0x93, b'N', b'U', b'M', b'P', b'Y', ..]) => binary::npy::open(path),
        #[cfg(not(feature = "npy"))]
        (_, [0x93, b'N', b'U', b'M', ..]) => {
            Err(Error::unsupported("NPY", "build with the feature `npy`"))
        }
        (_, [b'R', b'I', b'F', b'F' | b'X', ..] | [b'R', b'F', b'6', b'4', ..]) => {
            binary::wav::open(input)
        }
        (_, [b'T', b'D', b'S', b'm', ..]) => binary::tdms::open(path, options.part.as_deref()),
        #[cfg(feature = "mat")]
        (_, b"MATLAB 5" | b"MATLAB 7") => binary::mat::open(input, options.part.as_deref()),
        #[cfg(not(feature = "mat"))]
        (_, b"MATLAB 5" | b"MATLAB 7") => {
            Err(Error::unsupported("MAT", "build with the feature `mat`"))
        }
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
    input: Input,
    options: &Options,
    hint: Option<&str>,
) -> Result<Grid, Error> {
    let rows = match start {
        #[cfg(feature = "excel")]
        [b'P', b'K', 3, 4, ..] | [0xD0, 0xCF, 0x11, 0xE0, ..] => {
            crate::cells::excel::open(input, options.part.as_deref())?
        }
        #[cfg(not(feature = "excel"))]
        [b'P', b'K', 3, 4, ..] | [0xD0, 0xCF, 0x11, 0xE0, ..] => {
            return Err(Error::unsupported("Excel", "build with the feature `excel`"));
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
