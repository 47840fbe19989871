//! Arithmetic on stretches of a run.

use std::ops::Range;

pub(crate) fn middle(range: &Range<f64>) -> f64 {
    range.start.midpoint(range.end)
}

pub(crate) fn span(range: &Range<f64>) -> f64 {
    range.end - range.start
}

pub(crate) fn union(a: &Range<f64>, b: &Range<f64>) -> Range<f64> {
    a.start.min(b.start)..a.end.max(b.end)
}
