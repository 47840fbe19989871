//! How a recording is read, where its file doesn't say.

use cordscan_inspect::{AssetKind, Axis, Layout, RopeSetup};
use cordscan_io::{Coordinate, Options, Selection};

use crate::error::{Result, ensure, invalid};

/// How a recording is read. The defaults take everything from the file.
#[derive(Clone, Debug, Default)]
pub struct Reading {
    /// The distance between samples.
    pub spacing_m: Option<f64>,
    /// The samples in a second.
    pub rate_hz: Option<f64>,
    /// A steady speed, to turn times into positions.
    pub speed_m_s: Option<f64>,
    /// The column of times; `none` passes over any, and over the gaps that it shows.
    pub time: Option<String>,
    /// The column of positions or encoder counts.
    pub position: Option<String>,
    /// The length of one unit or count of that column.
    pub position_unit_m: Option<f64>,
    /// The sensors' columns, by name or by number from 1, in the order to take them in.
    pub channels: Vec<String>,
    /// The columns that measure metallic area, which are no local-flaw sensors.
    pub area_channels: Vec<String>,
    /// What is inspected.
    pub asset: Option<AssetKind>,
    /// A rope's diameter.
    pub diameter_m: Option<f64>,
    /// From the steel to the sensors.
    pub lift_off_m: Option<f64>,
    /// How the file is stored.
    pub format: Options,
}

impl Reading {
    /// Takes what these settings leave open from `other`, as flags do from a profile. An axis that is
    /// given here replaces all of the other's.
    pub fn or(self, other: &Self) -> Self {
        let other = other.clone();
        let sets_axis = self.spacing_m.or(self.rate_hz).is_some()
            || self.has_clock()
            || self.position.is_some();
        let by_time = self.rate_hz.is_some() || self.has_clock();
        let axis = match sets_axis {
            true => Self { speed_m_s: other.speed_m_s.filter(|_| by_time), ..Self::default() },
            false if self.speed_m_s.or(self.position_unit_m).is_some() => {
                Self { spacing_m: None, ..other.clone() }
            }
            false => other.clone(),
        };
        Self {
            spacing_m: self.spacing_m.or(axis.spacing_m),
            rate_hz: self.rate_hz.or(axis.rate_hz),
            speed_m_s: self.speed_m_s.or(axis.speed_m_s),
            time: self.time.or(axis.time),
            position_unit_m: self
                .position_unit_m
                .or(self.position.as_ref().map_or(axis.position_unit_m, |_| other.position_unit_m)),
            position: self.position.or(axis.position),
            channels: if self.channels.is_empty() { other.channels } else { self.channels },
            area_channels: if self.area_channels.is_empty() {
                other.area_channels
            } else {
                self.area_channels
            },
            asset: self.asset.or(other.asset),
            diameter_m: self.diameter_m.or(other.diameter_m),
            lift_off_m: self.lift_off_m.or(other.lift_off_m),
            format: Options {
                encoding: self.format.encoding.or(other.format.encoding),
                separator: self.format.separator.or(other.format.separator),
                decimal: self.format.decimal.or(other.format.decimal),
                part: self.format.part.or(other.format.part),
                raw: self.format.raw.or(other.format.raw),
                big_endian: self
                    .format
                    .raw
                    .map_or(other.format.big_endian, |_| self.format.big_endian),
            },
        }
    }

    fn has_clock(&self) -> bool {
        self.time.as_ref().is_some_and(|name| name != Selection::NO_TIME)
    }

    /// With all that was found out of a file.
    pub(super) fn settled_by(&self, file: &cordscan_io::Recording) -> Self {
        let (found, Selection { mut channels, time, position, position_unit_m, .. }) = file.found();
        channels.truncate(channels.len() - self.area_channels.len());
        let format =
            Options { separator: found.separator, decimal: found.decimal, ..self.format.clone() };
        Self {
            channels,
            time: time.or(self.time.clone()),
            position,
            position_unit_m,
            format,
            ..self.clone()
        }
    }

    pub(super) fn layout(&self, channels: usize, axis: Axis) -> Layout {
        let rope = self
            .diameter_m
            .zip(self.lift_off_m)
            .map(|(diameter_m, lift_off_m)| RopeSetup { diameter_m, lift_off_m });
        let asset = self.asset.or(self.diameter_m.map(|_| AssetKind::Rope));
        Layout { channels, axis, rope, asset, lift_off_m: self.lift_off_m }
    }

    /// Refuses settings that contradict each other, as one of them would be ignored.
    pub(super) fn selection(&self) -> Result<Selection> {
        let by_position = self.position.is_some() || self.position_unit_m.is_some();
        let axes =
            [self.spacing_m.is_some(), self.rate_hz.is_some(), self.has_clock(), by_position];
        ensure!(
            axes.into_iter().filter(|&given| given).count() <= 1,
            "give only one of --spacing, --rate, --time and --position"
        );
        ensure!(self.spacing_m.and(self.speed_m_s).is_none(), "--spacing needs no --speed");
        let given = [self.spacing_m, self.rate_hz, self.speed_m_s, self.position_unit_m];
        ensure!(
            given.into_iter().flatten().all(|value| value > 0.0 && value.is_finite()),
            "a spacing, a rate, a speed and a position's unit must be above 0"
        );
        ensure!(
            self.asset != Some(AssetKind::Belt) || self.diameter_m.is_none(),
            "a belt has no diameter"
        );
        Ok(Selection {
            channels: self.channels.clone(),
            extra_channels: self.area_channels.clone(),
            time: self.time.clone(),
            position: self.position.clone(),
            position_unit_m: self.position_unit_m,
            no_axis: self.spacing_m.or(self.rate_hz).is_some(),
        })
    }

    pub(super) fn axis(&self, file: &cordscan_io::Recording) -> Result<Axis> {
        let interval = self.rate_hz.map(f64::recip).or(file.interval_s());
        let is_open = self.rate_hz.or(self.speed_m_s).is_none() && file.coordinate().is_none();
        let spacing = self.spacing_m.or(file.spacing_m().filter(|_| is_open));
        Ok(match (spacing, file.coordinate(), interval, self.speed_m_s) {
            (Some(spacing), ..) => Axis::Spacing(spacing),
            (_, Some(Coordinate::Metres), _, Some(_)) => {
                return Err(invalid!(
                    "it has positions already; leave out --speed, or name a column with --time"
                ));
            }
            (_, Some(Coordinate::Metres), ..) | (_, Some(Coordinate::Seconds), _, Some(_)) => {
                Axis::Positions
            }
            (_, Some(Coordinate::Seconds), ..) => Axis::Times,
            (_, None, Some(interval), Some(speed)) => Axis::Spacing(interval * speed),
            (_, None, Some(interval), None) => Axis::Interval(interval),
            (_, None, None, Some(_)) => {
                return Err(invalid!("--speed needs --rate, as the file has no times"));
            }
            (_, None, None, None) => Axis::Samples,
        })
    }

    /// The axis in words, if the file's own notes don't give it.
    pub(super) fn describe(&self, axis: Axis) -> Option<String> {
        match axis {
            Axis::Samples => {
                Some("no axis, so places are sample numbers (--spacing gives metres)".to_owned())
            }
            Axis::Interval(seconds) => {
                Some(format!("{} Hz (--speed gives metres)", seconds.recip() as f32))
            }
            Axis::Spacing(metres) => Some(format!("{} mm a sample", (1e3 * metres) as f32)),
            Axis::Times | Axis::Positions => self.speed_m_s.map(|speed| format!("at {speed} m/s")),
        }
    }
}
