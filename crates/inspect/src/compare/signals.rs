//! Sets a site's two signals side by side: how large each is, and how far apart they lie.
//!
//! A shift is the peak of the cross-correlation (Knapp and Carter, IEEE Transactions on Acoustics,
//! Speech, and Signal Processing 24, 1976), refined by a parabola.

use std::ops::Range;

use cordscan_core::argmax;

use super::elongation::TiePoint;
use super::map::{BASE, NEW};
use super::residual;
use super::windows::{Excerpt, FRINGE, MARGIN, Window};

/// The cells of a signal's first and last wave.
const WAVE: usize = 14;
/// The correlation from which two waves are the same.
const ALIKE: f64 = 0.6;
/// A signal starts where its energy first reaches this share of its peak.
const ONSET: f64 = 0.12;

/// A new part has at least this many times a cell's noise in energy, and this share of the site's peak.
const NEW_PART: (f64, f64) = (200.0, 0.04);

pub(crate) struct Signals {
    runs: [Excerpt; 2],
    /// The shifts of the first wave and of the last, if both runs show them.
    ends: Option<[Shift; 2]>,
}

/// Where a wave lies in the base run, and how much later in the new one; in cells.
#[derive(Clone, Copy)]
struct Shift {
    at: f64,
    by: f64,
    /// The standard deviation of `by`.
    error: f64,
    /// Whether the new run has the channels in reverse.
    turned: bool,
}

impl Signals {
    pub fn new(runs: [Excerpt; 2]) -> Self {
        let signals = Self { runs, ends: None };
        Self { ends: signals.find_ends(), ..signals }
    }

    fn site(&self) -> Range<usize> {
        self.runs[BASE].site()
    }

    /// Each channel's energy in the site, less that of its noise.
    pub fn energies(&self, run: usize) -> Vec<f64> {
        self.runs[run].energies()
    }

    /// Where its first and last wave lie in the base run, and the new run's lead there. `sign` is the map's.
    pub fn ties(&self, [base, new]: &[Window; 2], sign: f64) -> Option<[TiePoint; 2]> {
        Some(self.ends?.map(|shift| TiePoint {
            at: base.start + shift.at * base.cell,
            lead: sign * new.start - base.start + shift.by * base.cell,
            error: shift.error * base.cell,
        }))
    }

    /// For each channel, the energy in the wave around each cell, less that of its noise.
    fn profiles(&self, run: usize) -> Vec<Vec<f64>> {
        let profile = |(values, noise): (&Vec<f64>, &f64)| {
            let around = |cell: usize| {
                &values[cell.saturating_sub(WAVE / 2)..values.len().min(cell + WAVE / 2 + 1)]
            };
            (0..values.len()).map(|cell| around(cell).iter().map(|x| x * x - noise).sum()).collect()
        };
        self.runs[run].channels.iter().zip(&self.runs[run].noise).map(profile).collect()
    }

    /// Whether the new signal has a pulse that the old one doesn't explain, or a part that is twice as large as
    /// anything near it was, as where a cord has broken within a splice. That hardly changes the energy of
    /// the whole.
    pub fn has_new_part(&self, gain: f64) -> bool {
        let Some([head, tail]) = self.ends else { return false };
        if !head.turned
            && residual::has_new_pulse(
                &self.runs,
                self.site(),
                [head, tail].map(|it| (it.at, it.by)),
            )
        {
            return true;
        }
        let (mut base, new) = (self.profiles(BASE), self.profiles(NEW));
        if head.turned {
            base.reverse();
        }
        let peak = new.iter().flat_map(|it| &it[self.site()]).copied().fold(0.0, f64::max);
        let (most, least) =
            (head.by.max(tail.by) + FRINGE as f64, head.by.min(tail.by) - FRINGE as f64);
        // A belt may have wandered by a channel, and a rope may have turned by any number. In a short
        // site, the size shows a new part.
        let sideways = if tail.at - head.at > 2.0 * WAVE as f64 { 1 } else { new.len() };
        (0..new.len()).any(|channel| {
            let beside =
                &base[channel.saturating_sub(sideways)..base.len().min(channel + sideways + 1)];
            let floor = (NEW_PART.0 * self.runs[NEW].noise[channel]).max(NEW_PART.1 * peak);
            self.site().any(|cell| {
                let near = (cell as f64 - most) as usize..=(cell as f64 - least) as usize;
                let before =
                    beside.iter().flat_map(|it| &it[near.clone()]).copied().fold(0.0, f64::max);
                new[channel][cell] > (2.0 * gain).powi(2) * before + floor
            })
        })
    }

    /// Whether both runs show the same shape, up to `reach` cells apart.
    pub fn are_alike(&self, reach: usize) -> bool {
        self.shift(self.site(), reach).is_some()
    }

    fn find_ends(&self) -> Option<[Shift; 2]> {
        let (profiles, site) = (self.profiles(BASE), self.site());
        let profile = Vec::from_iter(
            (0..site.end).map(|cell| profiles.iter().map(|it| it[cell]).sum::<f64>()),
        );
        let least = ONSET * profile[site.clone()].iter().copied().fold(0.0, f64::max);
        let strong = |cell: &usize| profile[*cell] >= least;
        let (first, last) = (site.clone().find(strong)?, site.rev().find(strong)?);
        let wave = |cells: Range<usize>| self.shift(cells, MARGIN - WAVE - 2);
        Some([wave(first..first + WAVE + 4)?, wave(last - WAVE - 3..last + 1)?])
    }

    /// The strongest channel of each run, lined up.
    pub fn waveforms(&self) -> [Vec<f64>; 2] {
        let (site, both) = (self.site(), [BASE, NEW].map(|run| self.energies(run)));
        let channel = argmax(both[BASE].iter().zip(&both[NEW]).map(|(a, b)| a + b));
        let by = self.ends.map_or(0.0, |[head, tail]| head.by.midpoint(tail.by));
        let firsts = [(BASE, site.start), (NEW, (site.start as f64 + by).round() as usize)];
        firsts.map(|(run, first)| self.runs[run].channels[channel][first..][..site.len()].to_vec())
    }

    /// The shift at which some cells of the base run correlate best with the new, if they are alike.
    /// A head that has been turned round has its channels in reverse, and may have the other sign.
    fn shift(&self, cells: Range<usize>, reach: usize) -> Option<Shift> {
        let [base, new] = self.runs.each_ref().map(|excerpt| &excerpt.channels);
        let reach = reach.min(cells.start).min(base[0].len() - cells.end);
        let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
        let own: Vec<&[f64]> = base.iter().map(|channel| &channel[cells.clone()]).collect();
        let energy: f64 = own.iter().map(|wave| dot(wave, wave)).sum();
        let correlations = |order: Vec<&Vec<f64>>| -> Vec<f64> {
            let at = |first: usize| {
                let waves = order.iter().map(|channel| &channel[first..][..cells.len()]);
                let (both, its) = own
                    .iter()
                    .zip(waves)
                    .fold((0.0, 0.0), |sums, (a, b)| (sums.0 + dot(a, b), sums.1 + dot(b, b)));
                both.abs() / (energy * its).sqrt().max(f64::MIN_POSITIVE)
            };
            (cells.start - reach..=cells.start + reach).map(at).collect()
        };
        let peak = |all: &[f64]| all[argmax(all.iter().copied())];
        let [straight, turned] =
            [new.iter().collect(), new.iter().rev().collect()].map(correlations);
        let (turned, all) =
            if peak(&turned) > peak(&straight) { (true, turned) } else { (false, straight) };
        // A true peak: the slope of a splice's next step can rise higher, at the end of the reach.
        let peaks = all.array_windows().zip(1..).filter(|([a, b, c], _)| a <= b && b >= c);
        let (&[before, top, after], best): (_, usize) =
            peaks.max_by(|a, b| a.0[1].total_cmp(&b.0[1]))?;
        let bend = 2.0 * top - before - after;
        let weighted =
            |cell: usize| cell as f64 * base.iter().map(|it| it[cell].powi(2)).sum::<f64>();
        (top >= ALIKE && bend > 0.0).then(|| Shift {
            at: cells.clone().map(weighted).sum::<f64>() / energy,
            turned,
            by: best as f64 - reach as f64 + 0.5 * (after - before) / bend,
            // What doesn't correlate is taken for noise, spread over the cells of one wave.
            error: ((1.0 - top).max(0.0) * 2.0 / (bend * WAVE as f64)).sqrt().hypot(0.05),
        })
    }
}
