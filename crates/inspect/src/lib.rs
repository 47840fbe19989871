//! From a raw magnetic recording of a belt or rope to classified findings.
//!
//! ```
//! use cordscan_inspect::{Axis, Label, Layout, Params, Samples, Span, inspect};
//! use cordscan_sim::{Belt, Recording, Run};
//!
//! // Two simulated recordings, and what is truly in them.
//! let simulate = |seed| -> Result<_, cordscan_sim::Error> {
//!     let belt = Belt { length_m: 100.0, ..Belt::default() }.build(seed)?;
//!     let mut run = Recording::new(belt, Run::belt(), seed)?;
//!     let block = run.next_block(usize::MAX).unwrap_or_default();
//!     let layout = Layout::new(run.channels(), Axis::Positions);
//!     let label = |truth: cordscan_sim::Label| Label { class: truth.class, span: Span::Metres(truth.metres) };
//!     let labels: Vec<Label> = run.labels().into_iter().map(label).collect();
//!     Ok((Samples { layout, frames: block.frames, coordinates: block.positions_m }, labels))
//! };
//! let ((old, labels), (new, truth)) = (simulate(1)?, simulate(2)?);
//!
//! let trained = Params::default().fit(&[(&old, &labels)])?;
//! let inspection = inspect(&new, Some(&trained.model))?;
//! assert_eq!(inspection.findings.len(), truth.len());
//! for finding in &inspection.findings {
//!     println!("{:?} at {:?} m", finding.class, finding.place.metres);
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Without a model, [`inspect`] still finds events. An [`Inspector`] takes a recording as it arrives,
//! in constant memory. [`Compare`] says what changed between two runs, and a [`Rule`] how near a run is
//! to a limit.
//!
//! **None of this has been validated on a measured belt or rope.** No finding is not proof of no
//! damage: read [`Inspection::not_assessed`] too.

mod chain;
mod compare;
mod error;
mod features;
mod findings;
mod inspector;
mod model;
mod ranges;
mod recording;
mod rules;
mod score;
mod splices;
mod training;

pub use compare::{Change, Compare, Comparison, Offset, Outline, Remark, Sighting, Status};
pub use cordscan_signal::Denoiser;
pub use cordscan_signal::detect::Detector;
pub use error::Error;
pub use features::{FeatureSet, describe_window};
pub use findings::{Class, Finding, Inspection, NotAssessed, Place, Reason, Trace};
pub use inspector::{Inspector, inspect};
pub use model::{EventClassifier, Learner, Model};
pub use recording::{
    Axis, Label, Layout, NOT_A_DEFECT, Recording, RopeSetup, Samples, Span, TakeRows, UNKNOWN,
};
pub use rules::{Quantity, Rule, Standing, Verdict};
pub use score::Score;
pub use splices::{AfterSplice, Elongation, Splice};
pub use training::{Params, Trained};
