//! Wavelet packets, with PyWavelets' names, boundaries and coefficients.

mod filters;
mod step;

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use self::step::Step;
use crate::Error;
use crate::error::check_samples;

/// An orthogonal wavelet. It parses from, and prints as, PyWavelets' name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Wavelet {
    /// `haar`, the same as `db1`.
    Haar,
    /// `db1` to `db10`.
    Daubechies(u8),
    /// `sym2` to `sym10`.
    Symlet(u8),
    /// `coif1` to `coif5`.
    Coiflet(u8),
}

impl Wavelet {
    fn low_pass(self) -> Result<&'static [f64], Error> {
        let (table, index) = match self {
            Self::Haar => (filters::DAUBECHIES, 0),
            Self::Daubechies(order) => (filters::DAUBECHIES, order.wrapping_sub(1)),
            Self::Symlet(order) => (filters::SYMLETS, order.wrapping_sub(2)),
            Self::Coiflet(order) => (filters::COIFLETS, order.wrapping_sub(1)),
        };
        table.get(usize::from(index)).copied().ok_or_else(|| Error::Wavelet(self.to_string()))
    }
}

impl fmt::Display for Wavelet {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Haar => f.write_str("haar"),
            Self::Daubechies(order) => write!(f, "db{order}"),
            Self::Symlet(order) => write!(f, "sym{order}"),
            Self::Coiflet(order) => write!(f, "coif{order}"),
        }
    }
}

impl FromStr for Wavelet {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let mut all = (1..=10)
            .flat_map(|n| [Self::Haar, Self::Daubechies(n), Self::Symlet(n), Self::Coiflet(n)]);
        let named = all.find(|wavelet| {
            wavelet.to_string().eq_ignore_ascii_case(name) && wavelet.low_pass().is_ok()
        });
        named.ok_or_else(|| Error::Wavelet(name.to_owned()))
    }
}

/// How a signal is continued past its ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Boundary {
    /// Mirrored, with the end sample repeated.
    Symmetric,
    /// Wrapped around.
    Periodic,
    /// Wrapped around, with no more coefficients than needed. At even lengths it keeps energy.
    Periodization,
}

/// A wavelet packet transform, which splits a signal into 2^level bands of equal width.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct WaveletPacket {
    /// Default: db4.
    pub wavelet: Wavelet,
    /// Default: symmetric.
    pub boundary: Boundary,
    /// How often to halve the bands. Default: 3.
    pub level: u32,
}

impl Default for WaveletPacket {
    fn default() -> Self {
        Self { wavelet: Wavelet::Daubechies(4), boundary: Boundary::Symmetric, level: 3 }
    }
}

/// A signal's coefficients, band by band from the lowest frequency to the highest.
#[derive(Clone, Debug)]
pub struct Bands {
    step: Step,
    /// The length of a band at each level, from the signal's down.
    lengths: Vec<usize>,
    values: Vec<f64>,
}

impl WaveletPacket {
    /// Transforms a signal of at least 2^level samples.
    pub fn decompose(&self, signal: &[f64]) -> Result<Bands, Error> {
        let step = Step::new(self.wavelet.low_pass()?, self.boundary);
        check_samples(signal)?;
        if self.level > signal.len().ilog2().min(16) {
            return Err(Error::Level { level: self.level, samples: signal.len() });
        }
        let (mut lengths, mut values) = (vec![signal.len()], signal.to_vec());
        for level in 0..self.level as usize {
            let (long, short) = (lengths[level], step.output_length(lengths[level]));
            let mut next = vec![0.0; (2 * short) << level];
            let pairs = values.chunks_exact(long).zip(next.chunks_exact_mut(2 * short));
            for (band, (parent, children)) in pairs.enumerate() {
                let (first, second) = children.split_at_mut(short);
                // Halving mirrors a high band's spectrum, so the children of odd bands swap places.
                let (low, high) = if band % 2 == 0 { (first, second) } else { (second, first) };
                step.split(parent, low, high);
            }
            lengths.push(short);
            values = next;
        }
        Ok(Bands { step, lengths, values })
    }

    /// The same transform, no deeper than `samples` samples allow.
    pub fn fitted_to(self, samples: usize) -> Self {
        Self { level: self.level.min(samples.max(1).ilog2()), ..self }
    }
}

impl Bands {
    /// The bands, from the lowest.
    pub fn iter(&self) -> std::slice::ChunksExact<'_, f64> {
        self.values.chunks_exact(self.lengths[self.lengths.len() - 1])
    }

    /// The bands, to change before [`Bands::reconstruct`].
    pub fn iter_mut(&mut self) -> std::slice::ChunksExactMut<'_, f64> {
        self.values.chunks_exact_mut(self.lengths[self.lengths.len() - 1])
    }

    /// The signal that has these coefficients, at its original length.
    pub fn reconstruct(self) -> Vec<f64> {
        let mut values = self.values;
        for (level, pair) in self.lengths.windows(2).enumerate().rev() {
            let (long, short) = (pair[0], pair[1]);
            let mut next = vec![0.0; long << level];
            let pairs = next.chunks_exact_mut(long).zip(values.chunks_exact(2 * short));
            for (band, (parent, children)) in pairs.enumerate() {
                let (first, second) = children.split_at(short);
                let (low, high) = if band % 2 == 0 { (first, second) } else { (second, first) };
                self.step.join(low, high, parent);
            }
            values = next;
        }
        values
    }
}
