//! The rope paper's experiments on public data.

pub mod accuracy;
pub mod growth;
pub mod regression;
pub mod rivals;

use anyhow::Result;
use cordscan_core::{Classifier, Confusion, Dataset};
use cordscan_elm::{Params, Size, Solver};

use super::Inputs;

/// The paper's ELM: sigmoid nodes and the Moore–Penrose solution.
fn classic(size: Size, seed: u64) -> Params {
    Params { size, seed, solver: Solver::PseudoInverse, ..Params::default() }
}

/// One split of a classification set, and a seed for its nodes.
struct Run {
    train: Dataset,
    test: Dataset,
    seed: u64,
}

fn runs(inputs: &Inputs, data: &Dataset, repeats: usize) -> Result<Vec<Run>> {
    let run = |(index, split): (usize, cordscan_core::Split)| {
        let (train, test) = (data.subset(&split.train)?, data.subset(&split.test)?);
        Ok(Run { train, test, seed: inputs.seed_for(index) })
    };
    inputs.folds(repeats).split(data)?.iter().enumerate().map(run).collect()
}

fn percent_right(model: &impl Classifier, data: &Dataset) -> Result<f64> {
    Ok(100.0 * Confusion::of(model, data)?.accuracy())
}

fn label(set: &str) -> String {
    match set {
        "sinc" | "waveform" => format!("{set} (simulated)"),
        _ => set.replace('_', " "),
    }
}
