//! Excel workbooks, as rows of cells.

use std::collections::BTreeMap;
use std::io::{Cursor, Read};

use calamine::{Data, Reader, SheetType, Sheets};

use jiff::SignedDuration;
use jiff::civil::date;

use super::row::{Row, Rows};
use crate::Error;
use crate::packed::check_expansion;
use crate::source::Input;

const MAX_BYTES: usize = 1 << 29;
const MAX_CELLS: usize = 1 << 25;

/// Each row's cells that have a value, with their columns.
type Sheet = BTreeMap<u32, Vec<(u32, Data)>>;

/// Reads the sheet that `part` names, or else the one with the most rows.
pub(crate) fn open(input: Input, part: Option<&str>) -> Result<Rows, Error> {
    let mut bytes = Vec::new();
    input.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Error::check_limit("bytes", bytes.len() as u64, MAX_BYTES)?;
    check_unpacked(&bytes)?;
    let refusal = |_| {
        Error::unsupported(
            "an archive that isn't a whole Excel workbook",
            "unpack it, or save the sheet as CSV",
        )
    };
    let mut book =
        calamine::open_workbook_auto_from_rs(Cursor::new(&bytes[..])).map_err(refusal)?;
    let sheets = book.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    let names = Vec::from_iter(sheets.map(|sheet| sheet.name.clone()));
    let mut best = None::<(&String, Sheet)>;
    for name in names.iter().filter(|name| part.is_none_or(|part| part == *name)) {
        let sheet = read_sheet(&mut book, name)?;
        if best.as_ref().is_none_or(|(_, most)| sheet.len() > most.len()) {
            best = Some((name, sheet));
        }
    }
    let (name, sheet) =
        best.ok_or_else(|| Error::no_such("sheet", part.unwrap_or_default(), names.iter()))?;
    let columns = || sheet.values().flatten().map(|cell| cell.0);
    let (first, last) = (columns().min().unwrap_or(0), columns().max().unwrap_or(0));
    let mut next = sheet.keys().next().copied().unwrap_or(0);
    let height = sheet.keys().next_back().map_or(0, |last| last - next);
    Error::check_limit(
        "cells",
        (u64::from(height) + 1) * (u64::from(last - first) + 1),
        MAX_CELLS,
    )?;
    let note = format!("Excel, sheet {name:?} of {}", names.len());
    let mut rows = sheet.into_iter();
    let reader = Box::new(move |row: &mut Row| {
        let Some((number, cells)) = rows.next() else { return Ok(false) };
        let mut texts = vec![String::new(); (last - first + 1) as usize];
        for (column, value) in cells {
            texts[(column - first) as usize] = match value {
                Data::DateTime(moment) => stamp(moment.as_f64()).unwrap_or("a date".to_owned()),
                other => other.to_string().trim().to_owned(),
            };
        }
        let empty_before = (number - std::mem::replace(&mut next, number.saturating_add(1))).into();
        *row =
            Row { line: u64::from(number) + 1, cells: texts.into(), empty_before, is_open: false };
        Ok(true)
    });
    Ok(Rows { note, separator: None, is_lvm: false, reader })
}

/// A workbook is an archive, whose parts state their sizes.
fn check_unpacked(bytes: &[u8]) -> Result<(), Error> {
    let unpacked =
        zip::ZipArchive::new(Cursor::new(bytes)).ok().and_then(|it| it.decompressed_size());
    check_expansion(unpacked.unwrap_or(0).try_into().unwrap_or(u64::MAX), bytes.len() as u64)
}

/// A date's serial number, in ISO 8601. It mustn't pass for a measurement.
fn stamp(days: f64) -> Option<String> {
    let since = SignedDuration::from_micros((days * 86_400e6).round() as i64);
    Some(date(1899, 12, 30).at(0, 0, 0, 0).checked_add(since).ok()?.to_string())
}

fn read_sheet(book: &mut Sheets<Cursor<&[u8]>>, name: &str) -> Result<Sheet, Error> {
    let (mut sheet, mut count) = (Sheet::new(), 0);
    let mut add = |(row, column), value: Data| {
        count += 1;
        if value != Data::Empty && !matches!(&value, Data::String(text) if text.trim().is_empty()) {
            sheet.entry(row).or_default().push((column, value));
        }
        Error::check_limit("cells", count, MAX_CELLS)
    };
    // Cell by cell where that can be done: one far-off cell would make a range of billions.
    if let Sheets::Xlsx(book) = book {
        let mut cells =
            book.worksheet_cells_reader(name).map_err(|error| Error::damaged("Excel", error))?;
        while let Some(cell) = cells.next_cell().map_err(|error| Error::damaged("Excel", error))? {
            add(cell.get_position(), cell.get_value().clone().into())?;
        }
    } else {
        let range = book.worksheet_range(name).map_err(|error| Error::damaged("Excel", error))?;
        let top = range.start().map_or(0, |start| start.0);
        range.used_cells().try_for_each(|(row, column, value)| {
            add((top + row as u32, column as u32), value.clone())
        })?;
    }
    Ok(sheet)
}
