//! Cuts delimited text into rows of cells, and counts its lines.

use std::io::{BufRead, BufReader, Read};

use csv_core::ReadFieldResult;

use super::number::Decimal;
use super::plain::{Plain, line_length};
use super::row::{Row, RowReader};
use crate::Error;

const MAX_LINE_BYTES: usize = 1 << 22;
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
    cell: Vec<u8>,
}

impl<R: Read> Lines<R> {
    pub fn new(text: R, separator: u8) -> Self {
        let splitter = csv_core::ReaderBuilder::new().delimiter(separator).build();
        let text = BufReader::with_capacity(BUFFER_BYTES, text);
        Self { text, splitter, separator, ends: 0, last: 0, streak: 0, cell: Vec::new() }
    }

    /// Moves past some bytes, and counts the LF, CR and CRLF among them.
    fn advance(&mut self, bytes: usize) {
        for &byte in &self.text.buffer()[..bytes] {
            self.ends += u64::from(byte == b'\r' || (byte == b'\n' && self.last != b'\r'));
            self.last = byte;
        }
        self.text.consume(bytes);
    }

    fn skip_line_ends(&mut self) -> Result<(), Error> {
        while let [b'\r' | b'\n', ..] = self.text.fill_buf()? {
            self.advance(1);
        }
        Ok(())
    }
}

impl<R: Read> RowReader for Lines<R> {
    fn read(&mut self, row: &mut Row) -> Result<bool, Error> {
        self.skip_line_ends()?;
        row.line = self.ends + 1;
        row.cells.clear();
        let (mut line_bytes, mut filled) = (0, 0);
        loop {
            self.cell.resize(self.cell.len().max(filled + 1024), 0);
            let (result, read, written) =
                self.splitter.read_field(self.text.fill_buf()?, &mut self.cell[filled..]);
            self.advance(read);
            (line_bytes, filled) = (line_bytes + read as u64, filled + written);
            Error::check_limit(
                "bytes in a line, or in an unclosed quote,",
                line_bytes,
                MAX_LINE_BYTES,
            )?;
            match result {
                ReadFieldResult::InputEmpty | ReadFieldResult::OutputFull => {}
                ReadFieldResult::End => return Ok(false),
                ReadFieldResult::Field { record_end } => {
                    let cell = self.cell[..std::mem::take(&mut filled)].trim_ascii();
                    if self.separator != b' ' || !cell.is_empty() {
                        row.cells.push_field(cell);
                    }
                    if record_end {
                        return Ok(true);
                    }
                }
            }
        }
    }

    fn read_numbers(
        &mut self,
        count: usize,
        decimal: Option<Decimal>,
        out: &mut Vec<f64>,
    ) -> Result<bool, Error> {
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
    use crate::cells::number::parse;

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
