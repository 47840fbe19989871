//! NumPy's NPY. The longer side of a matrix is taken for time.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{Read, Seek};
use std::path::Path;

use npyz::{DType, Endianness, NpyHeader, Order, TypeChar};

use super::SampleType::{self, F32, F64, I8, I16, I32, I64, U8, U16, U32, U64};
use super::arrays::rows_and_columns;
use super::interleaved;
use super::runs::{Run, gathered};
use crate::Error;
use crate::source::{MAX_COLUMNS, Source};

/// The longest header, as in NumPy's own reader.
const MAX_HEADER: usize = 10_000;
/// A header's brackets are nested no deeper, even for records.
const MAX_NESTING: usize = 8;

/// What comes before an array's values.
pub(super) struct Header {
    pub shape: Vec<u64>,
    /// Its type as NumPy names it, and as it is stored if it is a plain one of real numbers.
    pub name: String,
    pub sample: Option<(SampleType, bool)>,
    pub is_text: bool,
    in_c_order: bool,
}

impl Header {
    /// Reads just as far as the values.
    pub fn read(input: &mut impl Read) -> Result<Self, Error> {
        let damaged = |error| Error::damaged("NPY", error);
        let mut bytes = vec![0; 12];
        input.read_exact(&mut bytes).map_err(damaged)?;
        let (start, claimed) = match bytes[6] {
            1 => (10, u32::from_le_bytes([bytes[8], bytes[9], 0, 0])),
            _ => (12, u32::from_le_bytes([bytes[8], bytes[9], bytes[10], bytes[11]])),
        };
        Error::check_limit("bytes of header", claimed.into(), MAX_HEADER)?;
        bytes.resize((start + claimed as usize).max(12), 0);
        input.read_exact(&mut bytes[12..]).map_err(damaged)?;
        // The parser's time doubles with each level.
        let depths = bytes[start..].iter().scan(0_usize, |depth, byte| {
            *depth = (*depth + usize::from(b"([{".contains(byte)))
                .saturating_sub(usize::from(b")]}".contains(byte)));
            Some(*depth)
        });
        Error::check_limit("levels of brackets", depths.max().unwrap_or(0) as u64, MAX_NESTING)?;
        // Python's own objects, which the parser has no type for.
        if bytes.windows(4).any(|it| it == b"'|O'") {
            return Ok(Self {
                shape: Vec::new(),
                name: "objects".into(),
                sample: None,
                is_text: true,
                in_c_order: true,
            });
        }
        let header = NpyHeader::from_reader(&bytes[..]).map_err(damaged)?;

        let plain = if let DType::Plain(plain) = header.dtype() { Some(plain) } else { None };
        let family: &[SampleType] = match plain.as_ref().map(|it| it.type_char()) {
            Some(TypeChar::Int) => &[I8, I16, I32, I64],
            Some(TypeChar::Uint) => &[U8, U16, U32, U64],
            Some(TypeChar::Float) => &[F32, F64],
            _ => &[],
        };
        let sample = |plain: &npyz::TypeStr| {
            let sample = family.iter().find(|it| it.size() as u64 == plain.size_field())?;
            Some((*sample, plain.endianness() == Endianness::Big))
        };
        let is_text = |it: &npyz::TypeStr| {
            matches!(it.type_char(), TypeChar::Bool | TypeChar::ByteStr | TypeChar::UnicodeStr)
        };
        Ok(Self {
            shape: header.shape().to_vec(),
            name: header.dtype().descr(),
            sample: plain.as_ref().and_then(sample),
            is_text: plain.as_ref().is_some_and(is_text),
            in_c_order: header.order() == Order::C,
        })
    }

    /// Its rows and columns, and whether it is stored row after row.
    pub fn layout(&self) -> Option<(u64, u64, bool)> {
        let (rows, columns, is_tall) = rows_and_columns(&self.shape)?;
        Some((rows, columns, columns == 1 || is_tall == self.in_c_order))
    }
}

pub(crate) fn open(path: &Path) -> Result<Source, Error> {
    let mut file = File::open(path)?;
    let header = Header::read(&mut file)?;
    let (sample, big_endian) = header.sample.ok_or_else(|| {
        Error::unsupported(
            format!("an NPY array of {}", header.name),
            "save a plain array of real numbers",
        )
    })?;
    let (rows, columns, by_rows) = header.layout().ok_or_else(|| {
        Error::unsupported(
            format!("an NPY array of shape {:?}", header.shape),
            "save samples × channels",
        )
    })?;
    Error::check_limit("columns", columns, MAX_COLUMNS)?;
    let (size, offset) = (sample.size() as u64, file.stream_position()?);
    if rows.checked_mul(columns * size) != file.metadata()?.len().checked_sub(offset) {
        return Err(Error::damaged("NPY", "its size is not what its header says; was it cut off?"));
    }
    let blocks = if by_rows {
        interleaved("NPY", Box::new(file), sample, big_endian, columns as usize)
    } else {
        let run = |column| Run {
            offset: offset + column * rows * size,
            stride: size,
            count: rows,
            sample,
            big_endian,
        };
        gathered(file, (0..columns).map(|column| VecDeque::from([run(column)])).collect())
    };
    let sides = Vec::from_iter(header.shape.iter().map(u64::to_string)).join(" × ");
    Source::unnamed(columns, format!("NPY, {sides}, with samples along the longer side"), blocks)
}
