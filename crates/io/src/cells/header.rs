//! Finds the header among a file's first rows.

use super::form::Form;
use super::number::{is_no_reading, parse};
use super::row::{Row, is_comment};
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

/// What the later of a file's first rows are like.
struct Body {
    width: usize,
    /// The columns that mostly have values, and their forms.
    numeric: Vec<(usize, Form)>,
}

impl Body {
    fn of(rows: &[Row]) -> Self {
        let mut rows = Vec::from_iter(&rows[rows.len() / 2..]);
        if !rows.iter().all(|row| is_comment(row)) {
            rows.retain(|row| !is_comment(row));
        }
        let numeric = |rows: &[&Row], column: usize| {
            let cells = || rows.iter().map(|row| row.cell(column)).filter(|it| !is_no_reading(it));
            let form = Form::of(cells());
            (2 * cells().filter(|cell| form.holds(cell)).count() > cells().count())
                .then_some((column, form))
        };
        // A footer says nothing of the width.
        if let Some((_, first)) = numeric(&rows, 0) {
            rows.retain(|row| first.holds(row.cell(0)) || is_no_reading(row.cell(0)));
        }
        let width = rows.iter().map(|row| row.width()).max().unwrap_or(0);
        Self { width, numeric: (0..width).filter_map(|column| numeric(&rows, column)).collect() }
    }

    /// How many of the numeric columns have a value in a row, and how many a word.
    fn count(&self, row: &Row) -> [usize; 2] {
        let filled = self.numeric.iter().filter(|(column, _)| !is_no_reading(row.cell(*column)));
        let has_value = |(column, form): &&(usize, Form)| {
            form.value(row.cell(*column), Default::default()).is_some()
        };
        let values = filled.clone().filter(has_value).count();
        [values, filled.count() - values]
    }

    fn is_data(&self, row: &Row) -> bool {
        matches!(self.count(row), [(1..), 0])
    }

    fn is_words(&self, row: &Row) -> bool {
        let [values, words] = self.count(row);
        let is_ruler = !row
            .cells
            .as_slice()
            .iter()
            .any(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii());
        values == 0 && (words > 0 || row.width() > self.width) && !is_ruler
    }

    fn is_units(&self, row: &Row) -> bool {
        (0..self.width).all(|c| is_unit(&row.text(c)))
            && !self.is_data(row)
            && !self.numeric.is_empty()
    }

    /// A row without the mark of a comment before it, if it has one.
    fn unmarked(&self, row: &Row) -> Option<Row> {
        let first = row.text(0);
        let rest = match first.split_once(' ').unwrap_or((&first, "")) {
            (mark, rest) if mark.starts_with('~') || ["%", "!", "*"].contains(&mark) => rest,
            _ if is_no_reading(row.cell(0)) => return None,
            _ => {
                first.strip_prefix('#').or(first.strip_prefix("//"))?.trim_start_matches(['#', '/'])
            }
        };
        let (rest, others) = (rest.trim().as_bytes(), row.cells.iter().skip(1));
        let cells = match rest.is_empty() {
            true if row.width() == self.width => return None,
            true => others.collect(),
            false => [rest].into_iter().chain(others).collect(),
        };
        Some(Row { cells, ..row.clone() })
    }

    /// Whether the first row only numbers the columns, as a data frame without names does.
    fn is_numbering(&self, rows: &[Row]) -> bool {
        let filled = || (0..self.width).filter(|&column| !rows[0].cell(column).is_empty());
        let counts_from =
            |first: usize| filled().zip(first..).all(|(c, n)| rows[0].text(c) == n.to_string());
        let is_unlike = |column: usize| {
            let below = || rows[1..].iter().filter_map(|row| parse(row.cell(column), None));
            let [least, most] =
                [f64::min, f64::max].map(|pick| below().reduce(pick).unwrap_or(f64::NAN));
            let own = parse(rows[0].cell(column), None).unwrap_or(f64::NAN);
            let fractions = below().filter(|value| value.fract() != 0.0).count();
            (least - own).max(own - most) > most - least
                || (self.width > 1 && 2 * fractions > rows.len())
        };
        rows[0].width() == self.width
            && (counts_from(0) || counts_from(1))
            && ((self.width >= 3 && counts_from(0))
                || (rows.len() > CLEARLY_DATA && filled().any(is_unlike)))
    }

    /// The last row of the header: the last row of words above the numbers or, among comments, the one that has
    /// a name for each column.
    fn last_of_header(&self, rows: &[Row], marked: &[bool]) -> Option<usize> {
        if self.numeric.is_empty() {
            return Some(0);
        }
        let is_data = Vec::from_iter(
            rows.iter().zip(marked).map(|(row, marked)| !marked && self.is_data(row)),
        );
        let longest = is_data.split(|is_data| !is_data).map(<[bool]>::len).max().unwrap_or(0);
        let run = longest.clamp(1, CLEARLY_DATA);
        let above =
            is_data.windows(run).position(|run| !run.contains(&false)).unwrap_or(rows.len());
        let wordy = || (0..above).rev().filter(|&at| self.is_words(&rows[at]));
        let fits = |at: &usize| rows[*at].width() == self.width;
        match wordy().next() {
            Some(last) if marked[last] => {
                wordy().filter(fits).min_by_key(|&at| marked[at]).or(Some(last))
            }
            None if self.is_numbering(rows) => Some(0),
            last => last,
        }
    }
}

/// `hint` is a name that the header is known to have.
pub(super) fn find(written: &[Row], hint: Option<&str>) -> Header {
    let body = Body::of(written);
    let unmarked = |row: &Row| body.unmarked(row).map_or((row.clone(), false), |row| (row, true));
    let (rows, marked): (Vec<Row>, Vec<bool>) = written.iter().map(unmarked).unzip();
    let has =
        |row: &Row, name: &str| (0..row.width()).any(|c| folded(&row.text(c)) == folded(name));
    let hinted = hint.and_then(|name| {
        rows.iter().position(|row| has(row, name) && 2 * row.width() > body.width)
    });

    let (names, units) = match hinted.or_else(|| body.last_of_header(&rows, &marked)) {
        Some(last)
            if hinted.is_none()
                && last > 0
                && body.is_units(&rows[last])
                && body.is_words(&rows[last - 1])
                && rows[last - 1].width() >= body.width =>
        {
            (Some(last - 1), Some(last))
        }
        Some(last) => {
            let is_units = |&next: &usize| {
                rows.get(next).is_some_and(|row| body.is_units(row) && row.width() > 0)
            };
            (Some(last), Some(last + 1).filter(is_units))
        }
        None => (None, None),
    };
    let starts_with_a_value = body.numeric.first().is_some_and(|it| it.0 == 0);
    let is_setting = |row: &&Row| starts_with_a_value && matches!(row.cell(0), [.., b'=' | b':']);
    let after = units.or(names).map_or(0, |last| last + 1);
    let first_data = after + rows[after..].iter().take_while(is_setting).count();

    let mut labels: Vec<String> =
        names.map_or(Vec::new(), |at| (0..rows[at].width()).map(|c| rows[at].text(c)).collect());
    let mut interval_s = None;
    if let (Some(units), [.., start, increment]) = (units, &labels[..])
        && (&**start, &**increment) == ("Start", "Increment")
    {
        interval_s = parse(rows[units].cell(labels.len() - 1), None);
        labels.truncate(labels.len() - 2);
    }
    // A line of words that can't be the columns' names is a title. With spaces between cells, it may be long.
    let data =
        || rows[first_data..].iter().filter(|row| body.numeric.is_empty() || body.is_data(row));
    let room = data().map(|row| row.cells.len()).max().unwrap_or(usize::MAX);
    let is_remark =
        names.is_some_and(|at| marked[at]) && !(body.width..=room).contains(&labels.len());
    let is_title = hinted.is_none()
        && (2 * labels.len() <= body.width || labels.len() > room.saturating_add(1) || is_remark);
    let data_width = data().map(Row::width).max().unwrap_or(body.width);
    let column = |c: usize| Column {
        name: labels.get(c).cloned().filter(|_| !is_title),
        unit: units.map(|at| rows[at].text(c)),
        is_stamps: false,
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
