//! A review through the command line and the report. The ropes are simulated.

mod common;

use common::Folder;
use serde_json::Value;

const JUDGE: &str = "--model rope.model --rules rules.toml";

/// A model, a rope and its later run, and a limit that only a person's count reaches.
fn folder() -> Folder {
    let folder = Folder::new();
    for line in [
        "taught.csv --seed 1",
        "run.csv --seed 2 --length 20m",
        "later.csv --seed 2 --length 20m --later",
    ] {
        folder.run(&format!("simulate rope --out {line}"));
    }
    folder.run("train taught.csv --out rope.model");
    folder.write(
        "rules.toml",
        "[[rule]]\nname = \"Wires\"\nwindow = \"0.2m\"\nquantity = \"broken_wires\"\ncomparison = \">=\"\nlimit = 25\ncitation = \"made up\"\n",
    );
    folder
}

#[test]
fn only_what_a_person_decided_counts_on_inspect_and_on_compare() {
    let folder = folder();
    let plain = folder.json(&format!("inspect run.csv {JUDGE} --findings found.csv"));
    assert_eq!(folder.json(&format!("inspect run.csv {JUDGE} --review found.csv")), plain);
    let (first, head) = (&plain["findings"][0], "start_sample,end_sample,class,review,broken\n");
    let with = |row: &str| {
        folder.write(
            "r.csv",
            format!("{head}{},{},{row}\n", first["start_sample"], first["end_sample"]),
        )
    };
    let (inspect, compare) = (
        format!("inspect run.csv {JUDGE} --review r.csv"),
        format!("compare later.csv run.csv {JUDGE}"),
    );
    for (row, status) in [
        ("30_wires,open,", 0),
        ("30 Wires,,", 1),
        (",confirmed,30", 1),
        ("30_wires,rejected,", 0),
        ("rust,,", 3),
    ] {
        with(row);
        folder.with_status(&inspect, status);
        folder.with_status(&format!("{compare} --review r.csv"), status);
    }
    with("Not a defect,,");
    let rejected = folder.json(&format!("compare run.csv later.csv {JUDGE} --base-review r.csv"));
    assert_eq!(rejected["base"]["rejected"][0]["start_m"], first["start_m"]);

    for (row, cause) in
        [("3_wires,,30", "line 2: its class says 3"), ("3_wires,done,", "line 2: review is")]
    {
        with(row);
        folder.refuse(&inspect, cause);
    }
    for (text, cause) in [
        ("start_m,end_m,class\n2600,2700,3_wires\n", "line 2: it lies outside"),
        ("start_sample,end_sample,class\n10,20,3_wires\n", "in metres too"),
        ("start_m,end_m,class,recording_sha256\n2,3,3_wires,0abc\n", "another file than run.csv"),
    ] {
        folder.write("r.csv", text);
        folder.refuse(&inspect, cause);
    }
    folder.refuse(&format!("{inspect} --findings r.csv --force"), "is an input");

    folder.write("r.csv", "start_m,end_m,class\n0.2,0.25,2_wires\n");
    let changes = folder.json("compare run.csv later.csv --base-review r.csv")["changes"].clone();
    let is_by_eye = |it: &&Value| it["remark"] == "by_eye";
    assert_eq!(changes.as_array().unwrap().iter().filter(is_by_eye).count(), 1);
}

#[test]
fn a_guess_that_nobody_reviewed_teaches_nothing() {
    let folder = folder();
    let labels = folder.read("taught.labels.csv");
    let review = |line: &str| {
        format!(
            "{line},{}\n",
            if line.contains("class") {
                "review"
            } else if line.contains("4_wires") {
                "open"
            } else {
                "confirmed"
            }
        )
    };
    folder.write("taught.labels.csv", labels.lines().map(review).collect::<String>());
    folder.run("train taught.csv --out reviewed.model");
    let knows_it = |model: &str| folder.run(&format!("info {model}")).contains("4_wires");
    assert!(knows_it("rope.model") && !knows_it("reviewed.model"));
}

#[test]
#[ignore = "needs Chromium on the PATH, and Playwright in the Python that CORDSCAN_PYTHON names"]
fn a_review_in_a_browser_goes_from_the_first_click_to_another_verdict() {
    let folder = folder();
    folder.run(&format!("inspect run.csv {JUDGE} --report run.html"));
    for check in ["tablet", "verdict"] {
        folder.in_browser(&[check, "run.html", env!("CARGO_BIN_EXE_cordscan")]);
    }
}
