//! `cordscan simulate`.

use std::io::Write;

use anyhow::{Context, Result, ensure};
use cordscan_sim::{Belt, Recording, Rope, Route, Run};

use crate::args::{Asset, Simulate};
use crate::{input, output};

/// The first line of a simulated recording, by which a report knows to say so.
pub const MARK: &str = "# Simulated by cordscan; not a measurement";

pub fn run(args: &Simulate) -> Result<()> {
    let (out, labels_path) = (&args.out, input::labels_path(&args.out));
    let text = out.extension().is_none_or(|extension| {
        ["csv", "txt"].iter().any(|known| extension.eq_ignore_ascii_case(known))
    });
    ensure!(text, "a simulated recording is CSV; call it NAME.csv");
    let (asset, run, names): (_, _, Vec<String>) = match args.asset {
        Asset::Belt => {
            let belt = Belt { length_m: args.length.unwrap_or(200.0), ..Belt::default() };
            (
                belt.build(args.seed)?,
                Run::belt(),
                (1..=belt.sensors).map(|n| format!("sensor_{n}")).collect(),
            )
        }
        Asset::Rope => {
            let rope = Rope { length_m: args.length.unwrap_or(60.0), ..Rope::default() };
            let names = ["axial", "radial", "tangential"]
                .into_iter()
                .flat_map(|axis| (1..=8).map(move |n| format!("{axis}_{n}")));
            (rope.build(args.seed)?, Run::rope(), names.collect())
        }
    };
    let mut recording = if args.later {
        later(asset, run, args.seed)?
    } else {
        Recording::new(asset, run, args.seed)?
    };
    if out == "-" {
        return write(&mut recording, &names, &mut std::io::stdout().lock());
    }
    output::check_outputs([out, &labels_path], &[])?;
    output::write_file(out, |file| write(&mut recording, &names, file))?;
    output::write_file(&labels_path, |file| {
        writeln!(file, "start_sample,end_sample,start_m,end_m,class")?;
        for cordscan_sim::Label { class, metres, rows, .. } in recording.labels() {
            writeln!(
                file,
                "{},{},{:.4},{:.4},{class}",
                rows.start, rows.end, metres.start, metres.end
            )?;
        }
        Ok(())
    })
}

/// Two defects have grown by 60%, one is new, and the middle splice is 20 mm longer.
fn later(mut asset: cordscan_sim::Asset, run: Run, seed: u64) -> Result<Recording> {
    let all = 0..asset.defects().len();
    let (splices, damage): (Vec<_>, Vec<_>) =
        all.partition(|&at| asset.defects()[at].class == "splice");
    let last = *damage
        .get(3..)
        .and_then(<[usize]>::last)
        .context("--later needs more defects; raise --length")?;
    [1, 2].into_iter().try_for_each(|third| asset.grow(damage[third * damage.len() / 3], 1.6))?;
    splices.get(splices.len() / 2).map(|&splice| asset.lengthen(splice, 0.02)).transpose()?;
    asset.add_like(last, damage[damage.len() / 2])?;
    let route = Route {
        start_m: 0.3,
        length_m: 0.99 * Route::whole(&asset).length_m - 0.3,
        reversed: false,
        distance_error: 0.01,
    };
    Ok(Recording::along(route, asset, Run { gain: 1.05, ..run }, !seed)?)
}

fn write(recording: &mut Recording, names: &[String], out: &mut dyn Write) -> Result<()> {
    writeln!(out, "{MARK}\nposition_m,{}", names.join(","))?;
    let (mut csv, bar) = (
        csv::Writer::from_writer(out),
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
}
