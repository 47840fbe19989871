//! What goes wrong with an instrument.

use std::ops::Range;

use crate::{Error, check};

/// A fault of the instrument.
#[derive(Clone, Debug, PartialEq)]
pub enum Fault {
    /// Interference multiplies the noise by this.
    Noise(f64),
    /// The amplifier's gain is multiplied by this.
    Gain(f64),
    /// The magnet gives this share of its field. The noise stays as it is.
    Magnet(f64),
    /// These channels give only their amplifiers' noise and hum.
    Unplugged(Range<usize>),
}

impl Fault {
    pub(crate) fn check(&self) -> Result<(), Error> {
        match self {
            Self::Noise(times) | Self::Gain(times) | Self::Magnet(times) => {
                check("a fault's factor", *times, 0.0, 1e6)
            }
            Self::Unplugged(_) => Ok(()),
        }
    }

    /// What it multiplies one channel's field by, its noise, and all that it records.
    pub(crate) fn factors(&self, channel: usize) -> [f64; 3] {
        match self {
            Self::Noise(times) => [1.0, *times, 1.0],
            Self::Gain(times) => [1.0, 1.0, *times],
            Self::Magnet(share) => [*share, 1.0, 1.0],
            Self::Unplugged(channels) => [f64::from(!channels.contains(&channel)), 1.0, 1.0],
        }
    }
}
