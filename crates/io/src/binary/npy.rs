//! NumPy's NPY. The longer side of a matrix is taken for time.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{Read, Seek};
use std::path::Path;

use npyz::{DType, Endianness, NpyHeader, Order, TypeChar};

use super::{Run, SampleType, gathered, interleaved};
use crate::Error;
use crate::source::{MAX_COLUMNS, Source};

/// The longest header, as in NumPy's own reader.
const MAX_HEADER: usize = 10_000;

pub(crate) fn open(path: &Path) -> Result<Source, Error> {
    let mut file = File::open(path)?;
    let mut start = [0; 12];
    file.read_exact(&mut start).map_err(|error| Error::damaged("NPY", error))?;
    let [.., major, _, a, b, c, d] = start;
    let claimed = if major == 1 {
        u32::from_le_bytes([a, b, 0, 0])
    } else {
        u32::from_le_bytes([a, b, c, d])
    };
    Error::check_limit("bytes of header", claimed.into(), MAX_HEADER)?;
    file.rewind()?;
    let header = NpyHeader::from_reader(&mut file).map_err(|error| Error::damaged("NPY", error))?;

    let refusal = || {
        Error::unsupported(
            format!("an NPY array of {}", header.dtype().descr()),
            "save a plain array of real numbers",
        )
    };
    let DType::Plain(plain) = header.dtype() else { return Err(refusal()) };
    use SampleType::{F32, F64, I8, I16, I32, I64, U8, U16, U32, U64};
    let family: &[SampleType] = match plain.type_char() {
        TypeChar::Int => &[I8, I16, I32, I64],
        TypeChar::Uint => &[U8, U16, U32, U64],
        TypeChar::Float => &[F32, F64],
        _ => &[],
    };
    let sample = *family
        .iter()
        .find(|sample| sample.size() as u64 == plain.size_field())
        .ok_or_else(refusal)?;
    let (size, big_endian) = (sample.size() as u64, plain.endianness() == Endianness::Big);
    let (first, second) = match *header.shape() {
        [rows] => (rows, 1),
        [first, second] => (first, second),
        _ => {
            return Err(Error::unsupported(
                format!("an NPY array of shape {:?}", header.shape()),
                "save samples × channels",
            ));
        }
    };
    let (rows, columns) = (first.max(second), first.min(second));
    Error::check_limit("columns", columns, MAX_COLUMNS)?;
    let offset = file.stream_position()?;
    if rows.checked_mul(columns * size) != file.metadata()?.len().checked_sub(offset) {
        return Err(Error::damaged("NPY", "its size is not what its header says; was it cut off?"));
    }

    let blocks = if (first >= second) == (header.order() == Order::C) {
        interleaved(Box::new(file), sample, big_endian, columns as usize)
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
    Source::unnamed(
        columns,
        format!("NPY, {first} × {second}, with samples along the longer side"),
        blocks,
    )
}
