//! From rows at known positions to rows an equal step apart.

use std::ops::Range;

use crate::Error;
use crate::error::{check, check_length, check_positive};

/// The most rows held while a position stays the same.
const MAX_HELD_VALUES: usize = 1 << 21;
/// Rows farther apart than this many steps have nothing to interpolate between them.
const MAX_STRIDE: f64 = 64.0;
/// The missing rows that stand for such a gap, however long it is.
const GAP_ROWS: usize = 16;

/// What a [`Resampler`] has produced.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Resampled {
    /// Row after row: the channels, then the input row that it lies at, then its position.
    pub rows: Vec<f64>,
    /// The input rows that couldn't be placed, or may be out of place.
    pub unplaced: Vec<Range<usize>>,
}

/// Resamples a stream whose speed varies, stops or backs up. Positions must rise overall.
///
/// Rows closer than the step are averaged, and rows farther apart are interpolated. Rows that share a
/// position, as they do between the pulses of an encoder, are spread evenly up to the next one. Where
/// that hides a stop, and where the run goes back over old ground, they are reported as unplaced.
#[derive(Clone, Debug)]
pub struct Resampler {
    grid: Grid,
    next_row: usize,
    /// The rows since the position last rose, each followed by its row number.
    held: Vec<f64>,
    /// Their position, their first row, and how many there were, if too many to hold.
    position: Option<f64>,
    first_row: usize,
    count: usize,
    /// The rise and the rows of the interval before.
    previous: Option<(f64, usize)>,
    /// The rows since the last that had a position.
    lacking: usize,
}

impl Resampler {
    /// For rows `step` apart, in the unit of the positions.
    pub fn new(channels: usize, step: f64) -> Result<Self, Error> {
        check("channels", channels as f64, (1..=1 << 20).contains(&channels), "from 1 to 2^20")?;
        check_positive("step", step)?;
        let grid = Grid::new(channels + 1, step);
        Ok(Self {
            grid,
            next_row: 0,
            held: Vec::new(),
            position: None,
            first_row: 0,
            count: 0,
            previous: None,
            lacking: 0,
        })
    }

    /// For a stream whose first row has this number, not 0.
    pub fn starting_at_row(self, next_row: usize) -> Self {
        Self { next_row, ..self }
    }

    /// Takes one row. A row without a finite position counts as being at the last one.
    pub fn push(&mut self, row: &[f64], position: f64, out: &mut Resampled) -> Result<(), Error> {
        check_length("channels", self.grid.width - 1, row.len())?;
        let number = self.next_row;
        self.next_row += 1;
        self.lacking = if position.is_finite() { 0 } else { self.lacking + 1 };
        match self.position {
            None if !position.is_finite() => out.note_unplaced(number..number + 1),
            // An encoder at rest may flicker by a count, so a small retreat is standing still.
            Some(reached) if position < reached - self.slack() => {
                out.note_unplaced(number..number + 1)
            }
            Some(reached) if position <= reached || !position.is_finite() => self.hold(row, number),
            reached => {
                if let Some(reached) = reached {
                    self.release(reached, position - reached, out);
                }
                (self.position, self.first_row) = (Some(position), number);
                self.hold(row, number);
            }
        }
        Ok(())
    }

    /// At the stream's end: places the last rows as if the speed had held. If the positions ended earlier, the
    /// rows after them are unplaced.
    pub fn finish(&mut self, out: &mut Resampled) {
        let Some(reached) = self.position.take() else { return };
        match self.previous {
            Some((rise, rows)) => {
                if self.lacking > rows {
                    out.note_unplaced(self.next_row - self.lacking..self.next_row);
                    self.count = self.count.saturating_sub(self.lacking).max(1);
                    self.held.truncate(self.count * self.grid.width);
                }
                self.release(reached, rise * (self.count as f64 / rows as f64).min(1.0), out)
            }
            None => out.note_unplaced(self.first_row..self.next_row),
        }
        self.grid.flush(&mut out.rows);
    }

    fn slack(&self) -> f64 {
        1.5 * self.previous.map_or(0.0, |(rise, _)| rise).max(self.grid.step)
    }

    fn hold(&mut self, row: &[f64], number: usize) {
        self.count += 1;
        if self.held.len() < MAX_HELD_VALUES {
            self.held.extend_from_slice(row);
            self.held.push(number as f64);
        }
    }

    fn release(&mut self, from: f64, rise: f64, out: &mut Resampled) {
        let rows = self.held.chunks_exact(self.grid.width);
        let overflowed = rows.len() < self.count;
        // Somewhere in a long, slow interval the run stood still, and we can't tell where.
        let slowed = self
            .previous
            .is_some_and(|(before, rows)| rise / before * 4.0 * (rows as f64) < self.count as f64);
        if (overflowed || slowed) && rise > 4.0 * self.grid.step {
            out.note_unplaced(self.first_row..self.first_row + self.count);
        }
        let stride = rise / rows.len() as f64;
        for (index, row) in rows.enumerate() {
            self.grid.add(row, from + stride * index as f64, &mut out.rows);
        }
        self.previous = Some((rise, self.count));
        self.held.clear();
        self.count = 0;
    }
}

impl Resampled {
    fn note_unplaced(&mut self, rows: Range<usize>) {
        match self.unplaced.last_mut() {
            Some(last) if last.end >= rows.start && last.start <= rows.end => {
                *last = last.start.min(rows.start)..last.end.max(rows.end)
            }
            _ => self.unplaced.push(rows),
        }
    }
}

/// Turns rows at rising positions into rows at origin + k × step.
#[derive(Clone, Debug)]
struct Grid {
    width: usize,
    step: f64,
    origin: f64,
    /// The point being worked out.
    k: f64,
    last: Option<(Vec<f64>, f64)>,
    /// The mean and number of the rows nearest to the point.
    mean: Vec<f64>,
    count: usize,
    /// The value at the point by interpolation, once the rows have passed it.
    between: Vec<f64>,
}

impl Grid {
    fn new(width: usize, step: f64) -> Self {
        Self {
            width,
            step,
            origin: 0.0,
            k: 0.0,
            last: None,
            mean: vec![0.0; width],
            count: 0,
            between: Vec::new(),
        }
    }

    fn add(&mut self, row: &[f64], position: f64, out: &mut Vec<f64>) {
        let (mut last, mut from) = match self.last.take() {
            Some(last) => last,
            None => self.begin(row, position),
        };
        let mut to = (position - self.origin) / self.step;
        if to - from > MAX_STRIDE {
            self.flush(out);
            for gap in 1..=GAP_ROWS {
                out.extend(std::iter::repeat_n(f64::NAN, self.width - 1));
                let share = gap as f64 / (GAP_ROWS + 1) as f64;
                out.extend([
                    row[self.width - 1],
                    self.origin + (from + (to - from) * share) * self.step,
                ]);
            }
            (last, from) = self.begin(row, position);
            to = 0.0;
        }
        // Rounding in the positions mustn't turn a copy into an interpolation.
        if (to - to.round()).abs() < 1e-6 {
            to = to.round();
        }
        loop {
            if self.between.is_empty() && to >= self.k {
                let share = (to - self.k) / (to - from);
                let value = |(&new, &old): (&f64, &f64)| {
                    if to == self.k { new } else { new + (old - new) * share }
                };
                self.between.extend(row.iter().zip(&last).map(value));
            }
            if to < self.k + 0.5 {
                break;
            }
            self.flush(out);
        }
        if to >= self.k - 0.5 {
            self.count += 1;
            for (mean, &value) in self.mean.iter_mut().zip(row) {
                *mean = if self.count == 1 {
                    value
                } else {
                    *mean + (value - *mean) / self.count as f64
                };
            }
        }
        last.copy_from_slice(row);
        self.last = Some((last, to));
    }

    fn begin(&mut self, row: &[f64], position: f64) -> (Vec<f64>, f64) {
        (self.origin, self.k) = (position, 0.0);
        (row.to_vec(), 0.0)
    }

    /// Writes the point being worked out, if any row has come near it.
    fn flush(&mut self, out: &mut Vec<f64>) {
        let averaged = self.count > 1 || (self.count == 1 && self.between.is_empty());
        let values = if averaged { &self.mean } else { &self.between };
        if !values.is_empty() {
            out.extend_from_slice(values);
            out.push(self.origin + self.k * self.step);
        }
        self.between.clear();
        (self.k, self.count) = (self.k + 1.0, 0);
    }
}
