//! `cordscan simulate` and `cordscan demo`.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use cordscan_sim::{Belt, Recording, Rope, Run};

use crate::args::{Asset, Inspect, Learn};
use crate::{input, output};

/// The first line of a simulated recording, by which a report knows to say so.
pub const MARK: &str = "# Simulated by cordscan; not a measurement";

pub fn run(asset: Asset, out: &Path, seed: u64, length: Option<f64>) -> Result<()> {
    let text = out.extension().is_none_or(|extension| {
        ["csv", "txt"].iter().any(|known| extension.eq_ignore_ascii_case(known))
    });
    ensure!(text, "a simulated recording is CSV; call it NAME.csv");
    let labels_path = input::labels_path(out);
    output::check_outputs([&out.to_owned(), &labels_path], &[])?;
    let (mut recording, names): (_, Vec<String>) = match asset {
        Asset::Belt => {
            let belt = Belt { length_m: length.unwrap_or(200.0), ..Belt::default() };
            (
                Recording::new(belt.build(seed)?, Run::belt(), seed)?,
                (1..=belt.sensors).map(|n| format!("sensor_{n}")).collect(),
            )
        }
        Asset::Rope => {
            let rope = Rope { length_m: length.unwrap_or(60.0), ..Rope::default() };
            let names = ["axial", "radial", "tangential"]
                .into_iter()
                .flat_map(|axis| (1..=8).map(move |n| format!("{axis}_{n}")));
            (Recording::new(rope.build(seed)?, Run::rope(), seed)?, names.collect())
        }
    };
    output::write_file(out, |file| {
        writeln!(file, "{MARK}\nposition_m,{}", names.join(","))?;
        let (mut csv, bar) = (
            csv::Writer::from_writer(file),
            output::progress("simulating", Some(recording.rows() as u64)),
        );
        while let Some(block) = recording.next_block(4096) {
            for (position, frame) in
                block.positions_m.iter().zip(block.frames.chunks_exact(names.len()))
            {
                csv.serialize((
                    (position * 1e6).round() / 1e6,
                    Vec::from_iter(frame.iter().map(|x| (x * 1e3).round() / 1e3)),
                ))?;
            }
            bar.inc(block.positions_m.len() as u64);
        }
        Ok(csv.flush()?)
    })?;
    output::write_file(&labels_path, |file| {
        writeln!(file, "start_sample,end_sample,start_m,end_m,class")?;
        for cordscan_sim::Label { class, metres, rows } in recording.labels() {
            writeln!(
                file,
                "{},{},{:.4},{:.4},{class}",
                rows.start, rows.end, metres.start, metres.end
            )?;
        }
        Ok(())
    })
}

pub fn demo(asset: Asset, folder: &Path) -> Result<()> {
    std::fs::create_dir_all(folder)
        .with_context(|| format!("can't create {}", folder.display()))?;
    let (name, short) = if asset == Asset::Belt { ("belt", 80.0) } else { ("rope", 25.0) };
    let path = |file: &str| folder.join(format!("simulated-{name}{file}"));
    let [first, second, third, model, report] =
        ["-1.csv", "-2.csv", "-3.csv", ".model", "-report.html"].map(path);
    run(asset, &first, 1, None)?;
    run(asset, &second, 2, None)?;
    run(asset, &third, 3, Some(short))?;
    super::train::run(&Learn { files: vec![first, second], ..Learn::default() }, &model)?;
    let (findings, recordings) = (Some(path("-findings.csv")), vec![third]);
    super::inspect::run(&Inspect {
        recordings,
        model: Some(model),
        findings,
        report: Some(report.clone()),
        ..Inspect::default()
    })?;
    output::say(format_args!("All of this is simulated. Open {} in a browser.", report.display()))
}
