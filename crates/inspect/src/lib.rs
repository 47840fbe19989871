//! From a raw magnetic flux leakage (MFL) recording of a belt or rope to classified findings. It does
//! no I/O; the crate `cordscan` does the same on files.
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
//! in constant memory. With a [`Calibration`], which [`Calibrate`] makes, it counts broken wires or cords and
//! measures the metallic area. [`Compare`] says what changed between two runs, an [`AssetMap`] follows each defect
//! over many, and a [`Rule`] says how near a run is to a limit, after any [review](Inspection::review).
//!
//! **None of this has been validated on a measured belt or rope.** No finding is not proof of no
//! damage: read [`Inspection::not_assessed`] too.

// The floors, in the order of the data. Each imports only from those before it.
mod place;

mod error;

mod recording;

mod labels;

mod chain;

mod reference;

mod scale;

mod coverage;

mod measure;

mod classify;

mod model;

mod inspection;

mod training;

mod calibration;

mod review;

mod rules;

mod compare;

mod history;

pub use calibration::{Calibrate, Known, Truth};
pub use chain::{Levels, Trace};
pub use classify::{Class, Discriminants, EventClassifier, Learner, NoveltyBounds};
pub use compare::{Change, Compare, Comparison, Outline, Remark, Sighting, Spool, Spooled, Status};
pub use cordscan_leakage::{Component, Count, Joint, Unit as BreakUnit};
pub use cordscan_signal::Denoiser;
pub use cordscan_signal::detect::Detector;
pub use coverage::{Judged, NotAssessed, Reason};
pub use error::{Break, Error};
pub use history::{AssetMap, Entry, Forecast, Seen, Site, Track, Trend};
pub use inspection::{
    Act, AfterSplice, Decided, Elongation, Finding, Indication, Inspection, Inspector, Lack, Name,
    Sensors, Splice, inspect, inspect_together, names_a_splice,
};
pub use labels::{AREA_LOSS, DISTRIBUTED, Label, NOT_A_DEFECT, Span, UNKNOWN, breaks_named};
pub use measure::{
    AreaTrace, Broken, Dimensions, FeatureSet, KeptSignal, Measurement, describe_window,
};
pub use model::{Model, Settings};
pub use place::{Offset, Place};
pub use recording::{
    AssetKind, Axis, Block, Blocks, Channel, Layout, Recording, RopeSetup, Samples, Unit,
};
pub use reference::{ClassSize, Reference, SoundChannel, SoundSplice, SteadyWave};
pub use review::Decision;
pub use rules::{Cause, Quantity, Review, Rule, Standing, Verdict};
pub use scale::{AreaScale, BreakScale, Calibration, Geometry, ONE_BREAK};
pub use training::{Params, Score, Trained};
