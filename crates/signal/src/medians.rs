//! Medians: of many values, and many of a few values each.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x8};

const LANES: usize = 8;

/// The middle value (the upper of two), or 0 if there are none. It reorders `values`.
pub fn median(values: &mut [f64]) -> f64 {
    if values.is_empty() {
        return 0.0;
    }
    *values.select_nth_unstable_by(values.len() / 2, f64::total_cmp).1
}

/// The same of any values.
pub fn median_of(values: impl Iterator<Item = f64>) -> f64 {
    quantile(values, 0.5)
}

/// The value that a share of the others are below, or 0 if there are none.
pub fn quantile(values: impl Iterator<Item = f64>, share: f64) -> f64 {
    let mut values = Vec::from_iter(values);
    let Some(last) = values.len().checked_sub(1) else { return 0.0 };
    let rank = last.min((share * values.len() as f64) as usize);
    *values.select_nth_unstable_by(rank, f64::total_cmp).1
}

/// The [`median`] size of the values that aren't 0 or NaN.
pub(crate) fn median_size(values: impl Iterator<Item = f64>) -> f64 {
    // Sizes are in the order of their bits, which compare faster.
    let mut bits: Vec<u64> = values.map(|value| value.abs().to_bits()).collect();
    bits.retain(|&bits| f64::from_bits(bits) > 0.0);
    let middle = bits.len() / 2;
    if bits.is_empty() { 0.0 } else { f64::from_bits(*bits.select_nth_unstable(middle).1) }
}

/// A middle value of each value with the `reach` on either side of it.
pub(crate) fn running_median(values: &[f64], reach: usize) -> Vec<f64> {
    // Past the ends, highs and lows take turns, and so leave the middle where it is.
    let beyond = |k: usize| if k.is_multiple_of(2) { f64::INFINITY } else { f64::NEG_INFINITY };
    let after = (0..reach).map(|k| beyond(k + values.len()));
    let padded: Vec<f64> =
        (0..reach).rev().map(beyond).chain(values.iter().copied()).chain(after).collect();
    medians_across(
        &padded
            .windows(values.len().max(1))
            .take(2 * reach + 1)
            .map(|row| &row[..values.len()])
            .collect::<Vec<_>>(),
    )
}

/// At each place, the [`median`] of one or more rows of equal length. None may hold NaN.
pub(crate) fn medians_across(rows: &[&[f64]]) -> Vec<f64> {
    medians_at(Level::new(), rows)
}

fn medians_at(level: Level, rows: &[&[f64]]) -> Vec<f64> {
    let (length, exchanges) = (rows.first().map_or(0, |row| row.len()), network(rows.len()));
    let mut medians = Vec::with_capacity(length + LANES);
    dispatch!(level, simd => {
        let mut wires = vec![f64x8::splat(simd, 0.0); rows.len()];
        for start in (0..length).step_by(LANES) {
            for (wire, row) in wires.iter_mut().zip(rows) {
                match row[start..].first_chunk::<LANES>() {
                    Some(values) => *wire = f64x8::load_array_ref(simd, values),
                    None => wire.as_mut_slice()[..length - start].copy_from_slice(&row[start..]),
                }
            }
            for &(a, b) in &exchanges {
                (wires[a], wires[b]) = (wires[a].min(wires[b]), wires[a].max(wires[b]));
            }
            medians.extend_from_slice(wires[rows.len() / 2].as_array());
        }
    });
    medians.truncate(length);
    medians
}

/// Those exchanges of Batcher's merge-exchange sort that lead to the middle value. They are the same
/// whatever the values, so they can be made at many places at once.
fn network(wires: usize) -> Vec<(usize, usize)> {
    let (top, mut exchanges) = (wires.next_power_of_two() / 2, Vec::with_capacity(8 * wires));
    let halvings = |from: usize| std::iter::successors(Some(from), |n| Some(n / 2));
    for p in halvings(top).take_while(|&p| p > 0) {
        let merges = halvings(top).take_while(|&q| q > p).map(|q| (q - p, p));
        for (distance, side) in [(p, 0)].into_iter().chain(merges) {
            exchanges
                .extend((0..wires - distance).filter(|i| i & p == side).map(|i| (i, i + distance)));
        }
    }
    let mut needed: Vec<bool> = (0..wires).map(|wire| wire == wires / 2).collect();
    exchanges.reverse();
    exchanges.retain(|&(a, b)| {
        let either = needed[a] || needed[b];
        (needed[a], needed[b]) = (either, either);
        either
    });
    exchanges.reverse();
    exchanges
}

#[cfg(test)]
mod tests {
    use super::*;

    fn values(count: usize) -> Vec<f64> {
        (0..count).map(|i| (i * i * 31 % 1009 % 57) as f64).collect()
    }

    #[test]
    fn every_instruction_set_finds_the_median_of_any_number_of_rows() {
        for (count, level) in (1..100).zip(crate::test_levels().into_iter().cycle()) {
            let values = values(count * 75);
            let rows: Vec<&[f64]> = values.chunks(75).collect();
            let plain = (0..75).map(|at| median_of(rows.iter().map(|row| row[at])));
            assert!(medians_at(level, &rows).into_iter().eq(plain), "{count} rows");
        }
    }

    #[test]
    fn a_running_median_is_a_middle_value_of_its_window_at_any_length() {
        for (length, reach) in (0..40).flat_map(|length| [(length, 1), (length, 4), (length, 15)]) {
            let (values, mut checked) = (values(length), 0);
            for (at, value) in running_median(&values, reach).into_iter().enumerate() {
                let window = &values[at.saturating_sub(reach)..length.min(at + reach + 1)];
                let (upper, lower) =
                    (median_of(window.iter().copied()), -median_of(window.iter().map(|x| -x)));
                assert!(value == upper || value == lower, "{at} of {length}");
                checked += 1;
            }
            assert_eq!(checked, length);
        }
    }
}
