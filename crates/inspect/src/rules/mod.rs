//! Discard limits: how near the worst stretch of a run comes to each.

mod amounts;
mod area;
mod decided;
mod quantity;
mod verdict;
mod windows;

use std::ops::Range;

use cordscan_core::OutOfRange;
use serde::Serialize;

pub use self::quantity::Quantity;
pub use self::verdict::{Cause, Review, Standing, Verdict};
use self::windows::{ROUNDING, Worst, touched, worst_window};
use crate::place::{middle, span};
use crate::scale::ONE_BREAK;
use crate::{Error, Inspection, Lack, Splice};

/// A run this share of a loop's length is a whole revolution, but for its distance error.
const WHOLE_LOOP: f64 = 0.97;

/// A limit on what any stretch of a certain length may hold.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Rule {
    /// A finding is in a window if its centre is, the ends included. At 0, each stands alone.
    pub window_m: f64,
    /// What is summed in the window.
    pub quantity: Quantity,
    /// In the quantity's unit; not below 0.
    pub limit: f64,
    /// Whether a sum that equals the limit reaches it (≥), or only a larger one (>).
    pub inclusive: bool,
}

impl Inspection {
    /// Why no stretch of it can pass, whatever was found.
    pub fn lacks(&self) -> Option<Cause> {
        self.reference.as_ref().map_or_else(
            |&lack| Some(Cause::NoReference(lack)),
            |_| (!self.proven).then_some(Cause::Unproven),
        )
    }
}

impl Rule {
    /// Passes if every setting is in its range.
    pub fn check(&self) -> Result<(), Error> {
        OutOfRange::check_not_negative("window", self.window_m)?;
        OutOfRange::check(
            "limit",
            self.limit,
            self.limit > 0.0 || (self.limit == 0.0 && !self.inclusive),
            "above 0",
        )?;
        Ok(match &self.quantity {
            Quantity::Weighted(weights) => weights
                .values()
                .try_for_each(|&weight| OutOfRange::check_not_negative("weight", weight)),
            Quantity::Broken(all) => {
                OutOfRange::check_positive("the number of all wires or cords", *all)
            }
            Quantity::AreaLoss(Some(wires)) => OutOfRange::check_positive("wires", (*wires).into()),
            _ => Ok(()),
        }?)
    }

    /// Judges a run that has positions. `splices` are its own, or those of its comparison with an
    /// earlier run. `loop_m` is the length of one revolution, if the asset is a loop.
    pub fn judge(
        &self,
        run: &Inspection,
        splices: &[Splice],
        loop_m: Option<f64>,
    ) -> Result<Verdict, Error> {
        self.check()?;
        loop_m.iter().try_for_each(|&length| OutOfRange::check_positive("loop length", length))?;
        let covered =
            run.covered.as_ref().and_then(|it| it.metres.clone()).ok_or(Error::NoPositions)?;
        let mut review = Vec::new();
        let mut note = |metres: Range<f64>, cause| review.push(Review { metres, cause });
        let amounts = if self.quantity.is_of_splices() {
            if splices.is_empty() {
                note(covered.clone(), Cause::Unmeasured);
            }
            self.quantity.of_splices(splices)
        } else if let Quantity::AreaLoss(wires) = self.quantity {
            area::amounts(run, wires, &covered)
        } else {
            let is_counted = run.reference.iter().flatten().any(|class| class.name == ONE_BREAK);
            let uncounted = matches!(self.quantity, Quantity::Broken(_)) && !is_counted;
            if let Some(cause) =
                uncounted.then_some(Cause::NoReference(Lack::NoCalibration)).or(run.lacks())
            {
                note(covered.clone(), cause);
            }
            self.quantity.of_run(run, self.window_m)
        };
        run.not_assessed
            .iter()
            .for_each(|it| note(it.place.along.clone(), Cause::NotAssessed(it.reason)));
        if let Some(loop_m) = loop_m.filter(|loop_m| span(&covered) < WHOLE_LOOP * loop_m) {
            note(covered.end..covered.start + loop_m, Cause::NotRun);
        }

        let mut bounded = Vec::new();
        for amount in &amounts {
            if let Err(cause) = amount.most {
                note(amount.place.clone(), cause);
            }
            bounded.push((amount.place.clone(), amount.most.unwrap_or(0.0).max(amount.estimate)));
        }
        let estimates = amounts.iter().map(|amount| (middle(&amount.place), amount.estimate));
        let (possible, (value, worst_m)) = if matches!(self.quantity, Quantity::AreaLoss(_)) {
            let worst = estimates.filter(|it| it.1 > 0.0).max_by(|a, b| a.1.total_cmp(&b.1));
            (bounded, worst.map_or((0.0, None), |(at, loss)| (loss, Some([at; 2]))))
        } else {
            (
                self.possible(bounded, &covered, loop_m),
                self.worst(estimates.collect(), &covered, loop_m),
            )
        };
        if !self.is_reached_by(value) {
            possible
                .iter()
                .filter(|(_, sum)| self.is_reached_by(*sum))
                .for_each(|(at, _)| note(at.clone(), Cause::MayReach));
        }
        let standing = match self.is_reached_by(value) {
            true => Standing::Reached,
            false if review.is_empty() => Standing::Below,
            false => Standing::NeedsReview,
        };
        let at_most = possible.iter().map(|(_, sum)| *sum).fold(value, f64::max);
        Ok(Verdict { standing, value, worst_m, at_most, review: joined(review) })
    }

    /// The most that each window may hold. A defect may lie anywhere in its finding, so all that a window
    /// touches count.
    fn possible(
        &self,
        mut amounts: Vec<(Range<f64>, f64)>,
        covered: &Range<f64>,
        loop_m: Option<f64>,
    ) -> Vec<(Range<f64>, f64)> {
        amounts.retain(|(_, most)| *most > 0.0);
        let window = self.window_m * (1.0 + ROUNDING);
        let Some(loop_m) = loop_m else { return touched(&amounts, window) };
        let mut sums = touched(&amounts, window.min(WHOLE_LOOP * loop_m));
        // Across the seam, the first revolution follows itself.
        let loop_m = revolution(covered, loop_m);
        amounts.retain(|(place, _)| middle(place) < covered.start + loop_m);
        let whole: f64 = amounts.iter().map(|(_, most)| most).sum();
        let again = Vec::from_iter(
            amounts.iter().map(|(place, most)| (place.start + loop_m..place.end + loop_m, *most)),
        );
        let round = touched(&[amounts, again].concat(), window.min(loop_m));
        let first = round.into_iter().filter(|(place, _)| place.start < covered.start + loop_m);
        sums.extend(first.map(|(place, sum)| (place, sum.min(whole))));
        sums
    }

    /// Along the whole run, in windows that hold no place twice; and round its first revolution.
    fn worst(
        &self,
        mut points: Vec<(f64, f64)>,
        covered: &Range<f64>,
        loop_m: Option<f64>,
    ) -> Worst {
        points.retain(|point| point.1 > 0.0);
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        let window = self.window_m * (1.0 + ROUNDING);
        let Some(loop_m) = loop_m else { return worst_window(&points, window, None) };
        let along = worst_window(&points, window.min(WHOLE_LOOP * loop_m), None);
        let loop_m = revolution(covered, loop_m);
        points.retain(|point| point.0 < covered.start + loop_m);
        let round = worst_window(&points, window, Some(loop_m));
        if round.0 > along.0 { round } else { along }
    }

    fn is_reached_by(&self, value: f64) -> bool {
        match self.inclusive {
            true => value >= self.limit * (1.0 - ROUNDING),
            false => value > self.limit * (1.0 + ROUNDING),
        }
    }
}

/// A loop's length in the run's own metres.
fn revolution(covered: &Range<f64>, loop_m: f64) -> f64 {
    if (WHOLE_LOOP * loop_m..loop_m).contains(&span(covered)) { span(covered) } else { loop_m }
}

/// In order, with those of one cause that touch as one.
fn joined(mut review: Vec<Review>) -> Vec<Review> {
    review.sort_by(|a, b| {
        a.cause.name().cmp(b.cause.name()).then(a.metres.start.total_cmp(&b.metres.start))
    });
    review.dedup_by(|next, last| {
        let touch = next.cause == last.cause && next.metres.start <= last.metres.end + ROUNDING;
        last.metres.end =
            if touch { last.metres.end.max(next.metres.end) } else { last.metres.end };
        touch
    });
    review.sort_by(|a, b| a.metres.start.total_cmp(&b.metres.start));
    review
}
