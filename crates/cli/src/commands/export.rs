//! `cordscan features` and `cordscan denoise`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use cordscan::{Denoised, FeatureTable, Outputs};

use super::batch;
use crate::args::{Read, Replace};
use crate::terminal::{self, Progress};

pub fn features(paths: &[PathBuf], window: Option<u32>, read: &Read) -> Result<()> {
    let (reading, profile) = read.with_profile()?;
    let mut table = FeatureTable::new(std::io::stdout().lock(), profile.as_ref())?;
    let outcome = batch::each_file(paths, |_, path| {
        let mut recording = batch::open(path, &reading)?;
        let _progress = Progress::watching([&mut recording]);
        Ok(match window {
            None => table.add_events(&recording),
            Some(length) => table.add_windows(&recording, length as usize, |rows, cause| {
                terminal::warn(format_args!(
                    "no features for samples {} to {}: {cause}",
                    rows.start, rows.end
                ))
            }),
        }?)
    });
    table.finish()?;
    outcome
}

pub fn denoise(path: &Path, out: &Path, replace: Replace, read: &Read) -> Result<()> {
    let output = Outputs::new(read.profile.as_deref().into_iter().chain([path]), replace.force)
        .claim(out, Denoised::KIND)?;
    let mut recording = batch::open(path, &read.reading()?)?;
    let progress = Progress::watching([&mut recording]);
    Denoised(&recording).save(output)?;
    drop(progress);
    terminal::wrote(out);
    Ok(())
}
