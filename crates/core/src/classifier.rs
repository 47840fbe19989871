//! What every trained classifier can do.

use crate::{AnyMatrix, Error, Features, Matrix};

/// A trained model that names the class of a sample.
///
/// Samples are given in the units of the training rows: a model applies its own scaling.
pub trait Classifier {
    /// The classes that it was trained on, in natural order.
    fn classes(&self) -> &[String];

    /// Each row's class, as an index into [`Classifier::classes`]. Runs on rayon's threads.
    fn predict_indices(&self, samples: &AnyMatrix) -> Result<Vec<usize>, Error>;

    /// The same for rows that may be sparse. A model that has no use for that gets a dense copy.
    fn predict_features(&self, samples: &dyn Features) -> Result<Vec<usize>, Error> {
        self.predict_indices(&samples.to_dense()?)
    }

    /// Each row's class. Much faster than one call to [`Classifier::predict`] per row.
    fn predict_batch(&self, samples: &AnyMatrix) -> Result<Vec<&str>, Error> {
        let indices = self.predict_indices(samples)?;
        Ok(indices.into_iter().map(|index| self.classes()[index].as_str()).collect())
    }

    /// The class of one sample.
    fn predict(&self, sample: &[f64]) -> Result<&str, Error> {
        Ok(self.predict_batch(&Matrix::borrowing(sample.len(), sample)?)?[0])
    }
}

/// The place of the highest score; the first of equals, and 0 if there are none.
pub fn argmax(scores: impl IntoIterator<Item = f64>) -> usize {
    let scores = scores.into_iter().enumerate();
    scores.reduce(|top, next| if next.1 > top.1 { next } else { top }).map_or(0, |top| top.0)
}
