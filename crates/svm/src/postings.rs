//! Sparse samples, listed by column. A row's products with all of them then take only the time of
//! the columns that they have in common. The few columns that many samples use are kept whole.

use cordscan_core::{Features, Row};
use fearless_simd::dispatch;
use fearless_simd::prelude::*;

use crate::frame::Frame;
use crate::lanes::{Block, LANES, Real, lane, lane_mut, splat};
use crate::points::Engine;

/// A column that one sample in this many uses is quicker in vectors, zeros and all.
const COMMON: usize = 12;
/// The common columns that are added in one pass over a row of products.
const AT_ONCE: usize = 8;

#[derive(Clone, Debug)]
pub(crate) struct Postings<T> {
    scale: f64,
    columns: Vec<Column>,
    /// Sample and coordinate.
    entries: Vec<(u32, T)>,
    whole: Vec<Block<T>>,
    squared_norms: Vec<Block<T>>,
}

/// Where a column's values are.
#[derive(Clone, Debug)]
enum Column {
    Listed { start: usize, count: u32 },
    Whole { start: usize },
}

impl<T: Real> Postings<T> {
    pub fn new(frame: &Frame, features: &dyn Features, rows: &[usize]) -> Self {
        let (scale, mut counts) = (frame.scale, vec![0_u32; features.columns()]);
        let samples = rows.iter().map(|&row| features.sample(row));
        samples.clone().flat_map(Row::entries).for_each(|(column, _)| counts[column] += 1);
        let (mut listed, mut blocks) = (0, 0);
        let take = |next: &mut usize, count: usize| std::mem::replace(next, *next + count);
        let mut columns = Vec::from_iter(counts.into_iter().map(|count| {
            match count as usize * COMMON > rows.len().max(LANES) {
                true => Column::Whole { start: take(&mut blocks, rows.len().div_ceil(LANES)) },
                false => Column::Listed { start: take(&mut listed, count as usize), count: 0 },
            }
        }));
        let (mut entries, mut whole) =
            (vec![(0, T::from_f64(0.0)); listed], vec![Block::splat(0.0); blocks]);
        for (sample, row) in samples.clone().enumerate() {
            for (column, value) in row.entries() {
                let value = T::from_f64(scale * value);
                match &mut columns[column] {
                    Column::Whole { start } => *lane_mut(&mut whole[*start..], sample) = value,
                    Column::Listed { start, count } => {
                        entries[*start + *count as usize] = (sample as u32, value);
                        *count += 1;
                    }
                }
            }
        }
        let squared_norms = Block::pack(samples.map(|row| scale * scale * row.squared_norm()), 0.0);
        Self { scale, columns, entries, whole, squared_norms }
    }

    /// The blocks of one row of arguments.
    pub fn blocks(&self) -> usize {
        self.squared_norms.len()
    }

    pub fn squared_norm(&self, sample: usize) -> f64 {
        lane(&self.squared_norms, sample).to_f64()
    }

    /// Writes the kernel's argument between `row` and each sample.
    pub fn arguments(&self, engine: Engine, row: Row, out: &mut [Block<T>]) {
        out.fill(Block::splat(0.0));
        let mut common = Vec::new();
        // Looked up first, so that the waits for memory overlap.
        let columns = Vec::from_iter(
            row.entries().map(|(column, value)| (self.columns[column].clone(), self.scale * value)),
        );
        for (column, own) in columns {
            match column {
                Column::Whole { start } => common.push((&self.whole[start..][..out.len()], own)),
                Column::Listed { start, count } => {
                    for &(sample, other) in &self.entries[start..][..count as usize] {
                        *lane_mut(out, sample as usize) += T::from_f64(own) * other;
                    }
                }
            }
        }
        dispatch!(engine.level, simd => for common in common.chunks(AT_ONCE) {
            for (group, out) in out.iter_mut().enumerate() {
                let mut sums = *out;
                for (column, own) in common {
                    sums.add_scaled(simd, *own, &column[group]);
                }
                *out = sums;
            }
        });
        if engine.kernel.is_radial() {
            let own = self.scale * self.scale * row.squared_norm();
            dispatch!(engine.level, simd => self.distances(simd, own, out));
        }
    }

    #[inline(always)]
    fn distances<S: Simd>(&self, simd: S, own_norm: f64, products: &mut [Block<T>]) {
        for (block, norms) in products.iter_mut().zip(&self.squared_norms) {
            for k in Block::<T>::vectors::<S>() {
                let both = norms.load(simd, k) + T::from_f64(own_norm);
                let distance = block.load(simd, k).mul_add(splat::<S, T>(simd, -2.0), both);
                block.store::<S>(k, distance.max(splat::<S, T>(simd, 0.0)));
            }
        }
    }
}
