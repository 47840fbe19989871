//! What one column's cells are like, and their values.

use std::collections::HashSet;

use super::number::{Notation, is_no_reading, is_number_like, parse};
use super::row::Row;
use super::stamp;

/// A name or a unit in a cell has at most so many bytes.
const LONGEST_AFFIX: usize = 32;

/// Whether most cells differ, and have a number with a fraction among their other text.
fn hold_readings(cells: &[&[u8]]) -> bool {
    let has_a_fraction = |cell: &&&[u8]| {
        cell.windows(3).filter(|it| matches!(it, [b'0'..=b'9', b'.', b'0'..=b'9'])).count() == 1
    };
    cells.len() > 8
        && 2 * HashSet::<_>::from_iter(cells.iter().filter(has_a_fraction)).len() > cells.len()
}

/// The form of most of a column's cells.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Form {
    /// With the same `name:` before each, and the same unit after it; or with neither.
    Numbers { before: Vec<u8>, after: Vec<u8> },
    /// Dates with times, or times of day.
    Stamps,
    /// No cell holds a number.
    Text,
}

impl Form {
    pub const PLAIN: Self = Self::Numbers { before: Vec::new(), after: Vec::new() };

    pub fn of<'a>(cells: impl Iterator<Item = &'a [u8]>) -> Self {
        let cells = Vec::from_iter(cells.filter(|cell| !is_no_reading(cell)));
        let is_usual =
            |form: &Self| 2 * cells.iter().filter(|cell| form.holds(cell)).count() > cells.len();
        // From a few cells, as one may be a slip or a comment.
        let some = cells.iter().step_by(cells.len() / 8 + 1);
        match some.filter_map(|cell| Self::of_one(cell)).find(is_usual) {
            Some(form) => form,
            // Numbers in a form that we don't read, such as (1.5), must be refused and not left out.
            None if cells.is_empty() || cells.iter().any(|cell| is_number_like(cell)) => {
                Self::PLAIN
            }
            None if hold_readings(&cells) => Self::PLAIN,
            None => Self::Text,
        }
    }

    /// `None` for text.
    pub fn of_one(cell: &[u8]) -> Option<Self> {
        if parse(cell, None).is_some() {
            return Some(Self::PLAIN);
        } else if stamp::seconds(cell).is_some() {
            return Some(Self::Stamps);
        }
        let named = cell.iter().position(|byte| b":=".contains(byte));
        let (before, rest) =
            cell.split_at(named.filter(|_| cell[0].is_ascii_alphabetic()).map_or(0, |at| at + 1));
        let (number, after) = rest.split_at(rest.iter().rposition(u8::is_ascii_digit)? + 1);
        let after = after.trim_ascii();
        let is_affix = |text: &[u8]| {
            text.len() <= LONGEST_AFFIX && !text.iter().any(|byte| b",;|\t()".contains(byte))
        };
        let is_unit = is_affix(after) && !after.contains(&b' ') && !after.starts_with(b"-");
        (is_affix(before) && is_unit && parse(number, None).is_some())
            .then(|| Self::Numbers { before: before.to_vec(), after: after.to_vec() })
    }

    /// The part of a cell that should be a number.
    pub fn number<'a>(&self, cell: &'a [u8]) -> Option<&'a [u8]> {
        let Self::Numbers { before, after } = self else { return None };
        let rest = cell.strip_prefix(&before[..])?;
        Some(rest.strip_suffix(&after[..]).unwrap_or(rest).trim_ascii())
    }

    /// Whether a cell has a value in just this form, in any notation.
    pub fn holds(&self, cell: &[u8]) -> bool {
        self.value(cell, Notation::default()).is_some()
            && !matches!(self, Self::Numbers { after, .. } if !cell.ends_with(after))
    }

    #[inline]
    pub fn value(&self, cell: &[u8], notation: Notation) -> Option<f64> {
        match self {
            Self::Stamps => stamp::seconds(cell),
            _ => notation.parse(self.number(cell)?),
        }
    }

    /// The name and the unit that its cells give.
    pub fn name_and_unit(&self) -> [Option<String>; 2] {
        let Self::Numbers { before, after } = self else { return [None, None] };
        let text = |bytes: &[u8]| {
            String::from_utf8_lossy(bytes).trim_end_matches([':', '=']).trim().to_owned()
        };
        [before, after].map(|affix| (!affix.is_empty()).then(|| text(affix)))
    }
}

/// Whether a row starts with a word, where the `first` column has values.
pub(super) fn is_words(row: &Row, first: &Form) -> bool {
    let cell = row.cell(0);
    *first != Form::Text
        && Form::of_one(cell).is_none_or(|form| form != *first && form != Form::PLAIN)
        && !is_no_reading(first.number(cell).unwrap_or(cell))
        && cell.first().is_some_and(|byte| !byte.is_ascii_digit() && !b"(.".contains(byte))
}
