//! From rules as they are written to rules that can be judged. Whatever could make one count too little
//! is refused.

use std::collections::BTreeMap;

use cordscan_inspect::{AssetKind, NOT_A_DEFECT, ONE_BREAK, Quantity, Rule, breaks_named};
use cordscan_io::folded;

use super::v1::{Comparison, Kind, Limit, Written, WrittenRule};
use crate::error::{Result, ensure, invalid};
use crate::quantity;

/// A rule, and how to show it.
#[derive(Clone, Debug)]
pub(crate) struct Named {
    pub name: String,
    pub citation: String,
    pub rule: Rule,
    /// The name of the unit that values are shown in, and how many of it make 1.
    pub unit: (String, f64),
}

/// What is known of an asset.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Known {
    pub diameter_m: Option<f64>,
    pub lay_length_m: Option<f64>,
    pub wires: Option<u32>,
    pub cords: Option<u32>,
    pub kind: Option<AssetKind>,
    /// Whether a calibration counts its wires or cords.
    pub is_counted: bool,
}

impl Known {
    fn window(&self, text: &str) -> Result<f64> {
        let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(0));
        let (key, each) = match unit.trim().to_lowercase().trim_end_matches('s') {
            "d" | "diameter" => ("diameter", self.diameter_m),
            "lay" | "lay length" => ("lay_length", self.lay_length_m),
            _ => return length("window", text),
        };
        let count = quantity::positive(number.trim())
            .map_err(|cause| invalid!("window {text:?}: {cause}"))?;
        Ok(count
            * each.ok_or_else(|| {
                invalid!("its window needs `{key}` at the top of the file, or in the profile")
            })?)
    }
}

impl Written {
    /// What the file says of the rope, and what a profile or a flag does. They must agree.
    pub(super) fn with(&self, given: Known) -> Result<Known> {
        let agreed = |key: &str, written: Option<f64>, given: Option<f64>| {
            let agree = written.zip(given).is_none_or(|(a, b)| (a / b - 1.0).abs() < 1e-6);
            ensure!(agree, "its {key} isn't that of the profile or the flag");
            Ok(written.or(given))
        };
        let metres =
            |key, text: &Option<String>| text.as_deref().map(|text| length(key, text)).transpose();
        agreed("wires", self.wires.map(f64::from), given.wires.map(f64::from))?;
        Ok(Known {
            diameter_m: agreed("diameter", metres("diameter", &self.diameter)?, given.diameter_m)?,
            lay_length_m: agreed(
                "lay_length",
                metres("lay_length", &self.lay_length)?,
                given.lay_length_m,
            )?,
            wires: self.wires.or(given.wires),
            ..given
        })
    }

    /// `classes` are the model's; none without one.
    pub(super) fn resolve(
        &self,
        written: &WrittenRule,
        classes: &[String],
        asset: Known,
    ) -> Result<Named> {
        ensure!(
            written.class.is_none() || written.quantity == Kind::Findings,
            "only the quantity \"findings\" takes a class"
        );
        let of_cords = matches!(written.quantity, Kind::BrokenCords | Kind::BrokenCordShare);
        ensure!(!of_cords || asset.kind != Some(AssetKind::Rope), "a rope has no cords");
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
                (self.wires(classes, 1.0, asset)?, limit, ("estimated broken wires".into(), 1.0))
            }
            (Kind::BrokenCords, &Limit::Count(limit)) => {
                (Quantity::Broken(1.0), limit, ("estimated broken cords".into(), 1.0))
            }
            (Kind::Findings | Kind::BrokenWires | Kind::BrokenCords, _) => {
                return Err(invalid!("its limit must be a number, without quotes"));
            }
            (Kind::BrokenWireShare, Limit::WithUnit(text)) if let Some(limit) = percent(text) => {
                let all = asset.wires.filter(|&all| all > 0).ok_or_else(|| {
                    invalid!("it needs the rope's number of wires, as `wires` at the top or in the profile")
                })?;
                (
                    self.wires(classes, all.into(), asset)?,
                    limit / 100.0,
                    ("% of the wires, estimated".into(), 100.0),
                )
            }
            (Kind::BrokenCordShare, Limit::WithUnit(text)) if let Some(limit) = percent(text) => {
                let all = asset.cords.ok_or_else(|| {
                    invalid!("it needs the belt's number of cords, as `cords` in the profile")
                })?;
                (
                    Quantity::Broken(all.into()),
                    limit / 100.0,
                    ("% of the cords, estimated".into(), 100.0),
                )
            }
            (Kind::AreaLoss, Limit::WithUnit(text)) if let Some(limit) = percent(text) => (
                Quantity::AreaLoss(asset.wires.or(asset.cords)),
                limit / 100.0,
                ("% of the metallic area".into(), 100.0),
            ),
            (Kind::BrokenWireShare | Kind::BrokenCordShare | Kind::AreaLoss, _) => {
                return Err(invalid!("write its limit like \"5%\""));
            }
            (Kind::SpliceElongation, Limit::WithUnit(text)) => match percent(text) {
                Some(limit) => {
                    (Quantity::RelativeElongation, limit / 100.0, ("% elongation".into(), 100.0))
                }
                None => {
                    (Quantity::Elongation, length("limit", text)?, ("mm elongation".into(), 1e3))
                }
            },
            (Kind::SpliceElongation, _) => {
                return Err(invalid!("write its limit like \"20mm\" or \"1%\""));
            }
        };
        let window_m = match &written.window {
            Some(window) => asset.window(window)?,
            None if matches!(written.quantity, Kind::SpliceElongation | Kind::AreaLoss) => 0.0,
            None => {
                return Err(invalid!(
                    "it needs a window, such as \"10m\", \"6 diameters\" or \"1 lay length\""
                ));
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

    /// Broken wires over `all`: those that a calibration counts, or else each class's. A class that isn't
    /// listed must start with their number.
    fn wires(&self, classes: &[String], all: f64, asset: Known) -> Result<Quantity> {
        if asset.is_counted {
            ensure!(
                asset.kind != Some(AssetKind::Belt),
                "a belt's calibration counts broken_cords, not wires"
            );
            return Ok(Quantity::Broken(all));
        }
        let listed = self
            .wires_by_class
            .iter()
            .map(|(class, wires)| Ok((known(class, classes)?, wires / all)));
        let mut weights: BTreeMap<String, f64> = listed.collect::<Result<_>>()?;
        for class in classes.iter().filter(|&class| class != NOT_A_DEFECT) {
            if !weights.contains_key(class) {
                let wires = breaks_named(class).map(f64::from);
                let wires = wires.ok_or_else(|| invalid!("say under [wires_by_class] how many broken wires the class {class:?} stands for"))?;
                weights.insert(class.clone(), wires / all);
            }
        }
        weights.insert(ONE_BREAK.to_owned(), all.recip());
        Ok(Quantity::Weighted(weights))
    }
}

fn length(key: &str, text: &str) -> Result<f64> {
    quantity::length(text.trim()).map_err(|cause| invalid!("{key} {text:?}: {cause}"))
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
        None => Err(invalid!("the model has no class {class:?}, only {}", classes.join(", "))),
    }
}
