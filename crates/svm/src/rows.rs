//! The kernel matrix of one problem, a row at a time.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use crate::Kernel;
use crate::cache::Cache;
use crate::gram::GramPart;
use crate::lanes::{Block, LANES, Real};
use crate::points::Points;

/// The blocks of a row that one task sums; few enough for their samples to stay in the CPU's cache.
const STRIPE: usize = 16;
/// The kernel values that a task must have before threads pay.
const VALUES_PER_TASK: usize = 1 << 20;

/// Where a kernel's arguments come from.
pub(crate) enum Source<'a, T> {
    Points(Points<T>),
    Gram(GramPart<'a>),
}

/// Computes kernel rows, and caches them.
pub(crate) struct Rows<'a, T> {
    pub level: Level,
    kernel: Kernel,
    source: Source<'a, T>,
    cache: Cache<T>,
    budget_bytes: usize,
    samples: usize,
}

impl<'a, T: Real> Rows<'a, T> {
    pub fn new(
        level: Level,
        kernel: Kernel,
        source: Source<'a, T>,
        samples: usize,
        budget_bytes: usize,
    ) -> Self {
        let cache = Cache::new(samples, budget_bytes);
        Self { level, kernel, source, cache, budget_bytes, samples }
    }

    /// The matrix of some of the samples. The two share one budget, of which it gets at least half.
    pub fn subset(&mut self, samples: &[usize]) -> Self {
        if self.cache.bytes() > self.budget_bytes / 2 {
            self.cache.clear();
        }
        let source = match &self.source {
            Source::Points(points) => Source::Points(points.subset(samples)),
            Source::Gram(part) => Source::Gram(part.subset(samples)),
        };
        let budget_bytes = self.budget_bytes - self.cache.bytes();
        Self::new(self.level, self.kernel, source, samples.len(), budget_bytes)
    }

    /// Brings row `i` into the cache. The row fetched before it stays there too.
    #[inline]
    pub fn fetch(&mut self, i: usize) {
        self.cache.fetch(i, |row| self.source.fill(self.level, self.kernel, i, 0, row));
    }

    /// One of the last two rows fetched.
    #[inline]
    pub fn fetched(&self, i: usize) -> &[Block<T>] {
        self.cache.get(i).expect("the cache keeps the last two rows")
    }

    pub fn diagonal(&self) -> Vec<Block<T>> {
        let argument = |i: usize| match &self.source {
            _ if self.kernel.is_radial() => 0.0,
            Source::Points(points) => points.point(i).map(|x| x.to_f64().powi(2)).sum(),
            Source::Gram(part) => self.kernel.gamma().unwrap_or(1.0) * part.diagonal(i),
        };
        let mut diagonal = Block::pack((0..self.samples).map(argument), 0.0);
        dispatch!(self.level, simd => apply_to_all(simd, self.kernel, &mut diagonal));
        diagonal
    }

    /// Σ factor × row i over `terms`, summed in `f64` and in order, whatever the cache and threads.
    pub fn combine(&self, terms: &[(usize, f64)]) -> Vec<Block<f64>> {
        let mut sums = vec![Block::splat(0.0); self.samples.div_ceil(LANES)];
        let sum_stripe = |(stripe, sums): (usize, &mut [Block<f64>])| {
            let mut computed = [Block::splat(0.0); STRIPE];
            for &(i, factor) in terms {
                let row = match self.cache.get(i) {
                    Some(row) => &row[stripe * STRIPE..],
                    None => {
                        let part = &mut computed[..sums.len()];
                        self.source.fill(self.level, self.kernel, i, stripe * STRIPE, part);
                        part
                    }
                };
                dispatch!(self.level, simd => add_scaled(simd, factor, row, sums));
            }
        };
        if terms.len() * self.samples < VALUES_PER_TASK {
            sums.chunks_mut(STRIPE).enumerate().for_each(sum_stripe);
        } else {
            sums.par_chunks_mut(STRIPE).enumerate().for_each(sum_stripe);
        }
        sums
    }
}

impl<T: Real> Source<'_, T> {
    /// Computes row `i` from block `first` on.
    fn fill(&self, level: Level, kernel: Kernel, i: usize, first: usize, out: &mut [Block<T>]) {
        match self {
            Self::Points(points) => {
                let point: Vec<T> = points.point(i).collect();
                dispatch!(level, simd => for (group, block) in (first..).zip(out.iter_mut()) {
                    *block = points.arguments(simd, kernel.is_radial(), &point, group);
                });
            }
            Self::Gram(part) => {
                let gamma = kernel.gamma().unwrap_or(1.0);
                dispatch!(level, _simd => part.arguments(gamma, i, first, out));
            }
        }
        dispatch!(level, simd => apply_to_all(simd, kernel, out));
    }
}

#[inline(always)]
fn apply_to_all<S: Simd, T: Real>(simd: S, kernel: Kernel, blocks: &mut [Block<T>]) {
    for block in blocks {
        kernel.apply(simd, block);
    }
}

#[inline(always)]
fn add_scaled<S: Simd, T: Real>(_: S, factor: f64, row: &[Block<T>], sums: &mut [Block<f64>]) {
    for (block, sums) in row.iter().zip(sums) {
        block.add_scaled_to(factor, sums);
    }
}
