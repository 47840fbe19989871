//! The sizes that growth has tried, and the one that it would keep.

use cordscan_core::checkpoint;

use crate::{Measure, Outcome, Stop, Trial};

pub(super) struct Record {
    pub measure: Measure,
    pub max_nodes: usize,
    target_error: f64,
    trials: Vec<Trial>,
    kept: Trial,
}

impl Record {
    pub fn new(measure: Measure, target_error: f64, max_nodes: usize) -> Self {
        let kept = Trial { nodes: 0, error: f64::INFINITY };
        Self { measure, max_nodes, target_error, trials: Vec::new(), kept }
    }

    /// Notes a trial, and says whether it is now the one to keep.
    pub fn note(&mut self, nodes: usize, error: f64) -> bool {
        checkpoint(1);
        let trial = Trial { nodes, error };
        self.trials.push(trial);
        // All errors that meet the target are equally good, and then fewer nodes win.
        let rank = |trial: Trial| (trial.error.max(self.target_error), trial.nodes);
        let better = rank(trial) < rank(self.kept);
        if better {
            self.kept = trial;
        }
        better
    }

    pub fn trials(&self) -> &[Trial] {
        &self.trials
    }

    pub fn kept_nodes(&self) -> usize {
        self.kept.nodes
    }

    pub fn met_target(&self) -> bool {
        self.kept.error <= self.target_error
    }

    pub fn finish(self, ridge: f64) -> Outcome {
        let stop = if self.met_target() { Stop::TargetError } else { Stop::NodeCap };
        Outcome { stop, ridge, trials: self.trials }
    }
}
