//! LabVIEW's LVM: a header, then segments that may each have their own.
//!
//! A row starts with its X value or, if there are none, with an empty cell. Any other line starts with a tag.

use std::collections::HashMap;

use super::number::{is_no_reading, parse};
use super::row::RowReader;
use super::{Row, Rows, stamp};
use crate::Error;
use crate::source::{BLOCK_ROWS, Batch, Column, Source};
use crate::units::axis_per;

/// What a file starts with.
pub(crate) const MARK: &[u8] = b"LabVIEW Measurement";
const X: &str = "X_Value";
/// The tags that say anything of the samples.
const TAGS: [&str; 9] = [
    X,
    "Multi_Headings",
    "Time",
    "X0",
    "Delta_X",
    "X_Dimension",
    "X_Unit_Label",
    "Y_Unit_Label",
    "Channels",
];
/// A segment that starts late by less than this share of the one before follows on from it: `Delta_X` is rounded.
const ROUNDING: f64 = 0.005;

struct Reader {
    rows: Box<dyn RowReader + Send>,
    /// The next row of data, unless there is none.
    row: Option<Row>,
    /// The latest line with each tag.
    tags: HashMap<&'static str, Row>,
    /// The columns of the channels, and of their own X values.
    channels: Vec<usize>,
    own_x: Vec<usize>,
    /// Whether the rows have X values, and whether those are given out or worked out.
    has_x: bool,
    gives_x: bool,
    /// The next row's X and its step; and the segment's first X, its `X0` and its time of day.
    x: f64,
    step: f64,
    start: [f64; 3],
}

pub(crate) fn open(rows: Rows) -> Result<Source, Error> {
    let (row, tags, channels, own_x, has_x, gives_x, x, step) = Default::default();
    let mut reader = Reader {
        rows: rows.reader,
        row,
        tags,
        channels,
        own_x,
        has_x,
        gives_x,
        x,
        step,
        start: [0.0; 3],
    };
    reader.advance()?;
    let heading =
        reader.tags.get(X).cloned().ok_or(Error::damaged("LVM", "no line names its channels"))?;
    reader.has_x = !reader.row.as_ref().ok_or(Error::Empty)?.cell(0).is_empty();
    let named =
        (1..heading.width()).filter(|&c| c + 1 < heading.width() || heading.text(c) != "Comment");
    (reader.own_x, reader.channels) = named.partition(|&c| heading.text(c) == X);
    reader.start_segment(true)?;

    let is_time = reader.tag("X_Dimension", 1).is_none_or(|it| it == "Time");
    let unit = reader.tag("X_Unit_Label", 1).or(is_time.then(|| "s".to_owned()));
    let channel = |&c: &usize| Column {
        unit: reader.tag("Y_Unit_Label", c),
        ..Column::named(heading.text(c))
    };
    let mut columns = Vec::from_iter(reader.channels.iter().map(channel));
    let x = Column { unit: unit.clone(), ..Column::named(X) };
    let per = unit.as_deref().and_then(axis_per);
    let step =
        per.map(|(kind, per)| (kind, per * reader.step)).filter(|it| it.1 > 0.0 && !reader.has_x);
    let has_segments = reader.tag("Multi_Headings", 1).is_none_or(|it| it != "No");
    reader.gives_x = reader.has_x || (has_segments && step.is_some());
    columns.splice(..0, reader.gives_x.then_some(x));
    let source = Source::new(
        columns,
        vec!["LabVIEW LVM".to_owned()],
        Box::new(move |batch| reader.fill(batch)),
    )?;
    Ok(Source { step, ..source })
}

impl Reader {
    fn tag(&self, name: &str, column: usize) -> Option<String> {
        Some(self.tags.get(name)?.text(column)).filter(|text| !text.is_empty())
    }

    fn number(&self, name: &str, column: usize) -> Option<f64> {
        parse(self.tags.get(name)?.cell(column), None).filter(|value| value.is_finite())
    }

    /// Moves to the next row of data, and says whether a segment's header came before it.
    fn advance(&mut self) -> Result<bool, Error> {
        let (mut row, mut is_new, mut is_special) =
            (self.row.take().unwrap_or_default(), false, false);
        let mut is_header = self.tags.is_empty();
        while self.rows.read(&mut row)? {
            let first = row.cell(0);
            if first.starts_with(b"***") {
                is_special = first.eq_ignore_ascii_case(b"***Start_Special***");
            } else if is_special {
                continue;
            } else if first.is_empty() || parse(first, None).is_some() {
                self.row = Some(row);
                break;
            } else if let Some(tag) = TAGS.into_iter().find(|tag| tag.as_bytes() == first) {
                let before = self.tags.insert(tag, row.clone());
                if tag == X && before.is_some_and(|before| !before.has_cells_of(&row)) {
                    let what = format!("an LVM file whose channels change at line {}", row.line);
                    return Err(Error::unsupported(
                        what,
                        "save each kind of segment in a file of its own",
                    ));
                }
                (is_new, is_header) = (true, tag != X);
            } else if !is_header && !first[0].is_ascii_alphabetic() {
                return Err(fault(&row, X, format!("{:?} is not a number", row.text(0))));
            }
        }
        Ok(is_new)
    }

    /// Places a segment by its `X0` or, if that is as before, by its time of day.
    fn start_segment(&mut self, is_first: bool) -> Result<(), Error> {
        for &column in &self.channels {
            for tag in ["X0", "Delta_X"].into_iter().filter(|_| !self.has_x) {
                if self.number(tag, column).is_some_and(|own| Some(own) != self.number(tag, 1)) {
                    let name = self.tags[X].text(column);
                    return Err(fault(
                        &self.tags[tag],
                        &name,
                        format!("its {tag} isn't the first channel's"),
                    ));
                }
            }
        }
        let time = self.tags.get("Time").and_then(|row| {
            // LabVIEW writes more digits than a nanosecond's.
            stamp::seconds(&row.cell(1)[..row.cell(1).len().min(18)])
        });
        let ([first, x0_before, time_before], x0) =
            (self.start, self.number("X0", 1).unwrap_or(0.0));
        let time = time.unwrap_or(time_before);
        let later = if x0 == x0_before {
            (time - time_before).rem_euclid(86_400.0)
        } else {
            x0 - x0_before
        };
        let late = first + later - self.x;
        if !is_first && late > (1.5 * self.step).max(ROUNDING * (self.x - first)) {
            self.x += late;
        }
        (self.start, self.step) =
            ([self.x, x0, time], self.number("Delta_X", 1).unwrap_or(self.step));
        Ok(())
    }

    fn fill(&mut self, batch: &mut Batch) -> Result<(), Error> {
        for _ in 0..BLOCK_ROWS {
            let Some(row) = &self.row else { break };
            let value = |column: usize| match parse(row.cell(column), None) {
                None if !is_no_reading(row.cell(column)) => Err(fault(
                    row,
                    &self.tags[X].text(column),
                    format!("{:?} is not a number", row.text(column)),
                )),
                value => Ok(value.unwrap_or(f64::NAN)),
            };
            let x = if self.has_x { value(0)? } else { self.x };
            for &column in &self.own_x {
                if (value(column)? - x).abs() > self.step.abs() {
                    let cause = "its X_Value isn't the first channel's; save channels of one clock together";
                    return Err(fault(row, &self.tags[X].text(column + 1), cause.to_owned()));
                }
            }
            batch.values.extend(self.gives_x.then_some(x));
            self.channels
                .iter()
                .try_for_each(|&column| value(column).map(|it| batch.values.push(it)))?;
            self.x += self.step;
            if self.advance()? {
                self.start_segment(false)?;
            }
        }
        Ok(())
    }
}

fn fault(row: &Row, column: &str, cause: String) -> Error {
    Error::Cell { line: row.line, column: column.to_owned(), cause }
}
