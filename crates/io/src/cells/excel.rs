//! Excel workbooks, as rows of cells.

use std::collections::BTreeMap;
use std::io::{Cursor, Read};

use calamine::{Data, Reader, Sheets};

use super::row::{Row, Rows};
use crate::Error;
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
    let refusal = |_| {
        Error::unsupported(
            "an archive that isn't a whole Excel workbook",
            "unpack it, or save the sheet as CSV",
        )
    };
    let mut book =
        calamine::open_workbook_auto_from_rs(Cursor::new(&bytes[..])).map_err(refusal)?;
    let (names, mut best) = (book.sheet_names(), None::<(&String, Sheet)>);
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
    Error::check_limit("cells", sheet.len() as u64 * u64::from(last - first + 1), MAX_CELLS)?;
    let note = format!("Excel, sheet {name:?} of {}", names.len());
    let mut rows = sheet.into_iter();
    let reader = Box::new(move |row: &mut Row| {
        let Some((number, cells)) = rows.next() else { return Ok(false) };
        let mut texts = vec![String::new(); (last - first + 1) as usize];
        for (column, value) in cells {
            texts[(column - first) as usize] = match value {
                // A date's serial number mustn't pass for a measurement.
                Data::DateTime(moment) => format!("day {}", moment.as_f64()),
                other => other.to_string().trim().to_owned(),
            };
        }
        *row = Row { line: u64::from(number) + 1, cells: texts.into() };
        Ok(true)
    });
    Ok(Rows { note, semicolons: false, reader })
}

fn read_sheet(book: &mut Sheets<Cursor<&[u8]>>, name: &str) -> Result<Sheet, Error> {
    let (mut sheet, mut count) = (Sheet::new(), 0);
    let mut add = |(row, column), value: Data| {
        count += 1;
        if value != Data::Empty {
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
