//! How much longer a splice has become.
//!
//! Its two ends are followed from run to run. A distance error of 2% would pass for 30 mm, so the
//! stretch between the findings around it, where the belt is as it was, is taken off.

use nalgebra::{DMatrix, DVector};

use super::map::DISTANCE_ERROR;
use crate::Elongation;

/// The gaps between findings, on either side, that show the local stretch.
pub(crate) const GAPS: usize = 4;

/// A splice has grown if it is longer by this much, and by twice the uncertainty.
const LEAST_ELONGATION_M: f64 = 0.01;

impl Elongation {
    pub(crate) fn is_longer(self) -> bool {
        self.metres >= LEAST_ELONGATION_M.max(2.0 * self.uncertainty_m)
    }
}

/// A place in the base run, the new run's lead on it there, and that lead's standard deviation.
#[derive(Clone, Copy)]
pub(crate) struct TiePoint {
    pub at: f64,
    pub lead: f64,
    pub error: f64,
}

/// The stretch between two tie points.
#[derive(Clone, Copy)]
struct Gap {
    middle: f64,
    length: f64,
    stretch: f64,
    error: f64,
}

impl Gap {
    fn between(from: TiePoint, to: TiePoint) -> Self {
        let length = to.at - from.at;
        let (stretch, error) =
            ((to.lead - from.lead) / length, from.error.hypot(to.error) / length);
        Self { middle: from.at.midpoint(to.at), length, stretch, error }
    }
}

/// `sites` are the first and last tie point of each site, in order; `splice` is one of them.
pub(crate) fn of(sites: &[[TiePoint; 2]], splice: usize) -> Option<Elongation> {
    let own =
        Some(Gap::between(sites[splice][0], sites[splice][1])).filter(|own| own.length > 0.0)?;
    let gap = |after: usize| Gap::between(sites[after][1], sites[after + 1][0]);
    // A gap shorter than the splice would magnify its own error. A lengthened splice may have taken
    // its length from the two beside it, so they count only if there are no others.
    let sound =
        |gap: &Gap| gap.length > own.length / 2.0 && gap.stretch.abs() < 3.0 * DISTANCE_ERROR;
    let gaps = |skipped: usize| -> Vec<Gap> {
        let before = (0..splice).rev().skip(skipped).map(gap).filter(sound).take(GAPS);
        before
            .chain((splice..sites.len() - 1).skip(skipped).map(gap).filter(sound).take(GAPS))
            .collect()
    };
    let gaps = Some(gaps(1)).filter(|gaps| gaps.len() >= 3).unwrap_or_else(|| gaps(0));
    let (stretch, deviation) = local_stretch(&gaps, own.middle);
    Some(Elongation {
        metres: own.length * (own.stretch - stretch) / (1.0 + stretch),
        uncertainty_m: 2.0 * own.length * own.error.hypot(deviation),
    })
}

/// The stretch at a place, and its standard deviation.
fn local_stretch(gaps: &[Gap], at: f64) -> (f64, f64) {
    if gaps.len() < 2 {
        return (gaps.first().map_or(0.0, |gap| gap.stretch), DISTANCE_ERROR / 2.0);
    }
    let (nearest, count) =
        (gaps.iter().map(|gap| (gap.middle - at).abs()).fold(f64::INFINITY, f64::min), gaps.len());
    let on_both_sides =
        gaps.iter().any(|gap| gap.middle < at) && gaps.iter().any(|gap| gap.middle > at);
    let terms = (count / 2).min(if on_both_sides { 3 } else { 2 });
    // A polynomial in which the near gaps count most.
    let fit = |left_out: usize, terms: usize| {
        let kept: Vec<&Gap> = (0..count).filter(|&k| k != left_out).map(|k| &gaps[k]).collect();
        let x = |row: usize| (kept[row].middle - at) / (nearest + gaps[0].length);
        let weight = |row: usize| 1.0 / (1.0 + x(row).powi(2));
        let powers = DMatrix::from_fn(kept.len(), terms, |row, power| {
            weight(row) * x(row).powi(power as i32)
        });
        let stretches = DVector::from_fn(kept.len(), |row, _| weight(row) * kept[row].stretch);
        let (q, r) = powers.qr().unpack();
        r.solve_upper_triangular(&q.tr_mul(&stretches))
            .map_or(f64::NAN, |coefficients| coefficients[0])
    };
    // The jackknife (Quenouille, Biometrika 43, 1956) shows the scatter, and one term fewer what the polynomial may miss.
    let stretch = fit(count, terms);
    let scatter: f64 = (0..count).map(|left_out| (fit(left_out, terms) - stretch).powi(2)).sum();
    let form = (fit(count, (terms - 1).max(1)) - stretch) / 2.0;
    let error = gaps.iter().map(|gap| gap.error).sum::<f64>() / count as f64;
    (stretch, (scatter + form * form + error * error / count as f64).sqrt())
}
