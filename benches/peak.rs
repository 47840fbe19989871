//! How near the kernels come to this machine's rate of multiply-adds, on one core.

use std::hint::black_box;
use std::time::Instant;

use cordscan_elm::{Size, Solver};
use cordscan_multiclass::{Classifier, Features, Params, svm};
use cordscan_signal::{Rls, RlsParams, WaveletPacket};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use xtask::datasets::shipped;

/// The least time of five runs.
fn seconds<T>(mut work: impl FnMut() -> T) -> f64 {
    let once = |_| {
        let start = Instant::now();
        black_box(work());
        start.elapsed().as_secs_f64()
    };
    (0..5).map(once).fold(f64::INFINITY, f64::min)
}

/// `f64` multiply-adds a second, in registers. There are twice as many in `f32`.
fn peak() -> f64 {
    #[inline(always)]
    fn chains<S: Simd>(simd: S, steps: usize) -> usize {
        let half = S::f64s::splat(simd, black_box(0.5));
        let mut sums = black_box([half; 12]);
        for _ in 0..steps {
            for sum in &mut sums {
                *sum = sum.mul_add(half, half);
            }
        }
        black_box(sums).len() * S::f64s::LEN * steps
    }
    let mut count = 0;
    let time = seconds(|| count = dispatch!(Level::new(), simd => chains(simd, 10_000_000)));
    count as f64 / time
}

fn main() {
    rayon::ThreadPoolBuilder::new().num_threads(1).build_global().unwrap();
    let peak = peak();
    println!("peak: {:.1} G multiply-adds a second in f64\n", peak / 1e9);
    println!("| kernel | G multiply-adds a second | share of the peak |\n|---|--:|--:|");
    let row = |name: &str, count: usize, peak: f64, time: f64| {
        let rate = count as f64 / time;
        println!("| {name} | {:.1} | {:.0}% |", rate / 1e9, 100.0 * rate / peak);
    };

    for name in ["letter in two", "spambase"] {
        let (data, svm) = (shipped(name).unwrap(), svm::Params { c: 10.0, ..Default::default() });
        let model = Params { svm, ..Params::default() }.fit(&data).unwrap();
        let vectors = model.functions().support_vectors();
        // One for each feature, and 11 for the exponential and the sum.
        let count = data.rows() * vectors.rows() * (vectors.columns() + 11);
        let time = seconds(|| model.predict_indices(data.features()));
        row(&format!("RBF kernel, {} features, f32", vectors.columns()), count, 2.0 * peak, time);
    }

    let (letter, nodes) = (shipped("letter").unwrap(), 1000);
    let elm = cordscan_elm::Params {
        size: Size::Fixed(nodes),
        solver: Solver::Ridge(0.01),
        ..Default::default()
    };
    let mut distinct: Vec<_> = letter.features().iter().collect();
    distinct.sort_by(|a, b| a.partial_cmp(b).unwrap());
    distinct.dedup();
    let per_node = nodes / 2 + letter.features().columns() + letter.classes().len();
    row(
        "ELM fit, 1,000 nodes",
        distinct.len() * nodes * per_node,
        peak,
        seconds(|| elm.fit(&letter)),
    );

    let signal: Vec<f64> = (0..1 << 14).map(|i| f64::from(i * i).sin()).collect();
    let packets = WaveletPacket { level: 4, ..WaveletPacket::default() };
    let time = seconds(|| packets.decompose(&signal).unwrap().reconstruct());
    row("wavelet packets, there and back", signal.len() * 8 * 4 * 2, peak, time);
    let time = seconds(|| Rls::new(RlsParams::default()).unwrap().cancel(&signal, &signal));
    row("RLS, 8 taps", signal.len() * (2 * 64 + 3 * 8), peak, time);
}
