//! How a column's values run. A sensor's have noise, and so keep turning back; a clock's or an encoder's don't.

use super::axis::Unwrap;
use super::quantile;

/// No sensor is free of noise for so many changes.
const MANY: usize = 64;
/// A run turns round at most once in so many steps of its encoder.
const STEPS_PER_TURN: usize = 256;
/// The changes that show a column's usual step.
const SAMPLED: usize = 256;

/// What a column's values have done so far.
#[derive(Clone, Default)]
pub(crate) struct Course {
    /// The size of a usual change.
    pub step: f64,
    /// Its values, their changes, and the changes that went against the one before.
    pub rows: usize,
    pub changes: usize,
    reversals: usize,
    /// The changes that got further than before, and the retreats by more than an encoder's flicker.
    advances: usize,
    turns: usize,
    pub first: f64,
    last: f64,
    /// The sign of the last change; that of the advances; and how far those got.
    way: f64,
    heading: f64,
    furthest: f64,
    /// Whether every change so far is within a twentieth of the usual one.
    is_even: bool,
    unwrap: Unwrap,
}

impl Course {
    pub fn of(values: impl Iterator<Item = f64> + Clone) -> Self {
        let finite = values.clone().filter(|value| value.is_finite());
        let steps = finite.clone().zip(finite.skip(1)).map(|(a, b)| (b - a).abs());
        let step = quantile(steps.filter(|&step| step > 0.0).take(SAMPLED).collect(), 0.5);
        let mut course = Self { step, is_even: true, ..Self::default() };
        course.extend(values);
        course
    }

    pub fn extend(&mut self, values: impl Iterator<Item = f64>) {
        for value in values.filter(|value| value.is_finite()) {
            let value = self.unwrap.next(value);
            if self.rows == 0 {
                (self.first, self.last, self.furthest) = (value, value, value);
            }
            let change = value - std::mem::replace(&mut self.last, value);
            self.is_even &= self.rows == 0 || (change.abs() / self.step - 1.0).abs() < 0.05;
            self.rows += 1;
            if change == 0.0 {
                continue;
            } else if self.changes == 0 {
                self.heading = change.signum();
            }
            self.changes += 1;
            self.reversals +=
                usize::from(change * std::mem::replace(&mut self.way, change.signum()) < 0.0);
            let ahead = (value - self.furthest) * self.heading;
            if ahead > 0.0 {
                (self.advances, self.furthest) = (self.advances + 1, value);
            } else if -ahead > 2.5 * self.step {
                (self.turns, self.heading, self.furthest) = (self.turns + 1, -self.heading, value);
            }
        }
    }

    pub fn goes_one_way(&self) -> bool {
        self.changes > 0 && self.reversals == 0
    }

    /// Whether it rises or falls by one step in each of a few rows or more.
    pub fn counts_rows(&self) -> bool {
        self.goes_one_way() && self.is_even && self.rows >= 8
    }

    /// Whether it has changed too seldom to tell.
    pub fn is_undecided(&self) -> bool {
        self.reversals == 0 && self.changes < MANY
    }

    /// Whether it only goes one way, for many changes or with each value repeated.
    pub fn is_a_counter(&self) -> bool {
        self.goes_one_way()
            && (self.changes >= MANY || (self.changes >= 4 && self.rows >= 16 * self.changes))
    }

    /// Whether it goes a long way without noise, though it may flicker at rest or turn round.
    pub fn is_a_journey(&self) -> bool {
        self.advances >= MANY.max(STEPS_PER_TURN * self.turns).max(self.reversals)
    }

    /// Whether it is noise about one level.
    pub fn stays_level(&self) -> bool {
        self.turns >= 8
            && self.advances < MANY * self.turns
            && (self.last - self.first).abs() < 16.0 * self.step
    }

    /// Whether it has swung to and fro since `before`, as a pulse does and no run.
    pub fn has_swung_since(&self, before: &Self) -> bool {
        let turns = self.turns - before.turns;
        turns >= 2
            && self.advances - before.advances < MANY * turns
            && self.reversals > before.reversals + 2
    }
}
