//! Sequential minimal optimisation, with the second-order choice of pairs that LIBSVM uses.
//!
//! An iteration takes the variable `i` that may rise and has the largest gradient; then the `j` that
//! may fall and promises the largest gain, (gᵢ − gⱼ)² / (Kᵢᵢ + Kⱼⱼ − 2Kᵢⱼ); and moves the two in
//! opposite directions. That is two passes over the samples, as the gradient's update also finds
//! the next `i`. Neither pass branches: a variable that can't move has ±∞ added to its gradient,
//! and in regression the others have ±ε.
//!
//! The choice of pairs is from Fan, Chen and Lin (JMLR 6, 2005).

use cordscan_core::checkpoint;
use fearless_simd::dispatch;
use fearless_simd::prelude::*;

use crate::dual::{Gap, Variable, those};
use crate::lanes::{Block, LANES, Real, lane, lane_mut, splat};
use crate::newton::{self, MOST_FREE};
use crate::rows::Fetcher;

/// The iterations between checkpoints: some milliseconds at most.
const UNWATCHED: u64 = 1024;

/// The fewest iterations between Newton steps.
const LEAST_STINT: u64 = 100;
/// An iteration takes about as long as so many multiplications, and one for each variable.
const ITERATION_COST: usize = 300;

/// When a run of iterations ends.
#[derive(Clone, Copy)]
pub(crate) struct Limits {
    pub tolerance: f64,
    pub iterations: u64,
    /// LIBSVM's τ: stands in for a curvature that isn't positive.
    pub least_curvature: f64,
    /// The iterations of the whole solve after which SMO gets [help](crate::newton).
    pub patience: u64,
}

/// Improves the variables' β, and returns the iterations made. It leaves their gradients stale.
/// `earlier` are the iterations of the solve so far.
pub(crate) fn run<T: Real>(
    mut rows: Fetcher<T>,
    variables: &mut [Variable],
    limits: Limits,
    earlier: u64,
) -> u64 {
    // Only differences matter, and floats are finest near 0.
    let origin = Gap::of(variables).middle();
    let mut state = State {
        gradient: Block::pack(variables.iter().map(|v| v.gradient - origin), 0.0),
        rise_offsets: Block::pack(variables.iter().map(Variable::rise_offset), f64::NEG_INFINITY),
        fall_offsets: Block::pack(variables.iter().map(Variable::fall_offset), f64::INFINITY),
        diagonal: std::mem::take(&mut rows.diagonal),
        least_curvature: limits.least_curvature,
    };
    let (mut done, mut stint) = (0, limits.patience.saturating_sub(earlier).max(LEAST_STINT));
    loop {
        let iterations = stint.min(limits.iterations - done);
        let made = dispatch!(rows.engine.level, simd => state.iterate(simd, &mut rows, variables, Limits { iterations, ..limits }));
        checkpoint(made % UNWATCHED);
        done += made;
        if made < iterations || done == limits.iterations {
            return done;
        }
        // SMO gets as much time as that took, so where it doesn't help, it at most doubles the time.
        let work = state.jump(&mut rows, variables) / (variables.len() + ITERATION_COST);
        stint = LEAST_STINT.max(work as u64);
    }
}

struct State<T> {
    gradient: Vec<Block<T>>,
    rise_offsets: Vec<Block<T>>,
    fall_offsets: Vec<Block<T>>,
    diagonal: Vec<Block<T>>,
    least_curvature: f64,
}

impl<T: Real> State<T> {
    #[inline(always)]
    fn iterate<S: Simd>(
        &mut self,
        simd: S,
        rows: &mut Fetcher<T>,
        variables: &mut [Variable],
        limits: Limits,
    ) -> u64 {
        // A step of 0 only finds the first `i`.
        rows.fetch(0);
        let mut next = self.update(simd, 0.0, rows.fetched(0), rows.fetched(0));
        for iteration in 0..limits.iterations {
            let Some(i) = next else { return iteration };
            if iteration % UNWATCHED == UNWATCHED - 1 {
                checkpoint(UNWATCHED);
            }
            rows.fetch(i);
            let Some(j) = self.partner(simd, i, rows.fetched(i), limits.tolerance) else {
                return iteration;
            };
            rows.fetch(j);
            let step = self.step(variables, i, j, lane(rows.fetched(i), j).to_f64());
            next = self.update(simd, step, rows.fetched(i), rows.fetched(j));
        }
        limits.iterations
    }

    /// Takes Newton steps if few variables are free, and returns about the multiplications that it took.
    fn jump(&mut self, rows: &mut Fetcher<T>, variables: &mut [Variable]) -> usize {
        let places = those(variables, Variable::is_free);
        if places.len() > MOST_FREE {
            return MOST_FREE.pow(3);
        }
        let row = |&i: &usize| {
            rows.fetch(i);
            places.iter().map(|&j| lane(rows.fetched(i), j).to_f64()).collect()
        };
        let kernel = Vec::from_iter(places.iter().map(row));
        let current =
            |&i: &usize| Variable { gradient: lane(&self.gradient, i).to_f64(), ..variables[i] };
        let mut free = Vec::from_iter(places.iter().map(current));
        let work = newton::improve(&mut free, &kernel, T::ROUNDING);

        let mut drops = vec![Block::splat(0.0); self.gradient.len()];
        for (&i, moved) in places.iter().zip(&free) {
            rows.fetch(i);
            let change = moved.beta - std::mem::replace(&mut variables[i].beta, moved.beta);
            dispatch!(rows.engine.level, simd => for (drops, row) in drops.iter_mut().zip(rows.fetched(i)) {
                drops.add_weighted(simd, [(row, change)].into_iter());
            });
            self.note(i, moved);
        }
        for (gradient, drops) in self.gradient.iter_mut().zip(drops) {
            gradient
                .0
                .iter_mut()
                .zip(drops.0)
                .for_each(|(g, drop)| *g = T::from_f64(g.to_f64() - drop));
        }
        work + places.len() * variables.len()
    }

    /// Notes which ways a variable may now move.
    #[inline(always)]
    fn note(&mut self, sample: usize, variable: &Variable) {
        *lane_mut(&mut self.rise_offsets, sample) = T::from_f64(variable.rise_offset());
        *lane_mut(&mut self.fall_offsets, sample) = T::from_f64(variable.fall_offset());
    }

    /// Raises βᵢ and lowers βⱼ, to the best point on that line or to a bound.
    #[inline(always)]
    fn step(&mut self, variables: &mut [Variable], i: usize, j: usize, k_ij: f64) -> f64 {
        let at = |blocks: &[Block<T>], sample| lane(blocks, sample).to_f64();
        let slope = at(&self.gradient, i) - at(&self.gradient, j) + at(&self.rise_offsets, i)
            - at(&self.fall_offsets, j);
        let curvature = at(&self.diagonal, i) + at(&self.diagonal, j) - 2.0 * k_ij;
        let (up, down) = (variables[i], variables[j]);
        let (ceiling, floor) = (up.ceiling(), down.floor());
        let (room_up, room_down) = (ceiling - up.beta, down.beta - floor);
        let step = (slope / curvature.max(self.least_curvature)).min(room_up).min(room_down);
        variables[i].beta = if step == room_up { ceiling } else { (up.beta + step).min(ceiling) };
        variables[j].beta = if step == room_down { floor } else { (down.beta - step).max(floor) };
        self.note(i, &variables[i]);
        self.note(j, &variables[j]);
        step
    }

    /// g ← g + step (Kⱼ − Kᵢ). Returns the next `i`.
    #[inline(always)]
    fn update<S: Simd>(
        &mut self,
        simd: S,
        step: f64,
        row_i: &[Block<T>],
        row_j: &[Block<T>],
    ) -> Option<usize> {
        let step = splat::<S, T>(simd, step);
        let mut leader = Leader::<S, T>::new(simd);
        let blocks = self.gradient.iter_mut().zip(&self.rise_offsets).zip(row_i.iter().zip(row_j));
        for ((gradient, offsets), (k_i, k_j)) in blocks {
            let mut most = splat::<S, T>(simd, f64::NEG_INFINITY);
            for k in Block::<T>::vectors::<S>() {
                let change = k_j.load(simd, k) - k_i.load(simd, k);
                let g = change.mul_add(step, gradient.load(simd, k));
                gradient.store::<S>(k, g);
                most = (g + offsets.load(simd, k)).max(most);
            }
            leader.offer(most);
        }
        let (block, top) = leader.finish(simd, f64::NEG_INFINITY)?;
        let mut scores = self.gradient[block];
        for k in Block::<T>::vectors::<S>() {
            scores.store::<S>(k, scores.load(simd, k) + self.rise_offsets[block].load(simd, k));
        }
        Some(block * LANES + first_equal(simd, &scores, top)?)
    }

    /// The best `j` for `i`, unless no pair violates the KKT conditions by more than `tolerance`.
    #[inline(always)]
    fn partner<S: Simd>(
        &self,
        simd: S,
        i: usize,
        row_i: &[Block<T>],
        tolerance: f64,
    ) -> Option<usize> {
        let pairing = Pairing::<S, T> {
            g_i: T::Vector::<S>::splat(simd, lane(&self.gradient, i)) + lane(&self.rise_offsets, i),
            k_ii: T::Vector::<S>::splat(simd, lane(&self.diagonal, i)),
            least_curvature: splat::<S, T>(simd, self.least_curvature),
        };
        let mut steepest = splat::<S, T>(simd, 0.0);
        let mut leader = Leader::<S, T>::new(simd);
        let blocks =
            self.gradient.iter().zip(&self.fall_offsets).zip(self.diagonal.iter().zip(row_i));
        for ((gradient, offsets), (diagonal, k_i)) in blocks {
            let (mut most, mut steep) = (splat::<S, T>(simd, 0.0), splat::<S, T>(simd, 0.0));
            for k in Block::<T>::vectors::<S>() {
                let (slope, gain) = pairing.score(simd, [gradient, offsets, diagonal, k_i], k);
                (steep, most) = (slope.max(steep), gain.max(most));
            }
            steepest = steep.max(steepest);
            leader.offer(most);
        }
        if steepest.reduce_max().to_f64() <= tolerance {
            return None;
        }
        let (at, top) = leader.finish(simd, 0.0)?;
        let inputs = [&self.gradient[at], &self.fall_offsets[at], &self.diagonal[at], &row_i[at]];
        let mut gains = Block::splat(0.0);
        for k in Block::<T>::vectors::<S>() {
            gains.store::<S>(k, pairing.score(simd, inputs, k).1);
        }
        Some(at * LANES + first_equal(simd, &gains, top)?)
    }
}

/// What every candidate `j` is measured against.
struct Pairing<S: Simd, T: Real> {
    g_i: T::Vector<S>,
    k_ii: T::Vector<S>,
    least_curvature: T::Vector<S>,
}

impl<S: Simd, T: Real> Pairing<S, T> {
    /// The slope and the gain of a vector of candidates; both 0 for one that can't pair with `i`.
    #[inline(always)]
    fn score(&self, simd: S, blocks: [&Block<T>; 4], k: usize) -> (T::Vector<S>, T::Vector<S>) {
        let [gradient, fall_offsets, diagonal, k_i] = blocks;
        let slope = self.g_i - (gradient.load(simd, k) + fall_offsets.load(simd, k));
        let slope = slope.max(splat::<S, T>(simd, 0.0));
        let ends = self.k_ii + diagonal.load(simd, k);
        let curvature = k_i.load(simd, k).mul_add(splat::<S, T>(simd, -2.0), ends);
        (slope, slope * slope / curvature.max(self.least_curvature))
    }
}

/// Finds the first block that holds the largest score, whatever the vector width.
struct Leader<S: Simd, T: Real> {
    score: T::Vector<S>,
    /// Block numbers, as floats; `f32` counts exactly to 2²⁴ blocks.
    block: T::Vector<S>,
    next_block: T::Vector<S>,
}

impl<S: Simd, T: Real> Leader<S, T> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        let zero = splat::<S, T>(simd, 0.0);
        Self { score: splat::<S, T>(simd, f64::NEG_INFINITY), block: zero, next_block: zero }
    }

    /// Takes the lane-wise maxima of the next block.
    #[inline(always)]
    fn offer(&mut self, most: T::Vector<S>) {
        self.block = most.simd_gt(self.score).select(self.next_block, self.block);
        self.score = most.max(self.score);
        self.next_block += T::from_f64(1.0);
    }

    /// The block and its score, if that is above `floor`.
    #[inline(always)]
    fn finish(self, simd: S, floor: f64) -> Option<(usize, T)> {
        let top = self.score.reduce_max();
        let holds_top = self.score.simd_eq(T::Vector::<S>::splat(simd, top));
        let block = holds_top.select(self.block, self.next_block).reduce_min();
        (top.to_f64() > floor).then_some((block.to_f64() as usize, top))
    }
}

#[inline(always)]
fn first_equal<S: Simd, T: Real>(simd: S, scores: &Block<T>, wanted: T) -> Option<usize> {
    let wanted = T::Vector::<S>::splat(simd, wanted);
    let mut found = 0;
    for k in Block::<T>::vectors::<S>() {
        found |= scores.load(simd, k).simd_eq(wanted).to_bitmask() << (k * T::Vector::<S>::LEN);
    }
    (found != 0).then_some(found.trailing_zeros() as usize)
}
