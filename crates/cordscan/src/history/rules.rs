//! Where each rule's worst window is going.

use cordscan_inspect::{Forecast, Standing, Trend};
use jiff::ToSpan;
use jiff::civil::Date;
use serde::Serialize;

use super::runs::RunSummary;
use crate::records::rounded;
use crate::table::{Table, number};

/// A run of less than this share of the asset may have missed its worst window.
const WHOLE_RUN: f64 = 0.9;
/// No date is given that is more days than this after the last run: a hundred years.
const FARTHEST: f64 = 36_525.0;
const DAYS_IN_A_YEAR: f64 = 365.25;

/// One rule over all runs.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct RuleTrend {
    /// The rule's.
    pub name: String,
    /// Its outcome in the latest run.
    pub status: Standing,
    /// It is steady only if that run is below the limit.
    pub trend: Trend,
    /// The rule's.
    pub limit: f64,
    /// That of the limit.
    pub unit: String,
    /// How fast the worst window's sum rises, if it is growing.
    pub per_year: Option<f64>,
    /// If the latest run reaches the limit: the date since which all have.
    pub reached_on: Option<String>,
    /// Else, if it is growing, the first date on which the limit would be reached.
    pub earliest: Option<String>,
    /// And the last; `None` if that is over a hundred years off.
    pub latest: Option<String>,
    /// The same two, in days from the first run.
    #[serde(skip)]
    pub(crate) days: Option<[f64; 2]>,
}

pub(crate) fn days_between(from: Date, to: Date) -> f64 {
    (from.duration_until(to).as_hours() / 24) as f64
}

impl RuleTrend {
    pub(super) fn all(runs: &[RunSummary], loop_m: Option<f64>) -> Vec<Self> {
        let Some((first, last)) = runs.first().zip(runs.last()) else { return Vec::new() };
        let whole = runs
            .iter()
            .map(|it| it.length_m)
            .fold(0.0, f64::max)
            .min(loop_m.unwrap_or(f64::INFINITY));
        let of_rule = |rule: usize| {
            let latest = &last.rules[rule];
            let usable = runs
                .iter()
                .filter(|it| it.length_m >= WHOLE_RUN * whole && it.rules[rule].is_counted());
            let points = Vec::from_iter(
                usable.map(|it| (days_between(first.day, it.day), it.rules[rule].value)),
            );
            let Forecast { trend, per_day, days } = Forecast::of(&points, latest.limit);
            let reached = runs
                .iter()
                .rev()
                .take_while(|it| it.rules[rule].status == Standing::Reached)
                .last();
            // What needs review may have reached the limit already.
            let today = days_between(first.day, last.day);
            let days = days.filter(|_| reached.is_none()).map(|[earliest, latest_day]| {
                [if latest.status == Standing::Below { earliest } else { today }, latest_day]
            });
            let date = |days: f64| {
                let is_near = days - today < FARTHEST;
                Some(
                    first
                        .day
                        .checked_add((is_near.then_some(days)? as i64).days())
                        .ok()?
                        .to_string(),
                )
            };
            Self {
                name: latest.name.clone(),
                status: latest.status,
                trend: if trend == Trend::Steady && latest.status != Standing::Below {
                    Trend::Unknown
                } else {
                    trend
                },
                limit: latest.limit,
                unit: latest.unit.clone(),
                per_year: per_day.map(|it| rounded(DAYS_IN_A_YEAR * it, 3)),
                reached_on: reached.map(|it| it.date.clone()),
                earliest: days.and_then(|it| date(it[0].floor())),
                latest: days.and_then(|it| date(it[1].ceil())),
                days,
            }
        };
        (0..last.rules.len()).map(of_rule).collect()
    }

    /// When the limit is or would be reached, in words.
    pub fn outlook(&self) -> String {
        match (&self.reached_on, &self.earliest, &self.latest, self.trend) {
            (Some(date), ..) => format!("reached since {date}"),
            (_, Some(first), Some(last), _) => {
                format!("would be reached between {first} and {last}")
            }
            (_, Some(first), ..) => format!("would be reached on {first} at the earliest"),
            (.., Trend::Growing) => "over a hundred years off".to_owned(),
            (.., Trend::Steady) => "not in sight".to_owned(),
            (.., Trend::Unknown) => "too little to tell".to_owned(),
        }
    }

    pub(super) fn table(rules: &[Self]) -> Table {
        let row = |it: &Self| {
            vec![it.name.clone(), it.trend.name().to_owned(), number(it.per_year), it.outlook()]
        };
        Table::new("Trends", &["rule", "trend", "rise in a year", "limit"], rules.iter().map(row))
    }
}
