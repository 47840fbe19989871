//! LIBSVM's models: their layout, their training, and the files that `svm-train` writes and `svm-predict` reads.

mod layout;
mod read;
mod weighted;
mod write;

use std::ops::RangeInclusive;

use cordscan_core::{Dataset, Features, Matrix, Scaler, SparseMatrix};
use cordscan_svm::{DecisionFunctions, Kernel};

use self::layout::Function;
pub use self::layout::Layout;
pub use self::weighted::{Solved, Weighted};
use crate::{Error, Model, Regressor, Scheme, Sigmoid};

/// LIBSVM predicts in `f64`, and this tolerance makes us do so too.
const TOLERANCE: f64 = 1e-9;

/// The content of a model file. It is read by [`str::parse`], and written by [`ToString::to_string`].
///
/// ```
/// use cordscan_multiclass::{Classifier, Dataset, Libsvm, Params, Scaling};
///
/// let data = Dataset::new([[0.0, 0.1], [0.2, 0.0], [1.0, 0.9], [0.8, 1.0]], [3, 3, 7, 7])?;
/// let model = Params { scaling: Scaling::None, ..Params::default() }.fit(&data)?;
/// let text = Libsvm::from_classifier(&model, &[1, 2])?.to_string();
/// assert_eq!(text.parse::<Libsvm>()?.classifier(1..=2)?.predict(&[0.9, 0.9])?, "7");
/// # Ok::<(), cordscan_multiclass::Error>(())
/// ```
///
/// A file holds no scaling: see [`Libsvm::ranges`]. If it has probabilities, we predict the most
/// probable class, as `svm-predict -b 1` does.
#[derive(Clone, Debug, PartialEq)]
pub struct Libsvm {
    task: Task,
    kernel: Kernel,
    /// A column's number is LIBSVM's index.
    vectors: SparseMatrix,
    /// As [`DecisionFunctions::iter`] gives them.
    functions: Vec<Function>,
}

#[derive(Clone, Debug, PartialEq)]
enum Task {
    Classification { labels: Vec<i32>, sigmoids: Vec<Sigmoid> },
    Regression,
    OneClass,
}

impl Libsvm {
    /// Whether it predicts a quantity, not a class.
    pub fn is_regression(&self) -> bool {
        self.task == Task::Regression
    }

    /// The labels of its classes, in its own order. A one-class machine has 1 for inside and −1 for outside.
    pub fn labels(&self) -> &[i32] {
        match &self.task {
            Task::Classification { labels, .. } => labels,
            Task::OneClass => &[1, -1],
            Task::Regression => &[],
        }
    }

    /// The indices that its support vectors use: from 1 on or, if there is such an index, from 0.
    pub fn indices(&self) -> RangeInclusive<usize> {
        let first = self.vectors.iter().flatten().fold(1, |first, (index, _)| index.min(first));
        first..=(self.vectors.columns() - 1).max(1)
    }

    /// The classifier, for samples whose columns are the features with these `indices`. Name all that a
    /// sample may have, as one that no support vector uses still counts in a distance.
    pub fn classifier(&self, indices: RangeInclusive<usize>) -> Result<Model, Error> {
        let sigmoids = match &self.task {
            Task::Classification { sigmoids, .. } => sigmoids.clone(),
            Task::OneClass => Vec::new(),
            Task::Regression => {
                return Err(Error::Libsvm("it is for regression, and has no classes".into()));
            }
        };
        let named =
            Dataset::from_matrix(Matrix::new(1, vec![0.0; self.labels().len()])?, self.labels())?;
        let (classes, order) = (named.classes().to_vec(), named.labels().to_vec());
        let (scaler, functions) = self.functions_on(indices)?;
        Ok(Model::from_parts(classes, scaler, Scheme::FirstOfTies, order, functions, Vec::new())?
            .with_sigmoids(sigmoids)?)
    }

    /// The same for a regression, or for a one-class machine's value.
    pub fn regressor(&self, indices: RangeInclusive<usize>) -> Result<Regressor, Error> {
        if let Task::Classification { .. } = self.task {
            return Err(Error::Libsvm("it predicts classes, not a quantity".into()));
        }
        let (scaler, function) = self.functions_on(indices)?;
        Ok(Regressor { scaler, function, outcome: None })
    }

    fn functions_on(
        &self,
        indices: RangeInclusive<usize>,
    ) -> Result<(Scaler, DecisionFunctions), Error> {
        let own = self.indices();
        if !(indices.contains(own.start()) && indices.contains(own.end())) {
            return Err(Error::Libsvm(format!(
                "it needs the features {} to {}",
                own.start(),
                own.end()
            )));
        }
        let (first, columns) =
            (*indices.start(), (indices.end() - indices.start()).saturating_add(1));
        let rows = self.vectors.iter().map(|row| row.map(|(index, value)| (index - first, value)));
        let vectors = SparseMatrix::from_rows(columns, rows)?;
        let functions =
            DecisionFunctions::from_parts(self.kernel, TOLERANCE, vectors, self.functions.clone())?;
        Ok((Scaler::identity(columns), functions))
    }
}
