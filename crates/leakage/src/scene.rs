//! A signal in bins, the breaks that have been placed in it, and what they leave unexplained.

use std::ops::Range;

use nalgebra::DVector;

use crate::field::{AT, GAP_SQUARED, Grid, LANES, Params, REACH_ACROSS, SIDE, WIDTH_SQUARED};
use crate::head::{Head, Section};
use crate::patch::{Freedom, Patch, Wave, nuisance};
use crate::stats::median;

/// Samples are averaged down to about so many bins in a lift-off. The field has no finer detail.
const BINS_PER_LIFT_OFF: f64 = 3.0;
/// The lift-offs on either side of a break that it is fitted on, and that its field is followed for.
pub(crate) const FITTED: f64 = 7.0;
const FOLLOWED: f64 = 14.0;
/// Breaks within so many lift-offs are fitted together, up to so many of them.
const NEAR: f64 = 4.0;
const MOST_TOGETHER: usize = 4;

/// Evenly spaced samples of all of a head's channels.
#[derive(Clone, Debug, PartialEq)]
pub struct Signal<'a> {
    /// Of equal length, and finite. The first sample is at place 0.
    pub channels: Vec<&'a [f64]>,
    /// From one sample to the next.
    pub step: f64,
    /// Each channel's deviation of its white noise; 0 for one that is to be left out.
    pub noise: Vec<f64>,
    /// The steady waves that were taken out.
    pub waves: Vec<Wave>,
}

#[derive(Clone)]
pub(crate) struct Scene<'a> {
    pub head: &'a Head,
    pub grid: Grid,
    /// The samples in a bin.
    pub readings: f64,
    pub waves: &'a [Wave],
    /// For each channel, 1 over the noise of a bin.
    pub weights: Vec<f64>,
    /// For each channel, in deviations of that noise.
    pub residual: Vec<Vec<f64>>,
    pub sources: Vec<Params>,
    /// Those that have been taken out for good.
    pub fixed: Vec<Params>,
    pub freedom: Freedom,
}

impl<'a> Scene<'a> {
    pub fn new(head: &'a Head, signal: &'a Signal) -> Self {
        let readings = (head.lift_off / BINS_PER_LIFT_OFF / signal.step + 0.25).floor().max(1.0);
        let weight = |&noise: &f64| if noise > 0.0 { readings.sqrt() / noise } else { 0.0 };
        let weights = Vec::from_iter(signal.noise.iter().map(weight));
        let binned = |(samples, weight): (&&[f64], &f64)| {
            let mean = |bin: &[f64]| weight * bin.iter().sum::<f64>() / readings;
            samples.chunks_exact(readings as usize).map(mean).collect()
        };
        let grid = Grid {
            first: (readings - 1.0) / 2.0 * signal.step,
            step: readings * signal.step,
            smoothing: (readings * readings - 1.0) * signal.step.powi(2) / 24.0,
        };
        let residual = signal.channels.iter().zip(&weights).map(binned).collect();
        Self {
            head,
            grid,
            readings,
            waves: &signal.waves,
            weights,
            residual,
            sources: Vec::new(),
            fixed: Vec::new(),
            freedom: Freedom::Whole,
        }
    }

    pub fn place(&self, bin: usize) -> f64 {
        self.grid.first + self.grid.step * bin as f64
    }

    pub fn bins(&self, along: Range<f64>) -> Range<usize> {
        let bin = |x: f64| {
            (((x - self.grid.first) / self.grid.step).ceil() as usize).min(self.residual[0].len())
        };
        bin(along.start)..bin(along.end)
    }

    /// The bins within so many lift-offs of any of some breaks.
    pub fn bins_near(&self, sources: &[Params], lift_offs: f64) -> Range<usize> {
        let reach =
            |source: &Params| source[GAP_SQUARED].sqrt() / 2.0 + lift_offs * self.head.lift_off;
        let from = sources.iter().map(|it| it[AT] - reach(it)).fold(f64::INFINITY, f64::min);
        self.bins(from..sources.iter().map(|it| it[AT] + reach(it)).fold(from, f64::max))
    }

    /// Each with its weight.
    pub fn live_channels(&self) -> Vec<(usize, f64)> {
        self.weights.iter().copied().enumerate().filter(|it| it.1 > 0.0).collect()
    }

    /// The live channels that see any of some breaks.
    pub fn channels_near(&self, sources: &[Params]) -> Vec<(usize, f64)> {
        let sees = |side: f64, source: &Params| match self.head.section {
            Section::Rope { .. } => true,
            Section::Belt { sensor_pitch } => {
                let reach = (REACH_ACROSS * self.head.lift_off).max(1.5 * sensor_pitch);
                (side - source[SIDE]).abs() <= source[WIDTH_SQUARED].sqrt() / 2.0 + reach
            }
        };
        let mut channels = self.live_channels();
        channels.retain(|&(at, _)| sources.iter().any(|it| sees(self.head.sensors[at].side, it)));
        channels
    }

    /// From the edge of one break to that of another.
    pub fn distance(&self, a: &Params, b: &Params) -> f64 {
        let beyond = |apart: f64, size: usize| {
            (apart.abs() - (a[size].sqrt() + b[size].sqrt()) / 2.0).max(0.0)
        };
        let across = beyond(self.head.across(a[SIDE], b[SIDE]), WIDTH_SQUARED);
        beyond(a[AT] - b[AT], GAP_SQUARED).hypot(across)
    }

    /// The breaks whose fields mingle with one's, the nearest first.
    pub fn neighbours(&self, source: &Params) -> Vec<usize> {
        let lift = self.head.lift_off;
        let about = self
            .sources
            .iter()
            .enumerate()
            .filter(|(_, it)| (it[AT] - source[AT]).abs() < FOLLOWED * lift);
        let apart = |(at, other): (usize, &Params)| {
            (self.distance(source, other) + 1e-3 * (other[AT] - source[AT]).abs(), at)
        };
        let mut near = Vec::from_iter(about.map(apart).filter(|it| it.0 < NEAR * lift));
        near.sort_by(|a, b| a.0.total_cmp(&b.0));
        near.into_iter()
            .take(if self.freedom != Freedom::Whole { MOST_TOGETHER / 2 } else { MOST_TOGETHER })
            .map(|it| it.1)
            .collect()
    }

    pub fn of(&self, group: &[usize]) -> Vec<Params> {
        group.iter().map(|&at| self.sources[at]).collect()
    }

    /// The residual on some bins and channels.
    pub fn patch_on(&self, bins: Range<usize>, channels: Vec<(usize, f64)>) -> Option<Patch<'a>> {
        let bins = bins.start..bins.end.max(bins.start) - bins.len() % LANES;
        (bins.len() >= 8 && !channels.is_empty()).then_some(())?;
        let values = channels.iter().flat_map(|it| &self.residual[it.0][bins.clone()]);
        Some(Patch {
            head: self.head,
            grid: Grid { first: self.place(bins.start), ..self.grid },
            target: DVector::from_vec(values.copied().collect()),
            nuisance: nuisance(
                bins.len(),
                self.grid.step,
                self.head.lift_off,
                self.waves,
                self.readings,
            ),
            freedom: self.freedom,
            channels,
            bins,
        })
    }

    /// The signal around a group of placed breaks and some `others`, as if that group weren't placed.
    pub fn patch(&self, group: &[usize], others: &[Params]) -> Option<Patch<'a>> {
        let all = [&self.of(group), others].concat();
        let mut patch = self.patch_on(
            self.bins_near(
                &all,
                if self.freedom != Freedom::Whole { FITTED / 2.0 + 1.0 } else { FITTED },
            ),
            self.channels_near(&all),
        )?;
        for source in &all[..group.len()] {
            patch.target += patch.field(source);
        }
        Some(patch)
    }

    /// Puts other breaks in a group's place, in its order. Any more come last.
    pub fn replace(&mut self, group: &[usize], others: &[Params]) {
        let old = self.of(group);
        for (source, sign) in
            old.iter().map(|it| (it, 1.0)).chain(others.iter().map(|it| (it, -1.0)))
        {
            let bins = self.bins_near(&[*source], FOLLOWED);
            let grid = Grid { first: self.place(bins.start), ..self.grid };
            for (channel, weight) in self.channels_near(&[*source]) {
                let field = self.head.field(
                    (&self.head.sensors[channel], sign * weight),
                    source,
                    grid,
                    bins.len(),
                );
                self.residual[channel][bins.clone()]
                    .iter_mut()
                    .zip(field)
                    .for_each(|(rest, field)| *rest += field);
            }
        }
        group.iter().zip(others).for_each(|(&at, source)| self.sources[at] = *source);
        self.sources.extend(others.iter().skip(group.len()));
        let mut spare = Vec::from_iter(group.iter().copied().skip(others.len()));
        spare.sort_unstable();
        spare.into_iter().rev().for_each(|at| _ = self.sources.swap_remove(at));
    }
}

/// The variance of the noise in a residual, which a misfit in a few bins doesn't raise. It is from 1 to 4:
/// more than that is signal.
pub(crate) fn noise_variance(residual: &DVector<f64>) -> f64 {
    /// The median of χ² with one degree of freedom.
    const MEDIAN_SQUARE: f64 = 0.455;
    (median(residual.iter().map(|x| x * x)).unwrap_or(0.0) / MEDIAN_SQUARE).clamp(1.0, 4.0)
}

/// By how much a residual's χ² is more than noise of some variance would give.
pub(crate) fn excess(residual: &DVector<f64>, variance: f64) -> f64 {
    let count = residual.len() as f64;
    (residual.norm_squared() - variance * (count + 2.0 * (2.0 * count).sqrt())).max(0.0)
}
