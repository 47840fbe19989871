//! Looks for a cut beside a splice's step, without knowing where the cords are.
//!
//! Each sensor reads each step as a pulse. These differ in height and place, but hardly in shape. A cut within
//! reach of a step changes the shape in the few channels over it, even where it adds nothing to their area.

use std::ops::Range;

use cordscan_core::argmax;
use cordscan_signal::{median_of, quantile};

/// A step gives a channel at least this share of the usual match.
const WEAKEST_STEP: f64 = 1.0 / 3.0;
/// The scatter goes by this share of the pulses, which so many deviations of a normal law hold. A fifth may be
/// cut, or have another neighbour than the rest.
const MOST_PULSES: (f64, f64) = (0.8, 1.28);
/// A pulse is odd where it departs from the usual shape by so many deviations, which would be a finding anywhere else.
const DEVIATIONS: f64 = 7.5;
/// Fewer pulses have no usual shape.
const LEAST_PULSES: usize = 8;

/// A splice's channels, in the band that suits a single defect.
pub(super) struct Steps {
    /// With its surroundings.
    pub channels: Vec<Vec<f64>>,
    /// Where it lies in those.
    pub inside: Range<usize>,
    /// The points that a pulse reaches on either side of its peak.
    pub reach: usize,
}

/// Some of a channel's points, and so many on either side; 0 past its ends.
fn padded(values: &[f64], points: Range<usize>, reach: usize) -> impl Iterator<Item = f64> {
    let value = move |at: usize| values.get(at.wrapping_sub(reach)).copied().unwrap_or(0.0);
    (points.start..points.end + 2 * reach).map(value)
}

fn around(values: &[f64], at: usize, reach: usize) -> impl Iterator<Item = f64> {
    padded(values, at..at + 1, reach)
}

fn dot(a: impl Iterator<Item = f64>, b: &[f64]) -> f64 {
    a.zip(b).map(|(a, b)| a * b).sum()
}

/// The points that are above some level, and the highest within reach.
fn peaks(values: &[f64], least: f64, reach: usize) -> impl Iterator<Item = usize> {
    let is_highest = move |at, reach| around(values, at, reach).all(|it| it <= values[at]);
    (0..values.len())
        .filter(move |&at| values[at] > least && is_highest(at, 1) && is_highest(at, reach))
}

impl Steps {
    /// Whether a pulse is unlike the others. `noise` gives a channel's deviation at a point.
    pub fn has_odd_pulse(&self, noise: impl Fn(usize, usize) -> f64) -> bool {
        let (pulses, reach) = self.pulses();
        if pulses.len() < LEAST_PULSES {
            return false;
        }
        let each = |&(channel, at): &(usize, usize)| around(&self.channels[channel], at, reach);
        let rests = without_usual_shape(pulses.iter().map(|it| each(it).collect()).collect());
        let scatter = scatter(&rests, self.reach / 4);
        pulses.iter().zip(&rests).any(|(&(channel, middle), rest)| {
            rest.iter().zip(&scatter).enumerate().any(|(point, (rest, scatter))| {
                let (at, deviation) =
                    ((middle + point).wrapping_sub(reach), rest.abs() / DEVIATIONS);
                self.inside.contains(&at) && deviation > *scatter && deviation > noise(channel, at)
            })
        })
    }

    /// Each pulse's channel and point, and half of the way from one step to the next.
    fn pulses(&self) -> (Vec<(usize, usize)>, usize) {
        let Self { channels, inside, reach } = self;
        let sizes = channels.iter().flat_map(|it| &it[inside.clone()]).map(|it| it.abs());
        let highest = argmax(sizes);
        let (channel, at) = (highest / inside.len(), inside.start + highest % inside.len());
        let pulse = Vec::from_iter(around(&channels[channel], at, *reach));
        let matched = |own: &Vec<f64>| {
            let mut sums = vec![0.0; inside.len()];
            let near = Vec::from_iter(padded(own, inside.clone(), *reach));
            for (shift, weight) in pulse.iter().enumerate() {
                sums.iter_mut().zip(&near[shift..]).for_each(|(sum, it)| *sum += weight * it);
            }
            // A sensor may point either way.
            Vec::from_iter(sums.into_iter().map(f64::abs))
        };
        let matches = Vec::from_iter(channels.iter().map(matched));
        let least = WEAKEST_STEP
            * median_of(matches.iter().map(|it| it.iter().copied().fold(0.0, f64::max)));
        let apart = matches.iter().flat_map(|own| {
            let own = Vec::from_iter(peaks(own, least, *reach));
            (1..own.len()).map(move |at| (own[at] - own[at - 1]) as f64)
        });
        let reach = (quantile(apart, 0.25) as usize / 2).max(*reach);
        let of_channel =
            |(channel, own)| peaks(own, least, reach).map(move |at| (channel, inside.start + at));
        (matches.iter().map(Vec::as_slice).enumerate().flat_map(of_channel).collect(), reach)
    }
}

/// What is left of each pulse after the median one has been fitted to it, in height and by a small shift.
fn without_usual_shape(mut pulses: Vec<Vec<f64>>) -> Vec<Vec<f64>> {
    let sizes = Vec::from_iter(pulses.iter().map(|it| dot(it.iter().copied(), &pulses[0])));
    let point = |at: usize| median_of(pulses.iter().zip(&sizes).map(|(it, size)| it[at] / size));
    let usual = Vec::from_iter((0..pulses[0].len()).map(point));
    let slope = |at| dot(around(&usual, at, 1), &[-1.0, 0.0, 1.0]);
    // A pulse and its slope are orthogonal, so each is taken out on its own.
    for shape in [Vec::from_iter((0..usual.len()).map(slope)), usual] {
        let energy = dot(shape.iter().copied(), &shape);
        for pulse in &mut pulses {
            let times = dot(pulse.iter().copied(), &shape) / energy;
            pulse.iter_mut().zip(&shape).for_each(|(own, shape)| *own -= times * shape);
        }
    }
    pulses
}

/// The deviation of some pulses' rests at each point. It falls to 0 between the lobes of the usual errors, and
/// each pulse has those a little elsewhere, so it is at least what it is within a `lobe`.
fn scatter(rests: &[Vec<f64>], lobe: usize) -> Vec<f64> {
    let variance = |point: usize| {
        (quantile(rests.iter().map(|it| it[point].abs()), MOST_PULSES.0) / MOST_PULSES.1).powi(2)
    };
    let variances = Vec::from_iter((0..rests[0].len()).map(variance));
    let near = |point| around(&variances, point, lobe).sum::<f64>() / (2 * lobe + 1) as f64;
    variances.iter().enumerate().map(|(point, own)| own.max(near(point)).sqrt()).collect()
}

#[cfg(test)]
mod tests {
    use rand::rngs::ChaCha8Rng;
    use rand::{RngExt, SeedableRng};
    use rand_distr::StandardNormal;

    use super::Steps;

    const NOISE: f64 = 0.01;

    /// Sixteen channels, of which one is dead and every fifth points the other way. The steps are V-shaped, unevenly
    /// spaced and of uneven strength. A cut has a third of their height, and lies `beside` the second.
    fn has_odd_pulse(seed: u64, pulse: fn(f64) -> f64, beside: Option<f64>) -> bool {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let channel = |number: usize| {
            let slant = 3.0 * number.abs_diff(8) as f64;
            let steps = [100.0, 200.0, 340.0, 450.0]
                .map(|at| (at + slant + rng.random_range(-1.0..1.0), rng.random_range(0.7..1.3)));
            let cut = beside.filter(|_| number == 6).map(|by| (steps[1].0 + by, 1.0 / 3.0));
            let gain = f64::from(number != 11) * if number % 5 == 3 { -1.0 } else { 1.0 };
            let value = |at: u32| {
                let each = steps.iter().chain(&cut);
                let field: f64 = each.map(|it| it.1 * pulse((f64::from(at) - it.0) / 5.0)).sum();
                gain * (field + NOISE * rng.sample::<f64, _>(StandardNormal))
            };
            (0..600).map(value).collect()
        };
        let channels = (0..16).map(channel).collect();
        Steps { channels, inside: 70..510, reach: 16 }.has_odd_pulse(|_, _| NOISE)
    }

    #[test]
    fn a_cut_beside_a_step_shows_however_the_steps_lie() {
        let radial: fn(f64) -> f64 = |x| x * (0.5 - x * x / 2.0).exp();
        let axial: fn(f64) -> f64 = |x| (x * x - 1.0) * (-x * x / 2.0).exp();
        for (seed, pulse) in (0..20).zip([radial, axial].into_iter().cycle()) {
            assert!(!has_odd_pulse(seed, pulse, None), "{seed}");
            for beside in [-40.0, -12.0, 12.0, 25.0] {
                assert!(has_odd_pulse(seed, pulse, Some(beside)), "{seed}, {beside}");
            }
        }
    }
}
