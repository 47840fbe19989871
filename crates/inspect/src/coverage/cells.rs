//! What a tile reads in each short cell: its noise and its steady waves.

use std::ops::Range;

use cordscan_signal::detect::{Noise, Scan};

use crate::chain::{ConditionedTile, LocalWave};

/// The samples in a cell: a few dozen lift-offs, and enough for a noise level.
pub(super) const CELL: usize = 512;

/// Some samples of a tile.
pub(crate) struct Cell<'a> {
    pub tile: &'a ConditionedTile,
    pub scan: &'a Scan,
    pub samples: Range<usize>,
}

impl<'a> Cell<'a> {
    /// The cells of a tile's core. A short rest goes with the one before.
    pub fn all(tile: &'a ConditionedTile, scan: &'a Scan) -> impl Iterator<Item = Self> {
        let (core, count) = (&tile.core, (tile.core.len() / CELL).max(1));
        let end =
            move |cell: usize| if cell == count { core.end } else { core.start + cell * CELL };
        (0..count).map(move |cell| Self { tile, scan, samples: end(cell)..end(cell + 1) })
    }

    pub fn channels(&self) -> usize {
        self.tile.conditioned.channels().len()
    }

    /// `None` if the channel has a fault here, or the recording is too short for that scale.
    pub fn noise(&self, channel: usize, scale: u8) -> Option<Noise> {
        let faults = &self.tile.conditioned.channels()[channel].faults;
        let next =
            faults.get(faults.partition_point(|fault| fault.samples.end <= self.samples.start));
        let is_clear = next.is_none_or(|fault| fault.samples.start >= self.samples.end);
        self.scan.noise(channel, scale, self.samples.clone()).filter(|_| is_clear)
    }

    /// The readings that were averaged into a sample, which lowers the noise by their root.
    pub fn readings_per_sample(&self) -> f64 {
        let rows = &self.tile.axis.rows[self.samples.clone()];
        (rows[rows.len() - 1] - rows[0] + 1.0) / rows.len() as f64 / self.tile.hold
    }

    /// The steady waves in its middle.
    pub fn waves(&self) -> Vec<LocalWave> {
        self.tile.waves_at(self.samples.start.midpoint(self.samples.end))
    }
}
