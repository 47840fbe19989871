//! Takes out of raw channels what isn't the specimen's, and says where they measured nothing.

mod baseline;
mod channel;
mod faults;
mod periodic;
mod spikes;

use rayon::prelude::*;

pub use self::baseline::remove_baseline;
pub use self::channel::Channel;
pub use self::faults::{Fault, FaultKind};
pub use self::periodic::{Wave, same_period};
pub use self::spikes::remove_spikes;
use crate::error::check_length;
use crate::medians::median_of;
use crate::{Error, noise_level};

/// The most by which a channel's gain is corrected. A channel that differs more is just noisy.
pub(crate) const MAX_GAIN_ERROR: f64 = 1.3;

/// Conditioned channels of one length.
#[derive(Clone, Debug, PartialEq)]
pub struct Conditioned {
    channels: Vec<Channel>,
    waves: Vec<Wave>,
}

impl Conditioned {
    /// Conditions channels of some thousands of samples each, in which NaN marks a missing one.
    ///
    /// It finds faults, takes out single-sample spikes, and finds and takes out steady periodic
    /// waves, such as mains hum and a rope's strand wave. Runs on rayon's threads.
    pub fn new(columns: Vec<Vec<f64>>) -> Result<Self, Error> {
        Self::expecting(columns, None)
    }

    /// The same, where a wave of some period is known to be there. It is measured and taken out, however
    /// faint it is.
    pub fn expecting(columns: Vec<Vec<f64>>, period: Option<f64>) -> Result<Self, Error> {
        let length =
            columns.first().map(Vec::len).filter(|&length| length > 0).ok_or(Error::Empty)?;
        columns.iter().try_for_each(|column| check_length("samples", length, column.len()))?;
        let mut channels: Vec<Channel> = columns.into_par_iter().map(Channel::new).collect();
        let waves = periodic::remove(&mut channels, period);
        channels.par_iter_mut().for_each(|channel| {
            if channel.noise > 0.0 && !waves.is_empty() {
                faults::bridge(&mut channel.samples, &channel.faults);
                channel.noise = channel.live_noise();
            }
        });
        Ok(Self { channels, waves })
    }

    /// The channels.
    pub fn channels(&self) -> &[Channel] {
        &self.channels
    }

    /// The channels, to keep.
    pub fn into_channels(self) -> Vec<Channel> {
        self.channels
    }

    /// The periods of the waves that were taken out, in samples, the strongest first.
    pub fn periods(&self) -> Vec<f64> {
        self.waves.iter().map(|wave| wave.period).collect()
    }

    /// Those waves.
    pub fn waves(&self) -> &[Wave] {
        &self.waves
    }

    /// The median noise of the live channels, if there are any.
    pub fn noise(&self) -> Option<f64> {
        let live = self.channels.iter().map(|channel| channel.noise).filter(|&noise| noise > 0.0);
        Some(median_of(live)).filter(|&noise| noise > 0.0)
    }

    /// Each channel's gain against the typical one, as their noise shows it; within a factor of 1.3.
    pub fn gains(&self) -> Vec<f64> {
        let typical = self.noise();
        let gain = |channel: &Channel| match typical {
            Some(typical) if channel.noise > 0.0 => {
                (channel.noise / typical).clamp(1.0 / MAX_GAIN_ERROR, MAX_GAIN_ERROR)
            }
            _ => 1.0,
        };
        self.channels.iter().map(gain).collect()
    }
}

impl Channel {
    fn new(mut samples: Vec<f64>) -> Self {
        let spikes = remove_spikes(&mut samples);
        let (faults, noise_floor) = faults::find(&samples);
        faults::bridge(&mut samples, &faults);
        let mut channel = Self { samples, faults, noise: 0.0, spikes, noise_floor };
        channel.noise = channel.live_noise();
        channel
    }

    /// The stretches whose samples are made up.
    pub(crate) fn bridged(&self) -> impl Iterator<Item = std::ops::Range<usize>> {
        self.faults.iter().filter(|fault| fault.bridged).map(|fault| fault.samples.clone())
    }

    fn live_noise(&self) -> f64 {
        if self.bridged().next().is_none() {
            return noise_level(&self.samples).max(self.noise_floor);
        }
        let mut live = self.samples.clone();
        self.bridged().for_each(|range| live[range].fill(f64::NAN));
        live.retain(|sample| !sample.is_nan());
        noise_level(&live).max(self.noise_floor)
    }
}
