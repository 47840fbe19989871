//! Networks of a fixed size.

mod common;

use common::{assert_near, classes, curves};
use cordscan_core::{Confusion, Error as DataError, r_squared, rmse};
use cordscan_elm::{
    Activation, Classifier, Dataset, Error, Matrix, Model, Node, Params, Radial, Scaling, Size,
    Solver, Wavelet,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

fn sized(nodes: usize, solver: Solver) -> Params {
    Params { size: Size::Fixed(nodes), solver, ..Params::default() }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    /// Hᵀ(T − prediction) = λβ, with repeated rows, and across the solver's blocks and panels.
    #[test]
    fn weights_satisfy_the_normal_equations(
        seed: u64, rows in prop_oneof![1..60_usize, 1000..2300_usize], nodes in 1..220_usize,
        repeated in 0..20_usize, ridge in prop_oneof![Just(0.0), Just(1e-9), 1e-3..10.0],
    ) {
        let (distinct, _) = curves(seed, rows, 8, 0.0);
        let inputs = distinct.select_rows(&Vec::from_iter((0..rows + repeated).map(|r| r % rows))).unwrap();
        let (_, targets) = curves(seed, rows + repeated, 8, 0.3);
        let solver = if ridge > 0.0 { Solver::Ridge(ridge) } else { Solver::PseudoInverse };
        let network = Params { seed, ..sized(nodes, solver) }.fit_regression(&inputs, &targets).unwrap();
        let (h, predicted) = (network.hidden_outputs(&inputs).unwrap(), network.predict_batch(&inputs).unwrap());
        for (node, weights) in network.output_weights().iter().enumerate() {
            for (o, weight) in weights.iter().enumerate() {
                let residuals = targets.column(o).zip(predicted.column(o)).map(|(t, p)| t - p);
                let pull: f64 = h.column(node).zip(residuals).map(|(h, r)| h * r).sum();
                assert_near(pull, ridge * weight, 1e-7);
            }
        }
    }
}

#[test]
fn every_kind_of_node_learns_under_every_scaling() {
    use Activation::{Gaussian, HardLimit, Relu, Sigmoid, Sine, Tanh, Triangular};
    let additive = [Sigmoid, Tanh, Sine, HardLimit, Relu, Triangular, Gaussian].map(Node::Additive);
    let radial = [Radial::Gaussian, Radial::Multiquadric].map(Node::Rbf);
    let wavelets = [Wavelet::Morlet, Wavelet::MexicanHat].map(Node::Wavelet);
    let ((train, targets), (test, truth)) = (curves(1, 400, 3, 0.05), curves(2, 200, 3, 0.0));
    for node in [&additive[..], &radial, &wavelets].concat() {
        for scaling in [Scaling::Standard, Scaling::MinMax, Scaling::None] {
            let params = Params { node, scaling, size: Size::Fixed(150), ..Params::default() };
            let predicted = params.fit_regression(&train, &targets).unwrap().predict_batch(&test);
            let fit = r_squared(&truth, &predicted.unwrap()).unwrap();
            let least = if node == Node::Additive(HardLimit) { 0.8 } else { 0.95 };
            assert!(fit > least, "{node:?}, {scaling:?}: {fit}");
        }
    }
}

#[test]
fn a_thousand_nodes_on_a_hundred_rows_with_duplicates_hold_up() {
    let test = classes(2, 1000, 4, 0.0);
    let accuracy = |nodes, solver, train: &Dataset, test: &Dataset| {
        Confusion::of(&sized(nodes, solver).fit(train).unwrap(), test).unwrap().accuracy()
    };
    for distinct in [90, 50] {
        let (mut crowded, mut modest) = (0.0, 0.0);
        for seed in 10..18 {
            let noisy = classes(seed, distinct, 4, 0.8);
            let train = noisy.subset(&Vec::from_iter((0..100).map(|row| row % distinct))).unwrap();
            crowded += accuracy(1000, Solver::LeaveOneOut, &train, &test) / 8.0;
            modest += accuracy(20, Solver::LeaveOneOut, &noisy, &test) / 8.0;
            assert_eq!(accuracy(1000, Solver::PseudoInverse, &train, &train), 1.0);
        }
        assert!(crowded > 0.85 && crowded > modest, "{distinct}: {crowded} {modest}");
    }
}

#[test]
fn units_of_features_and_targets_change_nothing() {
    let (inputs, targets) = curves(1, 120, 2, 0.1);
    let convert =
        |m: &Matrix| Matrix::from_rows(m.iter().map(|x| [x[0] * 1e-20, x[1] + 1e6])).unwrap();
    let predict = |x: &Matrix, t: &Matrix| {
        Params::default().fit_regression(x, t).unwrap().predict_batch(x).unwrap()
    };
    let converted = predict(&convert(&inputs), &convert(&targets));
    let back = Matrix::from_rows(converted.iter().map(|t| [t[0] * 1e20, t[1] - 1e6])).unwrap();
    assert!(rmse(&predict(&inputs, &targets), &back).unwrap() < 1e-7);
}

#[test]
fn balancing_rescues_a_rare_class() {
    let score = |balance_classes, seed| {
        let all = classes(seed, 800, 2, 2.0);
        let by_class = all.rows_by_class();
        let train = all.subset(&[&by_class[0], &by_class[1][..20]].concat()).unwrap();
        let model = Params { balance_classes, ..Params::default() }.fit(&train).unwrap();
        Confusion::of(&model, &classes(99, 1000, 2, 0.0)).unwrap().balanced_accuracy()
    };
    let [plain, balanced] =
        [false, true].map(|on| (0..8).map(|seed| score(on, seed) / 8.0).sum::<f64>());
    assert!(plain < 0.6 && balanced > 0.8, "{plain} {balanced}");
}

#[test]
fn one_thread_and_eight_agree_and_another_seed_does_not() {
    let data = classes(1, 2500, 5, 0.5);
    for solver in [Solver::LeaveOneOut, Solver::Ridge(0.1), Solver::PseudoInverse] {
        let fit = |threads, seed| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| Params { seed, ..sized(200, solver) }.fit(&data).unwrap())
        };
        assert!(fit(1, 0) == fit(8, 0) && fit(1, 0) != fit(1, 1));
    }
}

#[test]
fn data_without_variation_predicts_the_mean() {
    let (inputs, targets) =
        (Matrix::new(1, vec![7.0; 4]), Matrix::new(1, vec![1.0, 2.0, 3.0, 6.0]));
    for solver in [Solver::LeaveOneOut, Solver::Ridge(1.0), Solver::PseudoInverse] {
        let network =
            sized(5, solver).fit_regression(inputs.as_ref().unwrap(), targets.as_ref().unwrap());
        assert_near(network.unwrap().predict(&[7.0]).unwrap()[0], 3.0, 1e-12);
    }
}

#[test]
fn bad_input_gives_typed_errors() {
    let (params, data) = (Params::default(), classes(1, 20, 2, 0.0));
    for bad in
        [sized(0, params.solver), sized(usize::MAX, params.solver), sized(9, Solver::Ridge(0.0))]
    {
        assert!(matches!(bad.fit(&data), Err(Error::Parameter(_))));
    }
    let one_class = Dataset::new([[1.0], [2.0]], ["a", "a"]).unwrap();
    assert!(matches!(params.fit(&one_class), Err(Error::Data(DataError::OneClass { .. }))));
    let none = Matrix::new(2, vec![]).unwrap();
    assert_eq!(params.fit_regression(&none, &none), Err(Error::Data(DataError::Empty)));
    assert!(matches!(
        params.fit_regression(data.features(), &none),
        Err(Error::Data(DataError::Length { .. }))
    ));
    let huge = Dataset::new([[1e300], [-1e300]], ["a", "b"]).unwrap();
    assert_eq!(Params { scaling: Scaling::None, ..params }.fit(&huge), Err(Error::NoSolution));

    let model = params.fit(&data).unwrap();
    assert!(matches!(model.predict(&[1.0]), Err(DataError::Length { .. })));
    assert!(matches!(model.predict(&[1.0, f64::NAN]), Err(DataError::NotFinite { .. })));
    assert_eq!(model.predict(&[9e307, 9e307]), Err(DataError::Overflow { row: 0 }));
    assert_eq!(model.predict_batch(&none).unwrap(), [""; 0]);
}

#[test]
fn a_stored_model_comes_back_whole_and_a_damaged_one_is_refused() {
    let model = sized(9, Solver::LeaveOneOut).fit(&classes(1, 20, 2, 0.0)).unwrap();
    let stored = serde_json::to_value(&model).unwrap();
    assert_eq!(serde_json::from_value::<Model>(stored.clone()).unwrap(), model);
    for (path, value) in [
        ("/classes", json!(["one"])),
        ("/network/hidden/inputs", json!(u64::MAX)),
        ("/network/hidden/scalars", json!([1.0])),
        ("/network/weights/columns", json!(1)),
    ] {
        let mut damaged = stored.clone();
        *damaged.pointer_mut(path).unwrap() = value;
        let damaged: Model = serde_json::from_value(damaged).unwrap();
        assert!(matches!(damaged.predict(&[0.0, 0.0]), Err(DataError::Damaged(_))), "{path}");
    }
}
