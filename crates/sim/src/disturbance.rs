//! What a pass adds to the field: everything that isn't the specimen's.

use std::f64::consts::TAU;

use rand::RngExt;
use rand::rngs::ChaCha8Rng;
use rand_distr::StandardNormal;

use crate::{Error, Fault, check, stream};

/// One pass over an asset. Amplitudes are in the asset's unit of field.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Run {
    /// Samples a second.
    pub rate_hz: f64,
    /// The mean speed.
    pub speed_m_s: f64,
    /// The share by which the speed swings around its mean, over 40 seconds; below 1.
    pub speed_variation: f64,
    /// The standard deviation of the white noise when it is calm.
    pub noise: f64,
    /// What the noise is multiplied by in a burst. Bursts take about a tenth of the time.
    pub burst_gain: f64,
    /// The amplitude of the mains hum, which has a third harmonic.
    pub hum: f64,
    /// The mains frequency.
    pub mains_hz: f64,
    /// The amplitude of the baseline's drift, over half a minute and more.
    pub drift: f64,
    /// The standard deviation of the lift-off as it shakes at about 6 Hz, as a share of it.
    pub shaking: f64,
    /// What the instrument multiplies everything by.
    pub gain: f64,
    /// The share by which a channel's gain may differ from 1; below 1.
    pub gain_mismatch: f64,
    /// The chance that a sample is a spike of 20 times the noise.
    pub spike_rate: f64,
}

impl Run {
    /// A belt at 1 m/s, sampled every millimetre.
    pub fn belt() -> Self {
        Self {
            rate_hz: 1000.0,
            speed_m_s: 1.0,
            speed_variation: 0.1,
            noise: 0.06,
            burst_gain: 2.5,
            hum: 0.1,
            mains_hz: 50.0,
            drift: 0.5,
            shaking: 0.015,
            gain: 1.0,
            gain_mismatch: 0.15,
            spike_rate: 1e-5,
        }
    }

    /// A rope at 1 m/s, sampled every half millimetre.
    pub fn rope() -> Self {
        Self { rate_hz: 2000.0, ..Self::belt() }
    }

    /// The same pass at a steady speed, without any disturbance.
    pub fn undisturbed(self) -> Self {
        Self {
            speed_variation: 0.0,
            noise: 0.0,
            hum: 0.0,
            drift: 0.0,
            shaking: 0.0,
            gain_mismatch: 0.0,
            ..self
        }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        check("rate_hz", self.rate_hz, 100.0, 1e7)?;
        check("speed_m_s", self.speed_m_s, 1e-3, 100.0)?;
        check("speed_variation", self.speed_variation, 0.0, 0.99)?;
        check("burst_gain", self.burst_gain, 1.0, 100.0)?;
        check("mains_hz", self.mains_hz, 1.0, 1e4)?;
        check("shaking", self.shaking, 0.0, 0.2)?;
        check("gain", self.gain, 1e-9, 1e9)?;
        check("gain_mismatch", self.gain_mismatch, 0.0, 0.99)?;
        check("spike_rate", self.spike_rate, 0.0, 1.0)?;
        [("noise", self.noise), ("hum", self.hum), ("drift", self.drift)]
            .into_iter()
            .try_for_each(|(name, value)| check(name, value, 0.0, 1e6))
    }
}

/// The disturbances' state.
pub(crate) struct Disturbances {
    run: Run,
    rng: ChaCha8Rng,
    channels: Vec<Channel>,
    in_burst: bool,
    /// The noise's present gain, which follows the bursts smoothly.
    envelope: f64,
    /// The shaking: a damped oscillator of unit variance, driven by noise.
    shake: [f64; 2],
}

struct Channel {
    gain: f64,
    /// The steady field that it sits in.
    background: f64,
    hum: f64,
    /// Its share of each of the drift's three slow waves.
    drift: [f64; 3],
}

impl Disturbances {
    pub fn new(run: Run, channels: usize, seed: u64) -> Self {
        let mut rng = stream(seed, 1);
        let mut around = |middle: f64, swing: f64| middle + swing * rng.random_range(-1.0..1.0);
        let channel = |_| Channel {
            gain: run.gain * around(1.0, run.gain_mismatch),
            background: around(0.3, 0.2),
            hum: run.hum * around(1.0, 0.5),
            drift: [0.6, 0.4, 0.0].map(|shared| run.drift * around(shared, 0.4)),
        };
        let channels = (0..channels).map(channel).collect();
        Self { run, rng, channels, in_burst: false, envelope: 1.0, shake: [0.0; 2] }
    }

    /// Turns the field at one moment into what the instrument records.
    pub fn apply(&mut self, seconds: f64, frame: &mut [f64], fault: Option<&Fault>) {
        let step = 1.0 / self.run.rate_hz;
        // Bursts come every five seconds and last half of one, on average.
        self.in_burst ^= self.rng.random_bool(step / if self.in_burst { 0.5 } else { 4.5 });
        let target = if self.in_burst { self.run.burst_gain } else { 1.0 };
        self.envelope += (target - self.envelope) * step / 0.02;

        let (keep, (sin, cos)) = ((-3.0 * step).exp(), (TAU * 6.0 * step).sin_cos());
        let kick = (2.0 * (1.0 - keep * keep)).sqrt() * self.rng.sample::<f64, _>(StandardNormal);
        let [a, b] = self.shake;
        self.shake = [keep * (a * cos - b * sin), keep * (a * sin + b * cos) + kick];
        // The field falls with about the square of the lift-off.
        let nearness = (-2.0 * self.run.shaking * self.shake[0]).exp();

        let wave = |hz: f64| (TAU * hz * seconds).sin();
        let hum = wave(self.run.mains_hz) + 0.3 * wave(3.0 * self.run.mains_hz);
        let drifts = [171.0, 67.0, 29.0].map(|period| wave(1.0 / period));
        for (number, (value, channel)) in frame.iter_mut().zip(&self.channels).enumerate() {
            let [field, louder, gain] = fault.map_or([1.0; 3], |fault| fault.factors(number));
            let spike = if self.rng.random_bool(self.run.spike_rate) { 20.0 } else { 0.0 };
            let noise = self.run.noise
                * (spike + self.envelope * self.rng.sample::<f64, _>(StandardNormal));
            let drift: f64 =
                channel.drift.iter().zip(drifts).map(|(share, wave)| share * wave).sum();
            *value = gain
                * channel.gain
                * ((field * *value + channel.background) * nearness
                    + channel.hum * hum
                    + drift
                    + louder * noise);
        }
    }
}
