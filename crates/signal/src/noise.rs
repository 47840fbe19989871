//! Robust statistics, which a few defects don't move.

/// The median of |x| for a standard normal x.
pub(crate) const NORMAL_MEDIAN: f64 = 0.674_489_75;
/// The most values that an estimate looks at; they give a noise level to about 4%.
pub(crate) const ENOUGH: usize = 1024;

/// The middle value (the upper of two), or 0 if there are none. It reorders `values`.
pub fn median(values: &mut [f64]) -> f64 {
    if values.is_empty() {
        return 0.0;
    }
    *values.select_nth_unstable_by(values.len() / 2, f64::total_cmp).1
}

pub(crate) fn median_of(values: impl Iterator<Item = f64>) -> f64 {
    median(&mut values.collect::<Vec<_>>())
}

/// A step that takes about `wanted` of `count` values. It is odd, so as not to fall in with the
/// periods of converters and filters, which are mostly even.
pub(crate) fn stride(count: usize, wanted: usize) -> usize {
    (count / wanted) | 1
}

/// The standard deviation of a signal's white noise, from its second differences.
///
/// Repeated samples are passed over, so sample-and-hold data and dead stretches don't bring it to 0.
/// It is 0 only for a flat or straight signal.
pub fn noise_level(signal: &[f64]) -> f64 {
    let bends = |step: usize| -> Vec<f64> {
        let all = signal.windows(3).step_by(step).map(|x| (x[0] - 2.0 * x[1] + x[2]).abs());
        all.filter(|&bend| bend > 0.0).collect()
    };
    let mut sampled = bends(stride(signal.len(), ENOUGH));
    if sampled.len() < ENOUGH / 8 {
        sampled = bends(1);
    }
    // A median of whole ADC counts moves in steps, so it only says which values to average.
    let limit = 4.0 * median(&mut sampled);
    sampled.retain(|&bend| bend <= limit);
    // E(|x| given |x| < 2.7) is 0.78 for a standard normal x.
    sampled.iter().sum::<f64>() / sampled.len().max(1) as f64 / (0.78 * 6_f64.sqrt())
}

/// The median of each value with the `reach` on either side of it.
pub(crate) fn running_median(values: &[f64], reach: usize) -> Vec<f64> {
    let mut window = Vec::new();
    let around = |at: usize| {
        window.clear();
        window
            .extend_from_slice(&values[at.saturating_sub(reach)..values.len().min(at + reach + 1)]);
        median(&mut window)
    };
    (0..values.len()).map(around).collect()
}

/// The value at `at` of the straight lines through `knots`, which lie at 0, 1, 2 and so on.
#[inline]
pub(crate) fn interpolate(knots: &[f64], at: f64) -> f64 {
    let at = at.clamp(0.0, (knots.len() - 1) as f64);
    let before = at as usize;
    let after = (before + 1).min(knots.len() - 1);
    knots[before] + (knots[after] - knots[before]) * (at - before as f64)
}
