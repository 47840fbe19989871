//! Cuts a stream into overlapping tiles.

use std::ops::Range;

use rayon::prelude::*;

use crate::Error;
use crate::error::{check, check_length};

/// Some rows of a stream, column by column.
#[derive(Clone, Debug, PartialEq)]
pub struct Tile {
    /// The stream's row at which the columns start.
    pub start: usize,
    /// The part of the columns that this tile answers for. The cores of a stream's tiles meet end to
    /// end; the rest is context.
    pub core: Range<usize>,
    /// The samples.
    pub columns: Vec<Vec<f64>>,
}

/// Gathers rows and hands out tiles. Where they are cut depends on the row numbers alone.
#[derive(Clone, Debug)]
pub struct Tiler {
    /// The rows not yet behind the margin; its core is those that no tile has answered for.
    held: Tile,
    hop: usize,
    margin: usize,
    /// The rows that must follow a core before its tile is handed out.
    ahead: usize,
}

impl Tiler {
    /// For tiles with a core of `hop` rows and `margin` rows on either side.
    pub fn new(columns: usize, hop: usize, margin: usize) -> Result<Self, Error> {
        check("columns", columns as f64, (1..=1 << 20).contains(&columns), "from 1 to 2^20")?;
        check("hop", hop as f64, (1..=1 << 30).contains(&hop), "from 1 to 2^30")?;
        check("margin", margin as f64, margin <= hop, "at most the hop")?;
        Ok(Self {
            held: Tile { start: 0, core: 0..0, columns: vec![Vec::new(); columns] },
            hop,
            margin,
            ahead: margin,
        })
    }

    /// Holds each tile back until the last one is sure to have this many rows, if the stream has.
    pub fn with_last_of_at_least(self, rows: usize) -> Self {
        Self { ahead: rows.saturating_sub(self.margin).max(self.margin), ..self }
    }

    /// Adds whole rows, given one after another.
    pub fn push(&mut self, rows: &[f64]) -> Result<(), Error> {
        let width = self.held.columns.len();
        check_length("values in whole rows", rows.len().next_multiple_of(width), rows.len())?;
        // A cache line of columns to a task, and so few rows at a time that they stay in the cache.
        let tasks = self.held.columns.par_chunks_mut(8).enumerate();
        tasks.with_min_len((1 << 16) / rows.len().max(1) * width + 1).for_each(
            |(task, columns)| {
                for rows in rows.chunks(64 * width) {
                    for (index, column) in (8 * task..).zip(columns.iter_mut()) {
                        column.extend(rows.chunks_exact(width).map(|row| row[index]));
                    }
                }
            },
        );
        self.held.core.end += rows.len() / width;
        Ok(())
    }

    /// The next tile, if all of it has arrived.
    pub fn pop(&mut self) -> Option<Tile> {
        let Tile { start, core, columns } = &mut self.held;
        if core.len() < self.hop.saturating_add(self.ahead) {
            return None;
        }
        let end = core.start + self.hop;
        let spent = end - self.margin;
        // The tile gets the column itself, and only what later tiles need is copied.
        let hand_over = |column: &mut Vec<f64>| {
            let mut later = Vec::with_capacity(column.len());
            later.extend_from_slice(&column[spent..]);
            column.truncate(end + self.margin);
            std::mem::replace(column, later)
        };
        let tile = Tile {
            start: *start,
            core: core.start..end,
            columns: columns.par_iter_mut().map(hand_over).collect(),
        };
        *start += spent;
        *core = self.margin..core.end - spent;
        Some(tile)
    }

    /// At the stream's end, once [`Tiler::pop`] has no more: the rest, if there is any.
    pub fn finish(&mut self) -> Option<Tile> {
        let rest = self.held.clone();
        self.held.core.start = self.held.core.end;
        (!rest.core.is_empty()).then_some(rest)
    }
}
