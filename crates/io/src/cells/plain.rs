//! The quick way through lines that hold nothing but numbers.

use fast_float2::parse_partial;
use memchr::memchr2;
use rayon::prelude::*;

use super::number::Decimal;

/// About the bytes that one task reads.
const TASK_BYTES: usize = 1 << 15;

/// What such a line is like.
#[derive(Clone, Copy)]
pub(super) struct Plain {
    pub numbers: usize,
    pub separator: u8,
    pub decimal: Option<Decimal>,
}

/// How far the plain lines went.
#[derive(Clone, Copy, Default)]
pub(super) struct Passed {
    pub bytes: usize,
    pub lines: u64,
}

impl Plain {
    /// Appends the numbers of the whole, plain lines at the start of `text`.
    pub fn read(self, text: &[u8], out: &mut Vec<f64>) -> Passed {
        let (mut parts, mut rest) = (Vec::new(), text);
        while let Some(end) = rest.get(TASK_BYTES..).and_then(line_length) {
            parts.extend(rest.split_off(..TASK_BYTES + end.1));
        }
        parts.push(rest);
        let mut all = Passed::default();
        let read: Vec<_> = parts.par_iter().map(|part| self.read_part(part)).collect();
        for (part, (numbers, passed)) in parts.iter().zip(read) {
            out.extend(numbers);
            all = Passed { bytes: all.bytes + passed.bytes, lines: all.lines + passed.lines };
            if passed.bytes < part.len() {
                break;
            }
        }
        all
    }

    fn read_part(self, text: &[u8]) -> (Vec<f64>, Passed) {
        if self.decimal == Some(Decimal::Comma) {
            let swap =
                |byte: u8| if matches!(byte, b',' | b'.') { byte ^ (b',' ^ b'.') } else { byte };
            let with_points = Self { separator: swap(self.separator), decimal: None, ..self };
            return with_points.read_part(&Vec::from_iter(text.iter().copied().map(swap)));
        }
        // A separator that can be part of a number would be swallowed by one.
        if self.separator.is_ascii_alphanumeric() || b".+-()_".contains(&self.separator) {
            return Default::default();
        }
        let (mut numbers, mut passed) = (Vec::with_capacity(text.len() / 4), Passed::default());
        while let Some((length, with_end)) = line_length(&text[passed.bytes..]) {
            let before = numbers.len();
            let whole = self.push_numbers(&text[passed.bytes..][..length], &mut numbers);
            if !whole || (length > 0 && numbers.len() != before + self.numbers) {
                numbers.truncate(before);
                break;
            }
            passed = Passed { bytes: passed.bytes + with_end, lines: passed.lines + 1 };
        }
        (numbers, passed)
    }

    /// Says whether the whole line was numbers.
    fn push_numbers(self, mut line: &[u8], out: &mut Vec<f64>) -> bool {
        loop {
            match parse_partial(line) {
                // It may have been a comma that parts two numbers.
                Ok((_, length)) if line[length - 1] == b'.' => return false,
                Ok((value, length)) => {
                    out.push(value);
                    match &line[length..] {
                        [next, rest @ ..] if *next == self.separator => line = rest,
                        rest => return rest.is_empty(),
                    }
                }
                Err(_) if line.starts_with(b" ") => line = &line[1..],
                Err(_) => return line.is_empty(),
            }
        }
    }
}

/// The length of the first line, without and with its LF, CR or CRLF.
pub(super) fn line_length(text: &[u8]) -> Option<(usize, usize)> {
    memchr2(b'\n', b'\r', text)
        .map(|at| (at, at + 1 + usize::from(text[at..].starts_with(b"\r\n"))))
}
