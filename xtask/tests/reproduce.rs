//! Runs the quick experiments as a user would, and holds their figures to independent references.

use std::path::Path;
use std::process::{Command, Output};

use serde_json::Value;

fn xtask(args: &[&str], out: &Path) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_xtask"));
    command.arg("reproduce").args(args).arg("--out").arg(out).output().unwrap()
}

/// One experiment's section of results.json, and what was printed.
fn run(name: &str, more: &[&str]) -> (Value, String) {
    let out = tempfile::tempdir().unwrap();
    let output = xtask(&[&["--only", name], more].concat(), out.path());
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let read = |file| std::fs::read_to_string(out.path().join(file)).unwrap();
    let mut results: Value = serde_json::from_str(&read("results.json")).unwrap();
    let section = results["sections"][0].take();
    let plots = read("report.html").matches("<svg").count();
    assert_eq!(plots, section["figures"].as_array().unwrap().len());
    (section, String::from_utf8(output.stdout).unwrap())
}

fn claim<'a>(section: &'a Value, subject: &str) -> &'a Value {
    let claims = section["claims"].as_array().unwrap();
    claims.iter().find(|claim| claim["subject"] == subject).unwrap()
}

#[test]
fn the_class_orders_are_the_papers() {
    let (section, printed) = run("belt-table1", &[]);
    for (set, order) in
        [("vowel", "1→8→10→2→3→9→7→5→4→6→11"), ("zoo", "6→4→1→2→3→5→7"), ("wine", "3→1→2")]
    {
        assert_eq!(claim(&section, &format!("{set}: order"))["ours"], order);
        assert_eq!(printed.matches(&format!(" {order} ")).count(), 2);
    }
}

#[test]
fn table_2_is_within_a_point_of_libsvm_under_the_same_trees() {
    let (section, _) = run("belt-table2", &[]);
    for (run, expected) in [
        ("vowel, RBF", [98.4, 98.4]),
        ("vowel, polynomial", [93.0, 97.0]),
        ("zoo, RBF", [96.8, 97.2]),
        ("zoo, polynomial", [96.3, 95.4]),
        ("wine, RBF", [97.3, 97.8]),
        ("wine, polynomial", [97.4, 98.0]),
    ] {
        for (order, expected) in ["label", "centre"].into_iter().zip(expected) {
            let ours =
                claim(&section, &format!("{run}, {order} order"))["ours"]["mean"].as_f64().unwrap();
            // The references are known to one decimal, and come from other folds.
            let tenths = |percent: f64| (10.0 * percent).round() as i32;
            assert!((tenths(ours) - tenths(expected)).abs() <= 10, "{run}, {order}: {ours}");
        }
    }
}

#[test]
fn the_default_elm_keeps_up_with_a_numpy_ridge_elm() {
    let (section, _) = run("rope-defaults", &[]);
    let rows = section["tables"][0]["rows"].as_array().unwrap();
    let numpy = [
        ("heart", 84.1),
        ("diabetes", 77.1),
        ("iris", 96.0),
        ("wdbc", 97.4),
        ("wine", 97.9),
        ("glass", 68.7),
    ];
    let mut lead = 0.0;
    for (set, expected) in numpy {
        let row = rows.iter().find(|row| row[0] == set).unwrap();
        lead += (row[1]["mean"].as_f64().unwrap() - expected) / 6.0;
    }
    assert!(lead >= -1.0, "{lead}");
}

#[test]
fn the_seed_alone_decides_the_results() {
    let with_seed = |seed| run("belt-table3", &["--seed", seed]).0;
    assert_eq!(with_seed("1"), with_seed("1"));
    assert_ne!(with_seed("1"), with_seed("2"));
}

#[test]
fn a_timed_experiment_draws_its_figure() {
    let (section, _) = run("rope-figure4", &[]);
    assert_eq!(section["figures"][0]["series"].as_array().unwrap().len(), 2);
}

#[test]
fn a_wrong_name_or_data_folder_is_refused_with_its_cause() {
    let folder = tempfile::tempdir().unwrap();
    let check = |args: &[&str], cause: &str| {
        let output = xtask(args, &folder.path().join("out"));
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.code() == Some(2) && message.contains(cause), "{message}");
    };
    check(&["--only", "belt-table9"], "belt-table9");
    check(&["--data", "no such folder"], "is not a folder");
    for (text, cause) in [
        ("a,class\n1,x\n2,y\n", "expected 210 rows"),
        ("a,class\n1,x\nNaN,y\n", "line 3, column \"a\""),
        ("a,class\n1,x\n2,\n", "line 3, column \"class\""),
        ("a;class;\n1;x;\n  \n2;y;\n", "but found 2, 1 and 2"),
        ("", "no data"),
    ] {
        std::fs::write(folder.path().join("seeds.csv"), text).unwrap();
        check(&["--data", folder.path().to_str().unwrap()], cause);
    }
}

#[test]
#[ignore = "needs the data sets that we can't ship, in the folder that CORDSCAN_DATA names"]
fn supplied_data_sets_run_and_missing_ones_say_where_to_get_them() {
    let folder = std::env::var("CORDSCAN_DATA").expect("CORDSCAN_DATA is not set");
    let subject = "parkinsons: I-ELM's time over VSI-ELM's";
    let (with, _) = run("rope-table4", &["--data", &folder]);
    assert!(claim(&with, subject)["ours"]["mean"].is_f64());
    let (without, printed) = run("rope-table4", &[]);
    assert_eq!(claim(&without, subject)["verdict"], "not_run");
    assert!(printed.contains("archive.ics.uci.edu"));
}

#[test]
#[ignore = "needs the measured signals that we can't ship, in the folder that CORDSCAN_DATA names"]
fn the_defaults_hold_on_measured_signals() {
    let folder = std::env::var("CORDSCAN_DATA").expect("CORDSCAN_DATA is not set");
    let (section, printed) = run("measured", &["--data", &folder]);
    let row = |table: usize, row: usize| -> Vec<f64> {
        section["tables"][table]["rows"][row]
            .as_array()
            .unwrap()
            .iter()
            .filter_map(Value::as_f64)
            .collect()
    };
    assert_eq!(row(0, 0), [0.0; 3]);
    assert!(matches!(row(0, 1)[..], [20.0, 20.0, ..=60.0]), "{printed}");
    assert!(row(0, 2)[0] >= 200.0 && row(0, 2)[1] >= 0.95 * row(0, 2)[0], "{printed}");
    assert!(matches!(row(1, 0)[..], [13.0, 13.0, ..=6.0]), "{printed}");
    assert!(row(2, 0)[0] >= 99.0, "{printed}");
}
