//! What a column of positions or times says of a run: its step, its direction, and its wild values.

use cordscan_signal::median;

/// The rows on either side that a coordinate is checked against. As many wild ones in a row are found.
const NEIGHBOURS: usize = 3;
/// A coordinate is wild if it is this many times as far from its neighbours' median as most of them are.
const WILD: f64 = 16.0;

/// Replaces each coordinate that lies far from those around it by the nearest that doesn't. This is the
/// Hampel filter (JASA 69, 1974). A run that truly jumps stays there, and is left as it is.
pub(super) fn mend_wild(coordinates: &mut [f64]) {
    let (rows, width) = (coordinates.len(), 2 * NEIGHBOURS + 1);
    for at in (0..rows).filter(|_| rows >= width) {
        let x = coordinates[at];
        // Between its neighbours, it is on the run's way.
        let inside = |before: f64, after: f64| before.min(after) < x && x < before.max(after);
        let is_plain = |by: usize| {
            inside(coordinates[at - by], coordinates[at + by]) || x == coordinates[at - by]
        };
        if !x.is_finite()
            || ((NEIGHBOURS..rows - NEIGHBOURS).contains(&at)
                && is_plain(1)
                && is_plain(NEIGHBOURS))
        {
            continue;
        }
        let first = at.saturating_sub(NEIGHBOURS).min(rows - width);
        let mut near = Vec::from_iter(
            coordinates[first..first + width].iter().copied().filter(|x| x.is_finite()),
        );
        let middle = median(&mut near);
        let spread = median(&mut Vec::from_iter(near.iter().map(|x| (x - middle).abs())));
        if (x - middle).abs() > WILD * spread {
            let good = |row: &usize| (coordinates[*row] - middle).abs() <= WILD * spread;
            let nearest = (first..first + width).filter(good).min_by_key(|row| row.abs_diff(at));
            coordinates[at] = nearest.map_or(middle, |row| coordinates[row]);
        }
    }
}

/// The step from row to row, if the rows keep to it but for rounding.
pub(super) fn steady_step(coordinates: &[f64]) -> Option<f64> {
    let (first, last) = (coordinates.first()?, coordinates.last()?);
    let step = (last - first) / (coordinates.len() - 1) as f64;
    let on_the_line =
        |(row, x): (usize, &f64)| (x - first - step * row as f64).abs() <= 2.0 * step.abs();
    (step.is_normal() && coordinates.iter().enumerate().all(on_the_line)).then_some(step)
}

/// Whether every eighth of the rows covers about the same distance. A longer look would then learn
/// little more, and would hold back a live recording's findings for minutes.
pub(super) fn is_nearly_steady(coordinates: &[f64]) -> bool {
    let distance = |part: &[f64]| part[part.len() - 1] - part[0];
    let parts = coordinates.chunks_exact((coordinates.len() / 8).max(1));
    parts.map(distance).all(|part| (8.0 * part / distance(coordinates) - 1.0).abs() < 0.2)
}

/// The step from row to row at which half of the distance is covered, signed by the way that the
/// run first goes for a good distance.
pub(super) fn typical_step(coordinates: &[f64]) -> Option<f64> {
    // The distance and the step of each leg, from one change of the coordinate to a later one.
    let mut legs: Vec<(f64, f64)> = Vec::new();
    let least_rows = (coordinates.len() / 16).clamp(1, 32);
    let known: Vec<(usize, f64)> =
        coordinates.iter().copied().enumerate().filter(|(_, x)| x.is_finite()).collect();
    let mut from = *known.first()?;
    for pair in known.windows(2).filter(|pair| pair[0].1 != pair[1].1) {
        let (rows, distance) = (pair[1].0 - from.0, pair[1].1 - from.1);
        if rows >= least_rows {
            legs.push((distance, distance / rows as f64));
            from = pair[1];
        }
    }
    // One wild coordinate mustn't outweigh the whole run.
    let longest = 8.0
        * median(&mut legs.iter().map(|leg| leg.0.abs()).filter(|&d| d > 0.0).collect::<Vec<_>>());
    legs.iter_mut().for_each(|leg| leg.0 = leg.0.clamp(-longest, longest));
    let total: f64 = legs.iter().map(|leg| leg.0.abs()).sum();
    let sums = |legs: &[(f64, f64)], of: fn(f64) -> f64| -> Vec<f64> {
        legs.iter()
            .scan(0.0, |sum, leg| {
                *sum += of(leg.0);
                Some(*sum)
            })
            .collect()
    };
    let travelled = sums(&legs, |distance| distance);
    let farthest = travelled.iter().fold(0.0, |most: f64, x| most.max(x.abs()));
    let direction = travelled.into_iter().find(|x| x.abs() >= farthest / 2.0)?.signum();
    legs.sort_by(|a, b| a.1.abs().total_cmp(&b.1.abs()));
    let middle = sums(&legs, f64::abs).partition_point(|&sum| sum < total / 2.0);
    Some(direction * legs.get(middle)?.1.abs()).filter(|step| step.is_normal())
}
