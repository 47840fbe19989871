//! Finds and takes out periodic waves: mains hum, and a rope's strand wave.
//!
//! A wave is a line in the spectrum that is there most of the time. Its amplitude and phase are
//! followed by running medians, so a defect neither bends them nor rings, as it would in a notch
//! filter. A change of speed shifts the phase of all channels alike, so that is followed jointly.
//!
//! Following a line in this way is complex demodulation (Bloomfield, Fourier Analysis of Time
//! Series, 1976).

mod cancel;
mod crossing;
mod follow;
mod lines;
mod wave;

use self::cancel::cancel;
use self::lines::LEAST_CYCLES;
pub use self::wave::{Wave, same_period};
use super::Channel;

/// The most waves that are taken out though another one's line hid them.
const MAX_HIDDEN: usize = 2;
/// The most periods from one cell to the next. Longer cells couldn't follow a change of speed.
const MOST_CYCLES: f64 = 4.0;

/// Takes the waves out of all channels, the strongest first. One with the `expected` period is taken
/// out even if it doesn't show as a line.
pub(super) fn remove(channels: &mut [Channel], expected: Option<f64>) -> Vec<Wave> {
    let is_live = Vec::from_iter(channels.iter().map(|channel| channel.noise > 0.0));
    let mut live: Vec<&mut Channel> =
        channels.iter_mut().filter(|channel| channel.noise > 0.0).collect();
    let length = live.first().map_or(0, |channel| channel.samples.len());
    let segment = 1 << (length / 4).clamp(1, 2048).ilog2();
    if segment < 256 {
        return Vec::new();
    }
    let fits = |period: &f64| (2.0..(segment / LEAST_CYCLES) as f64).contains(period);
    let (mut periods, mut waves) = (lines::find(&live, segment), Vec::<Wave>::new());
    periods.extend(
        expected.filter(|&it| fits(&it) && !periods.iter().any(|&found| same_period(found, it))),
    );
    let mut hidden = 0;
    while let Some(&period) = periods.get(waves.len()) {
        // A cell tells two waves apart only if it is as long as their beat.
        let others = periods[waves.len() + 1..].iter();
        let beat = others.map(|other| other / (other - period).abs()).fold(0.0, f64::max);
        let cycles = beat.min(MOST_CYCLES).max(32.0 / period).ceil().max(2.0);
        let (wave, has_second) = cancel(&mut live, period, cycles);
        let mut of_live = wave.amplitudes.into_iter();
        let amplitudes = is_live.iter().map(|&live| live.then(|| of_live.next()).flatten());
        waves
            .push(Wave { amplitudes: amplitudes.map(Option::unwrap_or_default).collect(), ..wave });
        let is_near = |other: &f64| same_period(*other, period);
        if has_second && hidden < MAX_HIDDEN && !periods[waves.len()..].iter().any(is_near) {
            // Its line was hidden by that of the first.
            periods.extend(lines::find(&live, segment).into_iter().find(is_near));
            hidden += 1;
        }
    }
    waves
}
