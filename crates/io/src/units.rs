//! Units, as files write them.

/// The metres in a unit of length.
pub fn metres_per(unit: &str) -> Option<f64> {
    Some(match unit {
        "m" | "metre" | "metres" | "meter" | "meters" => 1.0,
        "km" => 1e3,
        "cm" => 1e-2,
        "mm" => 1e-3,
        "um" | "µm" | "μm" => 1e-6,
        "ft" | "feet" => 0.3048,
        "in" | "inch" => 0.0254,
        _ => return None,
    })
}

/// The seconds in a unit of time.
pub fn seconds_per(unit: &str) -> Option<f64> {
    Some(match unit {
        "s" | "sec" | "second" | "seconds" => 1.0,
        "min" => 60.0,
        "ms" => 1e-3,
        "us" | "µs" | "μs" => 1e-6,
        "ns" => 1e-9,
        _ => return None,
    })
}

/// Whether a cell could be in a row of units.
pub(crate) fn is_unit(cell: &str) -> bool {
    let cell = cell.to_lowercase();
    let others = " - -- 1 % # v mv kv volt volts t mt ut nt g gs mg gauss a ma a/m hz khz n kg c k count counts lsb adc pulses ticks m/s sequence unit units";
    let plain = |unit: &str| {
        others.split(' ').any(|known| known == unit)
            || metres_per(unit).or(seconds_per(unit)).is_some()
    };
    // Symbols such as µT and °C, in whatever code page.
    plain(&cell)
        || cell.starts_with(['[', '('])
        || (!cell.is_ascii()
            && cell.chars().count() <= 4
            && !cell.contains(|c: char| c.is_ascii_digit()))
}
