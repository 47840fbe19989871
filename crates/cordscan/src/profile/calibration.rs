//! Format version 1 of a profile's calibration, as it is written. **These types are the format.**

use cordscan_inspect::{self as chain, AreaScale, BreakScale, BreakUnit, Component, Geometry};
use cordscan_inspect::{Joint, Reference, SoundChannel, SteadyWave};
use serde::{Deserialize, Serialize};

use crate::error::{Result, ensure};
use crate::records::rounded;

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Calibration {
    version: u32,
    pub date: String,
    pub source: Vec<String>,
    pub simulated: bool,
    made_for: MadeFor,
    breaks: Option<Breaks>,
    area: Option<Area>,
    sound: Sound,
}

/// What the profile said when it was made.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct MadeFor {
    channels: Vec<String>,
    step_mm: f64,
    lift_off_mm: Option<f64>,
    diameter_mm: Option<f64>,
    wires: Option<u32>,
    cord_pitch_mm: Option<f64>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Breaks {
    residual_percent: f64,
    charge_mm2: f64,
    scatter_percent: f64,
    usual_gap_mm: f64,
    blur_mm: f64,
    stagger_mm: f64,
    pitch_mm: f64,
    lift_off_mm: f64,
    lift_off_spread_mm: f64,
    splice_ends: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    splice_contrast: Option<f64>,
    axes: Vec<Axis>,
    gains: Vec<f64>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Area {
    level: f64,
    per_percent: Option<f64>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Sound {
    scale: u8,
    rough_level: f64,
    readings_per_sample: f64,
    finest_noise: Vec<f64>,
    noise: Vec<f64>,
    waves: Vec<f64>,
    wave: Option<Wave>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Wave {
    period_mm: f64,
    in_phase: bool,
    least_share: f64,
    amplitudes: Vec<f64>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Axis {
    #[serde(alias = "normal")]
    Radial,
    Axial,
    Tangential,
}

impl From<Axis> for Component {
    fn from(axis: Axis) -> Self {
        match axis {
            Axis::Radial => Self::Radial,
            Axis::Axial => Self::Axial,
            Axis::Tangential => Self::Tangential,
        }
    }
}

impl From<Component> for Axis {
    fn from(component: Component) -> Self {
        match component {
            Component::Radial => Self::Radial,
            Component::Axial => Self::Axial,
            Component::Tangential => Self::Tangential,
        }
    }
}

/// To more digits than any of these figures is good for.
fn short(value: f64) -> f64 {
    rounded(value, 4)
}

fn millimetres(metres: f64) -> f64 {
    short(1e3 * metres)
}

fn cord_pitch_m(geometry: Geometry) -> Option<f64> {
    if let Geometry::Belt { cord_pitch_m, .. } = geometry { Some(cord_pitch_m) } else { None }
}

impl Calibration {
    /// Its date and source are left to fill in.
    pub fn of(own: &chain::Calibration, wires: Option<u32>) -> Self {
        let reference = &own.reference;
        let each = |of: &dyn Fn(&SoundChannel) -> f64| {
            reference.channels.iter().map(of).map(short).collect()
        };
        let breaks = |it: &BreakScale| Breaks {
            residual_percent: rounded(100.0 * it.residual, 2),
            charge_mm2: short(1e6 * it.unit.charge),
            scatter_percent: rounded(100.0 * it.unit.scatter, 2),
            usual_gap_mm: millimetres(it.unit.usual_gap),
            blur_mm: millimetres(it.unit.blur),
            stagger_mm: millimetres(it.unit.stagger),
            pitch_mm: millimetres(it.unit.pitch),
            lift_off_mm: millimetres(it.lift_off_m),
            lift_off_spread_mm: millimetres(it.lift_off_spread_m),

            splice_ends: it.splice.map(|it| short(it.ends)),
            splice_contrast: it.splice.map(|it| short(it.contrast)),
            axes: it.components.iter().map(|&it| it.into()).collect(),
            gains: it.gains.iter().copied().map(short).collect(),
        };
        let wave = |it: &SteadyWave| Wave {
            period_mm: millimetres(it.period),
            in_phase: it.in_phase,
            least_share: short(it.least_share),
            amplitudes: it.amplitudes.iter().copied().map(short).collect(),
        };
        Self {
            version: 1,
            date: String::new(),
            source: Vec::new(),
            simulated: false,
            made_for: MadeFor {
                channels: reference.channels.iter().map(|it| it.name.clone()).collect(),
                step_mm: rounded(1e3 * own.step_m, 6),
                lift_off_mm: reference.lift_off_m.map(millimetres),
                diameter_mm: reference.diameter_m.map(millimetres),
                wires,
                cord_pitch_mm: own
                    .breaks
                    .as_ref()
                    .and_then(|it| cord_pitch_m(it.geometry))
                    .map(millimetres),
            },
            breaks: own.breaks.as_ref().map(breaks),
            area: own.area.map(|it| Area {
                level: rounded(it.level, 8),
                per_percent: it.per_percent.map(short),
            }),
            sound: Sound {
                scale: reference.scale,
                rough_level: short(reference.rough_level),
                readings_per_sample: short(reference.readings_per_sample),
                finest_noise: each(&|it| it.noise[0]),
                noise: each(&|it| it.noise[usize::from(reference.scale)]),
                waves: each(&|it| it.waves),
                wave: reference.wave.as_ref().map(wave),
            },
        }
    }

    /// `geometry` and `wires` are what the profile says now.
    pub fn read(&self, geometry: Geometry, wires: Option<u32>) -> Result<chain::Calibration> {
        let Self { made_for, sound, .. } = self;
        ensure!(self.version == 1, "it is for a later version of cordscan");
        let is_belt = matches!(geometry, Geometry::Belt { .. });
        let pitches = made_for.cord_pitch_mm.zip(cord_pitch_m(geometry).map(millimetres));
        ensure!(
            is_belt == made_for.diameter_mm.is_none(),
            "it was made for another kind of asset; calibrate again"
        );
        ensure!(
            made_for.wires.zip(wires).is_none_or(|(a, b)| a == b),
            "it was made for another number of wires; calibrate again"
        );
        ensure!(
            pitches.is_none_or(|(a, b)| a == b),
            "it was made for another cord_pitch; calibrate again"
        );
        for (key, values) in [
            ("finest_noise", &sound.finest_noise),
            ("noise", &sound.noise),
            ("waves", &sound.waves),
        ] {
            ensure!(
                values.len() == made_for.channels.len(),
                "{key} needs one number for each of its channels"
            );
        }
        let channel = |(at, name): (usize, &String)| {
            let mut noise = vec![0.0; usize::from(sound.scale) + 1];
            (noise[0], noise[usize::from(sound.scale)]) = (sound.finest_noise[at], sound.noise[at]);
            SoundChannel { name: name.clone(), noise, waves: sound.waves[at] }
        };
        let wave = |Wave { period_mm, in_phase, least_share, amplitudes }| SteadyWave {
            period: period_mm / 1e3,
            in_phase,
            amplitudes,
            least_share,
        };
        let breaks = |it: Breaks| BreakScale {
            geometry,
            components: it.axes.into_iter().map(Into::into).collect(),
            gains: it.gains,
            lift_off_m: it.lift_off_mm / 1e3,
            lift_off_spread_m: it.lift_off_spread_mm / 1e3,
            unit: BreakUnit {
                charge: it.charge_mm2 / 1e6,
                scatter: it.scatter_percent / 100.0,
                blur: it.blur_mm / 1e3,
                stagger: it.stagger_mm / 1e3,
                pitch: it.pitch_mm / 1e3,
                usual_gap: it.usual_gap_mm / 1e3,
                alike: 0.0,
            },
            residual: it.residual_percent / 100.0,

            splice: it
                .splice_ends
                .map(|ends| Joint { ends, contrast: it.splice_contrast.unwrap_or(1.0) }),
        };
        let calibration = chain::Calibration {
            step_m: made_for.step_mm / 1e3,
            reference: Reference {
                scale: sound.scale,
                channels: made_for.channels.iter().enumerate().map(channel).collect(),
                rough_level: sound.rough_level,
                readings_per_sample: sound.readings_per_sample,
                wave: sound.wave.clone().map(wave),
                classes: Vec::new(),
                splice: None,
                lift_off_m: made_for.lift_off_mm.map(|it| it / 1e3),
                diameter_m: made_for.diameter_mm.map(|it| it / 1e3),
            },
            breaks: self.breaks.clone().map(breaks),
            area: self.area.map(|Area { level, per_percent }| AreaScale { level, per_percent }),
        };
        calibration.check()?;
        Ok(calibration)
    }
}
