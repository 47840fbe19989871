//! Files of named arrays. The longest are read side by side, with their samples along the longer side.

use std::collections::BTreeSet;

use rayon::prelude::*;

use crate::Error;
use crate::names::is_among;
use crate::packed::check_expansion;
use crate::source::{BLOCK_ROWS, Batch, Blocks, Column, MAX_COLUMNS, Source};

/// The most arrays in a file.
pub(super) const MAX_ARRAYS: usize = 1 << 16;
/// An array with this share of the longest one's rows was recorded with it, and is missing at the end.
const NEARLY_AS_LONG: f64 = 0.9;
/// What an array that holds no sensor's samples is usually called.
const AXES: &str = "t time times timestamp timestamps position";
/// The arrays that are named when they are left out.
pub(super) const MOST_NAMED: usize = 12;

/// Starts to read an array.
pub(super) type Open = Box<dyn FnOnce() -> Result<Blocks, Error>>;

pub(super) struct Array {
    /// With `.` or `/` after each group or struct that it is in.
    pub column: Column,
    pub shape: Vec<u64>,
    /// Or what it is, if it holds numbers that can't be read.
    pub open: Result<Open, String>,
}

impl Array {
    fn name(&self) -> &str {
        self.column.name.as_deref().unwrap_or_default()
    }
}

/// An array's rows and columns, and whether its rows go along its first side. `None` if it has more sides than two.
pub(super) fn rows_and_columns(shape: &[u64]) -> Option<(u64, u64, bool)> {
    match Vec::from_iter(shape.iter().copied().filter(|&side| side != 1))[..] {
        [] => Some((1, 1, true)),
        [rows] => Some((rows, 1, true)),
        [first, second] => Some((first.max(second), first.min(second), first >= second)),
        _ => None,
    }
}

/// `part` names the one array or group to read. `bytes` is the file's size.
pub(super) fn side_by_side(
    mut notes: Vec<String>,
    arrays: Vec<Array>,
    part: Option<&str>,
    bytes: u64,
) -> Result<Source, Error> {
    Error::check_limit("arrays", arrays.len() as u64, MAX_ARRAYS)?;
    let names = Vec::from_iter(arrays.iter().map(|array| array.name().to_owned()));
    let is_wanted = |array: &Array| {
        let rest = array.name().strip_prefix(part.unwrap_or(array.name()).trim_matches('/'));
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '/', '(', '{']))
    };
    let length = |array: &Array| {
        array.shape.iter().copied().max().filter(|_| !array.shape.contains(&0)).unwrap_or(0)
    };
    let longest = arrays.iter().filter(|it| is_wanted(it)).map(length).max().unwrap_or(0);
    if let (Some(name), 0) = (part, longest) {
        return Err(Error::no_such("array of numbers", name, names.iter()));
    } else if longest < 2 {
        return Err(Error::unsupported(
            "a file without any array of numbers",
            "save samples × channels",
        ));
    }
    let is_used =
        |array: &Array| is_wanted(array) && length(array) as f64 >= NEARLY_AS_LONG * longest as f64;
    let (used, unused): (Vec<_>, Vec<_>) = arrays.into_iter().partition(is_used);
    let left_out = |array: &Array| format!("{:?} left out (--part reads it)", array.name());
    notes.extend(unused.iter().take(MOST_NAMED).map(left_out));
    notes.extend(
        (unused.len() > MOST_NAMED).then(|| format!("{} more left out", unused.len() - MOST_NAMED)),
    );

    let parent = |array: &Array| {
        array.name().rfind(['.', '/']).map_or(String::new(), |at| array.name()[..=at].to_owned())
    };
    let shared = Some(parent(&used[0])).filter(|first| used.iter().all(|it| parent(it) == *first));
    // A group for each sensor has one column of samples; groups with more may be several runs.
    let is_matrix = |array: &Array| rows_and_columns(&array.shape).is_some_and(|it| it.1 > 1);
    let sensors = || used.iter().filter(|it| !is_among(&it.name()[parent(it).len()..], AXES));
    let groups = BTreeSet::from_iter(sensors().map(parent));
    if groups.len() > 1
        && part.is_none()
        && (sensors().any(is_matrix) || sensors().count() > groups.len())
    {
        let question = format!(
            "it has samples in each of {:?}",
            Vec::from_iter(groups.iter().take(MOST_NAMED))
        );
        return Err(Error::Ambiguous { question, flag: "--part" });
    }
    let (mut columns, mut parts) = (Vec::new(), Vec::new());
    for array in used {
        let name = array.name()[shared.as_ref().map_or(0, String::len)..].to_owned();
        let refusal = |kind: &str| {
            Error::unsupported(
                format!("{name:?}, which is {kind},"),
                "save plain samples × channels, or choose with --part",
            )
        };
        let (rows, width, _) =
            rows_and_columns(&array.shape).ok_or_else(|| refusal("many-dimensional"))?;
        Error::check_limit("columns", width.saturating_add(columns.len() as u64), MAX_COLUMNS)?;
        let numbered = |n| Some(if width == 1 { name.clone() } else { format!("{name}_{n}") });
        columns.extend((1..=width).map(|n| Column { name: numbered(n), ..array.column.clone() }));
        check_expansion(longest.saturating_mul(columns.len() as u64), bytes)?;
        let blocks = array.open.map_err(|kind| refusal(&kind))?()?;
        parts.push(Part {
            name,
            blocks,
            width: width as usize,
            left: rows,
            read: Batch::default(),
            given: 0,
        });
    }
    let width = columns.len();
    let blocks = Box::new(move |batch: &mut Batch| {
        let rows =
            parts.iter().map(|part| part.left).max().unwrap_or(0).min(BLOCK_ROWS as u64) as usize;
        let taken = parts.par_iter_mut().map(|part| Ok((part.width, part.take(rows)?)));
        let taken = taken.collect::<Result<Vec<_>, Error>>()?;
        let (start, mut column) = (batch.values.len(), 0);
        if let [(_, values)] = taken[..] {
            batch.values.extend_from_slice(values);
            return Ok(());
        }
        batch.values.resize(start + rows * width, f64::NAN);
        for (own, values) in taken {
            let places =
                batch.values[start..].chunks_exact_mut(width).map(|row| &mut row[column..]);
            match own {
                1 => places.zip(values).for_each(|(place, value)| place[0] = *value),
                _ => places
                    .zip(values.chunks(own))
                    .for_each(|(place, row)| place[..own].copy_from_slice(row)),
            }
            column += own;
        }
        Ok(())
    });
    Source::new(columns, notes, blocks)
}

/// One array, as it is read.
struct Part {
    name: String,
    blocks: Blocks,
    width: usize,
    /// The rows that have yet to be given out.
    left: u64,
    /// What has been read, and how many of those values have been given out.
    read: Batch,
    given: usize,
}

impl Part {
    /// Up to so many rows.
    fn take(&mut self, rows: usize) -> Result<&[f64], Error> {
        let rows = self.left.min(rows as u64);
        let count = rows as usize * self.width;
        while self.read.values.len() < self.given + count {
            self.read.values.drain(..std::mem::take(&mut self.given));
            let before = self.read.values.len();
            (self.blocks)(&mut self.read)?;
            if self.read.values.len() == before {
                return Err(Error::Unusable(format!(
                    "{:?} has fewer values than it says; was it cut off?",
                    self.name
                )));
            }
        }
        (self.left, self.given) = (self.left - rows, self.given + count);
        Ok(&self.read.values[self.given - count..self.given])
    }
}

/// Appends a matrix that is stored column after column, row after row.
#[cfg(any(feature = "hdf5", feature = "mat", feature = "npy"))]
pub(super) fn transpose(values: &[f64], columns: usize, out: &mut Vec<f64>) {
    let rows = values.len() / columns;
    (0..rows).for_each(|row| out.extend(values[row..].iter().step_by(rows)));
}

/// The rows of a matrix in memory, which is stored row after row or else column after column.
#[cfg(any(feature = "mat", feature = "npy"))]
pub(super) fn in_memory(
    bytes: Vec<u8>,
    (sample, big_endian): (super::SampleType, bool),
    columns: usize,
    by_rows: bool,
) -> Blocks {
    let size = sample.size();
    if by_rows {
        return super::interleaved(
            "array",
            Box::new(std::io::Cursor::new(bytes)),
            sample,
            big_endian,
            columns,
        );
    }
    let (rows, mut next, mut values) = (bytes.len() / size / columns, 0, Vec::new());
    Box::new(move |batch| {
        let count = BLOCK_ROWS.min(rows - next);
        values.clear();
        for column in 0..columns {
            sample.decode(
                big_endian,
                &bytes[(column * rows + next) * size..][..count * size],
                size,
                &mut values,
            );
        }
        next += count;
        transpose(&values, columns, &mut batch.values);
        Ok(())
    })
}
