//! Finds the lines in the spectrum that are there most of the time.

use std::ops::RangeInclusive;

use rayon::prelude::*;
use realfft::RealFftPlanner;
use realfft::num_complex::Complex64;

use crate::condition::Channel;
use crate::medians::{median, median_of, medians_across};
use crate::scan::sum;
use crate::spectrum::hann;

/// The most lines. Regularly spaced defects have many more harmonics, and so survive.
const MAX_WAVES: usize = 5;
/// How many times the power around it a line must have.
const PROMINENCE: f64 = 6.0;
/// The stretches whose spectra are compared. In a short signal they overlap.
const SEGMENTS: usize = 7;
/// The fewest cycles that a wave must make in one of them.
pub(super) const LEAST_CYCLES: usize = 6;

/// Their periods, the strongest first. `segment` is the length of one spectrum's stretch.
pub(super) fn find(channels: &[&mut Channel], segment: usize) -> Vec<f64> {
    let spectra = spectra(channels, segment);
    let spectra = Vec::from_iter(spectra.chunks(segment / 2 + 1));
    // A line that wanders is low in the median spectrum, so each segment is asked for its strength.
    let strength = |bins: &RangeInclusive<usize>| {
        median_of(spectra.iter().map(|power| power[bins.clone()].iter().sum()))
    };
    let mut found = lines(&medians_across(&spectra));
    found.sort_by(|a, b| strength(&b.1).total_cmp(&strength(&a.1)));
    found.into_iter().map(|(period, _)| period).collect()
}

/// For one segment after another, the power at each frequency, summed over the channels.
fn spectra(channels: &[&mut Channel], segment: usize) -> Vec<f64> {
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
    total
}

/// Each line's period, and the bins around it. The most prominent come first.
fn lines(power: &[f64]) -> Vec<(f64, RangeInclusive<usize>)> {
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
                / around.clone().map(excess).sum::<f64>();
            found.push((power[bin] - floor, 2.0 * last as f64 / centre, around));
        }
    }
    found.sort_by(|a, b| b.0.total_cmp(&a.0));
    found.into_iter().take(MAX_WAVES).map(|(_, period, bins)| (period, bins)).collect()
}
