//! Why a recording can't be inspected or learned from.

use serde::Serialize;

use crate::Offset;

/// Why a live recording ended before its time.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, thiserror::Error)]
pub enum Break {
    /// It was asked to stop.
    #[error("it was interrupted")]
    Interrupted,
    /// Its source failed, for this reason.
    #[error("{0}")]
    Dropped(String),
}

/// Why a recording can't be inspected or learned from.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant and fields")]
pub enum Error {
    #[error(transparent)]
    Data(#[from] cordscan_core::Error),
    #[error(transparent)]
    Parameter(#[from] cordscan_core::OutOfRange),
    #[error(transparent)]
    Signal(#[from] cordscan_signal::Error),
    #[error(transparent)]
    Svm(#[from] cordscan_multiclass::Error),
    #[error(transparent)]
    Elm(#[from] cordscan_elm::Error),
    /// What a [`Recording`](crate::Recording) gives when it can't be read.
    #[error(transparent)]
    Source(Box<dyn std::error::Error + Send + Sync>),
    /// What one that can't be read again gives instead. An inspection keeps what came before.
    #[error("the recording broke off ({0})")]
    BrokenOff(Break),
    #[error("can't set the signal aside in the folder for temporary files: {0}")]
    Spool(std::io::Error),
    #[error("the recording has no samples")]
    Empty,
    #[error("the recording's time or position never changes")]
    NoMovement,
    #[error("the recording has {found} channels, but the model is for {expected}")]
    Channels { expected: usize, found: usize },
    #[error(
        "the recording is measured in {found}, but the model in {expected}; give both the same kind of axis"
    )]
    Unit { expected: &'static str, found: &'static str },
    #[error(
        "the recording's samples are {found} {unit} apart, too coarse for a model trained at {expected}"
    )]
    TooCoarse { expected: f64, found: f64, unit: &'static str },
    #[error(
        "the recording's noise is {found:.3e}, but the model's was {expected:.3e}; is it in other units, or from another instrument?"
    )]
    SignalScale { expected: f64, found: f64 },
    #[error(
        "the rope's diameter and lift-off must be given for all recordings of a model, or for none"
    )]
    RopeSetup,
    #[error("label {label} (counting from 0) is unusable: {cause}")]
    Label { label: usize, cause: &'static str },
    #[error(
        "no label of a defect matches an event; check that the labels belong to these recordings, in their units"
    )]
    NothingToLearn,
    #[error("the classifier's training didn't converge; lower C")]
    NotConverged,
    #[error("the base run has {base}, but the new one has {new}")]
    Unlike { base: String, new: String },
    #[error(
        "the runs don't match: their {} and {} findings line up no better than by chance, so they are of different assets, overlap too little, or have too few findings",
        findings[0], findings[1]
    )]
    NoMatch { findings: [usize; 2] },
    #[error("the runs match in more than one way: at {}, and at {}", .0[0], .0[1])]
    Ambiguous([Offset; 2]),
    #[error("the runs don't match at or near the given offset")]
    WrongOffset,
    #[error("a rule needs positions in metres, and the recording has none")]
    NoPositions,
    #[error("the recording has {found} local-flaw channels, but the calibration is for {expected}")]
    CalibratedChannels { expected: usize, found: usize },
    #[error(
        "axes names {rings} rings or rows, but {channels} channels don't make one to three of equal size"
    )]
    Axes { rings: usize, channels: usize },
    #[error("a calibration needs {0}")]
    CalibrationNeeds(&'static str),
    #[error("known defect {known} (counting from 0) {cause}")]
    Known { known: usize, cause: String },
    #[error(
        "the field of a break misses {:.0}% of the known ones; check lift_off, axes, the order of lf, and the diameter or the pitches",
        100.0 * .0
    )]
    PoorFit(f64),
    #[error(transparent)]
    Leakage(#[from] cordscan_leakage::Error),
    #[error("recording {index} (counting from 0): {source}")]
    InRecording { index: usize, source: Box<Self> },
}
