//! A corrupted file gives an error or a result: no panic, no hang, and no memory out of proportion.
//! `CORDSCAN_DRAWS` sets how many are tried.

mod common;

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use common::{Whole, draws, fixture, fixtures, samples, text, try_read};
use cordscan_io::{Options, SampleType, Schema, Selection, Table, read_sized_labels};
use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

/// Far more than any of these small files needs, on any machine.
const HANG: Duration = Duration::from_secs(60);

fn binary_files() -> Vec<String> {
    let mut names = Vec::from_iter(
        fixtures().read_dir().unwrap().map(|it| it.unwrap().file_name().into_string().unwrap()),
    );
    names.retain(|name| !name.ends_with(".py") && !name.starts_with("refused"));
    names.sort();
    names
}

fn text_files() -> [String; 6] {
    let lines = |header, line: fn(usize, f64, f64) -> String| text(header, &samples(), line);
    [
        lines("Hoist 2\nt;a;b\nms;V;V", |row, a, b| format!("{row};{a},5;\"{b}\"")),
        lines("# at a b", |row, a, b| format!("2025-01-31T10:00:{row:02}Z {a}mV b:{b}")),
        lines("time,channel,value", |row, a, b| format!("{row},a,{a}\n{row},b,{b}")),
        lines("", |row, a, b| format!("{} qid:1 1:{a} 3:{b} # seen", row % 2)),
        lines("start_m,end_m,class,broken", |row, _, b| format!("{row} m,{row}.5,cut,{b}")),
        lines("X,CH1,CH2,Start,Increment\nSequence,Volt,Volt,0,1e-3", |row, a, b| {
            format!("{row},{a},{b},")
        }),
    ]
}

fn corrupt(bytes: &mut Vec<u8>, rng: &mut ChaCha8Rng) {
    let at = rng.random_range(0..bytes.len());
    let end = bytes.len().min(at + rng.random_range(1..40));
    match rng.random_range(0..12) {
        0 => bytes.truncate(at + 1),
        1 if end - at < bytes.len() => drop(bytes.drain(at..end)),
        2 => drop(bytes.splice(at..at, bytes[at..end].to_vec())),
        3..6 => {
            let extreme =
                *[0, 1, u64::MAX, 1 << 31, (1 << 31) - 1, 1 << 40, 1 << 62].choose(rng).unwrap();
            let size = *[2, 4, 8].choose(rng).unwrap();
            bytes[at..]
                .iter_mut()
                .zip(extreme.to_le_bytes())
                .take(size)
                .for_each(|(byte, new)| *byte = new);
        }
        6..8 => bytes[at] = *b"\n\r\",; \t:#.-e0199".choose(rng).unwrap(),
        8..10 => bytes[at] ^= 1 << rng.random_range(0..8),
        _ => bytes[at] = rng.random(),
    }
}

/// With every reader that takes a file.
fn read_all(path: &std::path::Path, is_text: bool) {
    let plain = Options::default();
    let raw = Options { raw: Some((SampleType::F32, 1)), ..plain.clone() };
    for options in [&plain, &raw] {
        if let Ok(whole) = Whole::of(path, options, &Selection::default()) {
            assert!(whole.frames.len().is_multiple_of(whole.names.len()));
        }
    }
    if is_text {
        let _ = read_sized_labels(path, &plain);
        let _ = Table::open(path, &plain, None)
            .and_then(|table| Schema::infer(&table, &[])?.0.encode(&table));
    }
}

#[test]
fn a_corrupted_file_gives_an_error_or_a_result() {
    let (started, starts) = channel();
    let reader = std::thread::spawn(move || {
        let binary = binary_files().into_iter().map(|name| (fixture(&name), name));
        let files =
            Vec::from_iter(binary.chain(text_files().map(|it| (it.into_bytes(), "text".into()))));
        let file = tempfile::NamedTempFile::new().unwrap();
        for seed in draws(3000) {
            let (mut bytes, name) = files[seed as usize % files.len()].clone();
            let mut rng = ChaCha8Rng::seed_from_u64(seed);
            (0..rng.random_range(1..4)).for_each(|_| corrupt(&mut bytes, &mut rng));
            std::fs::write(&file, bytes).unwrap();
            started.send(format!("draw {seed}, of {name}")).unwrap();
            read_all(file.path(), name == "text");
        }
    });
    let mut latest = String::new();
    let end = loop {
        match starts.recv_timeout(HANG) {
            Ok(draw) => latest = draw,
            Err(end) => break end,
        }
    };
    assert!(end == RecvTimeoutError::Disconnected && reader.join().is_ok(), "{latest}");
}

#[test]
fn a_file_on_which_its_formats_library_panics_is_refused() {
    let mut bytes = fixture("nulls.parquet");
    // More values than the page holds, in the old encoding of levels.
    bytes[41] = 2;
    bytes[196] = 19;
    bytes[320] = 2;
    common::refuse(bytes, &["gave up"]);
}

#[test]
fn a_binary_file_that_is_cut_never_gives_samples_that_werent_there() {
    for name in binary_files().into_iter().filter(|name| !name.ends_with(".lvm")) {
        let bytes = fixture(&name);
        let whole = try_read(&bytes).unwrap();
        for length in (1..bytes.len()).step_by(bytes.len() / 100 + 1) {
            // Where one variable ends, a MAT file is whole.
            if let Some(cut) = try_read(&bytes[..length]).ok().filter(|it| it.names == whole.names)
            {
                cut.has(&whole.frames[..cut.frames.len()]);
            }
        }
    }
}
