//! Cuts delimited text into rows of cells, and counts its lines.

use std::io::{BufRead, BufReader, Read};

use csv_core::ReadFieldResult;
use memchr::{memchr_iter, memchr2};

use super::number::{Decimal, parse};
use super::plain::{Plain, line_length};
use super::row::{Row, RowReader};
use crate::Error;

const MAX_LINE_BYTES: usize = 1 << 22;
/// The most lines of one quoted cell.
const MAX_QUOTED_LINES: u64 = 64;
const BUFFER_BYTES: usize = 1 << 20;

pub(super) struct Lines<R> {
    text: BufReader<R>,
    splitter: csv_core::Reader,
    separator: u8,
    /// The line ends that have been passed, and the last byte read.
    ends: u64,
    last: u8,
    /// The plain bytes since the last other line. As many are tried next, so little work is wasted.
    streak: usize,
    /// The latest line, with LF for its end, and its number.
    line: Vec<u8>,
    number: u64,
    /// Whether that line is yet to be split.
    is_ahead: bool,
    /// The cells of the row before.
    width: usize,
    /// Room for a cell, and how much of it is filled.
    cell: Vec<u8>,
    filled: usize,
}

impl<R: Read> Lines<R> {
    pub fn new(text: R, separator: u8) -> Self {
        let splitter = csv_core::ReaderBuilder::new().delimiter(separator).build();
        let text = BufReader::with_capacity(BUFFER_BYTES, text);
        let (ends, last, streak, line, number, is_ahead, width, cell, filled) = Default::default();
        Self {
            text,
            splitter,
            separator,
            ends,
            last,
            streak,
            line,
            number,
            is_ahead,
            width,
            cell,
            filled,
        }
    }

    /// Counts the LF, CR and CRLF that it moves past.
    fn skip_line_ends(&mut self) -> Result<(), Error> {
        while let [byte @ (b'\r' | b'\n'), ..] = *self.text.fill_buf()? {
            self.ends += u64::from(byte == b'\r' || self.last != b'\r');
            self.last = byte;
            self.text.consume(1);
        }
        Ok(())
    }

    /// Takes the next line that has any bytes, and says whether there was one.
    fn next_line(&mut self) -> Result<bool, Error> {
        if std::mem::take(&mut self.is_ahead) {
            return Ok(true);
        }
        self.skip_line_ends()?;
        self.line.clear();
        (self.number, self.last) = (self.ends + 1, 0);
        loop {
            let buffer = self.text.fill_buf()?;
            let end = memchr2(b'\n', b'\r', buffer);
            let length = end.unwrap_or(buffer.len());
            self.line.extend_from_slice(&buffer[..length]);
            self.text.consume(length);
            Error::check_limit("bytes in a line", self.line.len() as u64, MAX_LINE_BYTES)?;
            if end.is_some() || length == 0 {
                self.line.extend(end.map(|_| b'\n'));
                return Ok(!self.line.is_empty());
            }
        }
    }

    /// Adds the cells of the line or, if `is_last`, just the cell that was begun. Says whether the row is whole.
    fn split(&mut self, row: &mut Row, is_last: bool) -> bool {
        let mut rest = if is_last { &[][..] } else { &self.line[..] };
        self.cell.resize(self.cell.len().max(self.filled + rest.len() + 1), 0);
        loop {
            let (result, read, written) =
                self.splitter.read_field(rest, &mut self.cell[self.filled..]);
            (rest, self.filled) = (&rest[read..], self.filled + written);
            let ReadFieldResult::Field { record_end } = result else { return is_last };
            let cell = self.cell[..std::mem::take(&mut self.filled)].trim_ascii();
            if self.separator != b' ' || !cell.is_empty() {
                row.cells.push_field(cell);
            }
            if record_end || rest.is_empty() {
                return record_end;
            }
        }
    }

    /// Whether the line is a row in its own right, which a quote that was left open mustn't swallow.
    fn is_a_row(&self) -> bool {
        let cells = 1 + memchr_iter(self.separator, &self.line).count();
        let first = self.line.trim_ascii().split(|&byte| byte == self.separator).next();
        (self.width > 1 && cells >= self.width && self.separator != b' ')
            || first.is_some_and(|cell| parse(cell, None).is_some())
    }

    /// The row that starts in the line.
    fn read_row(&mut self, row: &mut Row) -> Result<(), Error> {
        row.cells.clear();
        (row.line, row.is_open) = (self.number, !self.line.ends_with(b"\n"));
        let is_comment = self.line.starts_with(b"# ");
        while !self.split(row, false) {
            self.is_ahead = !is_comment && self.next_line()?;
            if !self.is_ahead || self.is_a_row() {
                self.split(row, true);
                self.splitter.reset();
                break;
            } else if self.number - row.line > MAX_QUOTED_LINES {
                return Err(Error::Unusable(format!(
                    "the quote on line {} isn't closed",
                    row.line
                )));
            }
            self.is_ahead = false;
        }
        Ok(())
    }
}

impl<R: Read> RowReader for Lines<R> {
    fn read(&mut self, row: &mut Row) -> Result<bool, Error> {
        row.empty_before = 0;
        while self.next_line()? {
            let has_cells = self.separator != b' '
                && self.line.iter().any(|&byte| byte == self.separator || byte == b'"');
            self.read_row(row)?;
            if row.width() > 0 {
                self.width = row.cells.len();
                return Ok(true);
            }
            row.empty_before += u64::from(has_cells);
        }
        Ok(false)
    }

    fn read_numbers(
        &mut self,
        count: usize,
        decimal: Option<Decimal>,
        out: &mut Vec<f64>,
    ) -> Result<bool, Error> {
        if self.is_ahead {
            return Ok(false);
        }
        self.skip_line_ends()?;
        let buffer = self.text.buffer();
        let reach = line_length(buffer.get(self.streak..).unwrap_or_default());
        let text = reach.map_or(buffer, |(_, with_end)| &buffer[..self.streak + with_end]);
        let passed = Plain { numbers: count, separator: self.separator, decimal }.read(text, out);
        let Some(&last) = text[..passed.bytes].last() else {
            // A line that the buffer cuts off says nothing about the next.
            self.streak *= usize::from(line_length(buffer).is_none());
            return Ok(false);
        };
        self.streak = (self.streak + passed.bytes).min(BUFFER_BYTES);
        (self.ends, self.last) = (self.ends + passed.lines, last);
        self.text.consume(passed.bytes);
        Ok(true)
    }
}

#[cfg(test)]
mod tests {
    use rand::rngs::ChaCha8Rng;
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn a_line_read_as_numbers_has_the_values_of_its_cells() {
        let pieces =
            ["1", "25", "-3", "+", ".", ",", ";", " ", "\t", "e", "\"", "inf", "7.5", "0,5"];
        let (mut rng, mut taken) = (ChaCha8Rng::seed_from_u64(0), 0);
        for _ in 0..3000 {
            let mut line: String = (0..rng.random_range(1..6))
                .map(|_| pieces[rng.random_range(0..pieces.len())])
                .collect();
            line.push('\n');
            let separator = b",; \te"[rng.random_range(0..5)];
            let (mut row, mut numbers) = (Row::default(), Vec::new());
            Lines::new(line.as_bytes(), separator).read(&mut row).unwrap();
            let decimal =
                [None, Some(Decimal::Point), Some(Decimal::Comma)][rng.random_range(0..3)];
            let mut lines = Lines::new(line.as_bytes(), separator);
            if lines.read_numbers(rng.random_range(1..3), decimal, &mut numbers).unwrap() {
                let cells = row.cells.iter().take(row.width()).map(|cell| parse(cell, decimal));
                assert_eq!(cells.collect::<Option<Vec<_>>>(), Some(numbers), "{line:?}");
                taken += 1;
            }
        }
        assert!(taken > 100);
    }

    #[test]
    fn a_long_text_keeps_its_order_and_its_line_numbers_around_other_lines() {
        let line = |n: u32| {
            if n.is_multiple_of(70_001) { format!("\"{n}\",0\r\n") } else { format!("{n},0\r\n") }
        };
        let text: String = (1..250_000).map(line).collect();
        let (mut lines, mut row, mut numbers) =
            (Lines::new(text.as_bytes(), b','), Row::default(), Vec::new());
        loop {
            while lines.read_numbers(2, None, &mut numbers).unwrap() {}
            if !lines.read(&mut row).unwrap() {
                break;
            }
            assert_eq!(row.text(0), row.line.to_string());
            numbers.extend([row.line as f64, 0.0]);
        }
        assert!(numbers.into_iter().step_by(2).eq((1..250_000).map(f64::from)));
    }

    #[test]
    fn lines_are_counted_alike_with_any_line_end() {
        for end in ["\n", "\r\n", "\r"] {
            let text = ["1,2", "", "\"a", "b\",c", "3,4", "x"].join(end);
            let (mut lines, mut row) = (Lines::new(text.as_bytes(), b','), Row::default());
            for line in [3, 6] {
                assert!(lines.read_numbers(2, None, &mut Vec::new()).unwrap());
                assert!(lines.read(&mut row).unwrap());
                assert_eq!(row.line, line, "{end:?}");
            }
        }
    }
}
