//! Where a recording came from.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use cordscan_inspect::{self as chain, Axis};
use cordscan_io::Array;
use serde::Serialize;

use crate::error::{Result, about};
use crate::fingerprint::{Fingerprint, file_name};

/// Where a recording came from, and how it was read.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Origin {
    /// Its file, or the name that it was given.
    pub path: PathBuf,
    /// Whether it is a file, which can be read again.
    pub is_file: bool,
    /// Whether it was simulated, not measured.
    pub simulated: bool,
    /// Where or when its rows were taken.
    pub axis: Axis,
    /// How it is read, in words.
    pub notes: Vec<String>,
    #[serde(skip)]
    pub(super) array: Option<Array>,
    #[serde(skip)]
    pub(super) sha256: Arc<OnceLock<String>>,
}

impl Origin {
    /// That of its file or of its array's values, which are read for it once; `None` for any other source.
    pub(crate) fn sha256(&self) -> Result<Option<String>> {
        if self.sha256.get().is_none() {
            let found = about(&self.path, || {
                Ok(Some(match &self.array {
                    Some(array) => Fingerprint::of_values(&self.path, array.pieces())?,
                    None if self.is_file => {
                        Fingerprint::of(&self.path, std::fs::File::open(&self.path)?)?
                    }
                    None => return Ok(None),
                }))
            })?;
            found.into_iter().for_each(|it| _ = self.sha256.set(it.sha256));
        }
        Ok(self.sha256.get().cloned())
    }

    /// The file's name, without its folder.
    pub fn name(&self) -> String {
        file_name(&self.path)
    }

    /// The short name of what its places are measured in.
    pub fn unit(&self) -> &'static str {
        match self.axis.unit() {
            chain::Unit::Samples => "sample",
            chain::Unit::Seconds => "s",
            chain::Unit::Metres => "m",
        }
    }
}
