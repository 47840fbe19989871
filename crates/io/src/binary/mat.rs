//! MATLAB's MAT, versions 5 to 7: elements that each have a type and a size, and may hold others. It can't be
//! streamed.

use std::io::Read;

use flate2::bufread::ZlibDecoder;

use super::SampleType::{self, F32, F64, I8, I16, I32, I64, U8, U16, U32, U64};
use super::arrays::{
    Array, MAX_ARRAYS, MOST_NAMED, Open, in_memory, rows_and_columns, side_by_side,
};
use super::sample::Fields;
use crate::Error;
use crate::packed::check_expansion;
use crate::source::{Column, Input, Source};

/// Of the file, and of all that it unpacks to.
const MAX_BYTES: usize = 1 << 31;
const MAX_DEPTH: usize = 16;

/// The types of elements, and the classes and flags of arrays.
const MATRIX: u64 = 14;
const COMPRESSED: u64 = 15;
const CELL: u64 = 1;
const STRUCT: u64 = 2;
const SPARSE: u64 = 5;
const NUMERIC: std::ops::RangeInclusive<u64> = 6..=15;
const OPAQUE: u64 = 17;
const LOGICAL: u64 = 1 << 9;
const COMPLEX: u64 = 1 << 11;

fn damaged(cause: impl ToString) -> Error {
    Error::damaged("MAT", cause)
}

/// Reads the longest variables, side by side, or those that `part` names.
pub(crate) fn open(input: Input, part: Option<&str>) -> Result<Source, Error> {
    let mut bytes = Vec::new();
    input.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Error::check_limit("bytes", bytes.len() as u64, MAX_BYTES)?;
    let big_endian = bytes[126] == b'M';
    let (mut fields, mut found, mut unpacked) =
        (Fields { format: "MAT", bytes: &bytes[128..], big_endian }, Found::default(), 0);
    while !fields.bytes.is_empty() {
        match element(&mut fields)? {
            (COMPRESSED, packed) => {
                let (mut decoder, mut tag, mut whole) =
                    (ZlibDecoder::new(packed.bytes), [0; 8], Vec::new());
                decoder.read_exact(&mut tag).map_err(damaged)?;
                let size = Fields { bytes: &tag[4..], ..packed }.whole(4)?;
                unpacked += size;
                Error::check_limit("bytes, once unpacked,", unpacked, MAX_BYTES)?;
                check_expansion(unpacked, bytes.len() as u64)?;
                // One more, so that the checksum is reached.
                decoder.take(size + 1).read_to_end(&mut whole).map_err(damaged)?;
                found.add(Fields { bytes: &whole, ..packed }, None, 0)?;
            }
            (MATRIX, matrix) => found.add(matrix, None, 0)?,
            _ => return Err(damaged("it holds something that is no variable")),
        }
    }
    let mut notes = vec!["MAT, with samples along the longer side".to_owned()];
    notes.extend(
        found.objects.iter().take(MOST_NAMED).map(|name| format!("object {name:?} left out")),
    );
    side_by_side(notes, found.arrays, part, bytes.len() as u64)
}

/// The next element's type and content.
fn element<'a>(fields: &mut Fields<'a>) -> Result<(u64, Fields<'a>), Error> {
    let tag = fields.whole(4)?;
    // A small one has its size beside its type, and four bytes for its content.
    let (kind, size, room) = match tag >> 16 {
        0 => fields.whole(4).map(|size| {
            (tag, size, if tag == COMPRESSED { size } else { size.next_multiple_of(8) })
        })?,
        size => (tag & 0xFFFF, size, 4),
    };
    let bytes = fields.take(size as usize)?;
    fields.take((room.saturating_sub(size) as usize).min(fields.bytes.len()))?;
    Ok((kind, Fields { bytes, ..*fields }))
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or_default()).into_owned()
}

#[derive(Default)]
struct Found {
    arrays: Vec<Array>,
    /// Such as tables, which only MATLAB can read.
    objects: Vec<String>,
}

impl Found {
    /// Adds a matrix. One inside another has no name of its own.
    fn add(&mut self, mut fields: Fields, name: Option<String>, depth: usize) -> Result<(), Error> {
        Error::check_limit("levels of structs", depth as u64, MAX_DEPTH)?;
        Error::check_limit("arrays", (self.arrays.len() + self.objects.len()) as u64, MAX_ARRAYS)?;
        if fields.bytes.is_empty() {
            return Ok(());
        }
        let flags = element(&mut fields)?.1.whole(4)?;
        let mut shape = Vec::new();
        if flags & 0xFF != OPAQUE {
            let mut sides = element(&mut fields)?.1;
            (0..sides.bytes.len() / 4)
                .try_for_each(|_| sides.whole(4).map(|side| shape.push(side)))?;
        }
        let own_name = text(element(&mut fields)?.1.bytes);
        let (name, count) = (
            name.unwrap_or(own_name),
            shape.iter().fold(1, |all: u64, &side| all.saturating_mul(side)),
        );
        let open = match flags & 0xFF {
            // Where MATLAB keeps the content of its objects.
            _ if name.is_empty() => return Ok(()),
            CELL => {
                for at in 1..=count {
                    self.add(element(&mut fields)?.1, Some(format!("{name}{{{at}}}")), depth + 1)?;
                }
                return Ok(());
            }
            STRUCT => {
                let length = element(&mut fields)?.1.whole(4)?.clamp(1, 256) as usize;
                let names = element(&mut fields)?.1.bytes;
                for at in (1..=count).take_while(|_| !names.is_empty()) {
                    let owner = if count == 1 { name.clone() } else { format!("{name}({at})") };
                    for field in names.chunks(length) {
                        self.add(
                            element(&mut fields)?.1,
                            Some(format!("{owner}.{}", text(field))),
                            depth + 1,
                        )?;
                    }
                }
                return Ok(());
            }
            OPAQUE => {
                self.objects.push(name);
                return Ok(());
            }
            SPARSE => Err("sparse".to_owned()),
            class if !NUMERIC.contains(&class) || flags & LOGICAL != 0 => return Ok(()),
            _ if flags & COMPLEX != 0 => Err("complex".to_owned()),
            _ => Ok(numbers(element(&mut fields)?, &shape, count)?),
        };
        self.arrays.push(Array { column: Column::named(name), shape, open });
        Ok(())
    }
}

/// They go column after column, and may be stored in a smaller type than their class.
fn numbers((kind, fields): (u64, Fields), shape: &[u64], count: u64) -> Result<Open, Error> {
    let types: [(u64, SampleType); 10] = [
        (1, I8),
        (2, U8),
        (3, I16),
        (4, U16),
        (5, I32),
        (6, U32),
        (7, F32),
        (9, F64),
        (12, I64),
        (13, U64),
    ];
    let fits = |(code, sample): &(u64, SampleType)| {
        *code == kind && count.checked_mul(sample.size() as u64) == Some(fields.bytes.len() as u64)
    };
    let (_, sample) = types
        .into_iter()
        .find(fits)
        .ok_or_else(|| damaged("a variable is not of its stated size"))?;
    let (bytes, stored) = (fields.bytes.to_vec(), (sample, fields.big_endian));
    let (_, columns, is_tall) = rows_and_columns(shape).unwrap_or_default();
    Ok(Box::new(move || Ok(in_memory(bytes, stored, columns as usize, !is_tall))))
}
