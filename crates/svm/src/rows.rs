//! The kernel matrix of one problem: its rows, and weighted sums of them.

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use crate::Kernel;
use crate::cache::Cache;
use crate::gram::GramPart;
use crate::lanes::{Block, LANES, Real};
use crate::points::Points;

/// The blocks of a sum that one task works on.
const STRIPE: usize = 8;
/// The rows that one task computes. They share one pass over the samples.
const ROWS_PER_TASK: usize = 8;
/// The multiplications that a task must have before threads pay.
const WORK_PER_TASK: usize = 1 << 20;

/// Up to this many features, a kernel value is computed sooner than it is stored and read back.
const FEW_FEATURES: usize = 32;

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
        if let Some(row) = self.cache.ask(i) {
            self.source.fill(self.level, self.kernel, &[i], &mut [row]);
        }
    }

    /// One of the last two rows fetched.
    #[inline]
    pub fn fetched(&self, i: usize) -> &[Block<T>] {
        self.cache.row(i)
    }

    pub fn diagonal(&self) -> Vec<Block<T>> {
        let argument = |i: usize| match &self.source {
            _ if self.kernel.is_radial() => 0.0,
            Source::Points(points) => points.squared_norm(i),
            Source::Gram(part) => self.kernel.gamma().unwrap_or(1.0) * part.diagonal(i),
        };
        let mut diagonal = Block::pack((0..self.samples).map(argument), 0.0);
        dispatch!(self.level, simd => self.kernel.apply(simd, &mut diagonal));
        diagonal
    }

    /// Σ factor × row i over `terms`, summed in `f64` and in order, whatever the cache and threads.
    pub fn combine(&mut self, terms: &[(usize, f64)]) -> Vec<f64> {
        let mut sums = vec![Block::splat(0.0); self.samples.div_ceil(LANES)];
        match &self.source {
            Source::Points(points)
                if points.columns() <= FEW_FEATURES && self.cache.bytes() == 0 =>
            {
                self.add_computed(points, points, terms, &mut sums)
            }
            _ => terms
                .chunks(self.cache.capacity())
                .for_each(|terms| self.add_cached(terms, &mut sums)),
        }
        Block::unpack(&sums, self.samples)
    }

    /// The same sum, at some of the samples only.
    pub fn combine_at(&mut self, terms: &[(usize, f64)], samples: &[usize]) -> Vec<f64> {
        match &self.source {
            Source::Points(points) if self.cache.bytes() == 0 => {
                let mut sums = vec![Block::splat(0.0); samples.len().div_ceil(LANES)];
                self.add_computed(points, &points.subset(samples), terms, &mut sums);
                Block::unpack(&sums, samples.len())
            }
            _ => {
                let all = self.combine(terms);
                samples.iter().map(|&sample| all[sample]).collect()
            }
        }
    }

    /// The terms' samples are in `from`, and those of the sums in `to`.
    fn add_computed(
        &self,
        from: &Points<T>,
        to: &Points<T>,
        terms: &[(usize, f64)],
        sums: &mut [Block<f64>],
    ) {
        let rows = from.rows(terms.iter().map(|term| term.0));
        share_out(sums, STRIPE, terms.len() * to.columns() * LANES, |first, sums| {
            dispatch!(self.level, simd => for (group, sums) in (first..).zip(sums) {
                to.kernels(simd, self.kernel, &rows, group, #[inline(always)] |term, values| {
                    sums.add_scaled(simd, terms[term].1, &values.widened());
                });
            })
        });
    }

    fn add_cached(&mut self, terms: &[(usize, f64)], sums: &mut [Block<f64>]) {
        let (missing, mut fresh) = self.cache.ask_all(terms.iter().map(|term| term.0));
        let columns = match &self.source {
            Source::Points(points) => points.columns(),
            Source::Gram(_) => 1,
        };
        share_out(&mut fresh, ROWS_PER_TASK, self.samples * columns, |first, rows| {
            self.source.fill(self.level, self.kernel, &missing[first..][..rows.len()], rows)
        });
        let rows: Vec<_> = terms.iter().map(|&(i, factor)| (self.cache.row(i), factor)).collect();
        share_out(sums, 8 * STRIPE, terms.len() * LANES, |first, sums| {
            // A few rows at a time, so that a sum stays in registers while they are added.
            dispatch!(self.level, simd => for rows in rows.chunks(ROWS_PER_TASK) {
                for (group, out) in (first..).zip(sums.iter_mut()) {
                    let mut sums = *out;
                    for (row, factor) in rows {
                        sums.add_scaled(simd, *factor, &row[group].widened());
                    }
                    *out = sums;
                }
            })
        });
    }
}

impl<T: Real> Source<'_, T> {
    /// Computes a row for each of `samples`.
    fn fill(&self, level: Level, kernel: Kernel, samples: &[usize], rows: &mut [&mut [Block<T>]]) {
        match self {
            Self::Points(points) => {
                let own = points.rows(samples.iter().copied());
                dispatch!(level, simd => for group in 0..rows[0].len() {
                    points.kernels(simd, kernel, &own, group, #[inline(always)] |row, values| {
                        rows[row][group] = *values
                    });
                });
            }
            Self::Gram(part) => {
                dispatch!(level, simd => for (row, &i) in rows.iter_mut().zip(samples) {
                    part.arguments(kernel.gamma().unwrap_or(1.0), i, row);
                    kernel.apply(simd, row);
                })
            }
        }
    }
}

/// Calls `task` with each chunk of `items` and the place of its first; on several threads, if `work`
/// for each item makes that worth it.
fn share_out<I: Send>(
    items: &mut [I],
    chunk: usize,
    work: usize,
    task: impl Fn(usize, &mut [I]) + Sync,
) {
    let run = |(number, items): (usize, &mut [I])| task(number * chunk, items);
    if items.len() * work < WORK_PER_TASK {
        items.chunks_mut(chunk).enumerate().for_each(run);
    } else {
        items.par_chunks_mut(chunk).enumerate().for_each(run);
    }
}
