//! The rows that a race trains and tests on, stage by stage.

use cordscan_core::{Split, Splits};
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;

/// How many times the rows of the stage before a stage has.
const GROWTH: usize = 3;
/// The fewest training rows of a stage, in all and for each class, unless the data has fewer.
const LEAST_ROWS: [usize; 2] = [200, 12];
/// The test rows that tell candidates apart to about half a percent.
const ENOUGH_TESTS: usize = 4000;
/// After a stage of this many rows, one on all rows would take most of the time and seldom change the winner.
const MANY_ROWS: usize = 4000;

pub(super) struct Course {
    /// Each stage's heats: folds, thinned to its size.
    pub stages: Vec<Vec<Split>>,
}

impl Course {
    pub fn new(splits: &Splits, classes: &[Vec<usize>], seed: u64) -> Self {
        let rows = classes.iter().map(Vec::len).sum();
        let least = LEAST_ROWS[0].max(LEAST_ROWS[1] * classes.len());
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let mut classes = classes.to_vec();
        classes.iter_mut().for_each(|rows| rows.shuffle(&mut rng));
        // One in `every` rows of each class. A rare class keeps a few, so that it is still learned.
        let thin = |kept: &[usize], every: usize| {
            let mut is_kept = vec![false; rows];
            kept.iter().for_each(|&row| is_kept[row] = true);
            let sample = |class: &Vec<usize>| {
                let own = Vec::from_iter(class.iter().copied().filter(|&row| is_kept[row]));
                let count = own.len().div_ceil(every).max(LEAST_ROWS[1] / 2);
                own.into_iter().take(count)
            };
            let mut thinned = Vec::from_iter(classes.iter().flat_map(sample));
            thinned.sort_unstable();
            thinned
        };

        let splits = Vec::from_iter(splits.iter());
        let (train, test) = (splits[0].train.len(), rows.div_ceil(splits.len()));
        let stage = |every: usize| {
            // Testing shouldn't take much longer than training does.
            let wanted = ENOUGH_TESTS.min(GROWTH * train / every);
            let heats = splits.iter().take(wanted.div_ceil(test)).map(|split| Split {
                train: thin(&split.train, every),
                test: thin(&split.test, (test / wanted.max(train / every)).max(1)),
                repeat: 0,
            });
            heats.collect()
        };
        let thinnings = std::iter::successors(Some(1), |every| {
            Some(every * GROWTH).filter(|next| train / next >= least)
        });
        let thinnings = thinnings.skip(usize::from(train / GROWTH >= MANY_ROWS.max(least)));
        Self { stages: Vec::from_iter(thinnings).into_iter().rev().map(stage).collect() }
    }
}
