//! Whole files: `cordscan inspect` against a script of the same steps, and reading against Python's readers.
//! The recordings are simulated.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use cordscan_sim::{Belt, Recording, Run};
use serde_json::{Value, json};

use super::python::built_command;
use super::race::{Lap, Race, Track, relative_error, timed};

/// The belt paper's 100 Mbit/s, in 16-bit samples a second.
const LINK: f64 = 6.25e6;
const CHANNELS: usize = 24;
const CSV_BYTES: u64 = 500_000_000;
/// Each format's name, its extension in `formats.py`, its usual Python reader, and the rows to write.
const FORMATS: [(&str, &str, &str, usize); 11] = [
    ("CSV in gzip", "csv.gz", "pandas", 1_000_000),
    ("LVM", "lvm", "lvm_read", 200_000),
    ("Excel", "xlsx", "pandas", 20_000),
    ("Parquet", "parquet", "pyarrow", 1_000_000),
    ("HDF5", "h5", "h5py", 1_000_000),
    ("HDF5 with gzip", "gzip.h5", "h5py", 1_000_000),
    ("MAT v7", "mat", "SciPy", 1_000_000),
    ("NPY", "npy", "NumPy", 1_000_000),
    ("NPZ, compressed", "npz", "NumPy", 1_000_000),
    ("TDMS", "tdms", "npTDMS", 1_000_000),
    ("WAV", "wav", "SciPy", 1_000_000),
];

/// A belt at a steady speed, sampled every millimetre.
fn belt(length_m: f64) -> Result<Recording> {
    let belt = Belt { length_m, sensors: CHANNELS, ..Belt::default() }.build(0)?;
    Ok(Recording::new(belt, Run { speed_variation: 0.0, ..Run::belt() }, 0)?)
}

pub fn inspect(track: &mut Track) -> Result<()> {
    let cordscan = built_command()?;
    let (path, mut recording) = (track.python.path("belt.raw"), belt(2000.0)?);
    let mut file = BufWriter::new(File::create(&path)?);
    while let Some(block) = recording.next_block(4096) {
        for sample in block.frames {
            file.write_all(&((500.0 * sample).round() as i16).to_le_bytes())?;
        }
    }
    file.flush()?;

    let samples = recording.rows() * CHANNELS;
    let arguments = json!({"path": path, "channels": CHANNELS, "splice_gap": 1000});
    let race = Race {
        work: format!("`cordscan inspect`, {samples} simulated samples"),
        job: "inspect",
        peers: vec![("a NumPy script", arguments)],
        sampling: 1.0,
        difference: unmatched,
        tolerance: 0.05,
    };
    let flags = format!("--raw i16 --raw-channels {CHANNELS} --spacing 1mm --json");
    let standing = track.run(&race, || {
        let mut command = Command::new(&cordscan);
        let (seconds, output) =
            timed(|| command.arg("inspect").arg(&path).args(flags.split(' ')).output())?;
        ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let result: Value = serde_json::from_slice(&output.stdout)?;
        let findings = result["findings"].as_array().context("there is no list of findings")?;
        let ends = findings.iter().flat_map(|it| [&it["start_sample"], &it["end_sample"]]);
        Ok(Lap { seconds, answer: ends.filter_map(Value::as_f64).collect() })
    })?;
    track.summarise(
        "`cordscan inspect`",
        "a 100 Mbit/s link",
        samples as f64 / standing.seconds / LINK,
    )
}

/// The share of one side's findings that overlap none of the other's; the larger of the two.
fn unmatched(ours: &[f64], theirs: &[f64]) -> f64 {
    let share = |these: &[f64], those: &[f64]| {
        let alone = |a: &&[f64]| those.chunks(2).all(|b| a[1] <= b[0] || b[1] <= a[0]);
        these.chunks(2).filter(alone).count() as f64 / (these.len() / 2) as f64
    };
    share(ours, theirs).max(share(theirs, ours))
}

pub fn read_csv(track: &mut Track) -> Result<()> {
    let path = track.python.path("belt.csv");
    write_csv(&path)?;
    let race = Race {
        work: format!("reading {} MB of CSV", CSV_BYTES / 1_000_000),
        job: "read_csv",
        peers: vec![("pandas", json!({"path": path}))],
        sampling: 1.0,
        difference: relative_error,
        tolerance: 1e-9,
    };
    let read = || sums(&path).map(|(sums, rows)| [sums, vec![rows as f64]].concat());
    track.run(&race, || timed(read).map(|(seconds, answer)| Lap { seconds, answer })).map(drop)
}

/// Each channel's sum, and the number of rows.
fn sums(path: &Path) -> Result<(Vec<f64>, usize)> {
    let mut file = cordscan_io::Recording::open(path, &Default::default(), &Default::default())?;
    let (mut sums, mut rows) = (vec![0.0; CHANNELS], 0);
    while let Some(block) = file.next_block()? {
        for frame in block.frames.chunks_exact(CHANNELS) {
            sums.iter_mut().zip(frame).for_each(|(sum, value)| *sum += value);
        }
        rows += block.frames.len() / CHANNELS;
    }
    Ok((sums, rows))
}

pub fn read_formats(track: &mut Track) -> Result<()> {
    let mut recording = belt(1000.0)?;
    track.python.share(
        "samples",
        std::iter::from_fn(|| recording.next_block(4096)).flat_map(|it| it.frames),
    )?;
    for (name, extension, peer, rows) in FORMATS {
        let path = track.python.path(&format!("belt.{extension}"));
        let written =
            json!({"extension": extension, "path": path, "columns": CHANNELS, "rows": rows});
        track.python.call("write_format", &written)?;
        let race = Race {
            work: format!("{name}, {rows} rows, {} MB", path.metadata()?.len() / 1_000_000),
            job: "read_format",
            peers: vec![(peer, json!({"extension": extension, "path": path}))],
            sampling: 1.0,
            difference: relative_error,
            tolerance: 1e-9,
        };
        track.run(&race, || {
            timed(|| sums(&path)).map(|(seconds, (answer, _))| Lap { seconds, answer })
        })?;
        std::fs::remove_file(path)?;
    }
    Ok(())
}

fn write_csv(path: &Path) -> Result<()> {
    let (mut file, mut recording) = (File::create(path)?, belt(1e4)?);
    let names: Vec<String> = (1..=CHANNELS).map(|n| format!("sensor_{n}")).collect();
    writeln!(file, "position_m,{}", names.join(","))?;
    while file.metadata()?.len() < CSV_BYTES {
        let (block, mut text) =
            (recording.next_block(1024).context("the belt is too short")?, Vec::new());
        for (position, frame) in block.positions_m.iter().zip(block.frames.chunks_exact(CHANNELS)) {
            write!(text, "{position:.3}")?;
            frame.iter().try_for_each(|value| write!(text, ",{value:.5}"))?;
            writeln!(text)?;
        }
        file.write_all(&text)?;
    }
    Ok(())
}
