//! Trains as LIBSVM does: on rows as they are, or on a precomputed matrix, with a weight for each.

use cordscan_core::{Dataset, Error as DataError, Matrix, OutOfRange};
use cordscan_svm::{Member, Outcome, Params, Problem, Samples, Solution, Task};

use super::layout::{Function, Layout};
use crate::probability::{calibrate, folds_of};
use crate::scheme::pairs;
use crate::{Error, Sigmoid, machines, svm};

/// Samples that are neither scaled nor copied.
///
/// ```
/// use cordscan_multiclass::svm::{Params, Samples};
/// use cordscan_multiclass::{Kernel, Matrix, Weighted};
///
/// let rows = Matrix::borrowing(1, &[0.0, 1.0, 3.0, 4.0])?;
/// let weighted = Weighted { samples: Samples::Features(&rows), weights: &[1.0, 1.0, 0.0, 1.0] };
/// let params = Params { kernel: Kernel::Linear, ..Params::default() };
/// assert_eq!(weighted.classify(&params, &[0, 0, 1, 1], None)?.support, [1, 3]);
/// # Ok::<(), cordscan_multiclass::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Weighted<'a> {
    /// The rows, or their matrix.
    pub samples: Samples<'a>,
    /// What multiplies each one's C. With 0, it takes no part.
    pub weights: &'a [f64],
}

/// Machines that name their support vectors by their rows.
#[derive(Clone, Debug, PartialEq)]
pub struct Solved {
    /// Those rows, in the layout's order.
    pub support: Vec<usize>,
    /// The coefficients and biases.
    pub layout: Layout,
    /// One for each machine; `None` for a pair of which one class has no weight.
    pub outcomes: Vec<Option<Outcome>>,
    /// One for each machine, if probabilities were asked for.
    pub sigmoids: Vec<Sigmoid>,
}

/// How far a class without weight lies on the wrong side, where the margins are 1.
const OUTVOTED: f64 = 1.0;
/// It then has next to no probability.
const CERTAIN: Sigmoid = Sigmoid { slope: 100.0, intercept: 0.0 };

impl Weighted<'_> {
    /// One against one, for classes that are numbered from 0. A class without weight loses each vote. Given a
    /// seed for the folds, it learns `probabilities` too.
    pub fn classify(
        &self,
        params: &Params,
        labels: &[usize],
        probabilities: Option<u64>,
    ) -> Result<Solved, Error> {
        DataError::check_length("labels", self.weights.len(), labels.len())?;
        let classes = labels.iter().max().map_or(0, |last| last.saturating_add(1));
        DataError::check_classes(classes)?;
        let mut by_class = vec![Vec::new(); classes];
        self.members()?.into_iter().for_each(|it| by_class[labels[it.row]].push(it));
        if by_class.iter().filter(|members| !members.is_empty()).count() < 2 {
            return Err(svm::Error::OneSided.into());
        }
        let negative = |member: &Member| Member { positive: false, ..*member };
        let pair = |(a, b): (usize, usize)| {
            by_class[a].iter().copied().chain(by_class[b].iter().map(negative)).collect()
        };
        let machines: Vec<Vec<Member>> = pairs(classes).map(pair).collect();

        let deal = |seed| {
            Ok::<_, DataError>(folds_of(
                &Dataset::from_matrix(Matrix::new(1, vec![0.0; labels.len()])?, labels)?,
                seed,
            ))
        };
        let folds = probabilities.map(deal).transpose()?;
        let solved = machines::each(&machines, self.samples, params, |params, _, problem| {
            let solution = match params.solve(&problem) {
                Err(svm::Error::OneSided) => {
                    let positive = problem.members.first().is_some_and(|it| it.positive);
                    let bias = if positive { OUTVOTED } else { -OUTVOTED };
                    return Ok(((bias, Vec::new()), None, folds.as_ref().map(|_| CERTAIN)));
                }
                solved => solved?,
            };
            let sigmoid = folds.as_ref().map(|folds| calibrate(params, &problem, &solution, folds));
            Ok((function(problem.members, &solution), Some(solution.outcome), sigmoid.transpose()?))
        })?;
        let (functions, outcomes, sigmoids): (Vec<_>, _, Vec<_>) = solved.into_iter().collect();
        let (layout, support) = Layout::of(&functions, classes, true);
        Ok(Solved { support, layout, outcomes, sigmoids: sigmoids.into_iter().flatten().collect() })
    }

    /// ε-SVR, with a target for each row.
    pub fn regress(&self, params: &Params, targets: &[f64], epsilon: f64) -> Result<Solved, Error> {
        DataError::check_length("targets", self.weights.len(), targets.len())?;
        let members = self.members()?;
        let targets = &Vec::from_iter(members.iter().map(|member| targets[member.row]));
        self.solve(params, Task::Regression { targets, epsilon }, &members)
    }

    /// A one-class machine.
    pub fn enclose(&self, params: &Params, nu: f64) -> Result<Solved, Error> {
        self.solve(params, Task::OneClass { nu }, &self.members()?)
    }

    fn solve(&self, params: &Params, task: Task, members: &[Member]) -> Result<Solved, Error> {
        let solution =
            params.solve_task(task, &Problem { samples: self.samples, members, start: None })?;
        let (layout, support) = Layout::of(&[function(members, &solution)], 2, false);
        Ok(Solved { support, layout, outcomes: vec![Some(solution.outcome)], sigmoids: Vec::new() })
    }

    fn members(&self) -> Result<Vec<Member>, Error> {
        self.weights.iter().try_for_each(|&it| OutOfRange::check_not_negative("weight", it))?;
        let weighed = self.weights.iter().enumerate().filter(|(_, weight)| **weight > 0.0);
        Ok(weighed.map(|(row, &weight)| Member { row, positive: true, weight }).collect())
    }
}

fn function(members: &[Member], solution: &Solution) -> Function {
    let terms = members.iter().zip(&solution.coefficients).map(|(it, &beta)| (it.row, beta));
    (solution.bias, terms.filter(|term| term.1 != 0.0).collect())
}
