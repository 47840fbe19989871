//! The dual problem's state, in `f64`.
//!
//! With β = yα, every [`Task`] is: maximise Σ yβ − ε Σ |β| − ½ βᵀKβ, with Σ β fixed and each β
//! between its bounds. The smooth part's gradient is g = y − Kβ. The term in ε adds a slope that
//! changes its sign at β = 0, so no step goes past 0. At the optimum, no β that may rise gains more
//! by that than another loses by falling.
//!
//! | task | y | ε | bounds | Σ β |
//! |---|---|---|---|---|
//! | C-SVC | ±1 | 0 | 0 and y × C × weight | 0 |
//! | ε-SVR | the target | the tube's half width | ±C × weight | 0 |
//! | one class | 0 | 0 | 0 and the weight | ν × all weights |
//!
//! So regression has one variable for each sample, where LIBSVM has two.

use std::hint::select_unpredictable;

use cordscan_core::OutOfRange;

use crate::{Error, Problem, Task};

/// One sample's part of the state.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Variable {
    pub beta: f64,
    pub low: f64,
    pub high: f64,
    pub y: f64,
    pub epsilon: f64,
    pub gradient: f64,
}

impl Variable {
    /// What its gain for a rise is above its gradient; −∞ if it can't rise.
    #[inline(always)]
    pub fn rise_offset(&self) -> f64 {
        let slope = select_unpredictable(self.beta < 0.0, self.epsilon, -self.epsilon);
        select_unpredictable(self.beta < self.high, slope, f64::NEG_INFINITY)
    }

    /// What its loss for a fall is above its gradient; ∞ if it can't fall.
    #[inline(always)]
    pub fn fall_offset(&self) -> f64 {
        let slope = select_unpredictable(self.beta > 0.0, -self.epsilon, self.epsilon);
        select_unpredictable(self.beta > self.low, slope, f64::INFINITY)
    }

    pub fn rising(&self) -> f64 {
        self.gradient + self.rise_offset()
    }

    pub fn falling(&self) -> f64 {
        self.gradient + self.fall_offset()
    }

    /// How high one step may take it.
    #[inline(always)]
    pub fn ceiling(&self) -> f64 {
        if self.beta < 0.0 { 0.0 } else { self.high }
    }

    /// How low one step may take it.
    #[inline(always)]
    pub fn floor(&self) -> f64 {
        if self.beta > 0.0 { 0.0 } else { self.low }
    }

    pub fn is_free(&self) -> bool {
        (self.beta < self.high) & (self.beta > self.low) & (self.beta != 0.0)
    }
}

/// A feasible start. The gradients are those of β = 0.
pub(crate) fn start(task: Task, problem: &Problem, c: f64) -> Result<Vec<Variable>, Error> {
    task.check(problem)?;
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
        let (y, epsilon, low, high) = match task {
            Task::Classification if member.positive => (1.0, 0.0, 0.0, bound),
            Task::Classification => (-1.0, 0.0, -bound, 0.0),
            Task::Regression { targets, epsilon } => (targets[index], epsilon, -bound, bound),
            Task::OneClass { .. } => (0.0, 0.0, 0.0, member.weight),
        };
        variables.push(Variable {
            beta: beta.clamp(low, high),
            low,
            high,
            y,
            epsilon,
            gradient: y,
        });
    }
    let (no_high, no_low) =
        (variables.iter().all(|v| v.high == 0.0), variables.iter().all(|v| v.low == 0.0));
    match task {
        Task::Classification if no_high || no_low => return Err(Error::OneSided),
        _ if no_high => return Err(Error::NoWeight),
        Task::OneClass { nu } => fill(&mut variables, nu),
        _ => balance(&mut variables, 0.0),
    }
    Ok(variables)
}

/// Brings Σ β to the share `nu` of the bounds.
fn fill(variables: &mut [Variable], nu: f64) {
    let total = nu * variables.iter().map(|v| v.high).sum::<f64>();
    let mut lack = total - variables.iter().map(|v| v.beta).sum::<f64>();
    if lack < 0.0 {
        return balance(variables, total);
    }
    for v in variables {
        let added = lack.min(v.high - v.beta);
        v.beta = if added < lack { v.high } else { (v.beta + added).min(v.high) };
        lack -= added;
    }
}

/// Restores Σ β = `total` by taking the excess from the heavier side, from free variables first, so that
/// as many as possible stay at their bounds.
fn balance(variables: &mut [Variable], total: f64) {
    let mut excess = variables.iter().map(|v| v.beta).sum::<f64>() - total;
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
    /// The largest gain of a variable that rises.
    pub top: f64,
    /// The least loss of a variable that falls.
    pub bottom: f64,
}

impl Gap {
    pub fn of(variables: &[Variable]) -> Self {
        let (mut top, mut bottom) = (f64::NEG_INFINITY, f64::INFINITY);
        for v in variables {
            let (rising, falling) = (v.rising(), v.falling());
            top = if rising > top { rising } else { top };
            bottom = if falling < bottom { falling } else { bottom };
        }
        Self { top, bottom }
    }

    pub fn width(self) -> f64 {
        (self.top - self.bottom).max(0.0)
    }

    pub fn middle(self) -> f64 {
        // At ν = 1 no variable may rise.
        if self.top.is_finite() { self.top.midpoint(self.bottom) } else { self.bottom }
    }

    /// Whether a variable is part of any violating pair. Shrinking sets the others aside.
    pub fn involves(self, v: &Variable) -> bool {
        (v.rising() >= self.bottom) | (v.falling() <= self.top)
    }
}

/// Takes what rounding has left in Σ β out of the free variables. After a start far larger than the
/// solution, that is more than the solution's own rounding.
pub(crate) fn clear_sum(variables: &mut [Variable]) {
    let mut excess: f64 = variables.iter().map(|v| v.beta).sum();
    for v in variables.iter_mut().filter(|v| v.is_free()) {
        let cleared = (v.beta - excess).clamp(v.floor(), v.ceiling());
        excess -= v.beta - cleared;
        v.beta = cleared;
    }
}

/// Puts the free variables on their bounds, if only rounding keeps them all off. The bias is then
/// not unique, and a start mustn't pin it to one end of its range.
pub(crate) fn settle(variables: &mut [Variable]) {
    let rounding = 1e-13 * variables.iter().map(|v| v.beta.abs()).sum::<f64>();
    let bound = |v: &Variable| {
        let far = if v.beta > 0.0 { v.high } else { v.low };
        if (far - v.beta).abs() < v.beta.abs() { far } else { 0.0 }
    };
    if variables.iter().all(|v| (v.beta - bound(v)).abs() <= rounding) {
        variables.iter_mut().for_each(|v| v.beta = bound(v));
    }
}

/// The mean slope of the free variables, which all lie on the margin.
pub(crate) fn bias(variables: &[Variable]) -> f64 {
    let free = |v: &Variable| select_unpredictable(v.is_free(), (v.rising(), 1), (0.0, 0));
    match variables.iter().map(free).fold((0.0, 0_u32), |a, b| (a.0 + b.0, a.1 + b.1)) {
        (_, 0) => Gap::of(variables).middle(),
        (sum, count) => sum / f64::from(count),
    }
}

/// ½ βᵀKβ + ε Σ |β| − Σ yβ
pub(crate) fn objective(variables: &[Variable]) -> f64 {
    variables.iter().map(|v| v.epsilon * v.beta.abs() - 0.5 * v.beta * (v.y + v.gradient)).sum()
}
