//! Compressed input, which may expand only so far.

use std::io::{self, BufReader, Read};

use flate2::bufread::MultiGzDecoder;

use crate::Error;
use crate::source::Input;

/// A file may expand to so many bytes or values, and so many more for each byte of its own. A signal's noise keeps
/// it from shrinking even tenfold.
const FREE: u64 = 1 << 26;
const MOST_EXPANSION: u64 = 200;

pub(crate) fn check_expansion(unpacked: u64, packed: u64) -> Result<(), Error> {
    match unpacked > packed.saturating_mul(MOST_EXPANSION).saturating_add(FREE) {
        true => Err(Error::Expansion { most: MOST_EXPANSION }),
        false => Ok(()),
    }
}

/// What is in a gzip file of one member or several.
pub(crate) fn gunzip(input: Input) -> Input {
    let counted = BufReader::with_capacity(1 << 16, input.take(u64::MAX));
    Box::new(Gunzip { decoder: MultiGzDecoder::new(counted), unpacked: 0 })
}

struct Gunzip {
    decoder: MultiGzDecoder<BufReader<io::Take<Input>>>,
    unpacked: u64,
}

impl Read for Gunzip {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let count = self
            .decoder
            .read(out)
            .map_err(|cause| io::Error::other(Error::damaged("gzip", cause)))?;
        self.unpacked += count as u64;
        let packed = u64::MAX - self.decoder.get_ref().get_ref().limit();
        check_expansion(self.unpacked, packed).map(|()| count).map_err(io::Error::other)
    }
}
