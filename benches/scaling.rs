//! How time and memory grow at ten times the rows.

use std::hint::black_box;
use std::time::Instant;

use cordscan_elm::{Size, Solver};
use cordscan_inspect::inspect;
use cordscan_multiclass::{Dataset, Params, svm};
use peak_alloc::PeakAlloc;
use xtask::Simulated;
use xtask::datasets::shipped;

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

/// The least seconds of three runs, and the most megabytes beyond the input's.
fn cost<T>(work: impl Fn() -> T) -> [f64; 2] {
    HEAP.reset_peak_usage();
    let before = HEAP.current_usage();
    let once = |_| {
        let start = Instant::now();
        black_box(work());
        start.elapsed().as_secs_f64()
    };
    [(0..3).map(once).fold(f64::INFINITY, f64::min), (HEAP.peak_usage() - before) as f64 / 1e6]
}

fn row<I, T>(name: &str, rows: usize, inputs: [I; 2], work: impl Fn(&I) -> T) {
    let [[short, small], [long, large]] = inputs.map(|input| cost(|| work(&input)));
    println!("| {name} | {rows} | {short:.3} → {long:.3} | {small:.1} → {large:.1} |");
}

/// Every tenth row of a set, and all.
fn tenth_and_all(name: &str) -> [Dataset; 2] {
    let all = shipped(name).unwrap();
    [all.subset(&Vec::from_iter((0..all.rows()).step_by(10))).unwrap(), all]
}

fn main() {
    println!("| work | rows | seconds: a tenth → all | MB: a tenth → all |\n|---|--:|--:|--:|");
    let params = Params { svm: svm::Params { c: 10.0, ..Default::default() }, ..Params::default() };
    for name in ["shuttle", "letter", "magic"] {
        let sets = tenth_and_all(name);
        row(&format!("SVM fit, {name}"), sets[1].rows(), sets, |data| params.fit(data).unwrap());
    }
    let elm = cordscan_elm::Params {
        size: Size::Fixed(1000),
        solver: Solver::Ridge(0.01),
        ..Default::default()
    };
    let sets = tenth_and_all("letter");
    row("ELM fit, letter, 1,000 nodes", sets[1].rows(), sets, |data| elm.fit(data).unwrap());
    let belts = [200.0, 2000.0].map(|metres| Simulated::belt(0, metres).unwrap().samples);
    let rows = belts[1].coordinates.len();
    row("the chain, a simulated belt", rows, belts, |belt| inspect(belt, None).unwrap());
}
