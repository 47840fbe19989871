//! A recording, read a block at a time.

use std::io::Read;
use std::path::Path;

use crate::columns::{Course, Roles, Sentinels, assign};
use crate::open::{open_numbers, reader};
use crate::source::{BLOCK_ROWS, Batch, Column, Source};
use crate::{Array, Coordinate, Error, Options, Selection};

/// In a file, about the most values that are looked at while some column has hardly changed.
const LONGEST_LOOK: usize = 1 << 21;

/// Some rows of a recording.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Block {
    /// The sensors' samples, row after row; NaN where one is missing.
    pub frames: Vec<f64>,
    /// Each row's time or position; empty if there is no such column.
    pub coordinates: Vec<f64>,
}

/// An open recording. All formats but MAT before v7.3, Excel and long format are streamed.
pub struct Recording {
    source: Source,
    roles: Roles,
    /// Every column's name and course, and the sensors' names.
    all: Vec<String>,
    courses: Vec<Course>,
    names: Vec<String>,
    is_chosen: bool,
    sentinels: Sentinels,
    /// Rows that have been read but not handed out.
    batch: Batch,
    /// What ended those, which is given out after them.
    fault: Option<Error>,
    tally: Tally,
}

/// What has become of the rows so far.
#[derive(Default)]
struct Tally {
    given: usize,
    /// The values that the courses have seen, of those that are yet to be handed out.
    seen: usize,
    /// The empty rows since the last other one, and those that turned out to stand for nothing.
    waiting: usize,
    idle: usize,
    /// The rows before which the clock jumped, without an axis to show it: the first, and how many.
    jumps: Option<(usize, usize)>,
    has_ended: bool,
}

impl Recording {
    /// Opens a file of any known format. `-` is standard input.
    pub fn open(path: &Path, options: &Options, selection: &Selection) -> Result<Self, Error> {
        Self::of(open_numbers(path, reader(path)?, options)?, selection, path != "-")
    }

    /// Reads a stream, such as a socket, of text, raw samples, WAV, MAT before v7.3 or Excel.
    pub fn from_reader(
        input: impl Read + Send + 'static,
        options: &Options,
        selection: &Selection,
    ) -> Result<Self, Error> {
        Self::of(open_numbers(Path::new("-"), Box::new(input), options)?, selection, false)
    }

    /// Reads samples in memory, and finds their columns' roles as in a file.
    pub fn of_array(array: &Array, selection: &Selection) -> Result<Self, Error> {
        Self::of(array.source()?, selection, true)
    }

    /// A stream's rows are wanted as they come, so only a file is looked at for longer.
    fn of(mut source: Source, selection: &Selection, is_file: bool) -> Result<Self, Error> {
        let (mut batch, width, mut fault) = (Batch::default(), source.columns.len(), None);
        if width > 0 {
            (source.blocks)(&mut batch)?;
        }
        if batch.values.is_empty() {
            return Err(Error::Unusable("it has no columns of numbers".into()));
        }
        let mut look = BLOCK_ROWS * width;
        let courses = loop {
            let first = &batch.values[..look.min(batch.values.len())];
            let courses = Vec::from_iter((0..width).map(|c| Course::of(column(first, c, width))));
            let has_more = is_file && first.len() == look && fault.is_none();
            if !has_more || look >= LONGEST_LOOK || !courses.iter().any(Course::is_undecided) {
                break courses;
            }
            look *= 2;
            let mut before = 0;
            while (before + 1..look).contains(&batch.values.len()) && fault.is_none() {
                before = batch.values.len();
                fault = (source.blocks)(&mut batch).err();
            }
        };
        let (all, seen) =
            (unique_names(&source.columns), look.min(batch.values.len()) / width * width);
        let mut roles =
            assign(&source.columns, &all, (&batch.values[..seen], &courses), selection)?;
        source.notes.append(&mut roles.notes);
        let mut recording = Self {
            names: roles.channels.iter().map(|&c| all[c].clone()).collect(),
            sentinels: Sentinels::new(roles.channels.iter().map(|&c| courses[c].step).collect()),
            is_chosen: !selection.channels.is_empty(),
            tally: Tally { seen, ..Tally::default() },
            source,
            roles,
            all,
            courses,
            batch,
            fault,
        };
        recording.stop_at_a_fault();
        let is_early = recording.batch.values.len() < BLOCK_ROWS * width;
        recording.fault.take_if(|_| is_early).map_or(Ok(recording), Err)
    }

    /// The sensors' names. One without a name is `ch` and its column's number.
    pub fn channel_names(&self) -> &[String] {
        &self.names
    }

    /// The sensors' units, where the file gives them.
    pub fn channel_units(&self) -> impl Iterator<Item = Option<&str>> {
        let unit = |&c: &usize| self.source.columns[c].unit.as_deref();
        self.roles.channels.iter().map(unit).map(|unit| {
            unit.map(|unit| unit.trim_matches(['[', ']', '(', ')'])).filter(|unit| !unit.is_empty())
        })
    }

    /// What [`Block::coordinates`] holds, if anything.
    pub fn coordinate(&self) -> Option<Coordinate> {
        self.roles.axis.as_ref().map(|axis| axis.kind)
    }

    /// The time between rows, if the file's header gives it.
    pub fn interval_s(&self) -> Option<f64> {
        self.source.step.filter(|it| it.0 == Coordinate::Seconds).map(|it| it.1)
    }

    /// The distance between rows, if the file's header gives it.
    pub fn spacing_m(&self) -> Option<f64> {
        self.source.step.filter(|it| it.0 == Coordinate::Metres).map(|it| it.1)
    }

    /// How the file is being read, in words. Its end adds the lines that were no samples.
    pub fn notes(&self) -> &[String] {
        &self.source.notes
    }

    /// Whether it is text, packed or not, that starts with this short title.
    pub fn starts_with(&self, title: &str) -> bool {
        self.source.start.starts_with(title.as_bytes())
    }

    /// What it has found out, as the settings that would say so.
    pub fn found(&self) -> (Options, Selection) {
        let of_kind = |kind| self.roles.axis.as_ref().filter(|axis| axis.kind == kind);
        let name = |kind| of_kind(kind).map(|axis| self.all[axis.column].clone());
        let selection = Selection {
            channels: self.names.clone(),
            time: name(Coordinate::Seconds),
            position: name(Coordinate::Metres),
            position_unit_m: of_kind(Coordinate::Metres).map(|axis| axis.per_unit),
            ..Selection::default()
        };
        (self.source.found.clone(), selection)
    }

    /// The next rows; `None` at the end. All rows before a fault come before its error.
    pub fn next_block(&mut self) -> Result<Option<Block>, Error> {
        loop {
            if self.batch.values.is_empty() && self.fault.is_none() {
                self.fault = (self.source.blocks)(&mut self.batch).err();
                self.stop_at_a_fault();
            }
            if self.batch.values.is_empty() {
                return self.fault.take().map_or_else(|| self.end(), Err);
            }
            self.watch()?;
            let mut block = self.take_rows();
            self.sentinels.take_out(&mut block.frames);
            if !block.frames.is_empty() {
                return Ok(Some(block));
            }
        }
    }

    /// Drops the rows from the first cell on that can't be read, and is in a column that is used.
    fn stop_at_a_fault(&mut self) {
        let (Batch { values, faults, notes }, Roles { channels, axis, .. }) =
            (&mut self.batch, &self.roles);
        let is_used = |column: Option<usize>| match column {
            Some(column) => {
                channels.contains(&column) || axis.as_ref().is_some_and(|it| it.column == column)
            }
            None => !self.is_chosen,
        };
        values.truncate(values.len() - values.len() % self.all.len());
        if let Some(first) = faults.drain(..).find(|fault| is_used(fault.column)) {
            values.truncate(first.after);
            self.fault = Some(first.error);
        }
        self.source.notes.append(notes);
    }

    /// Refuses a column that was left out as a counter, once it shows a pulse.
    fn watch(&mut self) -> Result<(), Error> {
        let new = self.batch.values.get(std::mem::take(&mut self.tally.seen)..).unwrap_or_default();
        for &(c, is_sensor) in &self.roles.watched {
            let before = self.courses[c].clone();
            self.courses[c].extend(column(new, c, self.all.len()));
            if !is_sensor && self.courses[c].has_swung_since(&before) {
                return Err(changed_role(
                    &self.all[c],
                    "began like a counter, and goes on like a sensor",
                ));
            }
        }
        Ok(())
    }

    fn take_rows(&mut self) -> Block {
        let (Roles { channels, axis, clock, .. }, tally, width) =
            (&mut self.roles, &mut self.tally, self.all.len());
        if clock.is_none() && channels.iter().copied().eq(0..width) {
            return Block {
                frames: std::mem::take(&mut self.batch.values),
                coordinates: Vec::new(),
            };
        }
        let mut block =
            Block { frames: Vec::with_capacity(self.batch.values.len()), coordinates: Vec::new() };
        // Neighbouring columns are copied as one.
        let runs = Vec::from_iter(channels.chunk_by(|&a, &b| a + 1 == b));
        for row in self.batch.values.chunks_exact(width) {
            if clock.is_some()
                && row.iter().all(|value| value.is_nan())
                && tally.waiting < BLOCK_ROWS
            {
                tally.waiting += 1;
                continue;
            }
            // Empty rows stand for lost samples, unless the clock shows that none were.
            let [follows_on, has_jumped] =
                clock.as_mut().map_or([false; 2], |clock| clock.next(row));
            let empty = std::mem::take(&mut tally.waiting);
            let lost = if follows_on { 0 } else { empty };
            tally.idle += empty - lost;
            block.add_missing(lost, channels.len(), axis.is_some());
            if has_jumped && empty == 0 && axis.is_none() {
                // This row is given up, so that the place of the gap is reported as missing.
                tally.jumps.get_or_insert((tally.given, 0)).1 += 1;
                block.add_missing(1, channels.len(), false);
            } else {
                runs.iter()
                    .for_each(|run| block.frames.extend_from_slice(&row[run[0]..][..run.len()]));
                block.coordinates.extend(axis.as_mut().map(|axis| axis.next(row)));
            }
            tally.given += lost + 1;
        }
        self.batch.values.clear();
        block
    }

    /// Gives the empty rows that still wait, and adds the notes on the whole file.
    fn end(&mut self) -> Result<Option<Block>, Error> {
        if std::mem::replace(&mut self.tally.has_ended, true) {
            return Ok(None);
        }
        let counts =
            |&&(c, is_sensor): &&(usize, bool)| is_sensor && self.courses[c].is_a_counter();
        if let Some(&(c, _)) = self.roles.watched.iter().find(counts) {
            return Err(changed_role(
                &self.all[c],
                "began like a quiet sensor, and goes on like a counter",
            ));
        }
        let (Tally { idle, jumps, waiting, .. }, notes) = (&self.tally, &mut self.source.notes);
        notes.extend((*idle > 0).then(|| {
            format!("{idle} empty rows lie between rows that follow on, and are no samples")
        }));
        if let (Some((row, count)), Some(clock)) = (jumps, &self.roles.clock) {
            let name = &self.all[clock.axis.column];
            notes.push(format!(
                "{name:?} jumps {count} times, first at sample {row}, and those samples count as missing \
                 (--time none passes over it)"
            ));
        }
        notes.extend(self.sentinels.found.map(|mark| format!("{mark:?} marks a missing sample")));
        let mut block = Block::default();
        block.add_missing(*waiting, self.names.len(), self.roles.axis.is_some());
        Ok((*waiting > 0).then_some(block))
    }
}

impl Block {
    fn add_missing(&mut self, rows: usize, channels: usize, has_axis: bool) {
        self.frames.extend(std::iter::repeat_n(f64::NAN, rows * channels));
        self.coordinates.extend(std::iter::repeat_n(f64::NAN, rows * usize::from(has_axis)));
    }
}

fn column(values: &[f64], column: usize, width: usize) -> impl Iterator<Item = f64> + Clone {
    values.iter().skip(column).step_by(width).copied()
}

/// One without a name is `ch` and its number, and one whose name is taken gets its number too.
fn unique_names(columns: &[Column]) -> Vec<String> {
    let mut all: Vec<String> = Vec::new();
    for (column, number) in columns.iter().zip(1..) {
        let name =
            column.name.clone().filter(|name| !name.is_empty()).unwrap_or(format!("ch{number}"));
        all.push(if all.contains(&name) { format!("{name} #{number}") } else { name });
    }
    all
}

fn changed_role(name: &str, how: &str) -> Error {
    Error::Ambiguous { question: format!("column {name:?} {how}"), flag: "--channels" }
}
