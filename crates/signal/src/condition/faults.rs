//! Finds the stretches in which a channel measured nothing.

use std::ops::Range;

use crate::error::is_usable;
use crate::medians::median_of;
use crate::noise::{ENOUGH, stride};
use crate::scan::{greater, lesser, places, reduce, shifted, sum, widest};

/// Equal samples in a row that mean a dead sensor, in a channel that seldom repeats itself.
const DEAD_RUN: f64 = 32.0;
/// A channel with fewer live samples than this shows too little of its noise.
const LEAST_LIVE: usize = 64;

/// Why a stretch can't be assessed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum FaultKind {
    /// The samples are NaN, infinite or an instrument's mark for "out of range".
    Missing,
    /// The value doesn't change.
    Dead,
    /// The value rests against the end of the channel's range.
    Clipped,
    /// There are too few live samples to tell a defect from noise.
    TooShort,
}

/// A stretch of one channel that can't be assessed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    /// Where.
    pub samples: Range<usize>,
    /// Why.
    pub kind: FaultKind,
    /// Whether its samples were replaced. Clipped ones stay, as they still show that something is there.
    pub(crate) bridged: bool,
}

/// The faults, and the noise that the channel's resolution amounts to.
pub(super) fn find(samples: &[f64]) -> (Vec<Fault>, f64) {
    let suspects = suspects(samples);
    let survey = Survey::of(samples, &suspects);
    // Sample-and-hold data and coarse converters repeat values by nature.
    let repetition = survey.mean_run * survey.mean_run;
    let mut faults = Vec::new();
    for range in suspects {
        let run = &samples[range.clone()];
        let neighbours = [range.start.wrapping_sub(1), range.end].map(|at| samples.get(at));
        let jump = neighbours.into_iter().flatten().map(|x| (x - run[0]).abs()).fold(0.0, f64::max);
        // A rounded peak is flat too, but is reached in the converter's smallest steps.
        let at_limit =
            (run[0] == survey.low || run[0] == survey.high) && jump > 4.0 * survey.quantum;
        let dead = run.len() as f64 >= DEAD_RUN * repetition.min(8.0);
        let (kind, bridged) = match () {
            () if !is_usable(run[0]) => (FaultKind::Missing, true),
            () if dead
                && (!at_limit || jump > 0.5 * (survey.high - survey.low) || run.len() > 1024) =>
            {
                (FaultKind::Dead, !survey.quiet)
            }
            () if at_limit && run.len() as f64 >= (3.9 * repetition).min(24.0) => {
                (FaultKind::Clipped, false)
            }
            () => continue,
        };
        faults.push(Fault { samples: range, kind, bridged });
    }

    let made_up: usize = faults.iter().filter(|f| f.bridged).map(|f| f.samples.len()).sum();
    if samples.len() - made_up < LEAST_LIVE {
        return (with_the_rest_too_short(faults, samples.len()), 0.0);
    }
    let dust = if survey.quiet { 1e-4 * (survey.high - survey.low) } else { 0.0 };
    (faults, (survey.quantum / 12_f64.sqrt()).max(dust))
}

/// The runs of three or more equal samples, and those of any that aren't usable.
fn suspects(samples: &[f64]) -> Vec<Range<usize>> {
    let last_two = samples.len().saturating_sub(2);
    let mut inside = places(last_two, |run| {
        let [a, b, c] = [0, 1, 2].map(|by| &samples[run.start + by..run.end + by]);
        a.iter().zip(b).zip(c).map(|((&a, &b), &c)| ((a == b) & (b == c)) | !is_usable(a))
    });
    inside.extend((last_two..samples.len()).filter(|&at| !is_usable(samples[at])));
    let mut runs: Vec<Range<usize>> = Vec::new();
    for at in inside {
        if runs.last().is_none_or(|run| run.end <= at) {
            let alike = |&&x: &&f64| x == samples[at] || !(is_usable(x) || is_usable(samples[at]));
            runs.push(at..at + samples[at..].iter().take_while(alike).count());
        }
    }
    runs
}

fn with_the_rest_too_short(faults: Vec<Fault>, length: usize) -> Vec<Fault> {
    let rest = |samples| Fault { samples, kind: FaultKind::TooShort, bridged: true };
    let (mut all, mut reached) = (Vec::new(), 0);
    for fault in faults {
        all.push(rest(reached..fault.samples.start));
        reached = fault.samples.end;
        all.push(Fault { bridged: true, ..fault });
    }
    all.push(rest(reached..length));
    all.retain(|fault| !fault.samples.is_empty());
    all
}

/// What a channel's values are like where it is alive.
struct Survey {
    low: f64,
    high: f64,
    /// The smallest step between neighbours, if small steps are usual; else 0.
    quantum: f64,
    /// The mean number of equal samples in a row, long runs aside.
    mean_run: f64,
    /// Whether it has next to no noise, so that a flat stretch may be a true reading.
    quiet: bool,
}

impl Survey {
    fn of(samples: &[f64], suspects: &[Range<usize>]) -> Self {
        let usable = |x: f64, otherwise: f64| if is_usable(x) { x } else { otherwise };
        let step = |[a, b]: [f64; 2]| {
            if a != b { usable((a - b).abs(), f64::INFINITY) } else { f64::INFINITY }
        };
        let (low, high, quantum, repeats) = widest(
            #[inline(always)]
            || {
                (
                    reduce([samples], |[x]| usable(x, f64::INFINITY), f64::INFINITY, lesser),
                    reduce(
                        [samples],
                        |[x]| usable(x, f64::NEG_INFINITY),
                        f64::NEG_INFINITY,
                        greater,
                    ),
                    reduce(shifted(samples), step, f64::INFINITY, lesser),
                    sum(shifted(samples), |[a, b]| if (a == b) & is_usable(a) { 1.0 } else { 0.0 }),
                )
            },
        );
        let (mut runs, mut in_runs) = (samples.len() - repeats as usize, samples.len());
        for run in suspects {
            if !is_usable(samples[run.start]) {
                (runs, in_runs) = (runs - run.len(), in_runs - run.len());
            } else if run.len() >= DEAD_RUN as usize {
                (runs, in_runs) = (runs - 1, in_runs - run.len());
            }
        }
        // A channel that only ever jumps between a few levels shows nothing of its resolution.
        let quantum = if runs >= 8 && quantum.is_finite() { quantum } else { 0.0 };
        let moving = samples.windows(3).step_by(stride(in_runs, ENOUGH / 4));
        let moving = moving.filter(|x| x[0] != x[1] && x.iter().all(|&x| is_usable(x)));
        let slope = median_of(moving.clone().map(|x| (x[1] - x[0]).abs()));
        let bend = median_of(moving.map(|x| (x[0] - 2.0 * x[1] + x[2]).abs()));
        let mean_run = in_runs.max(1) as f64 / runs.max(1) as f64;
        let quiet = runs >= 8 && (bend < 0.5 * slope || (slope < 1.5 * quantum && mean_run > 3.0));
        Self { low, high, quantum, mean_run, quiet }
    }
}

/// Replaces the samples of faults by a line between the levels on their two sides.
pub(super) fn bridge(samples: &mut [f64], faults: &[Fault]) {
    let bridged = || faults.iter().filter(|fault| fault.bridged).map(|fault| fault.samples.clone());
    bridged().for_each(|range| samples[range].fill(f64::NAN));
    let mut gaps: Vec<Range<usize>> = bridged().collect();
    gaps.dedup_by(|next, gap| (gap.end == next.start).then(|| gap.end = next.end).is_some());
    for gap in gaps {
        // A long bridge mustn't hang on one noisy sample.
        let reach = gap.len().min(32);
        let level = |side: &[f64]| {
            let live = side.iter().filter(|x| !x.is_nan());
            Some(live.clone().sum::<f64>() / live.count() as f64).filter(|mean| mean.is_finite())
        };
        let before = level(&samples[gap.start.saturating_sub(reach)..gap.start]);
        let after = level(&samples[gap.end..samples.len().min(gap.end + reach)]);
        let (from, to) = (before.or(after).unwrap_or(0.0), after.or(before).unwrap_or(0.0));
        let slope = (to - from) / (gap.len() + 1) as f64;
        samples[gap]
            .iter_mut()
            .zip(1..)
            .for_each(|(sample, step)| *sample = from + slope * f64::from(step));
    }
}
