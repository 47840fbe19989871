//! The report: one HTML file that works offline.

mod overview;

use std::io::Read;
use std::path::Path;

use anyhow::Result;
use askama::Template;
use base64::Engine;
use cordscan_inspect::{Axis, Detector, Finding, Inspection, NOT_A_DEFECT, Recording, UNKNOWN};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

pub use self::overview::Overview;
use crate::commands::simulate;
use crate::input::{Input, labels_path};
use crate::model_file::{Kind, ModelFile};
use crate::output;

pub struct Report<'a> {
    pub input: &'a Input,
    pub model: Option<(&'a Path, &'a ModelFile)>,
    pub inspection: &'a Inspection,
    /// From [`crate::findings::to_json`].
    pub result: &'a Value,
    pub overview: Overview,
}

#[derive(Template)]
#[template(path = "report.html")]
struct Page {
    name: String,
    simulated: bool,
    details: Vec<(&'static str, String)>,
    data: String,
    style: &'static str,
    scripts: [&'static str; 3],
}

impl Report<'_> {
    pub fn write(&self, path: &Path) -> Result<()> {
        let mut start = Vec::new();
        if self.input.path.is_file() {
            std::fs::File::open(&self.input.path)?
                .take(simulate::MARK.len() as u64)
                .read_to_end(&mut start)?;
        }
        let page = Page {
            name: self.input.name(),
            simulated: start == simulate::MARK.as_bytes(),
            details: self.details()?,
            // With no "<" in it, nothing in the data can end its script element.
            data: self.data().to_string().replace('<', "\\u003c"),
            style: include_str!("../../assets/report.css"),
            scripts: [
                include_str!("../../assets/data.js"),
                include_str!("../../assets/plots.js"),
                include_str!("../../assets/review.js"),
            ],
        };
        output::write_file(path, |file| Ok(page.write_into(file)?))
    }

    fn unit(&self) -> &'static str {
        match self.input.layout().axis {
            Axis::Samples => "sample",
            Axis::Interval(_) | Axis::Times => "s",
            Axis::Spacing(_) | Axis::Positions => "m",
        }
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
        let classes =
            self.model.iter().flat_map(|(_, file)| &file.examples).map(|(class, _)| class.as_str());
        data["file"] = self.input.name().into();
        data["classes"] = classes.filter(|class| *class != NOT_A_DEFECT).collect();
        data["special"] = json!({ "rejected": NOT_A_DEFECT, "unknown": UNKNOWN });
        data["labelsFile"] = labels_path(Path::new(&self.input.name())).to_string_lossy().into();
        data["channels"] = json!(self.input.channels);
        data["unit"] = self.unit().into();
        data["overview"] = self.overview.to_json();
        data
    }

    fn details(&self) -> Result<Vec<(&'static str, String)>> {
        let periods: Vec<String> = self
            .inspection
            .periods
            .iter()
            .map(|&period| format!("{} {}", crate::findings::rounded(period, 3), self.unit()))
            .collect();
        let waves = if periods.is_empty() {
            "no periodic wave".to_owned()
        } else {
            format!("waves with periods of {}", periods.join(", "))
        };
        let mut details = vec![
            (
                "Recording",
                format!(
                    "{}: {} samples of {} channels",
                    self.input.name(),
                    self.overview.rows(),
                    self.input.channels.len()
                ),
            ),
            ("Its SHA-256", hash(&self.input.path)?),
            ("Read as", self.input.notes.join("; ")),
            ("Taken out", format!("drift, {} spikes, and {waves}", self.inspection.spikes)),
        ];
        match self.model {
            Some((
                path,
                ModelFile { kind: Kind::Recordings { model, .. }, sources, examples, .. },
            )) => {
                let examples: Vec<String> =
                    examples.iter().map(|(class, count)| format!("{count} {class}")).collect();
                let Detector { threshold, finest_scale, coarsest_scale, merge_gap, wide_merge_gap } =
                    model.detector();
                let name = path.file_name().unwrap_or_default().display();
                details.extend([
                    ("Model", format!("{name}, trained on {} in {}", examples.join(", "), sources.join(", "))),
                    ("Its SHA-256", hash(path)?),
                    ("Detector", format!("threshold {threshold:.1}; scales {finest_scale} to {coarsest_scale}; joins parts {merge_gap} samples apart, and wide ones {wide_merge_gap}")),
                ]);
            }
            _ => details.extend([
                ("Model", "none, so findings have no class".to_owned()),
                (
                    "Detector",
                    format!("the default, with threshold {}", Detector::default().threshold),
                ),
            ]),
        }
        details.push(("Made by", concat!("cordscan ", env!("CARGO_PKG_VERSION")).to_owned()));
        Ok(details)
    }
}

/// Lows and highs as signed bytes in base64, with the largest at 127.
fn waveform(finding: &Finding) -> String {
    let values = finding.waveform.as_flattened();
    let peak = values.iter().fold(f64::MIN_POSITIVE, |peak, x| peak.max(x.abs()));
    base64::engine::general_purpose::STANDARD
        .encode(Vec::from_iter(values.iter().map(|x| (127.0 * x / peak).round() as i8 as u8)))
}

fn hash(path: &Path) -> Result<String> {
    if !path.is_file() {
        return Ok("none: it came from a stream".to_owned());
    }
    let (mut file, mut hasher, mut buffer) =
        (std::fs::File::open(path)?, Sha256::new(), vec![0; 1 << 16]);
    while let read @ 1.. = file.read(&mut buffer)? {
        hasher.update(&buffer[..read]);
    }
    Ok(hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect())
}
