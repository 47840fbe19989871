//! A stretch is either judged, or not assessed.

use cordscan_signal::condition::FaultKind;
use serde::Serialize;

use crate::Place;

/// A stretch, and the smallest defect that would have shown in it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Judged {
    /// Where.
    pub place: Place,
    /// For each channel, the amplitude of a pulse that just reaches the threshold where the stretch is
    /// noisiest, in the recording's unit. `None` if the channel wasn't assessed throughout.
    pub smallest: Vec<Option<f32>>,
    /// How strong the signal is against the reference's; at most 1.
    pub gain: f64,
}

impl Judged {
    /// The smallest defect that would have shown anywhere across the head, at the reference's gain. A
    /// defect reaches a sensor's neighbours too, so it is the largest mean of three.
    pub fn worst(&self) -> f64 {
        let judged = Vec::from_iter(self.smallest.iter().flatten().map(|&it| f64::from(it)));
        let means = judged
            .windows(judged.len().clamp(1, 3))
            .map(|it| it.iter().sum::<f64>() / it.len() as f64);
        means.fold(0.0, f64::max) / self.gain
    }
}

/// A stretch in which some channels could have missed damage.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct NotAssessed {
    /// Where.
    pub place: Place,
    /// The channels, from 0.
    pub channels: Vec<usize>,
    /// Why.
    pub reason: Reason,
}

/// Why a stretch wasn't assessed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    /// There are no samples, or they aren't numbers.
    Missing,
    /// The value doesn't change.
    Dead,
    /// The value rests against the end of the channel's range.
    Clipped,
    /// There are too few samples to tell a defect from noise.
    TooShort,
    /// The run went backwards, or stopped somewhere between two pulses of its encoder.
    Unplaced,
    /// A live recording ended here before its time.
    BrokenOff,
    /// The noise would hide many defects of every class.
    TooNoisy,
    /// The signal is much weaker than the reference's.
    Weak,
    /// A steady wave that the reference lacks is as large as regular damage would be.
    UnknownWave,
    /// Damage is too dense to tell single defects apart.
    Rough,
    /// The samples are too far apart for the lift-off.
    TooCoarse,
    /// The channels' names, the lift-off or the diameter aren't the reference's.
    OtherSetup,
}

impl Reason {
    /// Its name in snake case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Missing => "missing",
            Self::Dead => "dead",
            Self::Clipped => "clipped",
            Self::TooShort => "too_short",
            Self::Unplaced => "unplaced",
            Self::BrokenOff => "broken_off",
            Self::TooNoisy => "too_noisy",
            Self::Weak => "weak",
            Self::UnknownWave => "unknown_wave",
            Self::Rough => "rough",
            Self::TooCoarse => "too_coarse",
            Self::OtherSetup => "other_setup",
        }
    }

    /// What to do about it.
    pub fn advice(self) -> &'static str {
        match self {
            Self::Missing => "there are no samples here; record this stretch again",
            Self::Dead => "the value doesn't change; check the sensor and its cable",
            Self::Clipped => {
                "the signal reaches the end of its range; look here, and record at a lower gain"
            }
            Self::TooShort => "there are too few samples; record a longer stretch",
            Self::Unplaced => {
                "the run stopped or went backwards; record this stretch in one steady pass"
            }
            Self::BrokenOff => "the recording ended early; record the rest",
            Self::TooNoisy => {
                "the noise would hide a defect; find the interference, and record again"
            }
            Self::Weak => {
                "the signal is weaker than the reference's; check the gain, magnet, lift-off and cables"
            }
            Self::UnknownWave => {
                "a steady wave is larger than the reference's; look for evenly spaced damage, or hum"
            }
            Self::Rough => "the damage is too dense to count; look here",
            Self::TooCoarse => "the samples are too far apart; take at least four in each lift-off",
            Self::OtherSetup => {
                "the channels' names, lift-off or diameter aren't the reference's; train or calibrate for this setup"
            }
        }
    }

    /// Whether the signal itself is unusable, so that it can't be compared with another run's either.
    pub(crate) fn spoils_the_signal(self) -> bool {
        self <= Self::TooNoisy
    }
}

impl From<FaultKind> for Reason {
    fn from(kind: FaultKind) -> Self {
        match kind {
            FaultKind::Missing => Self::Missing,
            FaultKind::Dead => Self::Dead,
            FaultKind::Clipped => Self::Clipped,
            FaultKind::TooShort => Self::TooShort,
        }
    }
}
