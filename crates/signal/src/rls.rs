//! The recursive least squares adaptive filter.

use serde::{Deserialize, Serialize};

use crate::Error;
use crate::error::{check, check_length, check_positive, check_samples};

/// How far the inverse correlation may grow past its start before the filter stops forgetting.
const MAX_GROWTH: f64 = 1e4;

/// An RLS filter's settings.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct RlsParams {
    /// The reference samples that it combines, from 1 to 1,024. Default: 8.
    pub taps: usize,
    /// λ, from 0.5 to 1: it remembers about 1/(1 − λ) samples. Much below the default of 0.999, it
    /// follows the signal itself and distorts peaks.
    pub forgetting_factor: f64,
    /// δ: the inverse correlation starts at I/δ. Keep it well below the reference's variance.
    /// Default: 0.01.
    pub regularization: f64,
}

impl Default for RlsParams {
    fn default() -> Self {
        Self { taps: 8, forgetting_factor: 0.999, regularization: 0.01 }
    }
}

/// Cancels the part of a signal that a reference predicts. It keeps its state from block to block.
///
/// Without excitation, the textbook filter's inverse correlation grows as λ⁻ⁿ until it overflows.
/// This one stops forgetting before then, so it stays finite and recovers.
#[derive(Clone, Debug)]
pub struct Rls {
    params: RlsParams,
    weights: Vec<f64>,
    /// The latest reference samples, newest first.
    history: Vec<f64>,
    /// P, row after row.
    inverse: Vec<f64>,
    /// P × history.
    gain: Vec<f64>,
}

impl Rls {
    /// A filter with weights of 0.
    pub fn new(params: RlsParams) -> Result<Self, Error> {
        let RlsParams { taps, forgetting_factor: lambda, regularization } = params;
        check("taps", taps as f64, (1..=1024).contains(&taps), "from 1 to 1024")?;
        check("forgetting_factor", lambda, (0.5..=1.0).contains(&lambda), "from 0.5 to 1")?;
        check_positive("regularization", regularization)?;
        check("regularization", regularization, regularization >= 1e-100, "at least 1e-100")?;
        let zeros = vec![0.0; taps];
        let inverse = vec![0.0; taps * taps];
        let mut filter =
            Self { params, weights: zeros.clone(), history: zeros.clone(), inverse, gain: zeros };
        filter.restart();
        Ok(filter)
    }

    /// The weights, for the newest reference sample first.
    pub fn weights(&self) -> &[f64] {
        &self.weights
    }

    /// `desired` less what `reference` predicted of it, before each sample was learned from.
    pub fn cancel(&mut self, desired: &[f64], reference: &[f64]) -> Result<Vec<f64>, Error> {
        check_length("reference samples", desired.len(), reference.len())?;
        if !desired.is_empty() {
            check_samples(desired)?;
            check_samples(reference)?;
        }
        Ok(desired.iter().zip(reference).map(|(&d, &x)| self.update(d, x)).collect())
    }

    fn update(&mut self, desired: f64, reference: f64) -> f64 {
        let RlsParams { taps, forgetting_factor: lambda, regularization } = self.params;
        self.history.copy_within(..taps - 1, 1);
        self.history[0] = reference;
        let error = desired - dot(&self.weights, &self.history);
        for (gain, row) in self.gain.iter_mut().zip(self.inverse.chunks_exact(taps)) {
            *gain = dot(row, &self.history);
        }
        let leverage = dot(&self.gain, &self.history);
        if leverage < 0.0 || !leverage.is_finite() {
            // Rounding has cost P its positive definiteness.
            self.restart();
            return error;
        }
        let share = 1.0 / (lambda + leverage);
        let trace: f64 = self.inverse.iter().step_by(taps + 1).sum();
        let growth =
            if trace * regularization < MAX_GROWTH * taps as f64 { 1.0 / lambda } else { 1.0 };
        for ((row, weight), &g) in
            self.inverse.chunks_exact_mut(taps).zip(&mut self.weights).zip(&self.gain)
        {
            *weight += g * share * error;
            // The gains are multiplied first, which keeps P exactly symmetric.
            row.iter_mut().zip(&self.gain).for_each(|(p, h)| *p = (*p - g * h * share) * growth);
        }
        error
    }

    fn restart(&mut self) {
        self.inverse.fill(0.0);
        let diagonal = self.inverse.iter_mut().step_by(self.params.taps + 1);
        diagonal.for_each(|p| *p = 1.0 / self.params.regularization);
    }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
