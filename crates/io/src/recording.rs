//! A recording, read a block at a time.

use std::io::Read;
use std::path::Path;

use crate::open::{open_numbers, reader};
use crate::roles::{Coordinate, Roles, assign};
use crate::source::{BLOCK_ROWS, Source};
use crate::{Error, Options, Selection};

/// Some rows of a recording.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Block {
    /// The sensors' samples, row after row; NaN where one is missing.
    pub frames: Vec<f64>,
    /// Each row's time or position; empty if there is no such column.
    pub coordinates: Vec<f64>,
}

/// An open recording. All formats but MAT and Excel are streamed.
pub struct Recording {
    source: Source,
    roles: Roles,
    names: Vec<String>,
    /// Rows that have been read but not handed out.
    rows: Vec<f64>,
    /// What ended those, which is given out after them.
    fault: Option<Error>,
}

impl Recording {
    /// Opens a file of any known format. `-` is standard input.
    pub fn open(path: &Path, options: &Options, selection: &Selection) -> Result<Self, Error> {
        Self::of(open_numbers(path, reader(path)?, options)?, selection)
    }

    /// Reads a stream, such as a socket, in any format but NPY and TDMS.
    pub fn from_reader(
        input: impl Read + Send + 'static,
        options: &Options,
        selection: &Selection,
    ) -> Result<Self, Error> {
        Self::of(open_numbers(Path::new("-"), Box::new(input), options)?, selection)
    }

    fn of(mut source: Source, selection: &Selection) -> Result<Self, Error> {
        let mut rows = Vec::new();
        if !source.columns.is_empty() {
            (source.blocks)(&mut rows)?;
        }
        if rows.is_empty() {
            return Err(Error::Unusable("it has no columns of numbers".into()));
        }
        let name = |(c, column): (usize, &crate::source::Column)| {
            column.name.clone().filter(|name| !name.is_empty()).unwrap_or(format!("ch{}", c + 1))
        };
        let mut all: Vec<String> = Vec::new();
        for name in source.columns.iter().enumerate().map(name) {
            all.push(if all.contains(&name) { format!("{name} #{}", all.len() + 1) } else { name });
        }
        let first_look = &rows[..rows.len().min(BLOCK_ROWS * all.len())];
        let mut roles = assign(&source.columns, &all, first_look, selection)?;
        source.notes.append(&mut roles.notes);
        Ok(Self {
            names: roles.channels.iter().map(|&c| all[c].clone()).collect(),
            source,
            roles,
            rows,
            fault: None,
        })
    }

    /// The sensors' names. One without a name is `ch` and its column's number.
    pub fn channel_names(&self) -> &[String] {
        &self.names
    }

    /// The sensors' units, where a row of units gives them.
    pub fn channel_units(&self) -> impl Iterator<Item = Option<&str>> {
        let unit = |&c: &usize| self.source.columns[c].unit.as_deref();
        self.roles.channels.iter().map(unit).map(|unit| {
            unit.map(|unit| unit.trim_matches(['[', ']', '(', ')'])).filter(|unit| !unit.is_empty())
        })
    }

    /// What [`Block::coordinates`] holds, if anything.
    pub fn coordinate(&self) -> Option<Coordinate> {
        self.roles.axis.map(|axis| axis.1)
    }

    /// The time between rows, if the file's header gives it.
    pub fn interval_s(&self) -> Option<f64> {
        self.source.interval_s
    }

    /// How the file is being read, in words.
    pub fn notes(&self) -> &[String] {
        &self.source.notes
    }

    /// The next rows; `None` at the end. All rows before a fault come before its error.
    pub fn next_block(&mut self) -> Result<Option<Block>, Error> {
        if self.rows.is_empty() && self.fault.is_none() {
            self.fault = (self.source.blocks)(&mut self.rows).err();
            self.rows.truncate(self.rows.len() - self.rows.len() % self.source.columns.len());
        }
        if let Some(fault) = self.fault.take_if(|_| self.rows.is_empty()) {
            return Err(fault);
        }
        if self.roles.axis.is_none()
            && self.roles.channels.iter().copied().eq(0..self.source.columns.len())
        {
            let frames = std::mem::take(&mut self.rows);
            return Ok((!frames.is_empty()).then_some(Block { frames, coordinates: Vec::new() }));
        }
        let rows = self.rows.chunks_exact(self.source.columns.len());
        let mut block =
            Block { frames: Vec::with_capacity(self.rows.len()), coordinates: Vec::new() };
        // Neighbouring columns are copied as one.
        let runs: Vec<_> = self.roles.channels.chunk_by(|&a, &b| a + 1 == b).collect();
        for row in rows {
            runs.iter().for_each(|run| block.frames.extend_from_slice(&row[run[0]..][..run.len()]));
            block.coordinates.extend(self.roles.axis.map(|(c, _, unit)| row[c] * unit));
        }
        self.rows.clear();
        Ok((!block.frames.is_empty()).then_some(block))
    }
}
