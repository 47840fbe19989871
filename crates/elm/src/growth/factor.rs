//! A QR factorisation of H that takes one column at a time.
//!
//! Ridge is the plain least-squares problem on H stacked over √λ I. The first k columns of Q and R
//! factor the first k nodes, so one factorisation holds the solution for every smaller network.

use faer::linalg::matmul::matmul;
use faer::{Accum, Col, ColRef, Mat, MatRef, Par};

/// A column that keeps less than this share of its length depends on those before it.
const DEPENDENT: f64 = 1e-12;

pub(super) struct Factor<'a> {
    targets: MatRef<'a, f64>,
    root_ridge: f64,
    /// Column after column, each with room for the rows of H and of √λ I.
    q: Vec<f64>,
    stride: usize,
    /// The columns of R, down to the diagonal.
    r: Vec<Col<f64>>,
    /// The rows of QᵀT.
    moments: Vec<Col<f64>>,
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
            moments: Vec::new(),
            cursor: 0,
            residuals: targets.to_owned(),
            leverages: vec![0.0; targets.nrows()],
        }
    }

    /// Adds a node's outputs, by Gram–Schmidt done twice, which keeps Q orthogonal to rounding.
    pub fn push(&mut self, outputs: ColRef<f64>) {
        let (rows, nodes) = (self.targets.nrows(), self.r.len());
        let mut column = Col::<f64>::zeros(self.stride.min(rows + nodes + 1));
        column.get_mut(..rows).copy_from(outputs);
        if self.root_ridge > 0.0 {
            column[rows + nodes] = self.root_ridge;
        }
        let length = column.norm_l2();
        let q =
            MatRef::from_column_major_slice(&self.q, self.stride, nodes).get(..column.nrows(), ..);
        let mut r = Col::<f64>::zeros(nodes + 1);
        for _ in 0..2 {
            let along = q.transpose() * &column;
            matmul(column.as_mat_mut(), Accum::Add, q, along.as_mat(), -1.0, Par::Seq);
            let mut sums = r.get_mut(..nodes);
            sums += along;
        }
        let left = column.norm_l2();
        // A dependent node gets a column of zeros in Q, and so a weight of 0.
        let independent = left > DEPENDENT * length && left.is_normal();
        r[nodes] = if independent { left } else { 1.0 };
        column *= if independent { 1.0 / left } else { 0.0 };

        self.moments.push(self.targets.transpose() * column.get(..rows));
        self.r.push(r);
        self.q.extend(column.iter());
        self.q.resize((nodes + 1) * self.stride, 0.0);
    }

    /// The residuals and leverages with the first `nodes` nodes.
    pub fn fit_at(&mut self, nodes: usize) -> (MatRef<'_, f64>, &[f64]) {
        let sign = if nodes > self.cursor { 1.0 } else { -1.0 };
        for node in nodes.min(self.cursor)..nodes.max(self.cursor) {
            let q = &self.q[node * self.stride..][..self.targets.nrows()];
            for (output, moment) in self.moments[node].iter().enumerate() {
                let residuals = self.residuals.col_as_slice_mut(output).iter_mut();
                residuals.zip(q).for_each(|(residual, q)| *residual -= sign * moment * q);
            }
            self.leverages.iter_mut().zip(q).for_each(|(leverage, q)| *leverage += sign * q * q);
        }
        self.cursor = nodes;
        (self.residuals.as_ref(), &self.leverages)
    }

    /// The output weights of the first `nodes` nodes.
    pub fn weights_at(&self, nodes: usize) -> Mat<f64> {
        let r = Mat::from_fn(
            nodes,
            nodes,
            |row, node| if row <= node { self.r[node][row] } else { 0.0 },
        );
        let mut weights =
            Mat::from_fn(nodes, self.targets.ncols(), |node, o| self.moments[node][o]);
        r.solve_upper_triangular_in_place(&mut weights);
        weights
    }
}
