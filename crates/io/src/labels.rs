//! Labels files, and text that is safe to put in a spreadsheet.

use std::borrow::Cow;
use std::ops::Range;
use std::path::Path;

use crate::{Error, Options, Table, folded, metres_per};

/// One row of a labels file.
#[derive(Clone, Debug, PartialEq)]
pub struct Label {
    /// As written; empty if the row has none, or only a guess that nobody has reviewed.
    pub class: String,
    /// Where.
    pub span: Span,
}

/// A row of a labels file, with what it says of the defect's size.
#[derive(Clone, Debug, PartialEq)]
pub struct SizedLabel {
    /// Its class and its place.
    pub label: Label,
    /// Its line in the file.
    pub line: u64,
    /// Its broken wires or cords.
    pub broken: Option<u32>,
    /// The percentage of the metallic area that it has lost.
    pub area_loss: Option<f64>,
    /// Which of the recording's ropes it is in.
    pub asset: Option<String>,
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
    labels(&Table::open(path, options, Some("class"))?)
}

/// The same, with the optional columns `broken`, `area_loss` and `asset`.
pub fn read_sized_labels(path: &Path, options: &Options) -> Result<Vec<SizedLabel>, Error> {
    sized_labels(&Table::open(path, options, Some("class"))?)
}

/// A column that a file needn't have.
pub(crate) fn optional(table: &Table, name: &str) -> Result<Option<usize>, Error> {
    table
        .names()
        .iter()
        .any(|own| folded(own) == folded(name))
        .then(|| table.find(name))
        .transpose()
}

/// A cell's text as it was typed; `None` if it is empty, or there is no such column.
pub(crate) fn typed(table: &Table, row: usize, column: Option<usize>) -> Option<String> {
    Some(as_typed(&table.text(row, column?)).to_owned()).filter(|text| !text.is_empty())
}

pub(crate) fn sized_labels(table: &Table) -> Result<Vec<SizedLabel>, Error> {
    let [broken, area_loss, asset] =
        ["broken", "area_loss", "asset"].map(|name| optional(table, name));
    let (broken, area_loss, asset) = (broken?, area_loss?, asset?);
    let sized = |(row, label): (usize, Label)| {
        let filled = |column: Option<usize>| column.filter(|&it| !table.is_missing(row, it));
        let count = |column| match table.number(row, column)? {
            count if count.fract() == 0.0 && (0.0..=1e4).contains(&count) => Ok(count as u32),
            other => {
                Err(table.fault(row, column, format!("{other} is not a number of wires or cords")))
            }
        };
        let percent = |column| table.quantity(row, column, |unit| (unit == "%").then_some(1.0));
        Ok(SizedLabel {
            label,
            line: table.line(row),
            broken: filled(broken).map(count).transpose()?,
            area_loss: filled(area_loss).map(percent).transpose()?,
            asset: typed(table, row, asset),
        })
    };
    labels(table)?.into_iter().enumerate().map(sized).collect()
}

/// Without the quote that [`spreadsheet_safe`] puts before it.
fn as_typed(text: &str) -> &str {
    text.strip_prefix('\'').filter(|rest| rest.starts_with(FORMULA)).unwrap_or(text)
}

fn labels(table: &Table) -> Result<Vec<Label>, Error> {
    let class = table.find("class")?;
    let pair = |start: &str, end: &str| Ok::<_, Error>([table.find(start)?, table.find(end)?]);
    let (samples, metres) =
        (pair("start_sample", "end_sample").ok(), pair("start_m", "end_m").ok());
    let (review, has_guesses_apart) =
        (optional(table, "review")?, optional(table, "model_class")?.is_some());
    let label = |row: usize| {
        let filled = samples.filter(|columns| {
            metres.is_none() || columns.iter().any(|&c| !table.is_missing(row, c))
        });
        let columns = filled.or(metres).ok_or(Error::Unusable(
            "it needs start_m and end_m, or start_sample and end_sample".into(),
        ))?;
        let per = if filled.is_some() { |_: &str| None } else { metres_per };
        let (start, end) =
            (table.quantity(row, columns[0], per)?, table.quantity(row, columns[1], per)?);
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
        let class = match typed(table, row, review).map(|it| folded(&it)).as_deref() {
            Some("rejected") => "not_a_defect",
            Some("open") if !has_guesses_apart => "",
            _ => as_typed(&text),
        };
        Ok(Label { class: class.to_owned(), span })
    };
    (0..table.rows()).map(label).collect()
}
