//! Sets up a solve, chooses its float type, and decides when it is done.
//!
//! SMO's own gradient gathers rounding errors and covers only some samples. So after each round of
//! the [`Descent`] the gradient of every sample is brought up to date in `f64`, and only that
//! gradient decides convergence.

use cordscan_core::OutOfRange;
use fearless_simd::Level;

use crate::descent::Descent;
use crate::dual::{self, Gap, Variable};
use crate::gram::GramPart;
use crate::lanes::Real;
use crate::points::{Frame, Points};
use crate::rows::{Rows, Source};
use crate::smo::Limits;
use crate::{Error, Gram, Kernel, Matrix, Outcome, Params, Problem, Samples, Solution, Stop};

/// The most members of one problem.
const MAX_MEMBERS: usize = 100_000_000;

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
        self.solve_at(Level::new(), problem)
    }

    fn solve_at(&self, level: Level, problem: &Problem) -> Result<Solution, Error> {
        self.check()?;
        OutOfRange::check_count("members", problem.members.len(), 0, MAX_MEMBERS)?;
        let variables = dual::start(problem, self.c)?;
        let matrix = KernelMatrix::new(self.kernel, problem)?;
        let mut solver = Solver { params: self, matrix: &matrix, level, variables, iterations: 0 };

        let mut stop = Stop::Rounding;
        if (1.0 / f32::RANGE..=f32::RANGE).contains(&matrix.magnitude) {
            stop = solver.run::<f32>(true);
        }
        if stop == Stop::Rounding {
            stop = solver.run::<f64>(false);
        }

        let Solver { mut variables, iterations, .. } = solver;
        dual::settle(&mut variables);
        let (objective, violation) = (dual::objective(&variables), Gap::of(&variables).width());
        let bias = dual::bias(&variables);
        if !(objective + violation + bias).is_finite() {
            return Err(Error::KernelOverflow);
        }
        Ok(Solution {
            kernel: matrix.kernel,
            coefficients: variables.iter().map(|v| v.beta).collect(),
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
    Features(&'a Matrix, Frame),
    Gram(&'a Gram),
}

impl<'a> KernelMatrix<'a> {
    fn new(kernel: Kernel, problem: &Problem<'a>) -> Result<Self, Error> {
        let rows: Vec<usize> = problem.members.iter().map(|member| member.row).collect();
        let (kernel, reach, origin) = match problem.samples {
            Samples::Features(matrix) => {
                cordscan_core::Error::check_indices("row", &rows, matrix.rows())?;
                let kernel = kernel.resolve(matrix);
                kernel.check()?;
                let frame =
                    Frame::new(kernel, matrix.columns(), rows.iter().map(|&r| matrix.row(r)));
                (kernel, frame.reach, Origin::Features(matrix, frame))
            }
            Samples::Precomputed(gram) => {
                cordscan_core::Error::check_indices("row", &rows, gram.rows())?;
                (kernel, gram.reach(kernel)?, Origin::Gram(gram))
            }
        };
        let magnitude = kernel.magnitude(reach);
        if magnitude > f64::RANGE {
            return Err(Error::KernelOverflow);
        }
        Ok(Self { kernel, rows, origin, magnitude })
    }

    fn rows<T: Real>(&self, level: Level, cache_bytes: usize) -> Rows<'a, T> {
        let source = match &self.origin {
            Origin::Features(matrix, frame) => {
                Source::Points(Points::new(frame, self.rows.iter().map(|&row| matrix.row(row))))
            }
            Origin::Gram(gram) => Source::Gram(GramPart::new(gram, self.rows.clone())),
        };
        Rows::new(level, self.kernel, source, self.rows.len(), cache_bytes)
    }
}

/// The error to expect in Σ βK when K is computed in `T`. The terms' errors add in quadrature.
pub(crate) fn rounding_error<T: Real>(magnitude: f64, betas: impl Iterator<Item = f64>) -> f64 {
    T::ROUNDING * magnitude * betas.map(|beta| beta * beta).sum::<f64>().sqrt()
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
            Descent::new(rows, &self.variables, self.params.shrinking, self.iterations);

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
    use crate::Member;
    use crate::lanes::test_levels;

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
        for kernel in [Kernel::Linear, polynomial, Kernel::Auto, sigmoid] {
            // The first is solved in f32, and the second in f64.
            for tolerance in [1e-3, 1e-9] {
                let params = Params { kernel, tolerance, ..Params::default() };
                let outcomes =
                    test_levels().map(|at| params.solve_at(at, &problem).unwrap().outcome);
                for outcome in outcomes {
                    assert_eq!(outcome.stop, Stop::Converged);
                    let ratio = outcome.objective / outcomes[0].objective;
                    assert!((ratio - 1.0).abs() < tolerance / 100.0, "{kernel:?}: {outcomes:?}");
                }
            }
        }
    }
}
