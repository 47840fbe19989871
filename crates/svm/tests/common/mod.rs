//! The plain twin of the solver's arithmetic: scalar `f64`, straight from the definitions.

#![allow(dead_code, reason = "each test file uses its own part")]

use cordscan_svm::{Kernel, Matrix, Member, Params, Problem, Samples, Solution, Task};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

pub fn kernel_value(kernel: Kernel, a: &[f64], b: &[f64]) -> f64 {
    let dot: f64 = a.iter().zip(b).map(|(a, b)| a * b).sum();
    match kernel {
        Kernel::Linear => dot,
        Kernel::Polynomial { degree, gamma, coef0 } => (gamma * dot + coef0).powi(degree as i32),
        Kernel::Rbf { gamma } => (-gamma * cordscan_core::squared_distance(a, b)).exp(),
        Kernel::Sigmoid { gamma, coef0 } => (gamma * dot + coef0).tanh(),
        Kernel::Wavelet { gamma } => {
            let shifts = a.iter().zip(b).map(|(a, b)| (a - b) * (2.0 * gamma).sqrt());
            shifts.map(|u| (1.75 * u).cos() * (-u * u / 2.0).exp()).product()
        }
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

    /// The same, with about one value in `every` left and the others 0.
    pub fn thinned(self, every: u32) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(every.into());
        let values =
            self.rows.values().iter().map(|&x| if rng.random_ratio(1, every) { x } else { 0.0 });
        Self { rows: Matrix::new(self.rows.columns(), values.collect()).unwrap(), ..self }
    }

    /// A quantity for each member, with a step between the classes.
    pub fn targets(&self) -> Vec<f64> {
        self.members
            .iter()
            .map(|it| self.rows.row(it.row)[0] + 2.0 * f64::from(it.positive) + 5.0)
            .collect()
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
        self.objective_of(Task::Classification, solution)
    }

    pub fn objective_of(&self, task: Task, solution: &Solution) -> f64 {
        let term = |(at, (member, beta)): (usize, (&Member, &f64))| {
            let sum = self.decision_value(solution, self.rows.row(member.row)) - solution.bias;
            beta * sum / 2.0
                + match task {
                    Task::Classification => -beta.abs(),
                    Task::Regression { targets, epsilon } => {
                        epsilon * beta.abs() - targets[at] * beta
                    }
                    Task::OneClass { .. } => 0.0,
                }
        };
        self.members.iter().zip(&solution.coefficients).enumerate().map(term).sum()
    }

    #[track_caller]
    pub fn assert_kkt(&self, params: &Params, solution: &Solution) {
        self.assert_kkt_of(Task::Classification, params, solution)
    }

    /// Checks the constraints exactly, and the margins to twice the tolerance: once for the
    /// stopping rule and once for rounding.
    #[track_caller]
    pub fn assert_kkt_of(&self, task: Task, params: &Params, solution: &Solution) {
        let size: f64 = solution.coefficients.iter().map(|beta| beta.abs()).sum();
        let (c, total) = match task {
            Task::OneClass { nu } => {
                (1.0, nu * self.members.iter().map(|it| it.weight).sum::<f64>())
            }
            _ => (params.c, 0.0),
        };
        assert!((solution.coefficients.iter().sum::<f64>() - total).abs() <= 1e-12 * size);
        for (at, (member, &beta)) in self.members.iter().zip(&solution.coefficients).enumerate() {
            let (value, slack) =
                (self.decision_value(solution, self.rows.row(member.row)), 2.0 * params.tolerance);
            assert!((solution.values[at] - value).abs() <= slack);
            let y = if member.positive { 1.0 } else { -1.0 };
            // Each α of the textbook's dual, and by how much its constraint is more than met.
            let constraints = match task {
                Task::Classification => vec![(y * beta, y * value - 1.0)],
                Task::OneClass { .. } => vec![(beta, value)],
                Task::Regression { targets, epsilon } => [1.0, -1.0]
                    .map(|side: f64| {
                        ((side * beta).max(0.0), epsilon + side * (value - targets[at]))
                    })
                    .into(),
            };
            for (alpha, spare) in constraints {
                let bound = c * member.weight;
                assert!((0.0..=bound).contains(&alpha), "α = {alpha}, bound {bound}");
                assert!(alpha == bound || spare >= -slack, "α = {alpha} with {spare} to spare");
                assert!(alpha == 0.0 || spare <= slack, "α = {alpha} with {spare} to spare");
            }
        }
    }
}

#[track_caller]
pub fn assert_close(got: f64, expected: f64, relative: f64) {
    assert!((got - expected).abs() <= relative * expected.abs(), "{got} is not {expected}");
}
