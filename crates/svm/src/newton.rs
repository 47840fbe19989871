//! Newton steps on the free variables, for a problem on which SMO crawls.
//!
//! With unscaled features or a large C, the objective is a narrow valley, and SMO crosses it millions of times
//! with the same few variables. Their best values, with all others held, solve a small linear system. This is the
//! inner loop of an active-set method (Scheinberg, JMLR 7, 2006); SMO still decides which variables are free.

use cordscan_core::Row;

use crate::dual::Variable;

/// The most free variables that it takes. Its time may grow with their fourth power.
pub(crate) const MOST_FREE: usize = 256;

/// Moves `free` variables to their best values or onto bounds, and returns the multiplications that it took.
/// `kernel` is their matrix, whose values are good to the share `rounding` of the largest.
pub(crate) fn improve(free: &mut [Variable], kernel: &[Vec<f64>], rounding: f64) -> usize {
    let largest = kernel.iter().flatten().fold(0.0, |most: f64, value| most.max(value.abs()));
    let (mut moving, mut work) = (Vec::from_iter(0..free.len()), 0);
    while moving.len() > 1 {
        work += moving.len().pow(2) * (moving.len() / 6 + 4);
        let moves = direction(free, kernel, &moving, rounding * largest * moving.len() as f64);
        let mut spread = vec![0.0; free.len()];
        moving.iter().zip(&moves).for_each(|(&i, &change)| spread[i] = change);
        let drops = Vec::from_iter(kernel.iter().map(|row| Row::Dense(row).dot(&spread)));

        // The best length is found afresh, so a poor direction can't lose anything.
        let origin = free[moving[0]].rising();
        let slope: f64 = moving.iter().map(|&i| spread[i] * (free[i].rising() - origin)).sum();
        let best = slope / Row::Dense(&drops).dot(&spread).max(0.0);
        let bound = |i: usize| if spread[i] > 0.0 { free[i].ceiling() } else { free[i].floor() };
        let rooms = moving.iter().map(|&i| (((bound(i) - free[i].beta) / spread[i]).abs(), i));
        let (room, first) = rooms.min_by(|a, b| a.0.total_cmp(&b.0)).expect("there are two");
        let (length, wall) = (best.min(room), bound(first));
        if !(slope > 0.0 && slope.is_finite() && length.is_finite()) {
            break;
        }
        for &i in &moving {
            let v = &mut free[i];
            v.beta = (v.beta + length * spread[i]).clamp(v.floor(), v.ceiling());
            v.gradient -= length * drops[i];
        }
        if best < room {
            break;
        }
        free[first].beta = wall;
        moving.retain(|&i| free[i].is_free());
    }
    work
}

/// Newton's, for the `moving` variables. The last takes up what the others move, which keeps their sum. The
/// `ridge` turns a direction without curvature into a long move, which a bound then ends.
fn direction(free: &[Variable], kernel: &[Vec<f64>], moving: &[usize], ridge: f64) -> Vec<f64> {
    let (&last, others) = moving.split_last().expect("there are two");
    // Cholesky's factor, row by row, and with it the forward substitution.
    let (mut factor, mut moves) = (Vec::<Vec<f64>>::new(), Vec::new());
    for &i in others {
        let curvature =
            |j: usize| kernel[i][j] - kernel[i][last] - kernel[last][j] + kernel[last][last];
        let mut row = Vec::with_capacity(factor.len() + 1);
        for (earlier, &j) in factor.iter().zip(others) {
            let (before, pivot) = earlier.split_at(row.len());
            row.push((curvature(j) - Row::Dense(&row).dot(before)) / pivot[0]);
        }
        let pivot =
            (curvature(i) + ridge - Row::Dense(&row).squared_norm()).abs().max(ridge).sqrt();
        moves.push((free[i].rising() - free[last].rising() - Row::Dense(&row).dot(&moves)) / pivot);
        row.push(pivot);
        factor.push(row);
    }
    for (at, row) in factor.iter().enumerate().rev() {
        moves[at] /= row[at];
        let own = moves[at];
        Row::Dense(&row[..at]).add_to(&mut moves, -own);
    }
    moves.push(-moves.iter().sum::<f64>());
    moves
}
