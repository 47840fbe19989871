//! Chooses a grid's columns of numbers, which are side by side or in long format.

use super::form::Form;
use super::samples::Samples;
use super::{Grid, long};
use crate::names::is_among;
use crate::source::{Column, MAX_COLUMNS, Source};
use crate::{Coordinate, Error, Options};

/// The columns of numbers. A cell in them that is neither a number nor missing is a fault.
pub(crate) fn open(grid: Grid) -> Result<Source, Error> {
    Error::check_limit("columns", grid.columns.len() as u64, MAX_COLUMNS)?;
    grid.head.front().ok_or(Error::Empty)?;
    let (mut kept, mut texts, mut notes) = (Vec::new(), Vec::new(), grid.notes.clone());
    let sensors = long::column_of_sensors(&grid);
    for (index, column) in grid.columns.iter().enumerate().filter(|it| Some(it.0) != sensors) {
        let name = column.name.as_deref().unwrap_or_default();
        let is_remark = is_among(name, "comment comments note notes remark remarks");
        if is_remark || grid.forms[index] == Form::Text {
            notes.push(format!("text column {:?} left out", grid.name(index)));
            texts.extend((!is_remark).then_some(index));
        } else if name.is_empty() && grid.head.iter().all(|row| row.cell(index).is_empty()) {
            texts.push(index);
        } else {
            kept.push(index);
        }
    }
    let column = |&index: &usize| {
        let (Column { name, unit, .. }, form) = (grid.columns[index].clone(), &grid.forms[index]);
        let [own_name, own_unit] = form.name_and_unit();
        Column {
            name: name.or(own_name),
            unit: own_unit.or(unit),
            is_stamps: *form == Form::Stamps,
        }
    };
    let columns = Vec::from_iter(kept.iter().map(column));
    let step = grid.interval_s.filter(|&it| it > 0.0).map(|it| (Coordinate::Seconds, it));
    let found =
        Options { separator: grid.separator, decimal: grid.notation.decimal, ..Options::default() };
    let mut samples = Samples::new(grid, kept, texts);
    let source = match sensors {
        Some(sensors) => long::open(samples, sensors, &columns, notes)?,
        None => Source::new(columns, notes, Box::new(move |batch| samples.fill(batch)))?,
    };
    Ok(Source { step, found, ..source })
}
