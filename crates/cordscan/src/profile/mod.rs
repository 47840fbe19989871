//! What an asset and its head are, and how their recordings are read.

mod v1;

use std::path::Path;

use cordscan_inspect::AssetKind;
use cordscan_io::{Decimal, Options, SampleType};

use crate::error::{Result, about, ensure, invalid};
use crate::fingerprint::Fingerprint;
use crate::{Reading, quantity, toml_file};

/// What an asset and its head are, and how their recordings are read.
///
/// ```
/// let text = r#"
///     spacing = "0.5mm"
///     lift_off = "6mm"
///
///     [[asset]]
///     kind = "rope"
///     diameter = "24mm"
/// "#;
/// let profile = cordscan::Profile::from_bytes("shaft-2.toml", text.as_bytes())?;
/// assert_eq!(profile.reading.diameter_m, Some(0.024));
/// # Ok::<(), cordscan::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Profile {
    /// What to open its recordings with.
    pub reading: Reading,
    /// The detector's threshold, in deviations of the noise.
    pub threshold: Option<f64>,
    /// The asset's figures.
    pub asset: AssetData,
    pub(crate) file: Fingerprint,
}

/// An asset's figures, as far as they are given.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct AssetData {
    /// What people call it.
    pub name: Option<String>,
    /// One revolution, if it is a loop.
    pub loop_length_m: Option<f64>,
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
}

impl Profile {
    /// Reads a profile's file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::from_bytes(&path, &toml_file::read(path.as_ref())?)
    }

    /// From the content of a profile's file. Errors and reports call it `name`.
    pub fn from_bytes(name: impl AsRef<Path>, bytes: &[u8]) -> Result<Self> {
        about(name.as_ref(), || {
            let written: v1::Written = toml_file::parse(bytes)?;
            ensure!(
                written.asset.len() <= 1,
                "it has {} assets, and one is inspected at a time; give each its own profile, with its `lf`",
                written.asset.len()
            );
            let (mut reading, mut asset) = (reading(&written)?, AssetData::default());
            if let Some(own) = written.asset.first() {
                asset = asset_data(own)?;
                add_asset(own, &mut reading)?;
            }
            let file = Fingerprint::of(name.as_ref(), bytes)?;
            Ok(Self { reading, threshold: written.threshold, asset, file })
        })
    }
}

fn parsed<T>(key: &str, text: &Option<String>, parse: fn(&str) -> Result<T>) -> Result<Option<T>> {
    let parse = |text: &String| parse(text).map_err(|cause| invalid!("{key} {text:?}: {cause}"));
    text.as_ref().map(parse).transpose()
}

fn length(key: &str, text: &Option<String>) -> Result<Option<f64>> {
    parsed(key, text, |text| quantity::length(text.trim()))
}

fn reading(written: &v1::Written) -> Result<Reading> {
    let sample = written.raw.map(|raw| match raw {
        v1::Raw::I16 => SampleType::I16,
        v1::Raw::I32 => SampleType::I32,
        v1::Raw::F32 => SampleType::F32,
        v1::Raw::F64 => SampleType::F64,
    });
    let raw_channels = written.raw_channels.filter(|&count| count > 0).map(usize::from);
    ensure!(
        sample.is_some() == raw_channels.is_some(),
        "raw needs raw_channels above 0, and raw_channels needs raw"
    );
    let decimal = written.decimal.map(|mark| match mark {
        v1::Decimal::Point => Decimal::Point,
        v1::Decimal::Comma => Decimal::Comma,
    });
    Ok(Reading {
        spacing_m: length("spacing", &written.spacing)?,
        rate_hz: parsed("rate", &written.rate, quantity::rate)?,
        speed_m_s: parsed("speed", &written.speed, quantity::speed)?,
        time: written.time.clone(),
        position: written.position.clone(),
        position_unit_m: length("position_unit", &written.position_unit)?,
        channels: written.channels.clone(),
        diameter_m: length("diameter", &written.diameter)?,
        lift_off_m: length("lift_off", &written.lift_off)?,
        format: Options {
            encoding: written.encoding.clone(),
            separator: parsed("separator", &written.separator, quantity::separator)?,
            decimal,
            part: written.part.clone(),
            raw: sample.zip(raw_channels),
        },
        ..Reading::default()
    })
}

fn asset_data(asset: &v1::Asset) -> Result<AssetData> {
    let of_rope = [
        ("diameter", asset.diameter.is_some()),
        ("lay_length", asset.lay_length.is_some()),
        ("wires", asset.wires.is_some()),
    ];
    let of_belt = [
        ("cords", asset.cords.is_some()),
        ("cord_pitch", asset.cord_pitch.is_some()),
        ("sensor_pitch", asset.sensor_pitch.is_some()),
    ];
    let (kind, foreign) =
        if asset.kind == v1::Kind::Rope { ("rope", of_belt) } else { ("belt", of_rope) };
    for (key, is_given) in foreign {
        ensure!(!is_given, "a {kind} has no {key}");
    }
    ensure!(asset.wires.or(asset.cords) != Some(0), "wires and cords must be above 0");
    Ok(AssetData {
        name: asset.name.clone(),
        loop_length_m: length("loop_length", &asset.loop_length)?,
        lay_length_m: length("lay_length", &asset.lay_length)?,
        wires: asset.wires,
        cords: asset.cords,
        cord_pitch_m: length("cord_pitch", &asset.cord_pitch)?,
        sensor_pitch_m: length("sensor_pitch", &asset.sensor_pitch)?,
    })
}

fn add_asset(asset: &v1::Asset, reading: &mut Reading) -> Result<()> {
    ensure!(asset.lf.is_empty() || reading.channels.is_empty(), "give either channels or lf");
    ensure!(asset.diameter.is_none() || reading.diameter_m.is_none(), "it has diameter twice");
    reading.channels.extend(asset.lf.iter().cloned());
    let mut names =
        Vec::from_iter(reading.channels.iter().chain(&asset.lma).map(|name| name.to_lowercase()));
    names.sort();
    if let Some(twice) = names.windows(2).find(|pair| pair[0] == pair[1]) {
        return Err(invalid!("lf and lma name the channel {:?} twice", twice[0]));
    }
    reading.other_channels.extend(asset.lma.clone());
    reading.diameter_m = reading.diameter_m.or(length("diameter", &asset.diameter)?);
    reading.asset =
        Some(if asset.kind == v1::Kind::Rope { AssetKind::Rope } else { AssetKind::Belt });
    Ok(())
}
