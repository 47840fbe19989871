//! NumPy's NPZ: an archive of NPY files.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;

use flate2::CrcReader;
use flate2::bufread::DeflateDecoder;
use zip::{CompressionMethod, ZipArchive};

use super::arrays::{Array, MAX_ARRAYS, Open, in_memory, side_by_side};
use super::interleaved;
use super::npy::Header;
use super::shared::SharedFile;
use crate::Error;
use crate::source::{Column, Input, Source};

/// Of an array that is stored channel after channel, and so is read into memory.
const MAX_BYTES: usize = 1 << 31;

fn damaged(cause: impl ToString) -> Error {
    Error::damaged("NPZ", cause)
}

pub(crate) fn open(path: &Path, part: Option<&str>) -> Result<Source, Error> {
    let (file, mut arrays) = (SharedFile::open(path)?, Vec::new());
    let mut archive = ZipArchive::new(BufReader::new(File::open(path)?)).map_err(damaged)?;
    Error::check_limit("arrays", archive.len() as u64, MAX_ARRAYS)?;
    for index in 0..archive.len() {
        let own = archive.by_index_raw(index).map_err(damaged)?;
        let name = own.name().map_err(damaged)?.trim_end_matches(".npy").to_owned();
        let entry = Entry {
            start: file.at(own.data_start().ok_or_else(|| damaged("an array can't be found"))?),
            packed: Some(own.compressed_size())
                .filter(|_| own.compression() != CompressionMethod::Stored),
            size: own.size(),
            checksum: own.crc32(),
        };
        let header = Header::read(&mut entry.content())?;
        let (layout, shape) = (header.layout().unwrap_or_default(), header.shape);
        let open = header.sample.ok_or(format!("of type {}", header.name)).map(|stored| -> Open {
            Box::new(move || {
                let ((_, columns, by_rows), mut content, mut bytes) =
                    (layout, entry.content(), Vec::new());
                Header::read(&mut content)?;
                if by_rows {
                    return Ok(interleaved("NPZ", content, stored.0, stored.1, columns as usize));
                }
                Error::check_limit(
                    "bytes in an array of channels × samples",
                    entry.size,
                    MAX_BYTES,
                )?;
                crate::packed::check_expansion(entry.size, entry.packed.unwrap_or(entry.size))?;
                content.read_to_end(&mut bytes)?;
                Ok(in_memory(bytes, stored, columns as usize, false))
            })
        });
        arrays.extend((!header.is_text).then(|| Array {
            column: Column::named(name),
            shape,
            open,
        }));
    }
    side_by_side(
        vec!["NPZ, with samples along the longer side".to_owned()],
        arrays,
        part,
        file.length,
    )
}

/// One file in the archive. Several are read in turn, which the archive's own reader doesn't allow.
struct Entry {
    start: SharedFile,
    /// Its size in the archive, if it is compressed; and its own.
    packed: Option<u64>,
    size: u64,
    checksum: u32,
}

impl Entry {
    fn content(&self) -> Input {
        let stored = BufReader::new(self.start.clone().take(self.packed.unwrap_or(self.size)));
        let content: Input = if self.packed.is_some() {
            Box::new(DeflateDecoder::new(stored))
        } else {
            Box::new(stored)
        };
        Box::new(Checked {
            content: CrcReader::new(content.take(self.size)),
            checksum: self.checksum,
        })
    }
}

/// Fails with its last bytes, if its checksum is wrong.
struct Checked {
    content: CrcReader<io::Take<Input>>,
    checksum: u32,
}

impl Read for Checked {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let count = self.content.read(out)?;
        match self.content.get_ref().limit() == 0 && self.content.crc().sum() != self.checksum {
            true => Err(io::Error::other(damaged("an array's checksum is wrong"))),
            false => Ok(count),
        }
    }
}
