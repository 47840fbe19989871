//! EM-ELM and VSI-ELM, which move along one stream of nodes and update one factorisation.
//!
//! EM-ELM is from Feng, Huang, Lin and Gay (IEEE Transactions on Neural Networks 20, 2009), and
//! VSI-ELM from the rope paper (Shock and Vibration, article 4168209).

use super::factor::Factor;
use super::record::Record;
use crate::design::Design;
use crate::fixed::Fitted;
use crate::hidden::{Hidden, NodeStream};

pub(super) fn in_groups(
    design: &Design,
    stream: NodeStream,
    record: Record,
    ridge: f64,
    group: usize,
) -> Fitted {
    let mut sizes = Sizes::new(design, stream, record, ridge);
    while sizes.hidden.len() < sizes.record.max_nodes && !sizes.record.met_target() {
        sizes.error((sizes.hidden.len() + group).min(sizes.record.max_nodes));
    }
    sizes.finish()
}

pub(super) fn by_variable_steps(
    design: &Design,
    stream: NodeStream,
    record: Record,
    ridge: f64,
) -> Fitted {
    let cap = record.max_nodes;
    let mut sizes = Sizes::new(design, stream, record, ridge);
    let start = ((design.inputs.columns() + design.targets.ncols()) as f64).sqrt().round();
    let (mut centre, mut step) = ((start as usize).min(cap), 1);
    let reach = |from: usize, by: isize| from.saturating_add_signed(by).clamp(1, cap);

    sizes.error(centre);
    while !sizes.record.met_target() {
        let (down, up) = (reach(centre, -step), reach(centre, step));
        let mut stride = if sizes.error(down) <= sizes.error(up) { -step } else { step };
        let mut best = centre;
        while sizes.error(reach(centre, stride)) < sizes.error(best) {
            best = reach(centre, stride);
            stride *= 2;
            if sizes.record.met_target() {
                break;
            }
        }
        if best != centre {
            (centre, step) = (best, 1);
        } else if (down, up) == (1, cap) {
            return sizes.finish();
        } else {
            step *= 2;
        }
    }

    // A long step overshoots. Bisect between the size kept and the nearest smaller one that failed.
    loop {
        let kept = sizes.record.kept_nodes();
        let tried = sizes.record.trials().iter().map(|trial| trial.nodes);
        let failed = tried.filter(|&nodes| nodes < kept).max().unwrap_or(0);
        if failed + 1 == kept {
            return sizes.finish();
        }
        sizes.error(failed.midpoint(kept));
    }
}

/// The networks made of the first so many nodes of a stream.
struct Sizes<'a> {
    design: &'a Design,
    stream: NodeStream,
    record: Record,
    ridge: f64,
    hidden: Hidden,
    factor: Factor<'a>,
}

impl<'a> Sizes<'a> {
    fn new(design: &'a Design, mut stream: NodeStream, record: Record, ridge: f64) -> Self {
        let factor = Factor::new(design.targets.as_ref(), ridge, record.max_nodes);
        Self { design, hidden: stream.draw(0), stream, record, ridge, factor }
    }

    /// The error with this many nodes. Each size is worked out, and noted, once.
    fn error(&mut self, nodes: usize) -> f64 {
        if let Some(trial) = self.record.trials().iter().find(|trial| trial.nodes == nodes) {
            return trial.error;
        }
        let added = self.stream.draw(nodes.saturating_sub(self.hidden.len()));
        self.design.hidden(&added).col_iter().for_each(|outputs| self.factor.push(outputs));
        self.hidden.append(added);
        let (residuals, leverages) = self.factor.fit_at(nodes);
        let error = self.design.error(self.record.measure, residuals, leverages);
        self.record.note(nodes, error);
        error
    }

    fn finish(self) -> Fitted {
        let nodes = self.record.kept_nodes();
        let (hidden, weights) = (self.hidden.part(0..nodes), self.factor.weights_at(nodes));
        Fitted { hidden, weights, outcome: self.record.finish(self.ridge) }
    }
}
