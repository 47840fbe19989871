//! Brings features to a common scale.

use crate::{AnyMatrix, Error, Matrix};

/// How to scale each feature.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Scaling {
    /// Leave the values as they are.
    None,
    /// Map the training rows onto [0, 1]. Later rows may fall outside it.
    MinMax,
    /// Give the training rows mean 0 and (population) standard deviation 1.
    #[default]
    Standard,
}

/// A scaling learned from training rows: `(value - offset) / spread` for each feature.
///
/// A feature that was constant in training says nothing about the classes, so it maps to 0.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Scaler {
    features: Vec<Feature>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Feature {
    offset: f64,
    spread: f64,
}

/// Values this close, relative to their size, differ by rounding alone (0.3 and 0.1 + 0.2).
const ROUNDING: f64 = 4.0 * f64::EPSILON;

impl Scaling {
    /// Learns each feature's offset and spread.
    pub fn fit(self, training: &Matrix) -> Result<Scaler, Error> {
        if training.rows() == 0 {
            return Err(Error::Empty);
        }
        let features = (0..training.columns()).map(|column| {
            let values: Vec<f64> = training.column(column).collect();
            self.fit_feature(&values)
        });
        Ok(Scaler { features: features.collect::<Result<_, _>>()? })
    }

    fn fit_feature(self, values: &[f64]) -> Result<Feature, Error> {
        if self == Self::None {
            return Ok(Feature { offset: 0.0, spread: 1.0 });
        }
        let low = values.iter().copied().fold(f64::INFINITY, f64::min);
        let high = values.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        let range = high - low;
        if range.is_infinite() {
            let row = values.iter().take_while(|&&value| value < high).count();
            return Err(Error::Overflow { row });
        }
        if range <= ROUNDING * low.abs().max(high.abs()) {
            return Ok(Feature { offset: low, spread: 0.0 });
        }
        if self == Self::MinMax {
            return Ok(Feature { offset: low, spread: range });
        }
        // In units of the range, squares neither overflow nor vanish.
        let unit = values.iter().map(|value| (value - low) / range);
        let count = values.len() as f64;
        let mean = unit.clone().sum::<f64>() / count;
        let variance = unit.map(|value| (value - mean).powi(2)).sum::<f64>() / count;
        Ok(Feature { offset: low + mean * range, spread: variance.sqrt() * range })
    }
}

impl Scaler {
    /// From each feature's offset and spread.
    pub fn from_parts(features: impl IntoIterator<Item = (f64, f64)>) -> Self {
        let features = features.into_iter().map(|(offset, spread)| Feature { offset, spread });
        Self { features: features.collect() }
    }

    /// Each feature's offset and spread.
    pub fn iter(&self) -> impl Iterator<Item = (f64, f64)> {
        self.features.iter().map(|feature| (feature.offset, feature.spread))
    }

    /// The number of features that it was fitted on.
    pub fn columns(&self) -> usize {
        self.features.len()
    }

    /// Scales rows.
    pub fn transform(&self, samples: &AnyMatrix) -> Result<Matrix, Error> {
        self.map(
            samples,
            |value, Feature { offset, spread }| {
                if spread == 0.0 { 0.0 } else { (value - offset) / spread }
            },
        )
    }

    /// Takes scaled rows back to their units.
    pub fn restore(&self, scaled: &AnyMatrix) -> Result<Matrix, Error> {
        self.map(scaled, |value, Feature { offset, spread }| value * spread + offset)
    }

    fn map(&self, samples: &AnyMatrix, f: impl Fn(f64, Feature) -> f64) -> Result<Matrix, Error> {
        Error::check_length("features", self.columns(), samples.columns())?;
        let mut values = Vec::with_capacity(samples.values().len());
        for row in samples.iter() {
            values.extend(row.iter().zip(&self.features).map(|(&value, &by)| f(value, by)));
        }
        Matrix::from_computed(self.columns(), values)
    }
}
