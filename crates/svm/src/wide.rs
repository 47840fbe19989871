//! Kernel rows of samples with many features, where computing a value is most of the work.
//!
//! Rows come many at a time, as a matrix product. The matrix is symmetric, so what cached rows hold
//! is copied from them. A copy has the very bits that computing would give, as a value's form depends
//! on its two samples alike: it is a sum of differences only if both are far out.

use crate::cache::Cache;
use crate::frame::Placed;
use crate::lanes::{Block, LANES, Real, lane, lane_mut};
use crate::points::{Engine, Form, Points, ROWS_AT_A_TIME};
use crate::tasks::share_out;

/// The groups of new rows that are computed side by side. Between themselves they gain nothing from symmetry.
const GROUPS_AT_ONCE: usize = 8;

/// Brings the rows of `samples` into the cache, which must have room for all of them.
pub(crate) fn fetch<T: Real>(
    engine: Engine,
    placed: &Placed<T>,
    cache: &mut Cache<T>,
    samples: &[usize],
) {
    let mut fresh = cache.ask_all(samples);
    // Past half of the rows, the rest are likely to follow. Neighbours are much quicker to copy.
    if (placed.len() / 2..placed.len()).contains(&cache.len()) && cache.capacity() >= placed.len() {
        fresh.extend(cache.ask_all(&Vec::from_iter(0..placed.len())));
    }
    let is_far = |sample: usize| Form::of(engine.kernel, placed.row(sample)) == Form::Distance;
    fresh.sort_by_key(|&sample| (is_far(sample), sample));
    let mut known = Vec::from_iter((0..placed.len()).map(|sample| cache.holds(sample)));
    fresh.iter().for_each(|&sample| known[sample] = false);

    let alike = fresh.chunk_by(|&a, &b| is_far(a) == is_far(b));
    for batch in alike.flat_map(|samples| samples.chunks(GROUPS_AT_ONCE * LANES)) {
        let (copied, mut computed): (Vec<usize>, Vec<usize>) =
            (0..placed.len()).partition(|&j| known[j]);
        let is_by_differences = |&j: &usize| is_far(batch[0]) && is_far(j);
        computed.sort_by_key(is_by_differences);
        let others = Vec::from_iter(computed.iter().map(|&j| placed.row(j)));
        let others = others.split_at(computed.partition_point(|j| !is_by_differences(j)));
        let (mut rows, sources) = cache.split(batch, &copied);
        share_out(&mut rows, LANES, computed.len() * placed.width, |first, rows| {
            let own = &batch[first..][..rows.len()];
            let points =
                Points::new(placed.width, &Vec::from_iter(own.iter().map(|&i| placed.row(i))));
            let mut values = vec![Block::splat(0.0); computed.len()];
            let parts = values.split_at_mut(others.0.len());
            for (form, others, values) in [
                (Form::at(engine.kernel, 0.0), others.0, parts.0),
                (Form::Distance, others.1, parts.1),
            ] {
                share_out(values, ROWS_AT_A_TIME, LANES * placed.width, |first, values| {
                    points.kernels(engine, form, &others[first..][..values.len()], 0, values);
                });
            }
            write_columns(rows, &values, &computed);
            for (sources, columns) in sources.chunks(LANES).zip(copied.chunks(LANES)) {
                let mut values = [Block::splat(0.0); LANES];
                for (values, source) in values.iter_mut().zip(sources) {
                    values.0.iter_mut().zip(own).for_each(|(value, &i)| *value = lane(source, i));
                }
                write_columns(rows, &values, columns);
            }
        });
        batch.iter().for_each(|&sample| known[sample] = true);
    }
}

/// Each block holds one of `columns` for all `rows`.
fn write_columns<T: Real>(rows: &mut [&mut [Block<T>]], values: &[Block<T>], columns: &[usize]) {
    for (values, columns) in values.chunks(2 * LANES).zip(columns.chunks(2 * LANES)) {
        for (own, row) in (0..LANES).zip(rows.iter_mut()) {
            values.iter().zip(columns).for_each(|(values, &j)| *lane_mut(row, j) = values.0[own]);
        }
    }
}
