//! Tells sensors from the columns that say when or where, by their names and by how their values run.

use super::{Axis, Clock, Course};
use crate::Error;
use crate::names::{is_among, words};
use crate::source::{Column, Coordinate};
use crate::units::{metres_per, seconds_per, unit_of};

/// Nobody samples a rope more coarsely; steps that seem longer are in smaller units.
const LONGEST_STEP_M: f64 = 0.05;
const LONGEST_STEP_S: f64 = 4.0;
/// The seconds from 1970 to 2001 and to 2096. A clock between them, times a power of 1,000, counts from then.
const EPOCH_S: std::ops::Range<f64> = 1e9..4e9;

/// Which columns to use, by name or by number from 1. The defaults find that out.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// The sensors, in this order.
    pub channels: Vec<String>,
    /// Columns to take after the sensors, and never as one of them.
    pub extra_channels: Vec<String>,
    /// The column of times; `none` if no column is to be taken for one.
    pub time: Option<String>,
    /// The column of positions.
    pub position: Option<String>,
    /// The metres in one unit of that column, or in one count of an encoder's.
    pub position_unit_m: Option<f64>,
    /// Whether to use no column for the axis, as the caller knows the spacing.
    pub no_axis: bool,
}

impl Selection {
    /// For [`time`](Self::time).
    pub const NO_TIME: &str = "none";
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Sensor,
    Time,
    Position,
    Encoder,
    /// The rows' own numbers.
    Index,
    /// No sensor, by how its values have run so far.
    Counter,
    /// No sensor, by its name or by choice.
    Other,
    /// Its name and its values disagree, or it is smooth beside sensors that aren't.
    Either,
}

pub(crate) struct Roles {
    pub channels: Vec<usize>,
    pub axis: Option<Axis>,
    /// The axis or, without one, any column that shows lost rows.
    pub clock: Option<Clock>,
    /// The columns whose later values may show that their role is wrong, and whether each is a sensor.
    pub watched: Vec<(usize, bool)>,
    pub notes: Vec<String>,
}

/// `first` holds the file's first rows, and `courses` are those of their columns.
pub(crate) fn assign(
    columns: &[Column],
    names: &[String],
    (first, courses): (&[f64], &[Course]),
    selection: &Selection,
) -> Result<Roles, Error> {
    let all = 0..columns.len();
    let has_noise = courses.iter().any(Course::stays_level);
    let mut roles =
        Vec::from_iter(all.clone().map(|c| role_of(&columns[c], &courses[c], c == 0, has_noise)));
    let is_unnamed = columns.iter().all(|column| column.name.is_none() && !column.is_stamps);
    if (is_unnamed && !roles.contains(&Role::Sensor))
        || matches!(roles[..], [Role::Counter | Role::Index | Role::Other])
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
    let has_no_clock = selection.time.as_deref() == Some(Selection::NO_TIME);
    let time = selection.time.as_ref().filter(|_| !has_no_clock).map(find).transpose()?;
    let position = selection.position.as_ref().map(find).transpose()?;
    chosen.iter().chain(&extra).chain(&time).chain(&position).for_each(|&c| roles[c] = Role::Other);
    if let Some(c) = all.clone().find(|&c| roles[c] == Role::Either && chosen.is_empty()) {
        let question = format!("column {:?} could be a sensor, or say when or where", names[c]);
        return Err(Error::Ambiguous { question, flag: "--channels, --time or --position" });
    }

    let first_with = |role| all.clone().find(|&c| roles[c] == role);
    let counter = selection.position_unit_m.and(first_with(Role::Encoder));
    let position = position.or(counter.or(first_with(Role::Position)).filter(|_| time.is_none()));
    let clock = time.or(first_with(Role::Time)).filter(|_| !has_no_clock);
    // Stamps that change in few rows would place those rows worse than a rate does.
    let is_fine = |&c: &usize| {
        !columns[c].is_stamps || time.is_some() || 16 * courses[c].changes >= courses[c].rows
    };
    let mut notes = Vec::new();
    let axis = match (position, clock.filter(is_fine)) {
        _ if selection.no_axis => None,
        (Some(c), _) => Some((c, Coordinate::Metres)),
        _ if selection.position_unit_m.is_some() => {
            let question = "no column looks like positions or encoder counts".into();
            return Err(Error::Ambiguous { question, flag: "--position" });
        }
        (None, time) => time.map(|c| (c, Coordinate::Seconds)),
    };
    let with_unit = |(c, kind): (usize, Coordinate)| {
        let known = per_unit(&columns[c], &names[c], &courses[c], kind, selection)?;
        let (what, unit) =
            if kind == Coordinate::Metres { ("positions", "m") } else { ("times", "s") };
        let (per, assumed) =
            (known.unwrap_or(1.0), if known.is_none() { " (assumed)" } else { "" });
        notes.push(format!("{what} from {:?}, in units of {per} {unit}{assumed}", names[c]));
        Ok::<_, Error>(Axis::new(c, kind, per, columns[c].is_stamps))
    };
    let axis = axis.map(with_unit).transpose()?;
    let witness = clock.or(first_with(Role::Index)).filter(|_| !has_no_clock);
    let witness = witness.map(|c| Axis::new(c, Coordinate::Seconds, 1.0, columns[c].is_stamps));
    let clock =
        axis.clone().or(witness).map(|it| Clock::new(it, first.chunks_exact(columns.len())));

    let is_free = |&c: &usize| {
        chosen.is_empty() && !extra.contains(&c) && axis.as_ref().is_none_or(|it| it.column != c)
    };
    let (sensors, others): (Vec<usize>, Vec<usize>) =
        all.clone().filter(is_free).partition(|&c| roles[c] == Role::Sensor);
    for &c in &others {
        let hint = match roles[c] {
            Role::Encoder => "; --position-unit gives an encoder's step",
            Role::Counter => ", as it has no noise; --position or --time makes it the axis",
            _ => "",
        };
        notes.push(format!("column {:?} is not a sensor{hint}", names[c]));
    }
    let quiet = sensors
        .iter()
        .filter(|&&c| courses[c].is_undecided() && sensors.len() > 1)
        .map(|&c| (c, true));
    let watched = quiet
        .chain(others.iter().filter(|&&c| roles[c] == Role::Counter).map(|&c| (c, false)))
        .collect();
    if sensors.is_empty() && chosen.is_empty() {
        return Err(Error::Ambiguous {
            question: "no column looks like a sensor".into(),
            flag: "--channels",
        });
    }
    Ok(Roles { channels: [sensors, chosen, extra].concat(), axis, clock, watched, notes })
}

/// The seconds or metres in one unit of the axis; `None` if nothing says, and nothing speaks against 1.
fn per_unit(
    column: &Column,
    name: &str,
    course: &Course,
    kind: Coordinate,
    selection: &Selection,
) -> Result<Option<f64>, Error> {
    let (stated, flag) = match kind {
        _ if column.is_stamps => return Ok(Some(1.0)),
        Coordinate::Metres if selection.position_unit_m.is_some() => {
            return Ok(selection.position_unit_m);
        }
        Coordinate::Metres => (unit_of(column, metres_per), "--position-unit"),
        Coordinate::Seconds => (unit_of(column, seconds_per), "--rate, or a name such as time_ms"),
    };
    let since_1970 =
        [1.0, 1e-3, 1e-6, 1e-9].into_iter().find(|per| EPOCH_S.contains(&(course.first * per)));
    let longest = if kind == Coordinate::Metres { LONGEST_STEP_M } else { LONGEST_STEP_S };
    let is_coarse = course.step * course.changes as f64 > longest * course.rows as f64;
    let (question, flag) = match (stated, kind) {
        (Ok(Some(per)), _) => return Ok(Some(per)),
        (Err(unit), _) if unit.contains(char::REPLACEMENT_CHARACTER) => {
            (format!("the unit of column {name:?} is in some code page"), "--encoding")
        }
        (_, Coordinate::Seconds) if since_1970.is_some() => return Ok(since_1970),
        (Err(unit), _) => {
            (format!("column {name:?} is in {unit:?}, which could be any unit"), flag)
        }
        _ if is_coarse => {
            let unit = format!("{kind:?}").to_lowercase();
            (format!("column {name:?} has no unit, and its steps are too long for {unit}"), flag)
        }
        _ => return Ok(None),
    };
    Err(Error::Ambiguous { question, flag })
}

/// `has_noise` says whether any column of the file has.
fn role_of(column: &Column, course: &Course, is_first: bool, has_noise: bool) -> Role {
    let words = words(column.name.as_deref().unwrap_or_default());
    let has = |list: &str| words.iter().any(|word| is_among(word, list));
    let has_unit = |per| unit_of(column, per).is_ok_and(|it| it.is_some());
    // A sensor may be called "pos 1" or "x", so a name counts only if the values run like an axis's, or if it
    // can mean nothing else.
    let is_plain =
        words.len() <= 2 && !words.iter().any(|word| word.contains(|c: char| c.is_ascii_digit()));
    let runs = course.goes_one_way() || course.is_a_journey();
    let named =
        |sure: &str, likely: &str| (has(sure) && (is_plain || runs)) || (has(likely) && runs);
    let role = match () {
        () if column.is_stamps => return Role::Time,
        () if has("encoder enc odometer tacho")
            || (named("pulses ticks", "pulse count counts counter")
                && !has("time timestamp zeit")) =>
        {
            Role::Encoder
        }
        () if named("position distance metres meters", "pos dist location length weg") => {
            Role::Position
        }
        () if has("x s") && runs && has_unit(metres_per) => Role::Position,
        () if named("time timestamp seconds millis micros zeit", "t sec ms elapsed")
            || words == ["x", "value"] =>
        {
            Role::Time
        }
        () if has("x") && runs && has_unit(seconds_per) => Role::Time,
        () if named("speed velocity", "") => return Role::Other,
        () if course.counts_rows()
            && has("index idx sample samples n i no id row seq sequence") =>
        {
            Role::Index
        }
        () if named("index idx", "") => return Role::Other,
        () if named("", "sample samples n i no id row x unnamed")
            || course.is_a_counter()
            || (course.counts_rows() && is_first && words.is_empty()) =>
        {
            Role::Counter
        }
        () if has_noise && course.is_a_journey() => Role::Either,
        () => return Role::Sensor,
    };
    if course.stays_level() { Role::Either } else { role }
}
