//! One rope or belt of a profile.

use cordscan_inspect::{self as chain, AssetKind, Component, Geometry, Unit};
use cordscan_io::folded;

use super::v1;
use crate::error::{Result, ensure, invalid};
use crate::records::rounded;
use crate::toml_file::{length, parsed};
use crate::{Reading, quantity};

/// The most ropes in one recording. The largest hoists have ten.
const MOST_ASSETS: usize = 64;

/// An asset's figures, as far as they are given.
#[derive(Clone, Debug, PartialEq)]
pub struct AssetData {
    /// What people call it.
    pub name: Option<String>,
    /// What it is.
    pub kind: AssetKind,
    /// Its local-flaw channels; none if they are all that have no other role.
    pub lf: Vec<String>,
    /// What each ring or row of those measures; none if there is one.
    pub axes: Vec<Component>,
    /// Its channel of metallic area.
    pub lma: Option<String>,
    /// One revolution, if it is a loop.
    pub loop_length_m: Option<f64>,
    /// A rope's.
    pub diameter_m: Option<f64>,
    /// The length in which a rope's strand winds once around.
    pub lay_length_m: Option<f64>,
    /// All of a rope's wires.
    pub wires: Option<u32>,
    /// All of a belt's cords.
    pub cords: Option<u32>,
    /// From one of those to the next.
    pub cord_pitch_m: Option<f64>,
    /// From one of its sensors to the next.
    pub sensor_pitch_m: Option<f64>,
    /// How far across the belt the first sensor is from the first cord.
    pub first_sensor_m: f64,
    /// How its head reads known defects.
    pub calibration: Option<Calibration>,
    /// Its place in the file, from 0.
    pub(crate) number: usize,
}

/// A profile's calibration for one asset.
#[derive(Clone, Debug, PartialEq)]
pub struct Calibration {
    /// When it was made.
    pub date: String,
    /// The names of the recordings that it was made from.
    pub source: Vec<String>,
    /// Whether any of those was simulated.
    pub simulated: bool,
    /// What it found.
    pub scales: chain::Calibration,
}

/// When and on what it was made, and how well it fitted.
impl std::fmt::Display for Calibration {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let simulated = if self.simulated { " (simulated)" } else { "" };
        write!(f, "made on {} from {}{simulated}", self.date, self.source.join(", "))?;
        if let Some(breaks) = &self.scales.breaks {
            let [residual, scatter] = [breaks.residual, breaks.unit.scatter].map(|it| 100.0 * it);
            write!(
                f,
                "; a residual of {residual:.1}%, at a lift-off of {} mm",
                rounded(1e3 * breaks.lift_off_m, 3)
            )?;
            write!(f, "; one break's strength is known to ±{scatter:.0}%")?;
        }
        match self.scales.area.map(|area| (rounded(area.level, 5), area.per_percent)) {
            Some((level, Some(fall))) => write!(
                f,
                "; the area reads {level}, less {} for each percent lost",
                rounded(fall, 3)
            ),
            Some((level, None)) => {
                write!(f, "; the area reads {level}, but no known loss gave its scale")
            }
            None => Ok(()),
        }
    }
}

impl AssetData {
    /// What a calibration needs to know of it.
    pub(crate) fn geometry(&self) -> Result<Geometry> {
        let needed = |key: &str, value: Option<f64>| {
            value.ok_or_else(|| invalid!("a calibration needs the asset's `{key}`"))
        };
        Ok(match self.kind {
            AssetKind::Rope => Geometry::Rope { diameter_m: needed("diameter", self.diameter_m)? },
            AssetKind::Belt => Geometry::Belt {
                cords: needed("cords", self.cords.map(f64::from))? as usize,
                cord_pitch_m: needed("cord_pitch", self.cord_pitch_m)?,
                sensor_pitch_m: needed("sensor_pitch", self.sensor_pitch_m)?,
                first_sensor_m: self.first_sensor_m,
            },
        })
    }
}

/// `common` is what the profile says at its top.
pub(super) fn all(written: &[v1::Asset], common: &Reading) -> Result<Vec<AssetData>> {
    ensure!(written.len() <= MOST_ASSETS, "it may have at most {MOST_ASSETS} assets");
    let one = |(number, own): (usize, &v1::Asset)| {
        let several = written.len() > 1;
        let name = own.name.clone().unwrap_or((number + 1).to_string());
        one(number, own, common, several)
            .map_err(|cause| if several { invalid!("asset {name}: {cause}") } else { cause })
    };
    let assets: Vec<AssetData> = written.iter().enumerate().map(one).collect::<Result<_>>()?;
    let Reading { channels, area_channels, .. } = reading(common, &assets);
    if let Some(name) = twice(channels.iter().chain(&area_channels).map(|name| name.to_lowercase()))
    {
        return Err(invalid!("lf and lma name the channel {name:?} twice"));
    }
    twice(assets.iter().filter_map(|it| it.name.as_deref().map(folded)))
        .map_or(Ok(assets), |name| Err(invalid!("two assets have the name {name:?}")))
}

fn twice(names: impl Iterator<Item = String>) -> Option<String> {
    let mut names = Vec::from_iter(names);
    names.sort();
    names.windows(2).find(|pair| pair[0] == pair[1]).map(|pair| pair[0].clone())
}

fn one(number: usize, asset: &v1::Asset, common: &Reading, several: bool) -> Result<AssetData> {
    let of_rope = [
        ("diameter", asset.diameter.is_some()),
        ("lay_length", asset.lay_length.is_some()),
        ("wires", asset.wires.is_some()),
    ];
    let of_belt = [
        ("cords", asset.cords.is_some()),
        ("cord_pitch", asset.cord_pitch.is_some()),
        ("sensor_pitch", asset.sensor_pitch.is_some()),
        ("first_sensor", asset.first_sensor.is_some()),
    ];
    let (kind, word, foreign) = match asset.kind {
        v1::Kind::Rope => (AssetKind::Rope, "rope", &of_belt[..]),
        v1::Kind::Belt => (AssetKind::Belt, "belt", &of_rope[..]),
    };
    for (key, is_given) in foreign {
        ensure!(!is_given, "a {word} has no {key}");
    }
    ensure!(asset.wires.or(asset.cords) != Some(0), "wires and cords must be above 0");
    ensure!(asset.lf.is_empty() || common.channels.is_empty(), "give either channels or lf");
    ensure!(asset.diameter.is_none() || common.diameter_m.is_none(), "it has diameter twice");
    ensure!(!several || kind == AssetKind::Rope, "a belt needs a profile of its own");
    ensure!(
        !several || (asset.name.is_some() && !asset.lf.is_empty()),
        "each of several ropes needs its name and its lf"
    );
    let signed = |text: &str| quantity::offset(text.trim(), Unit::Metres);
    let mut own = AssetData {
        name: asset.name.clone(),
        kind,
        lf: asset.lf.clone(),
        axes: asset.axes.iter().map(|&axis| axis.into()).collect(),
        lma: asset.lma.clone(),
        loop_length_m: length("loop_length", &asset.loop_length)?,
        diameter_m: length("diameter", &asset.diameter)?.or(common.diameter_m),
        lay_length_m: length("lay_length", &asset.lay_length)?,
        wires: asset.wires,
        cords: asset.cords,
        cord_pitch_m: length("cord_pitch", &asset.cord_pitch)?,
        sensor_pitch_m: length("sensor_pitch", &asset.sensor_pitch)?,
        first_sensor_m: parsed("first_sensor", &asset.first_sensor, signed)?.unwrap_or(0.0),
        calibration: None,
        number,
    };
    if let Some(stored) = &asset.calibration {
        let scales = stored
            .read(own.geometry()?, own.wires)
            .map_err(|cause| invalid!("calibration: {cause}"))?;
        let (date, source) = (stored.date.clone(), stored.source.clone());
        own.calibration = Some(Calibration { date, source, simulated: stored.simulated, scales });
    }
    Ok(own)
}

/// How to read the channels of some assets: each one's `lf` in turn, and then each one's `lma`.
pub(super) fn reading(common: &Reading, assets: &[AssetData]) -> Reading {
    let mut reading = common.clone();
    reading.channels.extend(assets.iter().flat_map(|it| it.lf.iter().cloned()));
    reading.area_channels.extend(assets.iter().filter_map(|it| it.lma.clone()));
    reading.asset = assets.first().map(|it| it.kind);
    if let [only] = assets {
        reading.diameter_m = only.diameter_m;
    }
    reading
}
