//! How much flux an event leaks: a size that adds up, however many defects it holds.
//!
//! A peak's height doesn't add up: six breaks round a rope are no higher than one. The area under the
//! signal, summed over all channels, does. It is taken in the band that suits a single defect, where
//! drift and shaking are gone.

use cordscan_signal::detect::band;
use cordscan_signal::{NORMAL_MEDIAN, median};

use crate::chain::Event;

/// A channel has a part in an event if it reaches this many deviations, which its noise seldom does.
const TAKES_PART: f64 = 3.5;
/// A step may read this many times as high in one channel, which has one more of its cords under it.
const UNEVEN_STEP: f64 = 2.0;

/// Each channel's area, in the recording's unit times samples. `None` if the recording ends within the
/// event, so that part of it is unseen.
pub(crate) fn sizes(event: &Event, scale: u8) -> Option<Vec<f64>> {
    let (length, reach) = (event.surroundings[0].len(), 2 << scale);
    let inside = event.inside.start.checked_sub(reach)?..event.inside.end + reach;
    (inside.end <= length).then_some(())?;
    let size = |channel: &&[f64]| {
        let band = band(channel, scale)?;
        // Neighbouring coefficients say the same.
        let around = band[..inside.start].iter().chain(&band[inside.end..]).step_by(1 << scale);
        let noise = median(&mut Vec::from_iter(around.map(|x| x.abs()))) / NORMAL_MEDIAN;
        let own = &band[inside.clone()];
        // Noise adds to a sample's square, and is seldom more than two deviations.
        let area = || own.iter().map(|x| (x * x - 4.0 * noise * noise).max(0.0).sqrt()).sum();
        Some(if own.iter().any(|x| x.abs() > TAKES_PART * noise) { area() } else { 0.0 })
    };
    event.surroundings.iter().map(size).collect()
}

/// The highest pulse that the channels a little to either side lack, as a share of the event's peak. A
/// splice's steps run across the whole belt, so between them this is a cut.
pub(crate) fn lone_pulse(event: &Event, scale: u8) -> f64 {
    let reach = 4 << scale;
    // The highest coefficient in each cell of about a lobe.
    let envelope = |channel: &&[f64]| {
        let band = band(channel, scale).unwrap_or_default();
        let cells = band.get(event.inside.clone()).unwrap_or_default().chunks(reach);
        Vec::from_iter(cells.map(|cell| cell.iter().fold(0.0_f64, |most, x| most.max(x.abs()))))
    };
    let envelopes = Vec::from_iter(event.surroundings.iter().map(envelope));
    let aside = (envelopes.len() / 8).max(2);
    let lone = |(channel, own): (usize, &Vec<f64>)| {
        let sides = [channel.wrapping_sub(aside), channel + aside].map(|at| envelopes.get(at));
        let excess = |(cell, height): (usize, &f64)| {
            // A step slants, so it may come a cell sooner or later there.
            let near = sides
                .iter()
                .flatten()
                .flat_map(|side| &side[cell.saturating_sub(1)..side.len().min(cell + 2)]);
            height - UNEVEN_STEP * near.copied().reduce(f64::max).unwrap_or(*height)
        };
        own.iter().enumerate().map(excess).fold(0.0, f64::max)
    };
    let peak = envelopes.iter().flatten().copied().fold(f64::MIN_POSITIVE, f64::max);
    envelopes.iter().enumerate().map(lone).fold(0.0, f64::max) / peak
}
