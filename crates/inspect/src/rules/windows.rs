//! Sums over every window along a run.

use std::ops::Range;

/// Values that differ by this share differ by rounding alone, as 0.1 + 0.2 and 0.3 do.
pub(super) const ROUNDING: f64 = 1e-9;

/// A window's sum, and its first and last position.
pub(super) type Worst = (f64, Option<[f64; 2]>);

/// The window that holds the most of some values at rising positions.
pub(super) fn worst_window(points: &[(f64, f64)], window: f64, loop_length: Option<f64>) -> Worst {
    let count = points.len();
    let position =
        |at: usize| points[at % count].0 + (at / count) as f64 * loop_length.unwrap_or(0.0);
    let (mut worst, mut end, mut sum) = ((0.0, None), 0, 0.0);
    for first in 0..count {
        let most = if loop_length.is_some() { first + count } else { count };
        while end < most && position(end) - position(first) <= window {
            (sum, end) = (sum + points[end % count].1, end + 1);
        }
        if sum > worst.0 * (1.0 + ROUNDING) {
            worst = (sum, Some([points[first].0, points[(end - 1) % count].0]));
        }
        sum -= points[first].1;
    }
    worst
}

/// Each set of stretches that one window can touch: from the first one's start to the last one's end,
/// and the sum of their values.
pub(super) fn touched(stretches: &[(Range<f64>, f64)], window: f64) -> Vec<(Range<f64>, f64)> {
    let sorted = |key: fn(&Range<f64>) -> f64| {
        let mut order = Vec::from_iter(stretches);
        order.sort_by(|a, b| key(&a.0).total_cmp(&key(&b.0)));
        order
    };
    let (by_start, by_end) = (sorted(|it| it.start), sorted(|it| it.end));
    let (mut sums, mut entered, mut sum, mut farthest) = (Vec::new(), 0, 0.0, f64::NEG_INFINITY);
    // A window holds most when it starts where a stretch ends.
    for (first, value) in by_end {
        while let Some((next, value)) =
            by_start.get(entered).filter(|it| it.0.start - first.end <= window)
        {
            (sum, farthest, entered) = (sum + value, next.end.max(farthest), entered + 1);
        }
        sums.push((first.start..farthest, sum));
        sum -= value;
    }
    sums
}
