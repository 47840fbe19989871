//! Samples laid out for computing a kernel against 32 of them at once.

use cordscan_core::squared_distance;
use fearless_simd::prelude::*;

use crate::Kernel;
use crate::lanes::{Block, LANES, Real};

/// The coordinates √γ (x − centre), in which a kernel's argument is a plain distance or product.
///
/// They are taken in `f64`, so a large offset or a tiny unit costs `f32` no digits.
#[derive(Clone, Debug)]
pub(crate) struct Frame {
    /// The mean for a radial kernel. Other kernels change with the origin, so it stays at 0.
    centre: Vec<f64>,
    scale: f64,
    /// The largest squared norm of the rows that it was made for.
    pub reach: f64,
}

impl Frame {
    pub fn new<'a>(
        kernel: Kernel,
        columns: usize,
        rows: impl ExactSizeIterator<Item = &'a [f64]> + Clone,
    ) -> Self {
        let mut centre = vec![0.0; columns];
        if kernel.is_radial() {
            let share = 1.0 / rows.len() as f64;
            for row in rows.clone() {
                centre.iter_mut().zip(row).for_each(|(mean, value)| *mean += value * share);
            }
        }
        let gamma = kernel.gamma().unwrap_or(1.0);
        let reach = gamma * rows.map(|row| squared_distance(row, &centre)).fold(0.0, f64::max);
        Self { centre, scale: gamma.sqrt(), reach }
    }

    pub fn place(&self, row: &[f64]) -> impl Iterator<Item = f64> {
        row.iter().zip(&self.centre).map(|(value, centre)| (value - centre) * self.scale)
    }
}

/// Samples in groups of 32. A group has one block for each feature, side by side in memory.
pub(crate) struct Points<T> {
    columns: usize,
    blocks: Vec<Block<T>>,
}

impl<T: Real> Points<T> {
    pub fn new<'a>(frame: &Frame, rows: impl ExactSizeIterator<Item = &'a [f64]>) -> Self {
        Self::gather(frame.centre.len(), rows.map(|row| frame.place(row).map(T::from_f64)))
    }

    pub fn subset(&self, samples: &[usize]) -> Self {
        Self::gather(self.columns, samples.iter().map(|&sample| self.point(sample)))
    }

    fn gather(columns: usize, rows: impl ExactSizeIterator<Item: Iterator<Item = T>>) -> Self {
        let mut blocks = vec![Block::splat(0.0); rows.len().div_ceil(LANES) * columns];
        for (sample, row) in rows.enumerate() {
            for (block, value) in blocks[sample / LANES * columns..].iter_mut().zip(row) {
                block.0[sample % LANES] = value;
            }
        }
        Self { columns, blocks }
    }

    /// One sample's coordinates.
    pub fn point(&self, sample: usize) -> impl Iterator<Item = T> {
        self.group(sample / LANES).iter().map(move |block| block.0[sample % LANES])
    }

    #[inline(always)]
    fn group(&self, group: usize) -> &[Block<T>] {
        &self.blocks[group * self.columns..][..self.columns]
    }

    /// The kernel's argument between `point` and each sample of a group.
    #[inline(always)]
    pub fn arguments<S: Simd>(&self, simd: S, radial: bool, point: &[T], group: usize) -> Block<T> {
        let mut sums = Block::<T>::splat(0.0);
        let features = self.group(group).iter().zip(point);
        if radial {
            for (feature, &value) in features {
                for k in Block::<T>::vectors::<S>() {
                    let difference = feature.load(simd, k) - value;
                    sums.store::<S>(k, difference.mul_add(difference, sums.load(simd, k)));
                }
            }
        } else {
            for (feature, &value) in features {
                let value = T::Vector::<S>::splat(simd, value);
                for k in Block::<T>::vectors::<S>() {
                    sums.store::<S>(k, feature.load(simd, k).mul_add(value, sums.load(simd, k)));
                }
            }
        }
        sums
    }
}
