//! What every report has: its style, its heading, and an account of how it was made.

use cordscan_inspect::{Cause, Detector};

use crate::error::Result;
use crate::judge::{Basis, ModelSummary};
use crate::model::PROGRAM;
use crate::records::{Runs, rounded};
use crate::{Origin, Review};

pub(super) const STYLE: &str = include_str!("../../assets/report.css");

pub(super) const SCRIPT: &str = include_str!("../../assets/page.js");

/// The top of a page, which its signature repeats.
pub(super) struct Heading {
    pub name: String,
    pub simulated: bool,
    /// What a browser keeps this page's entries under.
    pub key: String,
    /// What the asset's, the inspector's and the date's start with.
    pub fields: [String; 3],
}

impl Heading {
    pub fn new(name: String, simulated: bool, key: &str) -> Self {
        Self { name, simulated, key: key.to_owned(), fields: Default::default() }
    }

    /// Fills the fields that are empty.
    pub fn or(mut self, fields: [String; 3]) -> Self {
        self.fields
            .iter_mut()
            .zip(fields)
            .filter(|it| it.0.is_empty())
            .for_each(|(own, other)| *own = other);
        self
    }

    pub fn of_review(self, review: &Option<Review>) -> Self {
        self.or(review.as_ref().map(|it| it.fields().clone()).unwrap_or_default())
    }

    /// Each of a recording's ropes may have a report of its own, so their names are part of the key.
    pub fn of_assets(self, basis: &Basis) -> Self {
        let names =
            Vec::from_iter(basis.assets.iter().filter_map(|it| it.name.as_deref())).join(", ");
        Self { key: format!("{} {names}", self.key), ..self }.or([
            names,
            String::new(),
            String::new(),
        ])
    }
}

/// Headings and their text.
pub(super) type Details = Vec<(&'static str, String)>;

pub(super) fn of_run(heading: &'static str, origin: &Origin, runs: &Runs) -> Result<Details> {
    let period = |&period: &f64| format!("{} {}", period, origin.unit());
    let waves = match Vec::from_iter(runs.periods().iter().map(period)) {
        none if none.is_empty() => "no periodic wave".to_owned(),
        periods => format!("waves with periods of {}", periods.join(", ")),
    };
    let sha256 = origin.sha256()?.unwrap_or("none: it didn't come from a file".to_owned());
    Ok(vec![
        (
            heading,
            format!(
                "{}: {} samples of {} channels",
                origin.name(),
                runs.0[0].1.rows,
                runs.all().map(|run| run.channels.len()).sum::<usize>()
            ),
        ),
        ("Its SHA-256", sha256),
        ("Read as", origin.notes.join("; ")),
        (
            "Taken out",
            format!(
                "drift, {} spikes, and {waves}",
                runs.all().map(|run| run.spikes).sum::<usize>()
            ),
        ),
    ])
}

pub(super) fn of_review(heading: &'static str, review: &Option<Review>) -> Details {
    review
        .iter()
        .flat_map(|it| [(heading, it.file.name.clone()), ("Its SHA-256", it.file.sha256.clone())])
        .collect()
}

pub(super) fn of_basis(basis: &Basis, runs: &Runs) -> Details {
    let run = runs.0[0].1;
    let mut details = match &basis.model {
        Some(model) => of_model(model, run.threshold),
        None => vec![
            ("Model", "none, so findings have no class".to_owned()),
            ("Detector", format!("the default, with threshold {}", run.threshold)),
        ],
    };
    if let Some(&lack) = runs.all().find_map(|run| run.reference.as_ref().err()) {
        details.push(("Reference", format!("none: {}", Cause::NoReference(lack).advice())));
    }
    if let Some(profile) = &basis.profile {
        details
            .extend([("Profile", profile.name.clone()), ("Its SHA-256", profile.sha256.clone())]);
    }
    for (asset, run) in basis.assets.iter().zip(runs.all()) {
        let name = asset.name.as_ref().map(|name| format!("{name}: ")).unwrap_or_default();
        let seen = run.lift_off_m.map(|it| {
            format!(". This run's breaks show a lift-off of {} mm", rounded(1e3 * it, 3))
        });
        details.extend(
            asset
                .calibration
                .iter()
                .map(|it| ("Calibration", format!("{name}{it}{}", seen.as_deref().unwrap_or("")))),
        );
    }
    if let Some(rules) = &basis.rules {
        details.extend([("Rules", rules.name.clone()), ("Their SHA-256", rules.sha256.clone())]);
    }
    details.push(("Made by", PROGRAM.to_owned()));
    details
}

fn of_model(
    ModelSummary { file, training, detector, .. }: &ModelSummary,
    threshold: f64,
) -> Details {
    let name = file.as_ref().map_or("one in memory", |file| &file.name);
    let Detector { finest_scale, coarsest_scale, merge_gap, wide_merge_gap, .. } = detector;
    let scales = format!("scales {finest_scale} to {coarsest_scale}");
    let gaps = format!("joins parts {merge_gap} samples apart, and wide ones {wide_merge_gap}");
    let mut details = vec![("Model", format!("{name}, trained on {training}"))];
    details.extend(file.as_ref().map(|file| ("Its SHA-256", file.sha256.clone())));
    details.push(("Detector", format!("threshold {threshold:.1}; {scales}; {gaps}")));
    details
}
