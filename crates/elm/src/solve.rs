//! Output weights for a given hidden layer. H is asked for a block of rows at a time.
//!
//! Leave-one-out errors come from the leverages, as Allen's PRESS (Technometrics 16, 1974).

use std::ops::Range;

use cordscan_core::argmax;
use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::linalg::solvers::{Llt, Solve};
use faer::linalg::triangular_inverse::invert_upper_triangular;
use faer::{Accum, Mat, MatMut, MatRef, Par, Side};
use rayon::prelude::*;

use crate::design::left_out;
use crate::{Error, Solver};

/// The rows of H in memory at once.
const BLOCK_ROWS: usize = 512;
/// The columns of HᵀH that one task sums.
const PANEL: usize = 120;
/// A λ below this share of HᵀH's size drowns in its rounding.
const LEAST_RIDGE: f64 = 1e-11;

/// min ‖Hβ − T‖² + λ‖β‖²
pub(crate) struct LeastSquares<'a> {
    pub nodes: usize,
    pub hidden_rows: &'a (dyn Fn(Range<usize>) -> Mat<f64> + Sync),
    pub targets: MatRef<'a, f64>,
}

pub(crate) struct Solved {
    pub weights: Mat<f64>,
    pub ridge: f64,
    inverse: Inverse,
}

/// (HᵀH + λI)⁺
enum Inverse {
    /// As WWᵀ.
    Whitener(Mat<f64>),
    /// As the inverse of LLᵀ.
    Cholesky(Llt<f64>),
}

impl Solved {
    fn checked(self) -> Result<Self, Error> {
        if self.weights.is_all_finite() { Ok(self) } else { Err(Error::NoSolution) }
    }

    /// The leverage of each row of H.
    pub fn leverages(&self, h: MatRef<f64>) -> Vec<f64> {
        let whitened = match &self.inverse {
            Inverse::Whitener(whitener) => (h * whitener).transpose().to_owned(),
            Inverse::Cholesky(factor) => {
                let mut rows = h.transpose().to_owned();
                factor.L().solve_lower_triangular_in_place(&mut rows);
                rows
            }
        };
        whitened.col_iter().map(|row| row.squared_norm_l2()).collect()
    }
}

/// HᵀH = V diag(values) Vᵀ, and VᵀHᵀT.
struct Spectrum {
    vectors: Mat<f64>,
    values: Vec<f64>,
    moments: Mat<f64>,
}

impl LeastSquares<'_> {
    pub fn solve(&self, solver: Solver) -> Result<Solved, Error> {
        match solver {
            Solver::PseudoInverse => self.pseudo_inverse()?.checked(),
            Solver::Ridge(ridge) => match self.is_tall().then(|| self.cholesky(ridge)).flatten() {
                Some(solved) => solved.checked(),
                None => Spectrum::by_svd(self.reduce())?.solve(ridge, 0.0).checked(),
            },
            Solver::LeaveOneOut => self.solve_judged_by(self, &vec![1.0; self.targets.nrows()]),
        }
    }

    /// Ridge, with the λ that is best for leaving out each of some of its rows, which count so many times.
    pub fn solve_judged_by(&self, judges: &LeastSquares, counts: &[f64]) -> Result<Solved, Error> {
        let spectrum = match self.is_tall() {
            true => Spectrum::by_eigen(self.normal_equations())?,
            false => Spectrum::by_svd(self.reduce())?,
        };
        spectrum.solve(judges.best_ridge(&spectrum, counts), 0.0).checked()
    }

    fn is_tall(&self) -> bool {
        self.targets.nrows() > self.nodes
    }

    /// Blocks of at least `rows` rows, but for the last.
    fn blocks(&self, rows: usize) -> Vec<Range<usize>> {
        let total = self.targets.nrows();
        (0..total).step_by(rows).map(|start| start..total.min(start + rows)).collect()
    }

    fn target_rows(&self, rows: &Range<usize>) -> MatRef<'_, f64> {
        self.targets.subrows(rows.start, rows.len())
    }

    /// The lower triangle of HᵀH, and HᵀT. Each entry has one task, so threads change no sum.
    fn normal_equations(&self) -> (Mat<f64>, Mat<f64>) {
        let (nodes, outputs) = (self.nodes, self.targets.ncols());
        // Each column holds one of HᵀH, then one of TᵀH.
        let mut sums = vec![0.0; (nodes + outputs) * nodes];
        for rows in self.blocks(BLOCK_ROWS) {
            let (t, h) = (self.target_rows(&rows), (self.hidden_rows)(rows));
            // The bridge hands out the tallest panels first.
            sums.chunks_mut((nodes + outputs) * PANEL).enumerate().par_bridge().for_each(
                |(panel, sums)| {
                    let (first, width) = (panel * PANEL, sums.len() / (nodes + outputs));
                    let sums = MatMut::from_column_major_slice_mut(sums, nodes + outputs, width);
                    let (gram, moments) = sums.split_at_row_mut(nodes);
                    let (square, below) = gram.get_mut(first.., ..).split_at_row_mut(width);
                    let (own, later) = h.get(.., first..).split_at_col(width);
                    let (lower, whole) =
                        (BlockStructure::TriangularLower, BlockStructure::Rectangular);
                    triangular::matmul(
                        square,
                        lower,
                        Accum::Add,
                        own.transpose(),
                        whole,
                        own,
                        whole,
                        1.0,
                        Par::Seq,
                    );
                    matmul(below, Accum::Add, later.transpose(), own, 1.0, Par::Seq);
                    matmul(moments, Accum::Add, t.transpose(), own, 1.0, Par::Seq);
                },
            );
        }
        let sums = MatRef::from_column_major_slice(&sums, nodes + outputs, nodes);
        (sums.get(..nodes, ..).to_owned(), sums.get(nodes.., ..).transpose().to_owned())
    }

    /// The quick way to a ridge solution, if λ is large enough for it to be accurate.
    fn cholesky(&self, ridge: f64) -> Option<Solved> {
        let (mut gram, moments) = self.normal_equations();
        if ridge < LEAST_RIDGE * gram.diagonal().column_vector().sum() {
            return None;
        }
        (0..self.nodes).for_each(|node| gram[(node, node)] += ridge);
        let factor = gram.llt(Side::Lower).ok()?;
        Some(Solved { weights: factor.solve(moments), ridge, inverse: Inverse::Cholesky(factor) })
    }

    /// R and QᵀT, where H = QR: the same problem in no more rows than nodes, without squaring H.
    fn reduce(&self) -> (Mat<f64>, Mat<f64>) {
        let (nodes, width) = (self.nodes, self.nodes + self.targets.ncols());
        let mut reduced = Mat::zeros(0, width);
        for rows in self.blocks(4 * nodes.max(BLOCK_ROWS / 2)) {
            let kept = reduced.nrows();
            let mut stack = Mat::zeros(kept + rows.len(), width);
            stack.get_mut(..kept, ..).copy_from(&reduced);
            stack.get_mut(kept.., nodes..).copy_from(self.target_rows(&rows));
            stack.get_mut(kept.., ..nodes).copy_from((self.hidden_rows)(rows));
            reduced = stack.qr().thin_R().to_owned();
        }
        let reduced = reduced.get(..reduced.nrows().min(nodes), ..);
        (reduced.get(.., ..nodes).to_owned(), reduced.get(.., nodes..).to_owned())
    }

    fn pseudo_inverse(&self) -> Result<Solved, Error> {
        let cutoff = f64::EPSILON * self.targets.nrows().max(self.nodes) as f64;
        let (r, mut targets) = self.reduce();
        if r.nrows() == self.nodes {
            let mut whitener = Mat::zeros(self.nodes, self.nodes);
            invert_upper_triangular(whitener.as_mut(), r.as_ref(), Par::Seq);
            // This bounds the condition number from above, so no singular value would be cut.
            if r.norm_l2() * whitener.norm_l2() * cutoff < 1.0 {
                r.solve_upper_triangular_in_place(&mut targets);
                return Ok(Solved {
                    weights: targets,
                    ridge: 0.0,
                    inverse: Inverse::Whitener(whitener),
                });
            }
        }
        Ok(Spectrum::by_svd((r, targets))?.solve(0.0, cutoff * cutoff))
    }

    /// The λ with the least leave-one-out error; the largest of equals. In the eigenvectors' basis
    /// every λ's fit and leverages are two matrix products.
    fn best_ridge(&self, spectrum: &Spectrum, counts: &[f64]) -> f64 {
        let largest = spectrum.largest().max(f64::MIN_POSITIVE);
        let shares = (0..).map(|step| 10_f64.powf(-0.5 * f64::from(step)));
        let ridges: Vec<f64> =
            shares.take_while(|&share| share > 0.9 * LEAST_RIDGE).map(|s| s * largest).collect();
        let (rank, outputs) = spectrum.moments.shape();
        let filters =
            Mat::from_fn(rank, ridges.len(), |k, at| 1.0 / (spectrum.values[k] + ridges[at]));
        let weights = Mat::from_fn(rank, ridges.len() * outputs, |k, column| {
            filters[(k, column / outputs)] * spectrum.moments[(k, column % outputs)]
        });

        let errors_in = |rows: Range<usize>| -> Vec<f64> {
            let (t, counts) = (self.target_rows(&rows), &counts[rows.clone()]);
            let u = (self.hidden_rows)(rows) * &spectrum.vectors;
            let fitted = &u * &weights;
            let leverages = Mat::from_fn(u.nrows(), rank, |row, k| u[(row, k)].powi(2)) * &filters;
            let error = |at: usize| {
                let cells = (0..outputs).flat_map(|o| (0..t.nrows()).map(move |row| (row, o)));
                let residual = |row, o| t[(row, o)] - fitted[(row, at * outputs + o)];
                cells
                    .map(|(row, o)| {
                        counts[row] * left_out(residual(row, o), leverages[(row, at)]).powi(2)
                    })
                    .sum()
            };
            (0..ridges.len()).map(error).collect()
        };
        let errors: Vec<Vec<f64>> =
            self.blocks(BLOCK_ROWS).into_par_iter().map(errors_in).collect();
        let total = |at: usize| errors.iter().map(|block| block[at]).sum::<f64>();
        ridges[argmax((0..ridges.len()).map(|at| -total(at)))]
    }
}

impl Spectrum {
    fn by_eigen((gram, moments): (Mat<f64>, Mat<f64>)) -> Result<Self, Error> {
        let eigen = gram.self_adjoint_eigen(Side::Lower).map_err(|_| Error::NoSolution)?;
        let values = eigen.S().column_vector().iter().map(|value| value.max(0.0)).collect();
        Ok(Self { moments: eigen.U().transpose() * moments, vectors: eigen.U().to_owned(), values })
    }

    fn by_svd((r, targets): (Mat<f64>, Mat<f64>)) -> Result<Self, Error> {
        let svd = r.thin_svd().map_err(|_| Error::NoSolution)?;
        Ok(Self {
            values: svd.S().column_vector().iter().map(|value| value * value).collect(),
            moments: svd.S() * (svd.U().transpose() * targets),
            vectors: svd.V().to_owned(),
        })
    }

    fn largest(&self) -> f64 {
        self.values.iter().copied().fold(0.0, f64::max)
    }

    /// Solves with values up to the share `cutoff` of the largest left out.
    fn solve(&self, ridge: f64, cutoff: f64) -> Solved {
        let floor = cutoff * self.largest();
        let root_filter =
            |&value: &f64| if value > floor { (value + ridge).powf(-0.5) } else { 0.0 };
        let roots: Vec<f64> = self.values.iter().map(root_filter).collect();
        let (rank, outputs) = self.moments.shape();
        let whitener =
            Mat::from_fn(self.vectors.nrows(), rank, |n, k| self.vectors[(n, k)] * roots[k]);
        let weights =
            &whitener * Mat::from_fn(rank, outputs, |k, o| self.moments[(k, o)] * roots[k]);
        Solved { weights, ridge, inverse: Inverse::Whitener(whitener) }
    }
}
