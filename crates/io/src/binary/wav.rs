//! WAV. Whole-number samples keep their counts, as SciPy gives them.

use std::io::BufReader;

use hound::{SampleFormat, WavReader, WavSpec};

use crate::Error;
use crate::source::{BLOCK_ROWS, Input, Source};

pub(crate) fn open(input: Input) -> Result<Source, Error> {
    let reader = WavReader::new(BufReader::new(input)).map_err(refusal)?;
    let WavSpec { channels, sample_rate, bits_per_sample: bits, sample_format } = reader.spec();
    let mut samples: Box<dyn Iterator<Item = hound::Result<f64>> + Send> =
        match (sample_format, bits) {
            (SampleFormat::Float, _) => {
                Box::new(reader.into_samples::<f32>().map(|x| x.map(f64::from)))
            }
            (_, 8) => Box::new(reader.into_samples::<i32>().map(|x| x.map(|x| f64::from(x + 128)))),
            (_, 24) => {
                Box::new(reader.into_samples::<i32>().map(|x| x.map(|x| f64::from(x) * 256.0)))
            }
            _ => Box::new(reader.into_samples::<i32>().map(|x| x.map(f64::from))),
        };
    let blocks = Box::new(move |out: &mut Vec<f64>| {
        samples
            .by_ref()
            .take(BLOCK_ROWS * usize::from(channels))
            .try_for_each(|sample| sample.map(|sample| out.push(sample)).map_err(refusal))
    });
    let source = Source::unnamed(channels.into(), format!("WAV, {bits} bits"), blocks)?;
    Ok(Source { interval_s: (sample_rate > 0).then(|| 1.0 / f64::from(sample_rate)), ..source })
}

fn refusal(error: hound::Error) -> Error {
    match error {
        hound::Error::IoError(error) => Error::damaged("WAV", error),
        other => Error::unsupported(
            format!("this kind of WAV ({other})"),
            "save it as little-endian PCM of 8 to 32 bits, or as 32-bit float",
        ),
    }
}
