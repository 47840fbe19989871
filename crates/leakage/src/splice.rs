//! Tells a splice's own cord ends from cuts inside it.
//!
//! The ends lie on steps that run across the belt, and every cord ends as often as any other. So a source
//! that is on no step is a cut, and so is any moment beyond the even share. A tear through most of the cords
//! leaves the shares even, but shows as a step that is too strong or falls short of the belt's width.
//!
//! Ends lie too close together for the fit to place each, and it can trade a strong one between two sensors for a
//! weak one under either. What they give each sensor in all is what was measured, so the shares are taken there.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::stats::{median, quantile};
use crate::{Count, Head, Source, Unit};

/// A whole step's ends are spread as over this share of the belt, or more.
const WHOLE_STEP: f64 = 0.87;
/// A line with less than this share of the second strongest is what the fit left of a step, or of a shake.
const GHOST: f64 = 0.2;
/// A belt may have wandered by so many lift-offs. Its place is tried in so many steps each way.
const WANDER: (f64, i32) = (2.0, 16);
/// The share by which a sensor's sum over a sound splice may be off: twice what its gain is known to, at
/// calibration and now.
const SLACK: f64 = 0.03;
/// The same for the middle sensor over the weaker ones, and for one step over another, which the lift-off's
/// shaking changes too.
const UNEVEN_SENSORS: f64 = 1.1;
const UNEVEN_STEPS: f64 = 1.15;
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

/// How strongly a row of sensors reads each place across a belt.
struct Row {
    /// Each sensor's, in order.
    sides: Vec<f64>,
    lift_off: f64,
    /// What makes one cord's shares add up to 1, on average.
    scale: f64,
}

impl Row {
    fn new(head: &Head, cords: &Cords) -> Self {
        let mut sides = Vec::from_iter(head.sensors.iter().map(|it| it.side));
        sides.sort_by(f64::total_cmp);
        sides.dedup();
        let row = Self { sides, lift_off: head.lift_off, scale: 1.0 };
        Self { scale: cords.count as f64 / row.of_cords(cords, 0.0).iter().sum::<f64>(), ..row }
    }

    /// A gap's pulse falls with the cube of its distance.
    fn share(&self, sensor: f64, side: f64) -> f64 {
        let square = 1.0 + ((sensor - side) / self.lift_off).powi(2);
        self.scale / (square * square.sqrt())
    }

    /// What each sensor reads of some sources, given as their sides and moments.
    fn read(&self, sources: impl Iterator<Item = (f64, f64)> + Clone) -> Vec<f64> {
        let read = |&own: &f64| sources.clone().map(|(side, it)| it * self.share(own, side)).sum();
        self.sides.iter().map(read).collect()
    }

    /// The cords that each sensor reads, if the first is at `shift`.
    fn of_cords(&self, cords: &Cords, shift: f64) -> Vec<f64> {
        self.read((0..cords.count).map(|cord| (shift + cord as f64 * cords.pitch, 1.0)))
    }
}

/// What the sensors read of a splice, beside what they would if every cord ended alike.
struct Shares<'a> {
    read: &'a [f64],
    /// Where the first cord is.
    shift: f64,
    /// The cords that each sensor reads.
    cords: Vec<f64>,
}

impl Shares<'_> {
    /// The moment for each cord, under each sensor that is over the belt.
    fn moments(&self) -> impl Iterator<Item = f64> {
        let least = self.cords.iter().copied().fold(0.0, f64::max) / 2.0;
        self.read.iter().zip(&self.cords).filter(move |it| *it.1 >= least).map(|it| it.0 / it.1)
    }

    /// A sound cord's. Where half of the cords are cut, the middle one is no sound one.
    fn usual(&self) -> f64 {
        let weaker = quantile(self.moments(), 0.25).unwrap_or(0.0);
        median(self.moments()).unwrap_or(0.0).min(UNEVEN_SENSORS * weaker)
    }

    /// What each sensor reads beyond some moment for each cord.
    fn beyond(&self, moment: f64) -> impl Iterator<Item = f64> {
        self.read.iter().zip(&self.cords).map(move |(read, cords)| read - moment * cords)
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
fn surplus(ends: &[End], row: &Row, width: f64, sound_contrast: f64) -> (f64, f64) {
    let mut steps = BTreeMap::<usize, [f64; 3]>::new();
    for end in ends {
        let sums = steps.entry(end.step).or_default();
        let moment: f64 = row.read([(end.side, end.moment)].into_iter()).iter().sum();
        (0..3).for_each(|power| sums[power] += moment * end.side.powi(power as i32));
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
        (true, sound) if step[0] > UNEVEN_STEPS * sound => step[0] - weakest,
        _ => 0.0,
    };
    (whole().map(|it| it / weakest).fold(1.0, f64::max), steps.values().map(beyond).sum())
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

    /// Those between two sides, or else the nearest.
    fn within(&self, sides: Range<f64>) -> Range<usize> {
        let [first, end] = [sides.start, sides.end].map(|it| (it / self.pitch).ceil() as usize);
        let first = first.min(self.count - 1);
        first..end.clamp(first + 1, self.count)
    }

    /// What the ends show beside those of a `sound` splice. `None` without any end.
    pub fn steps(&self, ends: &[End], unit: &Unit, head: &Head, sound: Joint) -> Option<Steps> {
        let [narrowest, widest] = ends.first()?.gaps;
        let (row, width) = (Row::new(head, self), self.count as f64 * self.pitch);
        let read = row.read(ends.iter().map(|it| (it.side, it.moment)));
        let wandered = |steps: i32| {
            let shift = WANDER.0 * head.lift_off * f64::from(steps) / f64::from(WANDER.1);
            let shares = Shares { read: &read, shift, cords: row.of_cords(self, shift) };
            (shares.beyond(shares.usual()).map(f64::abs).sum::<f64>(), shares)
        };
        let shares = (-WANDER.1..=WANDER.1).map(wandered).min_by(|a, b| a.0.total_cmp(&b.0))?.1;
        let usual = shares.usual();
        let gap = (usual / (sound.ends * unit.charge)).max(narrowest).min(widest);
        let even = usual.min(STRONGEST_ENDS * sound.ends * unit.charge * gap);

        // The fit's errors are as often too little as too much, but a cut only adds.
        let unevenness = greatest_run(shares.beyond((1.0 - SLACK) * even).map(|it| -it)).1;
        let mut excess = Vec::from_iter(shares.beyond((1.0 + SLACK) * even));
        let (mut cuts, one_cut) = (Vec::new(), unit.charge * unit.usual_gap);
        let hidden = loop {
            let (sensors, more) = greatest_run(excess.iter().copied());
            if more <= 2.0 * unevenness || more <= one_cut {
                break 1.0 + more / (NARROW * one_cut);
            }
            let [first, last] = [sensors.start, sensors.end - 1].map(|at| row.sides[at]);
            let density = |end: &&End| end.moment * row.share(first.midpoint(last), end.side);
            let densest = ends.iter().max_by(|a, b| density(a).total_cmp(&density(b)))?;
            let reach = head.pitch().max(self.pitch) / 2.0;
            let cords = self.within(first - reach - shares.shift..last + reach - shares.shift);
            // Their gap can't be told among the ends, so only their width bounds them.
            let slack = SLACK * even * shares.cords[sensors.clone()].iter().sum::<f64>();
            let (most, likely) = (cords.len() as f64, (more + slack) / one_cut);
            let estimate = likely.min(most);
            let count = Count {
                estimate,
                low: (NARROW * estimate - 1.0).max(0.0),
                high: (likely / NARROW).min(most),
                most,
            };
            excess[sensors].fill(f64::NEG_INFINITY);
            cuts.push((densest.at, cords, count));
        };
        let (contrast, surplus) = surplus(ends, &row, width, sound.contrast);
        let counted: f64 = cuts.iter().map(|it| it.2.most).sum();
        let hidden = hidden.max((surplus / (NARROW * one_cut)).min(self.count as f64) - counted);
        let lacking = shares.moments().filter(|&it| it <= even / 2.0).count() as f64
            / shares.moments().count() as f64;
        Some(Steps {
            cuts,
            hidden,
            joint: Joint { ends: usual / (unit.charge * gap), contrast },
            lacking,
        })
    }
}
