//! The cleaned signal, for people to look at.

use std::ops::Range;

use cordscan_signal::Denoiser;
use cordscan_signal::condition::{Channel, FaultKind};
use rayon::prelude::*;
use serde::Serialize;

use super::axis::SampleAxis;
use crate::Error;

/// Which signal a trace holds.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Traced {
    /// For display. It is thresholded, as that keeps peaks of any width.
    Denoised,
    /// For measuring.
    WithNoise,
}

/// Some evenly spaced samples, conditioned and denoised.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Trace {
    /// The input row that each lies at.
    pub rows: Vec<f64>,
    /// Each one's position, time or number, as the axis has it.
    pub coordinates: Vec<f64>,
    /// Each channel's samples; NaN where there was nothing to clean.
    pub channels: Vec<Vec<f64>>,
}

impl Trace {
    /// A tile's core, from its channels without their baselines.
    pub(crate) fn of(
        axis: &SampleAxis,
        levelled: &[Channel],
        core: Range<usize>,
        kind: Traced,
    ) -> Result<Self, Error> {
        let clean = |channel: &Channel| {
            if kind == Traced::WithNoise {
                return Ok(channel.samples[core.clone()].to_vec());
            }
            let mut cleaned = Denoiser::default().apply(&channel.samples)?;
            let made_up = channel.faults.iter().filter(|fault| fault.kind != FaultKind::Clipped);
            made_up.for_each(|fault| cleaned[fault.samples.clone()].fill(f64::NAN));
            Ok(cleaned[core.clone()].to_vec())
        };
        Ok(Self {
            rows: axis.rows[core.clone()].to_vec(),
            coordinates: axis.coordinates[core.clone()]
                .iter()
                .map(|x| x * axis.direction)
                .collect(),
            channels: levelled.par_iter().map(clean).collect::<Result<_, Error>>()?,
        })
    }
}
