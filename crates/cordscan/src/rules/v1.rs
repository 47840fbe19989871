//! Format version 1 of the rules file, as it is written.

use std::collections::BTreeMap;

use serde::Deserialize;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Written {
    #[serde(rename = "version")]
    _version: Option<u32>,
    pub diameter: Option<String>,
    pub lay_length: Option<String>,
    pub wires: Option<u32>,
    #[serde(default)]
    pub wires_by_class: BTreeMap<String, f64>,
    pub rule: Vec<WrittenRule>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct WrittenRule {
    pub name: String,
    pub window: Option<String>,
    pub quantity: Kind,
    pub class: Option<String>,
    pub comparison: Comparison,
    pub limit: Limit,
    pub citation: String,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
pub(super) enum Kind {
    Findings,
    BrokenWires,
    BrokenWireShare,
    BrokenCords,
    BrokenCordShare,
    AreaLoss,
    SpliceElongation,
}

#[derive(Clone, Debug, Deserialize, PartialEq)]
pub(super) enum Comparison {
    #[serde(rename = ">")]
    Above,
    #[serde(rename = ">=")]
    AtLeast,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(untagged, expecting = "a number, or text such as \"5%\" or \"20mm\"")]
pub(super) enum Limit {
    Count(f64),
    WithUnit(String),
}
