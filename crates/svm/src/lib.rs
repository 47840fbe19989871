//! Support vector machines for two classes, for regression ([`Svr`]) and for novelty ([`OneClass`]),
//! trained by one vectorised SMO solver.
//!
//! ```
//! use cordscan_svm::{Classifier, Dataset, Kernel, Params, Stop};
//!
//! let rows = [[0.0, 0.0], [1.0, 1.0], [0.0, 1.0], [1.0, 0.0]];
//! let data = Dataset::new(rows, ["same", "same", "different", "different"])?;
//! let params = Params { c: 10.0, kernel: Kernel::Rbf { gamma: 0.5 }, ..Params::default() };
//! let model = params.fit(&data)?;
//! assert_eq!(model.outcome().stop, Stop::Converged);
//! assert_eq!(model.predict(&[0.9, 0.1])?, "different");
//! # Ok::<(), cordscan_svm::Error>(())
//! ```
//!
//! It solves LIBSVM's problems with LIBSVM's kernels and stopping rule, and like LIBSVM takes
//! features as they are. Bring them to one scale first ([`Scaling`]), or use `cordscan-multiclass`,
//! which does that for you, takes any number of classes, and can search for C and γ.
//!
//! [`Params::solve`] is the level below [`Params::fit`]. It takes a subset of rows, a weight for
//! each, a precomputed matrix and a warm start.
//!
//! The widest vector instructions that the CPU has are chosen at run time. The arithmetic is `f32`
//! while its rounding stays below the tolerance, and `f64` beyond that. No result depends on the
//! number of threads or on the size of the cache.
//!
//! With the feature `nalgebra`, `Matrix::try_from(&x)` takes nalgebra's matrices and views.
//!
//! Rows are dense, or a [`SparseMatrix`]. For a linear kernel on millions of rows, a primal solver is
//! the better tool.

mod cache;
mod decision;
mod descent;
mod dual;
mod error;
mod frame;
mod gram;
mod kernel;
mod lanes;
mod machine;
mod model;
mod newton;
mod pairs;
mod params;
mod points;
mod postings;
mod problem;
mod rows;
mod smo;
mod solver;
mod source;
mod tasks;
mod wide;

#[cfg(feature = "nalgebra")]
pub use cordscan_core::nalgebra;
pub use cordscan_core::{
    AnyMatrix, Classifier, Dataset, FeatureMatrix, Features, Matrix, Scaling, SparseMatrix,
};
pub use decision::DecisionFunctions;
pub use error::Error;
pub use gram::Gram;
pub use kernel::Kernel;
pub use machine::{Machine, OneClass, Svr};
pub use model::Model;
pub use params::Params;
pub use problem::{Member, Outcome, Problem, Samples, Solution, Stop, Task};

#[cfg(all(doctest, feature = "nalgebra"))]
#[doc = include_str!("../README.md")]
struct Readme;
