//! Small files of settings, in TOML.

use std::io::Read;
use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::error::{Result, about, ensure, invalid};
use crate::quantity;

const MAX_BYTES: usize = 1 << 20;

/// A file's content, up to just past the limit.
pub(crate) fn read(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    about(path, || {
        Ok(std::fs::File::open(path)?.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?)
    })?;
    Ok(bytes)
}

pub(crate) fn text(bytes: &[u8]) -> Result<String> {
    ensure!(bytes.len() <= MAX_BYTES, "it may have at most {MAX_BYTES} bytes");
    std::io::read_to_string(encoding_rs_io::DecodeReaderBytes::new(bytes))
        .map_err(|cause| invalid!("save it as UTF-8: {cause}"))
}

/// Parses format version 1. A later one is refused as that, whatever keys it has.
pub(crate) fn parse<T: DeserializeOwned>(text: &str) -> Result<T> {
    #[derive(Deserialize)]
    struct Versioned {
        version: Option<u32>,
    }
    let Versioned { version } = toml::from_str(text).map_err(|cause| invalid!("{cause}"))?;
    ensure!(version.is_none_or(|version| version == 1), "it is for a later version of cordscan");
    toml::from_str(text).map_err(|cause| invalid!("{cause}"))
}

/// A key's value, if it has one. An error names the key.
pub(crate) fn parsed<T>(
    key: &str,
    text: &Option<String>,
    parse: fn(&str) -> Result<T>,
) -> Result<Option<T>> {
    let parse = |text: &String| parse(text).map_err(|cause| invalid!("{key} {text:?}: {cause}"));
    text.as_ref().map(parse).transpose()
}

/// The same for a length.
pub(crate) fn length(key: &str, text: &Option<String>) -> Result<Option<f64>> {
    parsed(key, text, |text| quantity::length(text.trim()))
}
