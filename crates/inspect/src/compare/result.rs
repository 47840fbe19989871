//! What a comparison gives.

use std::ops::Range;

use serde::Serialize;

use crate::place::span;
use crate::{AfterSplice, Inspection, Offset, Splice};

/// What changed between two runs. Places are in the axis's unit.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Comparison {
    /// The earlier run by itself.
    pub base: Inspection,
    /// The later run by itself.
    pub new: Inspection,
    /// How they line up at the new run's start.
    pub offset: Offset,
    /// The length of one revolution in the base run, if the runs show it.
    pub loop_length: Option<f64>,
    /// The new run's gain against the base run's.
    pub gain: f64,
    /// The same for its noise. A gain well above this may really be growth of nearly all findings.
    pub noise_ratio: f64,
    /// The least growth that the runs' repeatability shows in a strong finding, as a factor.
    pub least_growth: f64,
    /// One for each place that either run has a finding at, the worst first.
    pub changes: Vec<Change>,
    /// The splices, numbered along the base run.
    pub splices: Vec<Splice>,
    /// Both runs' cleaned signals, side by side.
    pub outline: Outline,
}

/// One place that either run has a finding at.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Change {
    /// What became of it.
    pub status: Status,
    /// Why, where its size doesn't say.
    pub remark: Option<Remark>,
    /// Where the base run shows it.
    pub base: Option<Sighting>,
    /// Where the new run shows it.
    pub new: Option<Sighting>,
    /// Where it is along the base run, even if only the new run shows it.
    pub along: Range<f64>,
    /// Its new size over its old, with the gain taken out. Size is the root of the signal's energy.
    pub growth: Option<f64>,
    /// Where it is from the splice before it, along the base run.
    pub after_splice: Option<AfterSplice>,
    /// Its strongest channel in the base run and in the new one, at equal gain; empty if a run
    /// didn't assess the place.
    pub waveforms: [Vec<f64>; 2],
}

/// A place in one run.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Sighting {
    /// Its findings, as indices into [`Inspection::findings`]. One defect may come in several parts,
    /// or in none if its signal is there but just too weak.
    pub findings: Vec<usize>,
    /// Their centre.
    pub centre: f64,
}

/// What became of a finding, from the worst to the best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// The base run has no sign of it.
    New,
    /// It is larger or longer by more than the runs' repeatability, or has a new part.
    Grown,
    /// A run didn't reach or assess the place, or is too noisy there to rule out much growth.
    NotAssessed,
    /// The new run has no sign of it.
    NotFound,
    /// It is no larger, as far as the runs can tell.
    Unchanged,
}

impl Status {
    /// All, in order.
    pub const ALL: [Self; 5] =
        [Self::New, Self::Grown, Self::NotAssessed, Self::NotFound, Self::Unchanged];

    /// Its name in snake case.
    pub fn name(self) -> &'static str {
        match self {
            Self::New => "new",
            Self::Grown => "grown",
            Self::NotAssessed => "not_assessed",
            Self::NotFound => "not_found",
            Self::Unchanged => "unchanged",
        }
    }
}

/// Why a finding counts as grown though its size hasn't changed much, or wasn't assessed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Remark {
    /// It is a splice that has become longer.
    Longer,
    /// Part of it is far stronger than anything there was.
    NewPart,
    /// A person has counted more broken wires or cords in it.
    Counted,
    /// A person has added it, and neither run's signal shows it.
    ByEye,
    /// The other run doesn't reach it, or one ends there.
    OutOfReach,
    /// A run's channels were missing, dead or clipped there.
    Fault,
    /// The runs are too noisy there to rule out much growth.
    TooNoisy,
}

impl Remark {
    /// Its name in snake case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Longer => "longer",
            Self::NewPart => "new_part",
            Self::Counted => "counted",
            Self::ByEye => "by_eye",
            Self::OutOfReach => "out_of_reach",
            Self::Fault => "fault",
            Self::TooNoisy => "too_noisy",
        }
    }
}

/// The lowest and the highest value of any channel, in equal parts of the base run.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Outline {
    /// The stretch that the parts fill.
    pub along: Range<f64>,
    /// The base run's parts, and the new run's at equal gain; `None` where it didn't reach.
    pub runs: [Vec<Option<[f64; 2]>>; 2],
}

impl Outline {
    /// The number of parts, unless the run has fewer than eight samples for each.
    const PARTS: usize = 1500;

    pub(super) fn new(along: Range<f64>, step: f64) -> Self {
        let parts = ((span(&along) / step / 8.0) as usize).clamp(1, Self::PARTS);
        Self { along, runs: [vec![None; parts], vec![None; parts]] }
    }

    pub(super) fn add(&mut self, run: usize, at: f64, [low, high]: [f64; 2]) {
        let part = (at - self.along.start) / span(&self.along) * self.runs[run].len() as f64;
        if let (true, Some(part)) = (part >= 0.0, self.runs[run].get_mut(part as usize)) {
            *part = Some(part.map_or([low, high], |[a, b]| [a.min(low), b.max(high)]));
        }
    }

    /// The share of the base run that the new one reached.
    pub fn overlap(&self) -> f64 {
        self.runs[1].iter().flatten().count() as f64
            / self.runs[0].iter().flatten().count().max(1) as f64
    }
}
