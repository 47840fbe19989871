//! Regression, one class and sparse rows against LIBSVM, whose results `fixtures/make_tasks.py` stored.

mod common;

use common::{Case, assert_close};
use cordscan_svm::{
    Dataset, Features, Kernel, Matrix, Member, OneClass, Params, Problem, Samples, SparseMatrix,
    Stop, Svr, Task,
};
use serde::Deserialize;

#[derive(Deserialize)]
struct Set {
    columns: usize,
    rows: Vec<Vec<(usize, f64)>>,
    targets: Vec<f64>,
    cases: Vec<Reference>,
}

#[derive(Debug, Deserialize)]
struct Reference {
    task: Kind,
    kernel: Kernel,
    c: f64,
    /// ε or ν
    parameter: f64,
    objective: f64,
    decision_values: Vec<f64>,
}

#[derive(Debug, Deserialize)]
enum Kind {
    Classification,
    Regression,
    OneClass,
}

fn for_each_reference(check: impl Fn(&SparseMatrix, &[f64], &Reference)) {
    let sets: Vec<Set> = serde_json::from_str(include_str!("fixtures/tasks.json")).unwrap();
    assert_eq!(sets.iter().map(|set| set.cases.len()).sum::<usize>(), 20);
    for Set { columns, rows, targets, cases } in sets {
        let rows = SparseMatrix::from_rows(columns, rows).unwrap();
        for reference in &cases {
            println!("{columns} columns: {reference:?}");
            check(&rows, &targets, reference);
        }
    }
}

#[test]
fn the_objective_is_libsvms_from_sparse_rows_and_from_dense_ones() {
    for_each_reference(
        |sparse, targets, &Reference { ref task, kernel, c, parameter, objective, .. }| {
            let member =
                |(row, &target): (usize, &f64)| Member { row, positive: target > 0.0, weight: 1.0 };
            let case = Case {
                rows: sparse.to_dense().unwrap(),
                members: targets.iter().enumerate().map(member).collect(),
            };
            let task = match task {
                Kind::Classification => Task::Classification,
                Kind::Regression => Task::Regression { targets, epsilon: parameter },
                Kind::OneClass => Task::OneClass { nu: parameter },
            };
            for (rows, tolerance) in
                [(sparse as &dyn Features, 1e-3), (&case.rows, 1e-3), (sparse, 1e-7)]
            {
                let params = Params { c, kernel, tolerance, ..Params::default() };
                let solution = params
                    .solve_task(
                        task,
                        &Problem { samples: Samples::Features(rows), ..case.problem() },
                    )
                    .unwrap();
                assert_eq!(solution.outcome.stop, Stop::Converged);
                assert_close(case.objective_of(task, &solution), objective, 1e-4);
                assert_close(solution.outcome.objective, objective, 1e-4);
                case.assert_kkt_of(task, &params, &solution);
            }
        },
    );
}

#[test]
fn the_decision_values_are_libsvms() {
    for_each_reference(
        |rows, targets, Reference { task, kernel, c, parameter, decision_values, .. }| {
            let svm = Params { c: *c, kernel: *kernel, tolerance: 1e-7, ..Params::default() };
            let values = match task {
                Kind::Classification => {
                    let data = Dataset::from_matrix(
                        rows.clone(),
                        targets.iter().map(|&target| u8::from(target <= 0.0)),
                    );
                    svm.fit(&data.unwrap()).unwrap().decision_values(rows)
                }
                Kind::Regression => {
                    Svr { svm, epsilon: *parameter }.fit(rows, targets).unwrap().predict_batch(rows)
                }
                Kind::OneClass => {
                    OneClass { svm, nu: *parameter }.fit(rows).unwrap().predict_batch(rows)
                }
            };
            for (value, expected) in values.unwrap().iter().zip(decision_values) {
                assert!((value - expected).abs() < 1e-3 + 1e-6 * c, "{value} is not {expected}");
            }
        },
    );
}

#[test]
fn targets_inside_the_tube_give_a_constant() {
    let rows = Matrix::new(1, vec![0.0, 1.0, 2.0]).unwrap();
    let machine = Svr::default().fit(&rows, &[7.0, 7.0625, 7.125]).unwrap();
    assert!((machine.predict(&[40.0]).unwrap() - 7.0625).abs() < 1e-12);
}

#[test]
fn a_machine_on_sparse_rows_comes_back_whole() {
    let rows =
        SparseMatrix::from_rows(9000, (0..20).map(|row| [(row * 400, 1.0), (8999, row as f64)]))
            .unwrap();
    let machine = OneClass::default().fit(&rows).unwrap();
    let back: cordscan_svm::Machine =
        serde_json::from_str(&serde_json::to_string(&machine).unwrap()).unwrap();
    assert_eq!((back.predict_batch(&rows), &back), (machine.predict_batch(&rows), &machine));
}
