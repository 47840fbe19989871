//! VSI-ELM beside the methods that the rope paper's introduction cites.

use anyhow::Result;
use cordscan_elm::{Growth, Method, Params, Size};

use super::{Run, percent_right, runs};
use crate::datasets;
use crate::experiments::{Inputs, each};
use crate::results::{Section, Spread, Table};

/// The random nodes that each method may draw.
const BUDGET: usize = 200;

pub fn run(inputs: &Inputs) -> Result<Section> {
    let mut section = Section::new(
        "Each method may draw 200 random nodes: ICI-ELM 4 at each of 50 steps, AG-ELM a fresh network at each \
         of at most 19 steps, and the swarm 20 nodes, which 10 particles then move 10 times. A method that draws \
         many nodes for each one that it keeps so stays small. All have the default nodes and ridge, and the \
         size with the least leave-one-out error; ICI-ELM goes by the training error. Five folds. All but \
         OP-ELM are our reconstructions, as the crate's docs describe them. The paper has no figure for these.",
    );
    let methods = [
        ("VSI-ELM", Method::VariableStep, BUDGET),
        ("ICI-ELM", Method::ImprovedConvex { candidates: 4 }, BUDGET / 4),
        ("P-ELM", Method::Pruned, BUDGET),
        ("OP-ELM", Method::OptimallyPruned, BUDGET),
        ("AG-ELM", Method::Adaptive, (2 * BUDGET).isqrt() - 1),
        ("D-ELM", Method::Dynamic, BUDGET),
        ("PSO-ELM", Method::Swarm { particles: 10, iterations: 10 }, BUDGET / 10),
    ];
    for name in ["heart", "diabetes", "glass"] {
        let runs = runs(inputs, &datasets::shipped(name)?, 1)?;
        let mut table = Table::new(name, ["method", "nodes", "test accuracy", "against VSI-ELM"]);
        let mut first = None;
        for (title, method, max_nodes) in methods {
            let size = Size::Grown(Growth { method, max_nodes, ..Growth::default() });
            let fit = |run: &Run| {
                let model = Params { size, seed: run.seed, ..Params::default() }.fit(&run.train)?;
                Ok((model.network().nodes() as f64, percent_right(&model, &run.test)?))
            };
            let (nodes, accuracy): (Vec<_>, Vec<_>) = each(&runs, fit)?.into_iter().unzip();
            let mut cells = vec![Spread::of(&nodes).with_decimals(0), Spread::of(&accuracy).into()];
            cells.extend(
                first.as_deref().map(|first| Spread::of_differences(&accuracy, first).into()),
            );
            first.get_or_insert(accuracy);
            table.row(title, cells);
        }
        section.tables.push(table);
    }
    Ok(section)
}
