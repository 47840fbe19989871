//! A finding as users get it.

use cordscan_inspect::{Act, Broken, Channel, Count, Decided, Finding};
use serde::Serialize;

use super::{Extent, Location, names, rounded, to_decimals};
use crate::table::{Table, fixed, number};

/// One finding.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct FindingRecord {
    /// From 1, in order.
    pub id: usize,
    /// Where, and the channels that show it most.
    #[serde(flatten)]
    pub extent: Extent,
    /// The largest departure from the baseline, in the recording's unit.
    pub amplitude: f64,
    /// How many deviations of the local noise it reaches.
    pub snr: f64,
    /// `None` without a model; `unknown` if it is unlike anything in training.
    pub class: Option<String>,
    /// The class that it is most like.
    pub nearest_class: Option<String>,
    /// How probable that is among the model's classes; `None` if it is `unknown`, or the model doesn't say.
    pub probability: Option<f64>,
    /// The name of its rope or belt, if the profile gives one.
    pub asset: Option<String>,
    /// Its broken wires or cords; `None` without a calibration, or if they can't be counted.
    pub broken: Option<u32>,
    /// The lower end of their 95% range.
    pub broken_low: Option<u32>,
    /// Its upper end; `None` if there is none.
    pub broken_high: Option<u32>,
    /// For a loss of metallic area, the greatest in it, in percent.
    pub area_loss: Option<f64>,
    /// On a belt, its broken cords' mean distance from the first cord.
    pub across_m: Option<f64>,
    /// The passes of the recording that showed it.
    pub passes: usize,
    /// Each place at which wires or cords are broken.
    pub breaks: Vec<BreakRecord>,
    /// Where it is from the splice before it.
    #[serde(flatten)]
    pub location: Location,
    /// What the asset's register calls it; with spaces between, if several defects have grown together.
    pub name: Option<String>,
    /// What a person has decided about it.
    pub review: Option<DecisionRecord>,
}

/// What a person has decided about a finding.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct DecisionRecord {
    /// What they did.
    pub act: Act,
    /// The broken wires or cords that they counted.
    pub broken: Option<u32>,
    /// The loss of area that they measured, in percent.
    pub area_loss: Option<f64>,
    /// In their words.
    pub comment: String,
    /// The class that the model gave it.
    pub model_class: Option<String>,
    /// The date of the earlier run that it was decided in.
    pub carried_from: Option<String>,
}

impl DecisionRecord {
    pub(crate) fn new(decided: &Decided) -> Self {
        let Decided { act, broken, area_loss, comment, guess, carried_from, .. } = decided.clone();
        Self { act, broken, area_loss, comment, model_class: guess, carried_from }
    }

    /// In words.
    pub(crate) fn cell(&self) -> String {
        let act = match (&self.carried_from, self.act) {
            (Some(date), Act::Outdated) => format!("changed since the review of {date}"),
            (Some(date), act) => format!("{} on {date}", act.name()),
            (None, act) => act.name().to_owned(),
        };
        let comment = Vec::from_iter(self.comment.split_whitespace()).join(" ");
        if comment.is_empty() { act } else { format!("{act}: {comment}") }
    }
}

/// Wires or cords that broke together.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct BreakRecord {
    /// The middle of the gap.
    pub position_m: f64,
    /// How many.
    pub broken: u32,
    /// On a belt, the first and the last of them, from 1.
    pub cords: Option<[usize; 2]>,
}

impl FindingRecord {
    /// How many of the [columns](Self::columns) a findings file of each format version has.
    pub(crate) const WIDTHS: [usize; 3] = [10, 17, 18];

    pub(crate) fn new(
        finding: &Finding,
        id: usize,
        asset: Option<&str>,
        channels: &[Channel],
    ) -> Self {
        let measured = finding.measured();
        let count = |of: fn(Count) -> f64| {
            finding.broken().map(of).filter(|it| it.is_finite()).map(|it| it as u32)
        };
        let of_break = |it: &Broken| BreakRecord {
            position_m: to_decimals(it.at_m, 4),
            broken: it.count.estimate as u32,
            cords: it.cords.as_ref().map(|cords| [cords.start + 1, cords.end]),
        };
        Self {
            id,
            extent: Extent::new(&finding.place, names(&finding.channels, channels)),
            amplitude: rounded(finding.amplitude, 5),
            snr: rounded(finding.snr, 4),
            class: finding.class.as_ref().map(|class| class.name().to_owned()),
            nearest_class: finding.class.as_ref().map(|class| class.nearest.clone()),
            probability: finding
                .class
                .as_ref()
                .filter(|it| it.familiar)
                .and_then(|it| it.probability)
                .map(|it| to_decimals(it, 3)),
            asset: asset.map(String::from),
            broken: count(|it| it.estimate),
            broken_low: count(|it| it.low),
            broken_high: count(|it| it.high),
            area_loss: finding.area_loss.map(|loss| to_decimals(loss, 2)),
            across_m: measured.and_then(|it| it.across_m()).map(|across| to_decimals(across, 4)),
            passes: finding.passes,
            breaks: measured
                .iter()
                .flat_map(|it| &it.breaks)
                .map(of_break)
                .filter(|it| it.broken > 0)
                .collect(),
            location: Location::new(finding.after_splice),
            name: name_in_register(finding),
            review: finding.review.as_ref().map(DecisionRecord::new),
        }
    }

    /// Those of a findings file.
    pub fn columns() -> Vec<&'static str> {
        [
            &["id"][..],
            &Extent::COLUMNS,
            &["amplitude", "snr", "class", "nearest_class"],
            &["asset", "broken", "broken_low", "broken_high", "area_loss", "across_m", "passes"],
            &["probability"],
        ]
        .concat()
    }

    /// One for each of the [columns](Self::columns).
    pub(crate) fn cells(&self) -> Vec<String> {
        let counts = [self.broken, self.broken_low, self.broken_high]
            .map(|it| it.map(|it| it.to_string()).unwrap_or_default());
        let rest = [
            number(self.area_loss),
            number(self.across_m),
            self.passes.to_string(),
            number(self.probability),
        ];
        [&self.first_cells(true)[..], &[self.asset.clone().unwrap_or_default()], &counts, &rest]
            .concat()
    }

    fn first_cells(&self, exact: bool) -> Vec<String> {
        let classes =
            [&self.class, &self.nearest_class].map(|class| class.clone().unwrap_or_default());
        [
            &[self.id.to_string()][..],
            &self.extent.cells(exact),
            &[self.amplitude, self.snr].map(number),
            &classes,
        ]
        .concat()
    }

    /// What was measured, in words: such as `3 (2–4) broken; cords 12–14`.
    pub fn size(&self) -> String {
        let count = |count| count_in_words(count, self.broken_low, self.broken_high);
        let cords = Vec::from_iter(self.breaks.iter().filter_map(|it| it.cords));
        let first = cords.iter().map(|it| it[0]).min();
        let cords = first.zip(cords.iter().map(|it| it[1]).max()).map(|(first, last)| {
            if first == last { format!("cord {first}") } else { format!("cords {first}–{last}") }
        });
        let loss = self.area_loss.map(|_| format!("{}% of the area", fixed(self.area_loss, 1)));
        let passes = (self.passes > 1).then(|| format!("{} passes", self.passes));
        Vec::from_iter([self.broken.map(count), cords, loss, passes].into_iter().flatten())
            .join("; ")
    }

    pub(crate) fn table(findings: &[Self], several: bool) -> Table {
        let row = |it: &Self| {
            let asset = it.asset.clone().filter(|_| several).unwrap_or_default();
            let (name, review) =
                (it.name.clone().unwrap_or_default(), it.review.as_ref().map(DecisionRecord::cell));
            [
                it.first_cells(false),
                vec![
                    fixed(it.probability, 2),
                    asset,
                    it.size(),
                    it.location.cell(),
                    name,
                    review.unwrap_or_default(),
                ],
            ]
            .concat()
        };
        let mut head = Self::columns();
        head.splice(
            Self::WIDTHS[0]..,
            ["probability", "asset", "size", "location", "name", "review"],
        );
        Table::new("Findings", &head, findings.iter().map(row))
    }
}

/// Such as `3 (2–4) broken`.
pub(crate) fn count_in_words(count: u32, low: Option<u32>, high: Option<u32>) -> String {
    match (low.unwrap_or(count), high) {
        (low, Some(high)) if low == high => format!("{count} broken"),
        (low, Some(high)) => format!("{count} ({low}–{high}) broken"),
        (_, None) => format!("{count} or more broken"),
    }
}

/// With spaces between, if it has several.
pub(crate) fn name_in_register(finding: &Finding) -> Option<String> {
    finding.names.iter().map(ToString::to_string).reduce(|all, next| format!("{all} {next}"))
}
