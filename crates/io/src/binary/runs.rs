//! Columns that are stored apart, each in pieces.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};

use super::SampleType;
use crate::source::{BLOCK_ROWS, Blocks};

/// The most bytes that are read at once.
const MOST_BYTES: u64 = 1 << 22;

/// Some of one column's samples, evenly spaced in a file.
#[derive(Clone, Copy)]
pub(super) struct Run {
    pub offset: u64,
    pub stride: u64,
    pub count: u64,
    pub sample: SampleType,
    pub big_endian: bool,
}

/// Rows from columns that are stored apart. A column that ends early is missing from there on.
pub(super) fn gathered(mut file: File, mut columns: Vec<VecDeque<Run>>) -> Blocks {
    let (mut bytes, mut values) = (Vec::new(), vec![Vec::new(); columns.len()]);
    Box::new(move |batch| {
        for (runs, values) in columns.iter_mut().zip(&mut values) {
            values.clear();
            while let Some(run) = runs.front_mut().filter(|_| values.len() < BLOCK_ROWS) {
                let count = run
                    .count
                    .min((BLOCK_ROWS - values.len()) as u64)
                    .min(MOST_BYTES / run.stride + 1);
                bytes.resize(((count - 1) * run.stride) as usize + run.sample.size(), 0);
                file.seek(SeekFrom::Start(run.offset))?;
                file.read_exact(&mut bytes)?;
                run.sample.decode(run.big_endian, &bytes, run.stride as usize, values);
                (run.offset, run.count) = (run.offset + count * run.stride, run.count - count);
                runs.pop_front_if(|run| run.count == 0);
            }
        }
        for row in 0..values.iter().map(Vec::len).max().unwrap_or(0) {
            batch
                .values
                .extend(values.iter().map(|column| column.get(row).copied().unwrap_or(f64::NAN)));
        }
        Ok(())
    })
}
