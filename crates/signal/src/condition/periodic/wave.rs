//! A steady wave, once it has been taken out.

/// Periods this near each other are one wave's, whose speed or lay has changed a little.
const SAME_PERIOD: f64 = 1.15;

/// Whether two periods are those of one wave.
pub fn same_period(a: f64, b: f64) -> bool {
    a.max(b) <= SAME_PERIOD * a.min(b)
}

/// A steady wave that was taken out.
#[derive(Clone, Debug, PartialEq)]
pub struct Wave {
    /// In samples.
    pub period: f64,
    /// Whether all channels swing together, as they do with mains hum. A strand wave goes round the ring.
    pub in_phase: bool,
    /// The samples from one amplitude to the next.
    pub(super) hop: usize,
    /// For each channel; none for a dead one.
    pub(super) amplitudes: Vec<Vec<f32>>,
}

impl Wave {
    /// Its amplitude in a channel, around a sample.
    pub fn amplitude(&self, channel: usize, sample: usize) -> f64 {
        let own = self.amplitudes.get(channel).map_or(&[][..], Vec::as_slice);
        own.get((sample / self.hop).saturating_sub(1)).or(own.last()).map_or(0.0, |&it| it.into())
    }
}
