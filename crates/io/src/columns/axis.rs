//! From the values of a column of times or positions to seconds or metres.

use super::quantile;
use crate::Coordinate;

/// What counters and clocks wrap at: the widths of their registers, and an hour's or a day's seconds.
const MODULI: [f64; 10] = [
    256.0,
    1024.0,
    3600.0,
    4096.0,
    65_536.0,
    86_400.0,
    16_777_216.0,
    86_400_000.0,
    2_147_483_648.0,
    4_294_967_296.0,
];
/// The step over a wrap is at most this many times the one before.
const WRAP_STEP: f64 = 4.0;
/// A step of this many times all but the longest few has lost rows in it.
const GAP: f64 = 2.5;

/// Carries a counter on past its wraps.
#[derive(Clone, Default)]
pub(super) struct Unwrap {
    last: Option<f64>,
    step: f64,
    added: f64,
    /// Whether any long step back is a new hour or day, as it is for times of day.
    is_daily: bool,
}

impl Unwrap {
    pub fn next(&mut self, value: f64) -> f64 {
        let Some(last) = self.last.filter(|_| value.is_finite()) else {
            self.last = self.last.or(Some(value).filter(|it| it.is_finite()));
            return value;
        };
        let (change, reach) = (value - last, WRAP_STEP * self.step);
        let wraps_at = |modulus: &f64| match self.is_daily {
            true => {
                [3600.0, 86_400.0].contains(modulus) && change < -modulus / 2.0 && last < *modulus
            }
            false => {
                value.abs().max(last.abs()) < *modulus
                    && modulus - change.abs() <= reach.min(modulus / 8.0)
                    && change.abs() > reach
            }
        };
        let modulus = (change.abs() > MODULI[0] / 2.0).then(|| MODULI.into_iter().find(wraps_at));
        let wrap = modulus.flatten().map_or(0.0, |it| -change.signum() * it);
        if change != 0.0 {
            (self.step, self.added) = ((change + wrap).abs(), self.added + wrap);
        }
        self.last = Some(value);
        value + self.added
    }
}

/// A column that says when or where each row was taken.
#[derive(Clone)]
pub(crate) struct Axis {
    pub column: usize,
    pub kind: Coordinate,
    /// The seconds or metres in its unit.
    pub per_unit: f64,
    /// What is taken off. For dates it is the first, once that has come.
    origin: Option<f64>,
    unwrap: Unwrap,
}

impl Axis {
    pub(super) fn new(column: usize, kind: Coordinate, per_unit: f64, is_stamps: bool) -> Self {
        let unwrap = Unwrap { is_daily: is_stamps, ..Unwrap::default() };
        Self { column, kind, per_unit, origin: (!is_stamps).then_some(0.0), unwrap }
    }

    /// The next row's seconds or metres.
    pub fn next(&mut self, row: &[f64]) -> f64 {
        let value = self.unwrap.next(row[self.column]);
        self.origin = self.origin.or(Some(value).filter(|it| it.is_finite()));
        (value - self.origin.unwrap_or(0.0)) * self.per_unit
    }
}

/// A column whose steps show whether rows were lost.
pub(crate) struct Clock {
    pub axis: Axis,
    /// All but its longest few steps are within this, and whether it moves in most rows.
    step: f64,
    is_fine: bool,
    last: f64,
}

impl Clock {
    /// `rows` are the first.
    pub(super) fn new<'a>(axis: Axis, rows: impl Iterator<Item = &'a [f64]>) -> Self {
        let mut own = axis.clone();
        let values = Vec::from_iter(rows.map(|row| own.next(row)).filter(|it| it.is_finite()));
        let steps = Vec::from_iter(
            values.windows(2).map(|it| (it[1] - it[0]).abs()).filter(|&it| it > 0.0),
        );
        let is_fine = 2 * steps.len() > values.len();
        let step = if steps.is_empty() { f64::INFINITY } else { quantile(steps, 0.9) };
        Self { axis, step, is_fine, last: f64::NAN }
    }

    /// Takes the next row. Says whether it surely follows on from the one before, and whether it surely doesn't.
    pub fn next(&mut self, row: &[f64]) -> [bool; 2] {
        let value = self.axis.next(row);
        let steps = (value - std::mem::replace(&mut self.last, value)).abs() / self.step;
        [self.is_fine && steps < 1.5, steps > GAP]
    }
}
