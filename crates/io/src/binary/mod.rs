//! Binary formats.

#[cfg(feature = "mat")]
pub(crate) mod mat;
#[cfg(feature = "npy")]
pub(crate) mod npy;
pub(crate) mod tdms;
pub(crate) mod wav;

use std::collections::VecDeque;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};

use crate::Error;
use crate::source::{BLOCK_ROWS, Blocks, Input, Source};

/// How one sample is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "they are named as Rust's types are")]
pub enum SampleType {
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
    F32,
    F64,
}

impl SampleType {
    /// Its bytes.
    pub fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }

    /// Appends the sample at the start of every `stride` bytes.
    fn decode(self, big_endian: bool, bytes: &[u8], stride: usize, out: &mut Vec<f64>) {
        macro_rules! each {
            ($($variant:ident $type:ty),*) => {
                match self {
                    $(Self::$variant => {
                        let value = |&sample: &[u8; size_of::<$type>()]| {
                            (if big_endian { <$type>::from_be_bytes(sample) } else { <$type>::from_le_bytes(sample) }) as f64
                        };
                        match stride == size_of::<$type>() {
                            true => out.extend(bytes.as_chunks().0.iter().map(value)),
                            false => out.extend(bytes.chunks(stride).filter_map(<[u8]>::first_chunk).map(value)),
                        }
                    })*
                }
            };
        }
        each!(I8 i8, I16 i16, I32 i32, I64 i64, U8 u8, U16 u16, U32 u32, U64 u64, F32 f32, F64 f64);
    }
}

pub(crate) fn raw(input: Input, sample: SampleType, channels: usize) -> Result<Source, Error> {
    let note = format!("raw {sample:?}, little-endian").to_lowercase();
    Source::unnamed(channels as u64, note, interleaved(input, sample, false, channels))
}

/// Rows one after another, to the end of the input.
fn interleaved(mut input: Input, sample: SampleType, big_endian: bool, channels: usize) -> Blocks {
    let (frame, mut bytes) = (channels.saturating_mul(sample.size()), Vec::new());
    Box::new(move |out| {
        input.by_ref().take((BLOCK_ROWS * frame - bytes.len()) as u64).read_to_end(&mut bytes)?;
        let whole = bytes.len() - bytes.len() % frame;
        if whole == 0 && !bytes.is_empty() {
            let cause = format!(
                "it ends {} bytes into a frame of {frame}, so it was cut off, or has another sample type or number of channels",
                bytes.len()
            );
            return Err(Error::damaged("raw", cause));
        }
        sample.decode(big_endian, &bytes[..whole], sample.size(), out);
        bytes.drain(..whole);
        Ok(())
    })
}

/// Some of one column's samples, evenly spaced in a file.
#[derive(Clone, Copy)]
struct Run {
    offset: u64,
    stride: u64,
    count: u64,
    sample: SampleType,
    big_endian: bool,
}

/// Rows from columns that are stored apart. A column that ends early is missing from there on.
fn gathered(mut file: File, mut columns: Vec<VecDeque<Run>>) -> Blocks {
    let (mut bytes, mut values) = (Vec::new(), vec![Vec::new(); columns.len()]);
    Box::new(move |out| {
        for (runs, values) in columns.iter_mut().zip(&mut values) {
            values.clear();
            while let Some(run) = runs.front_mut().filter(|_| values.len() < BLOCK_ROWS) {
                let count = run.count.min((BLOCK_ROWS - values.len()) as u64);
                bytes.resize(((count - 1) * run.stride) as usize + run.sample.size(), 0);
                file.seek(SeekFrom::Start(run.offset))?;
                file.read_exact(&mut bytes)?;
                run.sample.decode(run.big_endian, &bytes, run.stride as usize, values);
                (run.offset, run.count) = (run.offset + count * run.stride, run.count - count);
                runs.pop_front_if(|run| run.count == 0);
            }
        }
        for row in 0..values.iter().map(Vec::len).max().unwrap_or(0) {
            out.extend(values.iter().map(|column| column.get(row).copied().unwrap_or(f64::NAN)));
        }
        Ok(())
    })
}
