//! `cordscan demo`.

use std::path::Path;

use anyhow::{Context, Result};
use cordscan::{FileKind, FindingsFile, Model, Output, Outputs, Report, Simulation};

use super::{compare, inspect, learn, simulate};
use crate::args::{Asset, Compare, Inspect, Judge, Learn, Replace, Simulate};
use crate::terminal;

pub fn run(asset: Asset, folder: &Path, replace: Replace) -> Result<()> {
    std::fs::create_dir_all(folder)
        .with_context(|| format!("can't create {}", folder.display()))?;
    let (name, short, example) = match asset {
        Asset::Belt => ("belt", 80.0, include_str!("../../assets/belt-rules.toml")),
        Asset::Rope => ("rope", 25.0, include_str!("../../assets/rope-rules.toml")),
    };
    let path = |file: &str| folder.join(format!("simulated-{name}{file}"));
    let runs = [
        ("-1.csv", 1, None, false),
        ("-2.csv", 2, None, false),
        ("-3.csv", 3, Some(short), false),
        ("-3-later.csv", 3, Some(short), true),
    ]
    .map(|(file, seed, length, later)| Simulate {
        asset,
        out: path(file),
        seed,
        length,
        later,
        replace,
    });
    let [model, rules, findings, report, changes] =
        [".model", "-rules.toml", "-findings.csv", "-report.html", "-changes.html"].map(path);

    let mut outputs = Outputs::new([&rules], replace.force);
    for run in &runs {
        Simulation::claim(&mut outputs, &run.out)?;
    }
    for (path, kind) in [
        (&model, Model::KIND),
        (&findings, FindingsFile::KIND),
        (&report, Report::KIND),
        (&changes, Report::KIND),
    ] {
        outputs.claim(path, kind)?;
    }

    runs.iter().try_for_each(simulate::run)?;
    let [first, second, base, new] = runs.map(|run| run.out);
    learn::train(&Learn { files: vec![first, second], ..Learn::default() }, &model, replace)?;
    inspect::run(&Inspect {
        recordings: vec![base.clone()],
        judge: Judge { model: Some(model.clone()), ..Judge::default() },
        findings: Some(findings),
        report: Some(report.clone()),
        replace,
        ..Inspect::default()
    })?;

    // The user may have made the example their own.
    if !rules.exists() {
        Output::from(&rules)
            .write(FileKind::OTHER, |file| Ok(file.write_all(example.as_bytes())?))?;
        terminal::wrote(&rules);
    }
    let judge = Judge { model: Some(model), rules: Some(rules), ..Judge::default() };
    compare::run(&Compare {
        base,
        new,
        judge,
        report: Some(changes.clone()),
        replace,
        ..Compare::default()
    })?;
    let (report, changes) = (report.display(), changes.display());
    Ok(terminal::say(format_args!(
        "All of this is simulated. Open {report} and {changes} in a browser."
    ))?)
}
