//! I-ELM 1 and I-ELM 2, which solve afresh at every size.
//!
//! They are the rope paper's baselines (Shock and Vibration, article 4168209).

use std::ops::Range;

use faer::Mat;

use super::record::Record;
use crate::design::Design;
use crate::fixed::Fitted;
use crate::hidden::NodeStream;
use crate::solve::LeastSquares;
use crate::{Error, Measure, Solver};

pub(super) fn grow(
    design: &Design,
    mut stream: NodeStream,
    mut record: Record,
    ridge: f64,
    keep_nodes: bool,
) -> Result<Fitted, Error> {
    let solver = if ridge > 0.0 { Solver::Ridge(ridge) } else { Solver::PseudoInverse };
    let (mut hidden, mut h) = (stream.draw(0), Mat::zeros(design.rows(), 0));
    let mut kept = (hidden.clone(), Mat::new());
    while hidden.len() < record.max_nodes && !record.met_target() {
        let nodes = hidden.len() + 1;
        if keep_nodes {
            let node = stream.draw(1);
            h.push_col(design.hidden(&node).col(0));
            hidden.append(node);
        } else {
            hidden = stream.draw(nodes);
            h = design.hidden(&hidden);
        }
        let hidden_rows = &|rows: Range<usize>| h.get(rows, ..).to_owned();
        let solved =
            LeastSquares { nodes, hidden_rows, targets: design.targets.as_ref() }.solve(solver)?;

        let residuals = &design.targets - &h * &solved.weights;
        let leverages: Vec<f64> = match record.measure {
            Measure::LeaveOneOutRmse => solved.leverages(h.as_ref()),
            _ => Vec::new(),
        };
        if record.note(nodes, design.error(record.measure, residuals.as_ref(), &leverages)) {
            kept = (hidden.clone(), solved.weights);
        }
    }
    Ok(Fitted { hidden: kept.0, weights: kept.1, outcome: record.finish(ridge) })
}
