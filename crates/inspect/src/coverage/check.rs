//! Checks a cell against the reference.

use cordscan_signal::detect::SUPPORT;
use cordscan_signal::{median, median_of, quantile};

use super::cells::Cell;
use super::stretches::Reason;
use crate::chain::{LocalWave, total_amplitude};
use crate::reference::HEIGHT_PER_COEFFICIENT;
use crate::{ClassSize, Reference, SteadyWave};

/// A defect shows for sure, as a finding or an indication, at this share of the threshold. Noise can
/// take two of its deviations away.
pub(crate) const SURE_TO_SHOW: f64 = SUPPORT + 0.25;
/// So many times a sound stretch's level is more than the scatter of that level.
pub(crate) const ROUGH: f64 = 2.5;
/// Sensors' own noise correlates less than this over a few cells.
pub(super) const COHERENT: f64 = 0.15;
/// Steady waves may be this many times the reference's, as gains and the hum vary.
const WAVE_SCATTER: f64 = 1.6;
/// How much hum a cable picks up varies, but not down to this share of the others'.
const LOST_HUM: f64 = 0.2;
/// One channel may have so many times the others' strand wave, or their hum.
const UNEVEN: [f64; 2] = [3.0, 1.0 / LOST_HUM];
/// Breaks one and a half lift-offs apart leave a wave of about this share of one break's height, and closer ones
/// between two sensors this.
const REGULAR_DAMAGE: f64 = 0.3;
const CLOSE_DAMAGE: f64 = 0.05;

/// What a cell shows of the instrument and the asset.
pub(super) struct Checked {
    /// Why channels can't be assessed.
    pub failures: Vec<(Reason, Vec<usize>)>,
    /// The signal's strength against the reference's.
    pub gain: f64,
}

/// `smallest` is each channel's least amplitude that reaches the threshold.
pub(super) fn check(
    cell: &Cell,
    reference: &Reference,
    is_belt: bool,
    smallest: &[Option<f32>],
) -> Checked {
    let (waves, scale) = (cell.waves(), reference.scale);
    let live = || (0..cell.channels()).filter(|&channel| smallest[channel].is_some());
    // A channel's noise against the reference's.
    let ratio = |channel: usize, scale: u8| {
        let usual =
            reference.channels[channel].noise.get(usize::from(scale)).filter(|&&it| it > 0.0)?;
        Some(cell.noise(channel, scale)?.usual / usual)
    };
    let averaging = (cell.readings_per_sample() / reference.readings_per_sample).sqrt();
    let by_noise = || {
        // What is left of the hum differs between recordings, and lies at the coarser scales.
        let level = |channel| Some(ratio(channel, scale)?.max(ratio(channel, 0).unwrap_or(0.0)));
        Vec::from_iter(live().filter_map(|channel| Some((channel, averaging * level(channel)?))))
    };
    // A belt has no strand wave, so there a wave that is in phase is hum.
    let (gain, mut weak) = match &reference.wave {
        Some(wave) if !wave.in_phase || !is_belt => weak_channels(
            &wave_gains(wave, &waves, live()),
            least_gain(1).min(0.7 * wave.least_share),
        ),
        hum => {
            let (gain, mut quiet) = weak_channels(&by_noise(), least_gain(1));
            // A burst of noise can take more from a faint hum.
            let lost = LOST_HUM / gain.max(1.0);
            let without = |hum| without_hum(hum, &wave_gains(hum, &waves, live()), lost);
            quiet.extend(hum.iter().flat_map(without));
            (gain, quiet)
        }
    };
    if gain < least_gain(cell.channels()) {
        weak = live().collect();
    }

    let clearest = reference
        .classes
        .iter()
        .map(|class| class.usual_signal)
        .filter(|&it| it > 0.0)
        .reduce(f64::max);
    let medians =
        Vec::from_iter(waves.iter().map(|wave| (wave, median(&mut wave.amplitudes.clone()))));
    let usual_waves =
        median(&mut Vec::from_iter(reference.channels.iter().map(|channel| channel.waves)));
    let hides_all = |&channel: &usize| {
        smallest[channel]
            .zip(clearest)
            .is_some_and(|(own, signal)| SURE_TO_SHOW * f64::from(own) > signal)
    };
    let is_damage = |amplitude: f64, share: f64, height: fn(&ClassSize) -> f64| {
        reference.classes.iter().any(|class| amplitude > share * height(class))
    };
    let has_local_wave = |channel: usize, share: f64, times: [f64; 2]| {
        is_damage(local_amplitude(&medians, channel, times), share, |class| class.least_amplitude)
    };
    let has_a_faint_wave =
        |channel: usize, times: f64| has_local_wave(channel, CLOSE_DAMAGE, [times; 2]);
    // One cable may pick up more of the hum, but what several have, or the others lack altogether, is in the steel.
    let is_shared = live().filter(|&channel| has_a_faint_wave(channel, UNEVEN[1])).count() > 1;
    let has_unknown_wave = |&channel: &usize| {
        let excess = total_amplitude(&waves, channel).powi(2)
            - (WAVE_SCATTER * reference.channels[channel].waves.max(usual_waves)).powi(2);
        is_damage(excess.max(0.0).sqrt(), REGULAR_DAMAGE, |class| class.usual_amplitude)
            || has_local_wave(channel, REGULAR_DAMAGE, UNEVEN)
            || has_a_faint_wave(channel, if is_shared { UNEVEN[1] } else { UNEVEN[1] * UNEVEN[1] })
    };
    // What is left of a strand wave is in all channels, so a few that stand out need less.
    let usual_level = median_of(live().filter_map(|channel| ratio(channel, scale)));
    let rough_level =
        |white: f64| (reference.rough_level * white).min(ROUGH * usual_level.max(white));
    // Leakage can't be sharper than the lift-off allows, so it leaves the finest scale alone.
    let is_rough = |&channel: &usize| {
        let white = if scale > 0 { ratio(channel, 0).unwrap_or(1.0) } else { 1.0 };
        ratio(channel, scale)
            .is_some_and(|level| level > rough_level(white.max(averaging.recip()).max(1.0)))
            && is_coherent(cell, channel, scale)
    };
    let rough = Vec::from_iter(live().filter(is_rough));
    let is_noisy = |channel: &usize| rough.is_empty() && hides_all(channel);
    // Noise spoils the measure of a wave.
    let (noisy, clear): (Vec<usize>, Vec<usize>) = live().partition(is_noisy);
    weak.retain(|channel| !is_noisy(channel));
    let failures = [
        (Reason::TooNoisy, noisy),
        (Reason::Weak, weak),
        (Reason::UnknownWave, clear.into_iter().filter(has_unknown_wave).collect()),
        (Reason::Rough, rough),
    ];
    Checked {
        failures: failures.into_iter().filter(|(_, channels)| !channels.is_empty()).collect(),
        gain,
    }
}

/// A channel's amplitude of the waves of which it has so many `times` what most have, as [`UNEVEN`] gives them.
fn local_amplitude(waves: &[(&LocalWave, f64)], channel: usize, times: [f64; 2]) -> f64 {
    let own = waves
        .iter()
        .map(|(wave, usual)| (wave.amplitudes[channel], usual * times[usize::from(wave.in_phase)]));
    own.filter(|(own, most)| own > most).map(|(own, _)| own * own).sum::<f64>().sqrt()
}

/// Over the cell and as much on either side.
pub(super) fn is_coherent(cell: &Cell, channel: usize, scale: u8) -> bool {
    let (samples, all) = (&cell.samples, cell.tile.axis.rows.len());
    let around = samples.start.saturating_sub(samples.len())..all.min(samples.end + samples.len());
    cell.scan.coherence(channel, scale, around) > COHERENT
}

/// The amplitude of a pulse whose coefficient reaches `threshold` times this noise.
pub(super) fn least_amplitude(noise: f64, threshold: f64) -> f32 {
    (HEIGHT_PER_COEFFICIENT * threshold * noise) as f32
}

/// Each live channel's gain, as the reference's wave shows it.
fn wave_gains(
    usual: &SteadyWave,
    waves: &[LocalWave],
    live: impl Iterator<Item = usize>,
) -> Vec<(usize, f64)> {
    let seen = usual.among(waves);
    let gain = |channel: usize| {
        (channel, seen.map_or(0.0, |wave| wave.amplitudes[channel]) / usual.amplitudes[channel])
    };
    live.filter(|&channel| usual.amplitudes[channel] > 0.0).map(gain).collect()
}

/// A wave that may be hum can rise and fall as a whole. It shows only the channels that have less than the
/// share `lost` of what a quarter of them have.
fn without_hum(hum: &SteadyWave, gains: &[(usize, f64)], lost: f64) -> Vec<usize> {
    let upper = |of: &dyn Fn(&(usize, f64)) -> f64| quantile(gains.iter().map(of), 0.75);
    let amplitude = |&(channel, gain): &(usize, f64)| gain * hum.amplitudes[channel];
    let (gain, height) = (upper(&|it| it.1), upper(&amplitude));
    let is_lost = |it: &&(usize, f64)| {
        gain > least_gain(1) && it.1 < lost * gain && amplitude(it) < lost * height
    };
    gains.iter().filter(is_lost).map(|(channel, _)| *channel).collect()
}

/// The channels' median gain, and those that are below the `least`.
fn weak_channels(gains: &[(usize, f64)], least: f64) -> (f64, Vec<usize>) {
    let weak = gains.iter().filter(|(_, gain)| *gain < least).map(|(channel, _)| *channel);
    let gain = if gains.is_empty() {
        1.0
    } else {
        median(&mut Vec::from_iter(gains.iter().map(|it| it.1)))
    };
    (gain, weak.collect())
}

/// A quarter may be lost, and is allowed for in the sizes. The rest is the scatter of a median of so
/// many channels.
fn least_gain(channels: usize) -> f64 {
    0.75 - 0.3 / (channels as f64).sqrt()
}
