//! Delimited text: its encoding and its separator.

use std::io::{Cursor, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::form::Form;
use super::lines::Lines;
use super::number::{is_no_reading, parse};
use super::row::{Row, RowReader, Rows, is_comment};
use crate::source::Input;
use crate::units::is_unit;
use crate::{Decimal, Error, Options};

/// The text from which the separator is judged.
const HEAD_BYTES: u64 = 1 << 18;
/// Stands for "no separator": there is one column.
const NONE: u8 = 0x1F;
const SEPARATORS: [(u8, &str); 6] = [
    (b'\t', "tabs"),
    (b';', "semicolons"),
    (b',', "commas"),
    (b'|', "bars"),
    (b' ', "spaces"),
    (NONE, "one column"),
];

pub(crate) fn open(input: Input, options: &Options) -> Result<Rows, Error> {
    let named = |label: &String| {
        encoding_rs::Encoding::for_label(label.as_bytes()).ok_or_else(|| {
            Error::Unusable(format!("there is no encoding {label:?}; try windows-1252"))
        })
    };
    let encoding = options.encoding.as_ref().map(named).transpose()?;
    let mut text = DecodeReaderBytesBuilder::new()
        .encoding(encoding)
        .bom_override(true)
        .utf8_passthru(true)
        .strip_bom(true)
        .build(input);
    let mut head = Vec::new();
    text.by_ref().take(HEAD_BYTES).read_to_end(&mut head)?;
    if head.iter().take(4096).any(|&byte| byte == 0) {
        return Err(Error::Ambiguous {
            question:
                "it is raw samples, or UTF-16 without a byte-order mark, or of an unknown format"
                    .into(),
            flag: "--raw or --encoding",
        });
    }
    let separator = match options.separator {
        Some(separator) => separator,
        None => separator_of(&head, options.decimal)?,
    };
    let name = SEPARATORS
        .iter()
        .find(|known| known.0 == separator)
        .map_or("the given separator", |known| known.1);
    let is_lvm = head.starts_with(super::lvm::MARK);
    let lines = Lines::new(Cursor::new(head).chain(text), separator);
    Ok(Rows {
        note: format!("text, {name}"),
        separator: Some(separator).filter(|&it| it != NONE),
        is_lvm,
        reader: Box::new(lines),
    })
}

/// The separator that cuts most rows, and puts the most of their digits in cells with a value.
fn separator_of(head: &[u8], decimal: Option<Decimal>) -> Result<u8, Error> {
    if let Some(lvm) = head.strip_prefix(super::lvm::MARK) {
        return Ok(if lvm.first() == Some(&b',') { b',' } else { b'\t' });
    }
    let mut best = (NONE, -1.0);
    for (separator, _) in SEPARATORS {
        let rows = first_rows(head, separator);
        let body = &rows[rows.len() / 2..];
        let (cut, score) =
            (body.iter().filter(|row| row.cells.len() > 1).count(), score(body, decimal));
        if (separator == NONE || 2 * cut > body.len()) && score > best.1 + 0.05 {
            best = (separator, score);
        }
    }
    if best.0 == b',' { comma_or_none(&first_rows(head, NONE), decimal) } else { Ok(best.0) }
}

fn first_rows(head: &[u8], separator: u8) -> Vec<Row> {
    let (mut lines, mut row, mut rows) = (Lines::new(head, separator), Row::default(), Vec::new());
    while rows.len() < 600 && lines.read(&mut row).unwrap_or(false) {
        rows.extend((!is_comment(&row)).then(|| row.clone()));
    }
    if head.len() as u64 == HEAD_BYTES && rows.len() > 1 {
        rows.pop();
    }
    rows
}

/// A wrong separator leaves digits among words, or else words where units would be.
fn score(rows: &[Row], decimal: Option<Decimal>) -> f64 {
    let (mut digits, mut cells) = ([0.0; 2], [0.0; 2]);
    for cell in rows.iter().flat_map(|row| &row.cells).filter(|cell| !is_no_reading(cell)) {
        let form =
            Form::of_one(cell).filter(|it| *it != Form::PLAIN || parse(cell, decimal).is_some());
        let is_known = |it: Form| it.name_and_unit()[1].as_deref().is_none_or(is_unit);
        let worth = form.map_or(0.0, |it| if is_known(it) { 1.0 } else { 0.6 });
        let own = cell.iter().filter(|it| it.is_ascii_digit()).count() as f64;
        (digits, cells) =
            ([digits[0] + worth * own, digits[1] + own], [cells[0] + worth, cells[1] + 1.0]);
    }
    digits[0] / digits[1].max(1.0) + cells[0] / cells[1].max(1.0) / 4.0
}

/// Is 12,5 two numbers or one?
fn comma_or_none(lines: &[Row], decimal: Option<Decimal>) -> Result<u8, Error> {
    let is_number = |line: &&Row| matches!(Form::of_one(line.cell(0)), Some(Form::Numbers { before, .. }) if before.is_empty());
    let has_comma = |line: &&Row| line.cell(0).contains(&b',');
    let body = &lines[lines.len() / 2..];
    if !body.iter().filter(has_comma).all(|line| is_number(&line)) {
        return Ok(b',');
    }
    // No whole number starts with a 0.
    let has_a_fraction =
        |line: &Row| line.cell(0).windows(3).any(|it| matches!(it, [b',', b'0', b'0'..=b'9']));
    match (decimal, lines.iter().take_while(|line| !is_number(line)).last()) {
        (Some(decimal), _) => Ok(if decimal == Decimal::Comma { NONE } else { b',' }),
        (_, Some(header)) => Ok(if has_comma(&header) { b',' } else { NONE }),
        _ if lines.iter().any(has_a_fraction) => Ok(NONE),
        _ => Err(Error::Ambiguous {
            question: "its commas may part two columns, or be decimal commas".into(),
            flag: "--decimal point or --decimal comma",
        }),
    }
}
