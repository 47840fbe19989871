//! Parses quantities on the command line. A length or a speed must have its unit.

use cordscan_io::{metres_per, seconds_per};

fn quantity(text: &str, example: &str, per: impl Fn(&str) -> Option<f64>) -> Result<f64, String> {
    let number = text.trim_end_matches(|c: char| c.is_alphabetic() || c == '/');
    let value = number.trim().parse::<f64>().ok().zip(per(&text[number.len()..]));
    match value.map(|(value, unit)| value * unit) {
        Some(value) if value > 0.0 && value.is_finite() => Ok(value),
        Some(_) => Err("it must be above 0".into()),
        None => Err(format!("write it like {example}")),
    }
}

pub fn length(text: &str) -> Result<f64, String> {
    quantity(text, "2mm or 0.0005m", metres_per)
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
