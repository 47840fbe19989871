//! Our solutions against LIBSVM's, which `fixtures/make_libsvm.py` stored.

mod common;

use common::{Case, assert_close};
use cordscan_svm::{DecisionFunctions, Kernel, Matrix, Member, Params, Stop};
use serde::Deserialize;

#[derive(Deserialize)]
struct Set {
    name: String,
    rows: Vec<Vec<f64>>,
    positive: Vec<u8>,
    cases: Vec<Reference>,
}

#[derive(Deserialize)]
struct Reference {
    kernel: Kernel,
    c: f64,
    weights: Option<Vec<f64>>,
    objective: f64,
    decision_values: Vec<f64>,
}

fn for_each_reference(check: impl Fn(&Case, &Reference)) {
    let sets: Vec<Set> = serde_json::from_str(include_str!("fixtures/libsvm.json")).unwrap();
    assert!(sets.iter().map(|set| set.cases.len()).sum::<usize>() >= 20);
    for set in &sets {
        for reference in &set.cases {
            println!("{}: {:?}, C = {}", set.name, reference.kernel, reference.c);
            let member = |row: usize| Member {
                row,
                positive: set.positive[row] == 1,
                weight: reference.weights.as_ref().map_or(1.0, |weights| weights[row]),
            };
            let members = (0..set.rows.len()).map(member).collect();
            check(&Case { rows: Matrix::from_rows(&set.rows).unwrap(), members }, reference);
        }
    }
}

#[test]
fn the_dual_objective_is_libsvms_at_the_default_tolerance_and_at_a_tight_one() {
    for_each_reference(|case, &Reference { kernel, c, objective, .. }| {
        for tolerance in [1e-3, 1e-7] {
            let params = Params { c, kernel, tolerance, ..Params::default() };
            let solution = params.solve(&case.problem()).unwrap();
            println!("  {tolerance}: {:.1e}", case.objective(&solution) / objective - 1.0);
            assert_eq!(solution.outcome.stop, Stop::Converged);
            assert_close(case.objective(&solution), objective, 1e-4);
            assert_close(solution.outcome.objective, objective, 1e-4);
            case.assert_kkt(&params, &solution);
        }
    });
}

#[test]
fn the_decision_values_are_libsvms() {
    for_each_reference(|case, Reference { kernel, c, decision_values, .. }| {
        let params = Params { c: *c, kernel: *kernel, tolerance: 1e-7, ..Params::default() };
        let solution = params.solve(&case.problem()).unwrap();
        let solved = [(case.members.as_slice(), &solution)];
        let function = DecisionFunctions::new(&case.rows, solved, params.tolerance).unwrap();
        let values = function.map(&case.rows, |values| values[0]).unwrap();
        // LIBSVM rounds its kernel to f32, and C multiplies that error.
        let allowed = 1e-3 + 1e-6 * c;
        for (value, expected) in values.iter().zip(decision_values) {
            assert!((value - expected).abs() < allowed, "{value} is not {expected}");
        }
    });
}
