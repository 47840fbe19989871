//! Samples laid out for computing a kernel against 32 of them at once.

use std::ops::Range;

use cordscan_core::squared_distance;
use fearless_simd::prelude::*;

use crate::Kernel;
use crate::lanes::{Block, LANES, Quad, Real, splat};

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
        let frame = Self { centre, scale: kernel.gamma().unwrap_or(1.0).sqrt(), reach: 0.0 };
        Self { reach: rows.map(|row| frame.squared_norm(row)).fold(0.0, f64::max), ..frame }
    }

    fn squared_norm(&self, row: &[f64]) -> f64 {
        self.scale * self.scale * squared_distance(row, &self.centre)
    }

    pub fn place(&self, row: &[f64]) -> impl Iterator<Item = f64> {
        row.iter().zip(&self.centre).map(|(value, centre)| (value - centre) * self.scale)
    }
}

/// Up to this squared norm, a row's distances are ‖x‖² + ‖y‖² − 2x·y, which takes half the
/// instructions. The subtraction costs digits only where y is far out too, and there the kernel is 0.
const NEAR: f64 = 3.0;

/// Samples row after row: each one's coordinates, and then its squared norm.
#[derive(Clone, Debug)]
pub(crate) struct Placed<T>(Vec<T>);

impl<T: Real> Placed<T> {
    pub fn new<'a>(frame: &Frame, rows: impl ExactSizeIterator<Item = &'a [f64]>) -> Self {
        let width = frame.centre.len() + 1;
        let mut values = Vec::with_capacity(rows.len() * width);
        for row in rows {
            values.extend(frame.place(row).map(T::from_f64));
            values.push(T::from_f64(frame.squared_norm(row)));
        }
        Self(values)
    }
}

/// Samples in groups of 32. A group has a block for each value of a [`Placed`] row, side by side.
pub(crate) struct Points<T> {
    width: usize,
    blocks: Vec<Block<T>>,
}

impl<T: Real> Points<T> {
    pub fn new<'a>(frame: &Frame, mut rows: impl ExactSizeIterator<Item = &'a [f64]>) -> Self {
        let mut points = Self::with_capacity(frame.centre.len() + 1, rows.len());
        while rows.len() > 0 {
            points.push_group(&Placed::new(frame, rows.by_ref().take(LANES)));
        }
        points
    }

    pub fn subset(&self, samples: &[usize]) -> Self {
        let mut points = Self::with_capacity(self.width, samples.len());
        samples
            .chunks(LANES)
            .for_each(|group| points.push_group(&self.rows(group.iter().copied())));
        points
    }

    fn with_capacity(width: usize, samples: usize) -> Self {
        Self { width, blocks: Vec::with_capacity(samples.div_ceil(LANES) * width) }
    }

    fn push_group(&mut self, rows: &Placed<T>) {
        let first = self.blocks.len();
        self.blocks.resize(first + self.width, Block::splat(0.0));
        for (lane, row) in (0..LANES).zip(rows.0.chunks_exact(self.width)) {
            self.blocks[first..].iter_mut().zip(row).for_each(|(block, &x)| block.0[lane] = x);
        }
    }

    pub fn columns(&self) -> usize {
        self.width - 1
    }

    pub fn squared_norm(&self, sample: usize) -> f64 {
        self.group(sample / LANES)[self.columns()].0[sample % LANES].to_f64()
    }

    pub fn rows(&self, samples: impl ExactSizeIterator<Item = usize>) -> Placed<T> {
        let mut values = Vec::with_capacity(samples.len() * self.width);
        for sample in samples {
            values.extend(self.group(sample / LANES).iter().map(|block| block.0[sample % LANES]));
        }
        Placed(values)
    }

    #[inline(always)]
    fn group(&self, group: usize) -> &[Block<T>] {
        &self.blocks[group * self.width..][..self.width]
    }

    /// Gives `take` the number of each of `rows`, and its kernel with each sample of a group.
    #[inline(always)]
    pub fn kernels<S: Simd>(
        &self,
        simd: S,
        kernel: Kernel,
        rows: &Placed<T>,
        group: usize,
        mut take: impl FnMut(usize, &Block<T>),
    ) {
        let (mut rest, mut number) = (rows.0.as_slice(), 0);
        let form = |row: &[T]| match kernel.is_radial() {
            false => Form::Product,
            true if row[self.columns()] <= T::from_f64(NEAR) => Form::DistanceByProduct,
            true => Form::Distance,
        };
        let mut blocks = [Block::splat(0.0); 2];
        while let Some((row, later)) = rest.split_at_checked(self.width) {
            // Two rows at a time share each load, and fill the registers.
            let count = match later.get(..self.width).filter(|next| form(next) == form(row)) {
                Some(next) => self.arguments(simd, form(row), [row, next], group, &mut blocks),
                None => self.arguments(simd, form(row), [row], group, &mut blocks),
            };
            kernel.apply(simd, &mut blocks[..count]);
            for block in &blocks[..count] {
                take(number, block);
                number += 1;
            }
            rest = &rest[count * self.width..];
        }
    }

    /// Writes the kernel's argument between each of `rows` and each sample of a group. Returns `N`.
    #[inline(always)]
    fn arguments<S: Simd, const N: usize>(
        &self,
        simd: S,
        form: Form,
        rows: [&[T]; N],
        group: usize,
        out: &mut [Block<T>],
    ) -> usize {
        let (norms, features) = self.group(group).split_last().expect("there is a block of norms");
        for quad in Block::<T>::quads::<S>() {
            let sums = match form {
                Form::Distance => sums::<S, T, N, true>(simd, features, quad.clone(), rows),
                _ => sums::<S, T, N, false>(simd, features, quad.clone(), rows),
            };
            for n in 0..N {
                for (mut sum, k) in sums[n].into_iter().zip(quad.clone()) {
                    if form == Form::DistanceByProduct {
                        let both = norms.load(simd, k) + rows[n][features.len()];
                        sum = sum.mul_add(splat::<S, T>(simd, -2.0), both);
                    }
                    out[n].store::<S>(k, sum);
                }
            }
        }
        N
    }
}

/// How a kernel's argument is computed.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    Product,
    Distance,
    DistanceByProduct,
}

/// Σ xy over the features, or Σ (x − y)².
#[inline(always)]
fn sums<S: Simd, T: Real, const N: usize, const DISTANCE: bool>(
    simd: S,
    features: &[Block<T>],
    quad: Range<usize>,
    mut rows: [&[T]; N],
) -> [Quad<S, T>; N] {
    for row in &mut rows {
        *row = &row[..features.len()];
    }
    let mut sums = [[splat::<S, T>(simd, 0.0); 4]; N];
    for column in 0..features.len() {
        for (sums, row) in sums.iter_mut().zip(rows) {
            let y = T::Vector::<S>::splat(simd, row[column]);
            for (sum, k) in sums.iter_mut().zip(quad.clone()) {
                let x = features[column].load(simd, k);
                *sum = if DISTANCE { (x - y).mul_add(x - y, *sum) } else { x.mul_add(y, *sum) };
            }
        }
    }
    sums
}
