//! The values to mark on an axis.

use std::ops::Range;

use crate::records::rounded;

/// Up to about `count` of them, a round step apart.
pub(super) fn round_values(range: &Range<f64>, count: u32) -> impl Iterator<Item = f64> + use<> {
    let rough = (range.end - range.start) / f64::from(count);
    let decade = 10_f64.powf(rough.log10().floor());
    let step =
        decade * [1.0, 2.0, 5.0].into_iter().find(|times| times * decade >= rough).unwrap_or(10.0);
    let ticks = (range.start / step).ceil() as i64..=(range.end / step).floor() as i64;
    ticks.take(count as usize + 1).map(move |tick| rounded(tick as f64 * step, 10))
}
