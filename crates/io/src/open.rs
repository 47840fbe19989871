//! Tells formats apart by their first bytes.

use std::fs::File;
use std::io::{Cursor, Read};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use crate::cells::{self, Grid, Rows, lvm, text};
use crate::packed::gunzip;
use crate::source::{Input, Source};
use crate::{Error, Options, binary};

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Excel,
    Hdf5,
    Mat,
    Npy,
    Npz,
    Parquet,
    Tdms,
    Text,
    Wav,
}

/// A file's content, out of any gzip.
struct Content<'a> {
    format: Format,
    /// Its first bytes, with which `input` starts too.
    start: Vec<u8>,
    input: Input,
    /// Where it can be read in any order, unless it is a stream or is packed.
    file: Option<&'a Path>,
}

/// `-` is standard input.
pub(crate) fn reader(path: &Path) -> Result<Input, Error> {
    Ok(if path == "-" { Box::new(std::io::stdin()) } else { Box::new(File::open(path)?) })
}

/// The first bytes, and a reader that starts with them.
fn peek(mut input: Input, bytes: u64) -> Result<(Vec<u8>, Input), Error> {
    let mut start = Vec::new();
    input.by_ref().take(bytes).read_to_end(&mut start)?;
    Ok((start.clone(), Box::new(Cursor::new(start).chain(input))))
}

/// `path` is where `input` comes from, or `-` for a stream.
fn content<'a>(path: &'a Path, input: Input, options: &Options) -> Result<Content<'a>, Error> {
    let has_extension =
        |wanted: &str| path.extension().is_some_and(|it| it.eq_ignore_ascii_case(wanted));
    let (start, input) = peek(input, 3)?;
    // Raw samples may start with any bytes.
    let is_packed = start == [0x1F, 0x8B, 8] && (options.raw.is_none() || has_extension("gz"));
    let input = if is_packed { gunzip(input) } else { input };
    let (start, input) = peek(input, if options.raw.is_some() { 0 } else { 512 })?;
    // An archive's first name follows 30 bytes about it.
    let first_name =
        || start.get(30..30 + usize::from(u16::from_le_bytes([*start.get(26)?, *start.get(27)?])));
    let format = match &start[..] {
        [0x93, b'N', b'U', b'M', b'P', b'Y', ..] => Format::Npy,
        [b'R', b'I', b'F', b'F' | b'X', ..] | [b'R', b'F', b'6', b'4', ..] => Format::Wav,
        [b'T', b'D', b'S', b'm', ..] => Format::Tdms,
        [b'P', b'A', b'R', b'1', 0..0x20, ..] => Format::Parquet,
        [b'P', b'K', 3, 4, ..] if first_name().is_some_and(|it| it.ends_with(b".npy")) => {
            Format::Npz
        }
        [b'P', b'K', 3, 4, ..] | [0xD0, 0xCF, 0x11, 0xE0, ..] => Format::Excel,
        [0x89, b'H', b'D', b'F', ..] => Format::Hdf5,
        _ => match start.get(124..128) {
            Some(b"\0\x02IM" | b"\x02\0MI") => Format::Hdf5,
            Some(b"\0\x01IM" | b"\x01\0MI") => Format::Mat,
            _ if has_extension("mat") && options.raw.is_none() => {
                let what = "a MAT file that isn't version 5 to 7.3";
                return Err(Error::unsupported(what, "save it with save(..., '-v7')"));
            }
            // Its mark may come after a block of the user's own.
            _ if has_extension("h5") || has_extension("hdf5") => Format::Hdf5,
            _ => Format::Text,
        },
    };
    Ok(Content { format, start, input, file: Some(path).filter(|&path| path != "-" && !is_packed) })
}

/// Some formats' libraries panic on a damaged file.
fn contained<T>(read: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    let refusal = |_| Err(Error::damaged("binary", "the reader of its format gave up"));
    catch_unwind(AssertUnwindSafe(read)).unwrap_or_else(refusal)
}

pub(crate) fn open_numbers(path: &Path, input: Input, options: &Options) -> Result<Source, Error> {
    let content = content(path, input, options)?;
    if content.format == Format::Text {
        return Ok(Source { start: content.start.clone(), ..numbers(content, options)? });
    }
    let source = contained(|| numbers(content, options))?;
    let mut blocks = source.blocks;
    Ok(Source { blocks: Box::new(move |batch| contained(|| blocks(batch))), ..source })
}

fn numbers(content: Content, options: &Options) -> Result<Source, Error> {
    if let Some((sample, channels)) = options.raw {
        return binary::raw(content.input, sample, options.big_endian, channels);
    }
    let (part, file) = (options.part.as_deref(), content.file);
    let file = || {
        file.ok_or(Error::unsupported(
            "this format in a stream or in gzip",
            "save it as a plain file",
        ))
    };
    match content.format {
        #[cfg(feature = "hdf5")]
        Format::Hdf5 => binary::hdf5::open(file()?, part),
        #[cfg(feature = "mat")]
        Format::Mat => binary::mat::open(content.input, part),
        #[cfg(feature = "npy")]
        Format::Npy => binary::npy::open(file()?),
        #[cfg(feature = "npy")]
        Format::Npz => binary::npz::open(file()?, part),
        #[cfg(feature = "parquet")]
        Format::Parquet => binary::parquet::open(file()?),
        Format::Tdms => binary::tdms::open(file()?, part),
        Format::Wav => binary::wav::open(content.input),
        _ => match rows(content, options)? {
            rows if rows.is_lvm => lvm::open(rows),
            rows => cells::source::open(Grid::new(rows, options.decimal, None)?),
        },
    }
}

/// A file of cells, whose header may be known to hold the name `hint`.
pub(crate) fn open_cells(
    path: &Path,
    options: &Options,
    hint: Option<&str>,
) -> Result<Grid, Error> {
    let options = &Options { raw: None, ..options.clone() };
    match content(path, reader(path)?, options)? {
        content @ Content { format: Format::Text | Format::Excel, .. } => {
            Grid::new(rows(content, options)?, options.decimal, hint)
        }
        _ => Err(Error::unsupported("a table in this format", "save it as CSV or Excel")),
    }
}

fn rows(Content { format, input, .. }: Content, options: &Options) -> Result<Rows, Error> {
    match format {
        #[cfg(feature = "excel")]
        Format::Excel => contained(|| cells::excel::open(input, options.part.as_deref())),
        Format::Text => text::open(input, options),
        _ => Err(Error::unsupported("this format", "build with the feature for it")),
    }
}
