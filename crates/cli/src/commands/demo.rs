//! `cordscan demo`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use cordscan::{Calibrated, FileKind, FindingsFile, Model, Output, Outputs, Report, Simulation};

use super::{calibrate, compare, inspect, learn, simulate};
use crate::args::{Asset, Calibrate, Compare, Inspect, Judge, Learn, Read, Replace, Simulate};
use crate::terminal;

/// What differs between the demos.
struct Example {
    name: &'static str,
    /// The length of a run in service.
    short_m: f64,
    profile: &'static str,
    /// For a calibration, and for a model.
    rules: [&'static str; 2],
}

const BELT: Example = Example {
    name: "belt",
    short_m: 80.0,
    profile: include_str!("../../assets/belt-profile.toml"),
    rules: [
        include_str!("../../assets/belt-cord-rules.toml"),
        include_str!("../../assets/belt-rules.toml"),
    ],
};
const ROPE: Example = Example {
    name: "rope",
    short_m: 25.0,
    profile: include_str!("../../assets/rope-profile.toml"),
    rules: [
        include_str!("../../assets/us-30-cfr-75.1434.toml"),
        include_str!("../../assets/rope-rules.toml"),
    ],
};

pub fn run(asset: Asset, folder: &Path, replace: Replace) -> Result<()> {
    std::fs::create_dir_all(folder)
        .with_context(|| format!("can't create {}", folder.display()))?;
    let example = if asset == Asset::Belt { BELT } else { ROPE };
    let (path, short) = (
        |file: &str| folder.join(format!("simulated-{}{file}", example.name)),
        Some(example.short_m),
    );
    let runs = [
        ("-1.csv", 1, None, false, false),
        ("-2.csv", 2, None, false, false),
        ("-3.csv", 3, short, false, false),
        ("-3-later.csv", 3, short, true, false),
        ("-test.csv", 4, short, false, true),
        ("-5.csv", 5, short, false, true),
    ]
    .map(|(file, seed, length, later, sized)| Simulate {
        asset,
        out: path(file),
        seed,
        length,
        later,
        sized,
        replace,
    });
    let [model, rules, findings, report, changes] =
        [".model", "-rules.toml", "-findings.csv", "-report.html", "-changes.html"].map(path);
    let [profile, limits, calibrated, measured] =
        ["-profile.toml", "-limits.toml", "-calibrated.toml", "-measured.html"].map(path);

    let mut outputs = Outputs::new([&rules, &profile, &limits], replace.force);
    for run in &runs {
        Simulation::claim(&mut outputs, &run.out)?;
    }
    for (path, kind) in [
        (&model, Model::KIND),
        (&findings, FindingsFile::KIND),
        (&report, Report::KIND),
        (&changes, Report::KIND),
        (&calibrated, Calibrated::KIND),
        (&measured, Report::KIND),
    ] {
        outputs.claim(path, kind)?;
    }
    runs.iter().try_for_each(simulate::run)?;
    for (path, text) in
        [(&profile, example.profile), (&limits, example.rules[0]), (&rules, example.rules[1])]
    {
        write_example(path, text)?;
    }

    let [first, second, base, new, test, in_service] = runs.map(|run| run.out);
    learn::train(&Learn { files: vec![first, second], ..Learn::default() }, &model, replace)?;
    inspect::run(&Inspect {
        recordings: vec![base.clone()],
        judge: Judge { model: Some(model.clone()), ..Judge::default() },
        findings: Some(findings),
        report: Some(report.clone()),
        replace,
        ..Inspect::default()
    })?;
    let judge = Judge { model: Some(model), rules: Some(rules), ..Judge::default() };
    compare::run(&Compare {
        base,
        new,
        judge,
        report: Some(changes.clone()),
        replace,
        ..Compare::default()
    })?;

    let by = |profile: PathBuf| Read { profile: Some(profile), ..Read::default() };
    calibrate::run(&Calibrate {
        recordings: vec![test],
        out: calibrated.clone(),
        date: None,
        replace,
        read: by(profile),
    })?;
    let [run, by_profile, by_rules, page] =
        [&in_service, &calibrated, &limits, &measured].map(|path| path.to_string_lossy());
    let typed =
        ["inspect", &run, "--profile", &by_profile, "--rules", &by_rules, "--report", &page]
            .map(String::from)
            .to_vec();
    inspect::run(&Inspect {
        typed,
        recordings: vec![in_service],
        judge: Judge { rules: Some(limits), ..Judge::default() },
        report: Some(measured.clone()),
        replace,
        read: by(calibrated),
        ..Inspect::default()
    })?;
    let [measured, report, changes] = [&measured, &report, &changes].map(|path| path.display());
    Ok(terminal::say(format_args!(
        "All of this is simulated. Open {measured}, {report} and {changes} in a browser."
    ))?)
}

/// Unless it is there: the user may have made the example their own.
fn write_example(path: &Path, text: &str) -> Result<()> {
    if !path.exists() {
        Output::from(path).write(FileKind::OTHER, |file| Ok(file.write_all(text.as_bytes())?))?;
        terminal::wrote(path);
    }
    Ok(())
}
