//! Results on standard output; progress, warnings and errors on standard error.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use cordscan::{Recording, Table};
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;
use unicode_width::UnicodeWidthStr;

/// A name from a file mustn't steer the terminal.
fn printable(text: impl Display) -> String {
    text.to_string().replace(|c: char| c.is_control() && c != '\n', "\u{FFFD}")
}

/// Prints a result for people.
pub fn say(text: impl Display) -> io::Result<()> {
    writeln!(io::stdout(), "{}", printable(text))
}

/// A result as one line of JSON, with its fields in alphabetical order.
pub fn json(result: &impl Serialize) -> io::Result<String> {
    Ok(serde_json::to_value(result)?.to_string())
}

/// Prints a result for programs.
pub fn say_json(result: &impl Serialize) -> io::Result<()> {
    writeln!(io::stdout(), "{}", json(result)?)
}

/// Prints what is no result.
pub fn note(text: impl Display) {
    // If even this can't be written, there is nobody to tell.
    let _ = writeln!(io::stderr(), "{}", printable(text));
}

pub fn warn(text: impl Display) {
    note(format_args!("warning: {text}"));
}

pub fn wrote(path: &Path) {
    note(format_args!("wrote {}", path.display()));
}

pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref().is_some_and(cordscan::Error::is_closed_pipe)
        || error.downcast_ref().is_some_and(|it: &io::Error| it.kind() == ErrorKind::BrokenPipe)
}

/// Files and the exit status are still wanted when nobody reads to the end of what is printed.
pub fn unless_closed(printed: io::Result<()>) -> Result<()> {
    match printed {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(anyhow::Error::new(error).context("can't write to standard output"))
        }
        _ => Ok(()),
    }
}

/// A heading, and under it the tables that have rows.
pub fn with_tables(heading: String, tables: &[Table]) -> String {
    let text = |it: &Table| {
        format!(
            "\n{}:\n{}",
            it.title,
            aligned(&[std::slice::from_ref(&it.head), &it.rows].concat())
        )
    };
    heading + &tables.iter().filter(|table| !table.rows.is_empty()).map(text).collect::<String>()
}

/// Rows of cells as lines, with the columns lined up.
pub fn aligned(rows: &[Vec<String>]) -> String {
    let width = |column: usize| {
        rows.iter()
            .filter_map(|row| row.get(column))
            .map(|cell| cell.width())
            .max()
            .unwrap_or(0)
            .min(200)
    };
    let widths: Vec<usize> = (0..rows.first().map_or(0, Vec::len)).map(width).collect();
    let line = |row: &Vec<String>| {
        row.iter()
            .zip(&widths)
            .map(|(cell, &width)| {
                format!("  {cell}{}", " ".repeat(width.saturating_sub(cell.width())))
            })
            .collect::<String>()
            .trim_end()
            .to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

/// Shows only on a terminal, and goes when it is dropped.
pub struct Progress(ProgressBar);

impl Progress {
    /// A bar, whose length may be set later.
    pub fn bar(task: &str, length: usize) -> Self {
        let progress = Self::new("{msg} {bar:30} {pos}/{len}");
        progress.0.set_message(task.to_owned());
        progress.0.set_length(length as u64);
        progress
    }

    /// A count of steps, whose number isn't known beforehand.
    pub fn counting(task: &str, steps: &str) -> Self {
        Self::new(&format!("{task} {{spinner}} {{human_pos}} {steps}"))
    }

    /// A count of the rows of whichever of some recordings is being read.
    pub fn watching<'a>(recordings: impl IntoIterator<Item = &'a mut Recording>) -> Self {
        let progress = Self::new("{msg} {spinner} {human_pos} rows");
        for recording in recordings {
            recording.on_progress(progress.counter(&recording.origin().name()));
        }
        progress
    }

    fn new(template: &str) -> Self {
        let style =
            ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
        let bar = ProgressBar::no_length().with_style(style);
        bar.enable_steady_tick(Duration::from_millis(200));
        Self(bar)
    }

    /// What to tell a recording's rows so far.
    pub fn counter(&self, name: &str) -> impl Fn(usize) + Send + Sync + use<> {
        let (bar, name) = (self.0.clone(), printable(name));
        move |rows| {
            bar.set_message(name.clone());
            bar.set_position(rows as u64);
        }
    }

    pub fn step(&self) {
        self.0.inc(1);
    }

    pub fn set(&self, done: usize, all: usize) {
        self.0.set_length(all as u64);
        self.0.set_position(done as u64);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}
