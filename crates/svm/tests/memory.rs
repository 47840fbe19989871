//! The solver's memory. It is alone in this file because the allocator counts the whole process.

mod common;

use common::Case;
use cordscan_svm::{Kernel, Params, Stop};
use peak_alloc::PeakAlloc;

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

#[test]
fn two_hundred_thousand_rows_stay_inside_the_cache_budget() {
    const ROWS: usize = 200_000;
    let mut case = Case::random(1, ROWS, 2, 0.0);
    // A gap between the classes keeps the test short. It still needs over 50 rows of 800 kB.
    let side = |x: &[f64]| x[0] - x[1].powi(2) + 0.3;
    let widened = case.rows.iter().map(|x| [x[0] + 0.1 * side(x).signum(), x[1]]);
    case.rows = cordscan_svm::Matrix::from_rows(widened).unwrap();

    let cache_bytes = 8 << 20;
    let params =
        Params { c: 1.0, kernel: Kernel::Rbf { gamma: 2.0 }, cache_bytes, ..Params::default() };
    HEAP.reset_peak_usage();
    let before = HEAP.current_usage();
    let solution = params.solve(&case.problem()).unwrap();
    let used = HEAP.peak_usage() - before;

    assert_eq!(solution.outcome.stop, Stop::Converged);
    assert!(solution.coefficients.iter().filter(|&&beta| beta != 0.0).count() > 50);
    assert!(used < cache_bytes + 160 * ROWS, "{used} bytes");
}
