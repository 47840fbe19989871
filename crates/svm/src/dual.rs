//! The dual problem's state, in `f64`.
//!
//! With β = yα, C-SVC is: maximise Σ yβ − ½ βᵀKβ, subject to Σ β = 0 and each β between 0 and
//! y × C × weight. The gradient is g = y − Kβ. At the optimum, no β that may rise has a larger g
//! than one that may fall. In these terms the labels appear in the bounds alone.

use std::hint::select_unpredictable;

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

    pub fn is_free(&self) -> bool {
        self.may_rise() & self.may_fall()
    }
}

/// A feasible start. The gradients are those of β = 0.
pub(crate) fn start(problem: &Problem, c: f64) -> Result<Vec<Variable>, Error> {
    if let Some(start) = problem.start {
        cordscan_core::Error::check_length("start values", problem.members.len(), start.len())?;
    }
    let mut variables = Vec::with_capacity(problem.members.len());
    for (index, member) in problem.members.iter().enumerate() {
        let (bound, beta) = (c * member.weight, problem.start.map_or(0.0, |start| start[index]));
        if !(member.weight >= 0.0 && bound <= 1e100 && beta.is_finite()) {
            OutOfRange::check_not_negative("weight", member.weight)?;
            OutOfRange::check("c × weight", bound, bound <= 1e100, "at most 1e100")?;
            OutOfRange::check("start", beta, true, "finite")?;
        }
        let (y, low, high) = if member.positive { (1.0, 0.0, bound) } else { (-1.0, -bound, 0.0) };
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
        for v in variables.iter_mut().filter(|v| v.is_free() == free) {
            if excess == 0.0 {
                return;
            }
            let taken = excess.clamp(v.beta.min(0.0), v.beta.max(0.0));
            v.beta -= taken;
            excess -= taken;
        }
    }
}

/// The places of the wanted variables.
pub(crate) fn those(variables: &[Variable], wanted: impl Fn(&Variable) -> bool) -> Vec<usize> {
    // Without a branch, which would be mispredicted.
    let (mut places, mut count) = (vec![0; variables.len()], 0);
    for (i, variable) in variables.iter().enumerate() {
        places[count] = i;
        count += usize::from(wanted(variable));
    }
    places.truncate(count);
    places
}

/// Each of `places` whose β is another in `solved`, and by how much.
pub(crate) fn moves(
    variables: &[Variable],
    places: &[usize],
    solved: &[Variable],
) -> Vec<(usize, f64)> {
    let mut moves: Vec<_> =
        places.iter().zip(solved).map(|(&i, new)| (i, new.beta - variables[i].beta)).collect();
    moves.retain(|&(_, change)| change != 0.0);
    moves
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
        let (mut top, mut bottom) = (f64::NEG_INFINITY, f64::INFINITY);
        for v in variables {
            let rising = select_unpredictable(v.may_rise(), v.gradient, f64::NEG_INFINITY);
            let falling = select_unpredictable(v.may_fall(), v.gradient, f64::INFINITY);
            top = if rising > top { rising } else { top };
            bottom = if falling < bottom { falling } else { bottom };
        }
        Self { top, bottom }
    }

    pub fn width(self) -> f64 {
        (self.top - self.bottom).max(0.0)
    }

    pub fn middle(self) -> f64 {
        self.top.midpoint(self.bottom)
    }

    /// Whether a variable is part of any violating pair. Shrinking sets the others aside.
    pub fn involves(self, v: &Variable) -> bool {
        (v.may_rise() & (v.gradient >= self.bottom)) | (v.may_fall() & (v.gradient <= self.top))
    }
}

/// Puts the free variables on their bounds, if only rounding keeps them all off. The bias is then
/// not unique, and a start mustn't pin it to one end of its range.
pub(crate) fn settle(variables: &mut [Variable]) {
    let rounding = 1e-13 * variables.iter().map(|v| v.beta.abs()).sum::<f64>();
    let bound = |v: &Variable| if v.high - v.beta < v.beta - v.low { v.high } else { v.low };
    if variables.iter().all(|v| (v.beta - bound(v)).abs() <= rounding) {
        variables.iter_mut().for_each(|v| v.beta = bound(v));
    }
}

/// The mean gradient of the free variables, which all lie on the margin.
pub(crate) fn bias(variables: &[Variable]) -> f64 {
    let free = |v: &Variable| select_unpredictable(v.is_free(), (v.gradient, 1), (0.0, 0));
    match variables.iter().map(free).fold((0.0, 0_u32), |a, b| (a.0 + b.0, a.1 + b.1)) {
        (_, 0) => Gap::of(variables).middle(),
        (sum, count) => sum / f64::from(count),
    }
}

/// ½ βᵀKβ − Σ yβ
pub(crate) fn objective(variables: &[Variable]) -> f64 {
    -0.5 * variables.iter().map(|v| v.beta * (v.y + v.gradient)).sum::<f64>()
}
