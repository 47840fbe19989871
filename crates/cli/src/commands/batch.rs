//! Several recordings in one command.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use cordscan::{Reading, Recording};

use crate::terminal;

/// Opens a recording, and says how it is read.
pub fn open(path: &Path, reading: &Reading) -> Result<Recording> {
    let mut recording = Recording::open(path, reading)?;
    announce(&mut recording);
    Ok(recording)
}

/// Says how it is read: now, and at its end.
pub fn announce(recording: &mut Recording) {
    terminal::note(&recording);
    let path = recording.origin().path.clone();
    recording.on_note(move |note| terminal::note(format_args!("{}: {note}", path.display())));
}

/// Does `work` for each file and its number. A bad one is reported, and fails the command once the
/// others are done.
pub fn each_file(
    paths: &[PathBuf],
    mut work: impl FnMut(usize, &Path) -> Result<()>,
) -> Result<()> {
    let mut failures = 0;
    for (at, path) in paths.iter().enumerate() {
        match work(at, path) {
            Err(error) if paths.len() == 1 || terminal::is_closed_pipe(&error) => {
                return Err(error);
            }
            Err(error) => {
                terminal::note(format_args!("error: {error:#}"));
                failures += 1;
            }
            Ok(()) => {}
        }
    }
    ensure!(failures == 0, "{failures} of {} files failed", paths.len());
    Ok(())
}
