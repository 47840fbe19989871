//! The quick way through lines that hold nothing but numbers.

use fast_float2::parse_partial;
use memchr::memchr2;
use rayon::prelude::*;

use super::Decimal;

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
            match short_decimal(line).map_or_else(|| parse_partial(line), Ok) {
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

/// A number such as −0.123 at the start of `text`, and its length. Nearly every sample is one, and
/// this takes half the time of the general parser. Up to 15 digits and their power of ten are exact
/// in `f64`, so the quotient is rounded correctly.
#[inline]
fn short_decimal(text: &[u8]) -> Option<(f64, usize)> {
    const POWERS: [f64; 15] =
        [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14];
    let minus = usize::from(*text.first()? == b'-');
    let (mut digits, mut at) = (0_i64, minus);
    let mut run = |at: &mut usize| {
        let start = *at;
        while let Some(digit @ 0..10) = text.get(*at).map(|byte| byte.wrapping_sub(b'0')) {
            (digits, *at) = (digits.wrapping_mul(10).wrapping_add(digit.into()), *at + 1);
        }
        *at - start
    };
    let whole = run(&mut at);
    at += usize::from(text.get(at) == Some(&b'.'));
    let decimals = run(&mut at);
    let short = whole > 0 && whole + decimals <= 15 && !matches!(text.get(at), Some(b'e' | b'E'));
    short.then(|| ([1.0, -1.0][minus] * (digits as f64 / POWERS[decimals]), at))
}

/// The length of the first line, without and with its LF, CR or CRLF.
pub(super) fn line_length(text: &[u8]) -> Option<(usize, usize)> {
    memchr2(b'\n', b'\r', text)
        .map(|at| (at, at + 1 + usize::from(text[at..].starts_with(b"\r\n"))))
}

#[cfg(test)]
mod tests {
    use rand::rngs::ChaCha8Rng;
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn short_decimals_have_the_bits_that_the_standard_parser_gives() {
        let (mut rng, mut taken) = (ChaCha8Rng::seed_from_u64(0), 0);
        for _ in 0..20_000 {
            let value = rng.random_range(-1.0..1.0) * 10_f64.powi(rng.random_range(-6..22));
            let text = format!("{value:.*}", rng.random_range(0..18));
            if let Some((ours, length)) = short_decimal(text.as_bytes()) {
                assert_eq!(
                    (ours.to_bits(), length),
                    (text.parse::<f64>().unwrap().to_bits(), text.len())
                );
                taken += 1;
            }
        }
        assert!(taken > 5000);
    }
}
