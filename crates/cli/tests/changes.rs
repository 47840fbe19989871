//! `compare` and `--rules`, run as a user would.

mod common;

use common::Folder;
use serde_json::{Value, json};

const BELT_RULES: &str = include_str!("../assets/belt-rules.toml");

fn with_two_runs() -> Folder {
    let folder = Folder::new();
    folder.write(
        "belt.model",
        include_bytes!("../../cordscan/tests/fixtures/models-1/belt-12-channels.model"),
    );
    folder.run("simulate belt --out base.csv --seed 3 --length 80m");
    folder.run("simulate belt --out new.csv --seed 3 --length 80m --later");
    folder
}

fn column(list: &Value, field: &str) -> Vec<Value> {
    list.as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}

#[test]
fn changes_come_worst_first_with_their_places_and_the_register() {
    let folder = with_two_runs();
    let result = folder.json("compare base.csv new.csv");
    let changes = &result["changes"];
    assert_eq!(column(changes, "status")[..5], ["new", "grown", "grown", "grown", "unchanged"]);
    assert!(
        changes[0]["base_m"].is_null()
            && changes[0]["new_m"].is_f64()
            && changes[1]["base_m"].is_f64()
    );
    assert!(
        changes[0]["metres_after_splice"].as_f64() > Some(0.0) && changes[3]["remark"] == "longer"
    );
    let longest =
        column(&result["splices"], "change_m").iter().filter_map(Value::as_f64).fold(0.0, f64::max);
    assert!((longest - 0.02).abs() < 0.005);

    folder.run("simulate belt --out other.csv --seed 4 --length 80m");
    folder.refuse("compare base.csv other.csv", "don't match");
    folder.refuse("compare base.csv new.csv --offset -20m", "given offset");
    folder.refuse("compare base.csv new.csv --offset 3", "like -12.5m");
    folder.refuse("compare base.csv new.csv --report new.csv", "is an input");
    folder.refuse("compare - -", "only one run");
    assert_eq!(folder.json("compare base.csv new.csv --offset 0.3m")["changes"], *changes);
}

#[test]
fn a_limit_that_is_reached_gives_status_1_and_an_unknown_is_no_pass() {
    let folder = with_two_runs();
    let statuses = |rules: &str, line: &str, status| {
        folder.write("rules.toml", rules);
        let output = folder.with_status(&format!("{line} --rules rules.toml --json"), status);
        column(&serde_json::from_slice::<Value>(&output.stdout).unwrap()["rules"], "status")
    };
    let strict = BELT_RULES
        .replace("30mm", "10mm")
        .replace("limit = 5", "limit = 2")
        .replace("broken_cord", "Broken Cord");
    assert_eq!(
        statuses(&strict, "compare base.csv new.csv --model belt.model", 1),
        ["limit_reached"; 2]
    );
    assert_eq!(
        statuses(&strict, "inspect new.csv --model belt.model", 1),
        ["limit_reached", "needs_review"]
    );
    assert_eq!(statuses(&strict, "inspect new.csv", 3), ["needs_review"; 2]);

    let any = "[[rule]]\nname = 'a'\nwindow = '2 lay lengths'\nquantity = 'findings'\ncomparison = '>'\nlimit = 200\ncitation = 'b'";
    let saved_by_notepad = format!("\u{FEFF}lay_length = '50m'\n{any}").replace('\n', "\r\n");
    for line in ["inspect new.csv", "inspect new.csv --model belt.model"] {
        assert_eq!(statuses(&saved_by_notepad, line, 3), ["needs_review"], "there is no reference");
    }
    let output = folder.with_status("inspect new.csv --rules rules.toml --json", 3);
    let result: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(
        result["rules"][0]["percent_of_limit"],
        json!(column(&result["findings"], "id").len() as f64 / 2.0)
    );
}

#[test]
fn a_pass_takes_a_model_a_profile_that_fits_it_and_the_whole_loop() {
    let folder = Folder::new();
    folder.run("simulate rope --out first.csv --seed 1 --length 40m");
    folder.run("simulate rope --out next.csv --seed 2 --length 10m");
    let profile = "lift_off = '10mm'\n[[asset]]\nkind = 'rope'\ndiameter = '30mm'\n";
    folder.write("rope.toml", profile);
    folder.run("train first.csv --profile rope.toml --out rope.model");
    let rule = "name = 'a'\nwindow = '6 diameters'\nquantity = 'broken_wires'\ncomparison = '>'\nlimit = 20";
    folder.write("rules.toml", format!("[[rule]]\n{rule}\ncitation = 'b'"));
    let line = "inspect next.csv --model rope.model --rules rules.toml --profile rope.toml";
    let reasons = |flags: &str, status| {
        let output = folder.with_status(&format!("{line} {flags} --json"), status);
        let result: Value = serde_json::from_slice(&output.stdout).unwrap();
        column(&result["rules"][0]["needs_review"], "reason")
    };
    assert!(reasons("", 0).is_empty());
    assert_eq!(reasons("--lift-off 12mm", 3), ["other_setup"]);
    assert_eq!(reasons("--loop", 3), ["not_run"]);
    assert!(reasons("--threshold 200", 3).contains(&json!("too_noisy")));
    for (length, status) in [("10m", 0), ("14m", 3)] {
        folder.write("rope.toml", format!("{profile}loop_length = '{length}'"));
        reasons("", status);
    }

    folder.refuse(&format!("{line} --threshold 2"), "threshold");
    for (more, cause) in [
        ("cords = 4", "a rope has no cords"),
        ("lay = '1m'", "unknown field"),
        ("lay_length = '160'", "lay_length"),
        ("lf = ['none']", "none"),
        ("[[asset]]\nkind = 'belt'", "several ropes"),
    ] {
        folder.write("rope.toml", format!("{profile}{more}"));
        folder.refuse(line, cause);
    }
}

#[test]
fn a_rules_file_that_could_pass_by_mistake_is_refused() {
    let folder = with_two_runs();
    for (from, to, cause) in [
        ("broken_cord", "broken_chord", "no class \"broken_chord\""),
        ("class =", "clas =", "unknown field"),
        ("\"10m\"", "\"10\"", "window"),
        ("\"10m\"", "\"6 diameters\"", "needs `diameter`"),
        ("window = \"10m\"", "", "needs a window"),
        ("\">=\" ", "\"<\" ", "unknown variant"),
        ("limit = 5", "limit = nan", "limit"),
        ("\"30mm\"", "30", "like \"20mm\""),
        ("version = 1", "version = 2", "later version"),
        (BELT_RULES, "", "missing field `rule`"),
        (BELT_RULES, include_str!("../assets/rope-rules.toml"), "wires_by_class"),
    ] {
        folder.write("rules.toml", BELT_RULES.replace(from, to));
        folder.refuse("inspect new.csv --model belt.model --rules rules.toml", cause);
    }
    folder.write("rules.toml", BELT_RULES);
    folder.refuse("inspect new.csv --rules rules.toml --rate 1kHz", "needs positions");
    folder.refuse("inspect new.csv --rules rules.toml --report rules.toml", "is an input");
}

#[test]
#[ignore = "needs Chromium on the PATH, and Playwright in the Python that CORDSCAN_PYTHON names"]
fn the_report_shows_the_changes_and_the_limits_in_a_browser() {
    let folder = with_two_runs();
    folder.write("<b>new.csv", folder.read("new.csv").replace("sensor_", "<img>"));
    folder.write(
        "rules.toml",
        BELT_RULES.replace("30mm", "10mm").replace("Example only", "<img src=x>"),
    );
    folder.with_status(
        "compare base.csv <b>new.csv --model belt.model --rules rules.toml --report changes.html",
        1,
    );
    folder.in_browser(&["changes", "changes.html"]);
}
