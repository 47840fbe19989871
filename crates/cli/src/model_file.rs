//! The model file: magic bytes, format version, checksum, then the model in bincode.
//!
//! The body's layout follows the serialised types of every crate. To change one of those, raise the
//! version and keep reading the old ones: `tests/fixtures` holds a file of each kind and version.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use cordscan_core::{Classifier, Matrix};
use cordscan_inspect::{EventClassifier, Model};
use cordscan_io::Schema;
use serde::{Deserialize, Serialize};

use crate::output;

const MAGIC: &[u8; 8] = b"CORDSCAN";
const VERSION: u32 = 1;
const MAX_BYTES: usize = 1 << 30;

#[derive(Serialize, Deserialize)]
pub struct ModelFile {
    /// The program and version that wrote it.
    pub made_by: String,
    /// The names of the files that it was trained on.
    pub sources: Vec<String>,
    /// Each class and its number of examples.
    pub examples: Vec<(String, usize)>,
    pub kind: Kind,
}

#[derive(Serialize, Deserialize)]
pub enum Kind {
    Recordings { channels: Vec<String>, model: Box<Model> },
    Table { target: String, schema: Schema, classifier: Box<EventClassifier> },
}

fn config() -> impl bincode::config::Config {
    bincode::config::standard().with_limit::<MAX_BYTES>()
}

impl ModelFile {
    pub fn new(sources: Vec<String>, examples: &cordscan_core::Dataset, kind: Kind) -> Self {
        let counts = examples
            .classes()
            .iter()
            .cloned()
            .zip(examples.rows_by_class().iter().map(Vec::len))
            .collect();
        Self {
            made_by: concat!("cordscan ", env!("CARGO_PKG_VERSION")).into(),
            sources,
            examples: counts,
            kind,
        }
    }

    pub fn save(&self, path: &Path) -> Result<()> {
        let body = bincode::serde::encode_to_vec(self, config())?;
        let header =
            [&MAGIC[..], &VERSION.to_le_bytes(), &crc32fast::hash(&body).to_le_bytes()].concat();
        output::write_file(path, |file| Ok(file.write_all(&[header, body].concat())?))
    }

    pub fn is_at(path: &Path) -> bool {
        let mut start = [0; 8];
        path.is_file()
            && std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
            && start == *MAGIC
    }

    pub fn load(path: &Path) -> Result<Self> {
        let read = || {
            let (mut file, mut header, mut body) =
                (std::fs::File::open(path)?, Vec::new(), Vec::new());
            file.by_ref().take(16).read_to_end(&mut header)?;
            let Some(([version, checksum], _)) = header
                .strip_prefix(MAGIC)
                .and_then(|rest| rest.as_chunks::<4>().0.split_first_chunk())
            else {
                bail!("it is not a cordscan model, or is cut off");
            };
            let version = u32::from_le_bytes(*version);
            ensure!(
                version == VERSION,
                "it has format version {version}, and this cordscan reads version {VERSION}; upgrade cordscan"
            );
            file.take(MAX_BYTES as u64).read_to_end(&mut body)?;
            ensure!(
                crc32fast::hash(&body).to_le_bytes() == *checksum,
                "it is damaged or cut off (wrong checksum); copy it again, or train anew"
            );
            let (model, _): (Self, _) =
                bincode::serde::decode_from_slice(&body, config()).context("it is damaged")?;
            model.check().map(|()| model)
        };
        read().with_context(|| path.display().to_string())
    }

    fn check(&self) -> Result<()> {
        match &self.kind {
            Kind::Recordings { channels, model } => {
                ensure!(
                    channels.len() == model.channels(),
                    "it is damaged: its channels don't match"
                );
                Ok(model.check()?)
            }
            Kind::Table { schema, classifier, .. } => Ok(classifier
                .predict_indices(&Matrix::new(schema.width(), Vec::new())?)
                .map(drop)?),
        }
    }
}
