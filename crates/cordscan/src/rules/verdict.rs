//! How a run stands against one rule.

use cordscan_inspect::{self as chain, Standing};
use serde::Serialize;

use super::resolve::Named;
use crate::records::{rounded, to_decimals};
use crate::table::{Table, words};

/// How a run stands against one rule.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Verdict {
    /// The rule's.
    pub name: String,
    /// The name of the rope or belt that was judged, if the profile gives one.
    pub asset: Option<String>,
    /// The outcome.
    pub status: Standing,
    /// `None` for a limit of 0.
    pub percent_of_limit: Option<f64>,
    /// The estimated sum in the worst window.
    pub value: f64,
    /// The most that any window may hold; `None` if something has no such bound.
    pub at_most: Option<f64>,
    /// The rule's.
    pub limit: f64,
    /// That of the value and the limit.
    pub unit: String,
    /// `>` or `>=`.
    pub comparison: &'static str,
    /// The window's length.
    pub window_m: f64,
    /// The worst window's first finding; `None` if there was nothing to count.
    pub start_m: Option<f64>,
    /// Its last finding.
    pub end_m: Option<f64>,
    /// Where the sum may be too low.
    pub needs_review: Vec<ReviewRecord>,
    /// The rule's source.
    pub citation: String,
}

/// A stretch that needs a person's review.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ReviewRecord {
    /// Its lower end.
    pub start_m: f64,
    /// Its higher end.
    pub end_m: f64,
    /// Why, in snake case.
    pub reason: &'static str,
    /// What to do.
    pub advice: &'static str,
}

impl Verdict {
    pub(crate) fn new(
        Named { name, citation, rule, unit: (unit, scale) }: &Named,
        asset: Option<&str>,
        verdict: &chain::Verdict,
    ) -> Self {
        let metres = |x: f64| to_decimals(x, 3);
        let review = |chain::Review { metres: place, cause }: &chain::Review| ReviewRecord {
            start_m: metres(place.start),
            end_m: metres(place.end),
            reason: cause.name(),
            advice: cause.advice(),
        };
        let is_bounded = verdict.review.iter().all(|it| it.cause == chain::Cause::MayReach);
        Self {
            name: name.clone(),
            asset: asset.map(String::from),
            status: verdict.standing,
            percent_of_limit: (rule.limit > 0.0)
                .then(|| rounded(100.0 * verdict.value / rule.limit, 6)),
            value: rounded(verdict.value * scale, 6),
            at_most: is_bounded.then(|| rounded(verdict.at_most * scale, 3)),
            limit: rounded(rule.limit * scale, 6),
            unit: unit.clone(),
            comparison: if rule.inclusive { ">=" } else { ">" },
            window_m: rounded(rule.window_m, 6),
            start_m: verdict.worst_m.map(|ends| metres(ends[0])),
            end_m: verdict.worst_m.map(|ends| metres(ends[1])),
            needs_review: verdict.review.iter().map(review).collect(),
            citation: citation.clone(),
        }
    }

    /// A sum of 0 would mislead where nothing could be counted.
    pub(crate) fn is_counted(&self) -> bool {
        self.start_m.is_some() || self.needs_review.is_empty()
    }

    /// The worst outcome among some.
    pub(crate) fn worst(verdicts: &[Self]) -> Option<Standing> {
        verdicts.iter().map(|verdict| verdict.status).max()
    }

    pub(crate) fn table(verdicts: &[Self]) -> Table {
        let head =
            ["rule", "outcome", "of the limit", "worst window", "at most", "limit", "source"];
        Table::new("Limits", &head, verdicts.iter().map(|it| it.row(verdicts)))
    }

    /// Each reason for review once for each rule, with its first places.
    pub(crate) fn review_table(verdicts: &[Self]) -> Table {
        let mut rows = Vec::new();
        for verdict in verdicts {
            let mut places = Vec::from_iter(&verdict.needs_review);
            places.sort_by_key(|it| it.reason);
            for same in places.chunk_by(|a, b| a.reason == b.reason) {
                let first =
                    same.iter().take(3).map(|it| format!("{:.2} – {:.2} m", it.start_m, it.end_m));
                let more = (same.len() > 3).then(|| format!("{} more", same.len() - 3));
                let places = Vec::from_iter(first.chain(more)).join(", ");
                rows.push(vec![verdict.title(verdicts), places, same[0].advice.to_owned()]);
            }
        }
        Table::new("To review", &["rule", "where", "why"], rows.into_iter())
    }

    /// Its name and, among those of several ropes, its rope's.
    fn title(&self, all: &[Self]) -> String {
        match self.asset.as_ref().filter(|_| all.iter().any(|other| other.asset != self.asset)) {
            Some(asset) => format!("{asset}: {}", self.name),
            None => self.name.clone(),
        }
    }

    fn row(&self, all: &[Self]) -> Vec<String> {
        let window = (self.window_m > 0.0).then(|| format!(" in {} m", rounded(self.window_m, 4)));
        let worst = |(a, b): (f64, f64)| match (rounded(self.value, 3), a == b) {
            (value, true) => format!("{value} at {a:.2} m"),
            (value, false) => format!("{value} at {a:.2} – {b:.2} m"),
        };
        let percent = self.percent_of_limit.filter(|_| self.is_counted());
        vec![
            self.title(all),
            words(self.status.name()),
            percent.map(|percent| format!("{}%", percent.floor())).unwrap_or_default(),
            self.start_m.zip(self.end_m).map(worst).unwrap_or_default(),
            self.at_most.map_or("not known".to_owned(), |most| most.to_string()),
            format!(
                "{} {} {}{}",
                self.comparison.replace(">=", "≥"),
                self.limit,
                self.unit,
                window.unwrap_or_default()
            ),
            self.citation.clone(),
        ]
    }
}
