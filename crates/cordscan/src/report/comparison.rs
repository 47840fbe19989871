//! The report of a comparison. Its plots are drawn here, so it needs no script.

use std::fmt::Write;

use askama::Template;
use cordscan_inspect::{Comparison, Status};

use super::details::{self, Details, Heading, SCRIPT, STYLE};
use super::ticks::round_values;
use crate::error::Result;
use crate::records::Runs;
use crate::records::rounded;
use crate::table::words;
use crate::{Compared, Table};

/// The width of the traces, and half the height of each.
const WIDTH: f64 = 1100.0;
const HALF_LANE: f64 = 55.0;
/// The changes whose waveforms are drawn; the worst come first.
const MAX_WAVEFORMS: usize = 2000;

#[derive(Template)]
#[template(path = "comparison.html")]
struct Page {
    heading: Heading,
    counts: [(String, usize); 5],
    summary: String,
    unit: &'static str,
    peak: f64,
    traces: [String; 2],
    ticks: Vec<(f64, f64)>,
    bands: Vec<Band>,
    changes: Table,
    waveforms: Vec<[String; 2]>,
    limits: [Table; 2],
    tables: [Table; 3],
    details: Details,
}

/// A stretch that is marked on the traces.
struct Band {
    status: String,
    x: f64,
    width: f64,
    label: String,
}

pub(super) fn render(compared: &Compared) -> Result<String> {
    let Compared { base, new, comparison, basis, reviews, .. } = compared;
    let peak = peak(comparison.outline.runs.iter().flatten().flatten().flatten());
    let [changes, tables @ .., limits, review] = compared.tables();
    let details = [
        details::of_run("Base run", base, &Runs::one(&comparison.base))?,
        details::of_review("Its review", &reviews[0]),
        details::of_run("New run", new, &Runs::one(&comparison.new))?,
        details::of_review("Its review", &reviews[1]),
        details::of_basis(basis, &Runs::one(&comparison.new)),
    ];
    let key = [base.sha256()?, new.sha256()?].map(Option::unwrap_or_default).join(" ");
    let heading = Heading::new(
        format!("{} against {}", new.name(), base.name()),
        base.simulated || new.simulated,
        &key,
    );
    let page = Page {
        heading: heading.of_review(&reviews[1]).of_assets(basis),
        counts: compared.counts(),
        summary: compared.summary(),
        unit: new.unit(),
        peak: rounded(peak, 2),
        traces: comparison.outline.runs.each_ref().map(|parts| trace(parts, peak)),
        ticks: Plot(comparison).ticks(),
        bands: Plot(comparison).bands(),
        changes,
        waveforms: comparison
            .changes
            .iter()
            .take(MAX_WAVEFORMS)
            .map(|it| waveforms(&it.waveforms))
            .collect(),
        limits: [limits, review],
        tables,
        details: details.concat(),
    };
    Ok(page.render().map_err(askama::Error::into_io_error)?)
}

/// The plot of both runs' traces.
struct Plot<'a>(&'a Comparison);

impl Plot<'_> {
    fn x(&self, at: f64) -> f64 {
        let along = &self.0.outline.along;
        (10.0 * WIDTH * (at - along.start) / (along.end - along.start)).round() / 10.0
    }

    /// Round coordinates, each after its place on the plot.
    fn ticks(&self) -> Vec<(f64, f64)> {
        round_values(&self.0.outline.along, 12).map(|at| (self.x(at), at)).collect()
    }

    /// The worst get their number, where there is room for it.
    fn bands(&self) -> Vec<Band> {
        let (mut bands, mut labelled) = (Vec::new(), Vec::new());
        for (change, number) in self.0.changes.iter().zip(1..) {
            let (x, end) = (self.x(change.along.start), self.x(change.along.end));
            if change.status != Status::Unchanged && (0.0..WIDTH).contains(&x) {
                let has_room = labelled.iter().all(|other: &f64| (other - x).abs() > 18.0);
                labelled.extend(has_room.then_some(x));
                let (width, label) = (
                    (end - x).max(4.0),
                    if has_room { format!("{number}") } else { String::new() },
                );
                bands.push(Band {
                    status: words(change.status.name()),
                    x: x.midpoint(end) - width / 2.0,
                    width,
                    label,
                });
            }
        }
        bands
    }
}

fn peak<'a>(values: impl Iterator<Item = &'a f64>) -> f64 {
    values.fold(f64::MIN_POSITIVE, |peak, value| peak.max(value.abs()))
}

/// An SVG path with a stroke from each part's low to its high.
fn trace(parts: &[Option<[f64; 2]>], peak: f64) -> String {
    let (mut path, mut pen) = (String::new(), 'M');
    for (at, part) in parts.iter().enumerate() {
        let x = WIDTH * (at as f64 + 0.5) / parts.len() as f64;
        if let Some([low, high]) = part.map(|part| part.map(|value| -HALF_LANE * value / peak)) {
            let _ = write!(path, "{pen}{x:.1} {low:.1}V{high:.1}");
        }
        pen = if part.is_some() { 'L' } else { 'M' };
    }
    path
}

/// The points of both runs' lines, at one scale. A long one keeps the extremes of each half pixel.
fn waveforms(both: &[Vec<f64>; 2]) -> [String; 2] {
    let peak = peak(both.iter().flatten());
    both.each_ref().map(|wave| {
        let parts = wave.chunks(wave.len().div_ceil(360).max(1));
        let (count, farthest) = (parts.len() as f64, |part: &[f64]| {
            part.iter().fold(0.0_f64, |a, &b| if b.abs() > a.abs() { b } else { a })
        });
        let point = |(at, part): (usize, &[f64])| {
            format!("{:.1},{:.1} ", 180.0 * at as f64 / count, 20.0 - 19.0 * farthest(part) / peak)
        };
        parts.enumerate().map(point).collect()
    })
}
