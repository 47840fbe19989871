//! The steady waves that were taken out, before resampling or after it.

use cordscan_signal::condition::{Wave, same_period};

/// A wave in one tile.
#[derive(Clone)]
pub(crate) struct PlacedWave {
    pub wave: Wave,
    /// In the axis's unit.
    pub period: f64,
    /// For a tile of the recording's own rows: its first row, and the rows that it answers for.
    pub rows: Option<(usize, std::ops::Range<usize>)>,
}

impl PlacedWave {
    /// Its amplitude in each channel at a sample of the resampled tile, which lies at `row`. `None` if it
    /// wasn't there.
    fn amplitudes(&self, channels: usize, sample: usize, row: usize) -> Option<Vec<f64>> {
        let at = match &self.rows {
            Some((start, core)) => core.contains(&row).then(|| row - start)?,
            None => sample,
        };
        Some((0..channels).map(|channel| self.wave.amplitude(channel, at)).collect())
    }
}

/// One steady wave at one place.
pub(crate) struct LocalWave {
    pub period: f64,
    pub in_phase: bool,
    /// In each channel.
    pub amplitudes: Vec<f64>,
}

impl LocalWave {
    /// Whether it is the wave of some period and kind. At some speed, the hum has the strand wave's period.
    pub fn is(&self, period: f64, in_phase: bool) -> bool {
        self.in_phase == in_phase && same_period(self.period, period)
    }
}

/// The waves at a sample that lies at `row`. Each comes once, though part of it may have been taken out
/// before resampling and part after.
pub(super) fn at(
    waves: &[PlacedWave],
    channels: usize,
    sample: usize,
    row: usize,
) -> Vec<LocalWave> {
    let mut all = Vec::<LocalWave>::new();
    for wave in waves {
        let Some(amplitudes) = wave.amplitudes(channels, sample, row) else { continue };
        match all.iter_mut().find(|known| known.is(wave.period, wave.wave.in_phase)) {
            Some(known) => {
                known.amplitudes.iter_mut().zip(amplitudes).for_each(|(sum, more)| *sum += more);
            }
            None => all.push(LocalWave {
                period: wave.period,
                in_phase: wave.wave.in_phase,
                amplitudes,
            }),
        }
    }
    all
}

/// The amplitude of all waves together in one channel.
pub(crate) fn total_amplitude(waves: &[LocalWave], channel: usize) -> f64 {
    waves.iter().map(|wave| wave.amplitudes[channel].powi(2)).sum::<f64>().sqrt()
}
