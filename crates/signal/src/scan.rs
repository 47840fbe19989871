//! Passes over many samples, in forms that the compiler turns into vector instructions.

use std::ops::Range;

use fearless_simd::{Level, dispatch};

/// The samples that are passed over at a time.
const RUN: usize = 64;
/// The partial results of a reduction. It is the same on every CPU, and so is the result.
const LANES: usize = 8;

/// Runs `work` with the widest vectors that the CPU has, for as much of it as is inlined.
#[inline(always)]
pub(crate) fn widest<R>(work: impl FnOnce() -> R) -> R {
    dispatch!(Level::new(), _simd => work())
}

/// The places below `length` at which something holds. `holds` says so for each place of a range.
///
/// A whole run is tested without a branch, and is looked into only if it has such a place.
#[inline(always)]
pub(crate) fn places<I: Iterator<Item = bool>>(
    length: usize,
    holds: impl Fn(Range<usize>) -> I,
) -> Vec<usize> {
    let mut places = Vec::new();
    widest(
        #[inline(always)]
        || {
            for start in (0..length).step_by(RUN) {
                let run = start..length.min(start + RUN);
                if holds(run.clone()).map(u64::from).sum::<u64>() > 0 {
                    places.extend(
                        holds(run.clone()).zip(run).filter_map(|(holds, at)| holds.then_some(at)),
                    );
                }
            }
        },
    );
    places
}

/// Joins what `term` makes of the inputs' values at each place, up to the end of the shortest.
#[inline(always)]
pub(crate) fn reduce<const N: usize>(
    inputs: [&[f64]; N],
    term: impl Fn([f64; N]) -> f64,
    nothing: f64,
    join: impl Fn(f64, f64) -> f64,
) -> f64 {
    let length = inputs.iter().fold(usize::MAX, |least, input| least.min(input.len()));
    let (mut lanes, whole) = ([nothing; LANES], length / LANES);
    for chunk in 0..whole {
        let mut values = [[0.0; N]; LANES];
        for (n, input) in inputs.iter().enumerate() {
            let chunk = &input.as_chunks::<LANES>().0[..whole][chunk];
            (0..LANES).for_each(|lane| values[lane][n] = chunk[lane]);
        }
        (0..LANES).for_each(|lane| lanes[lane] = join(lanes[lane], term(values[lane])));
    }
    let [a, b, c, d, e, f, g, h] = lanes;
    let joined = join(join(join(a, e), join(c, g)), join(join(b, f), join(d, h)));
    (whole * LANES..length).fold(joined, |all, at| join(all, term(inputs.map(|input| input[at]))))
}

#[inline(always)]
pub(crate) fn sum<const N: usize>(inputs: [&[f64]; N], term: impl Fn([f64; N]) -> f64) -> f64 {
    reduce(inputs, term, 0.0, |a, b| a + b)
}

/// The lesser, or `a` if either is NaN. It is one instruction, which [`f64::min`] is not.
#[inline(always)]
pub(crate) fn lesser(a: f64, b: f64) -> f64 {
    if b < a { b } else { a }
}

#[inline(always)]
pub(crate) fn greater(a: f64, b: f64) -> f64 {
    if b > a { b } else { a }
}

/// A signal from its first sample, from its second, and so on.
#[inline(always)]
pub(crate) fn shifted<const N: usize>(signal: &[f64]) -> [&[f64]; N] {
    std::array::from_fn(|by| signal.get(by..).unwrap_or_default())
}
