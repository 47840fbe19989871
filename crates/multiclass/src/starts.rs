//! Recent candidates' solutions, from which a search starts those near them.
//!
//! A candidate sees only the rounds before its own, so the threads' order changes nothing.
//!
//! This is the alpha seeding of DeCoste and Wagstaff (KDD 2000).

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use crate::svm;

/// The most coefficients that are kept. If two rounds have more, every candidate starts from 0.
const MAX_COEFFICIENTS: usize = 1 << 22;
/// A start farther away than this saves nothing.
const MAX_DISTANCE: f64 = 0.5;
/// How much less a change of C moves a solution than the same change of γ.
const WEIGHT_OF_C: f64 = 0.1;

/// A candidate's coefficients: for each fold, machine after machine.
pub(crate) struct Solved {
    pub params: svm::Params,
    pub folds: Vec<Vec<f64>>,
}

pub(crate) struct Starts {
    capacity: usize,
    rounds: Mutex<Rounds>,
}

#[derive(Default)]
struct Rounds {
    earlier: VecDeque<([f64; 2], Arc<Solved>)>,
    present: Vec<([f64; 2], Arc<Solved>)>,
}

impl Starts {
    /// For candidates with this many coefficients each, in rounds of `per_round`.
    pub fn new(coefficients: usize, per_round: usize) -> Self {
        let room = (MAX_COEFFICIENTS / coefficients.max(1)).saturating_sub(per_round);
        Self { capacity: if room >= per_round { room } else { 0 }, rounds: Mutex::default() }
    }

    /// What to start from: the nearest solution, with a share of one on the candidate's other side.
    /// Solutions change smoothly, so a point between two is often within the tolerance already.
    pub fn near(&self, params: &svm::Params) -> Vec<(f64, Arc<Solved>)> {
        let (Ok(rounds), [x, y]) = (self.rounds.lock(), place(params)) else { return Vec::new() };
        let offsets = rounds.earlier.iter().map(|([a, b], solved)| ([a - x, b - y], solved));
        let dot = |a: [f64; 2], b: [f64; 2]| a[0] * b[0] + a[1] * b[1];
        let nearest = |wanted: &dyn Fn([f64; 2]) -> bool| {
            let near =
                offsets.clone().filter(|&(to, _)| dot(to, to) < MAX_DISTANCE.powi(2) && wanted(to));
            near.min_by(|a, b| dot(a.0, a.0).total_cmp(&dot(b.0, b.0)))
        };
        let Some((a, first)) = nearest(&|_| true) else { return Vec::new() };
        let Some((b, second)) = nearest(&|b| dot(a, b) < 0.0) else {
            return vec![(1.0, first.clone())];
        };
        let share = (dot(a, a) - dot(a, b)) / (dot(a, a) - 2.0 * dot(a, b) + dot(b, b));
        vec![(1.0 - share, first.clone()), (share, second.clone())]
    }

    pub fn keep(&self, solved: Solved) {
        if let (true, Ok(mut rounds)) = (self.capacity > 0, self.rounds.lock()) {
            rounds.present.push((place(&solved.params), Arc::new(solved)));
        }
    }

    pub fn end_round(&self) {
        let Ok(mut rounds) = self.rounds.lock() else { return };
        let Rounds { earlier, present } = &mut *rounds;
        let key =
            |it: &Solved| [it.params.c, it.params.kernel.gamma().unwrap_or(1.0)].map(f64::to_bits);
        present.sort_by_key(|(_, solved)| key(solved));
        earlier.extend(present.drain(..));
        earlier.drain(..earlier.len().saturating_sub(self.capacity));
    }
}

fn place(params: &svm::Params) -> [f64; 2] {
    [WEIGHT_OF_C * params.c.ln(), params.kernel.gamma().map_or(0.0, f64::ln)]
}
