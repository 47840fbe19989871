//! The model file: magic bytes, format version, checksum, then that version's types in bincode.

use std::io::Read;
use std::path::Path;

use bincode::serde::{decode_from_slice, encode_to_vec};
use serde::de::DeserializeOwned;

use super::kind::Model;
use super::libsvm::starts_as_libsvm;
use super::v1::{self, Classifier};
use super::{v2, v3};
use crate::error::{Result, about, ensure, invalid};
use crate::fingerprint::Fingerprint;
use crate::output::{FileKind, Output, first_bytes};

const MAGIC: &[u8; 8] = b"CORDSCAN";
const HEADER_BYTES: usize = 16;
const LATEST: u32 = 3;
const MAX_BYTES: usize = 1 << 30;

fn config() -> impl bincode::config::Config {
    bincode::config::standard().with_limit::<MAX_BYTES>()
}

impl Model {
    /// A model's file, as an output.
    pub const KIND: FileKind = FileKind { name: "a model", is_own: Self::is_at };

    /// Reads a model of this release or an earlier one, or one of LIBSVM's.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        about(path, || {
            let (mut file, mut bytes) = (std::fs::File::open(path)?, Vec::new());
            file.by_ref().take(HEADER_BYTES as u64).read_to_end(&mut bytes)?;
            let is_libsvm = starts_as_libsvm(&bytes);
            if !is_libsvm {
                header(&bytes)?;
            }
            file.take(MAX_BYTES as u64).read_to_end(&mut bytes)?;
            let model = match is_libsvm {
                true => Self::from_libsvm(&String::from_utf8_lossy(&bytes))?,
                false => Self::from_bytes(&bytes)?,
            };
            Ok(Self { file: Some(Fingerprint::of(path, &bytes[..])?), ..model })
        })
    }

    /// Writes its file.
    pub fn save(&self, output: impl Into<Output>) -> Result<()> {
        let bytes = self.to_bytes()?;
        output.into().save(Self::KIND, &bytes)
    }

    /// From the content of a model's file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let ((version, checksum), body) = (header(bytes)?, &bytes[HEADER_BYTES..]);
        ensure!(
            crc32fast::hash(body) == checksum,
            "it is damaged or cut off (wrong checksum); copy it again, or train anew"
        );
        let model = match version {
            1 => Self::try_from(decode::<v1::File<Classifier>>(body)?)?,
            2 => Self::try_from(decode::<v2::File<Classifier>>(body)?)?,
            _ => Self::try_from(decode::<v3::File>(body)?)?,
        };
        model.check().map(|()| model)
    }

    /// The content of its file, in the earliest version that holds all of it.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        self.check()?;
        let (version, body) = if let Some(file) = v2::File::<Classifier>::of(self) {
            (2_u32, encode_to_vec(file, config()))
        } else if let Some(file) = v1::File::<Classifier>::of(self) {
            (1, encode_to_vec(file, config()))
        } else {
            let file = v3::File::of(self)
                .ok_or_else(|| invalid!("a model of LIBSVM's stays in its own file"))?;
            (3, encode_to_vec(file, config()))
        };
        let body = body.map_err(|cause| invalid!("the model can't be stored: {cause}"))?;
        ensure!(body.len() <= MAX_BYTES, "a model may have at most {MAX_BYTES} bytes");
        Ok([&MAGIC[..], &version.to_le_bytes(), &crc32fast::hash(&body).to_le_bytes(), &body]
            .concat())
    }

    pub(crate) fn is_at(path: &Path) -> bool {
        first_bytes(path, MAGIC.len()) == MAGIC
    }
}

fn decode<T: DeserializeOwned>(body: &[u8]) -> Result<T> {
    Ok(decode_from_slice(body, config()).map_err(|cause| invalid!("it is damaged: {cause}"))?.0)
}

/// Checks the magic bytes and the version, and returns that and the checksum.
fn header(bytes: &[u8]) -> Result<(u32, u32)> {
    let words = bytes.strip_prefix(MAGIC).and_then(|rest| rest.as_chunks::<4>().0.first_chunk());
    let words: &[_; 2] =
        words.ok_or_else(|| invalid!("it is not a cordscan model, or is cut off"))?;
    let [version, checksum] = words.map(u32::from_le_bytes);
    ensure!(
        (1..=LATEST).contains(&version),
        "it has format version {version}, and this cordscan reads up to version {LATEST}; upgrade cordscan"
    );
    Ok((version, checksum))
}
