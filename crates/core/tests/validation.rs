//! Folds and cross-validation.

use cordscan_core::{
    Classifier, Dataset, Error, Folds, Matrix, Metric, cross_validate, nested_cross_validate,
    squared_distance,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

/// Gives the class of the nearest training row, measured in some columns.
struct Nearest {
    train: Dataset,
    columns: Vec<usize>,
}

impl Nearest {
    fn fit(columns: &[usize], train: &Dataset) -> Result<Self, Error> {
        Ok(Self { train: train.select_features(columns)?, columns: columns.to_vec() })
    }
}

impl Classifier for Nearest {
    fn classes(&self) -> &[String] {
        self.train.classes()
    }

    fn predict_indices(&self, samples: &cordscan_core::AnyMatrix) -> Result<Vec<usize>, Error> {
        let nearest = |sample: &[f64]| {
            let distances = self.train.features().iter().map(|row| squared_distance(row, sample));
            *distances.zip(self.train.labels()).min_by(|a, b| a.0.total_cmp(&b.0)).unwrap().1
        };
        Ok(samples.select_columns(&self.columns)?.iter().map(nearest).collect())
    }
}

fn labelled(labels: &[usize]) -> Dataset {
    Dataset::new(labels.iter().map(|&label| [label as f64]), labels).unwrap()
}

fn spread(counts: impl Iterator<Item = usize> + Clone) -> usize {
    counts.clone().max().unwrap() - counts.min().unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn folds_partition_the_rows_and_share_out_every_class(
        extra in prop::collection::vec(0..5_usize, 4..80), k in 2..8_usize, seed: u64,
    ) {
        let data = labelled(&[&[0, 0, 1, 1], &extra[..]].concat());
        let splits: Vec<_> = Folds { k, repeats: 1, seed }.split(&data).unwrap().iter().collect();
        let mut tested: Vec<usize> = splits.iter().flat_map(|split| split.test.clone()).collect();
        tested.sort_unstable();
        prop_assert!(tested.into_iter().eq(0..data.rows()));
        for split in &splits {
            prop_assert_eq!(split.train.len() + split.test.len(), data.rows());
            prop_assert!(split.train.iter().all(|row| !split.test.contains(row)));
        }
        prop_assert!(spread(splits.iter().map(|split| split.test.len())) <= 1);
        for rows in data.rows_by_class() {
            let shares = splits.iter().map(|s| rows.iter().filter(|r| s.test.contains(r)).count());
            prop_assert!(spread(shares) <= 1);
        }
    }

    #[test]
    fn no_group_is_parted(groups in prop::collection::vec(0..12_usize, 60..90), seed: u64) {
        let labels: Vec<usize> = (0..groups.len()).map(|row| row % 3).collect();
        let data = labelled(&labels).with_groups(&groups).unwrap();
        for split in (Folds { k: 4, repeats: 2, seed }).split(&data).unwrap().iter() {
            prop_assert!(!split.test.is_empty());
            for &row in &split.test {
                prop_assert!(split.train.iter().all(|&other| groups[other] != groups[row]));
            }
        }
    }
}

#[test]
fn seeds_and_repeats_give_folds_of_their_own() {
    let tests = |seed| -> Vec<Vec<usize>> {
        let splits = Folds { k: 2, repeats: 2, seed }.split_rows(40).unwrap();
        splits.iter().map(|split| split.test).collect()
    };
    assert_eq!(tests(1), tests(1));
    assert_ne!(tests(1)[0], tests(2)[0]);
    assert_ne!(tests(1)[0], tests(1)[2]);
    assert_ne!(tests(1)[2], tests(2)[0]);
}

#[test]
fn a_class_of_one_row_is_named_and_the_rest_is_validated() {
    let data = labelled(&[vec![1; 1], vec![2; 10], vec![7; 10]].concat());
    let result = cross_validate(&data, &Folds::default(), |rows| Nearest::fit(&[0], rows)).unwrap();
    assert_eq!(result.too_small(), ["1"]);
    assert_eq!(result.confusions()[0].recall(), [Some(0.0), Some(1.0), Some(1.0)]);
}

#[test]
fn folds_that_cannot_be_cut_are_errors() {
    let split =
        |k, repeats, labels: &[usize]| Folds { k, repeats, seed: 0 }.split(&labelled(labels));
    assert!(matches!(split(1, 1, &[0, 0, 1, 1]), Err(Error::Parameter(_))));
    assert!(matches!(split(2, 0, &[0, 0, 1, 1]), Err(Error::Parameter(_))));
    assert!(matches!(split(5, 1, &[0, 0, 1, 1]), Err(Error::TooFewForFolds { found: 4, .. })));
    assert!(matches!(split(2, 1, &[0, 0, 0]), Err(Error::OneClass { .. })));
    assert_eq!(split(2, 1, &[0, 0, 1]), Err(Error::TooFewToValidate { classes: vec!["1".into()] }));
}

#[test]
fn near_copies_with_random_labels_score_chance_once_grouped() {
    let (mut grouped, mut widths) = (0.0, 0.0);
    let folds = Folds::default();
    let fit = |train: &Dataset| Nearest::fit(&[0, 1], train);
    for seed in 0..20 {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let defects: Vec<[f64; 2]> = (0..30).map(|_| rng.random()).collect();
        let rows = (0..240).map(|row| defects[row / 8].map(|x| x + 1e-6 * rng.random::<f64>()));
        let data = Dataset::new(rows, (0..240).map(|row| row / 8 % 2)).unwrap();
        assert_eq!(cross_validate(&data, &folds, fit).unwrap().mean(Metric::Accuracy), 1.0);

        let data = data.with_groups((0..240).map(|row| row / 8)).unwrap();
        let result = cross_validate(&data, &folds, fit).unwrap();
        grouped += result.mean(Metric::Accuracy) / 20.0;
        let (low, high) = result.accuracy_interval();
        widths += (high - low) / 20.0;
    }
    assert!((grouped - 0.5).abs() < 0.08, "{grouped}");
    // That of 30 trials; 240 would give 0.13.
    assert!((widths - 0.33).abs() < 0.02, "{widths}");
}

#[test]
fn nesting_removes_the_optimism_of_choosing_and_still_finds_a_real_feature() {
    let folds = Folds::default();
    let candidates: Vec<[usize; 1]> = (0..40).map(|column| [column]).collect();
    let nested = |data: &Dataset| {
        let fit = |columns: &[usize; 1], train: &Dataset| Nearest::fit(columns, train);
        let result =
            nested_cross_validate(data, &folds, &folds, Metric::Accuracy, &candidates, fit);
        result.unwrap().mean(Metric::Accuracy)
    };
    let (mut tuned, mut honest) = (0.0, 0.0);
    for seed in 0..10 {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let noise = Matrix::new(40, (0..1600).map(|_| rng.random()).collect()).unwrap();
        let data = Dataset::from_matrix(noise.clone(), (0..40).map(|row| row % 2)).unwrap();
        let scores = candidates.iter().map(|columns| {
            let result = cross_validate(&data, &folds, |train| Nearest::fit(columns, train));
            result.unwrap().mean(Metric::Accuracy)
        });
        tuned += scores.fold(0.0, f64::max) / 10.0;
        honest += nested(&data) / 10.0;

        let real = Dataset::new(noise.iter(), noise.column(17).map(|x| x > 0.5)).unwrap();
        assert!(nested(&real) >= 0.9);
    }
    assert!(tuned > 0.65 && (honest - 0.5).abs() < 0.08, "{tuned} {honest}");
}
