//! Sparse rows give what the same rows give when they are dense.

use cordscan_core::{Error, Features, Matrix, Scaling, SparseMatrix};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn distances_and_spreads_are_those_of_the_dense_rows(
        values in prop::collection::vec(prop_oneof![3 => Just(0.0), 1 => -9.0..9.0], 60),
    ) {
        let dense = Matrix::new(10, values).unwrap();
        let sparse = SparseMatrix::from_dense(&dense).unwrap();
        prop_assert_eq!(&sparse.to_dense().unwrap(), &dense);
        prop_assert!((sparse.total_variance() - dense.total_variance()).abs() < 1e-9);
        for scaling in [Scaling::None, Scaling::MinMax, Scaling::Standard] {
            let [a, b] = [&sparse as &dyn Features, &dense].map(|rows| scaling.fit(rows).unwrap().transform_rows(rows, 0..6).unwrap());
            prop_assert!(a.is_sparse());
            let distance = |rows: &dyn Features, row| rows.sample(0).squared_distance(rows.sample(row));
            (1..6).for_each(|row| assert!((distance(&a, row) - distance(&b, row)).abs() < 1e-9));
        }
    }
}

#[test]
fn bad_rows_and_too_many_zeros_are_refused() {
    let new = |row: &[(usize, f64)]| SparseMatrix::from_rows(5, [vec![], row.to_vec()]);
    assert_eq!(new(&[(3, 1.0), (1, 2.0), (3, 1.0)]), Err(Error::Repeated { row: 1, column: 3 }));
    assert_eq!(new(&[(2, f64::NAN)]), Err(Error::NotFinite { row: 1, column: 2 }));
    assert!(matches!(new(&[(5, 1.0)]), Err(Error::Index { .. })));
    let wide = SparseMatrix::from_rows(1 << 20, vec![[(0, 1.0)]; 300]).unwrap();
    assert_eq!(wide.to_dense(), Err(Error::TooWide { rows: 300, columns: 1 << 20 }));
}
