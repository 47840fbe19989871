//! A register through the command line. The ropes are simulated.

mod common;

use std::fmt::Write;
use std::process::Stdio;
use std::time::Instant;

use common::Folder;
use cordscan::sim::{Recording, Rope, Route, Run};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use serde_json::Value;

const RULES: &str = "[[rule]]\nname = \"<i>Crowd\"\nwindow = \"30m\"\nquantity = \"findings\"\ncomparison = \">=\"\nlimit = 30\ncitation = \"made up\"\n";

/// Writes month 1, 2 and so on of one rope as `NAME1.csv`. Each starts elsewhere, shows two more defects, and has its first a
/// tenth larger.
fn months(folder: &Folder, name: &str, seed: u64, count: usize) {
    let mut worn = Rope { length_m: 24.0, ..Rope::default() }.build(seed).unwrap();
    for month in 1..=count {
        let mut asset = worn.clone();
        (7 + 2 * month..asset.defects().len()).for_each(|defect| asset.grow(defect, 0.0).unwrap());
        let route =
            Route { start_m: 0.05 * (month - 1) as f64, length_m: 23.5, ..Route::whole(&asset) };
        let mut recording = Recording::along(route, asset, Run::rope(), month as u64).unwrap();
        let (width, block) = (recording.channels(), recording.next_block(usize::MAX).unwrap());
        let mut text = format!(
            "position_m,{}\n",
            Vec::from_iter((1..=width).map(|at| format!("h{at}"))).join(",")
        );
        for (at, frame) in block.positions_m.iter().zip(block.frames.chunks(width)) {
            write!(text, "{at:.5}").unwrap();
            frame.iter().for_each(|x| write!(text, ",{x:.4}").unwrap());
            text.push('\n');
        }
        folder.write(&format!("{name}{month}.csv"), text);
        worn.grow(0, 1.1).unwrap();
    }
}

fn add(month: usize, register: &str) -> String {
    format!("inspect m{month}.csv --register {register} --date 2026-{month:02}-05")
}

fn bytes(folder: &Folder, name: &str) -> Vec<u8> {
    std::fs::read(folder.path(name)).unwrap()
}

/// Each defect's place to a tenth of a metre, its first date, its trend and its number of runs.
fn defects(history: &Value) -> Vec<(i64, String)> {
    let of = |it: &Value| {
        let place = (10.0 * it["position_m"].as_f64().unwrap()).round() as i64;
        (
            place,
            format!(
                "{} {} {}",
                it["first_seen"],
                it["trend"],
                it["seen"].as_array().unwrap().len()
            ),
        )
    };
    let mut all = Vec::from_iter(history["defects"].as_array().unwrap().iter().map(of));
    all.sort();
    all
}

#[test]
fn runs_come_in_any_order_twice_or_not_at_all_and_names_stay() {
    let folder = Folder::new();
    months(&folder, "m", 5, 5);
    months(&folder, "other", 6, 1);
    let first = folder.json(&add(1, "a.sqlite"));
    (2..=5).for_each(|month| _ = folder.run(&add(month, "a.sqlite")));
    [4, 2, 5, 1, 3].into_iter().for_each(|month| _ = folder.run(&add(month, "b.sqlite")));
    let history = folder.json("history a.sqlite");
    assert_eq!(defects(&history), defects(&folder.json("history b.sqlite")));
    assert_eq!(
        (&history["defects"][0]["name"], &history["defects"][0]["trend"]),
        (&first["findings"][0]["name"], &"growing".into())
    );
    assert_eq!(history["defects"][1]["trend"], "steady");

    let before = bytes(&folder, "a.sqlite");
    folder.run(&add(3, "a.sqlite"));
    folder.refuse("inspect m3.csv --register a.sqlite --date 2026-03-06", "dated 2026-03-05");
    folder.refuse("inspect other1.csv --register a.sqlite --date 2026-06-05", "different assets");
    folder.refuse(
        "inspect m1.csv --register a.sqlite --date 2026-06-05 --channels h1,h2",
        "another head",
    );
    folder.refuse("inspect m1.csv --register a.sqlite --date 05.06.2026", "like 2026-03-01");
    folder.refuse("history a.sqlite --report a.sqlite --force", "is an input");
    folder.refuse("history a.sqlite --remove 2026-03-06", "no run");
    assert!(bytes(&folder, "a.sqlite") == before);

    folder.run("history a.sqlite --remove 2026-01-05");
    assert_eq!(folder.json("history a.sqlite")["runs"][0]["date"], "2026-02-05");
    assert_eq!(folder.json(&add(1, "a.sqlite"))["findings"], first["findings"]);
    assert_eq!(folder.json("history a.sqlite")["defects"], history["defects"]);

    folder.write("rules.toml", RULES);
    let judged: Value = serde_json::from_slice(
        &folder.with_status("history a.sqlite --rules rules.toml --json", 3).stdout,
    )
    .unwrap();
    let rule = &judged["rules"][0];
    // From 17 in May, two more a month reach 30 in the second half of November.
    assert!(
        rule["trend"] == "growing"
            && (rule["earliest"].as_str()..rule["latest"].as_str()).contains(&Some("2026-11-20")),
        "{rule}"
    );
}

#[test]
fn only_a_register_is_written_to_and_a_damaged_one_is_refused() {
    let folder = Folder::new();
    months(&folder, "m", 5, 2);
    folder.refuse("history none.sqlite", "none.sqlite");
    folder.refuse(&add(1, "m2.csv"), "isn't a register");
    folder.refuse(&format!("{} --report new.sqlite", add(1, "new.sqlite")), "is an input");
    assert!(!folder.path("none.sqlite").exists() && !folder.path("new.sqlite").exists());
    folder.run(&add(1, "r.sqlite"));
    let sound = bytes(&folder, "r.sqlite");
    // SQLite's header has the user's version at 60, and the application at 68.
    for (at, cause) in [(63, "format version 9"), (71, "another program's")] {
        folder.write("r.sqlite", [&sound[..at], &[9], &sound[at + 1..]].concat());
        folder.refuse(&add(2, "r.sqlite"), cause);
    }
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    for _ in 0..40 {
        let mut damaged = sound.clone();
        damaged[rng.random_range(100..sound.len())] ^= 1 << rng.random_range(0..8);
        folder.write("r.sqlite", damaged);
        let output = folder.command("history r.sqlite --report r.html").output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success() || said.starts_with("error: r.sqlite: "), "{said}");
    }
}

#[test]
fn a_review_is_kept_with_its_run_and_decides_the_later_ones() {
    let folder = Folder::new();
    months(&folder, "m", 5, 2);
    let found = folder.json(&add(1, "r.sqlite"))["findings"].clone();
    folder.run(&add(2, "r.sqlite"));
    let (start, end) = (&found[3]["start_sample"], &found[3]["end_sample"]);
    folder.write(
        "first.csv",
        format!("start_sample,end_sample,class,comment\n{start},{end},not_a_defect,a clamp\n"),
    );
    folder.run(&format!("{} --review first.csv", add(1, "r.sqlite")));
    let before = bytes(&folder, "r.sqlite");
    for month in [1, 2] {
        let rejected = &folder.json(&add(month, "r.sqlite"))["rejected"][0];
        assert_eq!(
            (&rejected["name"], &rejected["review"]["comment"]),
            (&found[3]["name"], &"a clamp".into())
        );
    }
    let compared = folder.json("compare m1.csv m2.csv --register r.sqlite");
    assert_eq!(compared["new"]["rejected"][0]["name"], found[3]["name"]);
    let names = Vec::from_iter(
        compared["changes"].as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap()),
    );
    assert!(names.contains(&"D1") && !names.contains(&"D4"), "{names:?}");
    assert!(bytes(&folder, "r.sqlite") == before);
    assert_eq!(
        folder.json("history r.sqlite")["rejected"][0]["seen"][1]["review"]["carried_from"],
        "2026-01-05"
    );
    folder.run("history r.sqlite --remove 1");
    assert_eq!(folder.json("history r.sqlite")["rejected"], Value::Array(Vec::new()));
}

#[test]
fn writers_at_once_all_get_their_turn() {
    let folder = Folder::new();
    months(&folder, "m", 5, 4);
    let start = |month| {
        folder
            .command(&add(month, "r.sqlite"))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap()
    };
    assert!([1, 2, 3, 4].map(start).iter_mut().all(|writer| writer.wait().unwrap().success()));
    assert_eq!(folder.json("history r.sqlite")["defects"][0]["seen"].as_array().unwrap().len(), 4);
}

#[test]
#[cfg(unix)]
fn a_full_disk_leaves_it_as_it_was() {
    let folder = Folder::new();
    months(&folder, "m", 5, 2);
    folder.run(&add(1, "r.sqlite"));
    let before = bytes(&folder, "r.sqlite");
    for blocks in [1, 16, before.len() / 512, before.len() / 512 + 32] {
        let limited =
            format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" {}", add(2, "r.sqlite"));
        let mut shell = std::process::Command::new("sh");
        let output = shell
            .args(["-c", &limited, env!("CARGO_BIN_EXE_cordscan")])
            .current_dir(folder.path(""))
            .output()
            .unwrap();
        assert_eq!(output.status.code(), Some(2), "{blocks}");
        folder.run("history r.sqlite");
        assert!(bytes(&folder, "r.sqlite") == before, "{blocks}");
    }
}

/// A write lasts while its journal is there. `CORDSCAN_KILLS` sets how many are cut short.
#[test]
fn a_write_that_is_killed_loses_no_earlier_run() {
    let folder = Folder::new();
    months(&folder, "m", 5, 3);
    [1, 2].into_iter().for_each(|month| _ = folder.run(&add(month, "r.sqlite")));
    let (before, without) = (bytes(&folder, "r.sqlite"), folder.json("history r.sqlite"));
    let journal = folder.path("r.sqlite-journal");
    // Returns how long it wrote, and whether it was cut short.
    let write = |share_of: Option<std::time::Duration>| {
        folder.write("r.sqlite", &before);
        _ = std::fs::remove_file(&journal);
        let mut writer = folder
            .command(&add(3, "r.sqlite"))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        while !journal.exists() && writer.try_wait().unwrap().is_none() {}
        let began = Instant::now();
        while journal.exists()
            && share_of.is_none_or(|wait| began.elapsed() < wait)
            && writer.try_wait().unwrap().is_none()
        {}
        let lasted = began.elapsed();
        share_of.iter().for_each(|_| writer.kill().unwrap());
        writer.wait().unwrap();
        (lasted, journal.exists())
    };
    let longest = (0..3).map(|_| write(None).0).max().unwrap();
    let (with, mut rng) = (folder.json("history r.sqlite"), ChaCha8Rng::seed_from_u64(1));
    let wanted = std::env::var("CORDSCAN_KILLS").map_or(10, |count| count.parse().unwrap());
    let mut cut_short = |_: &usize| {
        let is_cut_short = write(Some(longest.mul_f64(rng.random()))).1;
        assert!(&folder.json("history r.sqlite") == if is_cut_short { &without } else { &with });
        is_cut_short
    };
    assert_eq!((0..100 * wanted).filter(&mut cut_short).take(wanted).count(), wanted);
}

#[test]
#[ignore = "needs Chromium on the PATH, and Playwright in the Python that CORDSCAN_PYTHON names"]
fn the_report_plots_each_defect_and_rule_in_a_browser() {
    let folder = Folder::new();
    months(&folder, "m", 5, 5);
    (1..=5).for_each(|month| _ = folder.run(&add(month, "r.sqlite")));
    folder.write("rules.toml", RULES);
    folder.with_status("history r.sqlite --rules rules.toml --report r.html", 3);
    folder.in_browser(&["history", "r.html"]);
}
