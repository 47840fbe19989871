//! When a rising value will reach its limit.
//!
//! A line is fitted to all runs, and another to the last few, as damage often sets in late. The early end of the
//! range has the value grow in proportion to itself at the steepest slope that fits, as fatigue does; the late end has
//! it go straight on at the shallowest.

use serde::Serialize;

/// Fewer dates show no scatter.
const LEAST_DATES: usize = 3;
const LAST_FEW: usize = 4;
/// No value repeats better than by this share, though counts may by chance.
const LEAST_SCATTER: f64 = 0.05;

/// How something changes from run to run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Trend {
    /// By more than the runs' scatter.
    Growing,
    /// The runs rule out much growth.
    Steady,
    /// There is too little to tell.
    Unknown,
}

impl Trend {
    /// In lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Growing => "growing",
            Self::Steady => "steady",
            Self::Unknown => "unknown",
        }
    }
}

/// Where a value is going. Days are counted as the caller counts them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Forecast {
    /// It is steady only if it can't reach the limit within as long again as it has been watched.
    pub trend: Trend,
    /// Its rise in a day, if it is growing.
    pub per_day: Option<f64>,
    /// If so, the first and the last day on which it would reach the limit. Neither is before the last run.
    pub days: Option<[f64; 2]>,
}

/// A least-squares line.
struct Line {
    mean: f64,
    /// Its value on the last day, or that day's own if that is higher.
    now: f64,
    slope: f64,
    /// Half of the slope's 95% interval.
    error: f64,
}

impl Line {
    fn through(points: &[(f64, f64)]) -> Option<Self> {
        let dates = points.chunk_by(|a, b| a.0 == b.0).count();
        let (count, last) = (points.len() as f64, points.last().filter(|_| dates >= LEAST_DATES)?);
        let sum = |of: &dyn Fn(f64, f64) -> f64| {
            points.iter().map(|&(day, value)| of(day, value)).sum::<f64>()
        };
        let (day, mean) = (sum(&|day, _| day) / count, sum(&|_, value| value) / count);
        let spread = sum(&|x, _| (x - day).powi(2));
        let slope = sum(&|x, y| (x - day) * (y - mean)) / spread;
        let scatter = (sum(&|x, y| (y - mean - slope * (x - day)).powi(2)) / (count - 2.0)).sqrt();
        let error = (student(points.len() - 2) * scatter).max(2.0 * LEAST_SCATTER * mean.abs())
            / spread.sqrt();
        Some(Self { mean, now: (mean + slope * (last.0 - day)).max(last.1), slope, error })
    }

    /// The least and the most days from the last until it reaches a limit, if it is sure to rise.
    fn days_to(&self, limit: f64) -> Option<[f64; 2]> {
        let (steepest, shallowest) = (self.slope + self.error, self.slope - self.error);
        let straight = |slope: f64| ((limit - self.now) / slope).max(0.0);
        let compounding =
            (self.mean > 0.0).then(|| ((limit / self.now).ln() * self.mean / steepest).max(0.0));
        (shallowest > 0.0)
            .then(|| [compounding.unwrap_or(straight(steepest)), straight(shallowest)])
    }
}

/// The 97.5% point of Student's t. Past the table, its series in 1 / freedom is good to 1%.
fn student(freedom: usize) -> f64 {
    let inverse = (freedom as f64).recip();
    let series = 1.96 + 2.372 * inverse + 2.823 * inverse.powi(2) + 2.556 * inverse.powi(3);
    [12.706, 4.303].get(freedom - 1).copied().unwrap_or(series)
}

impl Forecast {
    /// `points` are days and values, in order.
    pub fn of(points: &[(f64, f64)], limit: f64) -> Self {
        let lines = [points, &points[points.len().saturating_sub(LAST_FEW)..]].map(Line::through);
        let (Some(all), Some((first, last))) = (&lines[0], points.first().zip(points.last()))
        else {
            return Self { trend: Trend::Unknown, per_day: None, days: None };
        };
        let rising =
            || lines.iter().flatten().filter_map(|line| Some((line.slope, line.days_to(limit)?)));
        let days = rising().map(|it| it.1).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
        let watched = last.0 - first.0;
        let stays_under = |line: &Line| line.now + (line.slope + all.error) * watched < limit;
        let trend = match days {
            Some(_) => Trend::Growing,
            None if lines.iter().flatten().all(stays_under) => Trend::Steady,
            None => Trend::Unknown,
        };
        Self {
            trend,
            per_day: rising().map(|it| it.0).reduce(f64::max),
            days: days.map(|it| it.map(|days| last.0 + days)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn monthly(values: &[f64], limit: f64) -> Forecast {
        Forecast::of(
            &Vec::from_iter(
                (0..).zip(values).map(|(month, &value)| (30.0 * f64::from(month), value)),
            ),
            limit,
        )
    }

    #[test]
    fn student_agrees_with_the_tables() {
        for (freedom, point) in [(3, 3.182), (5, 2.571), (10, 2.228), (60, 2.0)] {
            assert!((student(freedom) / point - 1.0).abs() < 0.01, "{freedom}");
        }
    }

    #[test]
    fn the_range_holds_the_day_for_straight_and_for_compounding_growth() {
        let straight = Vec::from_iter((0..6).map(|month| 2.0 + f64::from(month)));
        let doubling = Vec::from_iter((0..6).map(|month| 2_f64.powf(f64::from(month) / 2.0)));
        for (values, limit, day) in [(straight, 12.0, 300.0), (doubling, 32.0, 300.0)] {
            let [first, last] = monthly(&values, limit).days.unwrap();
            assert!(150.0 < first && first <= day && day <= last, "{first} to {last}");
        }
    }

    #[test]
    fn it_says_when_there_is_too_little_to_tell() {
        let late = [[1.0; 20].as_slice(), &[2.0, 3.0, 4.0]].concat();
        let cases: [(&[f64], Trend); 6] = [
            (&[], Trend::Unknown),
            (&[1.0, 5.0], Trend::Unknown),
            (&[1.0, 4.0, 2.0], Trend::Unknown),
            (&[2.0; 5], Trend::Steady),
            (&[0.0; 3], Trend::Steady),
            (&late, Trend::Growing),
        ];
        for (values, trend) in cases {
            assert_eq!(monthly(values, 10.0).trend, trend, "{values:?}");
        }
        assert!(monthly(&late, 10.0).days.unwrap()[0] < 30.0 * 28.0);
    }
}
