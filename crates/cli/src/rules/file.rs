//! The rules file. Whatever could make a rule count too little is refused.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use cordscan_inspect::{Model, NOT_A_DEFECT, Quantity, Rule};
use cordscan_io::folded;
use serde::Deserialize;

use super::Named;
use crate::units;

const MAX_BYTES: u64 = 1 << 20;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    version: Option<u32>,
    diameter: Option<String>,
    lay_length: Option<String>,
    wires: Option<u32>,
    #[serde(default)]
    wires_by_class: BTreeMap<String, f64>,
    rule: Vec<WrittenRule>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenRule {
    name: String,
    window: Option<String>,
    quantity: Kind,
    class: Option<String>,
    comparison: Comparison,
    limit: Limit,
    citation: String,
}

#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Kind {
    Findings,
    BrokenWires,
    BrokenWireShare,
    SpliceElongation,
}

#[derive(Deserialize, PartialEq)]
enum Comparison {
    #[serde(rename = ">")]
    Above,
    #[serde(rename = ">=")]
    AtLeast,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a number, or text such as \"5%\" or \"20mm\"")]
enum Limit {
    Count(f64),
    WithUnit(String),
}

pub(super) fn read(
    path: &Path,
    model: Option<&Model>,
    diameter_m: Option<f64>,
) -> Result<Vec<Named>> {
    let mut text = String::new();
    let file = std::fs::File::open(path)?.take(MAX_BYTES + 1);
    encoding_rs_io::DecodeReaderBytes::new(file)
        .read_to_string(&mut text)
        .context("save it as UTF-8")?;
    ensure!(path.metadata()?.len() <= MAX_BYTES, "a rules file may have at most {MAX_BYTES} bytes");
    let written: Written = toml::from_str(&text)?;
    ensure!(
        written.version.is_none_or(|version| version == 1),
        "it is for a later version of cordscan"
    );
    ensure!(!written.rule.is_empty(), "it has no [[rule]]");
    let classes = model.map_or(&[][..], Model::classes);
    let resolve = |rule: &WrittenRule| {
        written.resolve(rule, classes, diameter_m).with_context(|| format!("rule {:?}", rule.name))
    };
    written.rule.iter().map(resolve).collect()
}

impl Written {
    /// `classes` are the model's; none without one.
    fn resolve(
        &self,
        written: &WrittenRule,
        classes: &[String],
        diameter_m: Option<f64>,
    ) -> Result<Named> {
        ensure!(
            written.class.is_none() || written.quantity == Kind::Findings,
            "only the quantity \"findings\" takes a class"
        );
        let percent = |text: &str| {
            text.trim().strip_suffix('%').and_then(|number| number.trim().parse::<f64>().ok())
        };
        let (quantity, limit, unit) = match (written.quantity, &written.limit) {
            (Kind::Findings, &Limit::Count(limit)) => {
                let class =
                    written.class.as_deref().map(|class| known(class, classes)).transpose()?;
                let unit = class
                    .as_ref()
                    .map_or("findings".into(), |class| format!("findings of {class}"));
                (Quantity::Findings(class), limit, (unit, 1.0))
            }
            (Kind::BrokenWires, &Limit::Count(limit)) => {
                (self.weights(classes, 1.0)?, limit, ("estimated broken wires".into(), 1.0))
            }
            (Kind::Findings | Kind::BrokenWires, _) => {
                bail!("its limit must be a number, without quotes")
            }
            (Kind::BrokenWireShare, Limit::WithUnit(text)) if let Some(limit) = percent(text) => {
                let all = self
                    .wires
                    .filter(|&all| all > 0)
                    .context("it needs the rope's number of wires, as `wires` at the top")?;
                (
                    self.weights(classes, all.into())?,
                    limit / 100.0,
                    ("% of the wires, estimated".into(), 100.0),
                )
            }
            (Kind::BrokenWireShare, _) => bail!("write its limit like \"5%\""),
            (Kind::SpliceElongation, Limit::WithUnit(text)) => match percent(text) {
                Some(limit) => {
                    (Quantity::RelativeElongation, limit / 100.0, ("% elongation".into(), 100.0))
                }
                None => {
                    (Quantity::Elongation, length("limit", text)?, ("mm elongation".into(), 1e3))
                }
            },
            (Kind::SpliceElongation, _) => bail!("write its limit like \"20mm\" or \"1%\""),
        };
        let window_m = match &written.window {
            Some(window) => self.window(window, diameter_m)?,
            None if written.quantity == Kind::SpliceElongation => 0.0,
            None => {
                bail!("it needs a window, such as \"10m\", \"6 diameters\" or \"1 lay length\"")
            }
        };
        let rule = Rule {
            window_m,
            quantity,
            limit,
            inclusive: written.comparison == Comparison::AtLeast,
        };
        rule.check()?;
        Ok(Named { name: written.name.clone(), citation: written.citation.clone(), rule, unit })
    }

    fn window(&self, text: &str, flagged_diameter_m: Option<f64>) -> Result<f64> {
        let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(0));
        let (key, written, flagged) = match unit.trim().to_lowercase().trim_end_matches('s') {
            "d" | "diameter" => ("diameter", &self.diameter, flagged_diameter_m),
            "lay" | "lay length" => ("lay_length", &self.lay_length, None),
            _ => return length("window", text),
        };
        let written = written.as_deref().map(|text| length(key, text)).transpose()?;
        let agree = written.zip(flagged).is_none_or(|(a, b)| (a / b - 1.0).abs() < 1e-6);
        ensure!(agree, "the file's diameter isn't that of --diameter");
        let count =
            units::positive(number.trim()).map_err(|cause| anyhow!("window {text:?}: {cause}"))?;
        Ok(count
            * written
                .or(flagged)
                .with_context(|| format!("its window needs `{key}` at the top of the file"))?)
    }

    /// Each class's wires, over `all`. A class that isn't listed must start with their number.
    fn weights(&self, classes: &[String], all: f64) -> Result<Quantity> {
        let listed = self
            .wires_by_class
            .iter()
            .map(|(class, wires)| Ok((known(class, classes)?, wires / all)));
        let mut weights: BTreeMap<String, f64> = listed.collect::<Result<_>>()?;
        for class in classes.iter().filter(|&class| class != NOT_A_DEFECT) {
            let (number, rest) =
                class.split_at(class.find(|c: char| !c.is_ascii_digit()).unwrap_or(class.len()));
            let plain = ["", "wire", "wires", "brokenwire", "brokenwires"]
                .contains(&&*rest.to_lowercase().replace([' ', '_', '-'], ""));
            if !weights.contains_key(class) {
                let wires = number.parse::<f64>().ok().filter(|_| plain);
                let wires = wires.with_context(|| format!("say under [wires_by_class] how many broken wires the class {class:?} stands for"))?;
                weights.insert(class.clone(), wires / all);
            }
        }
        Ok(Quantity::Weighted(weights))
    }
}

fn length(key: &str, text: &str) -> Result<f64> {
    units::length(text.trim()).map_err(|cause| anyhow!("{key} {text:?}: {cause}"))
}

/// The model's spelling of a class. A misspelt one would count nothing, and so pass.
fn known(class: &str, classes: &[String]) -> Result<String> {
    match classes
        .iter()
        .find(|known| *known == class)
        .or(classes.iter().find(|known| folded(known) == folded(class)))
    {
        Some(known) => Ok(known.clone()),
        None if classes.is_empty() => Ok(class.to_owned()),
        None => bail!("the model has no class {class:?}, only {}", classes.join(", ")),
    }
}
