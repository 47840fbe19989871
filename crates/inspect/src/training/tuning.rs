//! Chooses the detector's settings, one at a time.
//!
//! Many values of a setting usually do equally well on the training recordings. The one to take lies
//! well inside that range, as the next recording will have a weaker defect and a longer gap.

use cordscan_signal::detect::{Detector, LEAST_THRESHOLD, LONGEST_EVENT, SCALES};
use rayon::prelude::*;

use super::survey::Survey;
use crate::Error;

/// How many false or split findings are as bad as one defect missed.
const MISS: usize = 5;
/// How many a scale must cause to be given up: what only it would see may just not have occurred yet.
const DROPPED_SCALE: usize = 4;
/// Below the default, as training has shown that this instrument gives no false calls there.
const PREFERRED_THRESHOLD: f64 = 7.5;
/// Labels that leave out the small defects mustn't make a model deaf to them.
const HIGHEST_THRESHOLD: f64 = 12.0;

pub(super) fn tune(surveys: &[&Survey], default: Detector) -> Result<Detector, Error> {
    let cost_with = |detector: Detector, false_call: usize| -> Result<usize, Error> {
        let of = |survey: &&Survey| {
            let score = survey.score(detector)?;
            Ok(MISS * score.missed(survey.labels).count()
                + false_call * score.false_calls
                + score.splits)
        };
        let dropped = usize::from(detector.finest_scale + SCALES - 1 - detector.coarsest_scale);
        Ok(DROPPED_SCALE * dropped + surveys.iter().map(of).sum::<Result<usize, Error>>()?)
    };
    // A wide gap also swallows the false calls near a defect, which is no reason for one.
    let (cost, gap_cost) = (|detector| cost_with(detector, 1), |detector| cost_with(detector, 0));
    let thresholds: Vec<f64> = (0..)
        .map(|step| LEAST_THRESHOLD + 0.25 * f64::from(step))
        .take_while(|&t| t <= HIGHEST_THRESHOLD)
        .collect();
    let gaps: Vec<usize> = [0]
        .into_iter()
        .chain((4..).map(|step| 2_f64.powf(f64::from(step) / 2.0) as usize))
        .take_while(|&gap| gap <= LONGEST_EVENT / 4)
        .collect();

    let longest = surveys.iter().map(|survey| survey.longest_label()).max().unwrap_or(0);
    // Up to four times the gap that is needed, as far as that keeps clear of joining neighbours. No
    // gap within an event comes near the whole length of the longest.
    let roomy_gap = |needed: usize, most: usize, least: usize| {
        let roomy = (needed * most).isqrt().min(4 * needed).min(needed.max(longest * 3 / 5));
        roomy.max(least).min(needed.midpoint(most))
    };

    let mut best = default;
    for pass in 0..2 {
        let (low, high) =
            cheapest(&gaps, |wide_merge_gap| gap_cost(Detector { wide_merge_gap, ..best }))?;
        // If no gap makes any difference, there were no splices to learn from.
        let unseen = (low, Some(&high)) == (0, gaps.last());
        best.wide_merge_gap =
            roomy_gap(low, high, if unseen || pass > 0 { best.wide_merge_gap } else { 0 });
        let (low, high) = cheapest(&gaps, |merge_gap| gap_cost(Detector { merge_gap, ..best }))?;
        best.merge_gap = roomy_gap(low, high, default.merge_gap);

        let scales: Vec<u8> = (0..=best.coarsest_scale).collect();
        best.finest_scale =
            cheapest(&scales, |finest_scale| cost(Detector { finest_scale, ..best }))?.0;
        let scales: Vec<u8> = (best.finest_scale..SCALES).rev().collect();
        best.coarsest_scale =
            cheapest(&scales, |coarsest_scale| cost(Detector { coarsest_scale, ..best }))?.0;

        let (low, high) = cheapest(&thresholds, |threshold| cost(Detector { threshold, ..best }))?;
        best.threshold = (1.15 * low).max(PREFERRED_THRESHOLD).min(low.midpoint(high));
    }
    Ok(best)
}

/// The first and the last of the values that cost least.
fn cheapest<T: Copy + Sync>(
    values: &[T],
    cost: impl Fn(T) -> Result<usize, Error> + Sync,
) -> Result<(T, T), Error> {
    let costs = values.par_iter().map(|&value| cost(value)).collect::<Result<Vec<_>, _>>()?;
    let least = costs.iter().min();
    let best: Vec<T> = values
        .iter()
        .zip(&costs)
        .filter(|(_, cost)| Some(*cost) == least)
        .map(|(&value, _)| value)
        .collect();
    Ok((best[0], best[best.len() - 1]))
}
