//! A QR factorisation of H that takes more columns as they come.
//!
//! Ridge is the plain least-squares problem on H stacked over √λ I. The first k columns of Q and R
//! factor the first k nodes, so one factorisation holds the solution for every smaller network.
//!
//! A panel of columns is projected off Q and made orthonormal by Cholesky, both twice, which keeps Q
//! orthogonal to rounding (block Gram–Schmidt; Barlow and Smoktunowicz, Numerische Mathematik 123, 2013).
//! That is all matrix products. A panel whose columns are too alike for it is halved.

use faer::linalg::matmul::matmul;
use faer::linalg::triangular_inverse::invert_upper_triangular;
use faer::{Accum, Col, Mat, MatMut, MatRef, Par, Side};
use rayon::prelude::*;

/// A column that keeps less than this share of its length depends on those before it.
const DEPENDENT: f64 = 1e-12;
/// The most columns of a panel.
const PANEL: usize = 96;
/// The rows that one task works on. They are the same on any number of threads, and so are the sums.
const ROWS_PER_TASK: usize = 1024;

pub(super) struct Factor<'a> {
    targets: MatRef<'a, f64>,
    root_ridge: f64,
    /// Column after column, each with room for the rows of H and of √λ I.
    q: Vec<f64>,
    stride: usize,
    /// The columns of R, down to the diagonal.
    r: Vec<Col<f64>>,
    /// QᵀT
    moments: Mat<f64>,
    /// The number of nodes that the residuals and leverages are for.
    cursor: usize,
    residuals: Mat<f64>,
    leverages: Vec<f64>,
}

impl<'a> Factor<'a> {
    pub fn new(targets: MatRef<'a, f64>, ridge: f64, max_nodes: usize) -> Self {
        Self {
            targets,
            root_ridge: ridge.sqrt(),
            q: Vec::new(),
            stride: targets.nrows() + if ridge > 0.0 { max_nodes } else { 0 },
            r: Vec::new(),
            moments: Mat::zeros(0, targets.ncols()),
            cursor: 0,
            residuals: targets.to_owned(),
            leverages: vec![0.0; targets.nrows()],
        }
    }

    fn q(&self) -> MatRef<'_, f64> {
        MatRef::from_column_major_slice(&self.q, self.stride, self.r.len())
    }

    /// Adds some nodes' outputs.
    pub fn push(&mut self, outputs: MatRef<f64>) {
        let (rows, nodes, count) = (self.targets.nrows(), self.r.len(), outputs.ncols());
        let (q, r) = match (
            count,
            (1..=PANEL).contains(&count).then(|| self.orthonormal(outputs)).flatten(),
        ) {
            (0, _) => return,
            (_, Some(factors)) => factors,
            // A dependent node gets a column of zeros in Q, and so a weight of 0.
            (1, None) => {
                (Mat::zeros(rows, 1), Mat::from_fn(nodes + 1, 1, |row, _| f64::from(row == nodes)))
            }
            (_, None) => {
                let (first, rest) = outputs.split_at_col((count / 2).min(PANEL));
                self.push(first);
                return self.push(rest);
            }
        };
        inner(q.get(..rows, ..), self.targets)
            .row_iter()
            .for_each(|row| self.moments.push_row(row));
        for column in 0..count {
            self.r.push(r.get(..nodes + column + 1, column).to_owned());
            self.q.extend_from_slice(q.col_as_slice(column));
            self.q.resize(self.r.len() * self.stride, 0.0);
        }
    }

    /// The new columns of Q and of R, if each of these adds something to those before it.
    fn orthonormal(&self, outputs: MatRef<f64>) -> Option<(Mat<f64>, Mat<f64>)> {
        let (rows, nodes, count) = (self.targets.nrows(), self.r.len(), outputs.ncols());
        let mut panel = Mat::zeros(self.stride.min(rows + nodes + count), count);
        panel.get_mut(..rows, ..).copy_from(outputs);
        if self.root_ridge > 0.0 {
            (0..count).for_each(|column| panel[(rows + nodes + column, column)] = self.root_ridge);
        }
        let lengths = Vec::from_iter(panel.col_iter().map(|column| column.norm_l2()));
        let q = self.q().get(..panel.nrows(), ..);
        let mut pass = || {
            let along = inner(q, panel.as_ref());
            in_parts(panel.as_mut(), |first, part| {
                let q = q.subrows(first, part.nrows());
                matmul(part, Accum::Add, q, &along, -1.0, Par::Seq)
            });
            let lower = inner(panel.as_ref(), panel.as_ref()).llt(Side::Lower).ok()?.L().to_owned();
            in_parts(panel.as_mut(), |_, part| {
                lower.solve_lower_triangular_in_place(part.transpose_mut())
            });
            Some((along, lower.transpose().to_owned()))
        };
        let ((along, within), (more_along, correction)) = (pass()?, pass()?);
        let is_mended = (&correction - Mat::<f64>::identity(count, count)).norm_l2() < 0.5;
        let r = faer::concat![[along + more_along * &within], [correction * within]];
        let is_new = |column: usize| r[(nodes + column, column)] > DEPENDENT * lengths[column];
        (is_mended && (0..count).all(is_new)).then_some((panel, r))
    }

    /// The residuals and leverages with the first `nodes` nodes.
    pub fn fit_at(&mut self, nodes: usize) -> (MatRef<'_, f64>, &[f64]) {
        let (sign, changed) = if nodes > self.cursor {
            (1.0, self.cursor..nodes)
        } else {
            (-1.0, nodes..self.cursor)
        };
        let q = MatRef::from_column_major_slice(&self.q, self.stride, self.r.len())
            .get(.., changed.clone());
        let moments = self.moments.get(changed.clone(), ..);
        in_parts(self.residuals.as_mut(), |first, part| {
            let q = q.subrows(first, part.nrows());
            matmul(part, Accum::Add, q, moments, -sign, Par::Seq)
        });
        for q in changed.map(|node| &self.q[node * self.stride..]) {
            self.leverages.iter_mut().zip(q).for_each(|(leverage, q)| *leverage += sign * q * q);
        }
        self.cursor = nodes;
        (self.residuals.as_ref(), &self.leverages)
    }

    fn r_at(&self, nodes: usize) -> Mat<f64> {
        Mat::from_fn(nodes, nodes, |row, node| if row <= node { self.r[node][row] } else { 0.0 })
    }

    /// The output weights of the first `nodes` nodes.
    pub fn weights_at(&self, nodes: usize) -> Mat<f64> {
        let mut weights = self.moments.get(..nodes, ..).to_owned();
        self.r_at(nodes).solve_upper_triangular_in_place(&mut weights);
        weights
    }

    /// By how much the squared error would rise without each node: ‖β‖² over its entry of (RᵀR)⁻¹.
    pub fn significance(&self) -> Vec<f64> {
        let nodes = self.r.len();
        let (weights, mut inverse) = (self.weights_at(nodes), Mat::zeros(nodes, nodes));
        invert_upper_triangular(inverse.as_mut(), self.r_at(nodes).as_ref(), Par::Seq);
        (0..nodes)
            .map(|node| weights.row(node).squared_norm_l2() / inverse.row(node).squared_norm_l2())
            .collect()
    }
}

/// aᵀb
pub(super) fn inner(a: MatRef<f64>, b: MatRef<f64>) -> Mat<f64> {
    let part = |first: usize| {
        let rows = first..a.nrows().min(first + ROWS_PER_TASK);
        a.get(rows.clone(), ..).transpose() * b.get(rows, ..)
    };
    let parts: Vec<Mat<f64>> =
        (0..a.nrows()).into_par_iter().step_by(ROWS_PER_TASK).map(part).collect();
    parts.into_iter().reduce(|sum, part| sum + part).expect("a design has rows")
}

/// Calls `work` with each task's rows, and the number of the first.
fn in_parts(whole: MatMut<f64>, work: impl Fn(usize, MatMut<f64>) + Sync) {
    let (mut parts, mut rest) = (Vec::new(), whole);
    while rest.nrows() > 0 {
        let rows = rest.nrows().min(ROWS_PER_TASK);
        let (part, after) = rest.split_at_row_mut(rows);
        parts.push(part);
        rest = after;
    }
    parts.into_par_iter().enumerate().for_each(|(task, part)| work(task * ROWS_PER_TASK, part));
}
