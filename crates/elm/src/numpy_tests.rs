//! Nodes and solvers against NumPy, on hidden layers that `tests/fixtures/make_numpy.py` drew.

use cordscan_core::Matrix;
use faer::Mat;
use serde::Deserialize;

use crate::Solver;
use crate::design::{Design, Task};
use crate::fixed::fit_fixed;
use crate::hidden::Hidden;

#[derive(Deserialize)]
struct Fixture {
    inputs: Vec<Vec<f64>>,
    targets: Vec<Vec<f64>>,
    cases: Vec<Case>,
}

#[derive(Deserialize)]
struct Case {
    hidden: Hidden,
    /// The solver, its λ and its β.
    solutions: Vec<(Solver, f64, Vec<Vec<f64>>)>,
}

#[test]
fn the_output_weights_and_the_chosen_ridge_are_numpys() {
    let fixture: Fixture =
        serde_json::from_str(include_str!("../tests/fixtures/numpy.json")).unwrap();
    let [inputs, targets] =
        [fixture.inputs, fixture.targets].map(|rows| Matrix::from_rows(rows).unwrap());
    assert_eq!(fixture.cases.len(), 11);
    for (index, case) in fixture.cases.into_iter().enumerate() {
        for (solver, ridge, expected) in case.solutions {
            let task = Task { classifies: false, centred: solver != Solver::PseudoInverse };
            let design = Design::new(&inputs, &targets, &vec![1.0; inputs.rows()], task).unwrap();
            let fitted = fit_fixed(&design, case.hidden.clone(), solver).unwrap();
            assert!((fitted.outcome.ridge - ridge).abs() <= 1e-9 * ridge, "case {index}");
            let expected =
                Mat::from_fn(expected.len(), 2, |node, o| expected[node][o] / design.units[o]);
            let error = (fitted.weights - &expected).norm_l2() / expected.norm_l2();
            assert!(error < 1e-8, "case {index}, {solver:?}: off by {error}");
        }
    }
}
