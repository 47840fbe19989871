//! A recording of any length, reduced for display.
//!
//! Each bin keeps its lowest and its highest sample, so no peak is ever lost.

use base64::Engine;
use cordscan_inspect::Trace;
use serde::Serialize;

/// The most bins of all channels together; they take about 7 MB of the page.
const MAX_BINS: usize = 640_000;
/// A step of so many bins is a gap in the recording, not speed.
const JUMP: f64 = 64.0;
/// Stands for a bin without samples.
const EMPTY: i16 = i16::MIN;

#[derive(Clone, Debug)]
pub(crate) struct Overview {
    channels: usize,
    rows: usize,
    rows_per_bin: usize,
    /// For each bin and channel: the raw low and high, then the cleaned.
    bins: Vec<[f32; 4]>,
    /// Each bin's first coordinate.
    coordinates: Vec<f64>,
}

/// The signals of a run, in bins that are even along its axis.
#[derive(Clone, Debug, PartialEq)]
pub struct Traces {
    /// Where the first bin starts, in the axis's unit.
    pub from: f64,
    /// Each one's width.
    pub bin: f64,
    /// For each bin and each channel of each asset: the raw low and high, then the cleaned. NaN without samples.
    pub extremes: Vec<[f32; 4]>,
}

/// An overview as the report's script takes it.
#[derive(Serialize)]
pub(crate) struct Encoded {
    /// Where its first bin starts, and each one's width: they are even along the axis, however the speed varied.
    from: f64,
    bin: f64,
    raw: Vec<Layer>,
    cleaned: Vec<Layer>,
}

/// One channel's lows and highs: each is `centre` plus `step` times its code.
#[derive(Serialize)]
struct Layer {
    centre: f64,
    step: f64,
    codes: String,
}

impl Overview {
    pub fn new(channels: usize) -> Self {
        Self { channels, rows: 0, rows_per_bin: 1, bins: Vec::new(), coordinates: Vec::new() }
    }

    /// Takes the next raw rows, each `width` wide, of which its own channels come first.
    pub fn add_rows(&mut self, frames: &[f64], width: usize) {
        for frame in frames.chunks_exact(width) {
            if self.rows == self.coordinates.len() * self.rows_per_bin {
                self.add_bin();
            }
            let bins =
                &mut self.bins[self.rows / self.rows_per_bin * self.channels..][..self.channels];
            for (bin, &x) in bins.iter_mut().zip(frame).filter(|(_, x)| x.abs() < 1e30) {
                (bin[0], bin[1]) = (bin[0].min(x as f32), bin[1].max(x as f32));
            }
            self.rows += 1;
        }
    }

    /// Takes cleaned samples of rows that it has had, for the channels from `first` on.
    pub fn add_traces(&mut self, traces: &[Trace], first: usize) {
        for trace in traces {
            for (at, (&row, &coordinate)) in trace.rows.iter().zip(&trace.coordinates).enumerate() {
                let index = (row as usize / self.rows_per_bin).min(self.coordinates.len() - 1);
                if self.coordinates[index].is_nan() {
                    self.coordinates[index] = coordinate;
                }
                for (bin, channel) in
                    self.bins[index * self.channels + first..].iter_mut().zip(&trace.channels)
                {
                    (bin[2], bin[3]) =
                        (bin[2].min(channel[at] as f32), bin[3].max(channel[at] as f32));
                }
            }
        }
    }

    /// When they are all used, pairs of bins become one first.
    fn add_bin(&mut self) {
        if self.coordinates.len() == (MAX_BINS / self.channels).min(1 << 17) / 2 * 2 {
            let pairs = self.bins.chunks_exact(2 * self.channels);
            self.bins =
                pairs.flat_map(|pair| pair.iter().zip(&pair[self.channels..]).map(join)).collect();
            self.coordinates = self
                .coordinates
                .chunks_exact(2)
                .map(|pair| if pair[0].is_nan() { pair[1] } else { pair[0] })
                .collect();
            self.rows_per_bin *= 2;
        }
        self.bins.resize(self.bins.len() + self.channels, [f32::NAN; 4]);
        self.coordinates.push(f64::NAN);
    }

    /// As many bins, but evenly spaced along the axis.
    pub fn along_the_axis(&self) -> Traces {
        let (count, known) =
            (self.coordinates.len(), || self.coordinates.iter().copied().filter(|x| !x.is_nan()));
        let (from, to) = (known().fold(f64::MAX, f64::min), known().fold(f64::MIN, f64::max));
        let width = ((to - from) / (count.max(2) - 1) as f64).max(f64::MIN_POSITIVE);
        let (mut bins, mut at) =
            (vec![[f32::NAN; 4]; self.bins.len()], known().next().unwrap_or(0.0));
        for (index, own) in self.bins.chunks_exact(self.channels).enumerate() {
            // A bin without a coordinate has rows between two samples.
            at = if self.coordinates[index].is_nan() { at } else { self.coordinates[index] };
            let next = self
                .coordinates
                .get(index + 1)
                .copied()
                .filter(|next| (next - at).abs() < JUMP * width);
            let [a, b] = [at, next.unwrap_or(at)].map(|x| (x - from) / width);
            let first = ((a.min(b) + 1e-6) as usize).min(count - 1);
            let end = ((a.max(b) - 1e-6).ceil() as usize).clamp(first + 1, count);
            for (bin, own) in
                bins[first * self.channels..end * self.channels].iter_mut().zip(own.iter().cycle())
            {
                *bin = join((bin, own));
            }
        }
        Traces { from, bin: width, extremes: bins }
    }

    /// Each channel's lows and highs as 16-bit numbers in base64, rounded outward.
    pub fn encode(&self) -> Encoded {
        let Traces { from, bin, extremes: bins } = self.along_the_axis();
        let layer = |first: usize| -> Vec<Layer> {
            let channel = |channel: usize| {
                let pairs = || {
                    bins[channel..]
                        .iter()
                        .step_by(self.channels)
                        .map(|bin| [bin[first], bin[first + 1]].map(f64::from))
                };
                let (low, high) = (
                    pairs().map(|p| p[0]).fold(f64::NAN, f64::min),
                    pairs().map(|p| p[1]).fold(f64::NAN, f64::max),
                );
                let (centre, step) =
                    (low.midpoint(high), ((high - low) / 65_000.0).max(f64::MIN_POSITIVE));
                let code = |x: f64, round: fn(f64) -> f64| {
                    if x.is_nan() { EMPTY } else { round((x - centre) / step) as i16 }
                };
                let bytes: Vec<u8> = pairs()
                    .flat_map(|[low, high]| [code(low, f64::floor), code(high, f64::ceil)])
                    .flat_map(i16::to_le_bytes)
                    .collect();
                Layer {
                    centre,
                    step,
                    codes: base64::engine::general_purpose::STANDARD.encode(bytes),
                }
            };
            (0..self.channels).map(channel).collect()
        };
        Encoded { from, bin, raw: layer(0), cleaned: layer(2) }
    }
}

fn join((a, b): (&[f32; 4], &[f32; 4])) -> [f32; 4] {
    [a[0].min(b[0]), a[1].max(b[1]), a[2].min(b[2]), a[3].max(b[3])]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_peak_is_drawn_at_its_position_though_the_speed_varies() {
        let (mut overview, mut frames) = (Overview::new(1), vec![0.0; 1001]);
        frames[500] = 9.0;
        overview.add_rows(&frames, 1);
        let rows = Vec::from_iter((0..=1000).map(f64::from));
        let coordinates = rows.iter().map(|row| (row / 100.0).powi(2)).collect();
        overview.add_traces(&[Trace { rows, coordinates, channels: vec![frames] }], 0);
        let Traces { from, bin: width, extremes: bins } = overview.along_the_axis();
        let peak = bins.iter().position(|bin| bin[3] == 9.0).unwrap();
        assert!((from + width * peak as f64 - 25.0).abs() <= width);
        assert!(bins.iter().all(|bin| !bin[0].is_nan()));
    }

    #[test]
    fn a_peak_of_one_sample_survives_any_reduction() {
        let (mut overview, mut frames) = (Overview::new(2), vec![0.0; 2_000_000]);
        (frames[2 * 123_457], frames[2 * 999_999 + 1]) = (9.0, -4.0);
        frames.chunks(2 * 777).for_each(|block| overview.add_rows(block, 2));
        assert_eq!(overview.rows_per_bin, 8);
        assert_eq!(overview.bins[123_457 / 8 * 2][..2], [0.0, 9.0]);
        assert_eq!(overview.bins[999_999 / 8 * 2 + 1][..2], [-4.0, 0.0]);
        assert_eq!(overview.bins.iter().filter(|bin| bin[..2] != [0.0; 2]).count(), 2);
    }
}
