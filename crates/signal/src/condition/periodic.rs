//! Finds and takes out periodic waves: mains hum, and a rope's strand wave.
//!
//! A wave is a line in the spectrum that is there most of the time. Its amplitude and phase are
//! followed by running medians, so a defect neither bends them nor rings, as it would in a notch
//! filter. A change of speed shifts the phase of all channels alike, so that is followed jointly.
//!
//! Following a line in this way is complex demodulation (Bloomfield, Fourier Analysis of Time
//! Series, 1976).

use std::f64::consts::TAU;

use rayon::prelude::*;
use realfft::RealFftPlanner;
use realfft::num_complex::Complex64;

use super::Channel;
use crate::medians::{median, median_size, medians_across, running_median};
use crate::scan::{sum, widest};
use crate::spectrum::hann;

/// The most waves taken out. Regularly spaced defects have many more harmonics, and so survive.
const MAX_WAVES: usize = 5;
/// How many times the power around it a line must have.
const PROMINENCE: f64 = 6.0;
/// The stretches whose spectra are compared. In a short signal they overlap.
const SEGMENTS: usize = 7;
/// The fewest cycles that a wave must make in one of them.
const LEAST_CYCLES: usize = 6;
/// The most periods from one cell to the next. Longer cells couldn't follow a change of speed.
const MOST_CYCLES: f64 = 4.0;
/// The cells on either side in the running medians.
const REACH: usize = 6;

/// The share of the channels' amplitudes that must survive their sum, for a wave to be in phase.
const IN_PHASE: f64 = 0.9;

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
    hop: usize,
    /// For each channel; none for a dead one.
    amplitudes: Vec<Vec<f32>>,
}

impl Wave {
    /// Its amplitude in a channel, around a sample.
    pub fn amplitude(&self, channel: usize, sample: usize) -> f64 {
        let own = self.amplitudes.get(channel).map_or(&[][..], Vec::as_slice);
        own.get((sample / self.hop).saturating_sub(1)).or(own.last()).map_or(0.0, |&it| it.into())
    }
}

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
    let mut periods = lines(&spectrum(&live, segment));
    let fits = |period: &f64| (2.0..(segment / LEAST_CYCLES) as f64).contains(period);
    periods.extend(
        expected.filter(|&it| fits(&it) && !periods.iter().any(|&found| same_period(found, it))),
    );
    let take_out = |&period: &f64| {
        // A cell tells two waves apart only if it is as long as their beat.
        let beats = periods
            .iter()
            .filter(|&&other| other != period)
            .map(|other| other / (other - period).abs());
        let cycles = beats.fold(0.0, f64::max).min(MOST_CYCLES).max(32.0 / period).ceil().max(2.0);
        let wave = cancel(&mut live, period, cycles);
        let mut of_live = wave.amplitudes.into_iter();
        let amplitudes = is_live.iter().map(|&live| live.then(|| of_live.next()).flatten());
        Wave { amplitudes: amplitudes.map(Option::unwrap_or_default).collect(), ..wave }
    };
    periods.iter().map(take_out).collect()
}

/// The power at each frequency: the median over the segments, summed over the channels.
fn spectrum(channels: &[&mut Channel], segment: usize) -> Vec<f64> {
    let (fft, window) = (RealFftPlanner::new().plan_fft_forward(segment), hann(segment));
    let of_channel = |channel: &&mut Channel| -> Vec<f64> {
        let (mut bins, mut powers) =
            (fft.make_output_vec(), Vec::with_capacity(SEGMENTS * (segment / 2 + 1)));
        let scale = channel.noise.recip();
        for index in 0..SEGMENTS {
            let part = &channel.samples
                [(channel.samples.len() - segment) * index / (SEGMENTS - 1)..][..segment];
            let mean = sum([part], |[x]| x) / segment as f64;
            let mut input: Vec<f64> =
                part.iter().zip(&window).map(|(x, w)| (x - mean) * scale * w).collect();
            fft.process(&mut input, &mut bins).expect("the plan made the buffers");
            powers.extend(bins.iter().map(Complex64::norm_sqr));
        }
        powers
    };
    let each: Vec<Vec<f64>> = channels.par_iter().map(of_channel).collect();
    let mut total = vec![0.0; SEGMENTS * (segment / 2 + 1)];
    for powers in each {
        total.iter_mut().zip(powers).for_each(|(total, power)| *total += power);
    }
    medians_across(&total.chunks(segment / 2 + 1).collect::<Vec<_>>())
}

/// The periods of the lines in a power spectrum, the most prominent first.
fn lines(power: &[f64]) -> Vec<f64> {
    let last = power.len() - 1;
    let mut found = Vec::new();
    for bin in LEAST_CYCLES..=last {
        let near = (bin / 12).clamp(2, 32);
        let around = bin - near..=(bin + near).min(last);
        if power[around.clone()].iter().any(|&other| other > power[bin]) {
            continue;
        }
        // On both sides, so that the edge of a band of noise is no line.
        let far = (bin / 3).clamp(5, 128);
        let sides = [&power[bin - far..bin], &power[bin..=(bin + far).min(last)]];
        let floor = sides.map(|side| if side.len() > 4 { median(&mut side.to_vec()) } else { 0.0 });
        let floor = floor[0].max(floor[1]);
        if power[bin] > PROMINENCE * floor {
            let excess = |other: usize| (power[other] - 2.0 * floor).max(0.0);
            let centre = around.clone().map(|other| other as f64 * excess(other)).sum::<f64>()
                / around.map(excess).sum::<f64>();
            found.push((power[bin] - floor, 2.0 * last as f64 / centre));
        }
    }
    found.sort_by(|a, b| b.0.total_cmp(&a.0));
    found.into_iter().take(MAX_WAVES).map(|(_, period)| period).collect()
}

fn cancel(channels: &mut [&mut Channel], period: f64, cycles: f64) -> Wave {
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
    let amplitudes: Vec<Vec<Complex64>> = channels.par_iter().map(measure).collect();
    let nominal = TAU * hop as f64 / period;
    let turns = turns(&amplitudes, channels, nominal);
    let phases: Vec<f64> = turns
        .iter()
        .scan(0.0, |phase, turn| Some(std::mem::replace(phase, *phase + turn)))
        .collect();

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
        let steady = amplitudes.iter().zip(&rotations).map(|(z, rotation)| z * rotation);
        let (re, im) = parts(steady);
        let (re, im) = (running_median(&re, REACH), running_median(&im, REACH));
        let knot =
            |cell: usize| Complex64::new(re[cell.min(re.len() - 1)], im[cell.min(re.len() - 1)]);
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
        Vec::from_iter((0..re.len()).map(knot))
    };
    let followed: Vec<Vec<Complex64>> =
        channels.par_iter_mut().zip(&amplitudes).map(subtract).collect();
    let size = |z: &Complex64| z.norm_sqr().sqrt();
    let amplitudes = Vec::from_iter(
        followed.iter().map(|own| Vec::from_iter(own.iter().map(|z| size(z) as f32))),
    );
    let together = |cell: usize| size(&followed.iter().map(|own| own[cell]).sum());
    let apart: f64 = amplitudes.iter().flatten().map(|&it| f64::from(it)).sum();
    Wave {
        period,
        in_phase: (0..phases.len()).map(together).sum::<f64>() > IN_PHASE * apart,
        hop,
        amplitudes,
    }
}

fn parts(values: impl IntoIterator<Item = Complex64>) -> (Vec<f64>, Vec<f64>) {
    values.into_iter().map(|z| (z.re, z.im)).unzip()
}

/// How far the wave's phase turns from each cell to the next, as all channels together show it.
fn turns(amplitudes: &[Vec<Complex64>], channels: &[&mut Channel], nominal: f64) -> Vec<f64> {
    let cells = amplitudes[0].len();
    let mut sums = vec![Complex64::ZERO; cells - 1];
    // A channel counts by the wave's usual strength in it, however large a defect makes one cell.
    let usual =
        |amplitudes: &Vec<Complex64>| median_size(amplitudes.iter().map(Complex64::norm_sqr));
    let usuals: Vec<f64> = amplitudes.par_iter().map(usual).collect();
    for ((amplitudes, channel), usual) in amplitudes.iter().zip(channels).zip(usuals) {
        for (sum, pair) in sums.iter_mut().zip(amplitudes.windows(2)) {
            let turn = pair[1] * pair[0].conj();
            let excess = (turn.norm_sqr() * (2.0 * usual).powi(-2)).max(1.0);
            *sum += turn * (excess * channel.noise.powi(2)).recip();
        }
    }
    let back = Complex64::cis(-nominal);
    let mut offsets =
        running_median(&sums.iter().map(|sum| (sum * back).arg()).collect::<Vec<_>>(), REACH);
    // At the ends, half a window would let one defect set the frequency, so its trend is carried on.
    if offsets.len() > 4 * REACH {
        for _end in 0..2 {
            let slope = (offsets[3 * REACH] - offsets[REACH]) / (2 * REACH) as f64;
            (0..REACH)
                .for_each(|cell| offsets[cell] = offsets[REACH] - slope * (REACH - cell) as f64);
            offsets.reverse();
        }
    }
    offsets.push(offsets[cells - 2]);
    offsets.into_iter().map(|offset| nominal + offset).collect()
}

/// A Hann window's gain for a sinusoid that is up to one bin off its centre.
fn hann_response(bins: f64) -> f64 {
    let x = bins.abs().clamp(1e-6, 0.999);
    (x * TAU / 2.0).sin() / (x * TAU / 2.0 * (1.0 - x * x))
}
