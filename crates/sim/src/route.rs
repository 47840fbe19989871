//! Where on an asset a run goes, and how well it measures the distance.

use std::f64::consts::TAU;

use crate::{Asset, Error, check};

/// The distance in which the distance error swings up, down and back.
const ERROR_PERIOD_M: f64 = 70.0;

/// Where on an asset a run goes. Past either end it comes round to the other, as on a belt.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Route {
    /// Where on the asset it starts. Its own positions start at 0 and rise.
    pub start_m: f64,
    /// How far it goes, by its own positions.
    pub length_m: f64,
    /// Whether it goes toward the asset's start.
    pub reversed: bool,
    /// The largest share by which it covers more than it measures; from −0.1 to 0.1. Along the run,
    /// the share swings between this and −0.4 times this.
    pub distance_error: f64,
}

impl Route {
    /// From an asset's start to its end, without error.
    pub fn whole(asset: &Asset) -> Self {
        Self { start_m: 0.0, length_m: asset.length_m, reversed: false, distance_error: 0.0 }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        check("start_m", self.start_m, -1e6, 1e6)?;
        check("length_m", self.length_m, 0.1, 1e6)?;
        check("distance_error", self.distance_error, -0.1, 0.1)
    }

    /// The place on the asset at one of the run's positions, with revolutions counted on.
    pub(crate) fn place(&self, position: f64) -> f64 {
        let swing = (TAU * position / ERROR_PERIOD_M).sin() * ERROR_PERIOD_M / TAU;
        let covered = position + self.distance_error * (0.3 * position + 0.7 * swing);
        if self.reversed { self.start_m - covered } else { self.start_m + covered }
    }

    /// The inverse of [`Route::place`].
    pub(crate) fn position(&self, place: f64) -> f64 {
        let sign = if self.reversed { -1.0 } else { 1.0 };
        // Each step takes off nine tenths of the error, or more.
        (0..16).fold(0.0, |position, _| position + sign * (place - self.place(position)))
    }
}
