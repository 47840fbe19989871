//! LIBSVM's text: rows of `label index:value …`, whose absent values are 0.

use std::ops::RangeInclusive;

use super::Row;
use super::number::parse;
use crate::Error;

const MAX_FEATURES: usize = 1 << 21;

/// A row's cells before any comment, without SVMlight's `qid:`.
fn cells(row: &Row) -> impl Iterator<Item = &[u8]> {
    let is_cut = |cell: &&[u8]| cell.contains(&b'#');
    let whole =
        row.cells.iter().position(|cell| is_cut(&cell)).map_or(row.cells.len(), |at| at + 1);
    let uncommented =
        row.cells.iter().take(whole).filter_map(|cell| cell.split(|&byte| byte == b'#').next());
    uncommented.filter(|cell| !cell.is_empty() && !cell.starts_with(b"qid:"))
}

fn pair(cell: &[u8]) -> Option<(usize, &str)> {
    let (index, value) = std::str::from_utf8(cell).ok()?.split_once(':')?;
    Some((index.parse().ok()?, value))
}

/// Whether a file's first rows are such text.
pub(super) fn is_libsvm(rows: &[Row]) -> bool {
    let mut features = rows.iter().flat_map(|row| cells(row).skip(1)).peekable();
    features.peek().is_some()
        && features.all(|cell| {
            pair(cell).is_some_and(|(_, value)| parse(value.as_bytes(), None).is_some())
        })
}

/// Where the cells of such rows belong.
pub(crate) struct Indices {
    /// From 1 or, if the file has such an index, from 0.
    pub range: RangeInclusive<usize>,
    /// For each row, the ascending index of each cell after its label.
    pub rows: Vec<Vec<usize>>,
}

/// Leaves each row its label and its values, and returns their indices.
pub(crate) fn take_indices(rows: &mut Vec<Row>) -> Result<Indices, Error> {
    rows.retain(|row| cells(row).next().is_some());
    let (mut first, mut last, mut all) = (1, 0, Vec::new());
    for row in rows {
        let fault = |column: usize, cause| Error::Cell {
            line: row.line,
            column: column.to_string(),
            cause,
        };
        let entry = |(cell, column)| {
            pair(cell).ok_or_else(|| {
                fault(column, format!("{:?} is not index:value", String::from_utf8_lossy(cell)))
            })
        };
        let mut entries: Vec<(usize, &str)> =
            cells(row).zip(1..).skip(1).map(entry).collect::<Result<_, _>>()?;
        entries.sort_unstable();
        if let Some(twice) = entries.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            return Err(fault(twice[0].0, "the line has this index twice".into()));
        }
        entries.iter().for_each(|&(index, _)| (first, last) = (index.min(first), index.max(last)));
        Error::check_limit("features", last as u64, MAX_FEATURES)?;
        all.push(entries.iter().map(|entry| entry.0).collect());
        row.cells =
            cells(row).take(1).chain(entries.iter().map(|entry| entry.1.as_bytes())).collect();
    }
    Ok(Indices { range: first..=last, rows: all })
}
