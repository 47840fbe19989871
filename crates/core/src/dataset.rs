//! Labelled rows.

use std::fmt::Display;
use std::sync::Arc;

use crate::{Classifier, Error, Features, Matrix, OwnedFeatures, names};

/// One or more finite rows, each with a named class and perhaps a group. They are dense, unless it
/// is made from a [`SparseMatrix`](crate::SparseMatrix).
#[derive(Clone, Debug, PartialEq)]
pub struct Dataset<F = Matrix> {
    features: F,
    feature_names: Arc<[String]>,
    classes: Vec<String>,
    labels: Vec<usize>,
    groups: Option<Vec<usize>>,
}

impl Dataset {
    /// Copies rows and their labels. A label is anything printable, and is kept as a name.
    pub fn new(
        rows: impl IntoIterator<Item: AsRef<[f64]>>,
        labels: impl IntoIterator<Item: Display>,
    ) -> Result<Self, Error> {
        Self::from_matrix(Matrix::from_rows(rows)?, labels)
    }

    /// A copy with only the given features.
    pub fn select_features(&self, columns: &[usize]) -> Result<Self, Error> {
        let features = self.features.select_columns(columns)?;
        let names = columns.iter().map(|&column| &self.feature_names[column]);
        self.with_features(features)?.with_feature_names(names)
    }
}

impl<F: OwnedFeatures> Dataset<F> {
    /// Like [`Dataset::new`], without copying the rows.
    pub fn from_matrix(
        features: F,
        labels: impl IntoIterator<Item: Display>,
    ) -> Result<Self, Error> {
        if features.rows() == 0 {
            return Err(Error::Empty);
        }
        let (classes, labels) = names::number(labels);
        Error::check_length("labels", features.rows(), labels.len())?;
        let feature_names = numbered(&features);
        Ok(Self { features, feature_names, classes, labels, groups: None })
    }

    /// Names the features, which are otherwise `x1`, `x2` and so on.
    pub fn with_feature_names(
        self,
        names: impl IntoIterator<Item: Display>,
    ) -> Result<Self, Error> {
        let feature_names: Arc<[_]> = names.into_iter().map(|name| name.to_string()).collect();
        Error::check_length("feature names", self.features.columns(), feature_names.len())?;
        Ok(Self { feature_names, ..self })
    }

    /// Says which rows belong together: the same defect, speaker or recording.
    ///
    /// [`Folds`](crate::Folds) then never part a group, here or in any subset. Without groups,
    /// near-copies of a test row sit in the training rows, and accuracy looks far too good.
    pub fn with_groups(self, groups: impl IntoIterator<Item: Display>) -> Result<Self, Error> {
        let (_, groups) = names::number(groups);
        Error::check_length("groups", self.rows(), groups.len())?;
        Ok(Self { groups: Some(groups), ..self })
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.labels.len()
    }

    /// The rows.
    pub fn features(&self) -> &F {
        &self.features
    }

    /// A name for each column.
    pub fn feature_names(&self) -> &[String] {
        &self.feature_names
    }

    /// The class names in natural order (9 before 10). Each has at least one row.
    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    /// Each row's class, as an index into [`Dataset::classes`].
    pub fn labels(&self) -> &[usize] {
        &self.labels
    }

    /// Each row's class name.
    pub fn label_names(&self) -> impl Iterator<Item = &str> {
        self.labels.iter().map(|&label| self.classes[label].as_str())
    }

    /// Each row's group number, if groups were given.
    pub fn groups(&self) -> Option<&[usize]> {
        self.groups.as_deref()
    }

    /// The rows of each class.
    pub fn rows_by_class(&self) -> Vec<Vec<usize>> {
        rows_by(&self.labels)
    }

    /// The rows of each group. Without groups, every row is its own.
    pub fn rows_by_group(&self) -> Vec<Vec<usize>> {
        match &self.groups {
            Some(groups) => rows_by(groups),
            None => (0..self.rows()).map(|row| vec![row]).collect(),
        }
    }

    /// Passes if there are from 2 to 1,000 classes.
    pub fn check_trainable(&self) -> Result<(), Error> {
        match &self.classes[..] {
            [class] => Err(Error::OneClass { class: class.clone() }),
            many => Error::check_classes(many.len()),
        }
    }

    /// A copy of the given rows. Classes left without a row are dropped.
    pub fn subset(&self, rows: &[usize]) -> Result<Self, Error> {
        if rows.is_empty() {
            return Err(Error::Empty);
        }
        let features = self.features.subset(rows)?;
        let (kept, labels) = renumber(&self.labels, rows);
        Ok(Self {
            features,
            feature_names: self.feature_names.clone(),
            classes: kept.iter().map(|&class| self.classes[class].clone()).collect(),
            labels,
            groups: self.groups.as_ref().map(|groups| renumber(groups, rows).1),
        })
    }

    /// The same labels and groups on other features, such as scaled ones.
    ///
    /// The feature names are kept if there are as many columns as before.
    pub fn with_features<G: Features>(&self, features: G) -> Result<Dataset<G>, Error> {
        Error::check_length("labels", features.rows(), self.rows())?;
        let same_width = features.columns() == self.feature_names.len();
        Ok(Dataset {
            feature_names: if same_width {
                self.feature_names.clone()
            } else {
                numbered(&features)
            },
            features,
            classes: self.classes.clone(),
            labels: self.labels.clone(),
            groups: self.groups.clone(),
        })
    }

    /// A model's class for each sample, numbered as in this set. A model that was trained on a subset
    /// may lack a class, and then numbers the others differently.
    pub fn predictions(&self, model: &impl Classifier, samples: &F) -> Result<Vec<usize>, Error> {
        let place = |name| self.classes.iter().take_while(|&class| class != name).count();
        let places: Vec<usize> = model.classes().iter().map(place).collect();
        let own = model.predict_features(samples)?;
        Error::check_indices("class", &own, places.len())?;
        Ok(own.into_iter().map(|class| places[class]).collect())
    }
}

fn numbered(features: &impl Features) -> Arc<[String]> {
    (1..=features.columns()).map(|column| format!("x{column}")).collect()
}

fn rows_by(numbers: &[usize]) -> Vec<Vec<usize>> {
    let mut rows = vec![Vec::new(); numbers.iter().max().map_or(0, |last| last + 1)];
    numbers.iter().enumerate().for_each(|(row, &number)| rows[number].push(row));
    rows
}

/// The numbers that `rows` use, ascending, and each row's place among them.
fn renumber(numbers: &[usize], rows: &[usize]) -> (Vec<usize>, Vec<usize>) {
    let mut kept: Vec<usize> = rows.iter().map(|&row| numbers[row]).collect();
    kept.sort_unstable();
    kept.dedup();
    let places = rows.iter().map(|&row| kept.partition_point(|&other| other < numbers[row]));
    let places = places.collect();
    (kept, places)
}
