//! Huang's I-ELM, CI-ELM and EI-ELM, and ICI-ELM, which fit one node at a time to the residual.
//!
//! The first three are from Huang, Chen and Siew (IEEE Transactions on Neural Networks 17, 2006), and Huang
//! and Chen (Neurocomputing 70, 2007, and 71, 2008).

use cordscan_core::argmax;
use faer::{ColRef, Mat, Row};

use super::record::Record;
use crate::design::Design;
use crate::fixed::Fitted;
use crate::hidden::NodeStream;

pub(super) fn grow(
    design: &Design,
    mut stream: NodeStream,
    mut record: Record,
    candidates: usize,
    convex: bool,
) -> Fitted {
    let outputs = design.targets.ncols();
    let (mut hidden, mut weights) = (stream.draw(0), Mat::<f64>::zeros(0, outputs));
    let (mut residuals, mut kept) = (design.targets.clone(), weights.clone());
    while hidden.len() < record.max_nodes && !record.met_target() {
        let drawn = stream.draw(candidates);
        let h = design.hidden(&drawn);
        // I-ELM moves the fit f along h. CI-ELM moves it to (1 − β) f + β h, so along h − f.
        let direction = |node: usize, o: usize, residuals: &Mat<f64>| match convex {
            true => h.col(node) - (design.targets.col(o) - residuals.col(o)),
            false => h.col(node).to_owned(),
        };
        let gain = |node: usize| -> f64 {
            let each = (0..outputs).map(|o| (residuals.col(o), direction(node, o, &residuals)));
            each.map(|(residual, it)| {
                projection(residual, it.as_ref()).powi(2) * it.squared_norm_l2()
            })
            .sum()
        };
        let best = if candidates == 1 { 0 } else { argmax((0..candidates).map(gain)) };
        hidden.append(drawn.pick([best]));

        let mut new_weights = Row::zeros(outputs);
        for o in 0..outputs {
            let direction = direction(best, o, &residuals);
            let beta = projection(residuals.col(o), direction.as_ref());
            let mut residual = residuals.col_mut(o);
            residual -= direction * beta;
            if convex {
                weights.col_as_slice_mut(o).iter_mut().for_each(|weight| *weight *= 1.0 - beta);
            }
            new_weights[o] = beta;
        }
        weights.push_row(new_weights.as_ref());
        if record.note(hidden.len(), design.error(record.measure, residuals.as_ref(), &[])) {
            kept.clone_from(&weights);
        }
    }
    Fitted { hidden: hidden.pick(0..kept.nrows()), weights: kept, outcome: record.finish(0.0) }
}

/// The multiple of `direction` that is nearest to `residual`.
fn projection(residual: ColRef<f64>, direction: ColRef<f64>) -> f64 {
    let square = direction.squared_norm_l2();
    if square.is_normal() { residual.transpose() * direction / square } else { 0.0 }
}
