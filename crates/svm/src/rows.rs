//! The kernel matrix of one problem: its rows, and weighted sums of them.

use fearless_simd::dispatch;

use crate::cache::Cache;
use crate::lanes::{Block, LANES, Real, lane};
use crate::points::{Engine, Form, Points, ROWS_AT_A_TIME};
use crate::source::Source;
use crate::tasks::share_out;
use crate::{Kernel, wide};

/// The blocks of a sum that one task works on.
const STRIPE: usize = 8;
/// The rows that one task computes. They share one pass over the samples.
const ROWS_PER_TASK: usize = 12;

/// Computes kernel rows, and caches them.
pub(crate) struct Rows<'a, T> {
    pub engine: Engine,
    source: Source<'a, T>,
    cache: Cache<T>,
    budget_bytes: usize,
    samples: usize,
    /// The samples that callers see, and number from 0; `None` for all.
    view: Option<Vec<usize>>,
}

/// What SMO asks of a kernel matrix.
pub(crate) struct Fetcher<'r, 'a, T> {
    pub engine: Engine,
    /// `None` if the cache has every row.
    source: Option<&'r Source<'a, T>>,
    cache: &'r mut Cache<T>,
    pub diagonal: Vec<Block<T>>,
}

impl<T: Real> Fetcher<'_, '_, T> {
    /// Brings row `i` into the cache. The row fetched before it stays there too.
    #[inline]
    pub fn fetch(&mut self, i: usize) {
        if let Some(source) = self.source
            && let Some(row) = self.cache.ask(i)
        {
            source.arguments(self.engine, &[i], &mut [row]);
            self.engine.apply(row);
        }
    }

    /// One of the last two rows fetched.
    #[inline]
    pub fn fetched(&self, i: usize) -> &[Block<T>] {
        self.cache.row(i)
    }
}

impl<'a, T: Real> Rows<'a, T> {
    pub fn new(engine: Engine, source: Source<'a, T>, samples: usize, budget_bytes: usize) -> Self {
        Self {
            engine,
            source,
            cache: Cache::new(samples, budget_bytes),
            budget_bytes,
            samples,
            view: None,
        }
    }

    /// Whether its values cost so much that none should be computed twice.
    pub fn is_wide(&self) -> bool {
        matches!(self.source, Source::Wide(_))
    }

    /// Lends `work` the matrix of some of the samples.
    pub fn with_subset<R>(&mut self, samples: &[usize], work: impl FnOnce(&mut Self) -> R) -> R {
        let samples = Vec::from_iter(samples.iter().map(|&sample| self.own(sample)));
        // Costly rows stay whole if there is room, as the other samples' gradients will need them.
        if self.is_wide() && samples.len() <= self.cache.capacity() {
            let outer = self.view.replace(samples);
            let result = work(self);
            self.view = outer;
            return result;
        }
        // The two share one budget, of which the subset gets at least half.
        if self.cache.bytes() > self.budget_bytes / 2 {
            self.cache.clear();
        }
        let budget_bytes = self.budget_bytes - self.cache.bytes();
        work(&mut Self::new(self.engine, self.source.subset(&samples), samples.len(), budget_bytes))
    }

    /// Our number for a caller's sample.
    fn own(&self, sample: usize) -> usize {
        self.view.as_ref().map_or(sample, |view| view[sample])
    }

    /// Lends `work` the matrix of a working set, which is in ascending order.
    pub fn lend<R>(&mut self, working: &[usize], work: impl FnOnce(Fetcher<T>) -> R) -> R {
        let engine = self.engine;
        if !self.is_wide() {
            let whole = |Self { source, cache, .. }: &mut Self| {
                let diagonal = source.diagonal(engine, working.len());
                work(Fetcher { engine, source: Some(source), cache, diagonal })
            };
            return if working.len() < self.samples {
                self.with_subset(working, whole)
            } else {
                whole(self)
            };
        }
        let working = Vec::from_iter(working.iter().map(|&sample| self.own(sample)));
        let all = self.source.diagonal(engine, self.samples);
        let diagonal = Block::pack(working.iter().map(|&i| lane(&all, i).to_f64()), 0.0);
        if working.len() == self.samples && self.samples <= self.cache.capacity() {
            self.fetch_all(&working);
            return work(Fetcher { engine, source: None, cache: &mut self.cache, diagonal });
        }
        work(Fetcher { engine, source: None, cache: &mut self.gather(&working), diagonal })
    }

    /// A working set's whole matrix, from the full rows, which the gradient's update will need anyway.
    fn gather(&mut self, working: &[usize]) -> Cache<T> {
        let (mut gathered, places) =
            (Cache::new(working.len(), usize::MAX), Vec::from_iter(0..working.len()));
        gathered.ask_all(&places);
        for (samples, places) in
            working.chunks(self.cache.capacity()).zip(places.chunks(self.cache.capacity()))
        {
            self.fetch_all(samples);
            let (mut rows, _) = gathered.split(places, &[]);
            share_out(&mut rows, LANES, 16 * working.len(), |first, rows| {
                for (row, &i) in rows.iter_mut().zip(&samples[first..]) {
                    let full = self.cache.row(i);
                    for (block, columns) in row.iter_mut().zip(working.chunks(LANES)) {
                        block
                            .0
                            .iter_mut()
                            .zip(columns)
                            .for_each(|(value, &j)| *value = lane(full, j));
                    }
                }
            });
        }
        gathered
    }

    /// Brings up to the cache's capacity of rows into it.
    fn fetch_all(&mut self, samples: &[usize]) {
        if let Source::Wide(placed) = &self.source {
            return wide::fetch(self.engine, placed, &mut self.cache, samples);
        }
        let fresh = self.cache.ask_all(samples);
        let (mut rows, _) = self.cache.split(&fresh, &[]);
        share_out(&mut rows, ROWS_PER_TASK, self.samples * self.source.cost(), |first, rows| {
            self.source.arguments(self.engine, &fresh[first..][..rows.len()], rows);
            rows.iter_mut().for_each(|row| self.engine.apply(row));
        });
    }

    /// Σ factor × row i over `terms`, summed in `f64` and in order, whatever the cache and threads.
    pub fn combine(&mut self, terms: &[(usize, f64)]) -> Vec<f64> {
        let all = self.combine_own(&self.own_terms(terms));
        match &self.view {
            Some(view) => view.iter().map(|&sample| all[sample]).collect(),
            None => all,
        }
    }

    /// In our numbers, with those of one form together.
    fn own_terms(&self, terms: &[(usize, f64)]) -> Vec<(usize, f64)> {
        let mut terms = Vec::from_iter(terms.iter().map(|&(i, factor)| (self.own(i), factor)));
        if let Source::Points(points) = &self.source {
            terms.sort_by_key(|term| {
                Form::at(self.engine.kernel, points.squared_norm(term.0)) == Form::Distance
            });
        }
        terms
    }

    fn combine_own(&mut self, terms: &[(usize, f64)]) -> Vec<f64> {
        let mut sums = vec![Block::splat(0.0); self.samples.div_ceil(LANES)];
        match (&self.source, self.engine.kernel) {
            _ if terms.is_empty() => {}
            (Source::Sparse(part), Kernel::Linear) => return part.linear_sums(terms),
            (Source::Points(points), Kernel::Linear) => self.add_linear(points, terms, &mut sums),
            (Source::Points(points), _) if self.cache.bytes() == 0 => {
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
            Source::Points(points)
                if self.cache.bytes() == 0 && self.engine.kernel != Kernel::Linear =>
            {
                let mut sums = vec![Block::splat(0.0); samples.len().div_ceil(LANES)];
                self.add_computed(
                    points,
                    &points.subset(samples),
                    &self.own_terms(terms),
                    &mut sums,
                );
                Block::unpack(&sums, samples.len())
            }
            _ => {
                let all = self.combine(terms);
                samples.iter().map(|&sample| all[sample]).collect()
            }
        }
    }

    /// A sum of the linear kernel's rows is the samples' product with one weight vector.
    fn add_linear(&self, points: &Points<T>, terms: &[(usize, f64)], sums: &mut [Block<f64>]) {
        let mut weights = vec![0.0; points.columns()];
        for &(i, factor) in terms {
            let pairs = weights.iter_mut().zip(points.group(i / LANES));
            pairs.for_each(|(weight, block)| *weight += factor * block.0[i % LANES].to_f64());
        }
        share_out(sums, 8 * STRIPE, points.columns() * LANES, |first, sums| {
            dispatch!(self.engine.level, simd => for (group, sums) in (first..).zip(sums) {
                sums.add_weighted(simd, points.group(group).iter().zip(weights.iter().copied()));
            })
        });
    }

    /// The terms' samples are in `from`, and those of the sums in `to`.
    fn add_computed(
        &self,
        from: &Points<T>,
        to: &Points<T>,
        terms: &[(usize, f64)],
        sums: &mut [Block<f64>],
    ) {
        let (samples, factors): (Vec<_>, Vec<_>) = terms.iter().copied().unzip();
        let placed = from.rows(&samples);
        let (rows, form) = (placed.rows(), |row: &&[T]| Form::of(self.engine.kernel, row));
        let batches = Vec::from_iter(
            rows.chunk_by(|a, b| form(a) == form(b)).flat_map(|alike| alike.chunks(ROWS_AT_A_TIME)),
        );
        share_out(sums, STRIPE, terms.len() * to.columns() * LANES, |first, sums| {
            let (mut values, mut factors) = ([Block::splat(0.0); ROWS_AT_A_TIME], &factors[..]);
            for rows in &batches {
                let factors = factors.split_off(..rows.len()).unwrap_or_default();
                for (group, sums) in (first..).zip(sums.iter_mut()) {
                    to.kernels(self.engine, form(&rows[0]), rows, group, &mut values[..rows.len()]);
                    let terms = values.iter().zip(factors.iter().copied());
                    dispatch!(self.engine.level, simd => sums.add_weighted(simd, terms));
                }
            }
        });
    }

    fn add_cached(&mut self, terms: &[(usize, f64)], sums: &mut [Block<f64>]) {
        self.fetch_all(&Vec::from_iter(terms.iter().map(|term| term.0)));
        let rows: Vec<_> = terms.iter().map(|&(i, factor)| (self.cache.row(i), factor)).collect();
        share_out(sums, 4 * STRIPE, 4 * terms.len() * LANES, |first, sums| {
            // A few rows at a time, as memory is read best in few streams.
            dispatch!(self.engine.level, simd => for rows in rows.chunks(8) {
                for (group, sums) in (first..).zip(sums.iter_mut()) {
                    sums.add_weighted(simd, rows.iter().map(|(row, factor)| (&row[group], *factor)));
                }
            })
        });
    }
}
