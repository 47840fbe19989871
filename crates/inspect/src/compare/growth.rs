//! Tells growth from a change of gain, and from the scatter between two runs.
//!
//! Defects don't heal, so the lowest cluster of the ratios between the runs is that of the unchanged
//! ones. Its centre is the gain, and its spread the repeatability. But all of them may have grown, so the
//! gain is never more than what can't grow shows: the splices, the strand wave, or else the noise.

use cordscan_signal::median;

use super::map::{BASE, NEW};
use super::result::Status;

/// Less growth than this is never reported.
pub(crate) const LEAST_GROWTH: f64 = 1.22;
/// A finding that may have grown by this much is never called unchanged.
const MUCH_GROWTH: f64 = 1.3;
/// How many standard deviations make a growth real.
const DEVIATIONS: f64 = 2.8;
/// The log ratios up to this far above the gain belong to its cluster.
const CLUSTER: f64 = 0.22;
/// Fewer pairs than this show neither gain nor scatter. The noise then gives the gain.
const LEAST_PAIRS: usize = 5;
const ASSUMED_SCATTER: f64 = 0.1;
/// The most by which a channel's gain is taken to have moved against the others.
const MAX_DRIFT: f64 = 1.4;
/// The findings' gain may be this many times that of what can't grow, as both are measured.
const SAME_GAIN: f64 = 1.1;
/// A size is uncertain by this much over the finding's SNR.
const NOISE_SHARE: f64 = 0.6;

/// One site in both runs.
pub(crate) struct Sizes {
    pub channels: Vec<usize>,
    /// For each run, each of those channels' energy.
    pub energies: [Vec<f64>; 2],
    pub snr: [f64; 2],
}

impl Sizes {
    /// The standard deviation that noise gives the log ratio.
    fn noise(&self) -> f64 {
        NOISE_SHARE * self.snr[BASE].recip().hypot(self.snr[NEW].recip())
    }
}

pub(crate) struct GainCalibration {
    /// Each channel's gain in the new run, against the base run.
    pub gains: Vec<f64>,
    scatter: f64,
    /// The pairs that it takes for unchanged.
    unchanged: usize,
    /// The new run's noise against the base run's.
    pub noise_ratio: f64,
    /// The factor of the gain that nothing vouches for. It may as well be growth.
    in_doubt: f64,
}

impl GainCalibration {
    /// `noise` is each run's in each channel.
    pub fn new(pairs: &[&Sizes], noise: [&[f64]; 2]) -> Self {
        let mut by_noise: Vec<f64> =
            noise[BASE].iter().zip(noise[NEW]).map(|(base, new)| new / base).collect();
        let usual = median(
            &mut by_noise.iter().copied().filter(|gain| gain.is_normal()).collect::<Vec<_>>(),
        );
        let usual = if usual > 0.0 { usual } else { 1.0 };
        by_noise.iter_mut().filter(|gain| !gain.is_normal()).for_each(|gain| *gain = usual);
        if pairs.len() < LEAST_PAIRS {
            // More noise may as well be interference, and taking that for gain would hide growth.
            return Self {
                gains: vec![usual.min(1.0); by_noise.len()],
                scatter: ASSUMED_SCATTER,
                unchanged: 0,
                noise_ratio: usual,
                in_doubt: 1.0,
            };
        }
        // Channels may have drifted apart. Whichever account of that repeats best is taken.
        let even = Self::fitted(pairs, vec![1.0; by_noise.len()]);
        let (by_noise, by_findings) =
            (Self::fitted(pairs, by_noise), Self::fitted(pairs, even.by_findings(pairs)));
        // A few pairs can agree well by chance, while all others are taken for grown.
        let beats = |own: &Self, other: &Self, by: f64| {
            3 * own.unchanged >= 2 * other.unchanged && own.scatter < by * other.scatter
        };
        let best = if beats(&by_noise, &even, 1.0) { by_noise } else { even };
        // It is fitted to these very pairs, and so must win clearly.
        Self {
            noise_ratio: usual,
            ..if beats(&by_findings, &best, 0.7) { by_findings } else { best }
        }
    }

    /// Holds the gain near that of what can't grow.
    pub fn bounded_by(mut self, splices: &[&Sizes], strand_gain: Option<f64>) -> Self {
        let own = self.gain();
        // The lower of two, since a splice may have been damaged.
        let mut by_splices = Vec::from_iter(splices.iter().map(|sizes| -own * self.growth(sizes)));
        let by_splices = (!splices.is_empty()).then(|| -median(&mut by_splices));
        let most = by_splices.or(strand_gain).unwrap_or(self.noise_ratio);
        self.gains.iter_mut().for_each(|gain| *gain *= (SAME_GAIN * most / own).min(1.0));
        // A gain raises the noise as much as the findings. Interference raises it by anything.
        let is_vouched_for = by_splices.or(strand_gain).is_some() || most <= SAME_GAIN * own;
        self.in_doubt = if is_vouched_for { 1.0 } else { own.max(1.0) };
        self
    }

    /// With these gains, but for a common factor.
    fn fitted(pairs: &[&Sizes], gains: Vec<f64>) -> Self {
        let mut fitted =
            Self { gains, scatter: 0.0, unchanged: 0, noise_ratio: 1.0, in_doubt: 1.0 };
        let logs: Vec<f64> = pairs.iter().map(|sizes| fitted.growth(sizes).ln()).collect();
        let centre = lowest_cluster(&logs);
        let members = logs.iter().zip(pairs).filter(|(log, _)| **log < centre + CLUSTER);
        let (mut off, mut noise): (Vec<f64>, Vec<f64>) =
            members.map(|(log, sizes)| ((log - centre).abs(), sizes.noise())).unzip();
        fitted.unchanged = off.len();
        // The upper quartile, as few values may happen to lie close together.
        off.sort_by(f64::total_cmp);
        let spread = off[3 * off.len() / 4] / 1.15;
        fitted.scatter = (spread.powi(2) - median(&mut noise).powi(2)).max(0.0).sqrt();
        fitted.gains.iter_mut().for_each(|gain| *gain *= centre.exp());
        fitted
    }

    /// Each channel's gain as its own findings show it, where it has enough.
    fn by_findings(&self, pairs: &[&Sizes]) -> Vec<f64> {
        let mut logs = vec![Vec::new(); self.gains.len()];
        for Sizes { channels, energies: [base, new], .. } in pairs {
            let ratios = channels
                .iter()
                .zip(base.iter().zip(new))
                .map(|(&at, (a, b))| (at, (b / a).ln() / 2.0));
            ratios.filter(|(_, log)| log.is_finite()).for_each(|(at, log)| logs[at].push(log));
        }
        let gain = |(logs, &usual): (&Vec<f64>, &f64)| {
            if logs.len() < LEAST_PAIRS {
                usual
            } else {
                lowest_cluster(logs).exp().clamp(usual / MAX_DRIFT, usual * MAX_DRIFT)
            }
        };
        logs.iter().zip(&self.gains).map(gain).collect()
    }

    pub fn gain(&self) -> f64 {
        median(&mut self.gains.clone())
    }

    /// The least growth that is told from scatter, in a strong finding.
    pub fn least_growth(&self) -> f64 {
        (DEVIATIONS * self.scatter).exp().max(LEAST_GROWTH)
    }

    /// The new size over the old, from 0.01 to 100.
    pub fn growth(&self, Sizes { channels, energies: [base, new], .. }: &Sizes) -> f64 {
        let new: f64 =
            channels.iter().zip(new).map(|(&at, energy)| energy / self.gains[at].powi(2)).sum();
        let [base, new] = [base.iter().sum(), new].map(|energy: f64| energy.max(f64::MIN_POSITIVE));
        (new / base).sqrt().clamp(0.01, 100.0)
    }

    /// `growth` is that of these sizes.
    pub fn judge(&self, growth: f64, sizes: &Sizes) -> Status {
        let deviation = self.scatter.hypot(sizes.noise());
        if growth >= LEAST_GROWTH && growth.ln() >= DEVIATIONS * deviation {
            Status::Grown
        } else if growth * self.in_doubt >= MUCH_GROWTH {
            Status::NotAssessed
        } else {
            Status::Unchanged
        }
    }
}

/// The centre of the lowest cluster that has more than an eighth of the values.
fn lowest_cluster(logs: &[f64]) -> f64 {
    let mut sorted = logs.to_vec();
    sorted.sort_by(f64::total_cmp);
    let step = |centre: f64, _| sorted[sorted.partition_point(|&log| log < centre + CLUSTER) / 2];
    (0..3).fold(sorted[sorted.len().div_ceil(8).min(sorted.len() - 1)], step)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_that_is_noisier_and_larger_is_unchanged_only_if_something_shows_its_gain() {
        let doubled = Sizes { channels: vec![0], energies: [vec![1.0], vec![4.0]], snr: [50.0; 2] };
        let status = |strand_gain| {
            let gains =
                GainCalibration::new(&[&doubled; 8], [&[1.0], &[3.0]]).bounded_by(&[], strand_gain);
            gains.judge(gains.growth(&doubled), &doubled)
        };
        assert_eq!(
            [None, Some(2.0), Some(1.0)].map(status),
            [Status::NotAssessed, Status::Unchanged, Status::Grown]
        );
    }
}
