//! P-ELM and OP-ELM, which rank a large layer's nodes and keep the best.
//!
//! They are from Rong, Ong, Tan and Zhu (Neurocomputing 72, 2008), and from Miche and others (IEEE
//! Transactions on Neural Networks 21, 2010).

use cordscan_core::argmax;
use faer::{Col, ColRef, Mat};
use rayon::prelude::*;

use super::factor::inner;
use super::record::Record;
use super::sizes::Sizes;
use crate::design::Design;
use crate::fixed::Fitted;
use crate::hidden::NodeStream;

/// The equal intervals that a node's outputs are counted in.
const BINS: usize = 10;
/// A node of unit length whose squared distance from those ranked is below this adds nothing to them.
const DEPENDENT: f64 = 1e-12;

/// Gives the columns of a weighted H, best first.
pub(super) type Ranking = fn(&Design, Mat<f64>) -> Vec<usize>;

pub(super) fn prune(
    design: &Design,
    mut stream: NodeStream,
    record: Record,
    ridge: f64,
    rank: Ranking,
) -> Fitted {
    let all = stream.draw(record.max_nodes);
    let mut order = rank(design, design.hidden(&all)).into_iter();
    Sizes::new(design, move |count| all.pick(order.by_ref().take(count)), record, ridge)
        .in_groups(1)
}

/// By the χ² statistic of each node's output against the classes. For a quantity, that is the
/// variance of its means in the bins.
pub(super) fn by_relevance(design: &Design, h: Mat<f64>) -> Vec<usize> {
    let roots = ColRef::from_slice(design.root_weights());
    let total = roots.squared_norm_l2();
    let means = design.targets.transpose() * roots / total;
    let relevance = |node: usize| -> f64 {
        let outputs =
            Vec::from_iter(h.col(node).iter().zip(roots.iter()).map(|(h, root)| h / root));
        let [low, high] =
            [f64::min, f64::max].map(|end| outputs.iter().copied().fold(outputs[0], end));
        let (mut weights, mut sums) = ([0.0; BINS], Mat::<f64>::zeros(BINS, means.nrows()));
        for (row, output) in outputs.iter().enumerate() {
            let bin = (((output - low) / (high - low) * BINS as f64) as usize).min(BINS - 1);
            weights[bin] += roots[row].powi(2);
            (0..means.nrows())
                .for_each(|o| sums[(bin, o)] += roots[row] * design.targets[(row, o)]);
        }
        let cells = (0..BINS)
            .filter(|&bin| weights[bin] > 0.0)
            .flat_map(|bin| (0..means.nrows()).map(move |o| (bin, o)));
        let share = |o: usize| if design.classifies { means[o] + design.offsets[o] } else { 1.0 };
        cells
            .map(|(bin, o)| {
                (sums[(bin, o)] - weights[bin] * means[o]).powi(2) / (weights[bin] * share(o))
            })
            .sum()
    };
    let relevances: Vec<f64> = (0..h.ncols()).into_par_iter().map(relevance).collect();
    let mut order = Vec::from_iter(0..h.ncols());
    order.sort_by(|&a, &b| relevances[b].total_cmp(&relevances[a]));
    order
}

/// In the order in which multiresponse sparse regression takes them (Similä and Tikka, IJCNN 2006). With
/// one output, that is least angle regression.
///
/// The fit moves toward the least-squares fit of the nodes taken, until another node correlates as much
/// with the residuals as they do. It all runs on HᵀH, with a Cholesky factor that gains a column a step.
pub(super) fn by_sparse_regression(design: &Design, mut h: Mat<f64>) -> Vec<usize> {
    let roots = ColRef::from_slice(design.root_weights());
    for mut column in h.col_iter_mut() {
        let mean = roots.transpose() * column.as_ref() / roots.squared_norm_l2();
        column -= roots * mean;
        let length = column.norm_l2();
        column *= if length.is_normal() { 1.0 / length } else { 0.0 };
    }
    let (gram, mut correlations) =
        (inner(h.as_ref(), h.as_ref()), inner(h.as_ref(), design.targets.as_ref()));
    // What a whole step would take from the correlations.
    let mut fall = Mat::<f64>::zeros(h.ncols(), design.targets.ncols());
    let (mut lower, mut order, mut left) =
        (Mat::<f64>::zeros(h.ncols(), 0), Vec::new(), Vec::from_iter(0..h.ncols()));
    let mut next = argmax(correlations.row_iter().map(|row| row.squared_norm_l2()));
    let mut level = correlations.row(next).squared_norm_l2();
    loop {
        let node = left.remove(next);
        order.push(node);
        let column: Col<f64> = gram.col(node) - &lower * lower.row(node).transpose();
        if column[node] > DEPENDENT {
            fall += &column * (correlations.row(node) - fall.row(node)) / column[node];
            lower.push_col((&column / column[node].sqrt()).as_ref());
        }
        // The step s at which ‖c − s f‖² = (1 − s)² level, in the form that doesn't cancel.
        let step = |&other: &usize| {
            let (c, f) = (correlations.row(other), fall.row(other));
            let (a, b, gap) = (
                level - f.squared_norm_l2(),
                level - c * f.transpose(),
                level - c.squared_norm_l2(),
            );
            let step = gap / (b + (b * b - a * gap).max(0.0).sqrt());
            if step.is_finite() { step.clamp(0.0, 1.0) } else { 1.0 }
        };
        next = argmax(left.iter().map(|other| -step(other)));
        let Some(step) = left.get(next).map(step) else { return order };
        correlations -= &fall * step;
        fall *= 1.0 - step;
        level *= (1.0 - step).powi(2);
    }
}

#[cfg(test)]
mod tests {
    use cordscan_core::Matrix;

    use super::*;
    use crate::design::Task;

    #[test]
    fn with_one_output_the_order_is_that_of_scikit_learns_least_angle_regression() {
        let (rows, targets, order): (Vec<Vec<f64>>, Vec<f64>, Vec<usize>) =
            serde_json::from_str(include_str!("../../tests/fixtures/ranking.json")).unwrap();
        let (inputs, task) =
            (Matrix::from_rows(&rows).unwrap(), Task { classifies: false, centred: true });
        let design =
            Design::new(&inputs, &Matrix::new(1, targets).unwrap(), &[1.0; 40], task).unwrap();
        assert_eq!(
            by_sparse_regression(&design, Mat::from_fn(40, 10, |row, node| rows[row][node])),
            order
        );
    }
}
