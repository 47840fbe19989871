//! Finds, measures and classifies damage in the magnetic recordings of steel-cord belts and wire ropes. This
//! library does all that the `cordscan` command does.
//!
//! ```
//! use cordscan::{Inspect, Model, Reading, Recording, Report, Rules};
//! # use cordscan::{Asset, Simulation};
//! # let (fixtures, folder) = (std::env::current_dir()?.join("tests/fixtures"), tempfile::tempdir()?);
//! # std::env::set_current_dir(&folder)?;
//! # std::fs::copy(fixtures.join("models-1/belt-12-channels.model"), "belt.model")?;
//! # std::fs::copy(fixtures.join("rules-1/every-key.toml"), "limits.toml")?;
//! # Simulation { length_m: Some(30.0), ..Simulation::new(Asset::Belt) }.save("run.csv", |_, _| {})?;
//!
//! let (model, rules) = (Model::open("belt.model")?, Rules::open("limits.toml")?);
//! let recording = Recording::open("run.csv", &Reading::default())?;
//! let inspected = Inspect::with(Some(&model), Some(&rules)).run(recording)?;
//! println!("{} findings; {:?}", inspected.findings().len(), inspected.standing());
//! Report::of_inspection(&inspected)?.save("report.html")?;
//! # assert!(std::fs::read_to_string("report.html")?.contains("Limits"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | to | use |
//! |---|---|
//! | open a file, a stream or an array | [`Recording`], [`Input`], [`Reading`], [`Profile`], [`Live`], [`Info`] |
//! | find damage, and what has changed | [`Inspect`], [`Compare`], [`Rules`] |
//! | let a person's review count, and follow an asset for years | [`Review`], [`Register`], [`History`] |
//! | count wires and cords, and measure area | [`Calibrate`], [`Profile`] |
//! | learn classes, and measure how well | [`Train`], [`LabelledRecording`], [`LabelledTable`], [`Model`] |
//! | write results | [`Report`], [`FindingsFile`], [`FeatureTable`], [`Denoised`]; serde, for the command's JSON |
//! | try it without an instrument | [`Simulation`] |
//!
//! It prints nothing. A file is written whole or not at all, and replaces only an earlier
//! [`Output`] of its own kind. Error messages name the command's flags, which are the fields of
//! [`Reading`] and the other settings.
//!
//! The features `excel`, `hdf5`, `mat`, `npy` and `parquet` add those formats, and `register` adds registers,
//! with SQLite built in. All are on by default.
//!
//! **None of this has been validated on a measured belt or rope.** No finding is not proof of no
//! damage: read [`Inspected::not_assessed`] too.

mod calibrate;
mod changes;
mod compare;
mod denoised;
mod error;
mod evaluate;
mod feature_table;
mod findings_file;
mod fingerprint;
#[cfg(feature = "register")]
mod history;
mod info;
mod inspect;
mod inspected;
mod judge;
mod labelled;
mod labelled_table;
mod mirror;
mod model;
mod output;
mod overview;
mod profile;
pub mod quantity;
mod recording;
mod records;
#[cfg(feature = "register")]
mod register;
mod report;
mod review;
mod rules;
mod simulate;
mod table;
mod toml_file;
mod train;

pub use calibrate::{Calibrate, Calibrated};
pub use changes::ChangeRecord;
pub use compare::{Compare, Compared};
pub use cordscan_core::nalgebra;
pub use cordscan_inspect::{
    Act, AssetKind, Axis, Break, Channel, Offset, Samples, Standing, Trend, Unit,
};
pub use denoised::Denoised;
pub use error::Error;
pub use evaluate::{Detection, Evaluation, RegressionEvaluation};
pub use feature_table::FeatureTable;
pub use findings_file::FindingsFile;
#[cfg(feature = "register")]
pub use history::{History, RuleTrend, RunSummary, SeenRecord, TrackRecord};
pub use info::{ChannelInfo, Info, TrainingInfo};
pub use inspect::{Inspect, Keep, Update};
pub use inspected::{Inspected, InspectedAsset};
pub use judge::Judge;
pub use labelled::{LabelledRecording, labels_path, with_labels_beside};
pub use labelled_table::{Columns, LabelledTable, Task};
pub use model::{LibsvmFiles, Model, ModelKind, Predicted, Predictions, Regressor};
pub use output::{FileKind, Output, Outputs, discard_unfinished};
pub use overview::Traces;
pub use profile::{AssetData, Calibration, Profile};
pub use recording::{Input, Live, Origin, Reading, Recording};
pub use records::{
    AreaRecord, AssetRecord, BreakRecord, CoverageRecord, DecisionRecord, Extent, FindingRecord,
    IndicationRecord, Location, SpliceRecord, StretchRecord,
};
#[cfg(feature = "register")]
pub use register::{Added, Register};
pub use report::Report;
pub use review::Review;
pub use rules::{ReviewRecord, Rules, Verdict};
pub use simulate::{Asset, Simulation};
pub use table::Table;
pub use train::{Classifier, Train, Trained, Warning};
pub use {
    cordscan_core as data, cordscan_elm as elm, cordscan_inspect as chain, cordscan_io as io,
    cordscan_multiclass as multiclass, cordscan_multiclass::svm, cordscan_signal as signal,
    cordscan_sim as sim,
};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
