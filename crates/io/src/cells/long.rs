//! Long format: each row has one sensor's value, and a column says which. The rows may come in any order of the
//! sensors, so the file is read into memory.

use std::collections::{HashMap, HashSet};

use super::Grid;
use super::form::Form;
use super::samples::Samples;
use crate::Error;
use crate::names::{is_among, names_sensors};
use crate::source::{BLOCK_ROWS, Batch, Column, MAX_COLUMNS, Source};

const MAX_VALUES: usize = 1 << 27;

/// The column that says which sensor a row is from, if there is one.
pub(super) fn column_of_sensors(grid: &Grid) -> Option<usize> {
    let name = |column: usize| grid.columns[column].name.as_deref().unwrap_or_default();
    let has_values =
        (0..grid.columns.len()).any(|c| is_among(name(c), "value values reading wert"));
    let numeric = grid.forms.iter().filter(|form| **form != Form::Text).count();
    let says_which = |&column: &usize| {
        let cells = Vec::from_iter(grid.head.iter().map(|row| row.cell(column)));
        let (kinds, is_text) =
            (HashSet::<_>::from_iter(&cells).len(), grid.forms[column] == Form::Text);
        let repeated = cells.iter().zip(cells.iter().skip(kinds)).filter(|(a, b)| a == b).count();
        // The names come round in turn, or those of one sensor come first.
        let takes_turns = kinds > 1
            && 2 * repeated > cells.len()
            && 2 * cells.windows(2).filter(|pair| pair[0] != pair[1]).count() > cells.len();
        match (names_sensors(name(column)), is_text) {
            (true, true) => takes_turns || numeric <= 2,
            (true, false) => has_values && 8 * kinds <= cells.len(),
            (false, is_text) => is_text && takes_turns && numeric <= 2,
        }
    };
    (0..grid.columns.len()).find(says_which)
}

/// One sensor's rows.
struct Series {
    name: String,
    values: Vec<f64>,
    /// The values that have been given out.
    given: usize,
}

/// `columns` are those of numbers. If there are several, the first says when or where a row was taken.
pub(super) fn open(
    mut samples: Samples,
    sensors: usize,
    columns: &[Column],
    mut notes: Vec<String>,
) -> Result<Source, Error> {
    let (mut all, mut numbers) = (Vec::<Series>::new(), HashMap::<Vec<u8>, usize>::new());
    let (mut batch, width, mut count) = (Batch::default(), columns.len(), 0);
    notes.push(format!("one sensor for each {:?}", samples.grid.name(sensors)));
    while samples.next_row(&mut notes)? {
        samples.push_values(&mut batch);
        batch.faults.pop().map_or(Ok(()), |fault| Err(fault.error))?;
        let cell = samples.row.cell(sensors);
        if !numbers.contains_key(cell) {
            numbers.insert(cell.to_vec(), all.len());
            all.push(Series { name: samples.row.text(sensors), values: Vec::new(), given: 0 });
            Error::check_limit("sensors", all.len() as u64, MAX_COLUMNS)?;
        }
        all[numbers[cell]].values.append(&mut batch.values);
        count += width as u64;
        Error::check_limit("values in long format", count, MAX_VALUES)?;
    }
    let keys = usize::from(width > 1);
    Error::check_limit("columns", (all.len() * (width - keys)) as u64, MAX_COLUMNS)?;
    let of_sensor = |series: &Series| {
        let named = |column: &Column| {
            let name = match &column.name {
                Some(own) if width > 2 => format!("{} {own}", series.name),
                _ => series.name.clone(),
            };
            Column { name: Some(name), ..column.clone() }
        };
        Vec::from_iter(columns[keys..].iter().map(named))
    };
    let columns =
        Vec::from_iter(columns[..keys].iter().cloned().chain(all.iter().flat_map(of_sensor)));
    let reach = if keys == 0 { None } else { same_row_within(&all, width)? };
    let blocks = Box::new(move |batch: &mut Batch| {
        for _ in 0..BLOCK_ROWS {
            let next = all.iter().filter_map(|series| series.values.get(series.given).copied());
            let Some(key) = next.reduce(f64::min) else { break };
            batch.values.extend((keys > 0).then_some(key));
            for series in &mut all {
                let row = series.values.get(series.given..series.given + width);
                match row.filter(|row| reach.is_none_or(|reach| row[0] <= key + reach)) {
                    Some(row) => {
                        batch.values.extend_from_slice(&row[keys..]);
                        series.given += width;
                    }
                    None => batch.values.extend(std::iter::repeat_n(f64::NAN, width - keys)),
                }
            }
        }
        Ok(())
    });
    Source::new(columns, notes, blocks)
}

/// How far apart the times or positions of one row may be. `None` if the sensors' rows match one for one.
fn same_row_within(all: &[Series], width: usize) -> Result<Option<f64>, Error> {
    let keys = |series: &Series| Vec::from_iter(series.values.iter().step_by(width).copied());
    let first = all.first().map(keys).unwrap_or_default();
    let steps = first.windows(2).map(|pair| (pair[1] - pair[0]).abs()).filter(|&step| step > 0.0);
    let step = crate::columns::quantile(steps.collect(), 0.5);
    // An instrument may stamp its sensors one after another.
    let matches = |series: &Series| {
        let own = keys(series);
        own.len() == first.len()
            && own.iter().zip(&first).all(|(a, b)| a == b || (a - b).abs() < step)
    };
    let rises = |series: &Series| keys(series).is_sorted() && !series.values[0].is_nan();
    match (all.iter().all(matches), all.iter().find(|series| !rises(series))) {
        (true, _) => Ok(None),
        (_, None) => Ok(Some((1.0 - 0.5 / all.len() as f64) * step)),
        (_, Some(Series { name, .. })) => Err(Error::unsupported(
            format!(
                "long format in which the times of {name:?} neither rise nor match the others'"
            ),
            "give each sensor a column",
        )),
    }
}
