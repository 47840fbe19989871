//! The channel for the loss of metallic area (LMA): the main flux, averaged over the head's length.

use std::ops::Range;

use crate::{Asset, Error, check};

/// The length over which the head averages.
const HEAD_M: f64 = 0.12;
/// What the channel reads without any steel, and for the whole section, in the asset's unit of field.
const READINGS: [f64; 2] = [7.0, 57.0];
/// The share of the section that one wire is.
const ONE_WIRE: f64 = 1.0 / 114.0;

impl Asset {
    /// Takes a percentage of the section out of a stretch, evenly, as wear does. Only the area channel shows it.
    pub fn lose_area(&mut self, metres: Range<f64>, percent: f64) -> Result<(), Error> {
        check("the loss's start", metres.start, 0.0, self.length_m)?;
        check("the loss's end", metres.end, metres.start, self.length_m)?;
        check("percent", percent, 0.0, 100.0)?;
        self.losses.push((metres, percent));
        Ok(())
    }

    /// Each stretch that has lost area, with its percentage.
    pub fn losses(&self) -> &[(Range<f64>, f64)] {
        &self.losses
    }

    pub(crate) fn area_reading(&self, x: f64) -> f64 {
        let under = |along: &Range<f64>| {
            (along.end.min(x + HEAD_M / 2.0) - along.start.max(x - HEAD_M / 2.0)).max(0.0) / HEAD_M
        };
        let worn: f64 =
            self.losses.iter().map(|(along, percent)| under(along) * percent / 100.0).sum();
        let broken: f64 = self.gaps_near(x, HEAD_M).map(|gap| under(&gap.along) * ONE_WIRE).sum();
        READINGS[0] + (READINGS[1] - READINGS[0]) * (1.0 - worn - broken).max(0.0)
    }
}
