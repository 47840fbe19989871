//! `cordscan demo`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::{compare, inspect, simulate, train};
use crate::args::{Asset, Compare, Inspect, Judge, Learn, Simulate};
use crate::output;

pub fn run(asset: Asset, folder: &Path) -> Result<()> {
    std::fs::create_dir_all(folder)
        .with_context(|| format!("can't create {}", folder.display()))?;
    let (name, short, example) = match asset {
        Asset::Belt => ("belt", 80.0, include_str!("../../assets/belt-rules.toml")),
        Asset::Rope => ("rope", 25.0, include_str!("../../assets/rope-rules.toml")),
    };
    let path = |file: &str| folder.join(format!("simulated-{name}{file}"));
    let record = |file: &str, seed, length, later| -> Result<PathBuf> {
        simulate::run(&Simulate { asset, out: path(file), seed, length, later })
            .map(|()| path(file))
    };
    let [model, rules, report, changes] =
        [".model", "-rules.toml", "-report.html", "-changes.html"].map(path);

    let files = vec![record("-1.csv", 1, None, false)?, record("-2.csv", 2, None, false)?];
    train::run(&Learn { files, ..Learn::default() }, &model)?;
    let base = record("-3.csv", 3, Some(short), false)?;
    inspect::run(&Inspect {
        recordings: vec![base.clone()],
        judge: Judge { model: Some(model.clone()), ..Judge::default() },
        findings: Some(path("-findings.csv")),
        report: Some(report.clone()),
        ..Inspect::default()
    })?;

    // The user may have made the example their own.
    if !rules.exists() {
        output::write_file(&rules, |file| Ok(file.write_all(example.as_bytes())?))?;
    }
    compare::run(&Compare {
        base,
        new: record("-3-later.csv", 3, Some(short), true)?,
        judge: Judge { model: Some(model), rules: Some(rules), looped: false },
        report: Some(changes.clone()),
        ..Compare::default()
    })?;
    output::say(format_args!(
        "All of this is simulated. Open {} and {} in a browser.",
        report.display(),
        changes.display()
    ))
}
