//! The race for C and γ, regression, and sparse rows.

mod common;

use common::{blobs, on_threads};
use cordscan_core::Confusion;
use cordscan_multiclass::{
    Classifier, Dataset, Error, Matrix, Memberships, Optimizer, Order, Params, Race, Regression,
    Search, SparseMatrix, Strategy, pso,
};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

/// A board of 4 × 4 squares, which the default γ is too smooth for.
fn board(seed: u64, rows: usize) -> Dataset {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let xs = Vec::from_iter((0..rows).map(|_| [(); 2].map(|()| rng.random_range(0.0..4.0))));
    Dataset::new(&xs, xs.iter().map(|&[x, y]| (x as u8 + y as u8) % 2)).unwrap()
}

#[test]
fn a_race_and_a_genetic_search_find_what_the_defaults_miss_on_any_threads() {
    let (train, test, plain) = (board(1, 900), board(2, 1000), Params::default());
    let accuracy =
        |params: &Params| Confusion::of(&params.fit(&train).unwrap(), &test).unwrap().accuracy();
    let race = || Race::default().tune(&plain, &train, || {}).unwrap();
    let genetic = pso::Genetic { population: 6, generations: 4, ..Default::default() };
    let bred = Search { optimizer: Optimizer::Genetic(genetic), ..Search::default() }
        .fit(&plain, &train)
        .unwrap();
    assert!(accuracy(&plain) < 0.8);
    assert!(accuracy(&on_threads(1, race)) > 0.93 && accuracy(&bred.params) > 0.9);
    assert_eq!((on_threads(1, race), bred.evaluations), (on_threads(8, race), 24));
}

#[test]
fn a_race_keeps_what_is_fixed_and_refuses_an_empty_range() {
    let data = blobs(1, &[10, 10, 1], 0.4);
    let tune = |race: Race| race.tune(&Params::default(), &data, || {});
    let svm = tune(Race { c: Some(7.0..=7.0), gamma: Some(0.5..=0.5), seed: 0 }).unwrap().svm;
    assert_eq!((svm.c, svm.kernel.gamma()), (7.0, Some(0.5)));
    assert!(matches!(
        tune(Race { c: Some(0.0..=1.0), ..Race::default() }),
        Err(Error::Parameter(_))
    ));
}

#[test]
fn a_tuned_regression_is_the_same_in_any_units() {
    let xs = Vec::from_iter((0..300).map(|step| f64::from(step) / 25.0));
    for unit in [1.0, 1e-20, 1e9] {
        let rows = Matrix::new(1, xs.iter().map(|x| x * unit).collect()).unwrap();
        let targets = Vec::from_iter(xs.iter().map(|x| (100.0 + x.sin()) * unit));
        let tuned = Race::default()
            .tune_regression(&Regression::default(), &rows, &targets, None, || {})
            .unwrap();
        let found = tuned.fit(&rows, &targets).unwrap().predict_batch(&rows).unwrap();
        assert!(found.iter().zip(&targets).all(|(a, b)| (a - b).abs() < 0.1 * unit), "{unit}");
    }
}

#[test]
fn sparse_rows_give_the_values_of_dense_ones() {
    let mut rng = ChaCha8Rng::seed_from_u64(5);
    let mut word = |at: usize, class| {
        if rng.random_ratio(1 + 5 * u32::from(at % 3 == class), 60) { rng.random() } else { 0.0 }
    };
    let rows =
        Vec::from_iter((0..150).map(|row| Vec::from_iter((0..200).map(|at| word(at, row % 3)))));
    let dense = Dataset::new(rows, (0..150).map(|row| row % 3)).unwrap();
    let sparse = dense.with_features(SparseMatrix::from_dense(dense.features()).unwrap()).unwrap();
    for (strategy, memberships) in [
        (Strategy::OneVsOne, Memberships::Centre),
        (Strategy::Skewed(Order::NearestSamples), Memberships::Neighbours(5)),
        (Strategy::BalancedTree, Memberships::Equal),
    ] {
        let params = Params { strategy, memberships, ..Params::default() };
        let (a, b) = (params.fit(&dense).unwrap(), params.fit(&sparse).unwrap());
        assert_eq!(a.order(), b.order());
        let values = [a.decision_values(sparse.features()), b.decision_values(dense.features())]
            .map(Result::unwrap);
        assert!(
            values[0].values().iter().zip(values[1].values()).all(|(a, b)| (a - b).abs() < 5e-3)
        );
    }
    let tuned = Search { optimizer: Optimizer::Grid(3), ..Search::default() }
        .fit(&Params::default(), &sparse)
        .unwrap();
    assert!(tuned.score > 0.8 && tuned.predict_features(sparse.features()).is_ok());
}
