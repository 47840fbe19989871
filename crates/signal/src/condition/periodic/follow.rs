//! Follows a wave's complex amplitude from cell to cell, by running medians.

use rayon::prelude::*;
use realfft::num_complex::Complex64;

use crate::medians::{median_size, running_median};

/// The cells on either side in the running medians.
const REACH: usize = 6;

/// How far the wave's phase turns from each cell to the next, as all channels together show it.
pub(super) fn turns(amplitudes: &[Vec<Complex64>], noise: &[f64], nominal: f64) -> Vec<f64> {
    let cells = amplitudes[0].len();
    let mut sums = vec![Complex64::ZERO; cells - 1];
    // A channel counts by the wave's usual strength in it, however large a defect makes one cell.
    let usual =
        |amplitudes: &Vec<Complex64>| median_size(amplitudes.iter().map(Complex64::norm_sqr));
    let usuals: Vec<f64> = amplitudes.par_iter().map(usual).collect();
    for ((amplitudes, noise), usual) in amplitudes.iter().zip(noise).zip(usuals) {
        for (sum, pair) in sums.iter_mut().zip(amplitudes.windows(2)) {
            let turn = pair[1] * pair[0].conj();
            let excess = (turn.norm_sqr() * (2.0 * usual).powi(-2)).max(1.0);
            *sum += turn * (excess * noise.powi(2)).recip();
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

/// The phase at each cell, from 0.
pub(super) fn phases(turns: &[f64]) -> Vec<f64> {
    turns.iter().scan(0.0, |phase, turn| Some(std::mem::replace(phase, *phase + turn))).collect()
}

/// The running median of one channel's amplitudes, once each is rotated so that the wave stands still.
pub(super) fn steady(amplitudes: &[Complex64], rotations: &[Complex64]) -> Vec<Complex64> {
    let (re, im) = parts(amplitudes.iter().zip(rotations).map(|(z, rotation)| z * rotation));
    let [re, im] = [re, im].map(|part| running_median(&part, REACH));
    re.into_iter().zip(im).map(|(re, im)| Complex64::new(re, im)).collect()
}

pub(super) fn parts(values: impl IntoIterator<Item = Complex64>) -> (Vec<f64>, Vec<f64>) {
    values.into_iter().map(|z| (z.re, z.im)).unzip()
}
