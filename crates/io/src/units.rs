//! Units, as files write them.

use crate::Coordinate;
use crate::names::{is_among, words};
use crate::source::Column;

/// The metres in a unit of length.
pub fn metres_per(unit: &str) -> Option<f64> {
    Some(match unit {
        "m" | "metre" | "metres" | "meter" | "meters" => 1.0,
        "km" => 1e3,
        "cm" => 1e-2,
        "mm" | "millimetres" | "millimeters" => 1e-3,
        "um" | "µm" | "μm" => 1e-6,
        "ft" | "feet" => 0.3048,
        "in" | "inch" | "inches" => 0.0254,
        _ => return None,
    })
}

/// The seconds in a unit of time.
pub fn seconds_per(unit: &str) -> Option<f64> {
    Some(match unit {
        "s" | "sec" | "secs" | "second" | "seconds" => 1.0,
        "min" | "minutes" => 60.0,
        "h" | "hours" => 3600.0,
        "ms" | "msec" | "millis" | "milliseconds" => 1e-3,
        "us" | "µs" | "μs" | "usec" | "micros" | "microseconds" => 1e-6,
        "ns" | "nanos" | "nanoseconds" => 1e-9,
        _ => return None,
    })
}

/// What a unit of time or length measures, and its seconds or metres.
pub(crate) fn axis_per(unit: &str) -> Option<(Coordinate, f64)> {
    let unit = unit.trim().to_lowercase();
    let time = seconds_per(&unit).map(|per| (Coordinate::Seconds, per));
    time.or(metres_per(&unit).map(|per| (Coordinate::Metres, per)))
}

/// Whether a cell could be in a row of units.
pub(crate) fn is_unit(cell: &str) -> bool {
    let cell = cell.to_lowercase();
    let others = " - -- 1 % # v mv kv volt volts t mt ut nt g gs mg gauss a ma a/m hz khz n kg c k count counts lsb adc pulses ticks m/s sequence unit units";
    let plain =
        |unit: &str| is_among(unit, others) || metres_per(unit).or(seconds_per(unit)).is_some();
    // Symbols such as µT and °C, in whatever code page.
    plain(&cell)
        || cell.starts_with(['[', '('])
        || (!cell.is_ascii()
            && cell.chars().count() <= 4
            && !cell.contains(|c: char| c.is_ascii_digit()))
}

/// What a column's unit or its name says that it is measured in. An error has a unit that `per` doesn't know.
pub(crate) fn unit_of(
    column: &Column,
    per: fn(&str) -> Option<f64>,
) -> Result<Option<f64>, String> {
    let name = column.name.as_deref().unwrap_or_default();
    let bracketed = name.split(['(', '[']).skip(1).filter_map(|rest| rest.split([')', ']']).next());
    let stated = column.unit.as_deref().into_iter().chain(bracketed);
    let stated = Vec::from_iter(stated.filter(|unit| !words(unit).is_empty()));
    // A µ in another code page would leave what looks like seconds or metres.
    if let Some(garbled) =
        [name].iter().chain(&stated).find(|it| it.contains(char::REPLACEMENT_CHARACTER))
    {
        return Err((*garbled).to_owned());
    }
    let last = |text: &&str| per(words(text).last()?);
    let inside =
        || words(name).iter().filter(|word| word.len() > 1 && *word != "in").find_map(|it| per(it));
    match stated.iter().chain([&name]).find_map(last).or_else(inside) {
        None if !stated.is_empty() => Err(stated[0].to_owned()),
        known => Ok(known),
    }
}
