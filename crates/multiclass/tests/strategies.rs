//! Strategies, orders and weights.

mod common;

use common::{blobs, on_threads};
use cordscan_core::{Confusion, Error as DataError};
use cordscan_multiclass::{
    ClassWeights, Classifier, Dataset, Error, Kernel, Matrix, Memberships, Model, Order, Params,
    Scaling, Strategy, svm,
};
use serde_json::json;

fn strategies() -> [Params; 6] {
    [
        Strategy::OneVsOne,
        Strategy::OneVsRest,
        Strategy::BalancedTree,
        Strategy::Skewed(Order::Label),
        Strategy::Skewed(Order::Centres),
        Strategy::Skewed(Order::NearestSamples),
    ]
    .map(|strategy| Params { strategy, svm: rbf(10.0, 1.0), ..Params::default() })
}

fn rbf(c: f64, gamma: f64) -> svm::Params {
    svm::Params { c, kernel: Kernel::Rbf { gamma }, ..svm::Params::default() }
}

/// The order that a strategy gives classes of points on a line, named a, b, c and so on.
fn order_of(strategy: Strategy, classes: &[&[f64]]) -> Result<String, Error> {
    let rows = classes.iter().flat_map(|points| points.iter().map(|&x| [x]));
    let labels = classes.iter().zip('a'..).flat_map(|(points, name)| vec![name; points.len()]);
    let model = Params { strategy, ..Params::default() }.fit(&Dataset::new(rows, labels)?)?;
    Ok(model.order().concat())
}

#[test]
fn every_strategy_learns_separate_classes() {
    for classes in [2, 3, 7] {
        let (train, test) = (blobs(1, &vec![30; classes], 0.3), blobs(2, &vec![30; classes], 0.3));
        for params in strategies() {
            let model = params.fit(&train).unwrap();
            assert!(model.converged());
            assert_eq!(Confusion::of(&model, &test).unwrap().accuracy(), 1.0, "{params:?}");
        }
    }
}

#[test]
fn orders_follow_their_rules() {
    let skewed = |order, classes| order_of(Strategy::Skewed(order), classes).unwrap();
    // Sums taken once would give d, a, c, b; once d is gone, c is the farthest. a and b tie.
    let points: &[&[f64]] = &[&[0.0], &[1.0], &[5.0], &[20.0]];
    assert_eq!(skewed(Order::Centres, points), "dcab");
    assert_eq!(skewed(Order::Label, points), "abcd");
    // c has the farthest centre, but a stray sample beside b.
    let stray: &[&[f64]] = &[&[0.0], &[4.0], &[4.5, 30.0]];
    assert_eq!(skewed(Order::Centres, stray), "cab");
    assert_eq!(skewed(Order::NearestSamples, stray), "abc");
    let two_pairs: &[&[f64]] = &[&[0.0], &[10.0], &[1.0], &[11.0]];
    assert_eq!(order_of(Strategy::BalancedTree, two_pairs).unwrap(), "acbd");
}

#[test]
fn a_given_order_must_name_each_class_once() {
    let given = |names: &str| {
        let order = Order::Given(names.chars().map(String::from).collect());
        order_of(Strategy::Skewed(order), &[&[0.0], &[1.0], &[2.0]])
    };
    assert_eq!(given("bca").unwrap(), "bca");
    assert_eq!(given("bzca").unwrap(), "bca");
    for bad in ["bc", "bcaa", "bcc", ""] {
        assert!(matches!(given(bad), Err(Error::Order { .. })), "{bad}");
    }
}

#[test]
fn the_unit_of_a_feature_changes_nothing() {
    let (train, test) = (blobs(1, &[40; 6], 0.6), blobs(2, &[40; 6], 0.6));
    let tiny = |data: &Dataset| {
        Matrix::from_rows(data.features().iter().map(|x| [x[0] * 1e-20, x[1] + 1e6])).unwrap()
    };
    for scaling in [Scaling::Standard, Scaling::MinMax] {
        let params = Params { scaling, ..Params::default() };
        let expected = params.fit(&train).unwrap().predict_indices(test.features());
        let model = params.fit(&train.with_features(tiny(&train)).unwrap()).unwrap();
        assert_eq!(model.predict_indices(&tiny(&test)), expected);
    }
}

#[test]
fn balanced_weights_rescue_a_rare_class() {
    let (train, test) = (blobs(1, &[400, 12], 1.0), blobs(2, &[300, 300], 1.0));
    let score = |class_weights| {
        let params = Params { class_weights, svm: rbf(0.3, 0.2), ..Params::default() };
        Confusion::of(&params.fit(&train).unwrap(), &test).unwrap().balanced_accuracy()
    };
    // The classes overlap by half, so 0.75 is the most that can be had.
    assert!(score(ClassWeights::Equal) < 0.6 && score(ClassWeights::Balanced) > 0.7);
}

#[test]
fn memberships_overrule_a_mislabelled_row() {
    let clean = blobs(1, &[40, 40], 0.3);
    let stray = [-0.35, 0.0];
    let rows = clean.features().iter().chain([&stray[..]]);
    let data = Dataset::new(rows, clean.label_names().chain(["1"])).unwrap();
    for (memberships, expected) in
        [(Memberships::Equal, "1"), (Memberships::Centre, "0"), (Memberships::Neighbours(5), "0")]
    {
        let model = Params { memberships, svm: rbf(30.0, 3.0), ..Params::default() }.fit(&data);
        assert_eq!(model.unwrap().predict(&stray).unwrap(), expected, "{memberships:?}");
    }
}

#[test]
fn classes_of_one_row_can_be_weighted() {
    let data = Dataset::new([[0.0], [1.0], [2.0]], ["10", "9", "word"]).unwrap();
    for memberships in [Memberships::Centre, Memberships::Neighbours(99)] {
        let params =
            Params { memberships, class_weights: ClassWeights::Balanced, ..Params::default() };
        let model = params.fit(&data).unwrap();
        assert_eq!(model.classes(), ["9", "10", "word"]);
        assert_eq!(model.predict_batch(data.features()).unwrap(), ["10", "9", "word"]);
    }
}

#[test]
fn one_thread_and_eight_agree() {
    let data = blobs(1, &[150; 5], 0.8);
    for params in strategies() {
        assert_eq!(on_threads(1, || params.fit(&data)), on_threads(8, || params.fit(&data)));
    }
}

#[test]
fn bad_input_gives_typed_errors() {
    let (params, data) = (Params::default(), blobs(1, &[5, 5], 0.3));
    assert!(matches!(
        params.fit(&blobs(1, &[5], 0.3)),
        Err(Error::Data(DataError::OneClass { .. }))
    ));
    assert!(matches!(
        params.fit(&blobs(1, &[1; 1001], 0.3)),
        Err(Error::Data(DataError::TooManyClasses { .. }))
    ));
    for bad in [
        Params { svm: rbf(-1.0, 1.0), ..params.clone() },
        Params { memberships: Memberships::Neighbours(0), ..params.clone() },
    ] {
        assert!(matches!(bad.fit(&data), Err(Error::Parameter(_))));
    }
    assert!(matches!(params.fit(&data).unwrap().predict(&[1.0]), Err(DataError::Length { .. })));
}

#[test]
fn a_stored_model_comes_back_whole_and_a_damaged_one_is_refused() {
    let model = Params::default().fit(&blobs(1, &[10; 4], 0.3)).unwrap();
    let stored = serde_json::to_value(&model).unwrap();
    assert_eq!(serde_json::from_value::<Model>(stored.clone()).unwrap(), model);
    for (path, value) in [
        ("/order/0", json!(7)),
        ("/classes", json!([])),
        ("/scheme", json!("Skewed")),
        ("/scaler/features", json!([])),
    ] {
        let mut damaged = stored.clone();
        *damaged.pointer_mut(path).unwrap() = value;
        let damaged: Model = serde_json::from_value(damaged).unwrap();
        assert!(matches!(damaged.predict(&[0.0, 0.0]), Err(DataError::Damaged(_))), "{path}");
    }
}
