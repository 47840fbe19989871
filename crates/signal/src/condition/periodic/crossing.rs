//! Tells apart two waves of nearly one period, as the strand wave and the hum are at some speed.
//!
//! Together they beat, and neither can be followed. But each has its own pattern across the channels, and
//! its own course in time. Those are fitted in turn, and each course is followed as one wave's is, which
//! rids it of the other. This is denoising source separation (Särelä and Valpola, JMLR 6, 2005).

use std::f64::consts::{FRAC_PI_2, PI};

use realfft::num_complex::Complex64;

use super::follow::{phases, steady, turns};
use crate::medians::{median_of, quantile};

const ROUNDS: usize = 3;
/// Two waves must make half a beat, at the pace of the middle one of so many parts.
const PARTS: usize = 9;
/// The most of a wave's power that following it may miss. Of noise it misses nearly all.
const MOST_MISSED: f64 = 0.5;
/// In three fifths of the cells, a wave's amplitude is within this factor. What changes more is a sensor
/// that fails or a rope that sways, and must stay part of the one wave, whose amplitudes show it.
const STEADY: f64 = 2.0;
/// Fewer cells can't show a beat.
const LEAST_CELLS: usize = 24;

/// A complex amplitude for each cell, or for each channel.
type Values = Vec<Complex64>;

/// If the channels' `amplitudes` are those of two waves, leaves only the first one's, and says so.
/// A wave of the nominal period turns by `nominal` from cell to cell.
pub(super) fn take_out_second(amplitudes: &mut [Values], noise: &[f64], nominal: f64) -> bool {
    let scaled = |(own, noise): (&Values, &f64)| own.iter().map(|z| z / noise).collect();
    let scaled = Vec::from_iter(amplitudes.iter().zip(noise).map(scaled));
    let Some((course, pattern)) = second(&scaled, nominal) else { return false };
    for ((own, share), noise) in amplitudes.iter_mut().zip(pattern).zip(noise) {
        own.iter_mut().zip(&course).for_each(|(z, wave)| *z -= wave * share * noise);
    }
    true
}

/// The second wave's course and pattern. It is the weaker, unless the other strays too far from the nominal
/// period to be followed in these cells.
fn second(channels: &[Values], nominal: f64) -> Option<(Values, Values)> {
    (channels[0].len() >= LEAST_CELLS).then_some(())?;
    let weights = cell_weights(channels);
    let mut courses = first_courses(channels, &weights, nominal);
    for _ in 0..ROUNDS {
        beat(&courses).then_some(())?;
        let patterns = patterns(channels, &courses, &weights);
        for (own, other) in [(0, 1), (1, 0)] {
            let (size, overlap) = (power(&patterns[own]), dot(&patterns[other], &patterns[own]));
            let alone = project(channels, &patterns[own]).into_iter().zip(&courses[other]);
            let alone = Vec::from_iter(alone.map(|(both, other)| (both - overlap * other) / size));
            courses[own] = follow(&alone, nominal);
            is_a_wave(&courses[own], &alone).then_some(())?;
        }
    }
    beat(&courses).then_some(())?;
    let patterns = patterns(channels, &courses, &weights);
    let rank = |(course, pattern): &(Values, Values)| {
        let back = Complex64::cis(-nominal);
        let offsets = course.windows(2).map(|it| (it[1] * it[0].conj() * back).arg().abs());
        (quantile(offsets, 0.8) < FRAC_PI_2, power(course) * power(pattern))
    };
    let waves = courses.into_iter().zip(patterns).map(|wave| (rank(&wave), wave));
    waves.reduce(|a, b| if a.0 <= b.0 { a } else { b }).map(|(_, wave)| wave)
}

/// A cell that a defect makes large counts for little.
fn cell_weights(channels: &[Values]) -> Vec<f64> {
    let mut powers = vec![0.0; channels[0].len()];
    for own in channels {
        powers.iter_mut().zip(own).for_each(|(sum, z)| *sum += z.norm_sqr());
    }
    let usual = median_of(powers.iter().copied());
    powers.into_iter().map(|own| (own / (2.0 * usual)).max(1.0).powi(-2)).collect()
}

/// What all channels share, as they do the hum; and the strongest part of the rest.
fn first_courses(channels: &[Values], weights: &[f64], nominal: f64) -> [Values; 2] {
    let even = vec![Complex64::ONE / channels.len() as f64; channels.len()];
    let shared = follow(&project(channels, &even), nominal);
    let less = |own: &Values| own.iter().zip(&shared).map(|(z, shared)| z - shared).collect();
    let rest: Vec<Values> = channels.iter().map(less).collect();
    let sizes = rest.iter().map(|own| dot(own, &weighed(own, weights)).re);
    let strongest = sizes.zip(&rest).max_by(|a, b| a.0.total_cmp(&b.0));
    let strongest = strongest.map(|(_, own)| weighed(own, weights)).unwrap_or_default();
    let pattern = Vec::from_iter(rest.iter().map(|own| dot(own, &strongest)));
    let other = follow(&project(&rest, &pattern), nominal);
    [shared, other]
}

/// Each course's share in each channel, by weighted least squares.
fn patterns(channels: &[Values], [a, b]: &[Values; 2], weights: &[f64]) -> [Values; 2] {
    let [by_a, by_b] = [a, b].map(|course| weighed(course, weights));
    let (aa, bb, ab) = (dot(a, &by_a).re, dot(b, &by_b).re, dot(b, &by_a));
    let determinant = aa * bb - ab.norm_sqr();
    let shares = |own: &Values| {
        let (on_a, on_b) = (dot(own, &by_a), dot(own, &by_b));
        ((bb * on_a - ab * on_b) / determinant, (aa * on_b - ab.conj() * on_a) / determinant)
    };
    <[_; 2]>::from(channels.iter().map(shares).unzip::<_, _, Values, Values>())
}

/// The one wave in some amplitudes.
fn follow(amplitudes: &Values, nominal: f64) -> Values {
    let size = median_of(amplitudes.iter().map(|z| z.norm_sqr())).sqrt();
    let phases = phases(&turns(std::slice::from_ref(amplitudes), &[size], nominal));
    let rotations = Vec::from_iter(phases.into_iter().map(|phase| Complex64::cis(-phase)));
    let still = steady(amplitudes, &rotations).into_iter();
    still.zip(rotations).map(|(z, rotation)| z * rotation.conj()).collect()
}

/// Whether one course turns against the other in most of the cells. One that only jumps, where a sensor
/// fails, is the same wave.
fn beat([a, b]: &[Values; 2]) -> bool {
    let against = Vec::from_iter(a.iter().zip(b).map(|(a, b)| a * b.conj()));
    let turns = Vec::from_iter(against.windows(2).map(|pair| (pair[1] * pair[0].conj()).arg()));
    let parts = turns.chunks_exact(turns.len() / PARTS).map(|part| part.iter().sum::<f64>().abs());
    PARTS as f64 * median_of(parts) > PI
}

fn is_a_wave(followed: &Values, measured: &Values) -> bool {
    let [low, usual, high] =
        [0.2, 0.5, 0.8].map(|share| quantile(followed.iter().map(Complex64::norm_sqr), share));
    let missed = median_of(followed.iter().zip(measured).map(|(a, b)| (a - b).norm_sqr()));
    missed < MOST_MISSED * usual && high < STEADY.powi(2) * low
}

/// Each cell's sum over the channels, with a pattern's phases undone.
fn project(channels: &[Values], pattern: &[Complex64]) -> Values {
    let mut sums = vec![Complex64::ZERO; channels[0].len()];
    for (own, share) in channels.iter().zip(pattern) {
        sums.iter_mut().zip(own).for_each(|(sum, z)| *sum += z * share.conj());
    }
    sums
}

fn weighed(values: &Values, weights: &[f64]) -> Values {
    values.iter().zip(weights).map(|(z, weight)| z * weight).collect()
}

fn dot(a: &[Complex64], b: &[Complex64]) -> Complex64 {
    a.iter().zip(b).map(|(a, b)| a * b.conj()).sum()
}

fn power(values: &[Complex64]) -> f64 {
    values.iter().map(Complex64::norm_sqr).sum()
}
