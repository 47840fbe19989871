//! The dual problem's state, in `f64`.
//!
//! With β = yα, C-SVC is: maximise Σ yβ − ½ βᵀKβ, subject to Σ β = 0 and each β between 0 and
//! y × C × weight. The gradient is g = y − Kβ. At the optimum, no β that may rise has a larger g
//! than one that may fall. In these terms the labels appear in the bounds alone.

use cordscan_core::OutOfRange;

use crate::{Error, Problem};

/// One sample's part of the state.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Variable {
    pub beta: f64,
    pub low: f64,
    pub high: f64,
    pub y: f64,
    pub gradient: f64,
}

impl Variable {
    pub fn may_rise(&self) -> bool {
        self.beta < self.high
    }

    pub fn may_fall(&self) -> bool {
        self.beta > self.low
    }
}

/// A feasible start. The gradients are those of β = 0.
pub(crate) fn start(problem: &Problem, c: f64) -> Result<Vec<Variable>, Error> {
    if let Some(start) = problem.start {
        cordscan_core::Error::check_length("start values", problem.members.len(), start.len())?;
    }
    let mut variables = Vec::with_capacity(problem.members.len());
    for (index, member) in problem.members.iter().enumerate() {
        OutOfRange::check_not_negative("weight", member.weight)?;
        let bound = c * member.weight;
        OutOfRange::check("c × weight", bound, bound <= 1e100, "at most 1e100")?;
        let (y, low, high) = if member.positive { (1.0, 0.0, bound) } else { (-1.0, -bound, 0.0) };
        let beta = problem.start.map_or(0.0, |start| start[index]);
        OutOfRange::check("start", beta, true, "finite")?;
        variables.push(Variable { beta: beta.clamp(low, high), low, high, y, gradient: y });
    }
    if variables.iter().all(|v| v.high == 0.0) || variables.iter().all(|v| v.low == 0.0) {
        return Err(Error::OneSided);
    }
    balance(&mut variables);
    Ok(variables)
}

/// Restores Σ β = 0 by taking the excess from the heavier side, from free variables first, so that
/// as many as possible stay at their bounds.
fn balance(variables: &mut [Variable]) {
    let mut excess: f64 = variables.iter().map(|v| v.beta).sum();
    for free in [true, false] {
        for v in variables.iter_mut().filter(|v| (v.may_rise() && v.may_fall()) == free) {
            let taken = excess.clamp(v.beta.min(0.0), v.beta.max(0.0));
            v.beta -= taken;
            excess -= taken;
        }
    }
}

/// The gradients between which the KKT conditions are violated.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Gap {
    /// The largest gradient of a variable that may rise.
    pub top: f64,
    /// The least gradient of a variable that may fall.
    pub bottom: f64,
}

impl Gap {
    pub fn of(variables: &[Variable]) -> Self {
        let rising = variables.iter().filter(|v| v.may_rise()).map(|v| v.gradient);
        let falling = variables.iter().filter(|v| v.may_fall()).map(|v| v.gradient);
        Self {
            top: rising.fold(f64::NEG_INFINITY, f64::max),
            bottom: falling.fold(f64::INFINITY, f64::min),
        }
    }

    pub fn width(self) -> f64 {
        (self.top - self.bottom).max(0.0)
    }

    pub fn middle(self) -> f64 {
        self.top.midpoint(self.bottom)
    }

    /// Whether a variable is part of any violating pair. Shrinking sets the others aside.
    pub fn involves(self, v: &Variable) -> bool {
        (v.may_rise() && v.gradient >= self.bottom) || (v.may_fall() && v.gradient <= self.top)
    }
}

/// The mean gradient of the free variables, which all lie on the margin.
pub(crate) fn bias(variables: &[Variable]) -> f64 {
    let free = variables.iter().filter(|v| v.may_rise() && v.may_fall()).map(|v| v.gradient);
    match free.clone().count() {
        0 => Gap::of(variables).middle(),
        count => free.sum::<f64>() / count as f64,
    }
}

/// ½ βᵀKβ − Σ yβ
pub(crate) fn objective(variables: &[Variable]) -> f64 {
    -0.5 * variables.iter().map(|v| v.beta * (v.y + v.gradient)).sum::<f64>()
}
