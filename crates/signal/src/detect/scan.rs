//! What the band-pass filters show of some channels: their peaks, and the noise between those.

use std::ops::Range;

use rayon::prelude::*;

use super::level::{self, BURST_CELL};
use super::peaks::{self, Band, Peak};
use crate::condition::{Channel, Conditioned, MAX_GAIN_ERROR};
use crate::medians::median_of;
use crate::scan::{greater, sum};

/// All peaks that any [`Detector`](super::Detector) could use, by scale and then by place. Runs on
/// rayon's threads.
pub fn peaks(conditioned: &Conditioned) -> Vec<Peak> {
    Scan::of(conditioned).peaks
}

/// The bands of conditioned channels.
pub struct Scan {
    /// As [`peaks`] gives them.
    pub peaks: Vec<Peak>,
    /// The live channels, and each one's bands.
    numbers: Vec<usize>,
    banks: Vec<Vec<Band>>,
    bursts: Vec<f64>,
    /// The live channels' white noise.
    white: Vec<f64>,
}

/// The standard deviation of one band, in some stretch of one channel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Noise {
    /// What it is for most of the stretch. A pulse doesn't raise it, but pulse upon pulse does.
    pub usual: f64,
    /// The most that a peak there is judged against, or that the band shows.
    pub worst: f64,
}

impl Scan {
    /// Runs on rayon's threads.
    pub fn of(conditioned: &Conditioned) -> Self {
        let (numbers, live): (Vec<usize>, Vec<&Channel>) =
            conditioned.channels().iter().enumerate().filter(|(_, c)| c.noise > 0.0).unzip();
        let (banks, roughness): (Vec<_>, Vec<_>) = live
            .par_iter()
            .map(|channel| (peaks::bank(channel), level::roughness(channel)))
            .unzip();
        let bursts = level::bursts(&roughness);
        let white =
            |(own, channel): (&Vec<f64>, &&Channel)| channel.noise * level::calm(own, &bursts);
        let white = roughness.iter().zip(&live).map(white).collect();
        Self { peaks: peaks::find(&banks, &numbers, &bursts), numbers, banks, bursts, white }
    }

    /// Its peaks, without the memory of its bands.
    pub fn into_peaks(self) -> Vec<Peak> {
        self.peaks
    }

    /// The scales that the signal is long enough for.
    pub fn scales(&self) -> u8 {
        self.banks.first().map_or(0, Vec::len) as u8
    }

    /// `None` if the channel is dead, or doesn't have that scale or those samples.
    pub fn noise(&self, channel: usize, scale: u8, samples: Range<usize>) -> Option<Noise> {
        let level = &self.band(channel, scale)?.level;
        let cells = cells_of(&samples, level.cell << scale);
        let (judged, measured) = (level.cells.get(cells.clone())?, &level.measured[cells]);
        let burst =
            self.bursts.get(cells_of(&samples, BURST_CELL))?.iter().copied().fold(1.0, greater);
        let worst = judged.iter().chain(measured).copied().fold(burst * level.overall, greater);
        Some(Noise { usual: median_of(measured.iter().copied()), worst })
    }

    /// Each of so many channels' gain against the typical one, within a factor of 1.3. It goes by all of
    /// their white noise, and so is good to about one percent.
    pub fn gains(&self, channels: usize) -> Vec<f64> {
        let level = |channel| {
            Some(self.white[self.numbers.binary_search(&channel).ok()?]).filter(|it| *it > 0.0)
        };
        let levels = Vec::from_iter((0..channels).map(level));
        let typical = median_of(levels.iter().flatten().copied());
        let gain = |level: f64| (level / typical).clamp(MAX_GAIN_ERROR.recip(), MAX_GAIN_ERROR);
        levels.into_iter().map(|level| level.map_or(1.0, gain)).collect()
    }

    /// How well a channel's band correlates with that of one beside it, from 0 to 1. A sensor's own
    /// noise doesn't; a field that both see does.
    pub fn coherence(&self, channel: usize, scale: u8, samples: Range<usize>) -> f64 {
        let values =
            |channel| self.band(channel, scale)?.values.get(cells_of(&samples, 1 << scale));
        let dot = |a, b| sum([a, b], |[a, b]| a * b);
        let with = |other| {
            let (a, b) = (values(channel)?, values(other)?);
            Some(dot(a, b).abs() / (dot(a, a) * dot(b, b)).sqrt())
        };
        [channel.wrapping_sub(1), channel + 1].into_iter().filter_map(with).fold(0.0, greater)
    }

    fn band(&self, channel: usize, scale: u8) -> Option<&Band> {
        self.banks[self.numbers.binary_search(&channel).ok()?].get(usize::from(scale))
    }
}

fn cells_of(samples: &Range<usize>, cell: usize) -> Range<usize> {
    samples.start / cell..samples.end.div_ceil(cell)
}
