//! From a place in one run to the same place in the other.

use std::ops::Range;

/// The share by which a distance may differ between two runs.
pub(crate) const DISTANCE_ERROR: f64 = 0.02;

/// The indices of the two runs.
pub(crate) const BASE: usize = 0;
pub(crate) const NEW: usize = 1;

/// Straight between its anchors, and without stretch beyond them.
#[derive(Clone, Debug)]
pub(crate) struct Map {
    /// −1 if the runs' coordinates go opposite ways.
    pub sign: f64,
    /// One or more places, as the base run's coordinate and `sign` × the new run's. Both rise.
    pub anchors: Vec<[f64; 2]>,
}

impl Map {
    /// Near anchors that are each uncertain by some distance. A blurred one, such as a patch that
    /// came in other parts in each run, gives way to its neighbours. This is the Kalman smoother
    /// of Rauch, Tung and Striebel (AIAA Journal 3, 1965).
    pub fn through(sign: f64, measured: &[([f64; 2], f64)]) -> Self {
        let drift = |at: usize| {
            (DISTANCE_ERROR * (measured[at].0[BASE] - measured[at - 1].0[BASE])).powi(2)
        };
        // The new run's lead on the base run, and its variance.
        let mut leads: Vec<(f64, f64)> =
            measured.iter().map(|([base, new], blur)| (new - base, blur * blur)).collect();
        for at in 1..leads.len() {
            let ((own, variance), (before, predicted)) =
                (leads[at], (leads[at - 1].0, leads[at - 1].1 + drift(at)));
            let gain = predicted / (predicted + variance);
            leads[at] = (before + gain * (own - before), gain * variance);
        }
        for at in (1..leads.len()).rev() {
            let (lead, variance) = leads[at - 1];
            leads[at - 1].0 = lead + variance / (variance + drift(at)) * (leads[at].0 - lead);
        }
        let anchors =
            measured.iter().zip(leads).map(|(([base, _], _), (lead, _))| [*base, base + lead]);
        Self { sign, anchors: anchors.collect() }
    }

    /// The other run's coordinate for `at` in run `from`.
    pub fn across(&self, from: usize, at: f64) -> f64 {
        let (signs, to) = ([1.0, self.sign], 1 - from);
        let [a, b] = self.around(from, at);
        let stretch = if b[from] > a[from] { (b[to] - a[to]) / (b[from] - a[from]) } else { 1.0 };
        signs[to] * (a[to] + (signs[from] * at - a[from]) * stretch)
    }

    pub fn range_across(&self, from: usize, range: &Range<f64>) -> Range<f64> {
        let [a, b] = [range.start, range.end].map(|at| self.across(from, at));
        a.min(b)..a.max(b)
    }

    /// How far a place in the base run is from the nearest anchor.
    pub fn distance(&self, at: f64) -> f64 {
        let [a, b] = self.around(BASE, at);
        (a[BASE] - at).abs().min((b[BASE] - at).abs())
    }

    /// The mean of base − `sign` × new.
    pub fn offset(&self) -> f64 {
        self.anchors.iter().map(|[base, new]| base - new).sum::<f64>() / self.anchors.len() as f64
    }

    /// How far apart this map and another put one place, in run `to`; and how far that place is
    /// from their anchors.
    pub fn apart(&self, other: &Self, to: usize) -> (f64, f64) {
        let from = 1 - to;
        let ends = |map: &Self| [map.anchors[0][from], map.anchors[map.anchors.len() - 1][from]];
        let ([a, b], [c, d]) = (ends(self), ends(other));
        let at = [1.0, self.sign][from] * a.max(c).midpoint(b.min(d));
        ((self.across(from, at) - other.across(from, at)).abs(), (a.max(c) - b.min(d)).max(0.0))
    }

    fn around(&self, run: usize, at: f64) -> [[f64; 2]; 2] {
        let after = self.anchors.partition_point(|anchor| anchor[run] < [1.0, self.sign][run] * at);
        [self.anchors[after.saturating_sub(1)], self.anchors[after.min(self.anchors.len() - 1)]]
    }
}
