//! What cordscan's classifiers share: checked data, scaling, folds, metrics and feature reduction.
//!
//! ```
//! use cordscan_core::{Dataset, Folds, Scaling};
//!
//! let rows = [[0.1, 200.0], [0.2, 180.0], [0.9, 20.0], [0.8, 35.0]];
//! let data = Dataset::new(rows, ["splice", "splice", "break", "break"])?;
//! assert_eq!(data.classes(), ["break", "splice"]);
//!
//! for split in (Folds { k: 2, ..Folds::default() }).split(&data)?.iter() {
//!     let (train, test) = (data.subset(&split.train)?, data.subset(&split.test)?);
//!     let scaler = Scaling::Standard.fit(train.features())?;
//!     assert_eq!(scaler.transform(test.features())?.rows(), 2);
//! }
//! # Ok::<(), cordscan_core::Error>(())
//! ```
//!
//! [`cross_validate`] runs that loop for any [`Classifier`].
//!
//! With the feature `nalgebra`, a [`Matrix`] converts from and to nalgebra's matrices and views.

mod classifier;
mod confusion;
mod dataset;
mod error;
mod features;
mod folds;
#[cfg(feature = "nalgebra")]
mod interop;
mod matrix;
mod names;
mod regression;
mod rough_set;
mod row;
mod scaling;
#[cfg(feature = "simd")]
#[doc(hidden)]
pub mod simd;
mod sparse;
mod validation;
mod watch;

pub use classifier::{Classifier, argmax};
pub use confusion::{Confusion, Metric};
pub use dataset::Dataset;
pub use error::{Error, OutOfRange};
pub use features::{FeatureMatrix, Features, OwnedFeatures};
pub use folds::{Folds, Split, Splits};
pub use matrix::{AnyMatrix, Matrix, squared_distance};
#[cfg(feature = "nalgebra")]
pub use nalgebra;
pub use regression::{r_squared, rmse};
pub use rough_set::{Reduct, RoughSet};
pub use row::Row;
pub use scaling::{Scaler, Scaling};
pub use sparse::SparseMatrix;
pub use validation::{Validation, cross_validate, nested_cross_validate};
pub use watch::{Interrupted, Watch, checkpoint};
