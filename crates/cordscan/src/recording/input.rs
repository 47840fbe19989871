//! A recording that can be opened as often as a job needs it.

use std::path::PathBuf;

use cordscan_io::Array;

use super::{Reading, Recording};
use crate::error::Result;

/// A recording that isn't open yet. Any path converts into one.
#[derive(Clone, Debug, PartialEq)]
pub struct Input {
    /// Its file, or what to call its array.
    pub path: PathBuf,
    /// Its columns, if they are in memory.
    pub array: Option<Array>,
    /// Whether to mark it as simulated, even if it doesn't say so itself.
    pub simulated: bool,
}

impl<P: Into<PathBuf>> From<P> for Input {
    fn from(path: P) -> Self {
        Self { path: path.into(), array: None, simulated: false }
    }
}

impl Input {
    /// Opens it.
    pub fn open(&self, reading: &Reading) -> Result<Recording> {
        let recording = match &self.array {
            Some(array) => Recording::of_array(&self.path, array.clone(), reading)?,
            None => Recording::open(&self.path, reading)?,
        };
        Ok(if self.simulated { recording.simulated() } else { recording })
    }
}
