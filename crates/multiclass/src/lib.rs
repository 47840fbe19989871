//! Support vector machines for any number of classes, and a search for their C and γ.
//!
//! ```
//! use cordscan_multiclass::{Classifier, Dataset, Params, Search};
//!
//! let rows = (0..60).map(|row| [f64::from(row % 3) + 0.01 * f64::from(row), f64::from(row % 7)]);
//! let labels = ["splice", "broken cord", "fatigue"].into_iter().cycle().take(60);
//! let data = Dataset::new(rows, labels)?;
//!
//! // With C and γ as given…
//! let model = Params::default().fit(&data)?;
//! assert_eq!(model.predict(&[0.3, 2.0])?, "splice");
//!
//! // …or as cross-validation finds best.
//! let tuned = Search::default().fit(&Params::default(), &data)?;
//! assert_eq!(tuned.predict(&[2.3, 2.0])?, "fatigue");
//! println!("C = {}, {:?}", tuned.params.svm.c, tuned.params.svm.kernel);
//! # Ok::<(), cordscan_multiclass::Error>(())
//! ```
//!
//! A model stores its scaling and class order, both learned from its training rows alone.
//! It takes dense or sparse rows, gives [decision values](Model::decision_values) and
//! [probabilities](Model::probabilities), and passes to and from [LIBSVM's files](Libsvm).
//! [`Race`] is the quick way to tune it, or a [`Regression`]. [`Weighted`] trains on borrowed rows with a weight
//! for each, and gives the coefficients as LIBSVM holds them.
//!
//! The skewed tree with [`Order::Centres`], tuned by [`Search::paper`], is the ISDTSVM of Mao et al.,
//! Applied Sciences 8(12) 2574, 2018.

mod error;
mod libsvm;
mod machines;
mod model;
mod optimizer;
mod order;
mod params;
mod probability;
mod race;
mod regression;
mod scaled;
mod scheme;
mod search;
mod starts;
mod training;
mod trials;
mod weights;

#[cfg(feature = "nalgebra")]
pub use cordscan_core::nalgebra;
pub use cordscan_core::{
    AnyMatrix, Classifier, Dataset, FeatureMatrix, Features, Folds, Matrix, Metric, Scaling,
    SparseMatrix, cross_validate,
};
pub use cordscan_pso as pso;
pub use cordscan_svm::{self as svm, Kernel};
pub use error::Error;
pub use libsvm::{Layout, Libsvm, Solved, Weighted};
pub use model::Model;
pub use optimizer::Optimizer;
pub use order::Order;
pub use params::{Params, Strategy};
pub use probability::Sigmoid;
pub use race::Race;
pub use regression::{Regression, Regressor};
pub use scheme::Scheme;
pub use search::{Candidate, Search, Space, Tuned};
pub use weights::{ClassWeights, Memberships};
