//! Training rows in the scale that the machines see.

use cordscan_core::{Error, FeatureMatrix, Features, Scaler};

/// They are copied only if the scaling changes them.
pub(crate) enum Scaled<'a> {
    AsGiven(&'a dyn Features),
    Copied(FeatureMatrix),
}

impl<'a> Scaled<'a> {
    pub fn new(scaler: &Scaler, features: &'a dyn Features) -> Result<Self, Error> {
        match scaler.is_identity() {
            true => Ok(Self::AsGiven(features)),
            false => scaler.transform_rows(features, 0..features.rows()).map(Self::Copied),
        }
    }

    pub fn get(&self) -> &dyn Features {
        match self {
            Self::AsGiven(features) => *features,
            Self::Copied(features) => features,
        }
    }
}

/// Scaled rows, and the rows of each class.
#[derive(Clone, Copy)]
pub(crate) struct Classes<'a> {
    pub features: &'a dyn Features,
    pub rows: &'a [Vec<usize>],
}
