//! From a machine's value to a probability: Platt's scaling (Advances in Large Margin Classifiers, 1999).
//!
//! The sigmoid is fitted to values at rows that the machine was trained without. Two things are added
//! for small classes, where the plain fit may contradict its machine: the slope can't be negative, and
//! the boundary is drawn toward the machine's own.

use cordscan_core::{Dataset, Folds, OwnedFeatures};
use cordscan_svm::{Error, Member, Params, Problem, Solution};

const FOLDS: usize = 5;
/// With this many held-out rows on each side, no more folds are solved.
const ENOUGH_ROWS: usize = 300;
/// How sure a machine may be. Coupling needs each side to have some chance.
const LEAST_PROBABILITY: f64 = 1e-7;
/// The standard deviations of the normal priors on the slope, which is all but free, and on the intercept.
const PRIOR: [f64; 2] = [100.0, 0.5];
/// The slope of a machine whose held-out values say nothing.
const LEAST_SLOPE: f64 = 1e-3;

/// The probability of a machine's positive side: 1 / (1 + exp(−slope × value − intercept)).
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Sigmoid {
    /// LIBSVM's −A.
    pub slope: f64,
    /// LIBSVM's −B.
    pub intercept: f64,
}

impl Sigmoid {
    pub(crate) fn probability(self, value: f64) -> f64 {
        logistic(self.slope * value + self.intercept)
            .clamp(LEAST_PROBABILITY, 1.0 - LEAST_PROBABILITY)
    }
}

fn logistic(z: f64) -> f64 {
    1.0 / (1.0 + (-z).exp())
}

/// Each row's fold. If the data is too small for folds, all rows are in one.
pub(crate) fn folds_of(data: &Dataset<impl OwnedFeatures>, seed: u64) -> Vec<usize> {
    let (k, mut folds) = (FOLDS.min(data.rows_by_group().len()), vec![0; data.rows()]);
    if let Ok(splits) = (Folds { k, seed, ..Folds::default() }).split(data) {
        for (fold, split) in splits.iter().enumerate() {
            split.test.into_iter().for_each(|row| folds[row] = fold);
        }
    }
    folds
}

/// The sigmoid of the machine that solved `problem` as `whole`.
pub(crate) fn calibrate(
    params: &Params,
    problem: &Problem,
    whole: &Solution,
    folds: &[usize],
) -> Result<Sigmoid, Error> {
    let mut held_out: Vec<(Member, f64)> = Vec::new();
    for fold in (0..FOLDS).filter(|&fold| problem.members.iter().any(|it| folds[it.row] == fold)) {
        let is_out = |member: &Member| folds[member.row] == fold;
        let weigh = |member: &Member| Member {
            weight: if is_out(member) { 0.0 } else { member.weight },
            ..*member
        };
        let members = Vec::from_iter(problem.members.iter().map(weigh));
        let values = match params.solve(&Problem {
            members: &members,
            start: Some(&whole.coefficients),
            ..*problem
        }) {
            // A class that lies in one fold can't be held out.
            Err(Error::OneSided) => whole.values.clone(),
            solved => solved?.values,
        };
        held_out.extend(
            problem.members.iter().copied().zip(values).filter(|(member, _)| is_out(member)),
        );
        let positives = held_out.iter().filter(|(member, _)| member.positive).count();
        if positives.min(held_out.len() - positives) >= ENOUGH_ROWS {
            break;
        }
    }
    Ok(fit(&held_out))
}

/// The most probable sigmoid, by Newton's method. Rows count by their weights, as in training.
fn fit(rows: &[(Member, f64)]) -> Sigmoid {
    let unit = rows.iter().map(|row| row.0.weight).sum::<f64>() / rows.len() as f64;
    let count = |side| {
        rows.iter().filter(|row| row.0.positive == side).map(|row| row.0.weight / unit).sum::<f64>()
    };
    // Platt's targets stop short of 0 and 1, by Laplace's rule of succession.
    let targets = [1.0 / (count(false) + 2.0), 1.0 - 1.0 / (count(true) + 2.0)];
    let rows = rows.iter().map(|(member, value)| {
        (*value, targets[usize::from(member.positive)], member.weight / unit)
    });
    let precision = PRIOR.map(|deviation| deviation.powi(-2));

    // The cost, its gradient, and its second derivatives.
    let evaluate = |[slope, intercept]: [f64; 2]| {
        let mut gradient = [precision[0] * slope, precision[1] * intercept];
        let (mut cost, mut hessian) = (
            (gradient[0] * slope + gradient[1] * intercept) / 2.0,
            [precision[0], 0.0, precision[1]],
        );
        for (value, target, weight) in rows.clone() {
            let z = slope * value + intercept;
            let tail = (-z.abs()).exp();
            let p = if z > 0.0 { 1.0 } else { tail } / (1.0 + tail);
            cost += weight * (z.max(0.0) + tail.ln_1p() - target * z);
            let (error, spread) = (weight * (p - target), weight * p * (1.0 - p));
            gradient = [gradient[0] + error * value, gradient[1] + error];
            hessian = [
                hessian[0] + spread * value * value,
                hessian[1] + spread * value,
                hessian[2] + spread,
            ];
        }
        (cost, gradient, hessian)
    };
    let (mut at, mut here) = ([1.0, 0.0], evaluate([1.0, 0.0]));
    loop {
        let (cost, [g, h], [aa, ab, bb]) = here;
        let mut step = [ab * h - bb * g, ab * g - aa * h].map(|it| it / (aa * bb - ab * ab));
        if at[0] + step[0] < LEAST_SLOPE {
            step = [LEAST_SLOPE - at[0], -(h + ab * (LEAST_SLOPE - at[0])) / bb];
        }
        let promise = -(g * step[0] + h * step[1]);
        let shares = (0..20).map(|halvings| 0.5_f64.powi(halvings)).take_while(|_| promise > 1e-6);
        let mut tries = shares
            .map(|share| [0, 1].map(|k| at[k] + share * step[k]))
            .map(|to| (to, evaluate(to)));
        match tries.find(|(_, there)| there.0 < cost) {
            Some(better) => (at, here) = better,
            None => return Sigmoid { slope: at[0], intercept: at[1] },
        }
    }
}
