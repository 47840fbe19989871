//! From a break's shape to its number of wires or cords.
//!
//! Each wire ends in the same charge, so the count is the moment over the gap, whatever the gap is. For
//! each count in turn, this asks how likely the measured gap, width and distance are. Where the gap is too
//! narrow to measure, many counts are likely, and the range is wide.

use std::f64::consts::TAU;

use nalgebra::{Matrix3, Matrix3x4, Vector3};

use crate::patch::LONGEST_GAP;
use crate::stats::median;
use crate::{LiftOff, NARROWEST_GAP, Source};

/// Charges are tried in so many steps of one wire's.
const STEPS: f64 = 4.0;
/// How much rarer than a whole number each step between is: a pit, or a share of a break.
const PARTIAL: f64 = 0.03;
/// The share of breaks whose wires aren't side by side.
const SCATTERED: f64 = 0.05;
/// Gaps differ from the usual one by about this logarithm; at most this share do, and the others may be anything.
const GAP_SPREAD: f64 = 0.5;
const MOST_ALIKE: f64 = 0.85;
/// The chance left beyond each end of a range, and beyond the most that a verdict allows for.
const TAIL: f64 = 0.02;
const RARE: f64 = 0.002;
/// So much of a wire is within what a charge scatters by.
const NEARLY: f64 = 0.3;
/// No rope has more wires, and no belt more cords.
const MOST: f64 = 2000.0;

/// How one broken wire or cord reads on some head.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Unit {
    /// The magnetic charge at each of its ends, in the signal's unit times a length squared.
    pub charge: f64,
    /// The share by which that scatters, and isn't known.
    pub scatter: f64,
    /// The length that the sensors and the spread of a charge add to a gap, in quadrature.
    pub blur: f64,
    /// The same for neighbours that don't end in one line.
    pub stagger: f64,
    /// From one to its neighbour, across.
    pub pitch: f64,
    /// The gap that most have.
    pub usual_gap: f64,
    /// The share that is known to have about that gap. At 0, a range takes any gap to be as likely.
    pub alike: f64,
}

/// A number of broken wires or cords. Parts of one are pits, or shares of a break.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Count {
    /// The likeliest.
    pub estimate: f64,
    /// The ends of a 95% range.
    pub low: f64,
    /// See `low`.
    pub high: f64,
    /// What only one in 500 exceeds, of breaks whose gaps vary as usual. It is at least `high`.
    pub most: f64,
}

impl Count {
    /// The sum of independent counts, in whole numbers.
    pub fn total(counts: impl Iterator<Item = Self> + Clone) -> Self {
        let sum: f64 = counts.clone().map(|it| it.estimate).sum();
        let off = |end: fn(&Self) -> f64| {
            counts.clone().map(|it| (end(&it) - it.estimate).powi(2)).sum::<f64>().sqrt()
        };
        let up = |by: f64| (sum + by - NEARLY).ceil().max(sum.round()).abs();
        let low = (sum - off(|it| it.low) + NEARLY).floor().clamp(0.0, sum.round());
        Self {
            estimate: sum.round(),
            low,
            high: up(off(|it| it.high)),
            most: up(off(|it| it.most)),
        }
    }
}

impl Unit {
    /// The same unit, with the gaps that the breaks of one run have.
    pub fn after<'a>(
        &self,
        sources: impl IntoIterator<Item = &'a Source>,
        lift_off: &LiftOff,
    ) -> Self {
        let sources = Vec::from_iter(sources);
        let gap = |source: &&Source| {
            let (counts, chances) = self.chances(source, lift_off);
            let count =
                counts.iter().zip(&chances).map(|(count, chance)| count.ln() * chance).sum::<f64>()
                    / chances.iter().sum::<f64>();
            (count.exp() > 0.5).then(|| source.moment() / (self.charge * count.exp()))
        };
        let gaps = Vec::from_iter(sources.iter().step_by(sources.len() / 64 + 1).filter_map(gap));
        // No break vouches for its own gap.
        let others = gaps.len().saturating_sub(1) as f64;
        Self {
            usual_gap: median(gaps.into_iter().chain([self.usual_gap])).unwrap_or(self.usual_gap),
            alike: MOST_ALIKE * others / (others + 2.0),
            ..*self
        }
    }

    /// Each count that a break may have, and how likely it is whatever the gap.
    fn chances(&self, source: &Source, lift_off: &LiftOff) -> (Vec<f64>, Vec<f64>) {
        let with_gap = |lift_offs: f64| source.moment() / (self.charge * lift_offs * lift_off.mean);
        let most = (with_gap(NARROWEST_GAP) * (1.0 + 2.0 * self.scatter)).clamp(1.0, MOST);
        let first = (STEPS * with_gap(2.0 * LONGEST_GAP).min(most)).floor().max(1.0);
        let steps = (first as usize..=(STEPS * most).ceil() as usize).map(|it| it as f64 / STEPS);
        let pit = Some(with_gap(source.gap() / lift_off.mean)).filter(|&count| count < 1.0 / STEPS);
        let counts = Vec::from_iter(pit.into_iter().chain(steps));
        let scores = Vec::from_iter(
            counts.iter().map(|&count| self.log_likelihood(source, count, lift_off)),
        );
        let best = scores.iter().copied().fold(f64::MIN, f64::max);
        // Few wires break together more often than many.
        let chance = |(count, score): (&f64, &f64)| {
            let is_closed =
                source.moment() < self.charge * count * NARROWEST_GAP * lift_off.mean / 2.0;
            (score - best).exp() / count.max(1.0)
                * if is_closed { PARTIAL * PARTIAL } else { 1.0 }
                * if count.fract() == 0.0 { 1.0 } else { PARTIAL }
        };
        let chances = Vec::from_iter(counts.iter().zip(&scores).map(chance));
        (counts, chances)
    }

    /// The wires or cords in a break.
    pub fn count(&self, source: &Source, lift_off: &LiftOff) -> Count {
        let (counts, chances) = self.chances(source, lift_off);
        // If a share of the breaks have about the usual gap, and the others any.
        let weighed = |alike: f64| {
            let weigh = |(count, chance): (&f64, &f64)| {
                let off =
                    (source.moment() / (self.charge * count * self.usual_gap)).ln() / GAP_SPREAD;
                let usual = (-off * off / 2.0).exp() / (GAP_SPREAD * TAU.sqrt());
                chance * (alike * usual + (1.0 - alike) / (LONGEST_GAP / NARROWEST_GAP).ln())
            };
            Vec::from_iter(counts.iter().zip(&chances).map(weigh))
        };
        let (chances, weighed) = (weighed(self.alike), weighed(MOST_ALIKE));
        let quantile = |chances: &[f64], share: f64| {
            let mut left = share * chances.iter().sum::<f64>();
            let at = chances.iter().position(|chance| {
                left -= chance;
                left <= 0.0
            });
            counts[at.unwrap_or(counts.len() - 1)]
        };
        let estimate =
            counts.iter().zip(&weighed).max_by(|a, b| a.1.total_cmp(b.1)).map_or(1.0, |it| *it.0);
        // Wires break whole, so what is nearly a whole number is that number, and a range has whole ends.
        let estimate = if (estimate - estimate.round()).abs() < NEARLY && estimate > 0.5 {
            estimate.round()
        } else {
            estimate
        };
        let [high, most] = [quantile(&chances, 1.0 - TAIL), quantile(&weighed, 1.0 - RARE)]
            .map(|it| (it - NEARLY).ceil().max(estimate));
        Count {
            estimate,
            low: (quantile(&chances, TAIL) + NEARLY).floor().min(estimate),
            high,
            most: most.max(high),
        }
    }

    /// Of a break's shape, if it has so many wires.
    pub(crate) fn log_likelihood(&self, source: &Source, count: f64, lift_off: &LiftOff) -> f64 {
        let gap_squared = (source.moment() / (self.charge * count)).powi(2);
        let width_squared = (count * count - 1.0).max(0.0) * self.pitch.powi(2);
        let by_shape = Matrix3x4::new(
            -2.0 * gap_squared,
            1.0,
            0.0,
            0.0,
            0.0,
            0.0,
            1.0,
            0.0,
            0.0,
            0.0,
            0.0,
            1.0,
        );
        let measured = by_shape * source.covariance * by_shape.transpose();
        // A count between two whole ones stands for all charges near it.
        let step =
            if count.fract() == 0.0 { 0.0 } else { (0.3 / (STEPS * count).max(1.0)).powi(2) };
        let stagger_squared = self.stagger.powi(2) * (1.0 - count.recip()).max(0.0);
        let gap_variance = 4.0 * gap_squared.powi(2) * (self.scatter.powi(2) + step)
            + self.blur.powi(4) / 16.0
            + stagger_squared.powi(2);
        let lift_squared = lift_off.mean.powi(2);
        let side_by_side = (0.4 * count * self.pitch.powi(2)).powi(2)
            + (self.scatter * 1.5 * lift_squared).powi(2);
        let apart = source.shape[2].max(width_squared);
        let widths = [
            [1.0 - SCATTERED, width_squared, side_by_side],
            [SCATTERED, apart, (2.0 * lift_squared + apart).powi(2)],
        ];
        let scores = widths.into_iter().flat_map(|width| {
            lift_off.kinds().map(|distance| {
                let off = Vector3::new(
                    source.shape[1] - self.blur.powi(2) - stagger_squared - gap_squared,
                    source.shape[2] - width[1],
                    source.shape[3] - distance[1],
                );
                let covariance = measured
                    + Matrix3::from_diagonal(&Vector3::new(gap_variance, width[2], distance[2]));
                covariance.cholesky().map_or(f64::MIN, |it| {
                    (width[0] * distance[0]).ln()
                        - (off.dot(&it.solve(&off)) + it.ln_determinant()) / 2.0
                })
            })
        });
        scores.fold(f64::MIN, |a, b| a.max(b) + (-(a - b).abs()).exp().ln_1p())
    }
}
