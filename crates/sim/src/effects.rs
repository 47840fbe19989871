//! What real steel and sensors do that two point charges under a point sensor don't.

use std::f64::consts::TAU;

use rand::RngExt;

use crate::asset::{Gap, Section, Sensor};
use crate::{Asset, Effects, Error, check, stream};

/// The distance in which a rope's offset goes once round, or a belt wanders there and back.
const SWAY_PERIOD_M: f64 = 17.0;

impl Asset {
    /// The same asset with these effects. `seed` draws the inner wires.
    pub fn with_effects(mut self, effects: Effects, seed: u64) -> Result<Self, Error> {
        let Effects { inner, spread, sensor_size, sway } = effects;
        let all = [
            ("inner", inner),
            ("spread", spread),
            ("sensor_size", sensor_size),
            ("sway", sway / 0.5),
        ];
        all.into_iter().try_for_each(|(name, value)| check(name, value, 0.0, 1.0))?;
        let mut rng = stream(seed, 3);
        if let Section::Rope { .. } = self.section {
            for defect in &mut self.defects {
                let (is_inner, radius) = (rng.random_bool(inner), rng.random_range(0.5..0.75));
                for gap in defect.gaps.iter_mut().filter(|_| is_inner) {
                    gap.across = gap.across.map(|it| it * radius);
                }
            }
        }
        Ok(Self { effects, ..self })
    }

    /// A sensor as the steel at `x` sees it, which has swayed.
    pub(crate) fn swayed(&self, sensor: &Sensor, x: f64) -> Sensor {
        let (sway, [y, z]) = (self.effects.sway * self.lift_off_m, sensor.across);
        let (sin, cos) = (TAU * x / SWAY_PERIOD_M).sin_cos();
        match (self.section, self.strand_period_m) {
            (Section::Rope { .. }, Some(period)) => {
                // A periodic field falls by e in each period / 2π.
                let nearer = sway * (y * cos + z * sin) / y.hypot(z);
                let strand = (sensor.strand.0 * (TAU * nearer / period).exp(), sensor.strand.1);
                Sensor { across: [y - sway * cos, z - sway * sin], strand, ..*sensor }
            }
            // A belt is free to go further than a rope in its guides.
            _ => Sensor { across: [y - 5.0 * sway * sin, z], ..*sensor },
        }
    }

    /// A gap's field, from charges that are spread and over a sensor's face.
    pub(crate) fn blurred_field(&self, gap: &Gap, sensor: &Sensor, x: f64) -> f64 {
        let [spread, size] =
            [self.effects.spread, self.effects.sensor_size].map(|it| it * self.lift_off_m);
        if spread + size == 0.0 {
            return gap.field(sensor, x);
        }
        let [y, z] = sensor.across;
        let sideways = match self.section {
            Section::Rope { .. } => [-z, y].map(|it| it / y.hypot(z)),
            Section::Belt { .. } => [1.0, 0.0],
        };
        // Two points on its diagonal have a square's variance both ways.
        let at_point = |sign: f64| {
            let by = sign * size / 12_f64.sqrt();
            let point = Sensor { across: [y + by * sideways[0], z + by * sideways[1]], ..*sensor };
            // Most of the flux leaves near the end, and a tail of it further back.
            let part = |(share, back): (f64, f64)| {
                let along = gap.along.start - back * spread..gap.along.end + back * spread;
                share * Gap { along, ..*gap }.field(&point, x + by)
            };
            part((0.8, 0.5)) + part((0.2, 3.0))
        };
        at_point(-1.0).midpoint(at_point(1.0))
    }
}
