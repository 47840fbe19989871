//! A pickle holds a learner as a model file, which every later release opens.

use anyhow::anyhow;
use cordscan::chain::EventClassifier;
use cordscan::{Model, ModelKind};
use cordscan_core::{Classifier, Dataset, Matrix};
use cordscan_io::{Feature, Schema};

use crate::errors::Result;

pub fn to_bytes(classifier: EventClassifier, columns: usize) -> Result<Vec<u8>> {
    let feature = |column: usize| Feature { name: column.to_string(), categories: Vec::new() };
    let (schema, classes) =
        (Schema { features: (1..=columns).map(feature).collect() }, classifier.classes());
    let examples = Dataset::from_matrix(Matrix::new(1, vec![0.0; classes.len()])?, classes)?;
    let kind = ModelKind::Table { target: String::new(), schema, classifier: classifier.into() };
    Ok(Model::new(Vec::new(), &examples, kind).to_bytes()?)
}

pub fn from_bytes(file: &[u8]) -> Result<EventClassifier> {
    match Model::from_bytes(file)?.kind {
        ModelKind::Table { classifier, .. } => Ok(*classifier),
        _ => Err(anyhow!("it is no estimator's model").into()),
    }
}
