//! Discard limits: how near the worst stretch of a run comes to each.

use std::collections::BTreeMap;
use std::ops::Range;

use cordscan_core::OutOfRange;
use serde::Serialize;

use crate::place::{middle, span};
use crate::{Error, Finding, Inspection, Splice};

/// Values that differ by this share differ by rounding alone, as 0.1 + 0.2 and 0.3 do.
const ROUNDING: f64 = 1e-9;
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

/// What a rule limits.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub enum Quantity {
    /// The findings of one class, or all.
    Findings(Option<String>),
    /// Each finding's weight by its class, such as its estimated broken wires, or their share of all.
    Weighted(BTreeMap<String, f64>),
    /// The metres by which splices are longer than in the base run.
    Elongation,
    /// The same, as a share of each splice's length.
    RelativeElongation,
}

/// How a run stands against a rule.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Verdict {
    /// The outcome.
    pub standing: Standing,
    /// The sum in the worst window. What needs review isn't in it.
    pub value: f64,
    /// From that window's first finding to its last; `None` if there is nothing to count. Across a
    /// loop's seam, the first has the higher position.
    pub worst_m: Option<[f64; 2]>,
    /// The places that need review: every window that holds one may be worse than its sum.
    pub review_m: Vec<Range<f64>>,
}

/// The outcome of a rule, from the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub enum Standing {
    /// No window reaches the limit. That doesn't make the asset safe.
    #[serde(rename = "below_limit")]
    Below,
    /// None reaches it by what was counted, but something couldn't be counted.
    #[serde(rename = "needs_review")]
    NeedsReview,
    /// A window reaches the limit.
    #[serde(rename = "limit_reached")]
    Reached,
}

impl Standing {
    /// Its name in snake case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Below => "below_limit",
            Self::NeedsReview => "needs_review",
            Self::Reached => "limit_reached",
        }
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
        if let Quantity::Weighted(weights) = &self.quantity {
            weights
                .values()
                .try_for_each(|&weight| OutOfRange::check_not_negative("weight", weight))?;
        }
        Ok(())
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
        let mut review_m: Vec<_> =
            run.not_assessed.iter().map(|it| it.place.along.clone()).collect();
        let (mut points, mut at_most) = (Vec::new(), Vec::new());
        for (place, amount) in self.amounts(run, splices) {
            match amount {
                Some([value, most]) => {
                    points.push((middle(&place), value));
                    at_most.push((middle(&place), most));
                }
                None => review_m.push(place),
            }
        }
        if matches!(self.quantity, Quantity::Elongation | Quantity::RelativeElongation)
            && splices.is_empty()
        {
            review_m.push(covered.clone());
        }
        let unseen = loop_m.filter(|loop_m| span(&covered) < WHOLE_LOOP * loop_m);
        review_m.extend(unseen.map(|loop_m| covered.end..covered.start + loop_m));
        let [worst, possible] =
            [points, at_most].map(|points| self.worst(points, &covered, loop_m));
        if let (false, true, Some([a, b])) =
            (self.is_reached_by(worst.0), self.is_reached_by(possible.0), possible.1)
        {
            review_m.push(a.min(b)..a.max(b));
        }
        review_m.sort_by(|a, b| a.start.total_cmp(&b.start));
        let standing = match self.is_reached_by(worst.0) {
            true => Standing::Reached,
            false if review_m.is_empty() => Standing::Below,
            false => Standing::NeedsReview,
        };
        Ok(Verdict { standing, value: worst.0, worst_m: worst.1, review_m })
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
        let loop_m = if (WHOLE_LOOP * loop_m..loop_m).contains(&span(covered)) {
            span(covered)
        } else {
            loop_m
        };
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

    /// What each finding or splice adds to a window, and the most that it may; `None` if unknown.
    fn amounts(&self, run: &Inspection, splices: &[Splice]) -> Vec<(Range<f64>, Option<[f64; 2]>)> {
        let by_class = |weight: &dyn Fn(Option<&str>) -> Option<f64>| {
            let amount = |finding: &Finding| match &finding.class {
                Some(class) if !class.familiar => None,
                class => weight(class.as_ref().map(|class| class.name())),
            };
            run.findings
                .iter()
                .map(|it| (it.place.along.clone(), amount(it).map(|amount| [amount; 2])))
                .collect()
        };
        let by_splice = |unit: fn(&Splice) -> f64| {
            let amount = |splice: &Splice| {
                let at = splice.position_m.or(splice.base_m).unwrap_or_default();
                let ends = splice.elongation.map(|it| [it.metres, it.metres + it.uncertainty_m]);
                (
                    at - splice.length_m / 2.0..at + splice.length_m / 2.0,
                    ends.map(|ends| ends.map(|it| it / unit(splice))),
                )
            };
            splices.iter().map(amount).collect()
        };
        match &self.quantity {
            Quantity::Findings(None) => by_class(&|_| Some(1.0)),
            Quantity::Findings(Some(wanted)) => {
                by_class(&|class| Some(f64::from(class? == wanted)))
            }
            Quantity::Weighted(weights) => by_class(&|class| weights.get(class?).copied()),
            Quantity::Elongation => by_splice(|_| 1.0),
            Quantity::RelativeElongation => by_splice(|splice| splice.length_m),
        }
    }
}

/// A window's sum, and its first and last position.
type Worst = (f64, Option<[f64; 2]>);

/// The window that holds the most of some values at rising positions.
fn worst_window(points: &[(f64, f64)], window: f64, loop_length: Option<f64>) -> Worst {
    let count = points.len();
    let position =
        |at: usize| points[at % count].0 + (at / count) as f64 * loop_length.unwrap_or(0.0);
    let (mut worst, mut end, mut sum) = ((0.0, None), 0, 0.0);
    for first in 0..count {
        let most = if loop_length.is_some() { first + count } else { count };
        while end < most && position(end) - position(first) <= window {
            (sum, end) = (sum + points[end % count].1, end + 1);
        }
        if sum > worst.0 * (1.0 + ROUNDING) {
            worst = (sum, Some([points[first].0, points[(end - 1) % count].0]));
        }
        sum -= points[first].1;
    }
    worst
}
