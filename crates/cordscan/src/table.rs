//! Results laid out for people.

use serde::Serialize;

/// Text in columns, for a terminal or a report.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Table {
    /// What it lists.
    pub title: String,
    /// Each column's name.
    pub head: Vec<String>,
    /// Each row's cells.
    pub rows: Vec<Vec<String>>,
}

impl Table {
    /// Columns without any text are left out.
    pub(crate) fn new(title: &str, head: &[&str], rows: impl Iterator<Item = Vec<String>>) -> Self {
        let rows: Vec<Vec<String>> = rows.collect();
        let used = Vec::from_iter(
            (0..head.len()).filter(|&at| rows.iter().any(|row| !row[at].is_empty())),
        );
        let kept =
            |mut row: Vec<String>| used.iter().map(|&at| std::mem::take(&mut row[at])).collect();
        Self {
            title: title.to_owned(),
            head: used.iter().map(|&at| head[at].to_owned()).collect(),
            rows: rows.into_iter().map(kept).collect(),
        }
    }
}

/// A name in snake case, with spaces.
pub(crate) fn words(name: &str) -> String {
    name.replace('_', " ")
}

/// A number with so many decimals, or nothing.
pub(crate) fn fixed(value: Option<f64>, decimals: usize) -> String {
    value.map(|value| format!("{value:.decimals$}")).unwrap_or_default()
}

/// A factor as a change, such as +25%.
pub(crate) fn percent_more(factor: f64) -> String {
    format!("{:+}%", (100.0 * (factor - 1.0)).round() as i64)
}

/// A number as JSON has it, or nothing.
pub(crate) fn number(value: impl Into<Option<f64>>) -> String {
    value.into().and_then(serde_json::Number::from_f64).map(|it| it.to_string()).unwrap_or_default()
}

/// All of some channels' names, with those that count on as their first and last.
pub(crate) fn some_channels(names: &[String]) -> String {
    let numbered = |name: &'_ String| {
        let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
        Some((stem.to_owned(), name[stem.len()..].parse::<u64>().ok()?))
    };
    let follows = |a: &String, b: &String| {
        numbered(a)
            .zip(numbered(b))
            .is_some_and(|(a, b)| a.0 == b.0 && b.1.checked_sub(a.1) == Some(1))
    };
    let row = |row: &[String]| match row {
        [first, _, .., last] => format!("{first} to {last}"),
        few => few.join(", "),
    };
    Vec::from_iter(names.chunk_by(follows).map(row)).join(", ")
}
