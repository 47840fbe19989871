//! Labels files, and text that is safe to put in a spreadsheet.

use std::borrow::Cow;
use std::ops::Range;
use std::path::Path;

use crate::{Error, Options, Table};

/// One row of a labels file.
#[derive(Clone, Debug, PartialEq)]
pub struct Label {
    /// As written; empty if the row has none.
    pub class: String,
    /// Where.
    pub span: Span,
}

/// Where a label is.
#[derive(Clone, Debug, PartialEq)]
pub enum Span {
    /// In rows from 0, the end excluded.
    Rows(Range<usize>),
    /// By position.
    Metres(Range<f64>),
}

/// What makes a spreadsheet run a cell as a formula.
const FORMULA: [char; 6] = ['=', '+', '-', '@', '\t', '\r'];

/// Puts a quote before text that a spreadsheet would run. [`read_labels`] takes it off again.
pub fn spreadsheet_safe(text: &str) -> Cow<'_, str> {
    let runs = text.starts_with(FORMULA) && !text.parse::<f64>().is_ok_and(f64::is_finite);
    if runs { format!("'{text}").into() } else { text.into() }
}

/// Reads `class` with `start_sample` and `end_sample` or, where a row lacks those, `start_m` and `end_m`.
pub fn read_labels(path: &Path, options: &Options) -> Result<Vec<Label>, Error> {
    let table = Table::open(path, options, Some("class"))?;
    let class = table.find("class")?;
    let pair = |start: &str, end: &str| Ok::<_, Error>([table.find(start)?, table.find(end)?]);
    let (samples, metres) =
        (pair("start_sample", "end_sample").ok(), pair("start_m", "end_m").ok());
    let label = |row: usize| {
        let filled = samples.filter(|columns| {
            metres.is_none() || columns.iter().any(|&c| !table.is_missing(row, c))
        });
        let columns = filled.or(metres).ok_or(Error::Unusable(
            "it needs start_m and end_m, or start_sample and end_sample".into(),
        ))?;
        let (start, end) = (table.number(row, columns[0])?, table.number(row, columns[1])?);
        let span = match filled {
            // A run may go from high positions to low.
            None => Span::Metres(start.min(end)..start.max(end)),
            Some(_) if 0.0 <= start && start <= end && start.fract() + end.fract() == 0.0 => {
                Span::Rows(start as usize..end as usize)
            }
            Some(_) => {
                return Err(table.fault(
                    row,
                    columns[1],
                    format!("{start} to {end} is not a range of samples"),
                ));
            }
        };
        let text = table.text(row, class);
        if text.contains(char::REPLACEMENT_CHARACTER) {
            return Err(table.fault(
                row,
                class,
                "it isn't UTF-8; name its code page with --encoding".into(),
            ));
        }
        let class =
            text.strip_prefix('\'').filter(|rest| rest.starts_with(FORMULA)).unwrap_or(&text);
        Ok(Label { class: class.to_owned(), span })
    };
    (0..table.rows()).map(label).collect()
}
