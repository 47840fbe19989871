//! Why a job can't be done.

use std::path::{Path, PathBuf};

/// Why a job can't be done. Its message is complete, and says what to do.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant and fields")]
pub enum Error {
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error(transparent)]
    Read(#[from] cordscan_io::Error),
    #[error(transparent)]
    Inspect(#[from] cordscan_inspect::Error),
    #[error(transparent)]
    Data(#[from] cordscan_core::Error),
    #[error(transparent)]
    Svm(#[from] cordscan_multiclass::Error),
    #[error(transparent)]
    Elm(#[from] cordscan_elm::Error),
    #[error(transparent)]
    Simulation(#[from] cordscan_sim::Error),
    /// A setting or a file's content that can't be used.
    #[error("{0}")]
    Invalid(String),
    #[error("{} exists, and isn't {kind} as cordscan wrote it; choose another name, or replace it with --force", path.display())]
    WouldReplace { path: PathBuf, kind: &'static str },
    #[error("can't write {}: {cause}", path.display())]
    Write { path: PathBuf, cause: std::io::Error },
    #[error("{}: {cause}", path.display())]
    InFile { path: PathBuf, cause: Box<Self> },
}

impl Error {
    /// Whether it is only that nobody reads what was being written.
    pub fn is_closed_pipe(&self) -> bool {
        match self {
            Self::Io(cause) | Self::Write { cause, .. } => {
                cause.kind() == std::io::ErrorKind::BrokenPipe
            }
            Self::InFile { cause, .. } => cause.is_closed_pipe(),
            _ => false,
        }
    }

    pub(crate) fn in_file(self, path: &Path) -> Self {
        Self::InFile { path: path.to_owned(), cause: Box::new(self) }
    }
}

impl From<csv::Error> for Error {
    fn from(error: csv::Error) -> Self {
        match error.kind() {
            csv::ErrorKind::Io(cause) => std::io::Error::new(cause.kind(), error).into(),
            _ => Self::Invalid(error.to_string()),
        }
    }
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

/// Does `work`, and says which file an error is about.
pub(crate) fn about<T>(path: &Path, work: impl FnOnce() -> Result<T>) -> Result<T> {
    work().map_err(|error| error.in_file(path))
}

/// Says what to do about runs that don't line up.
pub(crate) fn unmatched(error: cordscan_inspect::Error, looped: bool) -> Error {
    use cordscan_inspect::Error::{Ambiguous, NoMatch};
    let advice = match error {
        NoMatch { .. } => "If they are of one asset, say how they line up with --offset",
        Ambiguous(_) if looped => "Choose with --offset (and --reversed)",
        Ambiguous(_) => {
            "Choose with --offset (and --reversed) or, if the asset is a loop, give --loop"
        }
        other => return other.into(),
    };
    Error::Invalid(format!("{error}. {advice}"))
}

/// An [`Error::Invalid`] with this message.
macro_rules! invalid {
    ($($message:tt)*) => { $crate::Error::Invalid(format!($($message)*)) };
}

/// Returns one, unless the condition holds.
macro_rules! ensure {
    ($holds:expr, $($message:tt)*) => {
        if !$holds {
            return Err($crate::error::invalid!($($message)*));
        }
    };
}

pub(crate) use {ensure, invalid};
