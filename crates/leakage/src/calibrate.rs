//! How one wire or cord reads, from breaks whose counts are known.

use crate::stats::median;
use crate::{LiftOff, Source, Unit};

/// A charge is never taken to be known better than this share. Wires differ, and so do magnets.
const LEAST_SCATTER: f64 = 0.02;
/// What it is taken to scatter by until many breaks show otherwise, within a factor of two or so.
const USUAL_SCATTER: f64 = 0.04;
/// Sensors and charges are seldom longer than this many lift-offs.
const USUAL_BLUR: f64 = 0.3;

/// So many defects of one source each need no others.
const ENOUGH: usize = 4;

impl Unit {
    /// The likeliest unit, for defects that each have some sources and a known count. `pitch` is from one
    /// wire or cord to the next, if that is known. `None` without any source.
    pub fn from_known(
        defects: &[(&[Source], f64)],
        lift_off: &LiftOff,
        pitch: Option<f64>,
    ) -> Option<Self> {
        let lift = lift_off.mean;
        let mut known = Vec::new();
        // How a count is shared among several sources is a guess, so those serve only if others are few.
        let has_enough = defects.iter().filter(|it| it.0.len() == 1).count() >= ENOUGH;
        for (sources, count) in defects.iter().filter(|it| it.0.len() == 1 || !has_enough) {
            let all: f64 = sources.iter().map(Source::charge).sum();
            known.extend(sources.iter().map(|it| (it, count * it.charge() / all, all / count)));
        }
        let usual = |of: &dyn Fn(&(&Source, f64, f64)) -> f64| median(known.iter().map(of));
        let mut unit = Self {
            charge: usual(&|it| it.2)?,
            scatter: 0.1,
            blur: 0.0,
            stagger: 0.0,
            pitch: pitch.unwrap_or(0.0),
            usual_gap: lift,
            alike: 0.0,
        };
        let score = |unit: &Self| {
            let each = known
                .iter()
                .map(|(source, count, _)| unit.log_likelihood(source, *count, lift_off));
            each.sum::<f64>()
                - (unit.scatter / USUAL_SCATTER).ln().powi(2)
                - (unit.blur.hypot(unit.stagger / 2.0) / (USUAL_BLUR * lift)).powi(2) / 2.0
        };
        let best = |tried: &mut dyn Iterator<Item = Self>| {
            tried.map(|it| (score(&it), it)).max_by(|a, b| a.0.total_cmp(&b.0)).map(|it| it.1)
        };
        // A blur trades against the charge, so each blur gets its own best charge.
        let with_charge = |unit: Self, step: f64| {
            best(
                &mut (-6..=6)
                    .map(|by| Self { charge: unit.charge * (step * f64::from(by)).exp(), ..unit }),
            )
        };
        for step in [0.06, 0.02, 0.01, 0.003] {
            let staggers = (0..=12).map(|it| Self { stagger: 0.12 * lift * f64::from(it), ..unit });
            unit = best(&mut staggers.filter_map(|it| with_charge(it, step)))?;
            let blurs = (0..=16).map(|it| Self { blur: 0.05 * lift * f64::from(it), ..unit });
            unit = best(&mut blurs.filter_map(|it| with_charge(it, step)))?;
            let pitches = (0..=25).map(|it| pitch.unwrap_or(0.02 * lift * f64::from(it)));
            unit = best(&mut pitches.map(|pitch| Self { pitch, ..unit }))?;
            unit = best(
                &mut (0..10).map(|it| Self { scatter: LEAST_SCATTER * 1.4_f64.powi(it), ..unit }),
            )?;
        }
        // The charge's own error is where the score has fallen by a half.
        let fall = |by: f64| score(&unit) - score(&Self { charge: unit.charge * by.exp(), ..unit });
        let error = (1..50).map(|it| 0.01 * f64::from(it)).find(|&by| fall(by) + fall(-by) >= 1.0);
        let usual_gap = usual(&|(source, count, _)| source.moment() / (unit.charge * count))?;
        Some(Self { scatter: unit.scatter.hypot(error.unwrap_or(0.5)), usual_gap, ..unit })
    }
}
