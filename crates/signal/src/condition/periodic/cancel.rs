//! Measures one wave in overlapping cells, and subtracts it.

use std::f64::consts::TAU;

use rayon::prelude::*;
use realfft::num_complex::Complex64;

use super::crossing::take_out_second;
use super::follow::{parts, phases, steady, turns};
use super::wave::Wave;
use crate::condition::Channel;
use crate::medians::quantile;
use crate::scan::{sum, widest};
use crate::spectrum::hann;

/// The share of the channels' amplitudes that must survive their sum, for a wave to be in phase.
const IN_PHASE: f64 = 0.9;

/// A steady wave is never this many times as high as in the highest quarter of its cells.
const SWELL: f64 = 2.0;

/// Also says whether a second wave of nearly the same period has been left.
pub(super) fn cancel(channels: &mut [&mut Channel], period: f64, cycles: f64) -> (Wave, bool) {
    // Cells of an even number of periods don't see the baseline or the wave's harmonics.
    let hop = (period * cycles).round() as usize;
    let carrier = |at: f64| Complex64::cis(TAU * at / period);
    let window = hann(2 * hop);
    let mut probe: Vec<Complex64> =
        (0..2 * hop).map(|i| carrier(-(i as f64)) * window[i] * 2.0 / hop as f64).collect();
    let leak = probe.iter().sum::<Complex64>() / hop as f64;
    probe.iter_mut().zip(&window).for_each(|(tap, w)| *tap -= leak * w);
    let (probe_re, probe_im) = parts(probe);

    // Each cell's complex amplitude, with the phase counted from the cell's start.
    let measure = |channel: &&mut Channel| -> Vec<Complex64> {
        let mut amplitudes = Vec::with_capacity(channel.samples.len() / hop);
        widest(
            #[inline(always)]
            || {
                for cell in channel.samples.windows(2 * hop).step_by(hop) {
                    let re = sum([cell, &probe_re], |[x, tap]| x * tap);
                    amplitudes.push(Complex64::new(re, sum([cell, &probe_im], |[x, tap]| x * tap)));
                }
            },
        );
        amplitudes
    };
    let mut amplitudes: Vec<Vec<Complex64>> = channels.par_iter().map(measure).collect();
    let nominal = TAU * hop as f64 / period;
    let noise = Vec::from_iter(channels.iter().map(|channel| channel.noise));
    let has_second = take_out_second(&mut amplitudes, &noise, nominal);
    let turns = turns(&amplitudes, &noise, nominal);
    let phases = phases(&turns);

    // The wave's phase at each sample, with the first cell's middle at `hop`.
    let length = channels[0].samples.len();
    let (mut wave_re, mut wave_im) = (vec![0.0; length], vec![0.0; length]);
    for (part, (re, im)) in wave_re.chunks_mut(hop).zip(wave_im.chunks_mut(hop)).enumerate() {
        let cell = part.saturating_sub(1).min(phases.len() - 1);
        let start = phases[cell] + nominal + turns[cell] * (part as f64 - (cell + 1) as f64);
        let (mut wave, step) = (Complex64::cis(start), Complex64::cis(turns[cell] / hop as f64));
        for (re, im) in re.iter_mut().zip(im) {
            (*re, *im, wave) = (wave.re, wave.im, wave * step);
        }
    }
    // A wave off the nominal period is seen through the flank of the window's response.
    let rotation = |(&phase, turn): (&f64, &f64)| {
        Complex64::cis(-phase) / hann_response((turn - nominal) / TAU * 2.0)
    };
    let rotations: Vec<Complex64> = phases.iter().zip(&turns).map(rotation).collect();
    let shares: Vec<f64> = (0..hop).map(|step| step as f64 / hop as f64).collect();

    let subtract = |(channel, amplitudes): (&mut &mut Channel, &Vec<Complex64>)| {
        let knots = without_swells(steady(amplitudes, &rotations));
        let knot = |cell: usize| knots[cell.min(knots.len() - 1)];
        let waves = wave_re.chunks(hop).zip(wave_im.chunks(hop));
        let cells = channel.samples.chunks_mut(hop).zip(waves).enumerate();
        widest(
            #[inline(always)]
            || {
                for (cell, (samples, (re, im))) in cells {
                    let from = knot(cell.saturating_sub(1));
                    let rise = knot(cell) - from;
                    for ((sample, share), (re, im)) in
                        samples.iter_mut().zip(&shares).zip(re.iter().zip(im))
                    {
                        *sample -=
                            (from.re + rise.re * share) * re - (from.im + rise.im * share) * im;
                    }
                }
            },
        );
        knots
    };
    let followed: Vec<Vec<Complex64>> =
        channels.par_iter_mut().zip(&amplitudes).map(subtract).collect();
    let size = |z: &Complex64| z.norm_sqr().sqrt();
    let amplitudes = Vec::from_iter(
        followed.iter().map(|own| Vec::from_iter(own.iter().map(|z| size(z) as f32))),
    );
    let together = |cell: usize| size(&followed.iter().map(|own| own[cell]).sum());
    let apart: f64 = amplitudes.iter().flatten().map(|&it| f64::from(it)).sum();
    let in_phase = (0..phases.len()).map(together).sum::<f64>() > IN_PHASE * apart;
    (Wave { period, in_phase, hop, amplitudes }, has_second)
}

/// Where a splice fills most of a running median, that follows the splice. Subtracting it would leave a wave
/// where there was none.
fn without_swells(mut amplitudes: Vec<Complex64>) -> Vec<Complex64> {
    let most = SWELL.powi(2) * quantile(amplitudes.iter().map(Complex64::norm_sqr), 0.75);
    for z in amplitudes.iter_mut().filter(|z| z.norm_sqr() > most) {
        *z *= (most / z.norm_sqr()).sqrt();
    }
    amplitudes
}

/// A Hann window's gain for a sinusoid that is up to one bin off its centre.
fn hann_response(bins: f64) -> f64 {
    let x = bins.abs().clamp(1e-6, 0.999);
    (x * TAU / 2.0).sin() / (x * TAU / 2.0 * (1.0 - x * x))
}
