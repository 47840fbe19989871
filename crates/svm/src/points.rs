//! Dense samples, laid out for computing a kernel against 32 of them at once.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use crate::Kernel;
use crate::frame::{Placed, squared_norm};
use crate::lanes::{Block, LANES, Real, decay_m1, splat};

/// Up to this squared norm, a row's distances are ‖x‖² + ‖y‖² − 2x·y, which takes half the
/// instructions. The subtraction costs digits only where y is far out too, and there the kernel is 0.
const NEAR: f64 = 3.0;
/// The rows that share each load of the points. With two vectors for each, their sums fill the registers.
const TILE: usize = 6;
/// The rows that are worth computing at a time: whole tiles, whose values stay in the fastest cache.
pub(crate) const ROWS_AT_A_TIME: usize = 12 * TILE;

/// How a kernel's argument is computed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Form {
    Product,
    DistanceByProduct,
    Distance,
    Wavelet,
}

impl Form {
    /// The quickest that is exact enough between a placed `row` and any other.
    pub fn of<T: Real>(kernel: Kernel, row: &[T]) -> Self {
        Self::at(kernel, squared_norm(row))
    }

    /// The same, from the row's squared norm.
    pub fn at(kernel: Kernel, squared_norm: f64) -> Self {
        match kernel.is_radial() {
            false => Self::Product,
            true if kernel.is_wavelet() => Self::Wavelet,
            true if squared_norm <= NEAR => Self::DistanceByProduct,
            true => Self::Distance,
        }
    }
}

/// What to compute, and with which instructions.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Engine {
    pub level: Level,
    pub kernel: Kernel,
}

impl Engine {
    /// Turns arguments into kernel values.
    pub fn apply<T: Real>(self, blocks: &mut [Block<T>]) {
        if !matches!(self.kernel, Kernel::Linear | Kernel::Wavelet { .. }) {
            dispatch!(self.level, simd => self.kernel.apply(simd, blocks));
        }
    }
}

/// Samples in groups of 32. A group has a block for each value of a [`Placed`] row, side by side.
#[derive(Clone, Debug)]
pub(crate) struct Points<T> {
    width: usize,
    blocks: Vec<Block<T>>,
}

impl<T: Real> Points<T> {
    /// From placed rows of that `width`.
    pub fn new(width: usize, rows: &[&[T]]) -> Self {
        let mut points = Self::with_capacity(width, rows.len());
        rows.chunks(LANES).for_each(|group| points.push_group(group));
        points
    }

    pub fn with_capacity(width: usize, samples: usize) -> Self {
        Self { width, blocks: Vec::with_capacity(samples.div_ceil(LANES) * width) }
    }

    /// Adds up to 32 placed rows.
    pub fn push_group(&mut self, rows: &[&[T]]) {
        // A few blocks at a time, which stay in the fastest cache while they are filled.
        for first in (0..self.width).step_by(64) {
            let (start, count) = (self.blocks.len(), (self.width - first).min(64));
            self.blocks.resize(start + count, Block::splat(0.0));
            for (lane, row) in (0..LANES).zip(rows) {
                let pairs = self.blocks[start..].iter_mut().zip(&row[first..]);
                pairs.for_each(|(block, &x)| block.0[lane] = x);
            }
        }
    }

    pub fn subset(&self, samples: &[usize]) -> Self {
        let mut points = Self::with_capacity(self.width, samples.len());
        samples.chunks(LANES).for_each(|group| points.push_group(&self.rows(group).rows()));
        points
    }

    pub fn columns(&self) -> usize {
        self.width - 1
    }

    pub fn groups(&self) -> usize {
        self.blocks.len() / self.width
    }

    pub fn squared_norm(&self, sample: usize) -> f64 {
        self.group(sample / LANES)[self.columns()].0[sample % LANES].to_f64()
    }

    pub fn rows(&self, samples: &[usize]) -> Placed<T> {
        let mut values = Vec::with_capacity(samples.len() * self.width);
        for sample in samples {
            values.extend(self.group(sample / LANES).iter().map(|block| block.0[sample % LANES]));
        }
        Placed { width: self.width, values }
    }

    #[inline(always)]
    pub fn group(&self, group: usize) -> &[Block<T>] {
        &self.blocks[group * self.width..][..self.width]
    }

    /// Writes the kernel between placed `rows` and the groups from `first` on, until `out` is full:
    /// for each group, a block for each row.
    pub fn kernels(
        &self,
        engine: Engine,
        form: Form,
        rows: &[&[T]],
        first: usize,
        out: &mut [Block<T>],
    ) {
        self.arguments(engine, form, rows, first, out);
        engine.apply(out);
    }

    /// The same, for the kernel's arguments. Each is summed in the order of the features, so it is
    /// the same whichever of its samples is the row, and whatever is computed beside it.
    pub fn arguments(
        &self,
        engine: Engine,
        form: Form,
        rows: &[&[T]],
        first: usize,
        out: &mut [Block<T>],
    ) {
        let (groups, count) =
            (self.blocks[first * self.width..].chunks_exact(self.width), rows.len());
        let (tiles, rest) = rows.as_chunks::<TILE>();
        let (pairs, last) = rest.as_chunks::<2>();
        let outs = groups.zip(out.chunks_exact_mut(count));
        dispatch!(engine.level, simd => match (form, rows) {
            (Form::Wavelet, _) => for (group, out) in outs {
                rows.iter().zip(out).for_each(#[inline(always)] |(row, out)| wavelet(simd, group, row, out));
            },
            (_, &[row]) => for (group, out) in outs {
                tile::<_, T, 1, 4>(simd, form, group, [row], out);
            },
            _ => for (group, mut out) in outs {
                for &rows in tiles {
                    out = tile::<_, T, TILE, 2>(simd, form, group, rows, out);
                }
                for &rows in pairs {
                    out = tile::<_, T, 2, 4>(simd, form, group, rows, out);
                }
                if let &[row] = last {
                    tile::<_, T, 1, 4>(simd, form, group, [row], out);
                }
            },
        })
    }
}

/// Writes the arguments between `N` rows and a group, `V` vectors at a time. Returns the rest of `out`.
#[inline(always)]
fn tile<'a, S: Simd, T: Real, const N: usize, const V: usize>(
    simd: S,
    form: Form,
    group: &[Block<T>],
    rows: [&[T]; N],
    out: &'a mut [Block<T>],
) -> &'a mut [Block<T>] {
    let (norms, features) = group.split_last().expect("there is a block of norms");
    let (out, rest) = out.split_first_chunk_mut::<N>().expect("there is a block for each row");
    let mut own_norms = [T::from_f64(0.0); N];
    for n in 0..N {
        own_norms[n] = rows[n][features.len()];
    }
    for run in Block::<T>::runs::<S>(V) {
        let sums = match form {
            Form::Distance => sums::<S, T, N, V, true>(simd, features, run.clone(), rows),
            _ => sums::<S, T, N, V, false>(simd, features, run.clone(), rows),
        };
        for n in 0..N {
            for (mut sum, k) in sums[n].into_iter().zip(run.clone()) {
                if form == Form::DistanceByProduct {
                    let both = norms.load(simd, k) + own_norms[n];
                    sum = sum.mul_add(splat::<S, T>(simd, -2.0), both);
                }
                out[n].store::<S>(k, sum);
            }
        }
    }
    rest
}

/// Σ xy over the features, or Σ (x − y)².
#[inline(always)]
fn sums<S: Simd, T: Real, const N: usize, const V: usize, const DISTANCE: bool>(
    simd: S,
    features: &[Block<T>],
    run: Range<usize>,
    mut rows: [&[T]; N],
) -> [[T::Vector<S>; V]; N] {
    for row in &mut rows {
        *row = &row[..features.len()];
    }
    let mut sums = [[splat::<S, T>(simd, 0.0); V]; N];
    for column in 0..features.len() {
        for (sums, row) in sums.iter_mut().zip(rows) {
            let y = T::Vector::<S>::splat(simd, row[column]);
            for (sum, k) in sums.iter_mut().zip(run.clone()) {
                let x = features[column].load(simd, k);
                *sum = if DISTANCE { (x - y).mul_add(x - y, *sum) } else { x.mul_add(y, *sum) };
            }
        }
    }
    sums
}

/// Writes the wavelet kernel less 1, by cos(a − b) = sin a sin b + cos a cos b.
#[inline(always)]
fn wavelet<S: Simd, T: Real>(simd: S, group: &[Block<T>], row: &[T], out: &mut Block<T>) {
    let (plain, waves) = group.split_at(group.len() / 3);
    let own_waves = row[plain.len()..].as_chunks::<2>().0;
    for quad in Block::<T>::quads::<S>() {
        let [distances] = sums::<S, T, 1, 4, true>(simd, plain, quad.clone(), [row]);
        let mut products = [splat::<S, T>(simd, 1.0); 4];
        for ([sines, cosines], &[sine, cosine]) in waves.as_chunks::<2>().0.iter().zip(own_waves) {
            for (product, k) in products.iter_mut().zip(quad.clone()) {
                *product *= sines.load(simd, k) * sine + cosines.load(simd, k) * cosine;
            }
        }
        for ((decay, product), k) in
            decay_m1::<S, T>(simd, distances).into_iter().zip(products).zip(quad)
        {
            out.store::<S>(k, product.mul_add(decay, product - T::from_f64(1.0)));
        }
    }
}
