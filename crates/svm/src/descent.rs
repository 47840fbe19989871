//! Chooses the samples that SMO works on, round by round, and keeps every gradient up to date.
//!
//! A round does the first of these that applies:
//! 1. It solves the problem on a part of the samples, in the same way, and then updates the rest.
//!    The part is those that may still move or, at the start of a large problem, a guess at them.
//! 2. In a small problem, it runs SMO on all samples.
//! 3. It runs SMO on a working set of the worst violators. What that changes in the other gradients
//!    is one matrix product, which threads can share.
//!
//! With many features, the second way computes the whole matrix at once. So it waits until the third has
//! shown that many samples are support vectors.
//!
//! Working sets and shrinking are from Joachims (Advances in Kernel Methods, 1999).

use crate::dual::{self, Gap, Variable, those};
use crate::lanes::Real;
use crate::rows::Rows;
use crate::smo::{self, Limits};

/// The most samples of a small problem.
const SMALL: usize = 2500;
/// With one support vector in this many samples, about half of the rows will be asked for.
const MANY_VECTORS: usize = 4;
/// The iterations of a small problem's first round. Later rounds grow geometrically.
const FIRST_ROUND: u64 = 300;
/// The least and the most samples in a working set.
const WORKING: (usize, usize) = (32, 1024);
/// A working set is solved until its gap is this share of the whole one.
const WORKING_GAP: f64 = 0.2;
/// The gap at which a guessed part counts as solved. The margins are 2 apart.
const GUESSED_GAP: f64 = 0.4;
/// A sample this near its margin, by the solution on a third of the samples, may come to matter.
const NEAR_MARGIN: f64 = 0.25;

/// What some rounds did.
#[derive(Clone, Copy, Default)]
pub(crate) struct Progress {
    pub iterations: u64,
    /// By how much the objective improved.
    pub gain: f64,
}

impl Progress {
    /// Whether rounding has left nothing to gain.
    pub fn stalled(self) -> bool {
        self.gain <= 0.0 || self.gain.is_nan()
    }
}

pub(crate) struct Descent<'r, 'a, T> {
    rows: &'r mut Rows<'a, T>,
    shrinking: bool,
    /// The iterations so far, with those before it began.
    iterations: u64,
    /// The guesses at the part that matters that are still to be made.
    guesses: Vec<Guess>,
    /// The last working set, with its newest members first.
    working: Vec<usize>,
}

enum Guess {
    Third,
    NearMargin,
}

impl<'r, 'a, T: Real> Descent<'r, 'a, T> {
    /// The variables' gradients must be up to date.
    pub fn new(
        rows: &'r mut Rows<'a, T>,
        variables: &[Variable],
        shrinking: bool,
        iterations: u64,
    ) -> Self {
        // A guess goes by the margins of two classes.
        let is_cold = |v: &Variable| v.beta == 0.0 && v.y.abs() == 1.0 && v.low * v.high == 0.0;
        let cold = variables.len() > 2 * SMALL && variables.iter().all(is_cold);
        let guesses =
            if cold && shrinking { vec![Guess::NearMargin, Guess::Third] } else { Vec::new() };
        Self { rows, shrinking, iterations, guesses, working: Vec::new() }
    }

    /// Improves variables whose `gap` is above the tolerance.
    pub fn round(&mut self, variables: &mut [Variable], gap: Gap, limits: Limits) -> Progress {
        let guessed = self.by_guess(variables, limits);
        if !guessed.stalled() {
            return guessed;
        }
        let limits = Limits { iterations: limits.iterations - guessed.iterations, ..limits };
        let all = variables.len();
        let involved = those(variables, |v| gap.involves(v));
        // Shorter rows start with an empty cache, so a small saving isn't worth it. In a large problem, a part
        // that turns out wrong costs more too.
        let few = if all <= 2 * SMALL { all / 2 } else { all / 3 };
        let progress = if self.shrinking && involved.len() <= few {
            self.by_part(variables, &involved, limits)
        } else if all <= SMALL
            && (!self.rows.is_wide() || MANY_VECTORS * support_vectors(variables) >= all)
        {
            let iterations = (self.iterations / 2).max(FIRST_ROUND).min(limits.iterations);
            self.by_smo(variables, &Vec::from_iter(0..all), Limits { iterations, ..limits })
        } else {
            let working = self.choose_working_set(variables, &involved);
            let tolerance = limits.tolerance.max(WORKING_GAP * gap.width());
            let iterations = limits.iterations.min(100 * working.len() as u64);
            self.by_smo(variables, &working, Limits { tolerance, iterations, ..limits })
        };
        Progress { iterations: progress.iterations + guessed.iterations, ..progress }
    }

    /// Runs rounds until the limits are reached, or nothing is gained.
    fn solve(mut self, variables: &mut [Variable], limits: Limits) -> Progress {
        let mut progress = Progress::default();
        loop {
            let (gap, iterations) = (Gap::of(variables), limits.iterations - progress.iterations);
            if gap.width() <= limits.tolerance || iterations == 0 {
                return progress;
            }
            let round = self.round(variables, gap, Limits { iterations, ..limits });
            progress.iterations += round.iterations;
            progress.gain += round.gain;
            if round.stalled() {
                return progress;
            }
        }
    }

    /// Early on, the worst violators are outliers and say little about the solution. An even sample
    /// says more, and shows which of the others to leave out.
    fn by_guess(&mut self, variables: &mut [Variable], limits: Limits) -> Progress {
        let part = match self.guesses.pop() {
            None => return Progress::default(),
            Some(Guess::Third) => third(variables),
            Some(Guess::NearMargin) => {
                let bias = dual::bias(variables);
                let band = Gap { top: bias + NEAR_MARGIN, bottom: bias - NEAR_MARGIN };
                those(variables, |v| v.beta != 0.0 || band.involves(v))
            }
        };
        if 4 * part.len() > 3 * variables.len() {
            return Progress::default();
        }
        self.by_part(
            variables,
            &part,
            Limits { tolerance: limits.tolerance.max(GUESSED_GAP), ..limits },
        )
    }

    /// The `part` is in ascending order.
    fn by_part(&mut self, variables: &mut [Variable], part: &[usize], limits: Limits) -> Progress {
        let mut own: Vec<Variable> = part.iter().map(|&i| variables[i]).collect();
        // The part may be the wrong one, so it never gets much more time than has been spent.
        let iterations = limits.iterations.min(self.iterations.max(10 * variables.len() as u64));
        let progress = self.rows.with_subset(part, |rows| {
            Descent::new(rows, &own, true, self.iterations)
                .solve(&mut own, Limits { iterations, ..limits })
        });
        let moves = dual::moves(variables, part, &own);
        let mut members = part.iter().peekable();
        let mut rest = Vec::from_iter(0..variables.len());
        rest.retain(|i| members.next_if_eq(&i).is_none());
        for (&i, drop) in rest.iter().zip(self.rows.combine_at(&moves, &rest)) {
            variables[i].gradient -= drop;
        }
        part.iter().zip(own).for_each(|(&i, solved)| variables[i] = solved);
        self.iterations += progress.iterations;
        self.working.clear();
        progress
    }

    fn by_smo(
        &mut self,
        variables: &mut [Variable],
        working: &[usize],
        limits: Limits,
    ) -> Progress {
        let mut own: Vec<Variable> = working.iter().map(|&i| variables[i]).collect();
        // A little tighter, so that SMO's coarser gradient never thinks there is nothing to do.
        let limits = Limits { tolerance: 0.99 * limits.tolerance, ..limits };
        let iterations =
            self.rows.lend(working, |rows| smo::run(rows, &mut own, limits, self.iterations));
        self.iterations += iterations;

        // For a quadratic, the gain is the move times the mean of the gradients before and after.
        // They are measured from the middle of the gap, to keep their digits.
        let (moves, origin) = (dual::moves(variables, working, &own), Gap::of(&own).middle());
        let slope = |variables: &[Variable]| -> f64 {
            moves.iter().map(|&(i, change)| change * (variables[i].gradient - origin)).sum()
        };
        let before = slope(variables);
        let dearer = |(&i, new): (&usize, &Variable)| {
            new.epsilon * (new.beta.abs() - variables[i].beta.abs())
        };
        let price: f64 = working.iter().zip(&own).map(dearer).sum();
        working.iter().zip(own).for_each(|(&i, solved)| variables[i].beta = solved.beta);
        variables
            .iter_mut()
            .zip(self.rows.combine(&moves))
            .for_each(|(v, drop)| v.gradient -= drop);
        Progress { iterations, gain: before.midpoint(slope(variables)) - price }
    }

    /// The worst violators on each side, and the last set's free variables. Without those, one round
    /// would undo much of the one before.
    fn choose_working_set(&mut self, variables: &[Variable], involved: &[usize]) -> Vec<usize> {
        let size = (WORKING.0 + 2 * support_vectors(variables)).min(WORKING.1);
        self.working.retain(|&i| variables[i].is_free());
        self.working.truncate(size / 3);
        let (each_side, mut taken) =
            ((size - self.working.len()) / 2, vec![false; variables.len()]);
        self.working.iter().for_each(|&i| taken[i] = true);
        let sides: [fn(&Variable) -> f64; 2] = [|v| -v.rising(), Variable::falling];
        for reluctance in sides {
            let candidates = involved.iter().map(|&i| (reluctance(&variables[i]), i));
            let mut side: Vec<_> =
                candidates.filter(|&(key, i)| key.is_finite() && !taken[i]).collect();
            if side.len() > each_side {
                side.select_nth_unstable_by(each_side, |a, b| a.0.total_cmp(&b.0));
                side.truncate(each_side);
            }
            side.iter().for_each(|&(_, i)| taken[i] = true);
            self.working.splice(..0, side.into_iter().map(|(_, i)| i));
        }
        (0..variables.len()).filter(|&i| taken[i]).collect()
    }
}

fn support_vectors(variables: &[Variable]) -> usize {
    variables.iter().filter(|v| v.beta != 0.0).count()
}

/// Every third sample of each class, and its first few, so that a rare class isn't left out.
fn third(variables: &[Variable]) -> Vec<usize> {
    let mut seen = [0_usize; 2];
    let wanted = |&i: &usize| {
        let seen = &mut seen[usize::from(variables[i].y > 0.0)];
        *seen += 1;
        *seen <= WORKING.0 || seen.is_multiple_of(3)
    };
    (0..variables.len()).filter(wanted).collect()
}
