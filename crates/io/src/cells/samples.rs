//! From rows of cells to samples. Every row is a sample, or is named as a comment, a header or a footer.

use super::Grid;
use super::form::{Form, is_words};
use super::number::{Notation, is_no_reading};
use super::row::{Row, is_comment};
use crate::Error;
use crate::source::{BLOCK_ROWS, Batch, Fault};

/// The most lines of a footer.
const LONGEST_FOOTER: usize = 200;

/// The rows of a grid's columns of numbers.
pub(super) struct Samples {
    pub grid: Grid,
    /// The grid's columns that are given out, and those of text, in which a number would be lost.
    kept: Vec<usize>,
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

impl Samples {
    pub fn new(grid: Grid, kept: Vec<usize>, texts: Vec<usize>) -> Self {
        let (failed, (row, words, passed)) = (vec![false; grid.columns.len()], Default::default());
        Self {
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
        }
    }

    pub fn fill(&mut self, batch: &mut Batch) -> Result<(), Error> {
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
