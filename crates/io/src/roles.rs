//! Tells sensors from the columns that say when or where.

use crate::Error;
use crate::source::Column;
use crate::units::{metres_per, seconds_per};

/// What a recording's axis column holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coordinate {
    /// Times.
    Seconds,
    /// Positions.
    Metres,
}

/// Which columns to use, by name or by number from 1. The defaults find that out.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// The sensors, in this order.
    pub channels: Vec<String>,
    /// Columns to take after the sensors, and never as one of them.
    pub extra_channels: Vec<String>,
    /// The column of times.
    pub time: Option<String>,
    /// The column of positions.
    pub position: Option<String>,
    /// The metres in one unit of that column, or in one count of an encoder's.
    pub position_unit_m: Option<f64>,
    /// Whether to use no column for the axis, as the caller knows the spacing.
    pub no_axis: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Sensor,
    Time,
    Position,
    Encoder,
    Other,
}

pub(crate) struct Roles {
    pub channels: Vec<usize>,
    /// The axis's column and kind, and what to multiply it by.
    pub axis: Option<(usize, Coordinate, f64)>,
    pub notes: Vec<String>,
}

/// `first` holds the file's first rows.
pub(crate) fn assign(
    columns: &[Column],
    names: &[String],
    first: &[f64],
    selection: &Selection,
) -> Result<Roles, Error> {
    let values = |c: usize| {
        first[c..]
            .iter()
            .step_by(columns.len())
            .copied()
            .filter(|x| x.is_finite())
            .collect::<Vec<_>>()
    };
    let mut roles: Vec<Role> =
        (0..columns.len()).map(|c| role_of(&columns[c], &values(c), c == 0)).collect();
    if columns.iter().all(|column| column.name.is_none()) && !roles.contains(&Role::Sensor)
        || roles == [Role::Other]
    {
        roles.fill(Role::Sensor);
    }
    let find = |name: &String| {
        let by_name =
            names.iter().position(|own| own.trim().to_lowercase() == name.trim().to_lowercase());
        let by_number = || name.parse::<usize>().ok()?.checked_sub(1).filter(|&c| c < names.len());
        by_name
            .or_else(by_number)
            .ok_or_else(|| Error::no_such("numeric column", name, names.iter()))
    };
    let chosen: Vec<usize> = selection.channels.iter().map(find).collect::<Result<_, _>>()?;
    let extra: Vec<usize> = selection.extra_channels.iter().map(find).collect::<Result<_, _>>()?;
    extra.iter().for_each(|&c| roles[c] = Role::Other);
    let first_with = |role| (0..roles.len()).find(|c| roles[*c] == role && !chosen.contains(c));
    let (time, position) = (
        selection.time.as_ref().map(find).transpose()?,
        selection.position.as_ref().map(find).transpose()?,
    );
    let counter = selection.position_unit_m.and(first_with(Role::Encoder));
    let position = position.or(counter.or(first_with(Role::Position)).filter(|_| time.is_none()));
    let time = time.or(first_with(Role::Time));

    let mut notes = Vec::new();
    let axis = match (position, time) {
        _ if selection.no_axis => None,
        (Some(c), _) => {
            let known = selection.position_unit_m.or(unit_of(&columns[c], metres_per));
            let x = values(c);
            // Nobody samples a rope every 5 cm; more likely, these are millimetres or counts.
            if known.is_none()
                && x.len() > 1
                && (x[x.len() - 1] - x[0]).abs() > 0.05 * x.len() as f64
            {
                return Err(Error::Ambiguous {
                    question: format!(
                        "column {:?} has no unit, and its steps are too long for metres",
                        names[c]
                    ),
                    flag: "--position-unit",
                });
            }
            notes.push(format!(
                "positions from {:?}, in units of {} m{}",
                names[c],
                known.unwrap_or(1.0),
                if known.is_none() { " (assumed)" } else { "" }
            ));
            Some((c, Coordinate::Metres, known.unwrap_or(1.0)))
        }
        _ if selection.position_unit_m.is_some() => {
            return Err(Error::Ambiguous {
                question: "no column looks like positions or encoder counts".into(),
                flag: "--position",
            });
        }
        (None, Some(c)) => {
            let known = unit_of(&columns[c], seconds_per);
            notes.push(format!(
                "times from {:?}, in units of {} s{}",
                names[c],
                known.unwrap_or(1.0),
                if known.is_none() { " (assumed)" } else { "" }
            ));
            Some((c, Coordinate::Seconds, known.unwrap_or(1.0)))
        }
        (None, None) => None,
    };
    let is_axis = |c: usize| axis.is_some_and(|axis| axis.0 == c);
    for c in (0..roles.len()).filter(|&c| {
        roles[c] != Role::Sensor && !is_axis(c) && chosen.is_empty() && !extra.contains(&c)
    }) {
        let hint = if roles[c] == Role::Encoder {
            "; --position-unit gives an encoder's step"
        } else {
            ""
        };
        notes.push(format!("column {:?} is not a sensor{hint}", names[c]));
    }
    let channels = if chosen.is_empty() {
        (0..roles.len()).filter(|&c| roles[c] == Role::Sensor && !is_axis(c)).collect()
    } else {
        chosen
    };
    if channels.is_empty() {
        return Err(Error::Ambiguous {
            question: "no column looks like a sensor".into(),
            flag: "--channels",
        });
    }
    Ok(Roles { channels: [channels, extra].concat(), axis, notes })
}

/// A name's words: "Time (ms)", "time_ms" and "TIME [ms]" all give time and ms.
fn words(text: &str) -> Vec<String> {
    text.to_lowercase()
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_owned)
        .collect()
}

fn unit_of(column: &Column, per: fn(&str) -> Option<f64>) -> Option<f64> {
    [&column.unit, &column.name].into_iter().flatten().find_map(|text| per(words(text).last()?))
}

fn role_of(column: &Column, values: &[f64], is_first: bool) -> Role {
    let steps = || values.windows(2).map(|pair| pair[1] - pair[0]);
    let one_way = (steps().all(|step| step >= 0.0) || steps().all(|step| step <= 0.0))
        && steps().any(|step| step != 0.0);
    let even = values.len() >= 8
        && steps().all(|step| (step / (values[1] - values[0]) - 1.0).abs() < 0.05);
    let words = words(column.name.as_deref().unwrap_or_default());
    let has = |list: &str| words.iter().any(|word| list.split(' ').any(|known| known == word));
    // A sensor may be called "pos 1" or "x", so a name counts only if the values go one way, or if it
    // can mean nothing else.
    let plain =
        words.len() <= 2 && !words.iter().any(|word| word.contains(|c: char| c.is_ascii_digit()));
    let named =
        |sure: &str, likely: &str| (has(sure) && (plain || one_way)) || (has(likely) && one_way);
    match () {
        () if has("encoder enc odometer tacho")
            || named("pulses ticks", "pulse count counts counter") =>
        {
            Role::Encoder
        }
        () if named("position distance metres meters", "pos dist location length weg") => {
            Role::Position
        }
        () if named("time timestamp seconds zeit", "t sec elapsed")
            || (words == ["x", "value"]) =>
        {
            Role::Time
        }
        () if one_way && has("x") && unit_of(column, seconds_per).is_some() => Role::Time,
        () if one_way && has("x s") && unit_of(column, metres_per).is_some() => Role::Position,
        () if named("index idx speed velocity", "sample samples n i no id row x unnamed") => {
            Role::Other
        }
        // No sensor is free of noise for so long.
        () if (one_way && steps().filter(|&step| step != 0.0).count() >= 64)
            || (even && is_first && words.is_empty()) =>
        {
            Role::Other
        }
        () => Role::Sensor,
    }
}
