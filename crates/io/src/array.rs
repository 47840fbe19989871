//! Samples that another program holds in memory.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use crate::source::{BLOCK_ROWS, Batch, Column, Source};
use crate::{Coordinate, Error};

/// About the values that are asked for at a time, as asking may mean waiting for a lock.
const VALUES_AT_A_TIME: usize = 1 << 19;

/// Gives some rows, one after another; fewer only at the end.
type Rows = dyn Fn(Range<usize>) -> std::io::Result<Vec<f64>> + Send + Sync;

/// Columns of numbers, which are read as a file's are, and are never copied whole.
#[derive(Clone)]
pub struct Array {
    columns: Vec<Column>,
    rows: Arc<Rows>,
    step: Option<(Coordinate, f64)>,
}

impl Array {
    /// `rows` gives the values of a range of rows, row after row; fewer, or none, past the end.
    pub fn new(
        columns: Vec<Column>,
        rows: impl Fn(Range<usize>) -> std::io::Result<Vec<f64>> + Send + Sync + 'static,
    ) -> Self {
        Self { columns, rows: Arc::new(rows), step: None }
    }

    /// With the time or the distance between its rows, as a file's header may give it.
    pub fn with_step(self, step: Option<(Coordinate, f64)>) -> Self {
        Self { step, ..self }
    }

    /// All values, some rows at a time.
    pub fn pieces(&self) -> impl Iterator<Item = std::io::Result<Vec<f64>>> + Send + use<> {
        let (rows, width) = (self.rows.clone(), self.columns.len().max(1));
        let count = (VALUES_AT_A_TIME / width).max(1).next_multiple_of(BLOCK_ROWS);
        let pieces = (0..).step_by(count).map(move |first| rows(first..first + count));
        pieces.take_while(|piece| !piece.as_ref().is_ok_and(Vec::is_empty)).fuse()
    }

    pub(crate) fn source(&self) -> Result<Source, Error> {
        let (mut pieces, block) = (self.pieces(), BLOCK_ROWS * self.columns.len());
        let (mut piece, mut given) = (Vec::new(), 0);
        let blocks = move |batch: &mut Batch| {
            if given == piece.len() {
                (piece, given) = (pieces.next().transpose()?.unwrap_or_default(), 0);
            }
            let end = piece.len().min(given + block);
            batch.values.extend_from_slice(&piece[std::mem::replace(&mut given, end)..end]);
            Ok(())
        };
        Ok(Source {
            step: self.step,
            ..Source::new(self.columns.clone(), Vec::new(), Box::new(blocks))?
        })
    }
}

impl fmt::Debug for Array {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Array").field("columns", &self.columns).finish_non_exhaustive()
    }
}

/// Only its own copies are equal to it.
impl PartialEq for Array {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.rows, &other.rows)
    }
}
