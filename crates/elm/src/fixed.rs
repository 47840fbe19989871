//! A network of a given size: the ELM of Huang, Zhu and Siew (Neurocomputing 70, 2006).

use faer::Mat;

use crate::design::Design;
use crate::hidden::Hidden;
use crate::solve::LeastSquares;
use crate::{Error, Outcome, Solver, Stop};

/// A hidden layer, and output weights in the design's units.
pub(crate) struct Fitted {
    pub hidden: Hidden,
    pub weights: Mat<f64>,
    pub outcome: Outcome,
}

pub(crate) fn fit_fixed(design: &Design, hidden: Hidden, solver: Solver) -> Result<Fitted, Error> {
    let hidden_rows = &|rows| design.hidden_rows(&hidden, rows);
    let problem =
        LeastSquares { nodes: hidden.len(), hidden_rows, targets: design.targets.as_ref() };
    let judges = if solver == Solver::LeaveOneOut { design.judges()? } else { None };
    let solved = match &judges {
        Some((judges, counts)) => {
            let hidden_rows = &|rows| judges.hidden_rows(&hidden, rows);
            problem.solve_judged_by(
                &LeastSquares { hidden_rows, targets: judges.targets.as_ref(), ..problem },
                counts,
            )?
        }
        None => problem.solve(solver)?,
    };
    let outcome = Outcome { stop: Stop::Solved, ridge: solved.ridge, trials: Vec::new() };
    Ok(Fitted { hidden, weights: solved.weights, outcome })
}
