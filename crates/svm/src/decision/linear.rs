//! Functions of the linear kernel, each as one weight vector.

use std::ops::Range;

use cordscan_core::Features;

use super::function::Function;
use crate::Kernel;

/// The most weights: 128 MB. Very many classes of wide rows keep their support vectors instead.
const MAX_WEIGHTS: usize = 1 << 24;

/// Each function's weights and bias.
#[derive(Clone, Debug)]
pub(super) struct Linear(Vec<(Vec<f64>, f64)>);

impl Linear {
    pub fn new(kernel: Kernel, vectors: &dyn Features, functions: &[Function]) -> Option<Self> {
        let collapse = |function: &Function| {
            let mut weights = vec![0.0; vectors.columns()];
            function
                .terms
                .iter()
                .for_each(|&(row, beta)| vectors.sample(row).add_to(&mut weights, beta));
            (weights, function.bias)
        };
        (kernel == Kernel::Linear
            && functions.len().saturating_mul(vectors.columns()) <= MAX_WEIGHTS)
            .then(|| Self(functions.iter().map(collapse).collect()))
    }

    /// Gives `take` the functions' values at each of `rows`.
    pub fn evaluate(
        &self,
        samples: &dyn Features,
        rows: Range<usize>,
        take: &mut dyn FnMut(&[f64]),
    ) {
        let mut values = vec![0.0; self.0.len()];
        for sample in rows.map(|row| samples.sample(row)) {
            for (value, (weights, bias)) in values.iter_mut().zip(&self.0) {
                *value = sample.dot(weights) + bias;
            }
            take(&values);
        }
    }
}
