//! Files that are written whole or not at all, and never in place of a user's.

use std::fs::File;
use std::io::{self, BufWriter, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::NamedTempFile;

use crate::error::{Error, Result, ensure};

/// Where to write a file. Any path converts into one.
///
/// An existing file is replaced only if it is empty, or an earlier output of the same [`FileKind`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Output {
    /// The file.
    pub path: PathBuf,
    /// Whether to replace any other file too.
    pub force: bool,
}

/// A kind of output, such as [`Report::KIND`](crate::Report::KIND).
#[derive(Clone, Copy, Debug)]
pub struct FileKind {
    /// With its article.
    pub(crate) name: &'static str,
    /// Whether an existing file is of this kind, and holds nobody's work.
    pub(crate) is_own: fn(&Path) -> bool,
}

impl FileKind {
    /// For a file that is never an earlier output.
    pub const OTHER: Self = Self { name: "a file", is_own: |_| false };
}

/// The outputs of one job, checked before it starts.
#[derive(Clone, Debug)]
pub struct Outputs {
    inputs: Vec<PathBuf>,
    force: bool,
    claimed: Vec<PathBuf>,
}

impl Outputs {
    /// The job's `inputs` are never replaced, even by `force`.
    pub fn new(inputs: impl IntoIterator<Item: AsRef<Path>>, force: bool) -> Self {
        let inputs = inputs.into_iter().map(|path| path.as_ref().to_owned()).collect();
        Self { inputs, force, claimed: Vec::new() }
    }

    /// Refuses an output that is an input or another output, would replace a user's file, or can't
    /// be written.
    pub fn claim(&mut self, path: &Path, kind: FileKind) -> Result<Output> {
        let name = path.display();
        // A register may not have been made yet.
        let is_input = |input| {
            same_file::is_same_file(input, path).unwrap_or_else(|_| {
                Output::from(input)
                    .target()
                    .is_ok_and(|it| Output::from(path).target().is_ok_and(|own| own == it))
            })
        };
        ensure!(
            !self.inputs.iter().any(is_input),
            "{name} is an input, and won't be overwritten; choose another name"
        );
        let output = Output { path: path.to_owned(), force: self.force };
        let target = output.target()?;
        ensure!(!self.claimed.contains(&target), "two outputs are both called {name}");
        output.check_replaceable(kind)?;
        if !output.is_stream() {
            Unfinished::beside(&target).map_err(|cause| output.failed(cause))?;
        }
        self.claimed.push(target);
        Ok(output)
    }
}

impl<P: AsRef<Path>> From<P> for Output {
    fn from(path: P) -> Self {
        Self { path: path.as_ref().to_owned(), force: false }
    }
}

impl Output {
    /// Writes content of this kind that you have kept, such as a [report's HTML](crate::Report::html).
    pub fn save(&self, kind: FileKind, content: &[u8]) -> Result<()> {
        self.write(kind, |file| Ok(file.write_all(content)?))
    }

    /// Has `fill` write a temporary file, which then takes this one's place.
    pub fn write<T>(
        &self,
        kind: FileKind,
        fill: impl FnOnce(&mut dyn Write) -> Result<T>,
    ) -> Result<T> {
        let failed = |cause| self.failed(cause);
        let fill_and_flush = |file: &File| {
            let mut writer = BufWriter::new(file);
            let result = fill(&mut writer).map_err(|error| match error {
                Error::Io(cause) => failed(cause),
                other => other,
            })?;
            writer.flush().map(|()| result).map_err(failed)
        };
        let target = self.target()?;
        if self.is_stream() {
            return fill_and_flush(&File::create(&self.path).map_err(failed)?);
        }
        self.check_replaceable(kind)?;
        let temporary = Unfinished::beside(&target).map_err(failed)?;
        let result = fill_and_flush(temporary.file.as_file())?;
        // A long job leaves time for a file to appear.
        self.check_replaceable(kind)?;
        temporary.replace(&target).map(|()| result).map_err(failed)
    }

    /// The file's whole path, past any link.
    fn target(&self) -> Result<PathBuf> {
        let (path, name) = (&self.path, self.path.display());
        let ends_like_a_folder = path.to_string_lossy().ends_with(std::path::is_separator);
        ensure!(!path.is_dir() && !ends_like_a_folder, "{name} is a folder");
        let folder = path.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."));
        let in_folder = || Some(folder.canonicalize().ok()?.join(path.file_name()?));
        let whole = path.canonicalize().ok().or_else(in_folder);
        Ok(whole.ok_or_else(|| {
            io::Error::new(ErrorKind::NotFound, format!("there is no folder for {name}"))
        })?)
    }

    /// A device or a pipe is written to, not replaced.
    fn is_stream(&self) -> bool {
        self.path.exists() && !self.path.is_file()
    }

    fn check_replaceable(&self, kind: FileKind) -> Result<()> {
        let existing = match self.path.metadata() {
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(()),
            existing => existing.map_err(|cause| self.failed(cause))?,
        };
        if self.force || !existing.is_file() {
            Ok(())
        } else if existing.len() > 0 && !(kind.is_own)(&self.path) {
            Err(Error::WouldReplace { path: self.path.clone(), kind: kind.name })
        } else if existing.permissions().readonly() {
            Err(self.failed(io::Error::new(ErrorKind::PermissionDenied, "it is read-only")))
        } else {
            Ok(())
        }
    }

    fn failed(&self, cause: io::Error) -> Error {
        Error::Write { path: self.path.clone(), cause }
    }
}

/// Up to `count` bytes from a file's start; none if it isn't a file that can be read.
pub(crate) fn first_bytes(path: &Path, count: usize) -> Vec<u8> {
    let mut start = Vec::new();
    if path.is_file() {
        let _ = File::open(path).and_then(|file| file.take(count as u64).read_to_end(&mut start));
    }
    start
}

/// Removes the temporary files of the outputs that are being written. Call it only as a signal ends the
/// program: from then on, whatever writes an output waits.
pub fn discard_unfinished() {
    let paths = unfinished();
    paths.iter().for_each(|path| drop(std::fs::remove_file(path)));
    std::mem::forget(paths);
}

fn unfinished() -> MutexGuard<'static, Vec<PathBuf>> {
    static PATHS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
    PATHS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A temporary file, which [`discard_unfinished`] knows of while it lasts.
struct Unfinished {
    file: NamedTempFile,
    _listing: Listing,
}

struct Listing(PathBuf);

impl Drop for Listing {
    fn drop(&mut self) {
        unfinished().retain(|path| *path != self.0);
    }
}

impl Unfinished {
    fn beside(target: &Path) -> io::Result<Self> {
        let mut paths = unfinished();
        let file = tempfile::Builder::new()
            .prefix(".cordscan-")
            .make_in(target.parent().unwrap_or(target), |path| File::create_new(path))?;
        paths.push(file.path().to_owned());
        Ok(Self { _listing: Listing(file.path().to_owned()), file })
    }

    fn replace(self, target: &Path) -> io::Result<()> {
        if let Ok(old) = target.metadata() {
            self.file.as_file().set_permissions(old.permissions())?;
        }
        self.file.as_file().sync_all()?;
        Ok(self.file.persist(target).map(drop)?)
    }
}
