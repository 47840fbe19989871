//! Where a residual has pulses that a break may explain.

use std::ops::Range;

use crate::scene::Scene;

/// The pulses that are looked for, in lift-offs: a break under a sensor, and a deep one or one between two.
const PULSE_WIDTHS: [f64; 2] = [0.7, 1.5];
/// A place is tried if its pulse reaches four deviations in one channel.
const WORTH_TRYING: f64 = 16.0;

/// How much each bin of each channel stands out, as a pulse of any phase.
pub(crate) struct Pulses {
    /// For each width, an odd and an even pulse, both blind to an offset and a slope.
    filters: [[Vec<f64>; 2]; 2],
    /// For each bin and channel; NaN where a break was tried in vain.
    powers: Vec<f64>,
    /// The highest of each bin.
    pub highest: Vec<f64>,
    channels: usize,
}

impl Pulses {
    pub fn new(scene: &Scene) -> Self {
        let filter = |(lift_offs, power): (f64, i32)| {
            let width = (lift_offs * scene.head.lift_off / scene.grid.step).max(0.8);
            let reach = (3.5 * width).ceil();
            let places =
                Vec::from_iter((0..=2 * reach as usize).map(|at| (at as f64 - reach) / width));
            let blind = Vec::from_iter(places.iter().map(|u| u.powi(power)));
            let pulse = places.iter().zip(&blind).map(|(u, own)| own * (-u * u / 2.0).exp());
            let share = dot(&Vec::from_iter(pulse.clone()), &blind) / dot(&blind, &blind);
            let taps =
                Vec::from_iter(pulse.zip(&blind).map(|(pulse, blind)| pulse - share * blind));
            let norm = dot(&taps, &taps).sqrt();
            Vec::from_iter(taps.iter().map(|tap| tap / norm))
        };
        let filters = PULSE_WIDTHS.map(|width| [(width, 1), (width, 0)].map(filter));
        let (channels, bins) = (scene.residual.len(), scene.residual[0].len());
        let (powers, highest) = (vec![0.0; channels * bins], vec![0.0; bins]);
        let mut pulses = Self { filters, powers, highest, channels };
        pulses.update(scene, 0..bins, &Vec::from_iter(0..channels));
        pulses
    }

    pub fn update(&mut self, scene: &Scene, bins: Range<usize>, channels: &[usize]) {
        for bin in bins {
            let powers = &mut self.powers[bin * self.channels..][..self.channels];
            for &channel in channels {
                let power = |pair: &[Vec<f64>; 2]| {
                    let reach = pair[0].len() / 2;
                    let around =
                        scene.residual[channel].get(bin.checked_sub(reach)?..=bin + reach)?;
                    Some(pair.iter().map(|taps| dot(taps, around).powi(2)).sum())
                };
                if !powers[channel].is_nan() {
                    powers[channel] = self.filters.iter().filter_map(power).fold(0.0, f64::max);
                }
            }
            self.highest[bin] = powers.iter().copied().fold(0.0, f64::max);
        }
    }

    /// The bin and the channel that stand out most, if that is enough.
    pub fn strongest(&self) -> Option<(usize, usize)> {
        let (bin, &power) = self.highest.iter().enumerate().max_by(|a, b| a.1.total_cmp(b.1))?;
        let channel = self.powers[bin * self.channels..].iter().position(|&own| own == power)?;
        (power > WORTH_TRYING).then_some((bin, channel))
    }

    /// Gives up on all within a lift-off and a half of a place.
    pub fn give_up(&mut self, scene: &Scene, bin: usize, channel: usize) {
        let (head, at) = (scene.head, scene.place(bin));
        let reach = 1.5 * head.lift_off.max(scene.grid.step);
        let bins = scene.bins(at - reach..at + reach);
        for (other, sensor) in head.sensors.iter().enumerate() {
            if head.across(head.sensors[channel].side, sensor.side).abs()
                <= reach.max(1.1 * head.pitch())
            {
                bins.clone().for_each(|bin| self.powers[bin * self.channels + other] = f64::NAN);
            }
        }
        self.update(scene, bins, &[]);
    }
}

pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
