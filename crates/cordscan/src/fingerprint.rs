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
        let sha256 = hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect();
        Ok(Self { name: file_name(path), sha256 })
    }
}

pub(crate) fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
