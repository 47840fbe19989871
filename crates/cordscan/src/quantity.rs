//! Parses quantities as people write them. A length or a speed must have its unit.

use std::time::Duration;

use cordscan_inspect::Unit;
use cordscan_io::{SampleType, metres_per, seconds_per};

use crate::error::{Result, invalid};

fn signed(text: &str, per: impl Fn(&str) -> Option<f64>) -> Option<f64> {
    let number = text.trim_end_matches(|c: char| c.is_alphabetic() || c == '/');
    Some(number.trim().parse::<f64>().ok()? * per(&text[number.len()..])?)
}

fn quantity(text: &str, example: &str, per: impl Fn(&str) -> Option<f64>) -> Result<f64> {
    match signed(text, per) {
        Some(value) if value > 0.0 && value.is_finite() => Ok(value),
        Some(_) => Err(invalid!("it must be above 0")),
        None => Err(invalid!("write it like {example}")),
    }
}

/// Such as `2mm`, in metres.
pub fn length(text: &str) -> Result<f64> {
    quantity(text, "2mm or 0.0005m", metres_per)
}

/// A signed distance along an axis, such as `-12.5m`.
pub fn offset(text: &str, axis: Unit) -> Result<f64> {
    let (example, per): (_, fn(&str) -> Option<f64>) = match axis {
        Unit::Metres => ("-12.5m", metres_per),
        Unit::Seconds => ("-12.5s, as the runs have times", seconds_per),
        Unit::Samples => ("-1250, as the runs have no axis", |unit| unit.is_empty().then_some(1.0)),
    };
    let value = signed(text, per).or(text.parse().ok().filter(|&value| value == 0.0));
    value.ok_or_else(|| invalid!("write it like {example}"))
}

/// Such as `2026-03-01`.
pub fn date(text: &str) -> Result<jiff::civil::Date> {
    let date = text.parse().ok().filter(|date: &jiff::civil::Date| date.year() >= 1900);
    date.ok_or_else(|| invalid!("write the date like 2026-03-01"))
}

/// Such as `2kHz`, in hertz.
pub fn rate(text: &str) -> Result<f64> {
    let units = [("", 1.0), ("hz", 1.0), ("khz", 1e3), ("mhz", 1e6)];
    quantity(text, "300Hz or 2kHz", |unit| {
        units.iter().find(|known| known.0.eq_ignore_ascii_case(unit)).map(|known| known.1)
    })
}

/// Such as `0.5m/s`, in metres a second.
pub fn speed(text: &str) -> Result<f64> {
    quantity(text, "0.5m/s", |unit| {
        unit.split_once('/')
            .and_then(|(length, time)| Some(metres_per(length)? / seconds_per(time)?))
    })
}

/// Such as `30s` or `5min`.
pub fn duration(text: &str) -> Result<Duration> {
    Duration::try_from_secs_f64(quantity(text, "30s or 5min", seconds_per)?)
        .map_err(|_| invalid!("it is too long"))
}

/// A plain number above 0.
pub fn positive(text: &str) -> Result<f64> {
    quantity(text, "10 or 0.25", |unit| unit.is_empty().then_some(1.0))
}

/// What is between a file's cells: one character, `tab` or `space`.
pub fn separator(text: &str) -> Result<u8> {
    match text.as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        b"space" => Ok(b' '),
        &[character] => Ok(character),
        _ => Err(invalid!("give one character, `tab` or `space`")),
    }
}

/// How a raw sample is stored, such as `u16` or `i16be`: its type, and whether its high byte comes first.
pub fn sample_type(text: &str) -> Result<(SampleType, bool)> {
    let mut all = SampleType::ALL.into_iter().flat_map(|sample| [(sample, false), (sample, true)]);
    all.find(|&(sample, big_endian)| sample.name(big_endian) == text).ok_or_else(|| {
        let names = SampleType::ALL.map(|sample| sample.name(false)).join(", ");
        invalid!("give one of {names}, with `be` after it if the high byte comes first")
    })
}
