//! Why a file can't be read.

/// Why a file can't be read. The caller adds the file's name.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant and fields")]
pub enum Error {
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("it has no data")]
    Empty,
    #[error("it is not a whole, valid {format} file: {cause}")]
    Damaged { format: &'static str, cause: String },
    #[error("{what} can't be read; {instead}")]
    Unsupported { what: String, instead: &'static str },
    #[error("{question}; say which with {flag}")]
    Ambiguous { question: String, flag: &'static str },
    #[error("line {line}, column {column:?}: {cause}")]
    Cell { line: u64, column: String, cause: String },
    #[error(
        "line {line} has {found} cells, but there are {expected} columns; check the separator (--separator)"
    )]
    Width { line: u64, expected: usize, found: usize },
    #[error("it has no {kind} {name:?}; it has {}", .known.join(", "))]
    NoSuch { kind: &'static str, name: String, known: Vec<String> },
    #[error("it has more than {limit} {what}, which is the most that can be read")]
    Limit { what: &'static str, limit: usize },
    #[error("it expands to over {most} times its size, as no recording does; unpack it first")]
    Expansion { most: u64 },
    #[error("{0}")]
    Unusable(String),
}

impl Error {
    pub(crate) fn damaged(format: &'static str, cause: impl ToString) -> Self {
        Self::Damaged { format, cause: cause.to_string() }
    }

    pub(crate) fn unsupported(what: impl ToString, instead: &'static str) -> Self {
        Self::Unsupported { what: what.to_string(), instead }
    }

    pub(crate) fn no_such(
        kind: &'static str,
        name: &str,
        known: impl Iterator<Item: ToString>,
    ) -> Self {
        Self::NoSuch {
            kind,
            name: name.to_owned(),
            known: known.take(40).map(|name| format!("{:?}", name.to_string())).collect(),
        }
    }

    pub(crate) fn check_limit(what: &'static str, found: u64, limit: usize) -> Result<(), Self> {
        if found > limit as u64 { Err(Self::Limit { what, limit }) } else { Ok(()) }
    }
}
