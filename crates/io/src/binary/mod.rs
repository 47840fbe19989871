//! Binary formats.

#[cfg(any(feature = "hdf5", feature = "mat", feature = "npy", feature = "parquet"))]
mod arrays;
#[cfg(feature = "hdf5")]
pub(crate) mod hdf5;
#[cfg(feature = "mat")]
pub(crate) mod mat;
#[cfg(feature = "npy")]
pub(crate) mod npy;
#[cfg(feature = "npy")]
pub(crate) mod npz;
#[cfg(feature = "parquet")]
pub(crate) mod parquet;
mod runs;
mod sample;
#[cfg(any(feature = "npy", feature = "parquet"))]
mod shared;
pub(crate) mod tdms;
pub(crate) mod wav;

use std::io::Read;

pub use self::sample::SampleType;
use crate::Error;
use crate::source::{BLOCK_ROWS, Blocks, Input, Source};

pub(crate) fn raw(
    input: Input,
    sample: SampleType,
    big_endian: bool,
    channels: usize,
) -> Result<Source, Error> {
    let note = format!("raw {}", sample.name(big_endian));
    Source::unnamed(channels as u64, note, interleaved("raw", input, sample, big_endian, channels))
}

/// Rows one after another, to the end of the input.
fn interleaved(
    format: &'static str,
    mut input: Input,
    sample: SampleType,
    big_endian: bool,
    channels: usize,
) -> Blocks {
    let (frame, mut bytes) = (channels.saturating_mul(sample.size()), Vec::new());
    Box::new(move |batch| {
        input.by_ref().take((BLOCK_ROWS * frame - bytes.len()) as u64).read_to_end(&mut bytes)?;
        let whole = bytes.len() - bytes.len() % frame;
        if whole == 0 && !bytes.is_empty() {
            let cause = format!(
                "it ends {} bytes into a frame of {frame}, so it was cut off, or has another sample type or number of channels",
                bytes.len()
            );
            return Err(Error::damaged(format, cause));
        }
        sample.decode(big_endian, &bytes[..whole], sample.size(), &mut batch.values);
        bytes.drain(..whole);
        Ok(())
    })
}
