//! The chain on measured signals. None is from a belt or a rope.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use cordscan_core::{Dataset, Folds, Matrix, Metric, argmax, cross_validate};
use cordscan_inspect::{
    Axis, FeatureSet, Finding, Layout, Learner, Samples, describe_window, inspect,
};
use cordscan_io::{Options, Recording, Selection};
use cordscan_multiclass::Search;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use super::{Inputs, each};
use crate::results::{Cell, Section, Table};

type Check = fn(&Path, u64) -> Result<Table>;

pub fn run(inputs: &Inputs) -> Result<Section> {
    let mut section = Section::new(
        "No measured belt or rope recording is available to us, so these are the nearest that are: flux \
         leakage from an undescribed specimen, eddy-current probe passes, and bearing vibration. \
         Detection uses the defaults and no model. The clear pulses are model-labelled, by a peak \
         picker. The added pulses are simulated: on three neighbouring channels, 4 noise deviations \
         high, with lobes 8 to 60 samples apart. Bearings are cut into windows of 2,048 samples, and each \
         load is held out in turn.",
    );
    let checks: [(&str, Check); 3] =
        [("mfl", flux_leakage), ("eddy-current", eddy_current), ("bearings", bearings)];
    for (name, check) in checks {
        match inputs.folder.as_ref().map(|folder| folder.join(name)).filter(|path| path.is_dir()) {
            Some(path) => section.tables.push(
                check(&path, inputs.seed)
                    .with_context(|| format!("can't use {}", path.display()))?,
            ),
            None => section.not_run.push(format!(
                "{name} was not run. datasets/README.md says where to get it for --data."
            )),
        }
    }
    Ok(section)
}

/// The sensors of a recording.
fn numbers_in(path: &Path) -> Result<Matrix> {
    let read = || {
        let (mut file, mut values) =
            (Recording::open(path, &Options::default(), &Selection::default())?, Vec::new());
        while let Some(block) = file.next_block()? {
            values.extend(block.frames);
        }
        anyhow::Ok(Matrix::new(file.channel_names().len(), values)?)
    };
    read().with_context(|| path.display().to_string())
}

fn findings(signal: &Matrix) -> Result<Vec<Finding>> {
    let layout = Layout::new(signal.columns(), Axis::Samples);
    Ok(inspect(
        &Samples { layout, frames: signal.values().to_vec(), coordinates: Vec::new() },
        None,
    )?
    .findings)
}

fn files(folder: &Path, extension: &str) -> Result<Vec<PathBuf>> {
    let mut paths =
        folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|own| own == extension));
    paths.sort();
    ensure!(!paths.is_empty(), "it has no .{extension} files");
    Ok(paths)
}

fn flux_leakage(folder: &Path, seed: u64) -> Result<Table> {
    let mut table = Table::new(
        "Flux leakage (measured)",
        ["recording", "pulses", "with a finding of their own", "findings"],
    );
    let mut add = |name: &str, runs: &[(Matrix, Vec<usize>)]| -> Result<()> {
        let mut counts = [0; 3];
        for (signal, pulses) in runs {
            let found = findings(signal)?;
            let alone = found
                .iter()
                .filter(|f| pulses.iter().filter(|at| f.place.rows.contains(at)).count() == 1);
            counts = [counts[0] + pulses.len(), counts[1] + alone.count(), counts[2] + found.len()];
        }
        table.row(name, counts);
        Ok(())
    };
    let idle = numbers_in(&folder.join("idle.csv"))?;
    add("idle", &[(idle.clone(), Vec::new())])?;
    let pulses = cordscan_io::Table::open(
        &folder.join("passes.clear-pulses.csv"),
        &Options::default(),
        Some("sample"),
    )?;
    let sample = pulses.find("sample")?;
    let clear = (0..pulses.rows())
        .map(|row| Ok(pulses.number(row, sample)? as usize))
        .collect::<Result<_>>()?;
    add("passes", &[(numbers_in(&folder.join("passes.csv"))?, clear)])?;
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    add(
        "idle, with simulated pulses",
        &(0..10).map(|_| with_pulses(&idle, &mut rng)).collect::<Result<Vec<_>>>()?,
    )?;
    Ok(table)
}

fn with_pulses(noise: &Matrix, rng: &mut ChaCha8Rng) -> Result<(Matrix, Vec<usize>)> {
    ensure!(noise.columns() >= 3, "idle.csv needs three channels");
    let (mut values, columns) = (noise.values().to_vec(), noise.columns());
    let pulses: Vec<usize> = (400..noise.rows().saturating_sub(400))
        .step_by(600)
        .map(|at| at + rng.random_range(0..100))
        .collect();
    for &at in &pulses {
        let (first, apart) = (rng.random_range(0..columns - 2), rng.random_range(8.0..60.0));
        for channel in first..first + 3 {
            let height = 4.0 * noise.select_columns(&[channel])?.total_variance().sqrt();
            for row in at - 200..at + 200 {
                let u = 2.0 * (row as f64 - at as f64) / apart;
                values[row * columns + channel] += height * u * (0.5 - u * u / 2.0).exp();
            }
        }
    }
    Ok((Matrix::new(columns, values)?, pulses))
}

fn eddy_current(folder: &Path, _: u64) -> Result<Table> {
    let results = each(&files(folder, "csv")?, |path| {
        let signal = numbers_in(path)?;
        ensure!(signal.columns() == 2, "{} needs a time and two channels", path.display());
        let extremes =
            |channel| [1.0, -1.0].map(|sign| argmax(signal.column(channel).map(|x| sign * x)));
        let height = |channel: usize| {
            signal.row(extremes(channel)[0])[channel] - signal.row(extremes(channel)[1])[channel]
        };
        let (lobes, found) = (extremes(argmax([0, 1].map(height))), findings(&signal)?);
        let strongest = found.get(argmax(found.iter().map(|finding| finding.snr)));
        Ok((
            strongest.is_some_and(|finding| lobes.iter().all(|at| finding.place.rows.contains(at))),
            found.len(),
        ))
    })?;
    let mut table = Table::new(
        "Eddy current (measured)",
        ["set", "files", "strongest finding covers both lobes", "most findings in a file"],
    );
    let (covered, most) = (
        results.iter().filter(|result| result.0).count(),
        results.iter().map(|result| result.1).max(),
    );
    table.row("probe passes", [results.len(), covered, most.unwrap_or(0)]);
    Ok(table)
}

fn bearings(folder: &Path, seed: u64) -> Result<Table> {
    let mut windows = Vec::new();
    for path in files(folder, "npy")? {
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        let (class, load) = name.rsplit_once('_').context("files must be named CLASS_loadN.npy")?;
        let samples = numbers_in(&path)?;
        windows.extend(
            samples
                .values()
                .chunks_exact(2048)
                .map(|window| (window.to_vec(), class.to_owned(), load.to_owned())),
        );
    }
    let tuned = || Learner::Svm(Default::default(), Some(Search::default().with_seed(seed)));
    let mut table = Table::new("Bearings (measured)", ["features and classifier", "accuracy"]);
    for (name, features, learner) in [
        ("default", FeatureSet::Default, Learner::Discriminant),
        ("default features, tuned SVM", FeatureSet::Default, tuned()),
        ("the twelve, tuned SVM", FeatureSet::Twelve, tuned()),
        ("the belt paper's four at a peak of 1, tuned SVM", FeatureSet::BeltPaper, tuned()),
    ] {
        let rows = each(&windows, |(window, ..)| Ok(describe_window(features, &[window], 1.0)?))?;
        let data = Dataset::new(rows, windows.iter().map(|w| &w.1))?
            .with_groups(windows.iter().map(|w| &w.2))?;
        let by_load = Folds { k: data.rows_by_group().len(), repeats: 1, seed };
        let accuracy =
            cross_validate(&data, &by_load, |train| learner.fit(train))?.mean(Metric::Accuracy);
        table.row(name, [Cell::from(100.0 * accuracy)]);
    }
    Ok(table)
}
