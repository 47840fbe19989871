//! A limit on the loss of metallic area. It is on the greatest loss anywhere, since a rope parts at its
//! weakest place.

use std::ops::Range;

use super::amounts::bounded;
use super::quantity::Amount;
use super::verdict::Cause;
use crate::place::middle;
use crate::{AreaTrace, Finding, Inspection};

/// What a true loss may exceed the reading by: so many points for drift, a share of it for the scale, and
/// so many deviations of the noise.
const DRIFT: f64 = 0.5;
const SCALE_ERROR: f64 = 0.1;
const DEVIATIONS: f64 = 2.0;
/// A run whose best stretch reads so many points above the calibration's level has another gain or rope.
const ABOVE_CALIBRATION: f64 = 2.0;
/// Where a rope's wires aren't known: the fewest that a hoist rope has, which is six strands of seven.
const FEWEST_WIRES: u32 = 42;

/// The loss at each place, as a share, and the places that it isn't known for.
pub(super) fn amounts(run: &Inspection, wires: Option<u32>, covered: &Range<f64>) -> Vec<Amount> {
    let unknown = |place: &Range<f64>, cause| Amount {
        place: place.clone(),
        estimate: 0.0,
        most: Err(cause),
    };
    let decided = |finding: &Finding| {
        let decided = finding.review.as_ref()?;
        let estimate = decided.area_loss? / 100.0;
        let most = Ok(estimate * decided.margin.unwrap_or(1.0));
        Some(Amount { place: finding.place.along.clone(), estimate, most })
    };
    let decided = run.all_findings().filter_map(decided);
    let Some(area) = &run.area else {
        return decided.chain([unknown(covered, Cause::NoArea)]).collect();
    };
    // A person's word stands in place of the reading where they have rejected a loss, or measured it.
    let is_measured =
        |it: &&Finding| it.review.as_ref().is_some_and(|it| it.area_loss.and(it.margin).is_some());
    let rejected = run.rejected.iter().filter(|it| it.area_loss.is_some());
    let overruled = Vec::from_iter(run.losses.iter().filter(is_measured).chain(rejected));
    let is_read = |cell: &usize| {
        !overruled.iter().any(|it| it.place.along.contains(&area.positions_m[*cell]))
    };
    let of_cell = |cell| {
        let estimate = area.steady_loss(cell).max(0.0) / 100.0;
        Amount { place: area.metres(cell), estimate, most: Ok(most(area, cell)) }
    };
    // The head averages over its length, so it hardly shows a break's own gap.
    let of_finding = |finding: &Finding| {
        let along = &finding.place.along;
        let cell = area
            .positions_m
            .partition_point(|&at| at < middle(along))
            .min(area.losses.len().checked_sub(1)?);
        let broken = finding.measurement.as_ref().map(|it| it.broken.most).ok_or(Cause::Unbounded);
        let broken =
            match finding.review.as_ref().and_then(|it| Some((f64::from(it.broken?), it.margin))) {
                Some((counted, Some(margin))) => Ok(counted * margin),
                least => {
                    bounded(finding).and(broken).map(|it| it.max(least.map_or(0.0, |it| it.0)))
                }
            };
        let share = broken.map(|it| it / f64::from(wires.unwrap_or(FEWEST_WIRES)));
        Some(Amount {
            place: along.clone(),
            estimate: 0.0,
            most: share.map(|it| it + most(area, cell)),
        })
    };
    let whole_run = [
        (!area.is_calibrated).then_some(Cause::AreaNotCalibrated),
        area.best_loss.filter(|&loss| loss < -ABOVE_CALIBRATION).map(|_| Cause::AreaTooHigh),
    ];
    let unknown = (whole_run.into_iter().flatten().map(|cause| unknown(covered, cause)))
        .chain(area.gaps.iter().map(|gap| unknown(gap, Cause::NoArea)));
    let findings = run.findings.iter().filter(|_| area.is_calibrated).filter_map(of_finding);
    (0..area.losses.len())
        .filter(is_read)
        .map(of_cell)
        .chain(decided)
        .chain(findings)
        .chain(unknown)
        .collect()
}

fn most(area: &AreaTrace, cell: usize) -> f64 {
    let loss = area.losses[cell].max(area.steady_loss(cell)).max(0.0);
    (loss * (1.0 + SCALE_ERROR) + DRIFT + DEVIATIONS * area.noise) / 100.0
}
