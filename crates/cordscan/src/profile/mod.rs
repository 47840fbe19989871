//! What an asset and its head are, and how their recordings are read.

mod asset;
mod calibration;
mod starting;
mod v1;

use std::path::Path;

use cordscan_io::{Decimal, Options, folded};
use toml_edit::{DocumentMut, Item, Table};

pub use self::asset::{AssetData, Calibration};
use crate::error::{Result, about, ensure, invalid};
use crate::fingerprint::Fingerprint;
use crate::toml_file::{self, length, parsed};
use crate::{Reading, quantity};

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
    /// Each rope or belt in its recordings; none if it doesn't say.
    pub assets: Vec<AssetData>,
    /// What it says of reading, apart from any asset.
    common: Reading,
    text: String,
    pub(crate) file: Fingerprint,
}

impl Profile {
    /// Reads a profile's file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::from_bytes(&path, &toml_file::read(path.as_ref())?)
    }

    /// From the content of a profile's file. Errors and reports call it `name`.
    pub fn from_bytes(name: impl AsRef<Path>, bytes: &[u8]) -> Result<Self> {
        about(name.as_ref(), || {
            let text = toml_file::text(bytes)?;
            ensure!(!text.trim().is_empty(), "it is empty");
            let written: v1::Written = toml_file::parse(&text)?;
            let common = reading(&written)?;
            let assets = asset::all(&written.asset, &common)?;
            let file = Fingerprint::of(name.as_ref(), bytes)?;
            let reading = asset::reading(&common, &assets);
            Ok(Self { reading, threshold: written.threshold, assets, common, text, file })
        })
    }

    /// The profile of one of its assets alone.
    pub fn only(&self, name: &str) -> Result<Self> {
        let is_it = |asset: &&AssetData| asset.name.as_deref().map(folded) == Some(folded(name));
        let asset = self.assets.iter().find(is_it);
        Ok(self.of(asset.ok_or_else(|| invalid!("{} has no asset {name:?}", self.file.name))?))
    }

    /// Its asset, if it describes one. Several are an error.
    pub fn single(&self) -> Result<Option<&AssetData>> {
        let (name, count) = (&self.file.name, self.assets.len());
        ensure!(
            count <= 1,
            "{name} has {count} ropes, and this takes one at a time; choose it with --asset"
        );
        Ok(self.assets.first())
    }

    pub(crate) fn of(&self, asset: &AssetData) -> Self {
        let assets = vec![asset.clone()];
        Self { reading: asset::reading(&self.common, &assets), assets, ..self.clone() }
    }

    /// Its text with new calibrations for some assets, and all of its comments.
    pub(crate) fn text_with(&self, calibrations: &[(&AssetData, Calibration)]) -> Result<String> {
        let mut document: DocumentMut = self.text.parse().map_err(|cause| invalid!("{cause}"))?;
        let written = document.remove("asset").and_then(|it| it.into_array_of_tables().ok());
        let mut assets = written.ok_or_else(|| invalid!("it has no [[asset]]"))?;
        for (asset, Calibration { date, source, simulated, scales }) in calibrations {
            let mut stored = calibration::Calibration::of(scales, asset.wires);
            (stored.date, stored.source, stored.simulated) =
                (date.clone(), source.clone(), *simulated);
            let own = toml_edit::ser::to_document(&stored).map_err(|cause| invalid!("{cause}"))?;
            let table =
                assets.get_mut(asset.number).ok_or_else(|| invalid!("an asset is missing"))?;
            table.insert("calibration", Item::Table(with_headings(own.into_table())));
        }
        document.insert("asset", Item::ArrayOfTables(assets));
        Ok(document.to_string())
    }
}

/// With each inline table under a heading of its own, which is easier to read.
fn with_headings(table: Table) -> Table {
    let headed = |item: Item| {
        item.into_table().map_or_else(|other| other, |it| Item::Table(with_headings(it)))
    };
    table.into_iter().map(|(key, item)| (key, headed(item))).collect()
}

fn reading(written: &v1::Written) -> Result<Reading> {
    let (sample, big_endian) = parsed("raw", &written.raw, quantity::sample_type)?.unzip();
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
            big_endian: big_endian.unwrap_or_default(),
        },
        ..Reading::default()
    })
}
