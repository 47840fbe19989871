//! What a report says of how it was made.

use std::io::Read;
use std::path::Path;

use anyhow::Result;
use cordscan_inspect::{Detector, Inspection};
use sha2::{Digest, Sha256};

use crate::commands::Judging;
use crate::findings::rounded;
use crate::input::Input;

/// Headings and their text.
pub type Details = Vec<(&'static str, String)>;

pub fn of_input(heading: &'static str, input: &Input, inspection: &Inspection) -> Result<Details> {
    let period = |&period: &f64| format!("{} {}", rounded(period, 3), input.unit());
    let waves = match Vec::from_iter(inspection.periods.iter().map(period)) {
        none if none.is_empty() => "no periodic wave".to_owned(),
        periods => format!("waves with periods of {}", periods.join(", ")),
    };
    Ok(vec![
        (
            heading,
            format!(
                "{}: {} samples of {} channels",
                input.name(),
                input.rows.get(),
                input.channels.len()
            ),
        ),
        ("Its SHA-256", hash(&input.path)?),
        ("Read as", input.notes.join("; ")),
        ("Taken out", format!("drift, {} spikes, and {waves}", inspection.spikes)),
    ])
}

pub fn of_judging(judging: &Judging) -> Result<Details> {
    let name = |path: &Path| path.file_name().unwrap_or_default().display().to_string();
    let mut details = match judging.model_file.as_ref().zip(judging.model()) {
        Some(((path, file), model)) => {
            let examples = Vec::from_iter(
                file.examples.iter().map(|(class, count)| format!("{count} {class}")),
            );
            let Detector { threshold, finest_scale, coarsest_scale, merge_gap, wide_merge_gap } =
                model.detector();
            let scales = format!("scales {finest_scale} to {coarsest_scale}");
            let gaps =
                format!("joins parts {merge_gap} samples apart, and wide ones {wide_merge_gap}");
            vec![
                (
                    "Model",
                    format!(
                        "{}, trained on {} in {}",
                        name(path),
                        examples.join(", "),
                        file.sources.join(", ")
                    ),
                ),
                ("Its SHA-256", hash(path)?),
                ("Detector", format!("threshold {threshold:.1}; {scales}; {gaps}")),
            ]
        }
        None => vec![
            ("Model", "none, so findings have no class".to_owned()),
            ("Detector", format!("the default, with threshold {}", Detector::default().threshold)),
        ],
    };
    if let Some(rules) = &judging.rules {
        details.extend([("Rules", name(&rules.path)), ("Their SHA-256", hash(&rules.path)?)]);
    }
    details.push(("Made by", concat!("cordscan ", env!("CARGO_PKG_VERSION")).to_owned()));
    Ok(details)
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
