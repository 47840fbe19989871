//! The channels' gains in one tile, against those at calibration.

use std::f64::consts::TAU;

use cordscan_signal::detect::Scan;
use cordscan_signal::median_of;

use crate::Reference;
use crate::chain::ConditionedTile;
use crate::coverage::Cell;

/// Channels whose noise levels differ by less than this share may differ by chance.
const NOISE_SCATTER: f64 = 0.04;

/// What has changed since the calibration.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Gains {
    /// Each channel's change against the others.
    pub each: Vec<f64>,
    /// The strand wave's change as a whole; 1 without one.
    pub wave: f64,
}

impl Gains {
    /// An amplifier's gain shows in its channel's noise. The strand wave shows it more exactly, and the sensor's
    /// too, but it also changes where the rope runs off centre. Each ring has so many channels.
    pub fn of(tile: &ConditionedTile, scan: &Scan, reference: &Reference, ring: usize) -> Self {
        let (cells, channels) =
            (Vec::from_iter(Cell::all(tile, scan).step_by(2)), 0..reference.channels.len());
        let noise = |channel: usize| {
            scan.noise(channel, 0, tile.core.clone()).map_or(0.0, |it| it.usual)
                / reference.channels[channel].noise.first().unwrap_or(&0.0)
        };
        let mut changes = pattern(channels.clone().map(noise)).0;
        if !is_uneven(&changes) {
            changes.fill(0.0);
        }
        let mut wave = 1.0;
        if let Some(usual) = reference.wave.as_ref().filter(|wave| !wave.in_phase) {
            let waves = Vec::from_iter(cells.iter().map(Cell::waves));
            let seen = Vec::from_iter(waves.iter().filter_map(|own| usual.among(own)));
            let ratio = |at: usize| {
                median_of(seen.iter().map(|it| it.amplitudes[at]))
                    / usual.amplitudes[at]
                    / changes[at].exp()
            };
            let (rest, whole) = pattern(channels.map(ratio));
            let rest = rest.chunks(ring).flat_map(without_sway);
            changes.iter_mut().zip(rest).for_each(|(change, rest)| *change += rest);
            wave = whole;
        }
        Self { each: changes.into_iter().map(f64::exp).collect(), wave }
    }
}

/// A pattern round a ring, less what a rope that is off centre would give: one cosine.
fn without_sway(ring: &[f64]) -> impl Iterator<Item = f64> {
    let turn = |at: usize| (TAU * at as f64 / ring.len() as f64).sin_cos();
    let part = |of: fn((f64, f64)) -> f64| {
        let sum: f64 = ring.iter().enumerate().map(|(at, value)| value * of(turn(at))).sum();
        if ring.len() > 2 { 2.0 * sum / ring.len() as f64 } else { 0.0 }
    };
    let (sin, cos) = (part(|it| it.0), part(|it| it.1));
    ring.iter().enumerate().map(move |(at, value)| value - sin * turn(at).0 - cos * turn(at).1)
}

/// The logarithm of each value over their median, and that median. One that is no positive number gives 0.
pub(crate) fn pattern(values: impl Iterator<Item = f64> + Clone) -> (Vec<f64>, f64) {
    let usual = Some(median_of(values.clone().filter(|it| it.is_normal())))
        .filter(|it| *it > 0.0)
        .unwrap_or(1.0);
    (
        values
            .map(|it| if it.is_normal() { (it / usual).ln().clamp(-1.0, 1.0) } else { 0.0 })
            .collect(),
        usual,
    )
}

/// Whether a pattern of noise levels is more than their scatter.
pub(crate) fn is_uneven(pattern: &[f64]) -> bool {
    pattern.iter().map(|it| it * it).sum::<f64>() > pattern.len() as f64 * NOISE_SCATTER.powi(2)
}
