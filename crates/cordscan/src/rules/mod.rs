//! Discard limits as a file, and a run's verdicts on them.

mod resolve;
mod v1;
mod verdict;

use std::io::Read;
use std::path::{Path, PathBuf};

pub(crate) use self::resolve::Named;
pub use self::verdict::{ReviewRecord, Verdict};
use crate::error::{Result, about, ensure, invalid};
use crate::fingerprint::Fingerprint;

const MAX_BYTES: usize = 1 << 20;

/// Your discard limits.
///
/// ```
/// let text = r#"
///     [[rule]]
///     name = "Findings close together"
///     window = "10m"
///     quantity = "findings"
///     comparison = ">="
///     limit = 5
///     citation = "Site procedure 4.2"
/// "#;
/// let rules = cordscan::Rules::from_bytes("limits.toml", text.as_bytes())?;
/// # Ok::<(), cordscan::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Rules {
    path: PathBuf,
    pub(crate) file: Fingerprint,
    written: v1::Written,
}

impl Rules {
    /// Reads a rules file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let (path, mut bytes) = (path.as_ref(), Vec::new());
        about(path, || {
            Ok(std::fs::File::open(path)?.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?)
        })?;
        Self::from_bytes(path, &bytes)
    }

    /// From the content of a rules file. Errors and reports call it `name`.
    pub fn from_bytes(name: impl AsRef<Path>, bytes: &[u8]) -> Result<Self> {
        let path = name.as_ref();
        about(path, || {
            ensure!(bytes.len() <= MAX_BYTES, "a rules file may have at most {MAX_BYTES} bytes");
            let text = std::io::read_to_string(encoding_rs_io::DecodeReaderBytes::new(bytes))
                .map_err(|cause| invalid!("save it as UTF-8: {cause}"))?;
            let written: v1::Written =
                toml::from_str(&text).map_err(|cause| invalid!("{cause}"))?;
            ensure!(
                written.version.is_none_or(|version| version == 1),
                "it is for a later version of cordscan"
            );
            ensure!(!written.rule.is_empty(), "it has no [[rule]]");
            Ok(Self { path: path.to_owned(), file: Fingerprint::of(path, bytes)?, written })
        })
    }

    /// `classes` are the model's; none without one. `diameter_m` is the rope's, if it is known.
    pub(crate) fn resolve(
        &self,
        classes: &[String],
        diameter_m: Option<f64>,
    ) -> Result<Vec<Named>> {
        let resolve = |rule: &v1::WrittenRule| {
            let resolved = self.written.resolve(rule, classes, diameter_m);
            resolved.map_err(|cause| invalid!("rule {:?}: {cause}", rule.name))
        };
        about(&self.path, || self.written.rule.iter().map(resolve).collect())
    }
}
