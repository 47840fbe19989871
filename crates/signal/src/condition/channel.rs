//! What conditioning gives for one channel.

use super::faults::Fault;

/// One conditioned channel.
#[derive(Clone, Debug, PartialEq)]
pub struct Channel {
    /// Finite samples without spikes and periodic waves. The baseline is still there. Missing and
    /// dead stretches are bridged.
    pub samples: Vec<f64>,
    /// The stretches that can't be assessed, in order.
    pub faults: Vec<Fault>,
    /// The standard deviation of its white noise; 0 if it is dead throughout.
    pub noise: f64,
    /// Where spikes were taken out.
    pub spikes: Vec<usize>,
    /// Its quantisation noise, below which no noise level is taken.
    pub(crate) noise_floor: f64,
}
