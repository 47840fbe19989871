//! Regression and novelty detection: machines without classes.

use cordscan_core::Features;

use crate::{DecisionFunctions, Error, Member, Outcome, Params, Problem, Samples, Task};

/// The settings of ε-support vector regression.
///
/// ```
/// use cordscan_svm::{Matrix, Svr};
///
/// let xs = Matrix::new(1, (0..100).map(|step| f64::from(step) / 20.0).collect())?;
/// let targets: Vec<f64> = xs.values().iter().map(|x| x.sin()).collect();
/// let machine = Svr::default().fit(&xs, &targets)?;
/// assert!((machine.predict(&[2.0])? - 2_f64.sin()).abs() < 0.15);
/// # Ok::<(), cordscan_svm::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Svr {
    /// The solver's settings. C and the tolerance are in the targets' unit.
    pub svm: Params,
    /// Errors up to this size cost nothing. Default: 0.1.
    pub epsilon: f64,
}

/// The settings of a one-class SVM, whose value is below 0 for a sample unlike those of training.
///
/// ```
/// use cordscan_svm::{Matrix, OneClass};
///
/// let sound = Matrix::new(2, (0..200).map(|k| f64::from(k * k).sin()).collect())?;
/// let machine = OneClass { nu: 0.05, ..OneClass::default() }.fit(&sound)?;
/// assert!(machine.predict(&[4.0, 0.0])? < 0.0);
/// # Ok::<(), cordscan_svm::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct OneClass {
    /// The solver's settings. C has no part in it.
    pub svm: Params,
    /// The most training rows that may fall outside, as a share above 0 and at most 1. Default: 0.5.
    pub nu: f64,
}

/// A trained function of a sample: a predicted quantity, or how typical it is.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Machine {
    function: DecisionFunctions,
    outcome: Outcome,
}

impl Default for Svr {
    fn default() -> Self {
        Self { svm: Params::default(), epsilon: 0.1 }
    }
}

impl Default for OneClass {
    fn default() -> Self {
        Self { svm: Params::default(), nu: 0.5 }
    }
}

impl Svr {
    /// Trains on dense or sparse rows, with a target for each.
    pub fn fit(&self, rows: &(impl Features + ?Sized), targets: &[f64]) -> Result<Machine, Error> {
        Machine::fit(&self.svm, Task::Regression { targets, epsilon: self.epsilon }, &rows)
    }
}

impl OneClass {
    /// Trains on dense or sparse rows.
    pub fn fit(&self, rows: &(impl Features + ?Sized)) -> Result<Machine, Error> {
        Machine::fit(&self.svm, Task::OneClass { nu: self.nu }, &rows)
    }
}

impl Machine {
    fn fit(params: &Params, task: Task, rows: &dyn Features) -> Result<Self, Error> {
        let members = Member::all(rows.rows());
        let problem = Problem { samples: Samples::Features(rows), members: &members, start: None };
        let solution = params.solve_task(task, &problem)?;
        let function = DecisionFunctions::new(rows, [(&members[..], &solution)], params.tolerance)?;
        Ok(Self { function, outcome: solution.outcome })
    }

    /// How training went, and whether it converged.
    pub fn outcome(&self) -> Outcome {
        self.outcome
    }

    /// The kernel, support vectors, coefficients and bias.
    pub fn function(&self) -> &DecisionFunctions {
        &self.function
    }

    /// Its value at one sample.
    pub fn predict(&self, sample: &[f64]) -> Result<f64, cordscan_core::Error> {
        Ok(self.predict_batch(&crate::Matrix::borrowing(sample.len(), sample)?)?[0])
    }

    /// Its value at each row. Runs on rayon's threads.
    pub fn predict_batch(
        &self,
        samples: &(impl Features + ?Sized),
    ) -> Result<Vec<f64>, cordscan_core::Error> {
        self.function.values(samples)
    }
}
