//! The least-squares problem that training solves.

use std::collections::HashMap;
use std::ops::Range;

use cordscan_core::{Features, Matrix, argmax};
use faer::{Mat, MatRef};

use crate::hidden::Hidden;
use crate::{Error, Measure};

/// Below this, 1 − leverage is rounding noise: the row decides its own fit, and can't be left out.
const LEAST_FREEDOM: f64 = 1e-9;

/// The rows whose leave-one-out errors tell values of λ apart as well as all would.
const JUDGES: usize = 3072;

/// Distinct, weighted rows and their targets.
///
/// Each row of H and T is multiplied by the root of its weight, so plain least squares applies.
pub(crate) struct Design {
    pub inputs: Matrix,
    /// (target − offset) / unit × root weight; for merged rows, the mean target.
    pub targets: Mat<f64>,
    pub offsets: Vec<f64>,
    /// Each output's spread, so that none outweighs the others in choosing λ.
    pub units: Vec<f64>,
    pub classifies: bool,
    root_weights: Vec<f64>,
    /// For each output, the squared error between merged rows, which no fit removes.
    scatter: Vec<f64>,
}

/// What the targets are.
#[derive(Clone, Copy)]
pub(crate) struct Task {
    /// Whether they are one-hot classes.
    pub classifies: bool,
    /// Whether their mean is taken out.
    pub centred: bool,
}

impl Design {
    pub fn new(
        inputs: &Matrix,
        targets: &Matrix,
        weights: &[f64],
        task: Task,
    ) -> Result<Self, Error> {
        let outputs = 0..targets.columns();
        let total: f64 = weights.iter().sum();
        let mean = |o| targets.column(o).zip(weights).map(|(t, w)| t * (w / total)).sum::<f64>();
        let means: Vec<f64> = outputs.clone().map(mean).collect();
        let unit = |o: usize| {
            if task.classifies {
                return 1.0;
            }
            let norm = targets.column(o).fold(0.0, |norm: f64, t| norm.hypot(t - means[o]));
            if norm == 0.0 { 1.0 } else { norm / (targets.rows() as f64).sqrt() }
        };
        let units: Vec<f64> = outputs.clone().map(unit).collect();
        let offsets = if task.centred { means } else { vec![0.0; outputs.len()] };
        let target = |row: usize, o: usize| (targets.row(row)[o] - offsets[o]) / units[o];

        let copies = identical_rows(inputs);
        let mut merged = Mat::zeros(copies.len(), outputs.len());
        let (mut root_weights, mut scatter) = (Vec::new(), vec![0.0; outputs.len()]);
        for (place, rows) in copies.iter().enumerate() {
            let weight: f64 = rows.iter().map(|&row| weights[row]).sum();
            root_weights.push(weight.sqrt());
            for o in outputs.clone() {
                let mean: f64 = rows.iter().map(|&r| weights[r] / weight * target(r, o)).sum();
                scatter[o] +=
                    rows.iter().map(|&r| weights[r] * (target(r, o) - mean).powi(2)).sum::<f64>();
                merged[(place, o)] = mean * weight.sqrt();
            }
        }
        let firsts: Vec<usize> = copies.iter().map(|rows| rows[0]).collect();
        let (inputs, classifies) = (inputs.select_rows(&firsts)?, task.classifies);
        Ok(Self { inputs, targets: merged, offsets, units, classifies, root_weights, scatter })
    }

    pub fn rows(&self) -> usize {
        self.inputs.rows()
    }

    pub fn root_weights(&self) -> &[f64] {
        &self.root_weights
    }

    /// If there are many rows, a sample of them to choose λ by, and how many each stands for. Those far
    /// from the centre have the most leverage, and suffer most from too small a λ, so they are all in it.
    pub fn judges(&self) -> Result<Option<(Self, Vec<f64>)>, Error> {
        if self.rows() <= 2 * JUDGES {
            return Ok(None);
        }
        let mut order = Vec::from_iter(0..self.rows());
        let distances = self.inputs.squared_distances(&order, &self.inputs.centre());
        order.sort_by(|&a, &b| {
            (distances[b] * self.root_weights[b]).total_cmp(&(distances[a] * self.root_weights[a]))
        });
        let (outer, inner) = order.split_at(JUDGES / 4);
        let every = inner.len().div_ceil(JUDGES - outer.len());
        let sampled = inner.iter().step_by(every).map(|&row| (row, every as f64));
        let (rows, counts): (Vec<_>, _) =
            outer.iter().map(|&row| (row, 1.0)).chain(sampled).unzip();
        let judges = Self {
            inputs: self.inputs.select_rows(&rows)?,
            targets: Mat::from_fn(rows.len(), self.targets.ncols(), |at, o| {
                self.targets[(rows[at], o)]
            }),
            root_weights: rows.iter().map(|&row| self.root_weights[row]).collect(),
            offsets: self.offsets.clone(),
            units: self.units.clone(),
            scatter: self.scatter.clone(),
            ..*self
        };
        Ok(Some((judges, counts)))
    }

    /// Some rows of the weighted H.
    pub fn hidden_rows(&self, hidden: &Hidden, rows: Range<usize>) -> Mat<f64> {
        let columns = self.inputs.columns();
        let samples = &self.inputs.values()[rows.start * columns..rows.end * columns];
        hidden.outputs(samples, &self.root_weights[rows])
    }

    /// The whole weighted H.
    pub fn hidden(&self, hidden: &Hidden) -> Mat<f64> {
        self.hidden_rows(hidden, 0..self.rows())
    }

    /// The error of a fit that leaves `residuals`. Leave-one-out needs each row's leverage.
    /// One that is undefined is `f64::MAX`, which ranks worst and can still be stored.
    pub fn error(&self, measure: Measure, residuals: MatRef<f64>, leverages: &[f64]) -> f64 {
        let total: f64 = self.root_weights.iter().map(|root| root * root).sum();
        let rmse = |squares: &dyn Fn(usize) -> f64| {
            let count = total * self.units.len() as f64;
            let of_output =
                |o: usize| self.units[o] * ((squares(o) + self.scatter[o]) / count).sqrt();
            (0..self.units.len()).map(of_output).fold(0.0, f64::hypot)
        };
        let error = match measure {
            Measure::TrainingRmse => rmse(&|o| residuals.col(o).squared_norm_l2()),
            Measure::LeaveOneOutRmse => rmse(&|o| {
                let rows = residuals.col(o).iter().zip(leverages);
                rows.map(|(&residual, &leverage)| left_out(residual, leverage).powi(2)).sum()
            }),
            Measure::TrainingErrorRate => {
                (0..self.rows()).map(|row| self.misclassified(row, residuals)).sum::<f64>() / total
            }
        };
        error.min(f64::MAX)
    }

    /// The weight of the copies of a row that get the wrong class.
    fn misclassified(&self, row: usize, residuals: MatRef<f64>) -> f64 {
        let root = self.root_weights[row];
        let share = |class: usize| self.targets[(row, class)] / root + self.offsets[class];
        let scores =
            (0..self.offsets.len()).map(|class| share(class) - residuals[(row, class)] / root);
        let wrong = 1.0 - share(argmax(scores));
        // Undoing the offset leaves rounding, which mustn't keep a perfect fit from a target of 0.
        if wrong < 1e-12 { 0.0 } else { root * root * wrong }
    }
}

/// A row's residual had it been left out of the fit (the PRESS identity).
pub(crate) fn left_out(residual: f64, leverage: f64) -> f64 {
    if 1.0 - leverage > LEAST_FREEDOM { residual / (1.0 - leverage) } else { f64::INFINITY }
}

/// The rows that share each distinct sample, in order of first appearance.
fn identical_rows(inputs: &Matrix) -> Vec<Vec<usize>> {
    let (mut places, mut copies) = (HashMap::new(), Vec::<Vec<usize>>::new());
    for (row, sample) in inputs.iter().enumerate() {
        // Adding 0 turns −0 into 0.
        let key: Vec<u64> = sample.iter().map(|value| (value + 0.0).to_bits()).collect();
        let place = *places.entry(key).or_insert(copies.len());
        copies.resize(copies.len().max(place + 1), Vec::new());
        copies[place].push(row);
    }
    copies
}
