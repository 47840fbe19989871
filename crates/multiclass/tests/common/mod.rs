//! Data for the tests.

#![allow(dead_code, reason = "each test file uses its own part")]

use cordscan_multiclass::Dataset;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

/// Square classes of the given sizes, three to a row, whose centres are 1 apart.
pub fn blobs(seed: u64, sizes: &[usize], half_width: f64) -> Dataset {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let labels: Vec<usize> = (0..sizes.len()).flat_map(|class| vec![class; sizes[class]]).collect();
    let mut near = |centre: usize| centre as f64 + rng.random_range(-half_width..half_width);
    let rows: Vec<[f64; 2]> =
        labels.iter().map(|class| [near(class % 3), near(class / 3)]).collect();
    Dataset::new(rows, labels).unwrap()
}

pub fn on_threads<R: Send>(threads: usize, work: impl FnOnce() -> R + Send) -> R {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}
