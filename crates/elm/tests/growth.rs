//! The ways to grow, each against a plain statement of what it should give.

mod common;

use common::{assert_near, classes, curves};
use cordscan_core::{Confusion, rmse};
use cordscan_elm::{
    Activation, Error, Growth, Matrix, Measure, Method, Network, Node, Params, Scaling, Size,
    Solver, Stop,
};

const EM: Method = Method::ErrorMinimized { group: 1 };
const METHODS: [Method; 12] = [
    Method::Redraw,
    Method::Keep,
    Method::Incremental,
    Method::Convex,
    Method::Enhanced { candidates: 8 },
    Method::ErrorMinimized { group: 4 },
    Method::VariableStep,
    Method::ImprovedConvex { candidates: 8 },
    Method::Pruned,
    Method::OptimallyPruned,
    Method::Adaptive,
    Method::Dynamic,
];

fn grown(method: Method, measure: Measure, target_error: f64, max_nodes: usize) -> Params {
    let size = Size::Grown(Growth { method, measure: Some(measure), target_error, max_nodes });
    Params { size, solver: Solver::PseudoInverse, ..Params::default() }
}

fn errors(network: &Network) -> Vec<f64> {
    network.outcome().trials.iter().map(|trial| trial.error).collect()
}

/// A method that replaces nodes may try one size several times, and keeps the best.
fn kept_error(network: &Network) -> f64 {
    let same_size = network.outcome().trials.iter().filter(|trial| trial.nodes == network.nodes());
    same_size.map(|trial| trial.error).reduce(f64::min).unwrap()
}

#[test]
fn every_method_stops_at_its_target_or_its_cap_and_reports_its_true_error() {
    let (inputs, targets) = curves(1, 150, 3, 0.1);
    // With some rows repeated under other targets.
    let inputs = inputs.select_rows(&Vec::from_iter((0..150).map(|row| row % 147))).unwrap();
    for method in METHODS {
        for solver in [Solver::PseudoInverse, Solver::LeaveOneOut] {
            for (target, cap, stop) in [(0.4, 400, Stop::TargetError), (0.0, 10, Stop::NodeCap)] {
                let params = Params { solver, ..grown(method, Measure::TrainingRmse, target, cap) };
                let network = params.fit_regression(&inputs, &targets).unwrap();
                let error = rmse(&targets, &network.predict_batch(&inputs).unwrap()).unwrap();
                assert_eq!(network.outcome().stop, stop, "{method:?}");
                assert_near(kept_error(&network), error, 1e-9);
                assert_eq!(error <= target, stop == Stop::TargetError);
                assert!(network.outcome().trials.iter().all(|trial| trial.nodes <= cap));
            }
        }
    }
}

#[test]
fn the_error_rate_is_that_of_the_predictions() {
    let data = classes(1, 120, 3, 0.6);
    for method in METHODS {
        let params = Params {
            solver: Solver::Ridge(1e-4),
            ..grown(method, Measure::TrainingErrorRate, 0.0, 30)
        };
        let model = params.fit(&data).unwrap();
        assert_near(
            kept_error(model.network()),
            1.0 - Confusion::of(&model, &data).unwrap().accuracy(),
            1e-12,
        );
    }
}

#[test]
fn updating_the_factorisation_equals_refitting() {
    let (inputs, targets) = curves(1, 90, 4, 0.2);
    for solver in [Solver::PseudoInverse, Solver::Ridge(0.01)] {
        let fit = |method| {
            let params = Params { solver, ..grown(method, Measure::LeaveOneOutRmse, 0.0, 60) };
            params.fit_regression(&inputs, &targets).unwrap()
        };
        let refitted = errors(&fit(Method::Keep));
        for network in
            [fit(EM), fit(Method::ErrorMinimized { group: 7 }), fit(Method::VariableStep)]
        {
            for trial in &network.outcome().trials {
                assert_near(trial.error, refitted[trial.nodes - 1], 1e-8);
            }
            let fixed = Params { size: Size::Fixed(network.nodes()), solver, ..Params::default() };
            let expected = fixed.fit_regression(&inputs, &targets).unwrap();
            assert!(rmse(expected.output_weights(), network.output_weights()).unwrap() < 1e-7);
        }
    }
}

#[test]
fn the_leave_one_out_error_is_that_of_leaving_each_row_out() {
    // One node, so that the fit without a row can be written down.
    let (inputs, targets) = curves(1, 25, 2, 0.2);
    let network =
        grown(EM, Measure::LeaveOneOutRmse, 0.0, 1).fit_regression(&inputs, &targets).unwrap();
    let h = network.hidden_outputs(&inputs).unwrap();
    let left_out = (0..25).map(|out| {
        let others = || (0..25).filter(move |&row| row != out);
        let squares: f64 = others().map(|row| h.row(row)[0].powi(2)).sum();
        let moment =
            |o: usize| others().map(|row| h.row(row)[0] * targets.row(row)[o]).sum::<f64>();
        [0, 1].map(|o| h.row(out)[0] * moment(o) / squares)
    });
    assert_near(
        errors(&network)[0],
        rmse(&targets, &Matrix::from_rows(left_out).unwrap()).unwrap(),
        1e-12,
    );
}

#[test]
fn huangs_methods_follow_their_formulas() {
    let (inputs, targets) = curves(1, 60, 2, 0.1);
    // CI-ELM mixes nodes and targets, and takes the targets in units of their spread.
    let targets = targets.select_columns(&[0]).unwrap();
    let targets = Scaling::Standard.fit(&targets).unwrap().transform(&targets).unwrap();
    let fit = |method| {
        grown(method, Measure::TrainingRmse, 0.0, 40).fit_regression(&inputs, &targets).unwrap()
    };
    for (method, convex) in [(Method::Incremental, 0.0), (Method::Convex, 1.0)] {
        let network = fit(method);
        let (h, mut f) = (network.hidden_outputs(&inputs).unwrap(), vec![0.0; 60]);
        for node in 0..network.nodes() {
            let step: Vec<f64> = h.column(node).zip(&f).map(|(h, f)| h - convex * f).collect();
            let along: f64 = (0..60).map(|row| (targets.row(row)[0] - f[row]) * step[row]).sum();
            let beta = along / step.iter().map(|s| s * s).sum::<f64>();
            f.iter_mut().zip(step).for_each(|(f, step)| *f += beta * step);
        }
        let predicted = network.predict_batch(&inputs).unwrap();
        assert!(
            network.nodes() > 30 && rmse(&predicted, &Matrix::new(1, f).unwrap()).unwrap() < 1e-10
        );
    }
    let enhanced = |candidates| fit(Method::Enhanced { candidates });
    assert_eq!(enhanced(1), fit(Method::Incremental));
    assert!(kept_error(&enhanced(20)) < 0.6 * kept_error(&enhanced(1)));
}

#[test]
fn variable_steps_find_the_smallest_size_in_few_trials() {
    let (inputs, targets) = curves(1, 400, 7, 0.0);
    let fit = |method| {
        grown(method, Measure::TrainingRmse, 0.05, 300).fit_regression(&inputs, &targets).unwrap()
    };
    let (stepped, one_by_one) = (fit(Method::VariableStep), fit(EM));
    assert!(one_by_one.nodes() > 50);
    assert_eq!(stepped.nodes(), one_by_one.nodes());
    let sizes: Vec<usize> = stepped.outcome().trials.iter().map(|trial| trial.nodes).collect();
    assert_eq!(sizes[..7], [3, 2, 4, 5, 7, 11, 19]);
    assert!(sizes.len() < 20, "{sizes:?}");
}

#[test]
fn leave_one_out_growth_stops_short_of_overfitting() {
    let (test, truth) = curves(99, 500, 3, 0.0);
    let test_error = |measure, seed| {
        let (inputs, targets) = curves(seed, 60, 3, 0.4);
        let network =
            grown(Method::VariableStep, measure, 0.0, 100).fit_regression(&inputs, &targets);
        rmse(&truth, &network.unwrap().predict_batch(&test).unwrap()).unwrap()
    };
    let mean = |measure| (0..8).map(|seed| test_error(measure, seed) / 8.0).sum::<f64>();
    assert!(mean(Measure::LeaveOneOutRmse) < 0.3 && mean(Measure::TrainingRmse) > 1.0);
}

#[test]
fn more_nodes_than_the_rows_can_use_stay_finite() {
    let (inputs, targets) = curves(1, 8, 1, 0.3);
    for method in METHODS {
        for activation in [Activation::Sigmoid, Activation::HardLimit] {
            let params = Params {
                node: Node::Additive(activation),
                ..grown(method, Measure::TrainingRmse, 0.0, 40)
            };
            let network = params.fit_regression(&inputs, &targets).unwrap();
            let error = rmse(&targets, &network.predict_batch(&inputs).unwrap()).unwrap();
            assert_near(kept_error(&network), error, 1e-6);
        }
    }
}

#[test]
fn bad_settings_are_errors() {
    let (inputs, targets) = curves(1, 10, 2, 0.0);
    let fit = |method, measure, target, cap| {
        grown(method, measure, target, cap).fit_regression(&inputs, &targets)
    };
    let training = Measure::TrainingRmse;
    for result in [
        fit(EM, training, 0.0, 0),
        fit(EM, training, f64::NAN, 9),
        fit(Method::ErrorMinimized { group: 0 }, training, 0.0, 9),
        fit(Method::Enhanced { candidates: 0 }, training, 0.0, 9),
    ] {
        assert!(matches!(result, Err(Error::Parameter(_))));
    }
    assert!(matches!(fit(EM, Measure::TrainingErrorRate, 0.0, 9), Err(Error::Measure { .. })));
    assert!(matches!(
        fit(Method::Convex, Measure::LeaveOneOutRmse, 0.0, 9),
        Err(Error::Measure { .. })
    ));
}

#[test]
fn choosing_nodes_leaves_less_error_than_taking_them_as_they_come() {
    let (inputs, targets) = curves(3, 300, 4, 0.05);
    let fit = |method, cap| {
        grown(method, Measure::TrainingRmse, 0.0, cap).fit_regression(&inputs, &targets).unwrap()
    };
    let plain = errors(&fit(EM, 60));
    for method in [Method::Adaptive, Method::Dynamic] {
        let network = fit(method, 60);
        assert!(errors(&network).is_sorted_by(|a, b| a >= b), "{method:?}");
        assert!(
            network.nodes() < 60 && kept_error(&network) < plain[network.nodes() - 1],
            "{method:?}"
        );
    }
    assert!(errors(&fit(Method::OptimallyPruned, 60))[9] < plain[9]);
    assert!(errors(&fit(Method::Pruned, 60))[1] < plain[1]);
    assert!(
        kept_error(&fit(Method::ImprovedConvex { candidates: 8 }, 30))
            < kept_error(&fit(Method::Convex, 30))
    );

    let tuned = fit(Method::Swarm { particles: 8, iterations: 20 }, 10);
    let error = rmse(&targets, &tuned.predict_batch(&inputs).unwrap()).unwrap();
    assert_near(*errors(&tuned).last().unwrap(), error, 1e-9);
    assert!(tuned.nodes() == 10 && error < 0.9 * plain[9]);
}

#[test]
fn many_rows_give_the_same_network_on_any_threads_and_a_ridge_near_the_best() {
    let ((inputs, targets), (unseen, truth)) = (curves(4, 7000, 3, 0.5), curves(5, 2000, 3, 0.0));
    let size = Size::Grown(Growth { max_nodes: 130, ..Growth::default() });
    let [one, eight] = [1, 8].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| {
            Params { size, ..Params::default() }.fit_regression(&inputs, &targets).unwrap()
        })
    });
    assert_eq!(one, eight);
    let error = |solver| {
        let network = Params { size: Size::Fixed(150), solver, ..Params::default() }
            .fit_regression(&inputs, &targets)
            .unwrap();
        rmse(&truth, &network.predict_batch(&unseen).unwrap()).unwrap()
    };
    let best =
        (-6..3).map(|power| error(Solver::Ridge(10_f64.powi(power)))).fold(f64::INFINITY, f64::min);
    assert!(error(Solver::LeaveOneOut) < 1.1 * best);
}
