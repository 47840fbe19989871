//! What comes out.

use std::ops::Range;

use cordscan_signal::condition::FaultKind;

use crate::UNKNOWN;

/// What was found in a recording, or in the part of it that has arrived.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Inspection {
    /// The events, in order.
    pub findings: Vec<Finding>,
    /// The events that the model has learned to take for [`NOT_A_DEFECT`](crate::NOT_A_DEFECT).
    pub dismissed: Vec<Finding>,
    /// Where damage could have gone unseen.
    pub not_assessed: Vec<NotAssessed>,
    /// The single-sample spikes that were taken out.
    pub spikes: usize,
    /// The periods of the steady waves that were taken out, in the axis's unit.
    pub periods: Vec<f64>,
    /// The cleaned signal, if [`Inspector::with_trace`](crate::Inspector::with_trace) asked for it.
    pub trace: Vec<Trace>,
}

/// Some evenly spaced samples, conditioned and denoised.
#[derive(Clone, Debug, PartialEq)]
pub struct Trace {
    /// The input row that each lies at.
    pub rows: Vec<f64>,
    /// Each one's position, time or number, as the axis has it.
    pub coordinates: Vec<f64>,
    /// Each channel's samples; NaN where there was nothing to clean.
    pub channels: Vec<Vec<f64>>,
}

impl Inspection {
    /// Adds what a later part of the recording gave.
    pub fn extend(&mut self, later: Self) {
        self.findings.extend(later.findings);
        self.dismissed.extend(later.dismissed);
        self.not_assessed.extend(later.not_assessed);
        self.trace.extend(later.trace);
        self.spikes += later.spikes;
        later.periods.into_iter().for_each(|period| self.note_period(period));
    }

    /// Lists a period, unless one within a tenth of it is there.
    pub(crate) fn note_period(&mut self, period: f64) {
        if self.periods.iter().all(|known| (known / period - 1.0).abs() > 0.1) {
            self.periods.push(period);
        }
    }
}

/// A stretch of a recording.
#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    /// In the rows as they were given, from 0.
    pub rows: Range<usize>,
    /// From the lower position to the higher, if positions are known.
    pub metres: Option<Range<f64>>,
}

/// One event.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    /// Where.
    pub place: Place,
    /// The channels that show it most, from 0.
    pub channels: Vec<usize>,
    /// Its largest departure from the baseline after denoising, in the recording's unit.
    pub amplitude: f64,
    /// How many standard deviations of the local noise it reaches, at the scale that suits it best.
    pub snr: f64,
    /// What a model takes it for; `None` without one.
    pub class: Option<Class>,
    /// Its values of the model's [`FeatureSet`](crate::FeatureSet), or of the default one.
    pub features: Vec<f64>,
    /// Its strongest channel, cleaned: the lowest and the highest value of up to 64 equal parts.
    pub waveform: Vec<[f64; 2]>,
    pub(crate) traits: crate::features::Traits,
}

/// A model's opinion.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Class {
    /// The class that it is most like.
    pub nearest: String,
    /// Whether it is like the training events of that class. If not, it needs a person's review.
    pub familiar: bool,
}

impl Class {
    /// The nearest class if the event is familiar, and otherwise [`UNKNOWN`].
    pub fn name(&self) -> &str {
        if self.familiar { &self.nearest } else { UNKNOWN }
    }
}

/// A stretch in which some channels say nothing that can be trusted.
#[derive(Clone, Debug, PartialEq)]
pub struct NotAssessed {
    /// Where.
    pub place: Place,
    /// The channels, from 0.
    pub channels: Vec<usize>,
    /// Why.
    pub reason: Reason,
}

/// Why a stretch wasn't assessed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reason {
    /// There are no samples, or they aren't numbers.
    Missing,
    /// The value doesn't change.
    Dead,
    /// The value rests against the end of the channel's range.
    Clipped,
    /// There are too few samples to tell a defect from noise.
    TooShort,
    /// The run went backwards, or stopped somewhere between two pulses of its encoder.
    Unplaced,
}

impl Reason {
    /// Its name in snake case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Missing => "missing",
            Self::Dead => "dead",
            Self::Clipped => "clipped",
            Self::TooShort => "too_short",
            Self::Unplaced => "unplaced",
        }
    }
}

impl From<FaultKind> for Reason {
    fn from(kind: FaultKind) -> Self {
        match kind {
            FaultKind::Missing => Self::Missing,
            FaultKind::Dead => Self::Dead,
            FaultKind::Clipped => Self::Clipped,
            FaultKind::TooShort => Self::TooShort,
        }
    }
}
