//! Numbers in cells.

use crate::Error;

/// What comes before the fraction of a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decimal {
    /// 1.5
    Point,
    /// 1,5
    Comma,
}

/// A cell's value. With no `decimal` known, either will do.
#[inline]
pub(crate) fn parse(cell: &[u8], decimal: Option<Decimal>) -> Option<f64> {
    if decimal != Some(Decimal::Comma)
        && let Ok(value) = fast_float2::parse(cell)
    {
        return Some(value);
    }
    let text = std::str::from_utf8(cell).ok()?.trim();
    let foreign = match decimal {
        Some(Decimal::Point) => text.contains(','),
        Some(Decimal::Comma) => text.contains('.'),
        None => false,
    };
    if foreign || text.ends_with(',') {
        None
    } else {
        fast_float2::parse(text.replace(',', ".").replace('−', "-")).ok()
    }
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

/// The decimal mark that these cells use, if any has one.
pub(super) fn decimal_of<'a>(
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
                "{} may have a decimal mark or a thousands mark (remove those)",
                String::from_utf8_lossy(example)
            );
            Err(Error::Ambiguous { question, flag: "--decimal" })
        }
        Some(_) => Ok(Some(decimal)),
    }
}
