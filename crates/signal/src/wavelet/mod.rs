//! Wavelet packets, with PyWavelets' names, boundaries and coefficients.
//!
//! The transform is Coifman and Wickerhauser's (IEEE Transactions on Information Theory 38, 1992).

mod filters;
mod step;

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use fearless_simd::Level;

pub use self::step::Boundary;
use self::step::Step;
use crate::Error;
use crate::error::check_samples;

/// An orthogonal wavelet. It parses from, and prints as, PyWavelets' name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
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

/// A wavelet packet transform, which splits a signal into 2^level bands of equal width.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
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
    /// Room for the even levels, and then as much for the odd ones. Fresh memory takes longer than
    /// the arithmetic, so this is all that the transform and its inverse allocate.
    values: Vec<f64>,
}

impl WaveletPacket {
    /// Transforms a signal of at least 2^level samples.
    pub fn decompose(&self, signal: &[f64]) -> Result<Bands, Error> {
        check_samples(signal)?;
        let mut bands = self.silence(signal.len())?;
        let Bands { step, lengths, values } = &mut bands;
        let size = values.len() / 2;
        let (even, odd) = values.split_at_mut(size);
        if self.level == 0 {
            even.copy_from_slice(signal);
        }
        Node { step, lengths, mirrored: false, own: even, below: odd }.split(Some(signal));
        Ok(bands)
    }

    /// The bands of so many zeros, to fill with coefficients of your own.
    pub fn silence(&self, samples: usize) -> Result<Bands, Error> {
        let step = Step::new(self.wavelet.low_pass()?, self.boundary);
        if samples.checked_ilog2().is_none_or(|deepest| self.level > deepest.min(16)) {
            return Err(Error::Level { level: self.level, samples });
        }
        let mut lengths = vec![samples];
        for level in 0..self.level as usize {
            lengths.push(step.output_length(lengths[level]));
        }
        let values = vec![0.0; 2 * (lengths[self.level as usize] << self.level)];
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
        let (deepest, length) = self.deepest();
        self.values[deepest].chunks_exact(length)
    }

    /// The bands, to change before [`Bands::reconstruct`].
    pub fn iter_mut(&mut self) -> std::slice::ChunksExactMut<'_, f64> {
        let (deepest, length) = self.deepest();
        self.values[deepest].chunks_exact_mut(length)
    }

    /// Where the last level lies, and the length of its bands.
    fn deepest(&self) -> (Range<usize>, usize) {
        let (level, size) = (self.lengths.len() - 1, self.values.len() / 2);
        (level % 2 * size..(level % 2 + 1) * size, self.lengths[level])
    }

    /// The signal that has these coefficients, at its original length.
    pub fn reconstruct(self) -> Vec<f64> {
        let Self { step, lengths, mut values } = self;
        let size = values.len() / 2;
        let (even, odd) = values.split_at_mut(size);
        Node { step: &step, lengths: &lengths, mirrored: false, own: even, below: odd }.join();
        values.truncate(lengths[0]);
        values
    }
}

/// A band and all below it. They are worked through depth first, while they are in the CPU's cache.
struct Node<'a> {
    step: &'a Step,
    /// Its length, and that of each level below.
    lengths: &'a [usize],
    /// Halving mirrors a high band's spectrum, so the children of every second band swap places.
    mirrored: bool,
    /// Its share of the room, which it starts, and the same share at the next level.
    own: &'a mut [f64],
    below: &'a mut [f64],
}

impl Node<'_> {
    /// Its values are in its own room, unless they are `given`.
    fn split(mut self, given: Option<&[f64]>) {
        let [long, short, ..] = *self.lengths else { return };
        let [low, high] = low_and_high(self.below, short, self.mirrored);
        self.step.split(Level::new(), given.unwrap_or(&self.own[..long]), low, high);
        self.children().into_iter().for_each(|child| child.split(None));
    }

    fn join(mut self) {
        let [long, short, ..] = *self.lengths else { return };
        self.children().into_iter().for_each(Node::join);
        let [low, high] = low_and_high(self.below, short, self.mirrored);
        self.step.join(Level::new(), low, high, &mut self.own[..long]);
    }

    fn children(&mut self) -> [Node<'_>; 2] {
        let (step, lengths, half) = (self.step, &self.lengths[1..], self.own.len() / 2);
        let (own, below) = (self.below.split_at_mut(half), self.own.split_at_mut(half));
        [
            Node { step, lengths, mirrored: false, own: own.0, below: below.0 },
            Node { step, lengths, mirrored: true, own: own.1, below: below.1 },
        ]
    }
}

fn low_and_high(room: &mut [f64], length: usize, mirrored: bool) -> [&mut [f64]; 2] {
    let (first, second) = room.split_at_mut(room.len() / 2);
    if mirrored { [second, first] } else { [first, second] }.map(|band| &mut band[..length])
}
