//! The experiments, and what they are given.

mod belt;
pub(crate) mod chain;
mod list;
mod measured;
mod rope;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use cordscan_core::{Dataset, Folds, Metric, Validation};
use rayon::prelude::*;

pub use self::list::{EXPERIMENTS, Experiment};
use crate::datasets::{self, UNSHIPPED};
use crate::results::Section;
use crate::synthetic;

/// What the user chose.
pub struct Inputs {
    pub seed: u64,
    supplied: HashMap<&'static str, Dataset>,
    folder: Option<PathBuf>,
}

impl Inputs {
    /// Reads the user's files at once, so that a bad one fails before the long work.
    pub fn new(seed: u64, folder: Option<&Path>) -> Result<Self> {
        let mut supplied = HashMap::new();
        if let Some(folder) = folder {
            ensure!(folder.is_dir(), "--data: {} is not a folder", folder.display());
            for set in &UNSHIPPED {
                supplied.extend(set.find(folder)?.map(|data| (set.name, data)));
            }
        }
        Ok(Self { seed, supplied, folder: folder.map(Path::to_owned) })
    }

    /// A classification set. If the user didn't supply it, `section` is told how to.
    fn classes(&self, name: &str, section: &mut Section) -> Result<Option<Dataset>> {
        if let Some(set) = UNSHIPPED.iter().find(|set| set.name == name) {
            let data = self.supplied.get(name).cloned();
            section.not_run.extend(data.is_none().then(|| set.how_to_get()));
            return Ok(data);
        }
        if name == "waveform" { synthetic::waveform(self.seed) } else { datasets::shipped(name) }
            .map(Some)
    }

    /// Five folds, repeated.
    fn folds(&self, repeats: usize) -> Folds {
        Folds { k: 5, repeats, seed: self.seed }
    }

    /// A seed for each task, which differs from those of the next `--seed`.
    fn seed_for(&self, task: usize) -> u64 {
        self.seed.wrapping_mul(1_000_003).wrapping_add(task as u64 + 1)
    }
}

/// Each repeat's score, in percent.
fn percent(validation: &Validation, metric: Metric) -> Vec<f64> {
    validation.scores(metric).iter().map(|score| 100.0 * score).collect()
}

/// Runs `work` on each item in parallel, and keeps the order.
fn each<T: Sync, R: Send>(
    items: &[T],
    work: impl Fn(&T) -> Result<R> + Sync + Send,
) -> Result<Vec<R>> {
    items.par_iter().map(work).collect()
}
