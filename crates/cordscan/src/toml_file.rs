//! Small files of settings, in TOML.

use std::io::Read;
use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::error::{Result, about, ensure, invalid};

const MAX_BYTES: usize = 1 << 20;

/// A file's content, up to just past the limit.
pub(crate) fn read(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    about(path, || {
        Ok(std::fs::File::open(path)?.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?)
    })?;
    Ok(bytes)
}

/// Parses format version 1. A later one is refused as that, whatever keys it has.
pub(crate) fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    #[derive(Deserialize)]
    struct Versioned {
        version: Option<u32>,
    }
    ensure!(bytes.len() <= MAX_BYTES, "it may have at most {MAX_BYTES} bytes");
    let text = std::io::read_to_string(encoding_rs_io::DecodeReaderBytes::new(bytes))
        .map_err(|cause| invalid!("save it as UTF-8: {cause}"))?;
    let Versioned { version } = toml::from_str(&text).map_err(|cause| invalid!("{cause}"))?;
    ensure!(version.is_none_or(|version| version == 1), "it is for a later version of cordscan");
    toml::from_str(&text).map_err(|cause| invalid!("{cause}"))
}
