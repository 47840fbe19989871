//! The networks made of the first so many of some nodes, on one factorisation.

use super::factor::Factor;
use super::record::Record;
use crate::design::Design;
use crate::fixed::Fitted;
use crate::hidden::Hidden;

/// The most nodes whose outputs are held beside the factorisation.
const AT_A_TIME: usize = 96;

pub(super) struct Sizes<'a> {
    design: &'a Design,
    /// Gives the next so many nodes.
    supply: Box<dyn FnMut(usize) -> Hidden + 'a>,
    pub record: Record,
    ridge: f64,
    hidden: Hidden,
    factor: Factor<'a>,
}

impl<'a> Sizes<'a> {
    pub fn new(
        design: &'a Design,
        mut supply: impl FnMut(usize) -> Hidden + 'a,
        record: Record,
        ridge: f64,
    ) -> Self {
        let factor = Factor::new(design.targets.as_ref(), ridge, record.max_nodes);
        Self { design, hidden: supply(0), supply: Box::new(supply), record, ridge, factor }
    }

    /// The error with this many nodes. Each size is worked out, and noted, once.
    pub fn error(&mut self, nodes: usize) -> f64 {
        if let Some(trial) = self.record.trials().iter().find(|trial| trial.nodes == nodes) {
            return trial.error;
        }
        while self.hidden.len() < nodes {
            // Many nodes at once take hardly longer than one, so it looks a quarter ahead.
            let wanted = nodes.max(self.hidden.len() * 5 / 4).min(self.record.max_nodes);
            let added = (self.supply)((wanted - self.hidden.len()).min(AT_A_TIME));
            self.factor.push(self.design.hidden(&added).as_ref());
            self.hidden.append(added);
        }
        let (residuals, leverages) = self.factor.fit_at(nodes);
        let error = self.design.error(self.record.measure, residuals, leverages);
        self.record.note(nodes, error);
        error
    }

    /// Tries every `group`th size, until one meets the target.
    pub fn in_groups(mut self, group: usize) -> Fitted {
        let mut nodes = 0;
        while nodes < self.record.max_nodes && !self.record.met_target() {
            nodes = (nodes + group).min(self.record.max_nodes);
            self.error(nodes);
        }
        self.finish()
    }

    pub fn finish(self) -> Fitted {
        let nodes = self.record.kept_nodes();
        let (hidden, weights) = (self.hidden.pick(0..nodes), self.factor.weights_at(nodes));
        Fitted { hidden, weights, outcome: self.record.finish(self.ridge) }
    }
}
