//! AG-ELM, D-ELM and the swarm's ELM, whose nodes may be replaced by better ones.
//!
//! The first two are from Zhang, Lan, Huang and Xu (IEEE Transactions on Neural Networks and Learning
//! Systems 23, 2012), and from the same with Soh (IEEE Transactions on Cybernetics 43, 2013).

use cordscan_core::argmax;

use super::factor::Factor;
use super::record::Record;
use crate::design::Design;
use crate::fixed::Fitted;
use crate::hidden::{Hidden, NodeStream};
use crate::{Error, Measure};

/// What networks are fitted and judged by.
#[derive(Clone, Copy)]
pub(super) struct Bench<'a> {
    pub design: &'a Design,
    pub ridge: f64,
    pub measure: Measure,
}

/// A hidden layer and its least-squares solution.
pub(super) struct Candidate<'a> {
    hidden: Hidden,
    factor: Factor<'a>,
}

impl<'a> Bench<'a> {
    fn fit(self, hidden: Hidden) -> Candidate<'a> {
        let mut factor = Factor::new(self.design.targets.as_ref(), self.ridge, hidden.len());
        factor.push(self.design.hidden(&hidden).as_ref());
        Candidate { hidden, factor }
    }

    /// The error of a candidate's first `nodes` nodes.
    fn error(self, candidate: &mut Candidate, nodes: usize) -> f64 {
        let (residuals, leverages) = candidate.factor.fit_at(nodes);
        self.design.error(self.measure, residuals, leverages)
    }

    /// Each step adds a node, and offers `replace` that network and the error before the step. There
    /// are as many steps as the cap has nodes.
    pub fn grow(
        self,
        mut stream: NodeStream,
        mut record: Record,
        replace: fn(Self, &mut NodeStream, &Candidate, f64) -> Option<Candidate<'a>>,
    ) -> Fitted {
        let (mut hidden, mut error) = (stream.draw(0), f64::INFINITY);
        let mut kept = (hidden.clone(), faer::Mat::new());
        while record.trials().len() < record.max_nodes && !record.met_target() {
            hidden.append(stream.draw(1));
            let larger = self.fit(hidden);
            let mut next = replace(self, &mut stream, &larger, error).unwrap_or(larger);
            let nodes = next.hidden.len();
            error = self.error(&mut next, nodes);
            if record.note(nodes, error) {
                kept = (next.hidden.clone(), next.factor.weights_at(nodes));
            }
            hidden = next.hidden;
        }
        Fitted { hidden: kept.0, weights: kept.1, outcome: record.finish(self.ridge) }
    }

    /// AG-ELM: the smallest part of a fresh layer, no larger than the old one, that has less error.
    pub fn by_fresh_nodes(
        self,
        stream: &mut NodeStream,
        larger: &Candidate,
        error: f64,
    ) -> Option<Candidate<'a>> {
        let mut fresh = self.fit(stream.draw(larger.hidden.len() - 1));
        let nodes =
            (1..=fresh.hidden.len()).find(|&nodes| self.error(&mut fresh, nodes) < error)?;
        Some(Candidate { hidden: fresh.hidden.pick(0..nodes), ..fresh })
    }

    /// D-ELM: deletes the least significant nodes, as long as that isn't the new one and the error
    /// stays below that before the step.
    pub fn by_deleting(
        self,
        _: &mut NodeStream,
        larger: &Candidate,
        error: f64,
    ) -> Option<Candidate<'a>> {
        let mut smaller: Option<Candidate> = None;
        loop {
            let Candidate { hidden, factor } = smaller.as_ref().unwrap_or(larger);
            let (least, nodes) =
                (argmax(factor.significance().iter().map(|it| -it)), hidden.len() - 1);
            if least == nodes {
                return smaller;
            }
            let mut without = self.fit(hidden.pick((0..=nodes).filter(|&node| node != least)));
            if self.error(&mut without, nodes) >= error {
                return smaller;
            }
            smaller = Some(without);
        }
    }

    /// A swarm moves the parameters of a layer of the cap's size.
    pub fn by_swarm(
        self,
        mut stream: NodeStream,
        mut record: Record,
        swarm: cordscan_pso::Params,
    ) -> Result<Fitted, Error> {
        let (nodes, spread) = (record.max_nodes, self.design.inputs.total_variance().sqrt());
        let drawn = stream.draw(nodes);
        let bounds = vec![-1.0..=1.0; nodes * (self.design.inputs.columns() + 1)];
        let error_at = |by: &[f64]| self.error(&mut self.fit(drawn.moved(by, spread)), nodes);
        let found = swarm.minimize(&bounds, error_at)?;
        for error in found.history.iter().filter_map(|iteration| iteration.best) {
            record.note(nodes, error);
        }
        let Candidate { hidden, factor } = self.fit(drawn.moved(&found.position, spread));
        Ok(Fitted { hidden, weights: factor.weights_at(nodes), outcome: record.finish(self.ridge) })
    }
}
