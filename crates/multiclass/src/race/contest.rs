//! One stage of a race, on a lattice of C and γ.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use rayon::prelude::*;

/// The factor between neighbouring values of C, and of γ. A fit changes more with γ.
const STEPS: [f64; 2] = [4.0, 2.0];
/// The grid takes one in so many values of each.
const GRID: [usize; 2] = [2, 3];
/// A leader's neighbours. Along the diagonal, a larger C makes up for a smaller γ.
const MOVES: [[isize; 2]; 6] = [[-1, 0], [1, 0], [0, -1], [0, 1], [-1, 1], [1, -1]];
/// A candidate drops out when it is this many standard errors behind.
const CLEARLY: f64 = 1.5;

/// A candidate: the numbers of its C and γ.
pub(super) type Place = [usize; 2];

/// Gives a candidate's loss at each test row of a heat; `None` if it fails.
type Run<'a> = dyn Fn(usize, Place) -> Option<Vec<f64>> + Sync + 'a;

pub(super) struct Lattice {
    ranges: [RangeInclusive<f64>; 2],
    /// The last number along each axis.
    last: Place,
}

impl Lattice {
    pub fn new(ranges: [RangeInclusive<f64>; 2]) -> Self {
        let span = |axis: usize| {
            ranges[axis].end().log(STEPS[axis]) - ranges[axis].start().log(STEPS[axis])
        };
        Self { last: [0, 1].map(|axis| span(axis).round() as usize), ranges }
    }

    pub fn values(&self, place: Place) -> [f64; 2] {
        [0, 1].map(|axis| {
            let share = place[axis] as f64 / self.last[axis].max(1) as f64;
            self.ranges[axis].start().powf(1.0 - share) * self.ranges[axis].end().powf(share)
        })
    }

    /// It is centred in the ranges, whose ends the neighbours reach.
    pub fn grid(&self) -> Vec<Place> {
        let along = |axis: usize| {
            ((GRID[axis] / 2).min(self.last[axis])..=self.last[axis]).step_by(GRID[axis])
        };
        along(0).flat_map(|c| along(1).map(move |gamma| [c, gamma])).collect()
    }

    fn around(&self, place: Place) -> impl Iterator<Item = Place> {
        let step = move |axis: usize, by| {
            place[axis].checked_add_signed(by).filter(|&to| to <= self.last[axis])
        };
        MOVES.into_iter().filter_map(move |[c, gamma]| Some([step(0, c)?, step(1, gamma)?]))
    }

    /// Climbs from the best of a `field` while a neighbour is better.
    pub fn winner(&self, field: Vec<Place>, heats: usize, run: &Run) -> Option<Place> {
        let mut contest = Contest { heats, run, losses: BTreeMap::new() };
        let mut leader = if let [only] = field[..] { only } else { contest.best_of(field)? };
        loop {
            let untried = self.around(leader).filter(|place| !contest.losses.contains_key(place));
            let best = contest.best_of([leader].into_iter().chain(untried).collect())?;
            if best == leader {
                return Some(best);
            }
            leader = best;
        }
    }
}

struct Contest<'a> {
    heats: usize,
    run: &'a Run<'a>,
    /// For each candidate, the heats that it has run.
    losses: BTreeMap<Place, Vec<Option<Vec<f64>>>>,
}

impl Contest<'_> {
    /// The one with the least loss. Of equals, the one with the lower C and γ is the smoother model.
    fn best_of(&mut self, mut field: Vec<Place>) -> Option<Place> {
        for heat in 0..self.heats {
            let due =
                field.iter().filter(|place| self.losses.get(*place).map_or(0, Vec::len) <= heat);
            let due = Vec::from_iter(due.copied());
            let results: Vec<_> =
                due.par_iter().with_max_len(1).map(|&place| (self.run)(heat, place)).collect();
            due.into_iter()
                .zip(results)
                .for_each(|(place, result)| self.losses.entry(place).or_default().push(result));
            field.retain(|place| self.losses[place][heat].is_some());

            let so_far = |place: &Place| self.losses[place][..=heat].iter().flatten().flatten();
            let rank = |place: &Place| (so_far(place).sum::<f64>(), place[0] + place[1], *place);
            field.sort_by(|a, b| rank(a).partial_cmp(&rank(b)).unwrap_or(a.cmp(b)));
            let first = *field.first()?;
            field.retain(|place| {
                let behind = so_far(place).zip(so_far(&first)).map(|(own, best)| own - best);
                let (sum, squares) =
                    behind.fold((0.0, 0.0), |(sum, squares), by| (sum + by, squares + by * by));
                sum <= CLEARLY * f64::sqrt(squares)
            });
        }
        field.first().copied()
    }
}
