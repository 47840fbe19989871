//! What can be wrong with a signal or a setting.

use crate::scan::places;

/// What can be wrong with a signal or a setting.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant and fields")]
pub enum Error {
    #[error("the signal has no samples")]
    Empty,
    #[error("sample {index} is NaN, infinite or beyond ±1e30")]
    NotFinite { index: usize },
    #[error("expected {expected} {what}, found {found}")]
    Length { what: &'static str, expected: usize, found: usize },
    #[error(
        "there is no wavelet {0:?}; there are haar, db1 to db10, sym2 to sym10 and coif1 to coif5"
    )]
    Wavelet(String),
    #[error(
        "level {level} is too deep for {samples} samples: it needs 2^level, and 16 is the most"
    )]
    Level { level: u32, samples: usize },
    #[error("{name} is {value}, but must be {expected}")]
    Parameter { name: &'static str, value: f64, expected: &'static str },
}

/// Whether a sample is a measurement. Instruments write 9.9e37 and the like for "out of range".
pub(crate) fn is_usable(sample: f64) -> bool {
    sample.abs() < 1e30
}

pub(crate) fn check_samples(signal: &[f64]) -> Result<(), Error> {
    match places(signal.len(), |run| signal[run].iter().map(|&sample| !is_usable(sample))).first() {
        Some(&index) => Err(Error::NotFinite { index }),
        None if signal.is_empty() => Err(Error::Empty),
        None => Ok(()),
    }
}

pub(crate) fn check_length(what: &'static str, expected: usize, found: usize) -> Result<(), Error> {
    if expected == found { Ok(()) } else { Err(Error::Length { what, expected, found }) }
}

pub(crate) fn check(
    name: &'static str,
    value: f64,
    allowed: bool,
    expected: &'static str,
) -> Result<(), Error> {
    if allowed && value.is_finite() {
        Ok(())
    } else {
        Err(Error::Parameter { name, value, expected })
    }
}

pub(crate) fn check_positive(name: &'static str, value: f64) -> Result<(), Error> {
    check(name, value, value > 0.0, "finite and above 0")
}
