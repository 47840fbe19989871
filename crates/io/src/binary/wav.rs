//! WAV, with its big-endian and 64-bit kinds. Samples keep their counts, as SciPy gives them: the valid bits lie at
//! the top of their container, and three bytes fill the top of four.

use std::io::{self, BufReader, Read};

use super::sample::Fields;
use super::{SampleType, interleaved};
use crate::source::{Batch, Input, Source};
use crate::{Coordinate, Error};

const PCM: u64 = 1;
const FLOAT: u64 = 3;
/// The true tag is then at the start of a GUID.
const EXTENSIBLE: u64 = 0xFFFE;
/// All that matters of a chunk about the samples is within so many bytes.
const DESCRIPTION: u64 = 64;

fn damaged(cause: &str) -> Error {
    Error::damaged("WAV", cause)
}

pub(crate) fn open(input: Input) -> Result<Source, Error> {
    let mut input = BufReader::new(input);
    let big_endian = bytes(&mut input, 12)?.starts_with(b"RIFX");
    let fields = |bytes| Fields { format: "WAV", bytes, big_endian };
    let (mut format, mut long_sizes) = (Vec::new(), Vec::new());
    let stated = loop {
        let heading = bytes(&mut input, 8)?;
        let size = Fields { format: "WAV", bytes: &heading[4..], big_endian }.whole(4)?;
        if heading.starts_with(b"data") {
            break size;
        }
        let start = bytes(&mut input, size.min(DESCRIPTION))?;
        io::copy(
            &mut input.by_ref().take(size.next_multiple_of(2) - start.len() as u64),
            &mut io::sink(),
        )?;
        match &heading[..4] {
            b"fmt " => format = start,
            b"ds64" => long_sizes = start,
            _ => {}
        }
    };
    let field = |at: usize, size| fields(format.get(at..).unwrap_or_default()).whole(size);
    let (channels, rate, frame) = (field(2, 2)?, field(4, 4)?, field(12, 2)?);
    let tag = if field(0, 2)? == EXTENSIBLE { field(24, 4)? } else { field(0, 2)? };
    let sample = match (tag, frame.checked_div(channels).filter(|size| size * channels == frame)) {
        (PCM, Some(1)) => SampleType::U8,
        (PCM, Some(2)) => SampleType::I16,
        (PCM, Some(3)) => SampleType::I24,
        (PCM, Some(4)) => SampleType::I32,
        (PCM, Some(8)) => SampleType::I64,
        (FLOAT, Some(4)) => SampleType::F32,
        (FLOAT, Some(8)) => SampleType::F64,
        _ => return Err(Error::unsupported("this kind of WAV", "save it as PCM or as floats")),
    };
    // A recorder that streams, or that was cut short, never writes the size.
    let size = match long_sizes.get(8..) {
        Some(long) => Some(fields(long).whole(8)?),
        None => Some(stated).filter(|size| (1..u32::MAX.into()).contains(size)),
    };
    let samples = Box::new(input.take(size.unwrap_or(u64::MAX)));
    let (mut rows, mut read) =
        (interleaved("WAV", samples, sample, big_endian, channels as usize), 0);
    let blocks = Box::new(move |batch: &mut Batch| {
        let before = batch.values.len();
        rows(batch)?;
        let new = &mut batch.values[before..];
        new.iter_mut().filter(|_| sample == SampleType::I24).for_each(|count| *count *= 256.0);
        read += (new.len() * sample.size()) as u64;
        if new.is_empty() && size.is_some_and(|size| read < size) {
            Err(damaged("it is cut off"))
        } else {
            Ok(())
        }
    });
    let source = Source::unnamed(channels, format!("WAV, {} bits", 8 * sample.size()), blocks)?;
    Ok(Source { step: (rate > 0).then(|| (Coordinate::Seconds, (rate as f64).recip())), ..source })
}

fn bytes(input: &mut impl Read, count: u64) -> Result<Vec<u8>, Error> {
    let mut bytes = vec![0; count as usize];
    input.read_exact(&mut bytes).map(|()| bytes).map_err(|_| damaged("it ends before its samples"))
}
