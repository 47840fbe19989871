//! Format version 1 of a profile, as it is written.

use serde::Deserialize;

use super::calibration::{Axis, Calibration};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Written {
    #[serde(rename = "version")]
    _version: Option<u32>,
    pub spacing: Option<String>,
    pub rate: Option<String>,
    pub speed: Option<String>,
    pub time: Option<String>,
    pub position: Option<String>,
    #[serde(alias = "position-unit")]
    pub position_unit: Option<String>,
    #[serde(default)]
    pub channels: Vec<String>,
    pub raw: Option<String>,
    #[serde(alias = "raw-channels")]
    pub raw_channels: Option<u16>,
    pub diameter: Option<String>,
    #[serde(alias = "lift-off")]
    pub lift_off: Option<String>,
    pub encoding: Option<String>,
    pub separator: Option<String>,
    pub decimal: Option<Decimal>,
    pub part: Option<String>,
    pub threshold: Option<f64>,
    #[serde(default)]
    pub asset: Vec<Asset>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Asset {
    pub name: Option<String>,
    pub kind: Kind,
    #[serde(default)]
    pub lf: Vec<String>,
    pub lma: Option<String>,
    pub loop_length: Option<String>,
    pub diameter: Option<String>,
    pub lay_length: Option<String>,
    pub wires: Option<u32>,
    pub cords: Option<u32>,
    pub cord_pitch: Option<String>,
    pub sensor_pitch: Option<String>,
    pub first_sensor: Option<String>,
    #[serde(default)]
    pub axes: Vec<Axis>,
    pub calibration: Option<Calibration>,
}

#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub(super) enum Kind {
    Belt,
    Rope,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Decimal {
    Point,
    Comma,
}
