//! The model file: magic bytes, format version, checksum, then that version's types in bincode.

use std::io::Read;
use std::path::Path;

use super::kind::Model;
use super::v1;
use crate::error::{Result, about, ensure, invalid};
use crate::fingerprint::Fingerprint;
use crate::output::{FileKind, Output, first_bytes};

const MAGIC: &[u8; 8] = b"CORDSCAN";
const HEADER_BYTES: usize = 16;
const VERSION: u32 = 1;
const MAX_BYTES: usize = 1 << 30;

fn config() -> impl bincode::config::Config {
    bincode::config::standard().with_limit::<MAX_BYTES>()
}

impl Model {
    /// A model's file, as an output.
    pub const KIND: FileKind = FileKind { name: "a model", is_own: Self::is_at };

    /// Reads a model of this release or an earlier one.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        about(path, || {
            let (mut file, mut bytes) = (std::fs::File::open(path)?, Vec::new());
            file.by_ref().take(HEADER_BYTES as u64).read_to_end(&mut bytes)?;
            header(&bytes)?;
            file.take(MAX_BYTES as u64).read_to_end(&mut bytes)?;
            Ok(Self { file: Some(Fingerprint::of(path, &bytes[..])?), ..Self::from_bytes(&bytes)? })
        })
    }

    /// Writes its file.
    pub fn save(&self, output: impl Into<Output>) -> Result<()> {
        let bytes = self.to_bytes()?;
        output.into().write(Self::KIND, |file| Ok(file.write_all(&bytes)?))
    }

    /// From the content of a model's file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let (checksum, body) = (header(bytes)?, &bytes[HEADER_BYTES..]);
        ensure!(
            crc32fast::hash(body) == checksum,
            "it is damaged or cut off (wrong checksum); copy it again, or train anew"
        );
        let (stored, _): (v1::File, _) = bincode::serde::decode_from_slice(body, config())
            .map_err(|cause| invalid!("it is damaged: {cause}"))?;
        let model = Self::try_from(stored)?;
        model.check().map(|()| model)
    }

    /// The content of its file.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        self.check()?;
        let body = bincode::serde::encode_to_vec(v1::File::from(self), config())
            .map_err(|cause| invalid!("the model can't be stored: {cause}"))?;
        ensure!(body.len() <= MAX_BYTES, "a model may have at most {MAX_BYTES} bytes");
        Ok([&MAGIC[..], &VERSION.to_le_bytes(), &crc32fast::hash(&body).to_le_bytes(), &body]
            .concat())
    }

    pub(crate) fn is_at(path: &Path) -> bool {
        first_bytes(path, MAGIC.len()) == MAGIC
    }
}

/// Checks the magic bytes and the version, and returns the checksum.
fn header(bytes: &[u8]) -> Result<u32> {
    let words = bytes.strip_prefix(MAGIC).and_then(|rest| rest.as_chunks::<4>().0.first_chunk());
    let words: &[_; 2] =
        words.ok_or_else(|| invalid!("it is not a cordscan model, or is cut off"))?;
    let [version, checksum] = words.map(u32::from_le_bytes);
    ensure!(
        version == VERSION,
        "it has format version {version}, and this cordscan reads version {VERSION}; upgrade cordscan"
    );
    Ok(checksum)
}
