//! The terminal, and files that are written whole or not at all.

use std::fmt::Display;
use std::fs::File;
use std::io::{BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// The temporary files of this run.
static UNFINISHED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// Whether the next interrupt only asks to stop, and whether one has.
static GENTLE: AtomicBool = AtomicBool::new(false);
static STOPPING: AtomicBool = AtomicBool::new(false);

/// Has the first interrupt end a live recording, not the program.
pub fn stop_gently() {
    GENTLE.store(true, Ordering::SeqCst);
}

pub fn is_stopping() -> bool {
    STOPPING.load(Ordering::SeqCst)
}

pub fn clean_up_on_interrupt() -> Result<()> {
    Ok(ctrlc::set_handler(|| {
        if GENTLE.swap(false, Ordering::SeqCst) {
            return STOPPING.store(true, Ordering::SeqCst);
        }
        let unfinished = UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner);
        unfinished.iter().for_each(|path| drop(std::fs::remove_file(path)));
        std::process::exit(130);
    })?)
}

/// A name from a file mustn't steer the terminal.
fn printable(text: impl Display) -> String {
    text.to_string().replace(|c: char| c.is_control() && c != '\n', "\u{FFFD}")
}

/// Prints a result for people.
pub fn say(text: impl Display) -> Result<()> {
    Ok(writeln!(std::io::stdout(), "{}", printable(text))?)
}

/// Prints a result for programs.
pub fn say_json(value: &serde_json::Value) -> Result<()> {
    Ok(writeln!(std::io::stdout(), "{value}")?)
}

/// Prints progress, a warning or an error.
pub fn warn(text: impl Display) {
    // If even this can't be written, there is nobody to tell.
    let _ = writeln!(std::io::stderr(), "{}", printable(text));
}

pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.chain().any(|cause| {
        let in_csv = cause.downcast_ref::<csv::Error>().and_then(|error| {
            if let csv::ErrorKind::Io(io) = error.kind() { Some(io) } else { None }
        });
        cause
            .downcast_ref::<std::io::Error>()
            .or(in_csv)
            .is_some_and(|io| io.kind() == ErrorKind::BrokenPipe)
    })
}

/// Files and the exit status are still wanted when nobody reads to the end of what is printed.
pub fn unless_closed(printed: Result<()>) -> Result<()> {
    printed.or_else(|error| if is_closed_pipe(&error) { Ok(()) } else { Err(error) })
}

/// A table for the terminal and for a report.
pub struct Table {
    pub title: String,
    pub head: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

impl Table {
    /// Columns without any text are left out.
    pub fn new(title: &str, head: &[&str], rows: impl Iterator<Item = Vec<String>>) -> Self {
        let rows: Vec<Vec<String>> = rows.collect();
        let used = Vec::from_iter(
            (0..head.len()).filter(|&at| rows.iter().any(|row| !row[at].is_empty())),
        );
        Self {
            title: title.to_owned(),
            head: used.iter().map(|&at| head[at].to_owned()).collect(),
            rows: rows
                .into_iter()
                .map(|mut row| used.iter().map(|&at| std::mem::take(&mut row[at])).collect())
                .collect(),
        }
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
            .map(|cell| cell.chars().count())
            .max()
            .unwrap_or(0)
            .min(200)
    };
    let widths: Vec<usize> = (0..rows.first().map_or(0, Vec::len)).map(width).collect();
    let line = |row: &Vec<String>| {
        row.iter()
            .zip(&widths)
            .map(|(cell, &width)| format!("  {cell:width$}"))
            .collect::<String>()
            .trim_end()
            .to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

/// A bar, or without a length a count. It shows only on a terminal, and goes when it is dropped.
pub fn progress(task: impl Display, length: Option<u64>) -> ProgressBar {
    let template = if length.is_some() {
        "{msg} {bar:30} {pos}/{len}"
    } else {
        "{msg} {spinner} {human_pos} rows"
    };
    let style =
        ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = length.map_or_else(ProgressBar::no_length, ProgressBar::new).with_style(style);
    bar.enable_steady_tick(Duration::from_millis(200));
    bar.with_message(printable(task)).with_finish(ProgressFinish::AndClear)
}

/// Refuses, before any work is done, outputs that would replace an input or each other, or have no folder.
pub fn check_outputs<'a>(
    outputs: impl IntoIterator<Item = &'a PathBuf>,
    inputs: &[&Path],
) -> Result<()> {
    let mut taken = Vec::new();
    for output in outputs {
        let clash =
            inputs.iter().any(|input| same_file::is_same_file(input, output).unwrap_or(false));
        ensure!(
            !clash,
            "{} is an input, and won't be overwritten; choose another name",
            output.display()
        );
        let folder = folder_of(output)
            .canonicalize()
            .with_context(|| format!("there is no folder for {}", output.display()))?;
        let whole = folder.join(output.file_name().unwrap_or_default());
        ensure!(!output.is_dir(), "{} is a folder", output.display());
        ensure!(!taken.contains(&whole), "two outputs are both called {}", output.display());
        taken.push(whole);
    }
    Ok(())
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."))
}

/// Has `fill` write a temporary file, which then takes the place of `path`.
pub fn write_file<R>(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<R>) -> Result<R> {
    let failed = || format!("can't write {}", path.display());
    let fill_and_flush = |file: &File| -> Result<R> {
        let mut writer = BufWriter::new(file);
        let result = fill(&mut writer)?;
        writer.flush().with_context(failed)?;
        Ok(result)
    };
    // A device or a pipe can't be replaced.
    if path.exists() && !path.is_file() {
        return fill_and_flush(&File::create(path).with_context(failed)?);
    }
    let target = path.canonicalize().unwrap_or(path.to_owned());
    let mut unfinished = UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner);
    let create = |path: &Path| File::create_new(path);
    let temporary = tempfile::Builder::new()
        .prefix(".cordscan-")
        .make_in(folder_of(&target), create)
        .with_context(failed)?;
    unfinished.push(temporary.path().to_owned());
    drop(unfinished);

    let result = fill_and_flush(temporary.as_file())?;
    if let Ok(old) = target.metadata() {
        temporary.as_file().set_permissions(old.permissions()).with_context(failed)?;
    }
    temporary.as_file().sync_all().with_context(failed)?;
    temporary.persist(&target).with_context(failed)?;
    warn(format_args!("wrote {}", path.display()));
    Ok(result)
}
