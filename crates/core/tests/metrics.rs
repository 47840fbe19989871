//! Scores, against values from scikit-learn and SciPy.

use cordscan_core::{Confusion, Error, Matrix, r_squared, rmse};

#[track_caller]
fn close(got: f64, expected: f64) {
    assert!((got - expected).abs() < 1e-12, "{got} is not {expected}");
}

#[test]
fn classification_scores_match_scikit_learn() {
    // "d" is predicted but never true, and "c" is true but never predicted.
    let truth = "a a a a a b b b c c".split(' ');
    let confusion = Confusion::new(truth, "a a a a b b b d a b".split(' ')).unwrap();
    assert_eq!(confusion.counts(), [[4, 1, 0, 0], [0, 2, 0, 1], [1, 1, 0, 0], [0, 0, 0, 0]]);
    assert_eq!(confusion.recall(), [Some(0.8), Some(2.0 / 3.0), Some(0.0), None]);
    assert_eq!(confusion.precision(), [Some(0.8), Some(0.5), None, Some(0.0)]);
    assert_eq!(confusion.f1(), [Some(0.8), Some(4.0 / 7.0), Some(0.0), Some(0.0)]);
    close(confusion.accuracy(), 0.6);
    close(confusion.balanced_accuracy(), 0.48888888888888893);
    close(confusion.macro_f1(), 0.34285714285714286);
    let (low, high) = confusion.accuracy_interval();
    close(low, 0.3126737697336583);
    close(high, 0.8318196702937639);
}

#[test]
fn a_perfect_score_on_few_rows_has_a_wide_interval() {
    let (low, high) = Confusion::new(["a"; 5], ["a"; 5]).unwrap().accuracy_interval();
    close(low, 0.5655175352168251);
    assert_eq!(high, 1.0);
}

#[test]
fn regression_scores_match_scikit_learn_in_any_unit() {
    for unit in [1.0, 1e-200, 1e200] {
        let matrix = |values: [f64; 6]| Matrix::new(2, values.map(|v| v * unit).to_vec()).unwrap();
        let truth = matrix([1.0, 10.0, 2.0, 30.0, 4.0, 20.0]);
        let predicted = matrix([1.5, 12.0, 2.0, 10.0, 3.0, 25.0]);
        close(rmse(&truth, &predicted).unwrap() / unit, 8.468077310306828);
        close(r_squared(&truth, &predicted).unwrap(), -0.20642857142857146);
    }
}

#[test]
fn undefined_scores_are_errors() {
    assert_eq!(Confusion::new([], []), Err(Error::Empty));
    assert!(matches!(Confusion::new(["a"], ["a", "b"]), Err(Error::Length { .. })));
    assert!(matches!(Confusion::from_indices(&["a".into()], &[0], &[1]), Err(Error::Index { .. })));
    let flat = Matrix::new(1, vec![0.1; 3]).unwrap();
    assert_eq!(r_squared(&flat, &flat), Err(Error::ConstantTarget));
    let short = Matrix::new(1, vec![0.1]).unwrap();
    assert!(matches!(rmse(&flat, &short), Err(Error::Length { .. })));
}
