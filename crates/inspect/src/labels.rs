//! What is known to be in a recording.

use std::ops::Range;

use crate::{Error, Unit};

/// The class of a label that marks a false finding. A model learns to set such events aside.
pub const NOT_A_DEFECT: &str = "not_a_defect";
/// The class of a finding that is unlike anything in training. As a label it teaches nothing.
pub const UNKNOWN: &str = "unknown";
/// The class of a stretch with damage so dense that single defects can't be told apart. As a label it
/// teaches nothing.
pub const DISTRIBUTED: &str = "distributed_damage";
/// The class of a stretch that has lost metallic area. As a label it teaches a model nothing.
pub const AREA_LOSS: &str = "area_loss";

/// What is truly at some place in a recording.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Label {
    /// Any name; [`NOT_A_DEFECT`], [`UNKNOWN`], [`DISTRIBUTED`] and [`AREA_LOSS`] have meanings of their own.
    pub class: String,
    /// Where.
    pub span: Span,
}

/// A stretch of a recording.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub enum Span {
    /// By its rows, from 0.
    Rows(Range<usize>),
    /// By position.
    Metres(Range<f64>),
}

impl Label {
    /// Whether it names something that must be found.
    pub fn is_defect(&self) -> bool {
        ![NOT_A_DEFECT, UNKNOWN, DISTRIBUTED, AREA_LOSS].contains(&self.class.as_str())
    }

    pub(crate) fn check_all(labels: &[Self], unit: Unit) -> Result<(), Error> {
        let fault = |label: &Self| match &label.span {
            _ if label.class.is_empty() => Some("it has no class"),
            Span::Rows(rows) if rows.start > rows.end => Some("it ends before it starts"),
            Span::Metres(_) if unit != Unit::Metres => {
                Some("it is in metres, but the recording has no spacing or positions")
            }
            Span::Metres(metres)
                if !(0.0..f64::INFINITY).contains(&(metres.end - metres.start)) =>
            {
                Some("it ends before it starts, or isn't finite")
            }
            _ => None,
        };
        let first = labels
            .iter()
            .enumerate()
            .find_map(|(label, it)| Some(Error::Label { label, cause: fault(it)? }));
        first.map_or(Ok(()), Err)
    }
}

/// The broken wires or cords that a class names, as `2` and `2_wires` do.
pub fn breaks_named(class: &str) -> Option<u32> {
    let (number, rest) =
        class.split_at(class.find(|c: char| !c.is_ascii_digit()).unwrap_or(class.len()));
    let rest = rest.to_lowercase().replace([' ', '_', '-'], "");
    let noun = rest.trim_start_matches("broken");
    let is_plain = rest.is_empty() || ["wire", "wires", "cord", "cords"].contains(&noun);
    number.parse().ok().filter(|_| is_plain)
}
