//! Sets up a solve, chooses its float type, and decides when it is done.
//!
//! SMO's own gradient gathers rounding errors and covers only some samples. So after each round of
//! the [`Descent`] the gradient of every sample is brought up to date in `f64`, and only that
//! gradient decides convergence.

use cordscan_core::{Features, OutOfRange};
use fearless_simd::Level;

use crate::descent::Descent;
use crate::dual::{self, Gap, Variable};
use crate::frame::Frame;
use crate::gram::GramPart;
use crate::lanes::Real;
use crate::points::Engine;
use crate::rows::Rows;
use crate::smo::Limits;
use crate::source::Source;
use crate::{Error, Gram, Kernel, Outcome, Params, Problem, Samples, Solution, Stop, Task};

/// The most members of one problem.
const MAX_MEMBERS: usize = 100_000_000;
/// The iterations for each sample from which SMO counts as crawling. Most problems need one or two.
const PATIENCE: u64 = 5;

impl Params {
    /// Solves one two-class problem.
    ///
    /// ```
    /// use cordscan_svm::{Gram, Kernel, Matrix, Member, Params, Problem, Samples};
    ///
    /// let rows = Matrix::from_rows([[0.0], [1.0], [2.0], [3.0]])?;
    /// let members = [0, 1, 2, 3].map(|row| Member { row, positive: row >= 2, weight: 1.0 });
    /// let params = Params { kernel: Kernel::Rbf { gamma: 0.5 }, ..Params::default() };
    /// let gram = Gram::new(params.kernel, &rows)?;
    /// let problem = Problem { samples: Samples::Precomputed(&gram), members: &members, start: None };
    ///
    /// let soft = params.solve(&problem)?;
    /// let warm = Problem { start: Some(&soft.coefficients), ..problem };
    /// let hard = Params { c: 100.0, ..params }.solve(&warm)?;
    /// assert!(hard.outcome.objective < soft.outcome.objective);
    /// # Ok::<(), cordscan_svm::Error>(())
    /// ```
    pub fn solve(&self, problem: &Problem) -> Result<Solution, Error> {
        self.solve_task(Task::Classification, problem)
    }

    /// Solves one problem of any kind.
    pub fn solve_task(&self, task: Task, problem: &Problem) -> Result<Solution, Error> {
        self.solve_at(Level::new(), task, problem)
    }

    fn solve_at(&self, level: Level, task: Task, problem: &Problem) -> Result<Solution, Error> {
        self.check()?;
        OutOfRange::check_count("members", problem.members.len(), 0, MAX_MEMBERS)?;
        let variables = dual::start(task, problem, self.c)?;
        let matrix = KernelMatrix::new(self.kernel, problem)?;
        let mut solver = Solver { params: self, matrix: &matrix, level, variables, iterations: 0 };

        let mut stop = Stop::Rounding;
        if !self.double_precision && (1.0 / f32::RANGE..=f32::RANGE).contains(&matrix.magnitude) {
            stop = solver.run::<f32>(true);
        }
        if stop == Stop::Rounding {
            stop = solver.run::<f64>(false);
        }

        let Solver { mut variables, iterations, .. } = solver;
        if !matches!(task, Task::OneClass { .. }) {
            dual::clear_sum(&mut variables);
        }
        dual::settle(&mut variables);
        let constant = match task {
            Task::OneClass { .. } => {
                matrix.kernel.constant() * variables.iter().map(|v| v.beta).sum::<f64>()
            }
            _ => 0.0,
        };
        variables.iter_mut().for_each(|v| v.gradient -= constant);
        let (objective, violation) = (dual::objective(&variables), Gap::of(&variables).width());
        let bias = dual::bias(&variables);
        if !(objective + violation + bias).is_finite() {
            return Err(Error::KernelOverflow);
        }
        Ok(Solution {
            kernel: matrix.kernel,
            coefficients: variables.iter().map(|v| v.beta).collect(),
            values: variables.iter().map(|v| v.y - v.gradient + bias).collect(),
            bias,
            outcome: Outcome { stop, iterations, objective, violation },
        })
    }
}

/// What a problem's kernel matrix is made from, before the float type is chosen.
struct KernelMatrix<'a> {
    kernel: Kernel,
    rows: Vec<usize>,
    origin: Origin<'a>,
    /// See [`Kernel::magnitude`].
    magnitude: f64,
}

enum Origin<'a> {
    Features(&'a dyn Features, Frame),
    Gram(&'a Gram<'a>),
}

impl<'a> KernelMatrix<'a> {
    fn new(kernel: Kernel, problem: &Problem<'a>) -> Result<Self, Error> {
        let rows: Vec<usize> = problem.members.iter().map(|member| member.row).collect();
        let (kernel, magnitude, origin) = match problem.samples {
            Samples::Features(matrix) => {
                cordscan_core::Error::check_indices("row", &rows, matrix.rows())?;
                let kernel = kernel.resolve(matrix);
                kernel.check()?;
                let frame = Frame::new(kernel, matrix, &rows);
                frame.check_size(matrix, rows.len())?;
                (kernel, frame.magnitude(), Origin::Features(matrix, frame))
            }
            Samples::Precomputed(gram) => {
                cordscan_core::Error::check_indices("row", &rows, gram.rows())?;
                (kernel, kernel.magnitude(gram.reach(kernel)?), Origin::Gram(gram))
            }
        };
        if magnitude > f64::RANGE {
            return Err(Error::KernelOverflow);
        }
        Ok(Self { kernel, rows, origin, magnitude })
    }

    fn rows<T: Real>(&self, level: Level, cache_bytes: usize) -> Rows<'_, T> {
        let source = match &self.origin {
            Origin::Features(matrix, frame) => Source::new(frame, *matrix, &self.rows),
            Origin::Gram(gram) => Source::Gram(GramPart::new(gram, self.rows.clone())),
        };
        Rows::new(Engine { level, kernel: self.kernel }, source, self.rows.len(), cache_bytes)
    }
}

/// The error to expect in Σ βK when K is computed in `T`. The terms' own errors add in quadrature. That
/// of the sample which they share adds up, unless the coefficients sum to 0.
pub(crate) fn rounding_error<T: Real>(magnitude: f64, betas: impl Iterator<Item = f64>) -> f64 {
    let (sum, squares) =
        betas.fold((0.0, 0.0), |(sum, squares), beta| (sum + beta, squares + beta * beta));
    T::ROUNDING * magnitude * f64::sqrt(squares + sum * sum)
}

struct Solver<'a> {
    params: &'a Params,
    matrix: &'a KernelMatrix<'a>,
    level: Level,
    variables: Vec<Variable>,
    iterations: u64,
}

impl Solver<'_> {
    /// Solves in `T`, from the present β. If it can `hand_over` to a finer type, it gives up as
    /// soon as its rounding matters.
    fn run<T: Real>(&mut self, hand_over: bool) -> Stop {
        let mut rows = self.matrix.rows::<T>(self.level, self.params.cache_bytes);
        let moved = dual::those(&self.variables, |v| v.beta != 0.0).into_iter();
        let drops = rows.combine(&moved.map(|i| (i, self.variables[i].beta)).collect::<Vec<_>>());
        self.variables.iter_mut().zip(drops).for_each(|(v, drop)| v.gradient = v.y - drop);
        let mut descent =
            Descent::new(&mut rows, &self.variables, self.params.shrinking, self.iterations);

        let (tolerance, magnitude) = (self.params.tolerance, self.matrix.magnitude);
        let cap = self.params.iteration_cap(self.variables.len());
        let mut stalled = false;
        loop {
            let gap = Gap::of(&self.variables);
            let blur = rounding_error::<T>(magnitude, self.variables.iter().map(|v| v.beta));
            let attainable = tolerance.max(blur);
            let settled = gap.width() <= attainable;
            if blur > tolerance && (hand_over || settled) {
                return Stop::Rounding;
            } else if settled {
                return Stop::Converged;
            } else if self.iterations == cap {
                return Stop::IterationCap;
            } else if stalled {
                return Stop::Rounding;
            }
            let limits = Limits {
                tolerance: attainable,
                iterations: cap - self.iterations,
                patience: PATIENCE * self.variables.len() as u64,
                least_curvature: 1e-12 * magnitude.clamp(1.0 / f64::RANGE, 1.0),
            };
            let progress = descent.round(&mut self.variables, gap, limits);
            self.iterations += progress.iterations;
            stalled = progress.stalled();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lanes::test_levels;
    use crate::{Matrix, Member};

    #[test]
    fn every_instruction_set_finds_the_same_optimum() {
        let values = (0..600).map(|k| f64::from(k * k % 101) / 50.0 - 1.0);
        let matrix = Matrix::new(3, values.collect()).unwrap();
        let member = |(row, x): (usize, &[f64])| Member {
            row,
            positive: (x[0] * x[1] > 0.0) != (row % 9 == 0),
            weight: 1.0,
        };
        let members: Vec<Member> = matrix.iter().enumerate().map(member).collect();
        let problem =
            Problem { samples: Samples::Features(&matrix), members: &members, start: None };
        let polynomial = Kernel::Polynomial { degree: 3, gamma: 0.5, coef0: 1.0 };
        let sigmoid = Kernel::Sigmoid { gamma: 0.01, coef0: -0.5 };
        for kernel in
            [Kernel::Linear, polynomial, Kernel::Auto, sigmoid, Kernel::Wavelet { gamma: 0.3 }]
        {
            // The first is solved in f32, and the second in f64.
            for tolerance in [1e-3, 1e-9] {
                let params = Params { kernel, tolerance, ..Params::default() };
                let outcomes = test_levels()
                    .map(|at| params.solve_at(at, Task::Classification, &problem).unwrap().outcome);
                for outcome in outcomes {
                    assert_eq!(outcome.stop, Stop::Converged);
                    let ratio = outcome.objective / outcomes[0].objective;
                    assert!((ratio - 1.0).abs() < tolerance / 100.0, "{kernel:?}: {outcomes:?}");
                }
            }
        }
    }
}
