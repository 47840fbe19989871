//! The rules of a file, and a run's verdicts on them as JSON and as a table.

mod file;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use cordscan_inspect::{Inspection, Model, Rule, Splice, Standing, Verdict};
use serde_json::{Value, json};

use crate::findings::rounded;
use crate::output::Table;

pub const TITLE: &str = "Limits";

pub struct Rules {
    pub path: PathBuf,
    rules: Vec<Named>,
}

struct Named {
    name: String,
    citation: String,
    rule: Rule,
    /// How values are shown: the unit's name, and how many of it make 1.
    unit: (String, f64),
}

/// A run's verdict on each rule.
pub struct Verdicts<'a>(Vec<(&'a Named, Verdict)>);

impl Rules {
    /// `diameter_m` is the rope's, if a flag gave it.
    pub fn load(path: &Path, model: Option<&Model>, diameter_m: Option<f64>) -> Result<Self> {
        let rules =
            file::read(path, model, diameter_m).with_context(|| path.display().to_string())?;
        Ok(Self { path: path.to_owned(), rules })
    }

    pub fn judge(
        &self,
        run: &Inspection,
        splices: &[Splice],
        loop_m: Option<f64>,
    ) -> Result<Verdicts<'_>> {
        let verdicts =
            self.rules.iter().map(|named| Ok((named, named.rule.judge(run, splices, loop_m)?)));
        Ok(Verdicts(verdicts.collect::<Result<_>>()?))
    }
}

impl Verdicts<'_> {
    pub fn worst(&self) -> Standing {
        self.0.iter().map(|(_, verdict)| verdict.standing).max().unwrap_or(Standing::Below)
    }

    pub fn to_json(&self) -> Value {
        let one = |(named, verdict): &(&Named, Verdict)| {
            let (Named { name, citation, rule, unit: (unit, scale) }, metres) =
                (named, |x: f64| (x * 1e3).round() / 1e3);
            json!({
                "name": name,
                "status": verdict.standing.name(),
                "percent_of_limit": percent_of_limit(rule, verdict),
                "value": rounded(verdict.value * scale, 6),
                "limit": rounded(rule.limit * scale, 6),
                "unit": unit,
                "comparison": if rule.inclusive { ">=" } else { ">" },
                "window_m": rounded(rule.window_m, 6),
                "start_m": verdict.worst_m.map(|ends| metres(ends[0])),
                "end_m": verdict.worst_m.map(|ends| metres(ends[1])),
                "needs_review": verdict.review_m.iter().map(|it| json!({ "start_m": metres(it.start), "end_m": metres(it.end) })).collect::<Value>(),
                "citation": citation,
            })
        };
        self.0.iter().map(one).collect()
    }

    pub fn table(&self) -> Table {
        let row =
            |(Named { name, citation, rule, unit: (unit, scale) }, verdict): &(&Named, Verdict)| {
                let window = if rule.window_m > 0.0 {
                    format!(" in {} m", rounded(rule.window_m, 4))
                } else {
                    String::new()
                };
                let place = |[a, b]: [f64; 2]| {
                    if a == b {
                        format!(" at {a:.2} m")
                    } else {
                        format!(" at {a:.2} – {b:.2} m")
                    }
                };
                let review = verdict.review_m.iter().take(3).map(|it| format!("{:.2} m", it.start));
                let more = (verdict.review_m.len() > 3)
                    .then(|| format!("{} more", verdict.review_m.len() - 3));
                // A sum of 0 would mislead where nothing could be counted.
                let counted = verdict.worst_m.is_some() || verdict.review_m.is_empty();
                vec![
                    name.clone(),
                    verdict.standing.name().replace('_', " "),
                    percent_of_limit(rule, verdict)
                        .filter(|_| counted)
                        .map_or(String::new(), |percent| format!("{}%", percent.floor())),
                    verdict.worst_m.map_or(String::new(), |ends| {
                        format!("{}{}", rounded(verdict.value * scale, 3), place(ends))
                    }),
                    format!(
                        "{} {} {unit}{window}",
                        if rule.inclusive { "≥" } else { ">" },
                        rounded(rule.limit * scale, 6)
                    ),
                    review.chain(more).collect::<Vec<_>>().join(", "),
                    citation.clone(),
                ]
            };
        let head =
            ["rule", "outcome", "of the limit", "worst window", "limit", "review at", "source"];
        Table::new(TITLE, &head, self.0.iter().map(row))
    }
}

/// `None` for a limit of 0.
fn percent_of_limit(rule: &Rule, verdict: &Verdict) -> Option<f64> {
    (rule.limit > 0.0).then(|| rounded(100.0 * verdict.value / rule.limit, 6))
}
