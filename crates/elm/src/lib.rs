//! Extreme learning machines: one hidden layer of random nodes, and output weights by least squares.
//!
//! ```
//! use cordscan_elm::{Classifier, Dataset, Growth, Matrix, Params, Size};
//!
//! let xs: Vec<[f64; 1]> = (0..100).map(|step| [f64::from(step) / 10.0]).collect();
//!
//! let data = Dataset::new(&xs, xs.iter().map(|[x]| if x.sin() > 0.0 { "up" } else { "down" }))?;
//! let model = Params::default().fit(&data)?;
//! assert_eq!(model.predict(&[4.7])?, "down");
//!
//! // Regression, with a network that finds its own size.
//! let targets = Matrix::from_rows(xs.iter().map(|[x]| [x.sin(), x.cos()]))?;
//! let size = Size::Grown(Growth { target_error: 0.01, ..Growth::default() });
//! let network = Params { size, ..Params::default() }.fit_regression(data.features(), &targets)?;
//! assert!((network.predict(&[2.0])?[0] - 2_f64.sin()).abs() < 0.05);
//! println!("{} nodes, stopped by {:?}", network.nodes(), network.outcome().stop);
//! # Ok::<(), cordscan_elm::Error>(())
//! ```
//!
//! A network of a fixed size never holds the hidden outputs of all rows: its memory grows with the
//! square of the nodes, and its time with the rows times that. Growing one holds rows × nodes values.
//!
//! Rows with identical features are merged, so that leaving one out leaves out its copies. Rows that
//! are merely similar aren't, and make the leave-one-out error optimistic: for such data, choose
//! [`Solver::Ridge`] by grouped cross-validation.

mod design;
mod error;
mod exp;
mod fixed;
mod growth;
mod hidden;
mod model;
mod nodes;
#[cfg(test)]
mod numpy_tests;
mod outcome;
mod params;
mod solve;
mod training;

#[cfg(feature = "nalgebra")]
pub use cordscan_core::nalgebra;
pub use cordscan_core::{AnyMatrix, Classifier, Dataset, Matrix, Scaling};
pub use error::Error;
pub use growth::{Growth, Measure, Method};
pub use model::{Model, Network};
pub use nodes::{Activation, Node, Radial, Wavelet};
pub use outcome::{Outcome, Stop, Trial};
pub use params::{Params, Size, Solver};
