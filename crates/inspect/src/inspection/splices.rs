//! A belt's splices, and where other findings lie from them.

use serde::Serialize;

use super::findings::{AfterSplice, Finding};
use crate::Layout;
use crate::chain::{Event, shows_splices};
use crate::measure::EventSignal;
use crate::place::{middle, span};

/// What reaches across a belt for less than this is a tear, not a splice.
const SHORTEST_SPLICE_M: f64 = 0.25;
/// Two waves, in the lags at which the autocorrelation halves. One pulse is shorter, at any lift-off.
const LEAST_LAGS: f64 = 12.0;

/// One line of a belt's splice register.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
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
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Elongation {
    /// Below 0 if it is shorter.
    pub metres: f64,
    /// Two standard deviations, by our estimate.
    pub uncertainty_m: f64,
}

/// The splices among some findings, numbered in their order.
pub(super) fn register(findings: &[Finding]) -> Vec<Splice> {
    let splice = |(finding, number): (&Finding, usize)| Splice {
        number: finding.names.first().map_or(number, |name| name.number),
        position_m: Some(middle(&finding.place.along)),
        base_m: None,
        length_m: span(&finding.place.along),
        elongation: None,
    };
    findings.iter().filter(|finding| finding.splice).zip(1..).map(splice).collect()
}

/// Whether an event has the shape of a belt's splice: steps across most of the belt, each of which a
/// sensor meets in turn. A tear is one pulse in each sensor, however far it slants.
pub(super) fn has_splice_shape(
    event: &Event,
    signal: &EventSignal,
    layout: &Layout,
    step: f64,
) -> bool {
    shows_splices(layout) && event.wide && {
        let length = signal.usual_length(&event.detected.channels);
        length * step >= SHORTEST_SPLICE_M && length >= LEAST_LAGS * signal.wavelength()
    }
}

/// Whether a class is one of splices.
pub fn names_a_splice(class: &str) -> bool {
    class.to_lowercase().contains("splice")
}

/// Counts a run's splices, and places the other findings after them.
#[derive(Default)]
pub(super) struct SpliceCount(Option<(usize, f64)>);

impl SpliceCount {
    pub fn place(&mut self, finding: &mut Finding) {
        let at = middle(&finding.place.along);
        if finding.splice {
            finding.after_splice = None;
            let next = self.0.map_or(1, |(number, _)| number + 1);
            self.0 = Some((finding.names.first().map_or(next, |name| name.number), at));
        } else {
            finding.after_splice =
                self.0.map(|(splice, from)| AfterSplice { splice, metres: (at - from).abs() });
        }
    }
}
