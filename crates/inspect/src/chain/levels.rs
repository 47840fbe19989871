//! What shows a run's gain, and can't grow with its damage.

use cordscan_signal::condition::same_period;
use cordscan_signal::{median, median_of};
use serde::Serialize;

use super::condition::ConditionedTile;

/// The noise and the strand wave of some stretch.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Levels {
    /// Each channel's deviation; 0 for a dead one.
    pub noise: Vec<f64>,
    /// The period and the median amplitude of the strongest steady wave that isn't hum.
    pub strand_wave: Option<(f64, f64)>,
}

impl Levels {
    pub(crate) fn of(tile: &ConditionedTile) -> Self {
        let waves = tile.waves_at(tile.core.start.midpoint(tile.core.end));
        Self {
            noise: tile.conditioned.channels().iter().map(|it| it.noise).collect(),
            strand_wave: (waves.into_iter().filter(|wave| !wave.in_phase))
                .map(|mut wave| (wave.period, median(&mut wave.amplitudes)))
                .max_by(|a, b| a.1.total_cmp(&b.1)),
        }
    }

    /// Those of a whole run. It has a strand wave if most of its stretches do.
    pub fn usual(stretches: &[Self]) -> Self {
        let of_channel =
            |at: usize| median_of(stretches.iter().map(|it| it.noise[at]).filter(|&it| it > 0.0));
        let waves = || stretches.iter().filter_map(|it| it.strand_wave);
        Self {
            noise: (0..stretches.first().map_or(0, |it| it.noise.len())).map(of_channel).collect(),
            strand_wave: (2 * waves().count() > stretches.len())
                .then(|| (median_of(waves().map(|it| it.0)), median_of(waves().map(|it| it.1)))),
        }
    }

    /// Its strand wave over that of an earlier run, if both show the same.
    pub(crate) fn strand_gain(&self, earlier: &Self) -> Option<f64> {
        let (base, new) = earlier.strand_wave.zip(self.strand_wave)?;
        same_period(base.0, new.0).then(|| new.1 / base.1)
    }
}
