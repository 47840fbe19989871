//! The loss of metallic area (LMA) along a rope.
//!
//! That channel's level is the measurement, so it takes no part in the chain, which would take a long
//! loss for drift. It is only averaged into short cells, by position.

use std::ops::Range;

use cordscan_signal::{NORMAL_MEDIAN, median, median_of};
use serde::Serialize;

use crate::{AreaScale, Place};

/// Shorter than any head's magnets, over which it averages the area.
const CELL_M: f64 = 0.025;
/// The most readings of one visit to a cell that are kept. A hoist that stands still gives no more news.
const MOST_READINGS: usize = 4096;
/// The cells in the stretch whose level is the run's best: a metre.
const BEST_CELLS: usize = 40;
/// So many equal cells in a row, and a sensor has stopped.
const DEAD_CELLS: usize = 200;

/// One cell of the area channel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct AreaCell {
    pub at_m: f64,
    /// The first row in it.
    pub row: usize,
    pub level: f64,
    /// Whether all of its readings were equal.
    pub is_still: bool,
}

/// Takes the area channel's readings, in any order of position.
#[derive(Default)]
pub(crate) struct AreaLog {
    cells: Vec<AreaCell>,
    /// The cell that is being visited, its first row, and its readings.
    visit: Option<(f64, usize)>,
    readings: Vec<f64>,
}

impl AreaLog {
    /// The readings of the rows from `first` on, which are a `step` apart or else have `positions`.
    pub fn add_rows(
        &mut self,
        first: usize,
        readings: impl Iterator<Item = f64>,
        step: Option<f64>,
        positions: &[f64],
    ) {
        for (at, reading) in readings.enumerate() {
            let even = step.map(|step| (first + at) as f64 * step);
            self.add(first + at, even.or(positions.get(at).copied()).unwrap_or(f64::NAN), reading);
        }
    }

    fn add(&mut self, row: usize, at_m: f64, reading: f64) {
        if !(at_m.is_finite() && reading.abs() < 1e30) {
            return;
        }
        let cell = (at_m / CELL_M).floor();
        if self.visit.is_none_or(|visit| visit.0 != cell) {
            self.end_visit();
            self.visit = Some((cell, row));
        }
        self.readings.extend((self.readings.len() < MOST_READINGS).then_some(reading));
    }

    fn end_visit(&mut self) {
        if let Some((cell, row)) = self.visit.take() {
            let is_still = self.readings.iter().all(|it| *it == self.readings[0]);
            self.cells.push(AreaCell {
                at_m: (cell + 0.5) * CELL_M,
                row,
                level: median(&mut self.readings),
                is_still,
            });
            self.readings.clear();
        }
    }

    /// The cells within some positions, in order, each with the median of its visits.
    pub fn finish(mut self, metres: &Range<f64>) -> Vec<AreaCell> {
        self.end_visit();
        self.cells.retain(|it| metres.start - CELL_M < it.at_m && it.at_m < metres.end + CELL_M);
        self.cells.sort_by(|a, b| a.at_m.total_cmp(&b.at_m));
        let of_visits = |all: &[AreaCell]| AreaCell {
            level: median_of(all.iter().map(|it| it.level)),
            ..all[0]
        };
        self.cells.chunk_by(|a, b| a.at_m == b.at_m).map(of_visits).collect()
    }
}

/// The deviation of the cells' levels, from the steps between them.
pub(crate) fn cell_noise(cells: &[AreaCell]) -> f64 {
    median_of(cells.windows(2).map(|it| (it[1].level - it[0].level).abs()))
        / NORMAL_MEDIAN
        / 2_f64.sqrt()
}

/// The loss of metallic area along a run. Losses are in percent.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct AreaTrace {
    /// Each cell's middle, rising.
    pub positions_m: Vec<f64>,
    /// Its first row.
    pub rows: Vec<usize>,
    /// Its loss against the calibration's level, or against the run's best stretch if that is higher.
    pub losses: Vec<f64>,
    /// The loss of the run's best metre against the calibration's level; below 0 if it reads higher. `None`
    /// without a calibration.
    pub best_loss: Option<f64>,
    /// The deviation of one cell's loss.
    pub noise: f64,
    /// Whether a known loss has given the scale. If not, the channel is taken to read 0 without steel.
    pub is_calibrated: bool,
    /// Where the channel has no readings, or never changes.
    pub gaps: Vec<Range<f64>>,
}

impl AreaTrace {
    /// `step_m` is between the run's samples. It has no cells if the channel has no level to go by.
    pub(crate) fn of(
        cells: &[AreaCell],
        scale: Option<AreaScale>,
        covered: &Range<f64>,
        step_m: f64,
    ) -> Self {
        let (levels, known) =
            (|| cells.iter().map(|it| it.level), scale.and_then(|it| it.per_percent));
        let usual = scale.map_or(median_of(levels()), |it| it.level);
        let per_percent = known.unwrap_or(usual / 100.0);
        // A channel that was zeroed, or swings both ways, isn't in proportion to the area.
        let swing = [0.05, 0.95].map(|share| cordscan_signal::quantile(levels(), share) / usual);
        if cells.is_empty() || (known.is_none() && !swing.iter().all(|it| (0.5..2.0).contains(it)))
        {
            return Self { gaps: vec![covered.clone()], ..Self::default() };
        }
        let loss = |level: f64| (usual - level) / per_percent;
        let stretches = cells.windows(BEST_CELLS.min(cells.len())).step_by(BEST_CELLS / 4);
        let best = stretches
            .map(|it| median_of(it.iter().map(|it| loss(it.level))))
            .fold(f64::INFINITY, f64::min);
        let zero = if scale.is_some() { best.min(0.0) } else { best };

        let ends =
            [covered.start].into_iter().chain(cells.iter().map(|it| it.at_m)).chain([covered.end]);
        let ends = Vec::from_iter(ends);
        let missing = ends
            .windows(2)
            .map(|it| it[0]..it[1])
            .filter(|it| it.end - it.start > 2.5 * CELL_M.max(step_m));
        let same = cells.chunk_by(|a, b| a.is_still && b.is_still && a.level == b.level);
        let dead = same
            .filter(|it| it.len() >= DEAD_CELLS.min(cells.len()))
            .map(|it| it[0].at_m..it[it.len() - 1].at_m);
        Self {
            positions_m: cells.iter().map(|it| it.at_m).collect(),
            rows: cells.iter().map(|it| it.row).collect(),
            losses: levels().map(|level| loss(level) - zero).collect(),
            best_loss: scale.map(|_| best),
            noise: cell_noise(cells) / per_percent.abs(),
            is_calibrated: known.is_some(),
            gaps: missing.chain(dead).collect(),
        }
    }

    /// A cell's loss, as the median of three.
    pub(crate) fn steady_loss(&self, cell: usize) -> f64 {
        let first = cell.saturating_sub(1).min(self.losses.len().saturating_sub(3));
        median_of(self.losses[first..].iter().take(3).copied())
    }

    /// A cell's positions.
    pub(crate) fn metres(&self, cell: usize) -> Range<f64> {
        self.positions_m[cell] - CELL_M / 2.0..self.positions_m[cell] + CELL_M / 2.0
    }

    /// Each stretch whose loss reaches `least`, as far as it is above half of that, with its greatest loss.
    pub(crate) fn stretches(&self, least: f64) -> Vec<(Place, f64)> {
        let cells =
            Vec::from_iter((0..self.losses.len()).map(|cell| (cell, self.steady_loss(cell))));
        let stretch = |run: &[(usize, f64)]| {
            let (first, last) = (run[0].0, run[run.len() - 1].0);
            let along = self.metres(first).start..self.metres(last).end;
            let [a, b] = [first, last].map(|cell| self.rows[cell]);
            let place = Place { rows: a.min(b)..a.max(b) + 1, metres: Some(along.clone()), along };
            (place, run.iter().map(|it| it.1).fold(f64::MIN, f64::max))
        };
        let runs = cells.chunk_by(|a, b| (a.1 > least / 2.0) == (b.1 > least / 2.0));
        runs.map(stretch).filter(|it| it.1 >= least).collect()
    }
}
