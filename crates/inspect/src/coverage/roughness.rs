//! Finds distributed damage without a reference, against the run's own quietest stretches.

use std::ops::Range;

use cordscan_signal::detect::white_gain;
use cordscan_signal::quantile;

use super::cells::Cell;
use super::check::{ROUGH, is_coherent};
use crate::Place;
use crate::reference::HEIGHT_PER_COEFFICIENT;

/// The scales at which dense damage shows, and shaking doesn't yet.
const SCALES: [u8; 3] = [1, 2, 3];
/// The share of a run that is taken to be sound.
const QUIETEST: f64 = 0.1;

/// How rough one cell is.
pub(super) struct Roughness {
    pub place: Place,
    /// At each scale: the most that a channel's level is of what its white noise would give, and whether
    /// a neighbour shares it.
    levels: [(f32, bool); SCALES.len()],
    /// From the first to the last channel that has half of the most.
    pub channels: Range<usize>,
    /// The height of a pulse at that level.
    amplitude: f32,
}

impl Roughness {
    pub fn of(cell: &Cell, place: Place) -> Option<Self> {
        let level =
            |channel, scale| Some(cell.noise(channel, scale)?.usual / white_gain(scale.into()));
        let white = Vec::from_iter((0..cell.channels()).map(|channel| level(channel, 0)));
        let (mut levels, mut channels, mut highest, mut amplitude) =
            ([(0.0, false); SCALES.len()], 0..0, 0.0, 0.0);
        for (own, scale) in levels.iter_mut().zip(SCALES) {
            let ratios =
                (0..cell.channels()).filter_map(|at| Some((at, level(at, scale)? / white[at]?)));
            let ratios = Vec::from_iter(ratios);
            let &(channel, most) = ratios.iter().max_by(|a, b| a.1.total_cmp(&b.1))?;
            *own = (most as f32, most > ROUGH && is_coherent(cell, channel, scale));
            let mut high = ratios.iter().filter(|it| it.1 >= most / 2.0).map(|it| it.0);
            if let (true, Some(first)) = (most > highest, high.next()) {
                (channels, highest) = (first..high.next_back().unwrap_or(first) + 1, most);
                amplitude = (HEIGHT_PER_COEFFICIENT * cell.noise(channel, scale)?.usual) as f32;
            }
        }
        Some(Self { place, levels, channels, amplitude })
    }
}

/// For each cell, whether it is far rougher than the quietest.
pub(super) fn rough(cells: &[Roughness]) -> impl Iterator<Item = bool> {
    let quiet: [f32; SCALES.len()] = std::array::from_fn(|scale| {
        (quantile(cells.iter().map(|cell| cell.levels[scale].0.into()), QUIETEST) as f32).max(1.0)
    });
    let is_rough = move |(&(level, shared), quiet): (&(f32, bool), f32)| {
        shared && level > ROUGH as f32 * quiet
    };
    cells.iter().map(move |cell| cell.levels.iter().zip(quiet).any(is_rough))
}

/// The highest amplitude and level of the cells in a place.
pub(super) fn strength(cells: &[Roughness], place: &Place) -> [f64; 2] {
    let first = cells.partition_point(|cell| cell.place.rows.start < place.rows.start);
    let inside = || cells[first..].iter().take_while(|cell| cell.place.rows.end <= place.rows.end);
    let level = inside().flat_map(|cell| cell.levels).map(|(level, _)| level).fold(0.0, f32::max);
    [inside().map(|cell| cell.amplitude).fold(0.0, f32::max).into(), level.into()]
}
