//! Numbers that describe an event. Each is finite for any finite signal, and 0 where it is undefined.

use crate::error::{check_positive, check_samples};
use crate::{Boundary, Error, WaveletPacket};

/// The belt paper's twelve time-domain features.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TimeFeatures {
    /// max − min
    pub peak_to_peak: f64,
    /// √mean(x²)
    pub rms: f64,
    /// mean |x|
    pub mean_amplitude: f64,
    /// mean((x − mean x)²)
    pub variance: f64,
    /// (mean √|x|)²
    pub root_amplitude: f64,
    /// From the first to the last sample that reaches 5% of the peak, in the spacing's unit.
    pub width: f64,
    /// mean(x⁴), which is what the paper calls kurtosis.
    pub kurtosis: f64,
    /// RMS / mean amplitude
    pub wave_index: f64,
    /// peak / RMS
    pub peak_index: f64,
    /// peak / mean amplitude
    pub pulse_index: f64,
    /// peak / root amplitude
    pub margin_index: f64,
    /// mean(x⁴) / RMS⁴, the usual kurtosis.
    pub kurtosis_index: f64,
}

impl TimeFeatures {
    /// The names of [`TimeFeatures::values`].
    pub const NAMES: [&str; 12] = [
        "peak_to_peak",
        "rms",
        "mean_amplitude",
        "variance",
        "root_amplitude",
        "width",
        "kurtosis",
        "wave_index",
        "peak_index",
        "pulse_index",
        "margin_index",
        "kurtosis_index",
    ];

    /// The features of a signal whose samples are `spacing` apart.
    pub fn of(signal: &[f64], spacing: f64) -> Result<Self, Error> {
        let Pulse { peak, width, .. } = Pulse::of(signal, spacing)?;
        let unit = Self::normalised(signal, spacing)?;
        Ok(Self {
            peak_to_peak: unit.peak_to_peak * peak,
            rms: unit.rms * peak,
            mean_amplitude: unit.mean_amplitude * peak,
            variance: unit.variance * peak.powi(2),
            root_amplitude: unit.root_amplitude * peak,
            width,
            kurtosis: unit.kurtosis * peak.powi(4),
            ..unit
        })
    }

    /// The features of the signal scaled to a peak of 1, as in the paper. They don't show severity.
    pub fn normalised(signal: &[f64], spacing: f64) -> Result<Self, Error> {
        let Pulse { peak, width, .. } = Pulse::of(signal, spacing)?;
        let x: Vec<f64> = signal.iter().map(|&sample| ratio(sample, peak)).collect();
        let mean = |of: &dyn Fn(f64) -> f64| x.iter().map(|&x| of(x)).sum::<f64>() / x.len() as f64;
        let (centre, rms, mean_amplitude) =
            (mean(&|x| x), mean(&|x| x * x).sqrt(), mean(&f64::abs));
        let (root_amplitude, kurtosis) = (mean(&|x| x.abs().sqrt()).powi(2), mean(&|x| x.powi(4)));
        Ok(Self {
            peak_to_peak: x.iter().copied().fold(-1.0, f64::max)
                - x.iter().copied().fold(1.0, f64::min),
            rms,
            mean_amplitude,
            variance: mean(&|x| (x - centre).powi(2)),
            root_amplitude,
            width,
            kurtosis,
            wave_index: ratio(rms, mean_amplitude),
            peak_index: ratio(1.0, rms),
            pulse_index: ratio(1.0, mean_amplitude),
            margin_index: ratio(1.0, root_amplitude),
            kurtosis_index: ratio(kurtosis, rms.powi(4)),
        })
    }

    /// All twelve, in the order of the fields.
    pub fn values(&self) -> [f64; 12] {
        [
            self.peak_to_peak,
            self.rms,
            self.mean_amplitude,
            self.variance,
            self.root_amplitude,
            self.width,
            self.kurtosis,
            self.wave_index,
            self.peak_index,
            self.pulse_index,
            self.margin_index,
            self.kurtosis_index,
        ]
    }
}

/// The rope paper's three features of a wave.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pulse {
    /// max |x|
    pub peak: f64,
    /// As [`TimeFeatures::width`].
    pub width: f64,
    /// Σ|x| × spacing
    pub area: f64,
}

impl Pulse {
    /// The features of a signal whose samples are `spacing` apart.
    pub fn of(signal: &[f64], spacing: f64) -> Result<Self, Error> {
        check_samples(signal)?;
        check_positive("spacing", spacing)?;
        let peak = signal.iter().fold(0.0, |peak: f64, x| peak.max(x.abs()));
        let reaches = |x: &f64| x.abs() > 0.05 * peak;
        let ends = signal.iter().position(reaches).zip(signal.iter().rposition(reaches));
        let width = ends.map_or(0, |(first, last)| last - first) as f64 * spacing;
        Ok(Self { peak, width, area: signal.iter().map(|x| x.abs()).sum::<f64>() * spacing })
    }
}

/// The mean power in each of the 2^level bands of a db4 wavelet packet, from the lowest. They add up
/// to the signal's mean square. A signal is padded with zeros to a multiple of 2^level samples.
pub fn band_energies(signal: &[f64], level: u32) -> Result<Vec<f64>, Error> {
    check_samples(signal)?;
    let mut padded = signal.to_vec();
    padded.resize(signal.len().next_multiple_of(1 << level.min(16)), 0.0);
    let transform =
        WaveletPacket { level, boundary: Boundary::Periodization, ..WaveletPacket::default() };
    let power = |band: &[f64]| band.iter().map(|c| c * c).sum::<f64>() / signal.len() as f64;
    Ok(transform.decompose(&padded)?.iter().map(power).collect())
}

/// How an event is spread over the channels, or along its length.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spread {
    /// (Σw)² / Σw²: the number of equal weights that would be as spread out.
    pub count: f64,
    /// The standard deviation of the place, by weight.
    pub deviation: f64,
    /// From the first to the last place with a quarter of the largest weight, both included.
    pub span: f64,
}

impl Spread {
    /// The spread of weights that aren't negative, such as energies, at the places 0, 1, 2 and so on.
    pub fn of(weights: &[f64]) -> Self {
        let top = weights.iter().copied().fold(0.0, f64::max);
        let shares = || weights.iter().map(|&weight| ratio(weight, top)).zip((0..).map(f64::from));
        let total: f64 = shares().map(|(share, _)| share).sum();
        let mean = |of: &dyn Fn(f64) -> f64| {
            ratio(shares().map(|(share, at)| share * of(at)).sum(), total)
        };
        let centre = mean(&|at| at);
        let strong = |&weight: &f64| weight > top / 4.0;
        let ends = weights.iter().position(strong).zip(weights.iter().rposition(strong));
        Self {
            count: ratio(total * total, shares().map(|(share, _)| share * share).sum()),
            deviation: mean(&|at| (at - centre).powi(2)).sqrt(),
            span: ends.map_or(0, |(first, last)| last + 1 - first) as f64,
        }
    }
}

fn ratio(part: f64, whole: f64) -> f64 {
    if whole > 0.0 { part / whole } else { 0.0 }
}
