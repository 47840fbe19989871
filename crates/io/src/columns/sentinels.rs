//! Numbers that a logger writes where it has no reading.

/// Beyond this, a value is an instrument's mark for "out of range", such as SCPI's 9.9E37.
const LARGEST: f64 = 1e30;
/// No mark is smaller.
const LEAST: f64 = 999.0;
/// A mark is at least so many of a channel's usual steps.
const FAR: f64 = 32.0;

/// Turns those of some channels into NaN.
pub(crate) struct Sentinels {
    /// Each channel's usual step, and its latest value.
    steps: Vec<f64>,
    last: Vec<f64>,
    /// The first that was met.
    pub found: Option<f64>,
}

impl Sentinels {
    pub fn new(steps: Vec<f64>) -> Self {
        Self { last: vec![f64::NAN; steps.len()], steps, found: None }
    }

    pub fn take_out(&mut self, frames: &mut [f64]) {
        // Without branches, so that whole vectors are tested at once.
        let is_clear = !frames.iter().fold(false, |any, &x| any | (x.abs() >= LEAST))
            || !frames.iter().fold(false, |any, &x| any | could_be_a_mark(x));
        let first = if is_clear { frames.len().saturating_sub(self.steps.len()) } else { 0 };
        for frame in frames[first..].chunks_mut(self.steps.len()) {
            for ((x, last), step) in frame.iter_mut().zip(&mut self.last).zip(&self.steps) {
                let arrives = || (*x - *last).abs() < x.abs() / 2.0 || x.abs() < FAR * step;
                if x.is_finite() && could_be_a_mark(*x) && (x.abs() >= LARGEST || !arrives()) {
                    (self.found, *x) = (self.found.or(Some(*x)), f64::NAN);
                } else if x.is_finite() {
                    *last = *x;
                }
            }
        }
    }
}

/// All but the first are marks only where the signal jumps to them.
fn could_be_a_mark(x: f64) -> bool {
    (x.abs() >= LARGEST)
        | (x.abs() == 9999.0)
        | (x.abs() == 99_999.0)
        | (x == -LEAST)
        | (x == -999.25)
        | (x == -999.9)
}
