//! What can be wrong with data and parameters.

const MAX_CLASSES: usize = 1000;
/// The most values that sparse rows are spread out to: 2 GB.
const MAX_SPREAD_OUT: usize = 1 << 28;

/// Data that can't be used as asked. Rows and columns count from 0.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant and fields")]
pub enum Error {
    #[error("the data has no rows or no features")]
    Empty,
    #[error("row {row} has {found} values, but the first row has {expected}")]
    Ragged { row: usize, expected: usize, found: usize },
    #[error("the value in row {row}, column {column} is NaN or infinite")]
    NotFinite { row: usize, column: usize },
    #[error("row {row} names column {column} twice")]
    Repeated { row: usize, column: usize },
    #[error(
        "{rows} sparse rows of {columns} features are too many for a method that needs dense rows"
    )]
    TooWide { rows: usize, columns: usize },
    #[error("row {row} is too large to compute with: the result overflows")]
    Overflow { row: usize },
    #[error("expected {expected} {what}, found {found}")]
    Length { what: &'static str, expected: usize, found: usize },
    #[error("there is no {what} {index}: the data has {len}")]
    Index { what: &'static str, index: usize, len: usize },
    #[error("every row is of class {class:?}; at least two classes are needed")]
    OneClass { class: String },
    #[error(
        "{found} classes are more than {MAX_CLASSES}; are the labels identifiers or measurements?"
    )]
    TooManyClasses { found: usize },
    #[error("{k} folds need at least {k} {units}, but the data has {found}")]
    TooFewForFolds { k: usize, units: &'static str, found: usize },
    #[error("fewer than two classes can be validated: {classes:?} have too few rows or groups")]
    TooFewToValidate { classes: Vec<String> },
    #[error("R² is undefined, because the true values are all the same")]
    ConstantTarget,
    #[error("the stored model is damaged: {0}")]
    Damaged(&'static str),
    #[error(transparent)]
    Parameter(#[from] OutOfRange),
}

impl Error {
    /// Passes if there are as many of `what` as expected.
    pub fn check_length(what: &'static str, expected: usize, found: usize) -> Result<(), Self> {
        if expected == found { Ok(()) } else { Err(Self::Length { what, expected, found }) }
    }

    /// Passes if there are at most 1,000 classes.
    pub fn check_classes(found: usize) -> Result<(), Self> {
        if found <= MAX_CLASSES { Ok(()) } else { Err(Self::TooManyClasses { found }) }
    }

    /// Passes if every index is below `len`.
    #[inline]
    pub fn check_indices(what: &'static str, indices: &[usize], len: usize) -> Result<(), Self> {
        match indices.iter().find(|&&index| index >= len) {
            Some(&index) => Err(Self::Index { what, index, len }),
            None => Ok(()),
        }
    }

    /// The same error, for values computed from finite ones: what isn't finite overflowed.
    pub(crate) fn computed(self) -> Self {
        match self {
            Self::NotFinite { row, .. } => Self::Overflow { row },
            other => other,
        }
    }

    /// The same error, for rows that began at `first` of a larger set.
    pub(crate) fn counted_from(self, first: usize) -> Self {
        match self {
            Self::Overflow { row } => Self::Overflow { row: first + row },
            other => other,
        }
    }

    /// Passes if so many sparse rows may be written out with their zeros.
    pub fn check_spread_out(rows: usize, columns: usize) -> Result<(), Self> {
        let fits = rows.saturating_mul(columns) <= MAX_SPREAD_OUT;
        if fits { Ok(()) } else { Err(Self::TooWide { rows, columns }) }
    }

    /// Passes if a part of a model that was read back is sound.
    pub fn check_stored(sound: bool, fault: &'static str) -> Result<(), Self> {
        if sound { Ok(()) } else { Err(Self::Damaged(fault)) }
    }
}

/// A parameter outside the range that it may take.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{name} is {value}, but must be {expected}")]
pub struct OutOfRange {
    /// The parameter's field name.
    pub name: &'static str,
    /// The value that it was given.
    pub value: f64,
    /// The allowed values, in words.
    pub expected: String,
}

impl OutOfRange {
    /// Passes if `value` is finite and `allowed` holds.
    #[inline]
    pub fn check(
        name: &'static str,
        value: f64,
        allowed: bool,
        expected: &str,
    ) -> Result<(), Self> {
        if allowed && value.is_finite() {
            Ok(())
        } else {
            Err(Self { name, value, expected: expected.to_owned() })
        }
    }

    /// Passes if `value` is finite and above 0.
    #[inline]
    pub fn check_positive(name: &'static str, value: f64) -> Result<(), Self> {
        Self::check(name, value, value > 0.0, "finite and above 0")
    }

    /// Passes if `value` is finite and at least 0.
    #[inline]
    pub fn check_not_negative(name: &'static str, value: f64) -> Result<(), Self> {
        Self::check(name, value, value >= 0.0, "finite and at least 0")
    }

    /// Passes if `value` is from `least` to `most`.
    pub fn check_count(
        name: &'static str,
        value: usize,
        least: usize,
        most: usize,
    ) -> Result<(), Self> {
        if (least..=most).contains(&value) {
            return Ok(());
        }
        let expected = match most {
            usize::MAX => format!("at least {least}"),
            _ => format!("from {least} to {most}"),
        };
        Err(Self { name, value: value as f64, expected })
    }
}
