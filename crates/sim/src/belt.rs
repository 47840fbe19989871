//! A steel-cord belt under a row of sensors.

use rand::RngExt;
use rand::rngs::ChaCha8Rng;

use crate::asset::{Gap, Section, Sensor, unit_charge};
use crate::{Asset, Effects, Error, check};

/// A belt. Its sensors measure the field normal to it, in units of the peak that one cord with a gap
/// of 20 mm gives in the sensor above it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Belt {
    /// Default: 300 m.
    pub length_m: f64,
    /// The sensors, evenly spread over the width. Default: 12.
    pub sensors: usize,
    /// Default: 0.6 m, which holds 40 cords.
    pub width_m: f64,
    /// From the cords to the sensors. It varies by ±15% from defect to defect. Default: 30 mm.
    pub lift_off_m: f64,
    /// The mean sound length between defects. Default: 3 m, far less than in a real belt.
    pub clear_m: f64,
    /// How common each of [`Belt::CLASSES`] is. Default: 1, 2, 1.
    pub mix: [f64; 3],
}

impl Default for Belt {
    fn default() -> Self {
        Self {
            length_m: 300.0,
            sensors: 12,
            width_m: 0.6,
            lift_off_m: 0.03,
            clear_m: 3.0,
            mix: [1.0, 2.0, 1.0],
        }
    }
}

impl Belt {
    /// The classes of its defects.
    pub const CLASSES: [&str; 3] = ["splice", "broken_cord", "fatigue"];

    /// Places the defects.
    pub fn build(&self, seed: u64) -> Result<Asset, Error> {
        check("sensors", self.sensors as f64, 1.0, 1024.0)?;
        check("width_m", self.width_m, 0.1, 5.0)?;
        self.mix.iter().try_for_each(|&share| check("mix", share, 0.0, 1e6))?;
        let total: f64 = self.mix.iter().sum();
        check("the sum of mix", total, 1e-6, 3e6)?;
        let sensor = |index: usize| Sensor {
            across: [self.width_m * (index as f64 + 0.5) / self.sensors as f64, self.lift_off_m],
            direction: [0.0, 0.0, 1.0],
            strand: (0.0, 0.0),
        };
        let Self { length_m, lift_off_m, .. } = *self;
        let sensors = (0..self.sensors).map(sensor).collect();
        let sound = Asset {
            length_m,
            lift_off_m,
            sensors,
            defects: Vec::new(),
            strand_period_m: None,
            section: Section::Belt { cords: self.cords(), pitch_m: Belt::CORD_PITCH_M },
            damage: Vec::new(),
            losses: Vec::new(),
            effects: Effects::default(),
        };
        sound.populate(self.clear_m, seed, |rng, start| {
            let pick = rng.random_range(0.0..total);
            let class =
                usize::from(pick >= self.mix[0]) + usize::from(pick >= self.mix[0] + self.mix[1]);
            let mut gaps = [Self::splice, Self::broken_cords, Self::fatigue][class](self, rng);
            let height = lift_off_m * rng.random_range(-0.15..0.15);
            let charge = unit_charge(0.02, lift_off_m) * rng.random_range(0.85..1.15);
            let first = gaps.iter().map(|gap| gap.along.start).fold(f64::INFINITY, f64::min);
            for gap in &mut gaps {
                gap.along = gap.along.start - first + start..gap.along.end - first + start;
                (gap.across[1], gap.charge) = (height, gap.charge * charge);
            }
            (Self::CLASSES[class].to_owned(), gaps)
        })
    }

    /// From one cord to the next.
    pub const CORD_PITCH_M: f64 = 0.015;

    /// The cords that its width holds. The first is half a pitch from the edge, as the first sensor is.
    pub fn cords(&self) -> usize {
        (self.width_m / Belt::CORD_PITCH_M) as usize
    }

    /// The cords of both ends lie side by side, and each is cut at one of the steps in turn. The
    /// steps run at a slight bias.
    fn splice(&self, rng: &mut ChaCha8Rng) -> Vec<Gap> {
        let (lines, step) = (rng.random_range(3..=4), rng.random_range(0.35..0.6));
        let (bias, butt) = (rng.random_range(0.0..0.3), rng.random_range(0.02..0.05));
        let cut = |cord: usize| {
            let at = step * (cord % lines) as f64 + bias * cord as f64 * Belt::CORD_PITCH_M;
            gap(cord, at + rng.random_range(-0.005..0.005), butt, 1.0)
        };
        (0..self.cords()).map(cut).collect()
    }

    /// One to three neighbours, parted or nearly so.
    fn broken_cords(&self, rng: &mut ChaCha8Rng) -> Vec<Gap> {
        let count = [1, 1, 1, 2, 2, 3][rng.random_range(0..6)];
        let first = rng.random_range(0..=self.cords() - count);
        let break_in = |cord| {
            gap(
                cord,
                rng.random_range(0.0..0.04),
                rng.random_range(0.01..0.05),
                rng.random_range(0.7..1.0),
            )
        };
        (first..first + count).map(break_in).collect()
    }

    /// Broken filaments scattered along a few neighbours. A short, heavy patch is much like a break.
    fn fatigue(&self, rng: &mut ChaCha8Rng) -> Vec<Gap> {
        let (cords, length) = (rng.random_range(1..=4), rng.random_range(0.06..0.5));
        let first = rng.random_range(0..=self.cords() - cords);
        let count = 4 + (length * rng.random_range(15.0..35.0)) as usize;
        let filaments = |_| {
            let cord = first + rng.random_range(0..cords);
            gap(
                cord,
                rng.random_range(0.0..length),
                rng.random_range(0.008..0.025),
                rng.random_range(0.1..0.45),
            )
        };
        (0..count).map(filaments).collect()
    }
}

/// The share `loss` of a cord's section, missing for `length` from `at`.
fn gap(cord: usize, at: f64, length: f64, loss: f64) -> Gap {
    Gap {
        along: at..at + length,
        across: [(cord as f64 + 0.5) * Belt::CORD_PITCH_M, 0.0],
        charge: loss,
    }
}
