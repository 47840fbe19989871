//! Finds the ways in which two runs' findings line up, and weighs each against chance.
//!
//! A chain starts from one pair of findings and walks outward. Each next finding is expected the same
//! distance on, give or take the distance error. Its score is the log of the likelihood ratio between
//! "these are one asset" and "these findings lie anywhere".

use std::collections::HashSet;
use std::f64::consts::TAU;
use std::ops::Range;

use super::DISTANCE_ERROR;
use super::map::Map;
use super::run::Run;
use crate::ranges::{middle, span};

/// A finding with this SNR is nearly always found again.
const STRONG: f64 = 14.0;
/// The log of the chance that a strong and a weak finding have no partner.
const MISSED: [f64; 2] = [-2.0, -0.5];
/// A chain that has lost this much is given up.
const HOPELESS: f64 = -12.0;
/// The findings of each run from which chains start, beside those at its ends.
const SEEDS: usize = 16;
/// How much the logarithms of a finding's amplitude and length vary from run to run.
const REPEATABILITY: [f64; 2] = [0.18, 0.25];

/// A finding, or several that lie close together, as they may in one run only.
#[derive(Clone)]
struct Mark {
    along: Range<f64>,
    amplitude: f64,
    snr: f64,
}

/// A run's marks, in rising order once they are multiplied by `sign`.
struct Marks<'a> {
    run: &'a Run<'a>,
    sign: f64,
    marks: Vec<Mark>,
    /// The spread of the log ratio of two unrelated marks' amplitudes, and lengths.
    spreads: [f64; 2],
}

/// One way to line the runs up.
#[derive(Clone)]
pub(super) struct Chain {
    pub map: Map,
    pub score: f64,
    /// The strong findings of the base run that it leaves without a partner.
    pub misses: usize,
    /// The mean log ratio of the amplitudes.
    pub gain: f64,
    pairs: Vec<(usize, usize)>,
}

impl Chain {
    pub fn len(&self) -> usize {
        self.pairs.len()
    }
}

/// The chains that beat chance at all, the best first. No two have a pair in common. Also the number
/// of marks in each run.
pub(super) fn all(base: &Run, new: &Run) -> (Vec<Chain>, [usize; 2]) {
    let (base, mut chains, mut count) = (Marks::of(base, 1.0), Vec::new(), 0);
    for sign in [1.0, -1.0] {
        let (new, mut found, mut used) = (Marks::of(new, sign), Vec::new(), HashSet::new());
        count = new.marks.len();
        let from_base = base.seeds().into_iter().flat_map(|i| (0..count).map(move |j| (i, j)));
        let from_new =
            new.seeds().into_iter().flat_map(|j| (0..base.marks.len()).map(move |i| (i, j)));
        for seed in from_base.chain(from_new) {
            let chain = (!used.contains(&seed)).then(|| grow(&base, &new, seed));
            if let Some(chain) = chain.filter(|chain| chain.score >= 0.0) {
                // One with many misses may have come upon the right path from a wrong start.
                used.extend(
                    chain.pairs.iter().copied().filter(|_| 10 * chain.misses <= chain.len()),
                );
                found.push(chain);
            }
        }
        found.sort_by(|a, b| b.score.total_cmp(&a.score));
        used.clear();
        for chain in found {
            if chain.pairs.iter().all(|pair| !used.contains(pair)) {
                used.extend(chain.pairs.iter().copied());
                chains.push(chain);
            }
        }
    }
    chains.sort_by(|a, b| b.score.total_cmp(&a.score));
    (chains, [base.marks.len(), count])
}

fn grow(base: &Marks, new: &Marks, seed: (usize, usize)) -> Chain {
    let pair = |(i, j): (usize, usize)| (&base.marks[i], &new.marks[j]);
    let ratio = |(a, b): (&Mark, &Mark)| (b.amplitude / a.amplitude).ln();
    let (mut pairs, mut ratios, mut misses) = (vec![seed], ratio(pair(seed)), 0);
    let mut score = new.likeness(pair(seed), 0.0, 1);
    for step in [1, -1] {
        let (mut last, mut i, mut lost) = (seed, seed.0, 0.0);
        while let Some(own) = i.checked_add_signed(step).and_then(|next| base.marks.get(next)) {
            i = i.wrapping_add_signed(step);
            let distance = middle(&own.along) - middle(&base.marks[last.0].along);
            let expected = middle(&new.marks[last.1].along) + distance;
            if !new.run.covered.contains(&(new.sign * expected)) {
                break;
            }
            let drift = (DISTANCE_ERROR * distance).hypot(blur(pair(last)));
            let gain = ratios / pairs.len() as f64;
            let later = |j: &usize| j.cmp(&last.1) == step.cmp(&0);
            let near = new.near(expected, 4.0 * drift + span(&own.along)).filter(later);
            let weighed = near.map(|j| (new.evidence(own, j, expected, drift, gain), j));
            match weighed.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|best| best.0 > MISSED[1]) {
                Some((evidence, j)) => {
                    last = (i, j);
                    pairs.push(last);
                    (score, ratios) = (score + evidence, ratios + ratio(pair(last)));
                    lost = (lost + evidence).min(0.0);
                }
                None if new.run.is_blind_at(new.sign * expected) => {}
                None => {
                    let cost = MISSED[usize::from(own.snr < STRONG)];
                    (score, lost) = (score + cost, lost + cost);
                    misses += usize::from(own.snr >= STRONG);
                }
            }
            // A chain that has proved itself goes on, past a stretch that has been repaired.
            if lost < HOPELESS && score < 0.0 {
                break;
            }
        }
    }
    pairs.sort_unstable();
    let anchor = |(a, b): (&Mark, &Mark)| ([middle(&a.along), middle(&b.along)], blur((a, b)));
    let map = Map::through(new.sign, &Vec::from_iter(pairs.iter().map(|&at| anchor(pair(at)))));
    Chain { map, score, misses, gain: ratios / pairs.len() as f64, pairs }
}

/// How far apart the middles of one defect's two marks may be.
fn blur((a, b): (&Mark, &Mark)) -> f64 {
    let (a, b) = (span(&a.along), span(&b.along));
    0.08 * a.min(b) + 0.35 * (a - b).abs()
}

impl<'a> Marks<'a> {
    fn of(run: &'a Run, sign: f64) -> Self {
        let mark = |finding: &crate::Finding| {
            let [a, b] = [finding.place.along.start, finding.place.along.end].map(|x| sign * x);
            let amplitude = finding.amplitude.max(f64::MIN_POSITIVE);
            Mark { along: a.min(b)..a.max(b), amplitude, snr: finding.snr }
        };
        let events = run.inspection.findings.iter().chain(&run.inspection.dismissed);
        let mut marks: Vec<Mark> = events.map(mark).collect();
        marks.sort_by(|a, b| a.along.start.total_cmp(&b.along.start));
        marks.dedup_by(|next, mark| {
            let close =
                next.along.start - mark.along.end < 0.5 * span(&next.along).min(span(&mark.along));
            if close {
                (mark.along.end, mark.snr) = (next.along.end, mark.snr.max(next.snr));
                mark.amplitude = mark.amplitude.max(next.amplitude);
            }
            close
        });
        let spread = |of: fn(&Mark) -> f64| {
            let logs = marks.iter().map(|mark| of(mark).ln());
            let mean = logs.clone().sum::<f64>() / marks.len() as f64;
            (2.0 * logs.map(|log| (log - mean).powi(2)).sum::<f64>() / marks.len() as f64).sqrt()
        };
        let spreads = [spread(|mark| mark.amplitude), spread(|mark| span(&mark.along))];
        Self { run, sign, marks, spreads }
    }

    /// The strongest mark of each part of the run, and the two at each end.
    fn seeds(&self) -> Vec<usize> {
        let all = Vec::from_iter(0..self.marks.len());
        let strongest = |part: &[usize]| {
            part.iter().copied().max_by(|&a, &b| self.marks[a].snr.total_cmp(&self.marks[b].snr))
        };
        let parts = all.chunks(all.len().div_ceil(SEEDS).max(1)).filter_map(strongest);
        parts.chain(all.iter().copied().filter(|&at| at < 2 || at + 2 >= all.len())).collect()
    }

    fn near(&self, at: f64, reach: f64) -> Range<usize> {
        let first = self.marks.partition_point(|mark| mark.along.end < at - reach);
        first..self.marks.partition_point(|mark| mark.along.start <= at + reach)
    }

    /// The log of how much likelier mark `j` is if it is `own`, which was expected give or take `drift`.
    fn evidence(&self, own: &Mark, j: usize, expected: f64, drift: f64, gain: f64) -> f64 {
        let pair = (own, &self.marks[j]);
        let deviation = drift.hypot(blur(pair));
        let off = (middle(&pair.1.along) - expected) / deviation;
        // In a cluster, some mark is near wherever we look.
        let (before, after) = (j.saturating_sub(1), (j + 1).min(self.marks.len() - 1));
        let local = (after - before) as f64
            / (middle(&self.marks[after].along) - middle(&self.marks[before].along));
        let density = local.max(self.marks.len() as f64 / span(&self.run.covered));
        let place = -0.5 * off * off - (TAU.sqrt() * deviation * density).ln();
        place + self.likeness(pair, gain, 0) + self.likeness(pair, 0.0, 1)
    }

    /// The same for the amplitude (0) or the length (1), whose log ratio is expected at `usual`.
    /// One finding in five may have changed beyond recognition.
    fn likeness(&self, (a, b): (&Mark, &Mark), usual: f64, which: usize) -> f64 {
        let off = [b.amplitude / a.amplitude, span(&b.along) / span(&a.along)][which].ln() - usual;
        let (same, any) = (REPEATABILITY[which], self.spreads[which].max(REPEATABILITY[which]));
        let ratio = any / same * (0.5 * off * off * (any.powi(-2) - same.powi(-2))).exp();
        (0.8 * ratio + 0.2).ln()
    }
}
