//! Discard limits as a file, and a run's verdicts on them.

mod resolve;
mod v1;
mod verdict;

use std::path::{Path, PathBuf};

pub(crate) use self::resolve::{Known, Named};
pub use self::verdict::{ReviewRecord, Verdict};
use crate::error::{Result, about, ensure, invalid};
use crate::fingerprint::Fingerprint;
use crate::toml_file;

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
        Self::from_bytes(&path, &toml_file::read(path.as_ref())?)
    }

    /// From the content of a rules file. Errors and reports call it `name`.
    pub fn from_bytes(name: impl AsRef<Path>, bytes: &[u8]) -> Result<Self> {
        let path = name.as_ref();
        about(path, || {
            let written: v1::Written = toml_file::parse(&toml_file::text(bytes)?)?;
            ensure!(!written.rule.is_empty(), "it has no [[rule]]");
            Ok(Self { path: path.to_owned(), file: Fingerprint::of(path, bytes)?, written })
        })
    }

    /// `classes` are the model's; none without one.
    pub(crate) fn resolve(&self, classes: &[String], known: Known) -> Result<Vec<Named>> {
        about(&self.path, || {
            let known = self.written.with(known)?;
            let resolve = |rule: &v1::WrittenRule| {
                let resolved = self.written.resolve(rule, classes, known);
                resolved.map_err(|cause| invalid!("rule {:?}: {cause}", rule.name))
            };
            self.written.rule.iter().map(resolve).collect()
        })
    }
}
