//! Finds the ways in which two runs' findings line up, and weighs each against chance.
//!
//! A matching starts from one pair of findings and walks outward. Each next finding is expected the same
//! distance on, give or take the distance error. Its score is the log of the likelihood ratio between
//! "these are one asset" and "these findings lie anywhere", as a track's score is in Sittler (IEEE
//! Transactions on Military Electronics 8, 1964).

use std::collections::HashSet;
use std::f64::consts::TAU;
use std::ops::Range;

use super::map::{DISTANCE_ERROR, Map};
use super::run::Run;
use crate::Inspection;
use crate::place::{middle, span};

/// A finding with this SNR is nearly always found again.
const STRONG: f64 = 14.0;
/// The log of the chance that a strong and a weak finding have no partner.
const MISSED: [f64; 2] = [-2.0, -0.5];
/// A matching that has lost this much is given up.
const ABANDON_SCORE: f64 = -12.0;
/// The findings of each run from which matchings start, beside those at its ends.
const SEEDS: usize = 16;
/// How much the logarithms of a finding's amplitude and length vary from run to run.
const REPEATABILITY: [f64; 2] = [0.18, 0.25];

/// Findings that are still more evenly spaced match in several ways, which is told apart later.
const MOST_EVEN: f64 = 3.0;

/// A finding, or several that lie close together, as they may in one run only.
#[derive(Clone)]
struct Landmark {
    along: Range<f64>,
    amplitude: f64,
    snr: f64,
}

/// A run's landmarks, in rising order once they are multiplied by `sign`.
struct Landmarks<'a> {
    run: &'a Run<'a>,
    sign: f64,
    landmarks: Vec<Landmark>,
    /// The spread of the log ratio of two unrelated landmarks' amplitudes, and lengths.
    spreads: [f64; 2],
    /// The log of how much likelier than by chance one gap between them is as long as another.
    evenness: f64,
}

/// One way to line the runs up.
#[derive(Clone)]
pub(super) struct Matching {
    pub map: Map,
    pub score: f64,
    /// The strong findings of the base run that it leaves without a partner.
    pub misses: usize,
    /// The mean log ratio of the amplitudes.
    pub gain: f64,
    /// The part of the score that any two runs would reach whose findings are as evenly spaced as these.
    pub by_evenness: f64,
    pairs: Vec<(usize, usize)>,
}

impl Matching {
    pub fn len(&self) -> usize {
        self.pairs.len()
    }
}

/// The matchings that beat chance at all, the best first. No two have a pair in common. Also the number
/// of landmarks in each run.
pub(super) fn all(base: &Run, new: &Run) -> (Vec<Matching>, [usize; 2]) {
    let (base, mut matchings, mut count) = (Landmarks::of(base, 1.0), Vec::new(), 0);
    for sign in [1.0, -1.0] {
        let (new, mut found, mut used) = (Landmarks::of(new, sign), Vec::new(), HashSet::new());
        count = new.landmarks.len();
        let from_base = base.seeds().into_iter().flat_map(|i| (0..count).map(move |j| (i, j)));
        let from_new =
            new.seeds().into_iter().flat_map(|j| (0..base.landmarks.len()).map(move |i| (i, j)));
        for seed in from_base.chain(from_new) {
            let matching = (!used.contains(&seed)).then(|| grow(&base, &new, seed));
            if let Some(matching) = matching.filter(|matching| matching.score >= 0.0) {
                // One with many misses may have come upon the right path from a wrong start.
                used.extend(
                    matching
                        .pairs
                        .iter()
                        .copied()
                        .filter(|_| 10 * matching.misses <= matching.len()),
                );
                found.push(matching);
            }
        }
        found.sort_by(|a, b| b.score.total_cmp(&a.score));
        used.clear();
        for matching in found {
            if matching.pairs.iter().all(|pair| !used.contains(pair)) {
                used.extend(matching.pairs.iter().copied());
                matchings.push(matching);
            }
        }
    }
    matchings.sort_by(|a, b| b.score.total_cmp(&a.score));
    (matchings, [base.landmarks.len(), count])
}

fn grow(base: &Landmarks, new: &Landmarks, seed: (usize, usize)) -> Matching {
    let pair = |(i, j): (usize, usize)| (&base.landmarks[i], &new.landmarks[j]);
    let ratio = |(a, b): (&Landmark, &Landmark)| (b.amplitude / a.amplitude).ln();
    let (mut pairs, mut ratios, mut misses) = (vec![seed], ratio(pair(seed)), 0);
    let mut score = new.size_log_ratio(pair(seed), 0.0, 1);
    for step in [1, -1] {
        let (mut last, mut i, mut lost) = (seed, seed.0, 0.0);
        while let Some(own) = i.checked_add_signed(step).and_then(|next| base.landmarks.get(next)) {
            i = i.wrapping_add_signed(step);
            let distance = middle(&own.along) - middle(&base.landmarks[last.0].along);
            let expected = middle(&new.landmarks[last.1].along) + distance;
            if !new.run.covered.contains(&(new.sign * expected)) {
                break;
            }
            let drift = (DISTANCE_ERROR * distance).hypot(error_of(pair(last)));
            let gain = ratios / pairs.len() as f64;
            let later = |j: &usize| j.cmp(&last.1) == step.cmp(&0);
            let near = new.near(expected, 4.0 * drift + span(&own.along)).filter(later);
            let weighed = near.map(|j| (new.log_ratio(own, j, expected, drift, gain), j));
            match weighed.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|best| best.0 > MISSED[1]) {
                Some((log_ratio, j)) => {
                    last = (i, j);
                    pairs.push(last);
                    (score, ratios) = (score + log_ratio, ratios + ratio(pair(last)));
                    lost = (lost + log_ratio).min(0.0);
                }
                None if new.run.is_blind_at(new.sign * expected) => {}
                None => {
                    let cost = MISSED[usize::from(own.snr < STRONG)];
                    (score, lost) = (score + cost, lost + cost);
                    misses += usize::from(own.snr >= STRONG);
                }
            }
            // A matching that has proved itself goes on, past a stretch that has been repaired.
            if lost < ABANDON_SCORE && score < 0.0 {
                break;
            }
        }
    }
    pairs.sort_unstable();
    let anchor =
        |(a, b): (&Landmark, &Landmark)| ([middle(&a.along), middle(&b.along)], error_of((a, b)));
    let map = Map::through(new.sign, &Vec::from_iter(pairs.iter().map(|&at| anchor(pair(at)))));
    let by_evenness = base.evenness.min(new.evenness) * (pairs.len() - 1) as f64;
    Matching { map, score, misses, gain: ratios / pairs.len() as f64, by_evenness, pairs }
}

/// How far apart the middles of one defect's signals may be, if they have these lengths.
pub(crate) fn position_error(a: f64, b: f64) -> f64 {
    0.08 * a.min(b) + 0.35 * (a - b).abs()
}

fn error_of((a, b): (&Landmark, &Landmark)) -> f64 {
    position_error(span(&a.along), span(&b.along))
}

impl<'a> Landmarks<'a> {
    fn of(run: &'a Run, sign: f64) -> Self {
        let landmark = |finding: &crate::Finding| {
            let [a, b] = [finding.place.along.start, finding.place.along.end].map(|x| sign * x);
            let amplitude = finding.amplitude.max(f64::MIN_POSITIVE);
            Landmark { along: a.min(b)..a.max(b), amplitude, snr: finding.snr }
        };
        let Inspection { findings, dismissed, rejected, .. } = run.inspection;
        let events = findings
            .iter()
            .chain(dismissed)
            .chain(rejected)
            .filter(|it| it.has_signal() && it.area_loss.is_none());
        let mut landmarks: Vec<Landmark> = events.map(landmark).collect();
        landmarks.sort_by(|a, b| a.along.start.total_cmp(&b.along.start));
        landmarks.dedup_by(|next, landmark| {
            let close = next.along.start - landmark.along.end
                < 0.5 * span(&next.along).min(span(&landmark.along));
            if close {
                (landmark.along.end, landmark.snr) = (next.along.end, landmark.snr.max(next.snr));
                landmark.amplitude = landmark.amplitude.max(next.amplitude);
            }
            close
        });
        let spread = |of: fn(&Landmark) -> f64| {
            let logs = landmarks.iter().map(|landmark| of(landmark).ln());
            let mean = logs.clone().sum::<f64>() / landmarks.len() as f64;
            (2.0 * logs.map(|log| (log - mean).powi(2)).sum::<f64>() / landmarks.len() as f64)
                .sqrt()
        };
        let spreads =
            [spread(|landmark| landmark.amplitude), spread(|landmark| span(&landmark.along))];
        let gaps = Vec::from_iter(
            landmarks.array_windows().map(|[a, b]| middle(&b.along) - middle(&a.along)),
        );
        let usual = gaps.iter().sum::<f64>() / gaps.len() as f64;
        let variance =
            gaps.iter().map(|gap| (gap - usual).powi(2)).sum::<f64>() / (gaps.len() as f64 - 1.0);
        // The density of the difference of two gaps at 0, against one landmark in each gap.
        let evenness = if gaps.len() > 1 {
            (usual / (2.0 * TAU * variance).sqrt()).clamp(1.0, MOST_EVEN).ln()
        } else {
            0.0
        };
        Self { run, sign, landmarks, spreads, evenness }
    }

    /// The strongest landmark of each part of the run, and the two at each end.
    fn seeds(&self) -> Vec<usize> {
        let all = Vec::from_iter(0..self.landmarks.len());
        let strongest = |part: &[usize]| {
            part.iter()
                .copied()
                .max_by(|&a, &b| self.landmarks[a].snr.total_cmp(&self.landmarks[b].snr))
        };
        let parts = all.chunks(all.len().div_ceil(SEEDS).max(1)).filter_map(strongest);
        parts.chain(all.iter().copied().filter(|&at| at < 2 || at + 2 >= all.len())).collect()
    }

    fn near(&self, at: f64, reach: f64) -> Range<usize> {
        let first = self.landmarks.partition_point(|landmark| landmark.along.end < at - reach);
        first..self.landmarks.partition_point(|landmark| landmark.along.start <= at + reach)
    }

    /// The log of how much likelier landmark `j` is if it is `own`, which was expected give or take `drift`.
    fn log_ratio(&self, own: &Landmark, j: usize, expected: f64, drift: f64, gain: f64) -> f64 {
        let pair = (own, &self.landmarks[j]);
        let deviation = drift.hypot(error_of(pair));
        let off = (middle(&pair.1.along) - expected) / deviation;
        // In a cluster, some landmark is near wherever we look.
        let (before, after) = (j.saturating_sub(1), (j + 1).min(self.landmarks.len() - 1));
        let local = (after - before) as f64
            / (middle(&self.landmarks[after].along) - middle(&self.landmarks[before].along));
        let density = local.max(self.landmarks.len() as f64 / span(&self.run.covered));
        let place = -0.5 * off * off - (TAU.sqrt() * deviation * density).ln();
        place + self.size_log_ratio(pair, gain, 0) + self.size_log_ratio(pair, 0.0, 1)
    }

    /// The same for the amplitude (0) or the length (1), whose log ratio is expected at `usual`.
    /// One finding in five may have changed beyond recognition.
    fn size_log_ratio(&self, (a, b): (&Landmark, &Landmark), usual: f64, which: usize) -> f64 {
        let off = [b.amplitude / a.amplitude, span(&b.along) / span(&a.along)][which].ln() - usual;
        let (same, any) = (REPEATABILITY[which], self.spreads[which].max(REPEATABILITY[which]));
        let ratio = any / same * (0.5 * off * off * (any.powi(-2) - same.powi(-2))).exp();
        (0.8 * ratio + 0.2).ln()
    }
}
