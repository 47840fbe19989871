//! nalgebra's matrices and views, in and out.

#![cfg(feature = "nalgebra")]

use cordscan_core::nalgebra::{DMatrix, Matrix2x3};
use cordscan_core::{Error, Matrix, Scaling};

#[test]
fn a_row_for_each_sample_keeps_its_values_from_any_storage() {
    let x = DMatrix::from_fn(5, 4, |row, column| (10 * row + column) as f64);
    let ours = Matrix::try_from(&x).unwrap();
    assert_eq!(ours.row(3), [30.0, 31.0, 32.0, 33.0]);
    assert_eq!(DMatrix::from(&ours), x);
    assert_eq!(ours.as_nalgebra(), x);
    assert_eq!(ours.as_nalgebra().as_ptr(), ours.values().as_ptr());

    let part = Matrix::try_from(&x.view_with_steps((1, 1), (2, 2), (1, 0))).unwrap();
    assert_eq!(part.values(), [11.0, 12.0, 31.0, 32.0]);
    let fixed = Matrix::try_from(&Matrix2x3::new(1.0, 2.0, 3.0, 4.0, 5.0, 6.0)).unwrap();
    assert_eq!(fixed.row(1), [4.0, 5.0, 6.0]);
    assert_eq!(Matrix::new(3, Vec::new()).unwrap().as_nalgebra().shape(), (0, 3));
}

#[test]
fn a_column_for_each_sample_passes_without_a_copy() {
    let x = DMatrix::from_fn(3, 6, |feature, sample| (10 * sample + feature) as f64);
    let view = Matrix::view_sample_columns(x.columns(2, 3)).unwrap();
    assert_eq!((view.rows(), view.row(0)), (3, &[20.0, 21.0, 22.0][..]));
    assert_eq!(view.values().as_ptr(), &raw const x[(0, 2)]);
    let scaler = Scaling::MinMax.fit(&view.clone().into_owned()).unwrap();
    assert_eq!(scaler.transform(&view).unwrap().row(1), [0.5; 3]);

    let some_features = Matrix::view_sample_columns(x.view((1, 4), (2, 2))).unwrap();
    assert_eq!(some_features.values(), [41.0, 42.0, 51.0, 52.0]);
    assert_eq!(Matrix::view_sample_columns(&x).unwrap().values().as_ptr(), x.as_ptr());

    let (copy, address) = (x.clone(), x.as_ptr());
    let ours = Matrix::from_sample_columns(x).unwrap();
    assert_eq!(ours.values().as_ptr(), address);
    let back = ours.into_sample_columns();
    assert_eq!((back.as_ptr(), back), (address, copy));
}

#[test]
fn what_is_not_finite_or_has_no_features_is_refused() {
    let mut x = DMatrix::zeros(3, 2);
    x[(2, 1)] = f64::NAN;
    assert_eq!(Matrix::try_from(&x), Err(Error::NotFinite { row: 2, column: 1 }));
    assert_eq!(Matrix::view_sample_columns(&x), Err(Error::NotFinite { row: 1, column: 2 }));
    assert_eq!(Matrix::from_sample_columns(DMatrix::zeros(0, 2)), Err(Error::Empty));
    assert_eq!(Matrix::view_sample_columns(&DMatrix::zeros(0, 2)), Err(Error::Empty));
}
