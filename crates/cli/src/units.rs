//! Parses quantities on the command line. A length or a speed must have its unit.

use cordscan_io::{metres_per, seconds_per};

fn signed(text: &str, per: impl Fn(&str) -> Option<f64>) -> Option<f64> {
    let number = text.trim_end_matches(|c: char| c.is_alphabetic() || c == '/');
    Some(number.trim().parse::<f64>().ok()? * per(&text[number.len()..])?)
}

fn quantity(text: &str, example: &str, per: impl Fn(&str) -> Option<f64>) -> Result<f64, String> {
    match signed(text, per) {
        Some(value) if value > 0.0 && value.is_finite() => Ok(value),
        Some(_) => Err("it must be above 0".into()),
        None => Err(format!("write it like {example}")),
    }
}

pub fn length(text: &str) -> Result<f64, String> {
    quantity(text, "2mm or 0.0005m", metres_per)
}

/// A signed distance along an axis whose unit is `m`, `s` or `sample`.
pub fn offset(text: &str, axis: &str) -> Result<f64, String> {
    let (example, per): (_, fn(&str) -> Option<f64>) = match axis {
        "m" => ("-12.5m", metres_per),
        "s" => ("-12.5s, as the runs have times", seconds_per),
        _ => ("-1250, as the runs have no axis", |unit| unit.is_empty().then_some(1.0)),
    };
    let value = signed(text, per).or(text.parse().ok().filter(|&value| value == 0.0));
    value.ok_or_else(|| format!("write it like {example}"))
}

pub fn rate(text: &str) -> Result<f64, String> {
    let units = [("", 1.0), ("hz", 1.0), ("khz", 1e3), ("mhz", 1e6)];
    quantity(text, "300Hz or 2kHz", |unit| {
        units.iter().find(|known| known.0.eq_ignore_ascii_case(unit)).map(|known| known.1)
    })
}

pub fn speed(text: &str) -> Result<f64, String> {
    quantity(text, "0.5m/s", |unit| {
        unit.split_once('/')
            .and_then(|(length, time)| Some(metres_per(length)? / seconds_per(time)?))
    })
}

pub fn positive(text: &str) -> Result<f64, String> {
    quantity(text, "10 or 0.25", |unit| unit.is_empty().then_some(1.0))
}

pub fn separator(text: &str) -> Result<u8, String> {
    match text.as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        b"space" => Ok(b' '),
        &[character] => Ok(character),
        _ => Err("give one character, `tab` or `space`".into()),
    }
}
