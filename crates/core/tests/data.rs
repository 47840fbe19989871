//! Data sets, scaling and feature reduction.

use cordscan_core::{Dataset, Error, Matrix, RoughSet, Scaling};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

fn column(values: &[f64]) -> Matrix {
    Matrix::new(1, values.to_vec()).unwrap()
}

fn scaled(scaling: Scaling, values: &[f64]) -> Vec<f64> {
    let matrix = column(values);
    scaling.fit(&matrix).unwrap().transform(&matrix).unwrap().values().to_vec()
}

#[test]
fn bad_data_gives_typed_errors() {
    let check = |rows: &[&[f64]], labels: &[u8], expected| {
        assert_eq!(Dataset::new(rows, labels), Err(expected));
    };
    check(&[], &[], Error::Empty);
    check(&[&[], &[]], &[1, 2], Error::Empty);
    check(&[&[1.0, 2.0], &[3.0]], &[1, 2], Error::Ragged { row: 1, expected: 2, found: 1 });
    check(&[&[1.0, 2.0], &[3.0, f64::NAN]], &[1, 2], Error::NotFinite { row: 1, column: 1 });
    check(&[&[f64::INFINITY]], &[1], Error::NotFinite { row: 0, column: 0 });
    check(&[&[1.0], &[2.0]], &[1], Error::Length { what: "labels", expected: 2, found: 1 });

    let data = Dataset::new([[1.0], [2.0]], ["a", "a"]).unwrap();
    assert_eq!(data.check_trainable(), Err(Error::OneClass { class: "a".into() }));
    assert_eq!(data.subset(&[]), Err(Error::Empty));
    assert_eq!(data.subset(&[2]), Err(Error::Index { what: "row", index: 2, len: 2 }));
    assert!(matches!(data.select_features(&[1]), Err(Error::Index { .. })));
    assert!(matches!(data.clone().with_groups([1]), Err(Error::Length { .. })));
    assert!(matches!(data.with_feature_names(["u", "v"]), Err(Error::Length { .. })));
}

#[test]
fn labels_stay_names_in_natural_order() {
    let check = |labels: &[&str], expected: &[&str]| {
        let data = Dataset::new(labels.iter().map(|_| [0.0]), labels).unwrap();
        assert_eq!(data.classes(), expected);
        assert!(data.label_names().eq(labels.iter().copied()));
    };
    check(&["7", "1", "2", "1"], &["1", "2", "7"]);
    check(&["10", "9", "-1", "-2", "1.5", "1.25"], &["-2", "-1", "1.25", "1.5", "9", "10"]);
    check(&["splice", "break", "fatigue"], &["break", "fatigue", "splice"]);
    check(&["wire10", "wire9", "3", "NaN", "µ"], &["3", "NaN", "wire9", "wire10", "µ"]);
    check(&["1.0", "1", "01", ""], &["01", "1", "1.0", ""]);
}

#[test]
fn a_subset_keeps_names_and_groups_and_drops_empty_classes() {
    let data = Dataset::new([[1.0, 5.0], [2.0, 6.0], [3.0, 7.0], [4.0, 8.0]], ["a", "b", "c", "c"]);
    let data = data.unwrap().with_groups([9, 8, 7, 9]).unwrap();
    let data = data.with_feature_names(["peak", "width"]).unwrap();
    let part = data.subset(&[3, 0, 2]).unwrap().select_features(&[1]).unwrap();
    assert_eq!(part.classes(), ["a", "c"]);
    assert_eq!(part.labels(), [1, 0, 1]);
    assert_eq!(part.rows_by_group(), [vec![2], vec![0, 1]]);
    assert_eq!(part.feature_names(), ["width"]);
    assert_eq!(part.features().values(), [8.0, 5.0, 7.0]);
}

#[test]
fn a_stored_matrix_is_checked_again() {
    let matrix = Matrix::from_rows([[1.0, 2.0]]).unwrap();
    let text = serde_json::to_string(&matrix).unwrap();
    assert_eq!(serde_json::from_str::<Matrix>(&text).unwrap(), matrix);
    for damaged in [r#"{"columns":0,"values":[]}"#, r#"{"columns":2,"values":[1.0]}"#] {
        assert!(serde_json::from_str::<Matrix>(damaged).is_err());
    }
}

#[test]
fn scaling_is_the_same_in_any_unit() {
    let values = [2.0, 4.0, 4.0, 4.0, 5.0, 5.0, 7.0, 9.0];
    for unit in [1.0, 1e-20, 1e-300, 1e300] {
        let in_unit = values.map(|value| value * unit);
        for (scaling, offset, spread) in
            [(Scaling::Standard, 5.0, 2.0), (Scaling::MinMax, 2.0, 7.0)]
        {
            for (got, value) in scaled(scaling, &in_unit).iter().zip(values) {
                assert!((got - (value - offset) / spread).abs() < 1e-14, "{scaling:?} {unit}");
            }
        }
    }
}

#[test]
fn rounding_noise_in_a_constant_feature_is_not_blown_up() {
    assert_eq!(scaled(Scaling::Standard, &[0.3, 0.1 + 0.2, 0.3]), [0.0; 3]);
    assert_eq!(scaled(Scaling::MinMax, &[0.0, 0.0]), [0.0; 2]);
    assert_eq!(scaled(Scaling::MinMax, &[1e9, 1e9 + 1e-3]), [0.0, 1.0]);
}

#[test]
fn a_scaler_applies_what_it_learned_and_refuses_what_it_cannot() {
    let scaler = Scaling::MinMax.fit(&column(&[1.0, 1.5])).unwrap();
    assert_eq!(scaler.transform(&column(&[3.0])).unwrap(), column(&[4.0]));
    assert_eq!(scaler.restore(&column(&[4.0])).unwrap(), column(&[3.0]));
    assert_eq!(scaler.transform(&column(&[1.0, f64::MAX])), Err(Error::Overflow { row: 1 }));
    let wide = Matrix::from_rows([[1.0, 2.0]]).unwrap();
    assert!(matches!(scaler.transform(&wide), Err(Error::Length { .. })));
    assert_eq!(Scaling::Standard.fit(&column(&[])), Err(Error::Empty));
    let extremes = column(&[f64::MIN, f64::MAX]);
    assert_eq!(Scaling::Standard.fit(&extremes), Err(Error::Overflow { row: 1 }));
}

/// Columns 1 and 3 give the class only together. Column 4 repeats column 1; 0 and 2 are constant.
fn exclusive_or() -> Dataset {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let bits: Vec<(u8, u8)> = (0..80).map(|row| (row % 2, row / 2 % 2)).collect();
    let mut near = |bit: u8| f64::from(bit) + rng.random_range(0.0..0.05);
    let rows: Vec<_> = bits.iter().map(|&(a, b)| (near(a), near(b))).collect();
    let rows = rows.iter().map(|&(a, b)| [0.0, a, 7.0, b * 1e-20, a]);
    Dataset::new(rows, bits.iter().map(|(a, b)| a ^ b)).unwrap()
}

#[test]
fn the_reduct_finds_features_that_help_only_together() {
    let mut reduct = RoughSet::default().fit(&exclusive_or()).unwrap();
    reduct.features.sort_unstable();
    assert_eq!((reduct.features, reduct.dependency), (vec![1, 3], 1.0));
}

#[test]
fn dependency_is_the_share_of_rows_without_a_rival() {
    // Only the rows at 0.5 and 0.6 are within 0.15 of another class.
    let data = Dataset::new([[0.0], [0.1], [0.5], [0.6], [1.0]], [1, 1, 1, 2, 2]).unwrap();
    assert_eq!(RoughSet::default().fit(&data).unwrap().dependency, 0.6);
}

#[test]
fn a_radius_that_tells_nothing_drops_nothing() {
    let reduct = RoughSet { radius: 9.0, slack: 0.0 }.fit(&exclusive_or()).unwrap();
    assert_eq!((reduct.features.len(), reduct.full_dependency), (5, 0.0));
    for (radius, slack) in [(-1.0, 0.0), (f64::NAN, 0.0), (0.1, 2.0)] {
        let error = RoughSet { radius, slack }.fit(&exclusive_or());
        assert!(matches!(error, Err(Error::Parameter(_))));
    }
}
