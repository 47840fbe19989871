//! Files of cells: finds the header and the data among titles, metadata and units.

#[cfg(feature = "excel")]
pub(crate) mod excel;
mod header;
mod lines;
pub(crate) mod number;
mod plain;
mod row;
pub(crate) mod text;

use std::collections::VecDeque;

use self::number::{Decimal, decimal_of, is_missing, is_number_like, parse};
pub(crate) use self::row::Row;
use self::row::{RowReader, Rows};
use crate::Error;
use crate::source::{BLOCK_ROWS, Column, MAX_COLUMNS, Source};

/// The most rows, and about the most cells, from which the layout is judged.
const HEAD_ROWS: usize = 1000;
const HEAD_CELLS: usize = 1 << 20;

/// Columns, and rows of data under them.
pub(crate) struct Grid {
    pub columns: Vec<Column>,
    pub decimal: Option<Decimal>,
    pub notes: Vec<String>,
    pub libsvm: bool,
    interval_s: Option<f64>,
    lvm: bool,
    head: VecDeque<Row>,
    rest: Box<dyn RowReader + Send>,
}

impl Grid {
    pub fn new(
        Rows { note, semicolons, mut reader }: Rows,
        decimal: Option<Decimal>,
        hint: Option<&str>,
    ) -> Result<Self, Error> {
        let (mut head, mut row, mut cells) = (Vec::new(), Row::default(), 0);
        while head.len() < HEAD_ROWS && cells < HEAD_CELLS && reader.read(&mut row)? {
            cells += row.cells.len();
            head.extend((row.width() > 0).then(|| row.clone()));
        }
        let lvm = head.first().ok_or(Error::Empty)?.cell(0) == b"LabVIEW Measurement";
        let pair = |cell: &[u8]| {
            cell.split(|&byte| byte == b':')
                .map(|part| parse(part, None).is_some())
                .eq([true, true])
        };
        let libsvm = head.iter().any(|row| row.width() > 1)
            && head.iter().all(|row| row.cells.iter().skip(1).all(pair));
        let found = header::find(&head, if lvm { Some("X_Value") } else { hint });
        let mut notes = vec![if lvm {
            "LabVIEW LVM".to_owned()
        } else if libsvm {
            "LIBSVM's text".to_owned()
        } else {
            note
        }];
        notes.extend((!libsvm).then(|| found.describe(&head)));

        let setting = |name: &str| head.iter().find(|row| lvm && row.cell(0) == name.as_bytes());
        let interval_s =
            setting("Delta_X").and_then(|row| parse(row.cell(1), None)).or(found.interval_s);
        let mut head: VecDeque<Row> =
            head.into_iter().skip(if libsvm { 0 } else { found.first_data }).collect();
        head.retain(|row| !(lvm && is_lvm_heading(row)));
        let decimal = match decimal {
            None if !lvm => decimal_of(head.iter().flat_map(|row| &row.cells), semicolons)?,
            known => known,
        };
        notes.extend((decimal == Some(Decimal::Comma)).then(|| "decimal commas".to_owned()));
        Ok(Self {
            columns: found.columns,
            decimal,
            notes,
            libsvm,
            interval_s,
            lvm,
            head,
            rest: reader,
        })
    }

    /// Reads the next row of data. Empty rows and comments are passed over.
    #[inline]
    pub fn read(&mut self, row: &mut Row) -> Result<bool, Error> {
        loop {
            match self.head.pop_front() {
                Some(kept) => *row = kept,
                None if !self.rest.read(row)? => return Ok(false),
                None => {}
            }
            let width = row.width();
            let comment = row.cell(0).starts_with(b"# ")
                || row.cell(0) == b"#"
                || (width == 1 && row.cell(0) == b"\x1A");
            if width == 0 || comment || (self.lvm && is_lvm_heading(row)) {
                continue;
            } else if width > self.columns.len() && !self.libsvm {
                return Err(Error::Width {
                    line: row.line,
                    expected: self.columns.len(),
                    found: width,
                });
            }
            return Ok(true);
        }
    }

    /// The columns of numbers. A cell in them that is neither a number nor missing is an error.
    pub fn into_source(mut self) -> Result<Source, Error> {
        Error::check_limit("columns", self.columns.len() as u64, MAX_COLUMNS)?;
        if self.head.is_empty() {
            return Err(Error::Empty);
        }
        let (mut kept, mut notes) = (Vec::new(), self.notes.clone());
        for (index, column) in self.columns.iter().enumerate() {
            let cells =
                || self.head.iter().map(|row| row.cell(index)).filter(|cell| !is_missing(cell));
            // Numbers in a form that we don't read, such as (1.5) or 1.5 V, must be refused, not left out.
            let numbers = cells().filter(|cell| is_number_like(cell)).count();
            let label = column.name.clone().filter(|name| !name.is_empty());
            let remark = label.as_ref().is_some_and(|name| {
                ["comment", "comments", "note", "notes", "remark", "remarks"]
                    .contains(&&*name.to_lowercase())
            });
            let blank = self.head.iter().all(|row| row.cell(index).is_empty())
                && label.as_ref().is_none_or(|name| name == "X_Value");
            if remark || (numbers == 0 && cells().next().is_some()) {
                notes.push(format!(
                    "text column {:?} left out",
                    label.unwrap_or((index + 1).to_string())
                ));
            } else if !blank {
                kept.push(index);
            }
        }
        let (columns, interval_s) =
            (kept.iter().map(|&index| self.columns[index].clone()).collect(), self.interval_s);
        let (mut row, plain) = (Row::default(), kept.iter().copied().eq(0..kept.len()));
        let blocks = Box::new(move |out: &mut Vec<f64>| {
            while out.len() < BLOCK_ROWS * kept.len() {
                if plain
                    && self.head.is_empty()
                    && self.rest.read_numbers(kept.len(), self.decimal, out)?
                {
                    continue;
                } else if !self.read(&mut row)? {
                    break;
                }
                for &index in &kept {
                    out.push(match parse(row.cell(index), self.decimal) {
                        Some(value) => value,
                        None if is_missing(row.cell(index)) => f64::NAN,
                        None => {
                            let column =
                                self.columns[index].name.clone().unwrap_or((index + 1).to_string());
                            return Err(Error::Cell {
                                line: row.line,
                                column,
                                cause: format!("{:?} is not a number", row.text(index)),
                            });
                        }
                    });
                }
            }
            Ok(())
        });
        Ok(Source { columns, interval_s, notes, blocks })
    }
}

/// An LVM file may repeat its headings before each segment.
fn is_lvm_heading(row: &Row) -> bool {
    !row.cell(0).is_empty() && parse(row.cell(0), None).is_none()
}
