//! Decision values and probabilities, against classes whose true probabilities are known.

mod common;

use common::{blobs, on_threads};
use cordscan_core::argmax;
use cordscan_multiclass::{ClassWeights, Classifier, Dataset, Order, Params, Strategy};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

fn calibrated() -> Params {
    Params { probabilities: true, ..Params::default() }
}

/// Each of three classes' probability at a point.
fn truth(x: &[f64]) -> [f64; 3] {
    let odds = [3.0 * x[0], 3.0 * x[1], 0.0].map(f64::exp);
    odds.map(|own| own / odds.iter().sum::<f64>())
}

fn drawn(seed: u64, rows: usize) -> Dataset {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let xs = Vec::from_iter((0..rows).map(|_| [(); 2].map(|()| rng.random_range(-1.0..1.0))));
    let class = |x: &[f64; 2]| {
        let ([first, second, _], draw) = (truth(x), rng.random::<f64>());
        usize::from(draw > first) + usize::from(draw > first + second)
    };
    Dataset::new(&xs, xs.iter().map(class)).unwrap()
}

#[test]
fn every_strategy_comes_near_the_true_probabilities_and_names_the_most_probable_class() {
    let (train, test) = (drawn(1, 1500), drawn(2, 300));
    for strategy in [
        Strategy::OneVsOne,
        Strategy::OneVsRest,
        Strategy::Skewed(Order::Centres),
        Strategy::BalancedTree,
    ] {
        let params = Params { strategy, ..calibrated() };
        let model = on_threads(1, || params.fit(&train).unwrap());
        assert_eq!(model, on_threads(8, || params.fit(&train).unwrap()));
        let found = model.probabilities(test.features()).unwrap().unwrap();
        let mut error = 0.0;
        for ((found, x), class) in found
            .iter()
            .zip(test.features().iter())
            .zip(model.predict_indices(test.features()).unwrap())
        {
            assert!((found.iter().sum::<f64>() - 1.0).abs() < 1e-9);
            assert_eq!(class, argmax(found.iter().copied()));
            error += found.iter().zip(truth(x)).map(|(a, b)| (a - b).abs()).sum::<f64>() / 900.0;
        }
        // Calling each winner certain would be off by 0.2.
        assert!(error < 0.08, "{:?}: {error}", params.strategy);
    }
}

#[test]
fn tiny_classes_keep_the_rows_that_their_machines_give_them() {
    for (seed, sizes) in (0..).zip([&[1, 1][..], &[2, 2, 2], &[10, 10, 1], &[60, 3, 2, 5]]) {
        let data = blobs(seed, sizes, 0.15);
        let svm = cordscan_multiclass::svm::Params { c: 3.0, ..Default::default() };
        let model = Params { svm, class_weights: ClassWeights::Balanced, ..calibrated() }
            .fit(&data)
            .unwrap();
        assert_eq!(model.predict_indices(data.features()).unwrap(), data.labels(), "{sizes:?}");
    }
}

#[test]
fn near_copies_with_random_labels_give_no_confidence() {
    let mut rng = ChaCha8Rng::seed_from_u64(3);
    let defects = Vec::from_iter((0..60).map(|_| [(); 8].map(|()| rng.random::<f64>())));
    let rows = Vec::from_iter(
        (0..480).map(|row| defects[row / 8].map(|x| x + 1e-3 * rng.random::<f64>())),
    );
    let data = Dataset::new(rows, (0..480).map(|row| row / 8 % 2)).unwrap();
    let surest = |data: &Dataset| {
        let found =
            calibrated().fit(data).unwrap().probabilities(data.features()).unwrap().unwrap();
        found.values().iter().copied().fold(0.0, f64::max)
    };
    assert!(surest(&data) > 0.95);
    assert!(surest(&data.with_groups((0..480).map(|row| row / 8)).unwrap()) < 0.8);
}

#[test]
fn each_decision_value_favours_the_side_that_holds_the_class() {
    let data = blobs(4, &[20; 5], 0.2);
    for strategy in [Strategy::OneVsOne, Strategy::OneVsRest, Strategy::BalancedTree] {
        let model = Params { strategy, ..Params::default() }.fit(&data).unwrap();
        assert_eq!(model.probabilities(data.features()), Ok(None));
        for (values, class) in
            model.decision_values(data.features()).unwrap().iter().zip(data.label_names())
        {
            assert_eq!(values.len(), model.sides().len());
            for (&value, [positive, negative]) in values.iter().zip(model.sides()) {
                assert!(!if value > 0.0 { negative } else { positive }.contains(&class));
            }
        }
    }
}
