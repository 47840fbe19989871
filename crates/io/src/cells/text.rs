//! Delimited text: its encoding and its separator.

use std::io::{Cursor, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::lines::Lines;
use super::number::parse;
use super::row::{Row, RowReader, Rows};
use crate::source::Input;
use crate::{Error, Options};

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
        None => separator_of(&head, options)?,
    };
    let name = SEPARATORS
        .iter()
        .find(|known| known.0 == separator)
        .map_or("the given separator", |known| known.1);
    let lines = Lines::new(Cursor::new(head).chain(text), separator);
    Ok(Rows {
        note: format!("text, {name}"),
        semicolons: separator == b';',
        reader: Box::new(lines),
    })
}

/// The separator that cuts the rows into equally many cells, and the most of those into numbers.
fn separator_of(head: &[u8], options: &Options) -> Result<u8, Error> {
    let rows_with = |separator| {
        let (mut lines, mut row, mut rows) =
            (Lines::new(head, separator), Row::default(), Vec::new());
        while rows.len() < 600 && lines.read(&mut row).unwrap_or(false) {
            rows.extend((row.width() > 0).then(|| row.clone()));
        }
        if head.len() as u64 == HEAD_BYTES && rows.len() > 1 {
            rows.pop();
        }
        rows
    };
    if let Some(lvm) = head.strip_prefix(b"LabVIEW Measurement") {
        return Ok(if lvm.first() == Some(&b',') { b',' } else { b'\t' });
    }
    let mut best = (NONE, -1.0);
    for (separator, _) in SEPARATORS {
        let rows = rows_with(separator);
        let body = &rows[rows.len() / 2..];
        let cut = body.iter().filter(|row| row.cells.len() > 1).count();
        let cells = || body.iter().flat_map(|row| &row.cells).filter(|cell| !cell.is_empty());
        let numeric = cells().filter(|cell| parse(cell, options.decimal).is_some()).count() as f64
            / cells().count().max(1) as f64;
        if (separator == NONE || 2 * cut > body.len()) && numeric > best.1 + 0.05 {
            best = (separator, numeric);
        }
    }
    // Is 12,5 two numbers or one?
    let whole = rows_with(NONE);
    let is_number = |row: &Row| parse(&row.cells[0], None).is_some();
    if best.0 != b',' || !whole[whole.len() / 2..].iter().all(is_number) {
        return Ok(best.0);
    }
    match (options.decimal, whole.iter().rfind(|row| !is_number(row))) {
        (Some(decimal), _) => Ok(if decimal == crate::Decimal::Comma { NONE } else { b',' }),
        (_, Some(header)) => Ok(if header.cells[0].contains(&b',') { b',' } else { NONE }),
        _ if whole.iter().any(|row| {
            matches!(
                row.cells[0].rsplit(|&byte| byte == b',').next(),
                Some([b'0', b'0'..=b'9', ..])
            )
        }) =>
        {
            Ok(NONE)
        }
        _ => Err(Error::Ambiguous {
            question: "its commas may part two columns, or be decimal commas".into(),
            flag: "--decimal point or --decimal comma",
        }),
    }
}
