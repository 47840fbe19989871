//! Numbers in cells.

use crate::Error;
use crate::names::is_among;

/// What comes before the fraction of a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decimal {
    /// 1.5
    Point,
    /// 1,5
    Comma,
}

/// How a file writes its numbers.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Notation {
    /// If it isn't known, either will do.
    pub decimal: Option<Decimal>,
    /// Whether the other mark is known to group thousands, even in a number without a fraction.
    pub groups: bool,
}

impl Notation {
    /// The `given` mark, or else the one that some cells use.
    pub fn of<'a>(
        cells: impl Iterator<Item = &'a [u8]> + Clone,
        given: Option<Decimal>,
        semicolons: bool,
    ) -> Result<Self, Error> {
        let has_both = |cell: &&[u8]| {
            cell.contains(&b'.') && cell.contains(&b',') && parse(cell, None).is_some()
        };
        Ok(match given.or_else(|| cells.clone().find(has_both).and_then(last_mark)) {
            None => Self { decimal: decimal_of(cells, semicolons)?, groups: false },
            known => Self { decimal: known, groups: true },
        })
    }

    /// A cell's value.
    #[inline]
    pub fn parse(self, cell: &[u8]) -> Option<f64> {
        match fast_float2::parse(cell) {
            Ok(value) if self.decimal != Some(Decimal::Comma) => Some(value),
            _ => self.parse_other(cell),
        }
    }

    fn parse_other(self, cell: &[u8]) -> Option<f64> {
        let text = std::str::from_utf8(cell).ok()?.trim();
        if let Some(digits) = text.strip_prefix("0x").or(text.strip_prefix("0X")) {
            return u64::from_str_radix(digits, 16).ok().map(|value| value as f64);
        }
        let (mark, other) = match self.decimal.or(last_mark(cell)) {
            Some(Decimal::Comma) => (',', '.'),
            _ => ('.', ','),
        };
        let (whole, fraction) = text.split_at(text.find(mark).unwrap_or(text.len()));
        let is_gap = |c: char| " '’\u{a0}\u{202f}".contains(c) || c == other;
        let mut groups = whole.trim_start_matches(['+', '-', '−', '–']).split(is_gap);
        let is_digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
        let is_grouped = (self.groups || !fraction.is_empty() || !whole.contains(other))
            && groups.next().is_some_and(|it| (1..=3).contains(&it.len()) && !it.starts_with('0'))
            && groups.all(|group| group.len() == 3 && is_digits(group));
        if fraction == "," || fraction.contains(is_gap) || (whole.contains(is_gap) && !is_grouped) {
            return None;
        }
        let plain = text.chars().filter(|&c| !is_gap(c)).map(|c| match c {
            ',' => '.',
            '−' | '–' => '-',
            // Fortran's exponent.
            'D' | 'd' if !fraction.is_empty() => 'e',
            other => other,
        });
        fast_float2::parse(String::from_iter(plain)).ok()
    }
}

/// A cell's value. With no `decimal` known, either will do.
pub(crate) fn parse(cell: &[u8], decimal: Option<Decimal>) -> Option<f64> {
    Notation { decimal, groups: false }.parse(cell)
}

fn last_mark(cell: &[u8]) -> Option<Decimal> {
    let mark = cell.iter().rfind(|byte| b".,".contains(byte))?;
    Some(if *mark == b',' { Decimal::Comma } else { Decimal::Point })
}

/// Whether a cell is a number, perhaps in brackets, with a sign or unit after it, or with its thousands marked.
pub(crate) fn is_number_like(cell: &[u8]) -> bool {
    let text = String::from_utf8_lossy(cell);
    let bare = text
        .trim_start_matches(['(', '-', '+', '$', '€'])
        .trim_end_matches(|c: char| !c.is_ascii_digit());
    let digits = bare.starts_with(|c: char| c.is_ascii_digit())
        && bare.chars().all(|c| c.is_ascii_digit() || ".,' \u{a0}".contains(c));
    (digits && text.len() - bare.len() <= 4) || parse(cell, None).is_some()
}

/// Whether a cell is one of the usual ways to write "no value".
pub(crate) fn is_missing(cell: &[u8]) -> bool {
    let marks =
        ["", "nan", "-nan", "na", "n/a", "#n/a", "null", "?", "-", "--", "-1.#ind", "1.#qnan"];
    marks.iter().any(|mark| mark.as_bytes().eq_ignore_ascii_case(cell))
}

/// The same for a sensor, whose instrument or spreadsheet may also say why it has no value.
pub(crate) fn is_no_reading(cell: &[u8]) -> bool {
    let words = "overload overrange overflow underrange underflow over ovl ovld ovf ol --- **** \
                 #div/0! #value! #num! #ref! #null!";
    let unsigned = cell.strip_prefix(b"+").or(cell.strip_prefix(b"-")).unwrap_or(cell);
    let is_word = |cell| std::str::from_utf8(cell).is_ok_and(|word| is_among(word, words));
    !cell.last().is_some_and(u8::is_ascii_digit)
        && (is_missing(cell) || is_word(cell) || is_word(unsigned))
}

/// The decimal mark that these cells use, if any has one.
fn decimal_of<'a>(
    cells: impl Iterator<Item = &'a [u8]> + Clone,
    semicolons: bool,
) -> Result<Option<Decimal>, Error> {
    let with = |mark: u8| {
        cells.clone().filter(move |cell| cell.contains(&mark) && parse(cell, None).is_some())
    };
    let (points, commas) = (with(b'.').count(), with(b',').count());
    let (decimal, mark) =
        if commas > points { (Decimal::Comma, b',') } else { (Decimal::Point, b'.') };
    // Semicolons go with decimal commas; there, it is a point that may group thousands.
    let suspect = (mark == b',') != semicolons;
    let could_be_thousands = |cell: &[u8]| {
        let digits = cell.strip_prefix(b"-").unwrap_or(cell);
        (5..=7).contains(&digits.len()) && digits[0] != b'0' && digits[digits.len() - 4] == mark
    };
    let whole_numbers =
        || cells.clone().any(|cell| !cell.contains(&mark) && parse(cell, None).is_some());
    match with(mark).next() {
        None => Ok(None),
        Some(example)
            if suspect
                && with(mark).all(could_be_thousands)
                && (mark == b',' || whole_numbers()) =>
        {
            let question = format!(
                "{} may have a decimal mark or a thousands mark",
                String::from_utf8_lossy(example)
            );
            Err(Error::Ambiguous { question, flag: "--decimal" })
        }
        Some(_) => Ok(Some(decimal)),
    }
}
