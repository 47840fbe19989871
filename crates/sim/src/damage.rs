//! Damage that a detector of single defects gets wrong: crowded, dense, regular or diffuse.

use std::f64::consts::TAU;
use std::ops::Range;

use rand::RngExt;

use crate::asset::{Gap, Section, unit_charge};
use crate::{Asset, Error, check, stream};

const MAX_BREAKS: f64 = 1e6;

/// Damage to add to an asset. A break is one wire or cord, with a gap like those of its defects.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs, reason = "each variant documents its fields")]
pub enum Damage {
    /// So many neighbours, broken at one place. That may be within a splice.
    Together { at_m: f64, breaks: usize },
    /// The same with a given gap and, in a rope, so far below the surface.
    Sized { at_m: f64, breaks: usize, gap_m: f64, depth_m: f64 },
    /// So many breaks anywhere in a stretch: a cluster if it is short, dense damage if it is long.
    Scattered { metres: Range<f64>, breaks: usize },
    /// A break every `pitch_m` along one line, as a sheave leaves them.
    Regular { metres: Range<f64>, pitch_m: f64 },
    /// Pits, three in each lift-off, that each take up to a third of a wire or cord. They break none.
    Corrosion { metres: Range<f64> },
}

impl Asset {
    /// Adds damage, which has no labels, and returns where each of its breaks is.
    pub fn add_damage(&mut self, damage: &Damage, seed: u64) -> Result<Vec<f64>, Error> {
        let mut rng = stream(seed, 2);
        let (metres, count) = match damage {
            Damage::Together { at_m, breaks } | Damage::Sized { at_m, breaks, .. } => {
                (*at_m..*at_m, *breaks as f64)
            }
            Damage::Scattered { metres, breaks } => (metres.clone(), *breaks as f64),
            Damage::Regular { metres, pitch_m } => {
                (metres.clone(), ((metres.end - metres.start) / pitch_m).ceil())
            }
            Damage::Corrosion { metres } => {
                (metres.clone(), 3.0 * (metres.end - metres.start) / self.lift_off_m)
            }
        };
        check("the damage's start", metres.start, 0.0, self.length_m)?;
        check("the damage's end", metres.end, metres.start, self.length_m)?;
        check("breaks", count, 0.0, MAX_BREAKS)?;
        let (gap_m, depth_m) = if let Damage::Sized { gap_m, depth_m, .. } = *damage {
            (gap_m, depth_m)
        } else {
            (0.0, 0.0)
        };
        check("gap_m", gap_m, 0.0, 8.0 * self.lift_off_m)?;
        check(
            "depth_m",
            depth_m,
            0.0,
            if let Section::Rope { radius_m } = self.section { radius_m } else { 0.0 },
        )?;
        let (gaps, usual_gap, places) = match self.section {
            // A wire is a sixteenth of the diameter thick.
            Section::Rope { .. } => (0.006..0.011, 0.008, (TAU * 8.0) as usize),
            Section::Belt { cords, .. } => (0.01..0.05, 0.02, cords),
        };
        let charge = unit_charge(usual_gap, self.lift_off_m);
        let (first, gap) = (rng.random_range(0..places), rng.random_range(gaps.clone()));
        let mut breaks = Vec::new();
        for index in 0..count as usize {
            let anywhere = metres.start + (metres.end - metres.start) * rng.random::<f64>();
            let (at, place, gap) = match damage {
                Damage::Together { .. } => (anywhere, first + index, gap),
                Damage::Sized { gap_m, .. } => (anywhere, first + index, *gap_m),
                Damage::Regular { pitch_m, .. } => {
                    (metres.start + pitch_m * index as f64, first, gap)
                }
                _ => (anywhere, rng.random_range(0..places), rng.random_range(gaps.clone())),
            };
            let is_pit = matches!(damage, Damage::Corrosion { .. });
            let loss = if is_pit { rng.random_range(0.0..1.0 / 3.0) } else { 1.0 };
            let across = self.section.across(place % places, depth_m);
            self.damage.push(Gap {
                along: at - gap / 2.0..at + gap / 2.0,
                across,
                charge: loss * charge,
            });
            breaks.extend((!is_pit).then_some(at));
        }
        self.damage.sort_by(|a, b| a.along.start.total_cmp(&b.along.start));
        Ok(breaks)
    }

    /// Moves the sensors out to so many times their lift-off, as worn guides do.
    pub fn lift_sensors(&mut self, times: f64) -> Result<(), Error> {
        check("times", times, 0.5, 4.0)?;
        let by = (times - 1.0) * self.lift_off_m;
        // A periodic field falls by e in each period / 2π.
        let fading = self.strand_period_m.map_or(1.0, |period| (-TAU * by / period).exp());
        for sensor in &mut self.sensors {
            let [y, z] = sensor.across;
            sensor.across = match self.section {
                Section::Rope { .. } => [y, z].map(|it| it * (1.0 + by / y.hypot(z))),
                Section::Belt { .. } => [y, z + by],
            };
            sensor.strand.0 *= fading;
        }
        Ok(())
    }
}

impl Section {
    /// Where a wire or a cord is.
    fn across(self, number: usize, depth_m: f64) -> [f64; 2] {
        match self {
            Self::Rope { radius_m } => {
                let (sin, cos) = (number as f64 / 8.0).sin_cos();
                [cos, sin].map(|it| it * (radius_m - depth_m))
            }
            Self::Belt { pitch_m, .. } => [(number as f64 + 0.5) * pitch_m, 0.0],
        }
    }
}
