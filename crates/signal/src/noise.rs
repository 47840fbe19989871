//! The level of noise, by statistics that a few defects don't move.
//!
//! The scale is the median absolute deviation (MAD), as in Donoho and Johnstone (Biometrika 81,
//! 1994).

use crate::medians::median_size;
use crate::scan::sum;

/// The median of |x| for a standard normal x.
pub const NORMAL_MEDIAN: f64 = 0.674_489_75;
/// The most values that an estimate looks at; they give a noise level to about 4%.
pub(crate) const ENOUGH: usize = 1024;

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
        signal.windows(3).step_by(step).map(|x| (x[0] - 2.0 * x[1] + x[2]).abs()).collect()
    };
    let mut sampled = bends(stride(signal.len(), ENOUGH));
    if sampled.iter().filter(|&&bend| bend > 0.0).count() < ENOUGH / 8 {
        sampled = bends(1);
    }
    // A median of whole ADC counts moves in steps, so it only says which values to average.
    let limit = 4.0 * median_size(sampled.iter().copied());
    let total = sum([&sampled], |[bend]| if bend <= limit { bend } else { 0.0 });
    let count = sampled.iter().filter(|&&bend| (bend > 0.0) & (bend <= limit)).count();
    // E(|x| given |x| < 2.7) is 0.78 for a standard normal x.
    total / count.max(1) as f64 / (0.78 * 6_f64.sqrt())
}
