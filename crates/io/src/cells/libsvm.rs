//! LIBSVM's text: rows of `label index:value …`, whose absent values are 0.

use super::Row;
use super::number::parse;
use crate::Error;

const MAX_FEATURES: usize = 1 << 16;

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

/// Turns its rows into whole ones, of at most so many cells in all, and returns the columns' names.
pub(crate) fn spread_out(rows: &mut Vec<Row>, max_cells: usize) -> Result<Vec<String>, Error> {
    rows.retain(|row| cells(row).next().is_some());
    let (mut first, mut last) = (1, 0);
    for row in rows.iter() {
        for (cell, column) in cells(row).zip(1..).skip(1) {
            let (index, _) = pair(cell).ok_or_else(|| Error::Cell {
                line: row.line,
                column: column.to_string(),
                cause: format!("{:?} is not index:value", String::from_utf8_lossy(cell)),
            })?;
            (first, last) = (index.min(first), index.max(last));
        }
    }
    Error::check_limit("features", last as u64, MAX_FEATURES)?;
    Error::check_limit("cells", (last * rows.len()) as u64, max_cells)?;
    for row in rows {
        let mut whole = vec![&b"0"[..]; last + 2 - first];
        whole[0] = cells(row).next().unwrap_or_default();
        cells(row)
            .skip(1)
            .filter_map(pair)
            .for_each(|(index, value)| whole[index + 1 - first] = value.as_bytes());
        row.cells = whole.into();
    }
    Ok(["label".to_owned()]
        .into_iter()
        .chain((first..=last).map(|index| index.to_string()))
        .collect())
}
