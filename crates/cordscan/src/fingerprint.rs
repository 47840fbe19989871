//! Says which file a result rests on.

use std::io::{self, Read};
use std::path::Path;

use sha2::{Digest, Sha256};

/// A file's name, and the SHA-256 of its content.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Fingerprint {
    pub name: String,
    pub sha256: String,
}

impl Fingerprint {
    pub fn of(path: &Path, mut content: impl Read) -> io::Result<Self> {
        let (mut hasher, mut buffer) = (Sha256::new(), vec![0; 1 << 16]);
        while let read @ 1.. = content.read(&mut buffer)? {
            hasher.update(&buffer[..read]);
        }
        Ok(Self::finish(path, hasher))
    }

    /// That of numbers, as little-endian doubles.
    pub fn of_values(
        name: &Path,
        pieces: impl Iterator<Item = io::Result<Vec<f64>>>,
    ) -> io::Result<Self> {
        let mut hasher = Sha256::new();
        for piece in pieces {
            hasher.update(Vec::from_iter(piece?.into_iter().map(f64::to_le_bytes)).as_flattened());
        }
        Ok(Self::finish(name, hasher))
    }

    fn finish(path: &Path, hasher: Sha256) -> Self {
        let sha256 = hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect();
        Self { name: file_name(path), sha256 }
    }
}

pub(crate) fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
