//! The report: one HTML file that works offline.

mod comparison;
mod details;
mod overview;

use std::path::Path;

use anyhow::Result;
use askama::Template;
use base64::Engine;
use cordscan_inspect::{Finding, Inspection, NOT_A_DEFECT, UNKNOWN};
use serde_json::{Value, json};

pub use self::comparison::ComparisonReport;
pub use self::overview::Overview;
use crate::commands::Judging;
use crate::input::{Input, labels_path};
use crate::output::{self, Table};

pub struct Report<'a> {
    pub input: &'a Input,
    pub judging: &'a Judging,
    pub inspection: &'a Inspection,
    /// From [`crate::findings::to_json`].
    pub result: &'a Value,
    pub tables: &'a [Table],
    pub overview: Overview,
}

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    name: String,
    simulated: bool,
    limits: Vec<&'a Table>,
    tables: Vec<&'a Table>,
    details: details::Details,
    data: String,
    scripts: [&'static str; 3],
}

impl Report<'_> {
    pub fn write(&self, path: &Path) -> Result<()> {
        let mut details = details::of_input("Recording", self.input, self.inspection)?;
        details.extend(details::of_judging(self.judging)?);
        let (limits, tables) = limits_and_others(self.tables);
        let page = Page {
            name: self.input.name(),
            simulated: self.input.simulated,
            limits,
            tables,
            details,
            // With no "<" in it, nothing in the data can end its script element.
            data: self.data().to_string().replace('<', "\\u003c"),
            scripts: [
                include_str!("../../assets/data.js"),
                include_str!("../../assets/plots.js"),
                include_str!("../../assets/review.js"),
            ],
        };
        output::write_file(path, |file| Ok(page.write_into(file)?))
    }

    fn data(&self) -> Value {
        let mut data = self.result.clone();
        for (list, findings) in
            [("findings", &self.inspection.findings), ("dismissed", &self.inspection.dismissed)]
        {
            findings
                .iter()
                .enumerate()
                .for_each(|(at, finding)| data[list][at]["waveform"] = waveform(finding).into());
        }
        let classes = self
            .judging
            .model_file
            .iter()
            .flat_map(|(_, file)| &file.examples)
            .map(|(class, _)| class.as_str());
        data["file"] = self.input.name().into();
        data["classes"] = classes.filter(|class| *class != NOT_A_DEFECT).collect();
        data["special"] = json!({ "rejected": NOT_A_DEFECT, "unknown": UNKNOWN });
        data["labelsFile"] = labels_path(Path::new(&self.input.name())).to_string_lossy().into();
        data["channels"] = json!(self.input.channels);
        data["unit"] = self.input.unit().into();
        data["overview"] = self.overview.to_json();
        data
    }
}

const STYLE: &str = include_str!("../../assets/report.css");

/// The limits head a page, and the other tables follow its findings.
fn limits_and_others(tables: &[Table]) -> (Vec<&Table>, Vec<&Table>) {
    tables
        .iter()
        .filter(|table| !table.rows.is_empty())
        .partition(|table| table.title == crate::rules::TITLE)
}

/// Lows and highs as signed bytes in base64, with the largest at 127.
fn waveform(finding: &Finding) -> String {
    let values = finding.waveform.as_flattened();
    let peak = values.iter().fold(f64::MIN_POSITIVE, |peak, x| peak.max(x.abs()));
    base64::engine::general_purpose::STANDARD
        .encode(Vec::from_iter(values.iter().map(|x| (127.0 * x / peak).round() as i8 as u8)))
}
