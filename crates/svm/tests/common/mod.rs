//! The plain twin of the solver's arithmetic: scalar `f64`, straight from the definitions.

#![allow(dead_code, reason = "each test file uses its own part")]

use cordscan_svm::{Kernel, Matrix, Member, Params, Problem, Samples, Solution};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

pub fn kernel_value(kernel: Kernel, a: &[f64], b: &[f64]) -> f64 {
    let dot: f64 = a.iter().zip(b).map(|(a, b)| a * b).sum();
    match kernel {
        Kernel::Linear => dot,
        Kernel::Polynomial { degree, gamma, coef0 } => (gamma * dot + coef0).powi(degree as i32),
        Kernel::Rbf { gamma } => (-gamma * cordscan_core::squared_distance(a, b)).exp(),
        Kernel::Sigmoid { gamma, coef0 } => (gamma * dot + coef0).tanh(),
        Kernel::Auto => panic!("a solution's kernel is resolved"),
    }
}

/// Rows, and a two-class problem on them.
pub struct Case {
    pub rows: Matrix,
    pub members: Vec<Member>,
}

impl Case {
    /// A curved boundary through a cube, with the share `noise` of the labels flipped.
    pub fn random(seed: u64, rows: usize, columns: usize, noise: f64) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let values = (0..rows * columns).map(|_| rng.random_range(-1.0..1.0)).collect();
        let rows = Matrix::new(columns, values).unwrap();
        let member = |(row, x): (usize, &[f64])| {
            let positive = (x[0] > x[columns - 1].powi(2) - 0.3) != rng.random_bool(noise);
            Member { row, positive: if row < 2 { row == 0 } else { positive }, weight: 1.0 }
        };
        Self { members: rows.iter().enumerate().map(member).collect(), rows }
    }

    pub fn problem(&self) -> Problem<'_> {
        Problem { samples: Samples::Features(&self.rows), members: &self.members, start: None }
    }

    pub fn decision_value(&self, solution: &Solution, x: &[f64]) -> f64 {
        let terms = self.members.iter().zip(&solution.coefficients).filter(|term| *term.1 != 0.0);
        let k = |member: &Member| kernel_value(solution.kernel, self.rows.row(member.row), x);
        terms.map(|(member, beta)| beta * k(member)).sum::<f64>() + solution.bias
    }

    pub fn objective(&self, solution: &Solution) -> f64 {
        let term = |(member, beta): (&Member, &f64)| {
            let sum = self.decision_value(solution, self.rows.row(member.row)) - solution.bias;
            beta * sum / 2.0 - beta.abs()
        };
        self.members.iter().zip(&solution.coefficients).map(term).sum()
    }

    /// Checks the constraints exactly, and the margins to twice the tolerance: once for the
    /// stopping rule and once for rounding.
    #[track_caller]
    pub fn assert_kkt(&self, params: &Params, solution: &Solution) {
        let size: f64 = solution.coefficients.iter().map(|beta| beta.abs()).sum();
        assert!(solution.coefficients.iter().sum::<f64>().abs() <= 1e-12 * size);
        for (member, beta) in self.members.iter().zip(&solution.coefficients) {
            let y = if member.positive { 1.0 } else { -1.0 };
            let (alpha, bound) = (y * beta, params.c * member.weight);
            let margin = y * self.decision_value(solution, self.rows.row(member.row));
            let slack = 2.0 * params.tolerance;
            assert!((0.0..=bound).contains(&alpha), "α = {alpha}, bound {bound}");
            assert!(alpha == bound || margin >= 1.0 - slack, "α = {alpha} at margin {margin}");
            assert!(alpha == 0.0 || margin <= 1.0 + slack, "α = {alpha} at margin {margin}");
        }
    }
}

#[track_caller]
pub fn assert_close(got: f64, expected: f64, relative: f64) {
    assert!((got - expected).abs() <= relative * expected.abs(), "{got} is not {expected}");
}
