//! The commands, run as a user would.

mod common;

use std::process::Stdio;

use common::Folder;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

const TABLE: &str = include_str!("../../cordscan/tests/fixtures/events.csv");
const MODELS: [(&str, &[u8]); 4] = [
    ("belt.model", include_bytes!("../../cordscan/tests/fixtures/models-1/belt-12-channels.model")),
    ("svm.model", include_bytes!("../../cordscan/tests/fixtures/models-1/table-svm.model")),
    ("elm.model", include_bytes!("../../cordscan/tests/fixtures/models-1/table-elm.model")),
    (
        "one.model",
        include_bytes!("../../cordscan/tests/fixtures/models-1/one-class-12-channels.model"),
    ),
];

fn with_models() -> Folder {
    let folder = Folder::new();
    MODELS.iter().for_each(|(name, bytes)| folder.write(name, bytes));
    folder.write("events.csv", TABLE);
    folder.run("simulate belt --out run.csv --seed 5 --length 30m");
    folder
}

fn classes(table: &str) -> Vec<&str> {
    table.lines().skip(1).filter_map(|line| line.rsplit(',').next()).collect()
}

#[test]
fn the_commands_of_the_walk_work() {
    let folder = Folder::new();
    let walk =
        std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/walkthrough.md"))
            .unwrap();
    let commands: Vec<&str> =
        walk.lines().filter_map(|line| line.strip_prefix("cordscan ")).collect();
    assert!(commands.len() >= 6);
    commands.iter().for_each(|line| drop(folder.run(line)));
    assert!(
        folder.read("next.html").contains("Simulated recording")
            && folder.read("next.findings.csv").contains("splice")
    );
}

#[test]
fn the_demo_writes_a_report() {
    let folder = Folder::new();
    assert!(folder.run("demo rope --out here").contains("1_wire"));
    assert!(folder.read("here/simulated-rope-report.html").contains("2_wires"));
    assert!(folder.read("here/simulated-rope-measured.html").contains("% of the area"));
    let changes = folder.read("here/simulated-rope-changes.html");
    assert!(
        ["<td>grown</td>", "estimated broken wires", "Simulated"]
            .iter()
            .all(|text| changes.contains(text))
    );
}

#[test]
fn version_1_models_open_and_give_their_answers() {
    let folder = with_models();
    for model in ["svm.model", "elm.model"] {
        assert_eq!(
            classes(&folder.run(&format!("predict events.csv --model {model}"))),
            classes(TABLE)
        );
    }
    let found = |model: &str| -> Vec<String> {
        let result = folder.json(&format!("inspect run.csv --model {model}"));
        result["findings"]
            .as_array()
            .unwrap()
            .iter()
            .map(|f| f["nearest_class"].as_str().unwrap().to_owned())
            .collect()
    };
    let (truth, ours) = (folder.read("run.labels.csv"), found("belt.model"));
    assert_eq!(
        ours.iter().filter(|&class| class == "splice").count(),
        truth.matches("splice").count()
    );
    assert!(["broken_cord", "fatigue"].iter().all(|class| ours.iter().any(|own| own == class)));
    assert!(found("one.model").iter().all(|class| class == "damage"));
    assert_eq!(folder.json("info svm.model")["features"], serde_json::json!(["peak", "side"]));
}

#[test]
fn a_damaged_model_is_refused_and_a_forged_one_does_no_harm() {
    let (folder, mut rng) = (with_models(), ChaCha8Rng::seed_from_u64(1));
    folder.run("simulate belt --out short.csv --length 6m");
    for (index, (_, whole)) in MODELS.into_iter().enumerate().take(3) {
        let line = if index == 0 {
            "inspect short.csv --model bad"
        } else {
            "predict events.csv --model bad"
        };
        folder.write("bad", [&whole[..8], &999_u32.to_le_bytes(), &whole[12..]].concat());
        folder.refuse(line, "format version 999");
        for round in 0..60 {
            let (mut bytes, at) = (whole.to_vec(), rng.random_range(16..whole.len().min(600)));
            bytes[at] ^= rng.random_range(1..=255);
            folder.write("bad", if round % 2 == 0 { &bytes } else { &whole[..at] });
            folder.refuse(line, "damaged or cut off");
            let checksum = crc32fast::hash(&bytes[16..]).to_le_bytes();
            bytes[12..16].copy_from_slice(&checksum);
            folder.write("bad", bytes);
            assert!(
                matches!(folder.command(line).output().unwrap().status.code(), Some(0 | 2)),
                "byte {at}"
            );
        }
    }
}

#[test]
fn a_recording_that_does_not_fit_its_model_is_refused() {
    let folder = with_models();
    folder.refuse("inspect run.csv --model belt.model --channels 2,3", "has 2 channels");
    folder.refuse("inspect run.csv --model belt.model --spacing 5mm", "too coarse");
    folder.refuse("inspect run.csv --model belt.model --rate 1kHz", "seconds");
    folder.refuse("inspect run.csv --model svm.model", "cordscan predict");
    folder.refuse("predict events.csv --model belt.model", "cordscan inspect");
    ["0mm", "-2mm"].iter().for_each(|spacing| {
        folder.refuse(&format!("inspect run.csv --spacing {spacing}"), "above 0")
    });
    folder.refuse("inspect run.csv --spacing 2", "like 2mm");
}

#[test]
fn channels_in_another_order_give_the_same_findings() {
    let folder = with_models();
    let reverse = |line: &str| line.rsplit(',').collect::<Vec<_>>().join(",") + "\n";
    folder.write(
        "reversed.csv",
        folder.read("run.csv").lines().skip(1).map(reverse).collect::<String>(),
    );
    let findings =
        |file: &str| folder.json(&format!("inspect {file} --model belt.model"))["findings"].take();
    assert_eq!(findings("reversed.csv"), findings("run.csv"));
}

#[test]
fn a_corrected_findings_file_is_a_labels_file() {
    let folder = with_models();
    folder.run("inspect run.csv --model belt.model --findings found.csv");
    let found = folder.read("found.csv");
    assert!(found.starts_with(
        "id,start_sample,end_sample,start_m,end_m,channels,amplitude,snr,class,nearest_class,"
    ));
    folder.write("run.labels.csv", found.replace("splice", "=joint"));
    folder.run("train run.csv run.labels.csv --out new.model");
    folder.run("inspect run.csv --model new.model --findings found.csv");
    assert_eq!(
        folder.read("found.csv").matches(",'=joint,'=joint").count(),
        found.matches("splice,splice").count()
    );
}

#[test]
fn evaluation_is_grouped_and_counts_misses() {
    let (folder, mut rng) = (with_models(), ChaCha8Rng::seed_from_u64(1));
    let places: Vec<[f64; 3]> = (0..60).map(|_| rng.random()).collect();
    let row = |row: usize| {
        format!(
            "d{},{},{},{},{}\n",
            row / 4,
            places[row / 4][0] + 1e-6 * row as f64,
            places[row / 4][1],
            places[row / 4][2],
            row / 4 % 2
        )
    };
    folder.write(
        "copies.csv",
        format!("defect,a,b,c,class\n{}", (0..240).map(row).collect::<String>()),
    );
    let accuracy = |flags: &str| {
        folder.json(&format!("evaluate copies.csv --target class --c 1000 --gamma 20 {flags}"))["accuracy"].as_f64().unwrap()
    };
    assert!(accuracy("--ignore defect") > 0.95 && accuracy("--group defect") < 0.7);

    folder.run("simulate belt --out other.csv --seed 6 --length 30m");
    let misses = || folder.json("evaluate run.csv other.csv")["misses"].as_u64().unwrap();
    let before = misses();
    folder.write("other.labels.csv", folder.read("other.labels.csv") + "100,200,,,splice\n");
    assert_eq!(misses(), before + 1);
    folder.refuse("evaluate run.csv", "two or more");
}

#[test]
fn features_and_cleaned_samples_are_exported() {
    let folder = with_models();
    let samples = folder.json("info run.csv")["samples"].as_u64().unwrap() as usize;
    assert_eq!(folder.run("features run.csv --window 2048").lines().count(), 1 + samples / 2048);
    assert_eq!(
        folder.run("features run.csv").lines().count(),
        1 + folder.json("inspect run.csv")["findings"].as_array().unwrap().len()
    );
    folder.run("denoise run.csv --spacing 1mm --out clean.csv");
    assert_eq!(folder.json("info clean.csv")["samples"], samples);
    let roughness = |file: &str| -> f64 {
        let values: Vec<f64> = folder
            .read(file)
            .lines()
            .skip(2)
            .map(|line| line.split(',').nth(3).unwrap().parse().unwrap())
            .collect();
        values.windows(2).map(|pair| (pair[1] - pair[0]).abs()).sum()
    };
    assert!(roughness("clean.csv") < roughness("run.csv") / 3.0);
}

#[test]
fn inputs_are_never_overwritten_and_a_bad_file_stops_no_batch() {
    let folder = with_models();
    for line in [
        "inspect run.csv --findings ./run.csv",
        "train run.csv --out run.labels.csv",
        "denoise run.csv --out run.csv",
        "inspect run.csv --model belt.model --report belt.model",
    ] {
        folder.refuse(line, "is an input");
    }
    folder.write("bad.csv", folder.read("run.csv") + "1,oops\n");
    folder.refuse("inspect bad.csv run.csv --findings all.csv --report r.html", "bad.csv: line");
    assert!(
        folder.read("all.csv").contains(",run.csv\n") && folder.path("r.run.csv.html").exists()
    );
    folder.refuse("denoise bad.csv --out clean.csv", "oops");
    let names: Vec<String> = folder
        .path("")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    assert!(!names.iter().any(|name| name.starts_with('.') || name == "clean.csv"), "{names:?}");
}

#[test]
fn a_closed_pipe_is_no_error() {
    let folder = with_models();
    for line in
        ["features run.csv --window 16", "inspect run.csv --findings found.csv", "completions bash"]
    {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        assert!(
            folder.command(line).stdout(writer).stderr(Stdio::null()).status().unwrap().success(),
            "{line}"
        );
    }
    assert!(folder.path("found.csv").exists());
}

#[cfg(unix)]
#[test]
fn an_interrupted_run_leaves_nothing_behind() {
    let folder = Folder::new();
    let mut child = folder.command("simulate rope --out long.csv --length 50km").spawn().unwrap();
    while folder.path("").read_dir().unwrap().count() == 0 {
        assert!(child.try_wait().unwrap().is_none());
    }
    std::process::Command::new("sh")
        .args(["-c", &format!("kill -INT {}", child.id())])
        .status()
        .unwrap();
    assert_eq!(
        (child.wait().unwrap().code(), folder.path("").read_dir().unwrap().count()),
        (Some(130), 0)
    );
}

#[test]
#[ignore = "needs Chromium on the PATH, and Playwright in the Python that CORDSCAN_PYTHON names"]
fn findings_named_in_the_browser_train_the_next_model() {
    let folder = Folder::new();
    folder.run("simulate belt --out made.csv --seed 1 --length 60m");
    folder.write(
        "<b>first.csv",
        folder.read("made.csv").replace("sensor_1,", "</script><img src=x>,"),
    );
    folder.run("inspect <b>first.csv --report first.html");
    folder.in_browser(&["review", "first.html", "<b>first.labels.csv"]);

    assert!(folder.read("<b>first.labels.csv").contains("not_a_defect"));
    folder.run("train <b>first.csv --out belt.model");
    folder.run("simulate belt --out next.csv --seed 2 --length 60m");
    let result = folder.json("inspect next.csv --model belt.model");
    // Simulated splices can be closer together than one is long, and are then one finding.
    let findings = result["findings"].as_array().unwrap();
    for label in folder.read("next.labels.csv").lines().skip(1) {
        let rows: Vec<u64> = label.split(',').take(2).map(|cell| cell.parse().unwrap()).collect();
        let middle = Some(rows[0].midpoint(rows[1]));
        let in_a_joint = findings.iter().any(|f| {
            let inside = (f["start_sample"].as_u64()..f["end_sample"].as_u64()).contains(&middle);
            inside && f["class"] == "=joint, \"old\""
        });
        assert_eq!(in_a_joint, label.ends_with("splice"), "{label}");
    }
}
