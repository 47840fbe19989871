//! Files of cells, in steps: lines → rows of cells → a header and the data under it → each column's form → samples.

#[cfg(feature = "excel")]
pub(crate) mod excel;
mod form;
mod header;
pub(crate) mod libsvm;
mod lines;
mod long;
pub(crate) mod lvm;
pub(crate) mod number;
mod plain;
mod row;
mod samples;
pub(crate) mod source;
mod stamp;
pub(crate) mod text;

use std::collections::VecDeque;

use self::form::{Form, is_words};
use self::number::{Decimal, Notation};
pub(crate) use self::row::{Row, Rows};
use self::row::{RowReader, is_comment};
use crate::Error;
use crate::source::Column;

/// The most rows, and about the most cells, from which the layout is judged.
const HEAD_ROWS: usize = 1000;
const HEAD_CELLS: usize = 1 << 20;
/// The most columns of any file of cells.
const MAX_WIDTH: usize = 1 << 17;

/// Columns, and rows of data under them.
pub(crate) struct Grid {
    pub columns: Vec<Column>,
    pub notation: Notation,
    pub notes: Vec<String>,
    pub libsvm: bool,
    /// One for each column.
    forms: Vec<Form>,
    separator: Option<u8>,
    interval_s: Option<f64>,
    /// The rows above the data, which a logger may write again.
    headings: Vec<Row>,
    head: VecDeque<Row>,
    rest: Box<dyn RowReader + Send>,
}

impl Grid {
    /// `hint` is a name that the header is known to have.
    pub fn new(
        Rows { note, separator, mut reader, .. }: Rows,
        decimal: Option<Decimal>,
        hint: Option<&str>,
    ) -> Result<Self, Error> {
        let (mut head, mut row, mut cells, mut widest) = (Vec::new(), Row::default(), 0, 0);
        // One wide row makes all as costly, since columns are looked at whole.
        while head.len() < HEAD_ROWS && cells < HEAD_CELLS && reader.read(&mut row)? {
            widest = row.width().max(widest);
            Error::check_limit("columns", widest as u64, MAX_WIDTH)?;
            head.push(row.clone());
            cells = head.len() * widest;
        }
        head.first().ok_or(Error::Empty)?;
        let libsvm = libsvm::is_libsvm(&head);
        let found = header::find(&head, hint);
        let mut notes = if libsvm {
            vec!["LIBSVM's text".to_owned()]
        } else {
            vec![note, found.describe(&head)]
        };
        let headings = Vec::from_iter(head.drain(..if libsvm { 0 } else { found.first_data }));
        head.iter_mut().take(1).for_each(|first| first.empty_before = 0);

        let data = || {
            head.iter()
                .filter(|row| !is_comment(row) && !headings.iter().any(|it| it.has_cells_of(row)))
        };
        let data = Vec::from_iter(data());
        // A footer's words mustn't make a column of text look like one of numbers, nor the other way round.
        let first = Form::of(data.iter().map(|row| row.cell(0)));
        let data = Vec::from_iter(data.into_iter().filter(|row| !is_words(row, &first)));
        let forms = Vec::from_iter(
            (0..found.columns.len()).map(|c| Form::of(data.iter().map(|row| row.cell(c)))),
        );
        let numbers = data.iter().flat_map(|row| forms.iter().zip(&row.cells));
        let numbers = numbers.filter_map(|(form, cell)| form.number(cell));
        let notation = Notation::of(numbers, decimal, separator == Some(b';'))?;
        notes.extend(
            (notation.decimal == Some(Decimal::Comma)).then(|| "decimal commas".to_owned()),
        );
        let (columns, interval_s, head) = (found.columns, found.interval_s, head.into());
        Ok(Self {
            columns,
            notation,
            notes,
            libsvm,
            forms,
            separator,
            interval_s,
            headings,
            head,
            rest: reader,
        })
    }

    /// Reads the next row below the header, whatever it holds.
    fn read_any(&mut self, row: &mut Row) -> Result<bool, Error> {
        match self.head.pop_front() {
            Some(kept) => *row = kept,
            None => return self.rest.read(row),
        }
        Ok(true)
    }

    /// Reads the next row of a table. Comments, and the header if it comes again, are passed over.
    pub fn read(&mut self, row: &mut Row) -> Result<bool, Error> {
        while self.read_any(row)? {
            if !is_comment(row) && !self.is_heading(row) {
                return if self.libsvm { Ok(true) } else { self.check_width(row).map(|()| true) };
            }
        }
        Ok(false)
    }

    fn is_heading(&self, row: &Row) -> bool {
        self.forms.iter().any(|form| *form != Form::Text)
            && self.headings.iter().any(|heading| heading.has_cells_of(row))
    }

    fn check_width(&self, row: &Row) -> Result<(), Error> {
        let (line, expected, found) = (row.line, self.columns.len(), row.width());
        if found > expected { Err(Error::Width { line, expected, found }) } else { Ok(()) }
    }

    /// A column's name, or else its number.
    fn name(&self, column: usize) -> String {
        let name = self.columns[column].name.clone().filter(|name| !name.is_empty());
        name.unwrap_or((column + 1).to_string())
    }
}
