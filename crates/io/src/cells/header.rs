//! Finds the header among a file's first rows.

use super::number::{is_missing, parse};
use super::row::Row;
use crate::names::folded;
use crate::source::Column;
use crate::units::is_unit;

/// Text after this many rows of data is a fault in the data, not a header.
const CLEARLY_DATA: usize = 8;

pub(super) struct Header {
    pub columns: Vec<Column>,
    pub first_data: usize,
    /// From an oscilloscope's header.
    pub interval_s: Option<f64>,
    names: Option<usize>,
}

/// The header is the row with `hint` in it or, failing that, the last row of words above the numbers.
pub(super) fn find(rows: &[Row], hint: Option<&str>) -> Header {
    let body = &rows[rows.len() / 2..];
    let width = body.iter().map(Row::width).max().unwrap_or(0);
    let is_number = |row: &Row, column| {
        !is_missing(row.cell(column)) && parse(row.cell(column), None).is_some()
    };
    let is_word = |row: &Row, column| !is_missing(row.cell(column)) && !is_number(row, column);
    let count = |test: &dyn Fn(&Row) -> bool| body.iter().filter(|row| test(row)).count();
    let numeric: Vec<usize> = (0..width)
        .filter(|&c| count(&|row| is_number(row, c)) > count(&|row| is_word(row, c)))
        .collect();
    let is_words = |row: &Row| {
        !numeric.iter().any(|&c| is_number(row, c))
            && (0..row.width()).any(|c| {
                is_word(row, c) && (c >= width || numeric.contains(&c) || numeric.is_empty())
            })
    };
    let is_data = |row: &Row| {
        !numeric.iter().any(|&c| is_word(row, c)) && numeric.iter().any(|&c| is_number(row, c))
    };
    let is_units = |row: &Row| {
        (0..width).all(|c| is_unit(&row.text(c))) && !is_data(row) && !numeric.is_empty()
    };

    let above =
        rows.windows(CLEARLY_DATA).position(|run| run.iter().all(is_data)).unwrap_or(rows.len());
    let has = |row: &Row, name: &str| {
        (0..row.width()).any(|c| folded(row.text(c).trim_start_matches('#')) == folded(name))
    };
    let hinted =
        hint.and_then(|name| rows.iter().position(|row| has(row, name) && 2 * row.width() > width));
    let wordy =
        || if numeric.is_empty() { Some(0) } else { rows[..above].iter().rposition(is_words) };
    // What a data frame with no names of its own writes: 0, 1, 2 and so on.
    let counting = |row: &Row| {
        width >= 3
            && row
                .cells
                .iter()
                .filter(|cell| !cell.is_empty())
                .zip(0..)
                .all(|(cell, n)| cell == n.to_string().as_bytes())
            && row.width() == width
    };
    let last = hinted.or_else(wordy).or_else(|| counting(&rows[0]).then_some(0));

    let (names, units) = match last {
        Some(last)
            if hinted.is_none()
                && last > 0
                && is_units(&rows[last])
                && is_words(&rows[last - 1])
                && rows[last - 1].width() >= width =>
        {
            (Some(last - 1), Some(last))
        }
        Some(last) => {
            (Some(last), Some(last + 1).filter(|&next| rows.get(next).is_some_and(is_units)))
        }
        None => (None, None),
    };
    let is_setting = |row: &&Row| row.cell(0).ends_with(b"=") || row.cell(0).ends_with(b":");
    let after = units.or(names).map_or(0, |last| last + 1);
    let first_data = after + rows[after..].iter().take_while(is_setting).count();

    let mut labels: Vec<String> =
        names.map_or(Vec::new(), |at| (0..rows[at].width()).map(|c| rows[at].text(c)).collect());
    if labels
        .first()
        .is_some_and(|first| first.starts_with('#') && (first.len() > 1 || labels.len() > width))
    {
        labels[0] = labels[0][1..].trim().to_owned();
        labels.drain(..usize::from(labels[0].is_empty()));
    }
    let mut interval_s = None;
    if let (Some(units), [.., start, increment]) = (units, &labels[..])
        && (&**start, &**increment) == ("Start", "Increment")
    {
        interval_s = parse(rows[units].cell(labels.len() - 1), None);
        labels.truncate(labels.len() - 2);
    }
    // A line of words that can't be the columns' names is a title. With spaces between cells, it may be long.
    let room = rows[first_data..].iter().map(|row| row.cells.len()).max().unwrap_or(usize::MAX);
    let is_title =
        hinted.is_none() && (2 * labels.len() <= width || labels.len() > room.saturating_add(1));
    let data_width = rows[first_data..].iter().map(Row::width).max().unwrap_or(0);
    let column = |c: usize| Column {
        name: labels.get(c).cloned().filter(|_| !is_title),
        unit: units.map(|at| rows[at].text(c)),
    };
    let columns = (0..if is_title { data_width } else { labels.len() }).map(column).collect();
    Header { columns, first_data, interval_s, names: names.filter(|_| !is_title) }
}

impl Header {
    pub fn describe(&self, rows: &[Row]) -> String {
        let names = self
            .names
            .map_or("no header".to_owned(), |at| format!("header on line {}", rows[at].line));
        rows.get(self.first_data)
            .map_or(names.clone(), |row| format!("{names}, data from line {}", row.line))
    }
}
