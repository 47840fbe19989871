//! What comes out.

use std::ops::Range;

use cordscan_signal::condition::FaultKind;

use crate::{AfterSplice, UNKNOWN};

/// What was found in a recording, or in the part of it that has arrived.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Inspection {
    /// The events, in order.
    pub findings: Vec<Finding>,
    /// The events that the model has learned to take for [`NOT_A_DEFECT`](crate::NOT_A_DEFECT).
    pub dismissed: Vec<Finding>,
    /// Where damage could have gone unseen.
    pub not_assessed: Vec<NotAssessed>,
    /// The stretch that has been looked at; `None` until there is any.
    pub covered: Option<Place>,
    /// The step between the samples that were looked at, in the axis's unit.
    pub step: f64,
    /// The single-sample spikes that were taken out.
    pub spikes: usize,
    /// The periods of the steady waves that were taken out, in the axis's unit.
    pub periods: Vec<f64>,
    /// The cleaned signal, if [`Inspector::with_trace`](crate::Inspector::with_trace) asked for it.
    pub trace: Vec<Trace>,
    /// Whether the coordinates fall from row to row.
    pub falling: bool,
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
        self.falling |= later.falling;
        if let Some(place) = later.covered {
            self.cover(place, later.step);
        }
        self.spikes += later.spikes;
        later.periods.into_iter().for_each(|period| self.note_period(period));
    }

    pub(crate) fn cover(&mut self, place: Place, step: f64) {
        self.covered =
            Some(self.covered.as_ref().map_or(place.clone(), |so_far| so_far.with(&place)));
        self.step = step;
    }

    /// Notes that the recording ended before its time, so that what lay ahead wasn't assessed.
    pub fn break_off(&mut self, channels: usize) {
        let Some(Place { rows, along, metres }) = &self.covered else { return };
        let end = if self.falling { along.start } else { along.end };
        let place = Place {
            rows: rows.end..rows.end,
            along: end..end,
            metres: metres.as_ref().map(|_| end..end),
        };
        self.not_assessed.push(NotAssessed {
            place,
            channels: (0..channels).collect(),
            reason: Reason::BrokenOff,
        });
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
    /// From the lower position, time or sample number to the higher, as the axis has it.
    pub along: Range<f64>,
    /// The same, if those are positions.
    pub metres: Option<Range<f64>>,
}

impl Place {
    /// The stretch that holds both.
    pub(crate) fn with(&self, other: &Self) -> Self {
        let along = crate::ranges::union(&self.along, &other.along);
        let rows = self.rows.start.min(other.rows.start)..self.rows.end.max(other.rows.end);
        Self { rows, metres: self.metres.as_ref().map(|_| along.clone()), along }
    }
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
    /// Whether it is a belt's splice. If a model has a class with "splice" in its name, that decides.
    /// Otherwise a splice is what reaches across most channels for a quarter of a metre or more.
    pub splice: bool,
    /// Where it is from the last splice before it, unless it is one.
    pub after_splice: Option<AfterSplice>,
    /// Its values of the model's [`FeatureSet`](crate::FeatureSet), or of the default one.
    pub features: Vec<f64>,
    /// Its strongest channel, cleaned: the lowest and the highest value of up to 64 equal parts.
    pub waveform: Vec<[f64; 2]>,
    pub(crate) traits: crate::features::Traits,
}

impl Finding {
    /// The lag at which it has ceased to resemble itself, in samples: about a sixth of a wave.
    pub(crate) fn wavelength(&self) -> f64 {
        self.traits[3].exp()
    }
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
    /// A live recording ended here before its time.
    BrokenOff,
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
            Self::BrokenOff => "broken_off",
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
