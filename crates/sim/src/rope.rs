//! A wire rope inside a ring of three-axis sensors.

use std::f64::consts::TAU;

use rand::RngExt;

use crate::asset::{Gap, Section, Sensor, unit_charge};
use crate::{Asset, Effects, Error, check};

const POSITIONS: u8 = 8;
const STRANDS: f64 = 6.0;

/// A six-strand rope. Channels 1 to 8 are axial, 9 to 16 radial and 17 to 24 tangential, in units of
/// the radial peak that one outer wire with a gap of 8 mm gives in the sensor above it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rope {
    /// Default: 150 m.
    pub length_m: f64,
    /// Default: 30 mm.
    pub diameter_m: f64,
    /// From the surface to the sensors. It varies by ±10% from break to break. Default: 10 mm.
    pub lift_off_m: f64,
    /// The length in which a strand winds once around. Default: 0.195 m.
    pub lay_length_m: f64,
    /// The strand wave's amplitude. Default: 0.25.
    pub strand_wave: f64,
    /// The mean sound length between breaks. Default: 1.2 m, far less than in a rope in service.
    pub clear_m: f64,
    /// The most wires broken in one place; each count is as common, and a class. Default: 4.
    pub max_wires: usize,
}

impl Default for Rope {
    fn default() -> Self {
        Self {
            length_m: 150.0,
            diameter_m: 0.03,
            lift_off_m: 0.01,
            lay_length_m: 0.195,
            strand_wave: 0.25,
            clear_m: 1.2,
            max_wires: 4,
        }
    }
}

impl Rope {
    /// Places the breaks. Their classes are `1_wire`, `2_wires` and so on.
    pub fn build(&self, seed: u64) -> Result<Asset, Error> {
        check("diameter_m", self.diameter_m, 2e-3, 0.2)?;
        check("lay_length_m", self.lay_length_m, 0.01, 5.0)?;
        check("strand_wave", self.strand_wave, 0.0, 100.0)?;
        check("max_wires", self.max_wires as f64, 1.0, 100.0)?;
        let Self { length_m, lift_off_m, .. } = *self;
        let strand_period_m = Some(self.lay_length_m / STRANDS);
        let sound = Asset {
            length_m,
            lift_off_m,
            sensors: self.sensors(),
            defects: Vec::new(),
            strand_period_m,
            section: Section::Rope { radius_m: self.diameter_m / 2.0 },
            damage: Vec::new(),
            losses: Vec::new(),
            effects: Effects::default(),
        };
        sound.populate(self.clear_m, seed, |rng, start| {
            let (wires, angle) = (rng.random_range(1..=self.max_wires), rng.random_range(0.0..TAU));
            let radius = self.diameter_m / 2.0 + lift_off_m * rng.random_range(-0.1..0.1);
            let (length, charge) = (rng.random_range(0.006..0.011), unit_charge(0.008, lift_off_m));
            // Neighbouring wires, a sixteenth of the diameter thick.
            let wire = |index: usize| {
                let (at, (sin, cos)) =
                    (start + rng.random_range(0.0..0.002), (angle + index as f64 / 8.0).sin_cos());
                let along = at..at + length * rng.random_range(0.9..1.1);
                Gap { along, across: [radius * cos, radius * sin], charge }
            };
            (
                format!("{wires}_wire{}", if wires > 1 { "s" } else { "" }),
                (0..wires).map(wire).collect(),
            )
        })
    }

    fn sensors(&self) -> Vec<Sensor> {
        let radius = self.diameter_m / 2.0 + self.lift_off_m;
        let sensor = |axis: usize, position: u8| {
            let angle = TAU * f64::from(position) / f64::from(POSITIONS);
            let (sin, cos) = angle.sin_cos();
            Sensor {
                across: [radius * cos, radius * sin],
                direction: [[1.0, 0.0, 0.0], [0.0, cos, sin], [0.0, -sin, cos]][axis],
                strand: (
                    self.strand_wave * [0.7, 1.0, 0.5][axis],
                    STRANDS * angle + [0.0, TAU / 4.0, 0.0][axis],
                ),
            }
        };
        (0..3).flat_map(|axis| (0..POSITIONS).map(move |position| sensor(axis, position))).collect()
    }
}
