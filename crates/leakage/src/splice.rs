//! Tells a splice's own cord ends from cuts inside it.
//!
//! The ends lie on steps that run across the belt, and every cord ends as often as any other. So a source
//! that is on no step is a cut, and so is any moment beyond the even share. A tear through most of the cords
//! leaves the shares even, but shows as a step that is too strong or falls short of the belt's width.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::field::{AT, MOMENT, Params, SIDE};
use crate::stats::{median, quantile};
use crate::{Count, Head, Source, Unit};

/// A step has an end in at least every so many cords, and runs at a bias of at most so much.
const STEP_CORDS: f64 = 7.0;
const STEEPEST_BIAS: f64 = 0.5;
/// What the fit leaves of a step lies within so many lift-offs of it.
const STEP_REACH: f64 = 3.0;
/// What reaches across this share of the cords is a step.
const ACROSS: f64 = 0.6;
/// A whole step's ends are spread as over this share of the belt, or more.
const WHOLE_STEP: f64 = 0.87;
/// A line with less than this share of the second strongest is what the fit left of a step, or of a shake.
const GHOST: f64 = 0.2;
/// The sensors can't place an end to the cord, so each is spread over so many lift-offs or sensors.
const SPREAD: f64 = 4.0;
/// The share by which the ends' gaps and the sensors' gains differ across a sound splice.
const SLACK: f64 = 0.05;
/// Ends that are all up to this many times a sound splice's are no cuts.
const STRONGEST_ENDS: f64 = 1.4;
/// The share of the usual gap that a narrow one is.
const NARROW: f64 = 0.4;

/// A belt's cords, as a head's sides have them: the first is at 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cords {
    /// How many there are.
    pub count: usize,
    /// From one to the next.
    pub pitch: f64,
}

/// How a sound splice reads.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Joint {
    /// The charge of most cords' ends, in those of one cut. Of all that their gap allows, it is the nearest
    /// to a sound splice's.
    pub ends: f64,
    /// The moment of the strongest step over that of the weakest.
    pub contrast: f64,
}

impl Default for Joint {
    /// Each cord ends once, and as many end on each step.
    fn default() -> Self {
        Self { ends: 1.0, contrast: 1.0 }
    }
}

/// Where one or more cords end on a splice's step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct End {
    /// Along the belt.
    pub at: f64,
    /// Across it.
    pub side: f64,
    /// Which step it is on.
    pub step: usize,
    /// The charge times the gap.
    pub moment: f64,
    /// The least and the most that most of the splice's gaps may be.
    pub gaps: [f64; 2],
}

impl End {
    /// Past the last sensor, a strong end far out reads as a weak one nearby. So one that was fitted beyond the
    /// belt's `edges` is moved in, and made as weak as gives that sensor the same pulse.
    fn within(&self, [first, last]: [f64; 2], head: &Head) -> Self {
        let side = self.side.clamp(first, last);
        let seen = |side: f64| {
            let aside =
                head.sensors.iter().map(|it| (it.side - side).abs()).fold(f64::MAX, f64::min);
            aside.hypot(head.lift_off).powi(-3)
        };
        Self { side, moment: self.moment * (seen(self.side) / seen(side)).min(1.0), ..*self }
    }
}

/// What a splice's steps hold.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Steps {
    /// The cuts on them: each one's place along the belt, its cords, and its count.
    pub cuts: Vec<(f64, Range<usize>, Count)>,
    /// The cuts that could hide in their unevenness.
    pub hidden: f64,
    /// How they read.
    pub joint: Joint,
    /// The share of the cords that have less than half of the others' ends.
    pub lacking: f64,
}

/// The neighbouring values with the greatest sum, and that sum (Kadane's algorithm).
fn greatest_run(values: impl Iterator<Item = f64>) -> (Range<usize>, f64) {
    let (mut best, mut start, mut sum) = ((0..0, 0.0), 0, 0.0);
    for (at, value) in values.enumerate() {
        (start, sum) = if sum > 0.0 { (start, sum + value) } else { (at, value) };
        if sum > best.1 {
            best = (start..at + 1, sum);
        }
    }
    best
}

/// The steps' [contrast](Joint::contrast), and the moment that a sound splice's steps wouldn't have.
fn surplus(ends: &[End], width: f64, sound_contrast: f64) -> (f64, f64) {
    let mut steps = BTreeMap::<usize, [f64; 3]>::new();
    for end in ends {
        let sums = steps.entry(end.step).or_default();
        (0..3).for_each(|power| sums[power] += end.moment * end.side.powi(power as i32));
    }
    // What is spread evenly over a width has a twelfth of its square as its variance.
    let is_whole = |[moment, first, second]: &[f64; 3]| {
        12.0 * (second / moment - (first / moment).powi(2)) >= (WHOLE_STEP * width).powi(2)
    };
    let mut moments = Vec::from_iter(steps.values().map(|it| it[0]));
    moments.sort_by(|a, b| b.total_cmp(a));
    let least = GHOST * moments.get(1).unwrap_or(&0.0);
    let whole = || steps.values().filter(|it| is_whole(it) && it[0] >= least).map(|it| it[0]);
    let weakest = whole().reduce(f64::min).unwrap_or(0.0);
    let beyond = |step: &[f64; 3]| match (is_whole(step), sound_contrast * weakest) {
        (false, _) => step[0],
        (true, sound) if step[0] > (1.0 + 3.0 * SLACK) * sound => step[0] - weakest,
        _ => 0.0,
    };
    (whole().map(|it| it / weakest).fold(1.0, f64::max), steps.values().map(beyond).sum())
}

/// Faint sources between two steps can join them. Then most of the moment lies far from the straight line that
/// fits it, with a step on either side. Else the second part is empty.
fn parted(line: Vec<usize>, sources: &[Params], lift_off: f64) -> [Vec<usize>; 2] {
    let mean = |of: &dyn Fn(&Params) -> f64| {
        let own = || line.iter().map(|&at| &sources[at]);
        own().map(|it| it[MOMENT] * of(it)).sum::<f64>() / own().map(|it| it[MOMENT]).sum::<f64>()
    };
    let (at, side) = (mean(&|it| it[AT]), mean(&|it| it[SIDE]));
    let bias =
        mean(&|it| (it[AT] - at) * (it[SIDE] - side)) / mean(&|it| (it[SIDE] - side).powi(2));
    let beyond = |it: &Params| it[AT] - at - bias * (it[SIDE] - side);
    let is_two = mean(&|it| beyond(it).abs()) > STEP_REACH * lift_off;
    line.iter().partition::<Vec<usize>, _>(|&&at| !is_two || beyond(&sources[at]) < 0.0).into()
}

impl Cords {
    /// The cords that a source of some count lies on.
    pub fn under(&self, source: &Source, count: f64) -> Range<usize> {
        let wide =
            (source.width() / self.pitch - 0.5).max(count).round().clamp(1.0, self.count as f64);
        let first = (source.side / self.pitch - (wide - 1.0) / 2.0)
            .round()
            .clamp(0.0, self.count as f64 - wide);
        first as usize..(first + wide) as usize
    }

    /// What the ends show beside those of a `sound` splice. `None` without any end.
    pub fn steps(&self, ends: &[End], unit: &Unit, head: &Head, sound: Joint) -> Option<Steps> {
        let [narrowest, widest] = ends.first()?.gaps;
        let (reach, width) = (
            SPREAD * head.lift_off.max(head.pitch()).max(2.0 * self.pitch) / 2.0,
            self.count as f64 * self.pitch,
        );
        // The belt may have wandered.
        let edge = |sign: f64| ends.iter().map(|it| sign * it.side).fold(f64::MIN, f64::max);
        let shift = ((edge(1.0) - edge(-1.0) - width + self.pitch) / 2.0).clamp(-reach, reach);
        let edges = [shift, shift + width - self.pitch];
        let ends = Vec::from_iter(ends.iter().map(|end| end.within(edges, head)));
        // A triangle, mirrored at the belt's edges.
        let share = |end: &End, cord: usize| {
            let (side, own) =
                (end.side - shift + self.pitch / 2.0, (cord as f64 + 0.5) * self.pitch);
            let images = [side, -side, 2.0 * width - side];
            images.map(|it| (1.0 - (it - own).abs() / reach).max(0.0)).iter().sum::<f64>()
                * self.pitch
                / reach
        };
        let moments = Vec::from_iter(
            (0..self.count)
                .map(|cord| ends.iter().map(|it| it.moment * share(it, cord)).sum::<f64>()),
        );
        // Where half of the cords are cut, the middle one is no sound one.
        let weaker = quantile(moments.iter().copied(), 0.25)?;
        let usual = median(moments.iter().copied())?.min((1.0 + 2.0 * SLACK) * weaker);
        let gap = (usual / (sound.ends * unit.charge)).max(narrowest).min(widest);
        let even = usual.min(STRONGEST_ENDS * sound.ends * unit.charge * gap);

        // What the sensors can't resolve is as often too little as too much, but a cut only adds.
        let unevenness = greatest_run(moments.iter().map(|moment| (1.0 - SLACK) * even - moment)).1;
        let mut excess = Vec::from_iter(moments.iter().map(|moment| moment - (1.0 + SLACK) * even));
        let (mut cuts, one_cut) = (Vec::new(), unit.charge * unit.usual_gap);
        let hidden = loop {
            let (cords, more) = greatest_run(excess.iter().copied());
            if more <= 2.0 * unevenness || more <= one_cut {
                break 1.0 + (more - unevenness).max(0.0) / (NARROW * one_cut);
            }
            let density = |end: &&End| end.moment * share(end, cords.start.midpoint(cords.end));
            let densest = ends.iter().max_by(|a, b| density(a).total_cmp(&density(b)))?;
            // Their gap can't be told among the ends, so only their width bounds them.
            let (most, likely) =
                (cords.len() as f64, (more + SLACK * even * cords.len() as f64) / one_cut);
            let estimate = likely.min(most);
            let count = Count {
                estimate,
                low: (NARROW * estimate - 1.0).max(0.0),
                high: (likely / NARROW).min(most),
                most,
            };
            excess[cords.clone()].fill(-even);
            cuts.push((densest.at, cords, count));
        };
        let (contrast, surplus) = surplus(&ends, width, sound.contrast);
        let counted: f64 = cuts.iter().map(|it| it.2.most).sum();
        let hidden = hidden.max((surplus / (NARROW * one_cut)).min(self.count as f64) - counted);
        let lacking = moments.iter().filter(|&&moment| moment <= even / 2.0).count() as f64
            / self.count as f64;
        Some(Steps {
            cuts,
            hidden,
            joint: Joint { ends: usual / (unit.charge * gap), contrast },
            lacking,
        })
    }

    /// For each source, the line of them that it is part of, if that crosses the belt.
    pub(crate) fn on_steps(&self, sources: &[Params], lift_off: f64) -> Vec<Option<usize>> {
        let joins = |a: &Params, b: &Params| {
            let aside = (a[SIDE] - b[SIDE]).abs();
            aside <= STEP_CORDS * self.pitch + lift_off
                && (a[AT] - b[AT]).abs() <= lift_off + STEEPEST_BIAS * aside
        };
        let (mut on_step, mut left) = (vec![None; sources.len()], Vec::from_iter(0..sources.len()));
        while let Some(first) = left.pop() {
            let (mut line, mut done) = (vec![first], 0);
            while let Some(&next) = line.get(done) {
                line.extend(left.extract_if(.., |other| joins(&sources[next], &sources[*other])));
                done += 1;
            }
            let edge = |sign: f64| {
                line.iter().map(|&at| sign * sources[at][SIDE]).fold(f64::MIN, f64::max)
            };
            let crosses = edge(1.0) + edge(-1.0) >= ACROSS * (self.count - 1) as f64 * self.pitch;
            for step in parted(line.clone(), sources, lift_off).iter().filter(|_| crosses) {
                step.iter().for_each(|&at| on_step[at] = Some(step[0]));
            }
        }
        on_step
    }
}
