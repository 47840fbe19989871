//! The list of experiments.

use anyhow::Result;

use super::{Inputs, belt, chain, measured, rope};
use crate::results::Section;

pub struct Experiment {
    pub name: &'static str,
    pub title: &'static str,
    /// Whether it measures time, and so needs a core of its own.
    pub timed: bool,
    pub run: fn(&Inputs) -> Result<Section>,
}

const fn untimed(
    name: &'static str,
    title: &'static str,
    run: fn(&Inputs) -> Result<Section>,
) -> Experiment {
    Experiment { name, title, timed: false, run }
}

const fn timed(
    name: &'static str,
    title: &'static str,
    run: fn(&Inputs) -> Result<Section>,
) -> Experiment {
    Experiment { timed: true, ..untimed(name, title, run) }
}

pub const EXPERIMENTS: &[Experiment] = &[
    untimed("belt-table1", "Belt paper, Table 1: data and class orders", belt::tables::table1),
    untimed(
        "belt-table2",
        "Belt paper, Table 2: label order against centre order",
        belt::tables::table2,
    ),
    untimed("belt-table3", "Belt paper, Table 3: the orders of wine", belt::tables::table3),
    untimed("belt-figure6", "Belt paper, Figure 6: the paper's swarm", belt::search::figure6),
    untimed("belt-nested", "Table 2 tuned afresh, with nested accuracy", belt::search::nested),
    untimed(
        "belt-grid",
        "Swarm, genetic search and grid, at an equal budget",
        belt::search::against_grid,
    ),
    untimed(
        "belt-strategies",
        "The multiclass strategies side by side",
        belt::strategies::side_by_side,
    ),
    untimed("belt-speakers", "Vowel with whole speakers held out", belt::strategies::speakers),
    untimed("belt-weights", "Weighted and fuzzy SVMs", belt::weights::run),
    untimed(
        "rope-figure1",
        "Rope paper, Figure 1: regression against size",
        rope::regression::figure1,
    ),
    untimed("rope-figure2", "Rope paper, Figure 2: accuracy against size", rope::accuracy::figure2),
    timed(
        "rope-figure4",
        "Rope paper, Figure 4: redrawing against keeping nodes",
        rope::growth::figure4,
    ),
    timed(
        "rope-table4",
        "Rope paper, Figure 5 and Table 4: VSI-ELM against I-ELM",
        rope::growth::table4,
    ),
    untimed("rope-methods", "The ways to grow side by side", rope::regression::methods),
    untimed("rope-rivals", "VSI-ELM beside the methods that its paper cites", rope::rivals::run),
    untimed("rope-defaults", "The default ELM", rope::accuracy::defaults),
    untimed(
        "belt-signals",
        "Belt paper, Figures 11 to 14: signals (simulated)",
        chain::denoising::belt_signals,
    ),
    untimed(
        "belt-defects",
        "Belt paper, Figures 15 to 17 and Tables 4 to 6 (simulated)",
        belt::defects::run,
    ),
    timed("rope-wires", "Rope paper: counting broken wires (simulated)", rope::growth::wires),
    untimed(
        "chain-denoising",
        "The denoisers side by side (simulated)",
        chain::denoising::ablation,
    ),
    untimed(
        "chain-detection",
        "Detection against noise (simulated)",
        chain::detection::against_noise,
    ),
    untimed(
        "chain-training",
        "The whole chain, trained and tested (simulated)",
        chain::training::whole_chain,
    ),
    untimed(
        "chain-counting",
        "Counting wires and cords by their field (simulated)",
        chain::counting::against_conditions,
    ),
    untimed("measured", "Measured signals of other kinds", measured::run),
];
