//! From an event's fitted sources to its broken wires or cords.

use std::collections::BTreeSet;
use std::f64::consts::TAU;
use std::ops::Range;

use cordscan_leakage::{Cords, Count, End, Fit, LiftOff, Source, Unit};
use serde::Serialize;

use crate::BreakScale;

/// A strand wave within this share of the calibration's is the same.
const SAME_WAVE: f64 = 0.07;
/// A head's gain seldom rises by this factor between calibrations.
const GAIN_DRIFT: f64 = 1.4;
/// A fit that misses this share of an event, and more than a whole break, doesn't bound it.
const POOR_FIT: f64 = 0.35;
/// So many sources in one finding are a crowd, which may hold one more for every so many.
const CROWD: usize = 4;
const AS_ONE_MORE: usize = 3;
/// A sound splice's cord ends are within this factor of the calibration's, in all but this share of the cords.
const SAME_ENDS: f64 = 1.4;
const LACKING_ENDS: f64 = 0.1;

/// What a calibration measures of a finding.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Measurement {
    /// All of its broken wires or cords, in whole numbers. A splice's own cord ends aren't among them.
    pub broken: Count,
    /// Each place at which some are broken, in order.
    pub breaks: Vec<Broken>,
    /// How many more there may be anywhere in it, for what the fit left unexplained or a splice may hide.
    pub besides: f64,
    /// The share of its signal that the fit missed, beyond the noise.
    pub misfit: f64,
    /// For a splice with steps across the whole belt: its cord ends' charge, in those of one cut.
    pub splice_ends: Option<f64>,
    #[serde(skip)]
    pub(crate) sources: Vec<Source>,
    #[serde(skip)]
    ends: Vec<End>,
    /// What the fit missed, in breaks that show least.
    #[serde(skip)]
    unexplained: f64,
    #[serde(skip)]
    crowded: bool,
    #[serde(skip)]
    pub(crate) sensitivity: Sensitivity,
}

/// Wires or cords that broke together.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Broken {
    /// The middle of the gap.
    pub at_m: f64,
    /// How many. The estimates are whole numbers that add up to the finding's.
    pub count: Count,
    /// On a belt, their middle's distance from the first cord.
    pub across_m: Option<f64>,
    /// On a belt, which they are, from 0.
    pub cords: Option<Range<usize>>,
}

/// What the signal around an event shows of the head's sensitivity, against the calibration's.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Sensitivity {
    /// The strand wave's period, and its change.
    pub wave: Option<(f64, f64)>,
    /// The least that the whole may have fallen to.
    pub least: f64,
}

impl Sensitivity {
    /// The lift-off that some breaks show. If the strand wave is far too high for that, they are all in inner
    /// wires, and the wave gives the lift-off.
    pub(crate) fn lift_off(&self, scale: &BreakScale, sources: &[&Source]) -> LiftOff {
        let usual = scale.lift_off();
        let seen = usual.after(sources.iter().copied());
        let Some((period, change)) = self.wave else { return seen };
        let fading_m = period / TAU;
        let mean = usual.mean - fading_m * change.ln().min(0.0);
        if seen.mean < mean + fading_m * GAIN_DRIFT.ln() {
            return seen;
        }
        LiftOff { mean, error: fading_m * SAME_WAVE / 2.0, ..usual }.after(sources.iter().copied())
    }

    /// The one whose strand wave is in the middle.
    pub(crate) fn usual(all: impl Iterator<Item = Self>) -> Option<Self> {
        let (mut all, change) = (Vec::from_iter(all), |it: &Self| it.wave.map_or(1.0, |it| it.1));
        all.sort_by(|a, b| change(a).total_cmp(&change(b)));
        all.get(all.len() / 2).copied()
    }

    /// One wire or cord as it most likely reads now, and at its weakest. A strand wave falls by e in each
    /// period / 2π of lift-off, and the fit has allowed for the lift-off already.
    fn units(&self, scale: &BreakScale, lift_off: &LiftOff, magnet: f64) -> [Unit; 2] {
        let (fading, change) = self.wave.map_or((1.0, 1.0), |(period, change)| {
            ((-TAU * (lift_off.mean - scale.lift_off_m) / period).exp(), change)
        });
        let likely = 1_f64.clamp(change.min(change / fading), change.max(change / fading));
        let likely = if likely.ln().abs() < SAME_WAVE { 1.0 } else { likely };
        let likely = if magnet < SAME_ENDS.sqrt().recip() { likely * magnet } else { likely };
        let least = magnet * self.least / fading.min(1.0);
        let weakest = likely.min(if least.ln() > -SAME_WAVE { 1.0 } else { least });
        let scatter = scale.unit.scatter.hypot(likely.ln() / 3.0);
        [likely, weakest].map(|gain| Unit {
            charge: scale.unit.charge * gain.max(0.05),
            scatter,
            ..scale.unit
        })
    }
}

impl Measurement {
    /// The names of its [features](Self::features).
    pub const FEATURES: [&str; 7] = [
        "fit_log_charge",
        "fit_log_moment",
        "fit_log_gap",
        "fit_width",
        "fit_distance",
        "fit_sources",
        "fit_misfit",
    ];

    /// What the fit measured, for a classifier: its sources' charge and moment in all, their mean gap, their
    /// width and mean distance, their number, and the misfit. Lengths are in metres. `None` without a source.
    pub fn features(&self) -> Option<[f64; 7]> {
        let sum = |of: &dyn Fn(&Source) -> f64| self.sources.iter().map(of).sum::<f64>();
        let charge = sum(&Source::charge);
        let (moment, sources) = (sum(&Source::moment), self.sources.len() as f64);
        let (width, distance) =
            (sum(&Source::width), sum(&|it| it.moment() * it.distance()) / moment);
        (sources > 0.0).then(|| {
            [
                charge.ln(),
                moment.ln(),
                (moment / charge).ln(),
                width,
                distance,
                sources,
                self.misfit,
            ]
        })
    }

    /// It has yet to be counted.
    pub(crate) fn new(fit: Fit, unexplained: f64, sensitivity: Sensitivity) -> Self {
        let Fit { sources, ends, misfit, crowded, .. } = fit;
        let (broken, breaks, besides) = Default::default();
        Self {
            broken,
            breaks,
            besides,
            misfit,
            splice_ends: None,
            sources,
            ends,
            unexplained,
            crowded,
            sensitivity,
        }
    }

    /// Whether the fit explains enough of it for its range to hold.
    pub(crate) fn is_bounded(&self) -> bool {
        !self.crowded && (self.misfit < POOR_FIT || self.unexplained < 1.0)
    }

    /// Whether it is a splice whose cords end as the calibration's do.
    pub(crate) fn is_sound_splice(&self, scale: &BreakScale) -> bool {
        let share = |ends: f64| ends / scale.splice.unwrap_or_default().ends;
        self.splice_ends.is_some_and(|ends| (SAME_ENDS.recip()..SAME_ENDS).contains(&share(ends)))
    }

    /// Takes in a later pass over the same breaks. Returns whether that showed the same sources.
    pub(crate) fn combine(&mut self, later: &Self) -> bool {
        let is_one = [&*self, later].iter().all(|it| it.sources.len() == 1 && it.ends.is_empty());
        if is_one {
            self.sources[0].combine(&later.sources[0]);
            self.unexplained = self.unexplained.max(later.unexplained);
        }
        is_one
    }

    /// `magnet` is the field's strength against the calibration's, as a belt's splices show it.
    pub(crate) fn count(&mut self, scale: &BreakScale, lift_off: &LiftOff, magnet: f64) {
        let ([likely, weakest], cords) =
            (self.sensitivity.units(scale, lift_off, magnet), scale.geometry.cords());
        let count = |source: &Source| {
            let own = likely.count(source, lift_off);
            let weak = if weakest == likely { own } else { weakest.count(source, lift_off) };
            Count { high: own.high.max(weak.high), most: own.most.max(weak.most), ..own }
        };
        let placed = |source: &Source| {
            let count = count(source);
            let under = cords.map(|cords| cords.under(source, count.estimate));
            Broken { at_m: source.at, count, across_m: cords.and(Some(source.side)), cords: under }
        };
        self.breaks = self.sources.iter().map(placed).collect();
        let is_poor =
            self.sources.len() + self.ends.len() == 0 || self.misfit > 3.0 * scale.tolerance();
        self.besides = if is_poor { self.unexplained.ceil() } else { 0.0 };
        // Among many, two may read as one, or one as two.
        let is_crowd = self.sources.len() >= CROWD;
        self.besides += if is_crowd { (self.sources.len() / AS_ONE_MORE) as f64 } else { 0.0 };
        let ends = cords.filter(|_| !self.ends.is_empty()).and_then(|it| self.add_steps(it, scale));
        self.splice_ends = ends;
        // A cord that is damaged in several places is still one cord. Each may be placed one off.
        let distinct =
            BTreeSet::from_iter(self.breaks.iter().filter_map(|it| it.cords.clone()).flatten())
                .len()
                + 1;
        let share = distinct as f64 / self.breaks.iter().map(|it| it.count.estimate).sum::<f64>();
        for Broken { count, .. } in
            self.breaks.iter_mut().filter(|_| cords.is_some() && share < 1.0)
        {
            (count.estimate, count.low) = (share * count.estimate, share * count.low);
        }
        let besides = Count { high: self.besides, most: self.besides, ..Count::default() };
        self.broken = Count::total(self.breaks.iter().map(|it| it.count).chain([besides]));
        self.broken.low = if self.is_bounded() {
            self.broken.low.min(self.broken.estimate - f64::from(is_crowd)).max(0.0)
        } else {
            0.0
        };
        let mut sum: f64 = 0.0;
        for Broken { count, .. } in &mut self.breaks {
            let before = sum.round();
            sum += count.estimate;
            count.estimate = sum.round() - before;
        }
    }

    /// Adds the cuts on a splice's steps, if it has steps across the whole belt.
    fn add_steps(&mut self, cords: Cords, scale: &BreakScale) -> Option<f64> {
        let steps = cords
            .steps(&self.ends, &scale.unit, &scale.head(), scale.splice.unwrap_or_default())
            .filter(|it| it.lacking <= LACKING_ENDS)?;
        let cut = |(at_m, under, count): (f64, Range<usize>, Count)| {
            let across_m = (under.start + under.end - 1) as f64 / 2.0 * cords.pitch;
            Broken { at_m, count, across_m: Some(across_m), cords: Some(under) }
        };
        self.breaks.extend(steps.cuts.into_iter().map(cut));
        self.breaks.sort_by(|a, b| a.at_m.total_cmp(&b.at_m));
        self.besides += steps.hidden.round();
        Some(steps.joint.ends)
    }

    /// Whether the fit finds no break in it, and too little else to matter.
    pub(crate) fn is_empty(&self) -> bool {
        self.sources.is_empty() && self.ends.is_empty() && self.unexplained < 0.5
    }

    /// On a belt, the mean distance of its broken cords from the first cord.
    pub fn across_m(&self) -> Option<f64> {
        let weighted =
            || self.breaks.iter().filter_map(|it| Some((it.across_m?, it.count.estimate + 0.1)));
        let all: f64 = weighted().map(|it| it.1).sum();
        (all > 0.0).then(|| weighted().map(|(across, count)| across * count).sum::<f64>() / all)
    }
}
