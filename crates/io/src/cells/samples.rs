//! From rows of cells to samples. Every row is a sample, or is named as a comment, a header or a footer.

use super::form::Form;
use super::number::{Notation, is_no_reading};
use super::{Grid, Row, is_comment, long};
use crate::names::is_among;
use crate::source::{BLOCK_ROWS, Batch, Column, Fault, MAX_COLUMNS, Source};
use crate::{Coordinate, Error, Options};

/// The most lines of a footer.
const LONGEST_FOOTER: usize = 200;

/// The rows of a grid's columns of numbers.
pub(super) struct Samples {
    pub grid: Grid,
    /// The grid's columns that are given out, and those of text, in which a number would be lost.
    pub kept: Vec<usize>,
    texts: Vec<usize>,
    /// The columns that have had a fault.
    failed: Vec<bool>,
    /// The latest row of data.
    pub row: Row,
    is_first: bool,
    has_data: bool,
    /// Whether its values have yet to be given out.
    is_waiting: bool,
    /// The rows of words since then, which are a footer unless more data comes.
    words: Vec<Row>,
    /// For each kind of line that was passed over: the first, and how many.
    passed: Vec<(&'static str, u64, u64)>,
}

/// Whether a row starts with a word, where the `first` column has values.
pub(super) fn is_words(row: &Row, first: &Form) -> bool {
    let cell = row.cell(0);
    *first != Form::Text
        && Form::of_one(cell).is_none_or(|form| form != *first && form != Form::PLAIN)
        && !is_no_reading(first.number(cell).unwrap_or(cell))
        && cell.first().is_some_and(|byte| !byte.is_ascii_digit() && !b"(.".contains(byte))
}

/// The columns of numbers. A cell in them that is neither a number nor missing is a fault.
pub(crate) fn open(grid: Grid) -> Result<Source, Error> {
    Error::check_limit("columns", grid.columns.len() as u64, MAX_COLUMNS)?;
    grid.head.front().ok_or(Error::Empty)?;
    let (mut kept, mut texts, mut notes) = (Vec::new(), Vec::new(), grid.notes.clone());
    let sensors = long::column_of_sensors(&grid);
    for (index, column) in grid.columns.iter().enumerate().filter(|it| Some(it.0) != sensors) {
        let name = column.name.as_deref().unwrap_or_default();
        let is_remark = is_among(name, "comment comments note notes remark remarks");
        if is_remark || grid.forms[index] == Form::Text {
            notes.push(format!("text column {:?} left out", grid.name(index)));
            texts.extend((!is_remark).then_some(index));
        } else if name.is_empty() && grid.head.iter().all(|row| row.cell(index).is_empty()) {
            texts.push(index);
        } else {
            kept.push(index);
        }
    }
    let column = |&index: &usize| {
        let (Column { name, unit, .. }, form) = (grid.columns[index].clone(), &grid.forms[index]);
        let [own_name, own_unit] = form.name_and_unit();
        Column {
            name: name.or(own_name),
            unit: own_unit.or(unit),
            is_stamps: *form == Form::Stamps,
        }
    };
    let columns = Vec::from_iter(kept.iter().map(column));
    let step = grid.interval_s.filter(|&it| it > 0.0).map(|it| (Coordinate::Seconds, it));
    let found =
        Options { separator: grid.separator, decimal: grid.notation.decimal, ..Options::default() };
    let (failed, row, words, passed) =
        (vec![false; grid.columns.len()], Row::default(), Vec::new(), Vec::new());
    let mut samples = Samples {
        grid,
        kept,
        texts,
        failed,
        row,
        is_first: true,
        has_data: false,
        is_waiting: false,
        words,
        passed,
    };
    let source = match sensors {
        Some(sensors) => long::open(samples, sensors, &columns, notes)?,
        None => Source::new(columns, notes, Box::new(move |batch| samples.fill(batch)))?,
    };
    Ok(Source { step, found, ..source })
}

impl Samples {
    fn fill(&mut self, batch: &mut Batch) -> Result<(), Error> {
        let (width, Notation { decimal, .. }) = (self.kept.len(), self.grid.notation);
        let is_plain = self
            .kept
            .iter()
            .enumerate()
            .all(|(at, &c)| at == c && self.grid.forms[c] == Form::PLAIN);
        let goal = batch.values.len() + BLOCK_ROWS * width;
        while batch.values.len() < goal {
            if self.row.empty_before > 0 {
                self.row.empty_before -= 1;
                batch.values.extend(std::iter::repeat_n(f64::NAN, width));
            } else if std::mem::take(&mut self.is_waiting) {
                self.push_values(batch);
            } else if is_plain
                && self.grid.head.is_empty()
                && self.grid.rest.read_numbers(width, decimal, &mut batch.values)?
            {
                continue;
            } else if self.next_row(&mut batch.notes)? {
                self.is_waiting = true;
            } else {
                break;
            }
        }
        Ok(())
    }

    /// Takes the next row of data. At the end, it adds `notes` on the other lines.
    pub fn next_row(&mut self, notes: &mut Vec<String>) -> Result<bool, Error> {
        let mut empty = 0;
        while self.grid.read_any(&mut self.row)? {
            empty += std::mem::take(&mut self.row.empty_before);
            let (row, is_first) = (&self.row, std::mem::take(&mut self.is_first));
            let is_lone_text = self.grid.forms[0] == Form::Text && row.cells.len() == 1;
            let is_wordy = is_words(row, &self.grid.forms[0]) || is_lone_text;
            let is_marked =
                [&b"#"[..], b"%", b"//"].iter().any(|mark| row.cell(0).starts_with(mark));
            let is_cut = self.kept.last().is_some_and(|&last| row.cells.len() <= last)
                && (row.is_open || (is_first && self.grid.headings.is_empty()));
            if is_comment(row) || (is_wordy && is_marked) {
                self.pass_over("a comment");
            } else if self.grid.is_heading(row) {
                empty = 0;
                self.pass_over("the header again");
            } else if is_wordy && self.words.len() < LONGEST_FOOTER {
                self.words.push(row.clone());
            } else if let Some(first) = self.words.first() {
                return Err(self.fault(first, 0, "is not a number"));
            } else if is_cut {
                self.pass_over("cut off");
            } else {
                (self.row.empty_before, self.has_data) = (empty, true);
                return self.grid.check_width(&self.row).map(|()| true);
            }
        }
        if let Some(first) = self.words.first().filter(|_| !self.has_data) {
            return Err(self.fault(first, 0, "is not a number"));
        }
        self.row.empty_before = 0;
        let describe = |(kind, line, count): (&str, u64, u64)| match count {
            1 => format!("line {line} is {kind}"),
            _ => format!("line {line} is {kind}, as are {} later ones", count - 1),
        };
        notes.extend(self.passed.drain(..).map(describe));
        notes.extend(
            std::mem::take(&mut self.words)
                .first()
                .map(|it| format!("footer from line {}", it.line)),
        );
        Ok(false)
    }

    /// Appends the latest row's.
    pub fn push_values(&mut self, batch: &mut Batch) {
        let (after, row, Grid { forms, notation, .. }) =
            (batch.values.len(), &self.row, &self.grid);
        for (at, &column) in self.kept.iter().enumerate() {
            let (form, cell) = (&forms[column], row.cell(column));
            let value = form.value(cell, *notation);
            batch.values.push(value.unwrap_or(f64::NAN));
            if value.is_none()
                && !is_no_reading(form.number(cell).unwrap_or(cell))
                && !std::mem::replace(&mut self.failed[column], true)
            {
                let cause = if *form == Form::PLAIN {
                    "is not a number"
                } else {
                    "is unlike the cells above it"
                };
                batch.faults.push(Fault {
                    after,
                    column: Some(at),
                    error: self.fault(row, column, cause),
                });
            }
        }
        for &column in &self.texts {
            if notation.parse(row.cell(column)).is_some_and(f64::is_finite)
                && !std::mem::replace(&mut self.failed[column], true)
            {
                let cause = "is a number, in a column that began without any; name the sensors with --channels";
                batch.faults.push(Fault {
                    after,
                    column: None,
                    error: self.fault(row, column, cause),
                });
            }
        }
    }

    fn pass_over(&mut self, kind: &'static str) {
        match self.passed.iter_mut().find(|it| it.0 == kind) {
            Some((.., count)) => *count += 1,
            None => self.passed.push((kind, self.row.line, 1)),
        }
    }

    fn fault(&self, row: &Row, column: usize, cause: &str) -> Error {
        let text = String::from_iter(row.text(column).chars().take(80));
        Error::Cell {
            line: row.line,
            column: self.grid.name(column),
            cause: format!("{text:?} {cause}"),
        }
    }
}
