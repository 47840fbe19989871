//! The solver's guarantees: optimality, whatever the route to it.

mod common;

use common::{Case, assert_close, kernel_value};
use cordscan_svm::{
    DecisionFunctions, Error, Features, Gram, Kernel, Matrix, Member, Params, Problem, Samples,
    SparseMatrix, Stop, Task,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn log_uniform(low: f64, high: f64) -> impl Strategy<Value = f64> {
    (low.ln()..high.ln()).prop_map(f64::exp)
}

fn kernels() -> impl Strategy<Value = Kernel> {
    prop_oneof![
        Just(Kernel::Linear),
        Just(Kernel::Auto),
        log_uniform(1e-4, 1e3).prop_map(|gamma| Kernel::Rbf { gamma }),
        log_uniform(1e-3, 1e2).prop_map(|gamma| Kernel::Wavelet { gamma }),
        (1..5_u32, log_uniform(0.01, 2.0), 0.0..2.0)
            .prop_map(|(degree, gamma, coef0)| Kernel::Polynomial { degree, gamma, coef0 }),
        (log_uniform(0.01, 5.0), -2.0..2.0)
            .prop_map(|(gamma, coef0)| Kernel::Sigmoid { gamma, coef0 }),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn solutions_meet_the_kkt_conditions_in_f64(
        seed: u64, rows in 2..130_usize, columns in 1..9_usize, kernel in kernels(),
        c in log_uniform(1e-3, 1e3), tolerance in log_uniform(1e-8, 1e-2), shrinking: bool,
        weights in prop::collection::vec(prop_oneof![Just(0.0), Just(1.0), 0.01..3.0], 128),
        start in prop::option::of(prop::collection::vec(-2.0..2.0, 130)),
    ) {
        let mut case = Case::random(seed, rows, columns, 0.1);
        case.members[2..].iter_mut().zip(weights).for_each(|(member, weight)| member.weight = weight);
        let params = Params { c, kernel, tolerance, shrinking, ..Params::default() };
        let start = start.as_ref().map(|start| &start[..rows]);
        let solution = params.solve(&Problem { start, ..case.problem() }).unwrap();
        prop_assert_eq!(solution.outcome.stop, Stop::Converged);
        case.assert_kkt(&params, &solution);

        let solved = [(case.members.as_slice(), &solution)];
        let function = DecisionFunctions::new(&case.rows, solved, tolerance).unwrap();
        let values = function.map(&case.rows, |values| values[0]).unwrap();
        for (value, x) in values.iter().zip(case.rows.iter()) {
            prop_assert!((value - case.decision_value(&solution, x)).abs() < tolerance);
        }
    }

    #[test]
    fn every_task_meets_the_kkt_conditions_on_narrow_wide_and_sparse_rows(
        seed: u64, rows in 2..100_usize, (columns, every) in prop::sample::select(vec![(3, 1), (3, 2), (100, 1), (300, 40)]),
        kernel in kernels(), c in log_uniform(1e-2, 1e2), tolerance in log_uniform(1e-7, 1e-2), shrinking: bool,
        kind in 0..3, epsilon in prop_oneof![Just(0.0), log_uniform(1e-3, 5.0)], nu in prop_oneof![Just(1.0), 0.01..1.0],
        weights in prop::collection::vec(prop_oneof![Just(0.0), Just(1.0), 0.01..3.0], 98),
        start in prop::option::of(prop::collection::vec(-2.0..2.0, 100)),
    ) {
        let mut case = Case::random(seed, rows, columns, 0.1).thinned(every);
        case.members[2..].iter_mut().zip(weights).for_each(|(member, weight)| member.weight = weight);
        let targets = case.targets();
        let task = [Task::Classification, Task::Regression { targets: &targets, epsilon }, Task::OneClass { nu }][kind as usize];
        let sparse = SparseMatrix::from_dense(&case.rows).unwrap();
        let features: &dyn Features = if every > 1 { &sparse } else { &case.rows };
        let problem = Problem { samples: Samples::Features(features), members: &case.members, start: start.as_ref().map(|start| &start[..rows]) };
        let params = Params { c, kernel, tolerance, shrinking, ..Params::default() };
        let solution = params.solve_task(task, &problem).unwrap();
        prop_assert_eq!(solution.outcome.stop, Stop::Converged);
        case.assert_kkt_of(task, &params, &solution);

        let function = DecisionFunctions::new(features, [(&case.members[..], &solution)], tolerance).unwrap();
        let values = function.map(&sparse, |values| values[0]).unwrap();
        for (&value, x) in values.iter().zip(case.rows.iter()) {
            prop_assert!((value - case.decision_value(&solution, x)).abs() < tolerance);
        }
        let alone = |rows: &dyn Features| function.map(&rows.pick(&[1]).unwrap(), |values| values[0]).unwrap()[0];
        prop_assert_eq!(alone(&sparse), values[1]);
        // A dense row is summed in another order.
        prop_assert!((alone(&case.rows) - values[1]).abs() < 1e-9);
    }
}

#[test]
fn large_problems_of_every_task_and_shape_are_the_same_on_any_cache_and_threads() {
    // Rows, columns, one value in how many is kept, and the kernel. At γ = 0.09, half of the wide rows are far out.
    let shapes = [
        (2700, 3, 1, Kernel::Auto),
        (2600, 100, 1, Kernel::Rbf { gamma: 0.09 }),
        (700, 100, 1, Kernel::Linear),
        (2600, 200, 50, Kernel::Auto),
        (2600, 200, 50, Kernel::Linear),
    ];
    for (seed, (rows, columns, every, kernel)) in (0..).zip(shapes) {
        let case = Case::random(seed, rows, columns, 0.02).thinned(every);
        let (targets, sparse) = (case.targets(), SparseMatrix::from_dense(&case.rows).unwrap());
        let problem = Problem {
            samples: Samples::Features(if every > 1 { &sparse } else { &case.rows }),
            ..case.problem()
        };
        for task in [
            Task::Classification,
            Task::Regression { targets: &targets, epsilon: 0.8 },
            Task::OneClass { nu: 0.1 },
        ] {
            let params = Params { c: 0.5, kernel, ..Params::default() };
            let solve = |threads, cache_bytes| {
                let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
                pool.install(|| {
                    Params { cache_bytes, ..params }.solve_task(task, &problem).unwrap()
                })
            };
            let solution = solve(1, usize::MAX);
            assert_eq!(solution.outcome.stop, Stop::Converged);
            case.assert_kkt_of(task, &params, &solution);
            assert!(solve(8, 1 << 20) == solution, "{columns} columns, {kernel:?}");
        }
    }
}

#[test]
fn a_task_out_of_its_range_is_refused() {
    let mut case = Case::random(1, 3, 2, 0.0);
    let solve = |case: &Case, task| Params::default().solve_task(task, &case.problem());
    for task in [
        Task::OneClass { nu: 0.0 },
        Task::OneClass { nu: 1.5 },
        Task::Regression { targets: &[0.0; 3], epsilon: -1.0 },
        Task::Regression { targets: &[0.0, f64::NAN, 0.0], epsilon: 0.1 },
    ] {
        assert!(matches!(solve(&case, task), Err(Error::Parameter(_))), "{task:?}");
    }
    assert!(matches!(
        solve(&case, Task::Regression { targets: &[0.0], epsilon: 0.1 }),
        Err(Error::Data(_))
    ));
    case.members.iter_mut().for_each(|member| member.weight = 0.0);
    assert_eq!(solve(&case, Task::OneClass { nu: 0.5 }), Err(Error::NoWeight));
}

#[test]
fn shrinking_and_the_cache_size_leave_the_optimum_alone() {
    let case = Case::random(1, 1500, 3, 0.05);
    let base = Params { c: 100.0, kernel: Kernel::Rbf { gamma: 2.0 }, ..Params::default() };
    let [plain, shrunk] = [false, true].map(|shrinking| {
        let solve = |cache_bytes| Params { shrinking, cache_bytes, ..base }.solve(&case.problem());
        let solution = solve(usize::MAX).unwrap();
        case.assert_kkt(&base, &solution);
        assert_eq!(solve(0).unwrap(), solution);
        assert_eq!(solve(100_000).unwrap(), solution);
        solution.outcome
    });
    assert_ne!(plain.iterations, shrunk.iterations, "this case is meant to shrink");
    assert_close(shrunk.objective, plain.objective, 1e-6);
}

#[test]
fn large_problems_meet_the_kkt_conditions_by_every_route() {
    let polynomial = Kernel::Polynomial { degree: 2, gamma: 0.5, coef0: 1.0 };
    let sigmoid = Kernel::Sigmoid { gamma: 0.3, coef0: -0.5 };
    // Rows, columns, kernel and tolerance.
    let cases = [
        (5200, 3, Kernel::Rbf { gamma: 4.0 }, 1e-3),
        (5200, 34, Kernel::Auto, 1e-3),
        (5200, 2, Kernel::Linear, 1e-3),
        (2700, 3, polynomial, 1e-7),
        (2700, 3, sigmoid, 1e-3),
    ];
    for (seed, (rows, columns, kernel, tolerance)) in (0..).zip(cases) {
        let mut case = Case::random(seed, rows, columns, 0.02);
        case.members.iter_mut().skip(2).step_by(3).for_each(|member| member.weight = 0.0);
        let params = Params { kernel, tolerance, ..Params::default() };
        let solve = |params: Params| params.solve(&case.problem()).unwrap();
        let (solution, plain) = (solve(params), solve(Params { shrinking: false, ..params }));
        for solution in [&solution, &plain] {
            assert_eq!(solution.outcome.stop, Stop::Converged, "{kernel:?}");
            case.assert_kkt(&params, solution);
        }
        assert_eq!(solve(Params { cache_bytes: 200_000, ..params }), solution, "{kernel:?}");
        for cap in [1, 40, solution.outcome.iterations / 2] {
            let outcome = solve(Params { max_iterations: Some(cap), ..params }).outcome;
            assert_eq!((outcome.stop, outcome.iterations), (Stop::IterationCap, cap));
        }
    }
}

#[test]
fn a_large_problem_with_one_positive_sample_is_solved() {
    let mut case = Case::random(7, 6000, 3, 0.0);
    case.members.iter_mut().for_each(|member| member.positive = member.row == 4001);
    let solution = Params::default().solve(&case.problem()).unwrap();
    assert_eq!(solution.outcome.stop, Stop::Converged);
    case.assert_kkt(&Params::default(), &solution);
}

#[test]
fn one_thread_and_eight_agree() {
    let case = Case::random(2, 6000, 4, 0.1);
    let run = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| {
            let solution = Params::default().solve(&case.problem()).unwrap();
            let function =
                DecisionFunctions::new(&case.rows, [(&case.members[..], &solution)], 1e-3);
            (function.unwrap().map(&case.rows, |values| values[0]).unwrap(), solution)
        })
    };
    assert_eq!(run(1), run(8));
}

#[test]
fn precomputed_matrices_give_the_same_optimum_on_a_subset() {
    let mut case = Case::random(3, 900, 4, 0.1);
    case.members.retain(|member| member.row % 3 != 2);
    for kernel in
        [Kernel::Rbf { gamma: 0.8 }, Kernel::Polynomial { degree: 3, gamma: 0.5, coef0: 1.0 }]
    {
        let params = Params { c: 50.0, kernel, ..Params::default() };
        let expected = params.solve(&case.problem()).unwrap().outcome.objective;
        let solve = |params: Params, gram: &Gram| {
            params.solve(&Problem { samples: Samples::Precomputed(gram), ..case.problem() })
        };

        let shared = Gram::new(kernel.with_gamma(99.0), &case.rows).unwrap();
        let solution = solve(params, &shared).unwrap();
        case.assert_kkt(&params, &solution);
        assert_close(solution.outcome.objective, expected, 1e-6);

        let row = |a| case.rows.iter().map(|b| kernel_value(kernel, a, b)).collect::<Vec<_>>();
        let own = Gram::from_kernel_values(Matrix::from_rows(case.rows.iter().map(row)).unwrap());
        let own = own.unwrap();
        let solution = solve(Params { kernel: Kernel::Linear, ..params }, &own).unwrap();
        assert_close(solution.outcome.objective, expected, 1e-6);
        let radial = Params { kernel: Kernel::Rbf { gamma: 1.0 }, ..params };
        assert_eq!(solve(radial, &own), Err(Error::WrongGram));
    }
    let lopsided = Matrix::from_rows([[1.0, 0.5], [0.2, 1.0]]).unwrap();
    assert_eq!(Gram::from_kernel_values(lopsided), Err(Error::NotSymmetric { row: 1, column: 0 }));
}

#[test]
fn a_warm_start_saves_iterations() {
    let case = Case::random(4, 800, 3, 0.1);
    let at = |gamma| Params { c: 10.0, kernel: Kernel::Rbf { gamma }, ..Params::default() };
    let near = at(1.0).solve(&case.problem()).unwrap();
    let warm = Problem { start: Some(&near.coefficients), ..case.problem() };
    let (cold, warm) = (at(1.02).solve(&case.problem()).unwrap(), at(1.02).solve(&warm).unwrap());
    assert_close(warm.outcome.objective, cold.outcome.objective, 1e-6);
    assert!(warm.outcome.iterations < cold.outcome.iterations / 2, "{warm:?}");
}

#[test]
fn features_of_very_different_sizes_take_few_iterations() {
    for seed in 0..8 {
        let mut case = Case::random(seed, 300, 6, 0.2);
        let stretched = |(at, x): (usize, &f64)| x * 5_f64.powi(at as i32 % 6 - 2);
        case.rows =
            Matrix::new(6, case.rows.values().iter().enumerate().map(stretched).collect()).unwrap();
        let params = Params { c: 10.0, kernel: Kernel::Linear, ..Params::default() };
        let targets = case.targets();
        for task in [Task::Classification, Task::Regression { targets: &targets, epsilon: 0.1 }] {
            let solution = params.solve_task(task, &case.problem()).unwrap();
            case.assert_kkt_of(task, &params, &solution);
            // SMO alone takes millions.
            assert!(solution.outcome.iterations < 100_000, "{:?}", solution.outcome);
        }
    }
}

#[test]
fn the_iteration_cap_is_reported() {
    let case = Case::random(5, 300, 3, 0.2);
    let params = Params { max_iterations: Some(7), ..Params::default() };
    let outcome = params.solve(&case.problem()).unwrap().outcome;
    assert_eq!((outcome.stop, outcome.iterations), (Stop::IterationCap, 7));
    assert!(outcome.violation > params.tolerance);
}

#[test]
fn a_tolerance_below_rounding_is_never_claimed() {
    let case = Case::random(5, 100, 3, 0.2);
    let outcome =
        Params { tolerance: 1e-18, ..Params::default() }.solve(&case.problem()).unwrap().outcome;
    assert_eq!(outcome.stop, Stop::Rounding);
    assert!(outcome.iterations < 100_000, "{outcome:?}");
}

#[test]
fn a_polynomial_on_huge_unscaled_points_ends_at_once() {
    let rows = Matrix::from_rows([[1.0, 99999.0], [2.0, 99999.0]]).unwrap();
    let members = [0, 1].map(|row| Member { row, positive: row == 0, weight: 1.0 }).to_vec();
    let case = Case { rows, members };
    let kernel = Kernel::Polynomial { degree: 2, gamma: 0.5, coef0: 0.0 };
    let params = Params { kernel, ..Params::default() };
    let solution = params.solve(&case.problem()).unwrap();
    assert_eq!(solution.outcome.stop, Stop::Converged);
    assert!(solution.outcome.iterations < 100);
    case.assert_kkt(&params, &solution);
}

#[test]
fn features_that_f32_cannot_hold_are_solved_all_the_same() {
    let unit = Case::random(6, 200, 3, 0.1);
    let check = |kernel, change: fn(usize, &[f64]) -> [f64; 3]| {
        let rows = Matrix::from_rows(unit.rows.iter().enumerate().map(|(row, x)| change(row, x)));
        let case = Case { rows: rows.unwrap(), members: unit.members.clone() };
        let params = Params { c: 10.0, kernel, ..Params::default() };
        let solution = params.solve(&case.problem()).unwrap();
        assert_eq!(solution.outcome.stop, Stop::Converged);
        case.assert_kkt(&params, &solution);
    };
    check(Kernel::Auto, |_, x| [x[0] * 1e-60, x[1] * 1e-60, x[2] * 1e-60]);
    check(Kernel::Auto, |_, x| [x[0] * 1e60, x[1] * 1e60, x[2] * 1e60]);
    check(Kernel::Auto, |_, x| [x[0] + 1e9, x[1], x[2]]);
    check(Kernel::Rbf { gamma: 1.0 }, |row, x| [x[0] + (row % 2) as f64 * 1e8, x[1], x[2]]);
    check(Kernel::Linear, |_, x| [x[0] + 1e4, x[1], x[2]]);
    check(Kernel::Auto, |_, _| [3.0; 3]);
}
