//! What a calibration knows: the scales that turn a signal into wires, cords and metallic area.

use cordscan_core::OutOfRange;
use cordscan_leakage::{self as leakage, Component, Cords, Head, Joint, LiftOff, Section};
use cordscan_signal::detect::{band, white_gain};

use crate::reference::HEIGHT_PER_COEFFICIENT;
use crate::{ClassSize, Error, Layout, Reference, Unit};

/// The class of the smallest defect that a calibration counts.
pub const ONE_BREAK: &str = "one break";

/// The fit may miss so many times what it missed in calibration, and always this share of a rope's break
/// or of a belt's, whose many cords never end in one straight line.
const RESIDUAL_MARGIN: f64 = 1.5;
const LEAST_TOLERANCE: [f64; 2] = [0.05, 0.1];

/// The steel that a head looks at.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "each variant documents its fields")]
pub enum Geometry {
    /// Its sensors are evenly spaced round it.
    Rope { diameter_m: f64 },
    /// Its sensors are `sensor_pitch_m` apart, and the first is `first_sensor_m` across from the first cord.
    Belt { cords: usize, cord_pitch_m: f64, sensor_pitch_m: f64, first_sensor_m: f64 },
}

/// How one head reads a test rope or belt.
#[derive(Clone, Debug, PartialEq)]
pub struct Calibration {
    /// Between the samples that it works on.
    pub step_m: f64,
    /// How a sound stretch reads. It has no classes.
    pub reference: Reference,
    /// How a break reads, if any was known.
    pub breaks: Option<BreakScale>,
    /// How the metallic area reads, if there was such a channel.
    pub area: Option<AreaScale>,
}

/// How broken wires or cords read.
#[derive(Clone, Debug, PartialEq)]
pub struct BreakScale {
    /// The steel.
    pub geometry: Geometry,
    /// What each ring or row of sensors measures. All have as many channels.
    pub components: Vec<Component>,
    /// Each channel's against the others; below 0 if it points the other way.
    pub gains: Vec<f64>,
    /// As the known breaks show it.
    pub lift_off_m: f64,
    /// The deviation of one break's from that.
    pub lift_off_spread_m: f64,
    /// One wire or cord, in metres.
    pub unit: leakage::Unit,
    /// The share of the known breaks' signal that the fit missed, beyond the noise.
    pub residual: f64,
    /// How a sound splice reads; `None` if no splice was known.
    pub splice: Option<Joint>,
}

/// How a channel for the loss of metallic area (LMA) reads.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AreaScale {
    /// On the sound test rope.
    pub level: f64,
    /// What it falls by for each percent that is lost; `None` if no loss was known.
    pub per_percent: Option<f64>,
}

/// No head or steel is outside this range, but a length in the wrong unit is.
pub(crate) fn check_size(name: &'static str, metres: f64) -> Result<(), OutOfRange> {
    OutOfRange::check(name, metres, (2e-4..=0.5).contains(&metres), "from 0.0002 to 0.5 m")
}

fn peak(values: impl Iterator<Item = f64>) -> f64 {
    values.fold(0.0, |most, value| value.abs().max(most))
}

impl Geometry {
    /// A head of so many channels, each with a gain of 1.
    pub(crate) fn head(self, lift_off_m: f64, components: &[Component], channels: usize) -> Head {
        let (section, first) = match self {
            Self::Rope { diameter_m } => (Section::Rope { radius: diameter_m / 2.0 }, 0.0),
            Self::Belt { sensor_pitch_m, first_sensor_m, .. } => {
                (Section::Belt { sensor_pitch: sensor_pitch_m }, first_sensor_m)
            }
        };
        let mut head = Head::new(section, lift_off_m, components, channels / components.len());
        head.sensors.iter_mut().for_each(|sensor| sensor.side += first);
        head
    }

    pub(crate) fn cords(self) -> Option<Cords> {
        let Self::Belt { cords, cord_pitch_m, .. } = self else { return None };
        Some(Cords { count: cords, pitch: cord_pitch_m })
    }

    pub(crate) fn check(self, components: &[Component], channels: usize) -> Result<(), Error> {
        match self {
            Self::Rope { diameter_m } => check_size("diameter", diameter_m)?,
            Self::Belt { cords, cord_pitch_m, sensor_pitch_m, first_sensor_m } => {
                OutOfRange::check_count("cords", cords, 1, 2000)?;
                check_size("cord_pitch", cord_pitch_m)?;
                check_size("sensor_pitch", sensor_pitch_m)?;
                OutOfRange::check(
                    "first_sensor",
                    first_sensor_m,
                    first_sensor_m.abs() < 10.0,
                    "within 10 m",
                )?;
            }
        }
        let rings = components.len();
        let fits = (1..=3).contains(&rings) && channels.is_multiple_of(rings);
        fits.then_some(()).ok_or(Error::Axes { rings, channels })
    }
}

impl BreakScale {
    /// The share of a break's field that the fit may miss.
    pub(crate) fn tolerance(&self) -> f64 {
        (RESIDUAL_MARGIN * self.residual)
            .max(LEAST_TOLERANCE[usize::from(self.geometry.cords().is_some())])
    }

    pub(crate) fn head(&self) -> Head {
        let mut head = self.geometry.head(self.lift_off_m, &self.components, self.gains.len());
        head.sensors.iter_mut().zip(&self.gains).for_each(|(sensor, gain)| sensor.gain = *gain);
        head
    }

    pub(crate) fn lift_off(&self) -> LiftOff {
        LiftOff::expected(self.lift_off_m, self.lift_off_spread_m)
    }
}

impl Calibration {
    /// One outer wire or cord as a class. At its least it has half of the usual gap, and lies where the head
    /// sees it worst. `None` if breaks weren't calibrated.
    pub(crate) fn one_break(&self) -> Option<ClassSize> {
        let (scale, own) = (self.breaks.as_ref()?, self.reference.scale);
        let head = scale.head();
        let read = |side: f64, share: f64| {
            let pulse = head.pulse(
                side,
                scale.unit.charge,
                share * scale.unit.usual_gap,
                self.step_m,
                64 << own,
            );
            // The detector sums three neighbours too, and may do better at the next scale.
            let three = |it: &[Vec<f64>]| {
                Vec::from_iter(
                    (0..it[0].len()).map(|at| (it[0][at] + it[1][at] + it[2][at]) / 3_f64.sqrt()),
                )
            };
            let all = [pulse.windows(3).map(three).collect(), pulse.clone()].concat();
            let at_scale = |at: u8| {
                let peak = peak(all.iter().filter_map(|it| band(it, at)).flatten());
                HEIGHT_PER_COEFFICIENT * peak * white_gain(own.into()) / white_gain(at.into())
            };
            [peak(pulse.into_iter().flatten()), at_scale(own).max(at_scale(own + 1))]
        };
        let between = |share: f64| {
            head.sensors[0].side
                + head.pitch() * ((head.sensors.len() / scale.components.len() / 2) as f64 + share)
        };
        let edges = || {
            scale
                .geometry
                .cords()
                .into_iter()
                .flat_map(|it| [0.0, (it.count - 1) as f64 * it.pitch])
        };
        let lesser = |a: [f64; 2], b: [f64; 2]| [a[0].min(b[0]), a[1].min(b[1])];
        let least = edges().map(|side| read(side, 0.5)).fold(read(between(-0.5), 0.5), lesser);
        // Three in four lie nearer to a sensor than this. No cord may be much worse off.
        let usual = edges()
            .map(|side| read(side, 1.0).map(|it| 2.0 * it))
            .fold(read(between(-0.375), 1.0), lesser);
        Some(ClassSize {
            name: ONE_BREAK.to_owned(),
            least_amplitude: least[0],
            usual_amplitude: usual[0],
            least_signal: least[1],
            usual_signal: usual[1],
            ..ClassSize::default()
        })
    }

    /// Passes if its parts fit together, as they may not in one that was read back.
    pub fn check(&self) -> Result<(), Error> {
        let channels = self.reference.channels.len();
        OutOfRange::check(
            "step",
            self.step_m,
            (1e-6..=0.5).contains(&self.step_m),
            "from 0.000001 to 0.5 m",
        )?;
        OutOfRange::check_positive("rough_level", self.reference.rough_level)?;
        OutOfRange::check_positive("readings_per_sample", self.reference.readings_per_sample)?;
        if let Some(wave) = &self.reference.wave {
            OutOfRange::check_positive("period", wave.period)?;
            OutOfRange::check_not_negative("least_share", wave.least_share)?;
        }
        let holds = |name, holds: bool, must| OutOfRange::check(name, channels as f64, holds, must);
        holds(
            "the number of noise levels",
            channels > 0 && self.reference.is_sound(channels),
            "one for each channel, and none below 0",
        )?;
        if let Some(scale) = &self.breaks {
            scale.geometry.check(&scale.components, channels)?;
            let is_gain = |gain: &f64| (0.01..100.0).contains(&gain.abs());
            holds(
                "the number of gains",
                scale.gains.len() == channels && scale.gains.iter().all(is_gain),
                "one for each channel, from 0.01 to 100",
            )?;
            check_size("lift_off", scale.lift_off_m)?;
            OutOfRange::check_positive("charge", scale.unit.charge)?;
            check_size("usual_gap", scale.unit.usual_gap)?;
            let splice = scale.splice.unwrap_or_default();
            OutOfRange::check_positive("splice_ends", splice.ends)?;
            OutOfRange::check_positive("splice_contrast", splice.contrast)?;
            let leakage::Unit { blur, stagger, pitch, .. } = scale.unit;
            for (name, metres) in [
                ("blur", blur),
                ("stagger", stagger),
                ("pitch", pitch),
                ("lift_off_spread", scale.lift_off_spread_m),
            ] {
                OutOfRange::check(name, metres, (0.0..=0.5).contains(&metres), "from 0 to 0.5 m")?;
            }
            for (name, share) in [("scatter", scale.unit.scatter), ("residual", scale.residual)] {
                OutOfRange::check(name, share, (0.0..=1.0).contains(&share), "from 0% to 100%")?;
            }
        }
        if let Some(AreaScale { level, per_percent }) = self.area {
            let fall = per_percent.unwrap_or(1.0);
            OutOfRange::check("level", level, level.is_finite(), "a number")?;
            OutOfRange::check("per_percent", fall, fall.is_normal(), "a number other than 0")?;
        }
        Ok(())
    }

    /// Passes if it is for such a recording.
    pub(crate) fn check_for(&self, layout: &Layout) -> Result<(), Error> {
        self.check()?;
        match (self.reference.channels.len(), layout.axis.unit()) {
            (expected, _) if expected != layout.channels => {
                Err(Error::CalibratedChannels { expected, found: layout.channels })
            }
            (_, Unit::Metres) => Ok(()),
            _ => Err(Error::CalibrationNeeds("positions; give a spacing or a speed")),
        }
    }
}
