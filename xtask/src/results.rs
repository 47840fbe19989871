//! What an experiment reports, and the rules that turn figures into verdicts.

use std::fmt::{self, Display};

use serde::Serialize;

/// One experiment's results.
#[derive(Default, Serialize)]
pub struct Section {
    pub name: &'static str,
    pub title: &'static str,
    /// How the figures were made, and how the verdicts follow from them.
    pub method: String,
    pub claims: Vec<Claim>,
    pub tables: Vec<Table>,
    pub figures: Vec<Figure>,
    /// The data that was missing, and how to get it.
    pub not_run: Vec<String>,
}

impl Section {
    pub fn new(method: &str) -> Self {
        Self { method: method.to_owned(), ..Self::default() }
    }

    pub fn claim(
        &mut self,
        subject: impl Display,
        paper: impl Into<Cell>,
        ours: impl Into<Cell>,
        verdict: Verdict,
    ) {
        self.claims.push(Claim {
            subject: subject.to_string(),
            paper: paper.into(),
            ours: ours.into(),
            verdict,
        });
    }

    /// The claims as a table, then the other tables.
    pub fn all_tables(&self) -> Vec<Table> {
        let mut claims = Table::new("Claims", ["claim", "paper", "ours", "verdict"]);
        for Claim { subject, paper, ours, verdict } in &self.claims {
            claims.row(subject, [paper.clone(), ours.clone(), Cell::Verdict(*verdict)]);
        }
        [claims]
            .into_iter()
            .chain(self.tables.clone())
            .filter(|table| !table.rows.is_empty())
            .collect()
    }
}

/// Something that a paper says, beside what we measure.
#[derive(Serialize)]
pub struct Claim {
    pub subject: String,
    pub paper: Cell,
    pub ours: Cell,
    pub verdict: Verdict,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Agrees,
    OursHigher,
    OursLower,
    Disagrees,
    /// The runs can't decide it.
    Unclear,
    NotRun,
}

impl Verdict {
    pub fn of(agrees: bool) -> Self {
        if agrees { Self::Agrees } else { Self::Disagrees }
    }

    /// Whether our figure is within `margin` of the paper's.
    pub fn within(margin: f64, paper: f64, ours: f64) -> Self {
        match ours - paper {
            excess if excess.abs() <= margin => Self::Agrees,
            excess if excess > 0.0 => Self::OursHigher,
            excess if excess < 0.0 => Self::OursLower,
            _ => Self::Unclear,
        }
    }

    /// Whether our figure is within `factor` times the paper's, either way.
    pub fn within_factor(factor: f64, paper: f64, ours: f64) -> Self {
        Self::within(factor.ln(), paper.ln(), ours.ln())
    }

    /// Whether paired differences are above 0 by two standard errors.
    pub fn positive(differences: Spread) -> Self {
        match Self::within(2.0 * differences.standard_error(), 0.0, differences.mean) {
            Self::OursHigher => Self::Agrees,
            Self::OursLower => Self::Disagrees,
            _ => Self::Unclear,
        }
    }

    pub fn words(self) -> &'static str {
        match self {
            Self::Agrees => "agrees",
            Self::OursHigher => "ours is higher",
            Self::OursLower => "ours is lower",
            Self::Disagrees => "disagrees",
            Self::Unclear => "unclear",
            Self::NotRun => "not run",
        }
    }
}

/// The mean and sample standard deviation of several runs.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Spread {
    pub mean: f64,
    pub sd: f64,
    pub runs: usize,
}

impl Spread {
    pub fn of(values: &[f64]) -> Self {
        let runs = values.len();
        let mean = values.iter().sum::<f64>() / runs as f64;
        let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
        Self { mean, sd: (squares / (runs - 1).max(1) as f64).sqrt(), runs }
    }

    /// Of `a − b`, run by run.
    pub fn of_differences(a: &[f64], b: &[f64]) -> Self {
        Self::of(&a.iter().zip(b).map(|(a, b)| a - b).collect::<Vec<_>>())
    }

    pub fn standard_error(self) -> f64 {
        self.sd / (self.runs as f64).sqrt()
    }

    pub fn with_decimals(self, decimals: usize) -> Cell {
        Cell::Spread { spread: self, decimals }
    }
}

pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2].midpoint(values[(values.len() - 1) / 2])
}

/// A value that stays a number in JSON.
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum Cell {
    Text(String),
    /// A value and the decimals to show.
    #[serde(serialize_with = "value_alone")]
    Number(f64, usize),
    Spread {
        #[serde(flatten)]
        spread: Spread,
        #[serde(skip)]
        decimals: usize,
    },
    Verdict(Verdict),
}

fn value_alone<S: serde::Serializer>(
    value: &f64,
    _: &usize,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.serialize_f64(*value)
}

impl Cell {
    /// A number shown to three significant digits.
    pub fn significant(value: f64) -> Self {
        Self::Number(value, (2.0 - value.abs().log10().floor()).clamp(0.0, 9.0) as usize)
    }
}

impl From<&str> for Cell {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<String> for Cell {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<usize> for Cell {
    fn from(count: usize) -> Self {
        Self::Number(count as f64, 0)
    }
}

impl From<f64> for Cell {
    fn from(value: f64) -> Self {
        Self::Number(value, 1)
    }
}

impl From<Spread> for Cell {
    fn from(spread: Spread) -> Self {
        spread.with_decimals(1)
    }
}

impl Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Text(text) => f.write_str(text),
            Self::Number(value, decimals) => write!(f, "{value:.decimals$}"),
            Self::Spread { spread: Spread { mean, sd, .. }, decimals } => {
                write!(f, "{mean:.decimals$} ± {sd:.decimals$}")
            }
            Self::Verdict(verdict) => f.write_str(verdict.words()),
        }
    }
}

#[derive(Clone, Serialize)]
pub struct Table {
    pub caption: String,
    pub columns: Vec<String>,
    pub rows: Vec<Vec<Cell>>,
}

impl Table {
    pub fn new(caption: impl Display, columns: impl IntoIterator<Item: Display>) -> Self {
        let columns = columns.into_iter().map(|column| column.to_string()).collect();
        Self { caption: caption.to_string(), columns, rows: Vec::new() }
    }

    /// Adds a row, and leaves any further columns empty.
    pub fn row(&mut self, name: impl Display, cells: impl IntoIterator<Item: Into<Cell>>) {
        let mut row = vec![Cell::Text(name.to_string())];
        row.extend(cells.into_iter().map(Into::into));
        assert!(row.len() <= self.columns.len(), "too many cells for {:?}", self.caption);
        row.resize(self.columns.len(), "".into());
        self.rows.push(row);
    }
}

/// A plot of lines.
#[derive(Serialize)]
pub struct Figure {
    pub title: String,
    pub x: Axis,
    pub y: Axis,
    pub series: Vec<Series>,
}

#[derive(Clone, Copy, Serialize)]
pub struct Axis {
    pub label: &'static str,
    pub logarithmic: bool,
    /// Values below this are drawn at it.
    pub floor: Option<f64>,
}

impl Axis {
    pub fn linear(label: &'static str) -> Self {
        Self { label, logarithmic: false, floor: None }
    }

    pub fn logarithmic(label: &'static str) -> Self {
        Self { label, logarithmic: true, floor: None }
    }

    pub fn from(self, floor: f64) -> Self {
        Self { floor: Some(floor), ..self }
    }
}

#[derive(Serialize)]
pub struct Series {
    pub name: String,
    pub points: Vec<(f64, f64)>,
}

impl Figure {
    pub fn new(title: impl Display, x: Axis, y: Axis) -> Self {
        Self { title: title.to_string(), x, y, series: Vec::new() }
    }

    pub fn line(
        mut self,
        name: impl Display,
        points: impl IntoIterator<Item = (f64, f64)>,
    ) -> Self {
        self.series.push(Series { name: name.to_string(), points: points.into_iter().collect() });
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn verdicts_follow_from_the_figures() {
        assert_eq!(Verdict::within(1.0, 96.0, 97.0), Verdict::Agrees);
        assert_eq!(Verdict::within(1.0, 96.0, 97.1), Verdict::OursHigher);
        assert_eq!(Verdict::within(1.0, 96.0, f64::NAN), Verdict::Unclear);
        assert_eq!(Verdict::within_factor(2.0, 50.0, 26.0), Verdict::Agrees);
        assert_eq!(Verdict::within_factor(2.0, 50.0, 24.0), Verdict::OursLower);
        let positive = |differences: &[f64]| Verdict::positive(Spread::of(differences));
        assert_eq!(positive(&[1.0, 2.0, 3.0]), Verdict::Agrees);
        assert_eq!(positive(&[-1.0, 2.0, 3.0]), Verdict::Unclear);
        assert_eq!(positive(&[0.0, 0.0]), Verdict::Unclear);
        assert_eq!(positive(&[-1.0, -2.0, -3.0]), Verdict::Disagrees);
    }
}
