//! Defects as magnetic charges, and their field at the sensors. x runs along the belt or rope.
//!
//! This is the dipole model of flux leakage (Zatsepin and Shcherbinin, Defektoskopiya 5, 1966).

use std::borrow::Cow;
use std::ops::Range;

use rand::RngExt;
use rand::rngs::ChaCha8Rng;

use crate::{Error, check, stream};

/// How many lift-offs a defect's field is followed for; it has fallen below 0.1% by then.
const REACH: f64 = 16.0;

/// A belt or rope with its defects, and the sensors around it.
#[derive(Clone, Debug, PartialEq)]
pub struct Asset {
    pub(crate) length_m: f64,
    pub(crate) lift_off_m: f64,
    pub(crate) sensors: Vec<Sensor>,
    pub(crate) defects: Vec<Defect>,
    /// The strand wave's period in metres, if it has one.
    pub(crate) strand_period_m: Option<f64>,
    pub(crate) section: Section,
    /// Damage that is none of the defects and may overlap them, in order.
    pub(crate) damage: Vec<Gap>,
    pub(crate) losses: Vec<(Range<f64>, f64)>,
    pub(crate) effects: Effects,
}

/// Departures from the plain model, in lift-offs. The default is none.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Effects {
    /// The share of a rope's defects that are in inner wires, an eighth to a quarter of its diameter down.
    pub inner: f64,
    /// How far behind a broken end its flux leaves the steel, on average.
    pub spread: f64,
    /// The length and the width of a sensor.
    pub sensor_size: f64,
    /// How far a rope runs off centre, or a belt wanders to either side.
    pub sway: f64,
}

impl Effects {
    /// Some of each. They are guesses, as nothing here has been compared with a measurement.
    pub fn usual() -> Self {
        Self { inner: 0.15, spread: 0.05, sensor_size: 0.25, sway: 0.08 }
    }
}

/// Where an asset's steel is, across it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Section {
    Rope { radius_m: f64 },
    Belt { cords: usize, pitch_m: f64 },
}

/// One defect or splice.
#[derive(Clone, Debug, PartialEq)]
pub struct Defect {
    /// Its true class.
    pub class: String,
    /// From two lift-offs before its first charge to two after its last.
    pub metres: Range<f64>,
    pub(crate) gaps: Vec<Gap>,
}

/// Steel missing along x: a charge where it starts, and the opposite one where it ends.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Gap {
    pub along: Range<f64>,
    pub across: [f64; 2],
    pub charge: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Sensor {
    pub across: [f64; 2],
    /// The unit vector whose component of the field it measures.
    pub direction: [f64; 3],
    /// The amplitude and phase of the strand wave that it sees.
    pub strand: (f64, f64),
}

impl Defect {
    /// Its broken wires or cords; none in a splice or in fatigue.
    pub fn broken(&self) -> usize {
        if ["splice", "fatigue"].contains(&self.class.as_str()) { 0 } else { self.gaps.len() }
    }
}

impl Gap {
    pub fn field(&self, sensor: &Sensor, x: f64) -> f64 {
        let [y, z] = [0, 1].map(|axis| sensor.across[axis] - self.across[axis]);
        let [u, v, w] = sensor.direction;
        let coulomb = |x: f64| {
            let square = x * x + y * y + z * z;
            (x * u + y * v + z * w) / (square * square.sqrt())
        };
        self.charge * (coulomb(x - self.along.start) - coulomb(x - self.along.end))
    }
}

/// The charge with which a gap of this length peaks at 1 in a sensor that faces it from `distance`.
pub(crate) fn unit_charge(length: f64, distance: f64) -> f64 {
    let gap = Gap { along: -length..0.0, across: [0.0; 2], charge: 1.0 };
    let sensor = Sensor { across: [0.0, distance], direction: [0.0, 0.0, 1.0], strand: (0.0, 0.0) };
    let fields = (0..100).map(|step| gap.field(&sensor, distance * f64::from(step) / 100.0).abs());
    1.0 / fields.fold(0.0, f64::max)
}

impl Asset {
    /// Fills the length with defects from `draw`, with clear stretches of about `clear_m` between.
    /// `draw` is given where the defect starts.
    pub(crate) fn populate(
        mut self,
        clear_m: f64,
        seed: u64,
        mut draw: impl FnMut(&mut ChaCha8Rng, f64) -> (String, Vec<Gap>),
    ) -> Result<Self, Error> {
        check("length_m", self.length_m, 0.1, 1e5)?;
        check("lift_off_m", self.lift_off_m, 1e-3, 0.2)?;
        check("clear_m", clear_m, 0.2, 1e6)?;
        let (mut rng, mut reached) = (stream(seed, 0), 0.0);
        loop {
            let start = reached + clear_m * rng.random_range(0.5..1.5);
            let (class, gaps) = draw(&mut rng, start);
            let end = gaps.iter().map(|gap| gap.along.end).fold(start, f64::max);
            if end + 0.25 * clear_m > self.length_m {
                return Ok(self);
            }
            let margin = 2.0 * self.lift_off_m;
            self.defects.push(Defect { class, metres: start - margin..end + margin, gaps });
            reached = end;
        }
    }

    /// The defects, in order along it.
    pub fn defects(&self) -> &[Defect] {
        &self.defects
    }

    /// The number of sensors.
    pub fn channels(&self) -> usize {
        self.sensors.len()
    }

    /// The gaps that may come within `reach` of a place.
    pub(crate) fn gaps_near(&self, x: f64, reach: f64) -> impl Iterator<Item = &Gap> {
        let first = self.defects.partition_point(|defect| defect.metres.end + reach < x);
        let near =
            self.defects[first..].iter().take_while(move |defect| defect.metres.start - reach <= x);
        let damage =
            &self.damage[self.damage.partition_point(|gap| gap.along.start + 2.0 * reach < x)..];
        near.flat_map(|defect| &defect.gaps)
            .chain(damage.iter().take_while(move |gap| gap.along.start - reach <= x))
    }

    /// Adds the field at each sensor, when they are at `x`, to `frame`.
    pub(crate) fn add_field(&self, x: f64, frame: &mut [f64]) {
        let reach = REACH * self.lift_off_m;
        let sensors: Cow<[Sensor]> = match self.effects.sway > 0.0 {
            true => self.sensors.iter().map(|sensor| self.swayed(sensor, x)).collect(),
            false => Cow::Borrowed(&self.sensors),
        };
        for gap in self.gaps_near(x, reach) {
            // Faded out over the last quarter of the reach, so that it ends without a step.
            let fade = (4.0 - 4.0 * (gap.along.start - x).max(x - gap.along.end) / reach).min(1.0);
            if fade > 0.0 {
                frame.iter_mut().zip(&*sensors).for_each(|(value, sensor)| {
                    *value += fade * self.blurred_field(gap, sensor, x)
                });
            }
        }
        if let Some(period) = self.strand_period_m {
            let phase = std::f64::consts::TAU * x / period;
            for (value, Sensor { strand: (amplitude, offset), .. }) in
                frame.iter_mut().zip(&*sensors)
            {
                let (sin, cos) = (phase + offset).sin_cos();
                // With a second harmonic of a fifth.
                *value += amplitude * sin * (1.0 + 0.4 * cos);
            }
        }
    }
}
