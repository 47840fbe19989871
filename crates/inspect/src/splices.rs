//! A belt's splices, and where other findings lie from them.

use crate::ranges::{middle, span};
use crate::{Finding, Inspection};

/// One line of a belt's splice register.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Splice {
    /// From 1.
    pub number: usize,
    /// Its centre; in a comparison, in the new run if that shows it.
    pub position_m: Option<f64>,
    /// Its centre in the base run of a comparison.
    pub base_m: Option<f64>,
    /// The length of its signal, which reaches a little beyond the splice.
    pub length_m: f64,
    /// Its change of length since the base run, if that could be measured.
    pub elongation: Option<Elongation>,
}

/// How much longer a splice is than it was.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Elongation {
    /// Below 0 if it is shorter.
    pub metres: f64,
    /// Two standard deviations, by our estimate.
    pub uncertainty_m: f64,
}

/// A place as a crew finds it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AfterSplice {
    /// The number of the splice before it.
    pub splice: usize,
    /// From that splice's centre.
    pub metres: f64,
}

impl AfterSplice {
    /// `splices` are numbers and rising positions. On a loop, the last also comes before the first.
    pub(crate) fn among(
        splices: &[(usize, f64)],
        at: f64,
        loop_length: Option<f64>,
    ) -> Option<Self> {
        let last_before = |at: f64| {
            let (splice, position) = splices[..splices.partition_point(|it| it.1 <= at)].last()?;
            Some(Self { splice: *splice, metres: at - position })
        };
        last_before(at).or_else(|| last_before(at + loop_length?))
    }
}

impl Inspection {
    /// The splices, numbered as the run met them.
    pub fn splices(&self) -> Vec<Splice> {
        let splice = |(finding, number): (&Finding, usize)| Splice {
            number,
            position_m: Some(middle(&finding.place.along)),
            base_m: None,
            length_m: span(&finding.place.along),
            elongation: None,
        };
        self.findings.iter().filter(|finding| finding.splice).zip(1..).map(splice).collect()
    }
}

/// Counts a run's splices, and places the other findings after them.
#[derive(Default)]
pub(crate) struct SpliceCount(Option<(usize, f64)>);

impl SpliceCount {
    pub fn place(&mut self, finding: &mut Finding) {
        let at = middle(&finding.place.along);
        if finding.splice {
            self.0 = Some((self.0.map_or(1, |(number, _)| number + 1), at));
        } else {
            finding.after_splice =
                self.0.map(|(splice, from)| AfterSplice { splice, metres: (at - from).abs() });
        }
    }
}
