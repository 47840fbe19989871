//! What the command makes of rows and columns that aren't plain.

mod common;

use common::Folder;
use serde_json::Value;

/// A simulated rope's sensors, without its positions: the header, then the rows.
fn sensors(folder: &Folder) -> Vec<String> {
    let text = folder.run("simulate rope --out - --seed 3 --length 4m");
    text.lines().skip(1).map(|line| line.split_once(',').unwrap().1.to_owned()).collect()
}

/// With a column before the others.
fn write(folder: &Folder, name: &str, cell: impl Fn(usize) -> String) -> usize {
    let lines = sensors(folder);
    let cells = [name.to_owned()].into_iter().chain((0..).map(cell));
    folder.write(
        "run.csv",
        String::from_iter(cells.zip(&lines).map(|(cell, line)| format!("{cell},{line}\n"))),
    );
    lines.len() - 1
}

fn not_assessed(result: &Value) -> Vec<(&str, [u64; 2])> {
    let stretches = result["not_assessed"].as_array().unwrap().iter();
    let rows = |it: &Value| ["start_sample", "end_sample"].map(|end| it[end].as_u64().unwrap());
    stretches.map(|it| (it["reason"].as_str().unwrap(), rows(it))).collect()
}

#[test]
fn rows_after_the_last_position_are_not_assessed() {
    let folder = Folder::new();
    let rows =
        write(
            &folder,
            "position_mm",
            |row| if row < 5000 { row.to_string() } else { String::new() },
        );
    assert_eq!(not_assessed(&folder.json("inspect run.csv")), [("unplaced", [5000, rows as u64])]);
}

#[test]
fn a_gap_in_time_is_not_assessed_though_the_spacing_is_given() {
    let folder = Folder::new();
    write(&folder, "time_ms", |row| (row + row / 5000 * 700).to_string());
    let result = folder.json("inspect run.csv --spacing 1mm");
    assert!(
        matches!(not_assessed(&result)[..], [("missing", [4990..=5000, 5001..=5010])]),
        "{result}"
    );
    assert_eq!(not_assessed(&folder.json("inspect run.csv --spacing 1mm --time none")), []);
}

#[test]
fn a_footer_is_named_in_the_terminal_and_in_the_report() {
    let folder = Folder::new();
    let lines = sensors(&folder);
    folder.write("run.csv", lines.join("\n") + "\nStopped\n");
    let note = format!("footer from line {}", lines.len() + 1);
    let said = String::from_utf8(folder.with_status("inspect run.csv --report run.html", 0).stderr)
        .unwrap();
    assert!(
        [said, folder.read("run.html"), folder.run("info run.csv")]
            .iter()
            .all(|it| it.contains(&note))
    );
}

#[test]
fn a_starting_profile_settles_what_the_flags_did() {
    let folder = Folder::new();
    write(&folder, "\"hloubka \"\"A\"\"\"", |row| row.to_string());
    folder.write("run.raw", [0x80, 1, 0xFF, 2].repeat(3));
    for (file, flags) in [
        ("run.csv", "--position 1 --position-unit 0.5mm --lift-off 9mm"),
        ("run.raw", "--raw u16be --raw-channels 2 --rate 2kHz"),
    ] {
        let by_flags = folder.json(&format!("info {file} {flags} --profile-out {file}.toml"));
        assert_eq!(folder.json(&format!("info {file} --profile {file}.toml")), by_flags);
        folder.refuse(&format!("info {file} {flags} --profile-out {file}.toml"), "--force");
    }
    assert_eq!(folder.json("info run.raw --profile run.raw.toml")["channels"][1]["max"], 65_282.0);

    // As its user goes on.
    let with_a_rope = folder.read("run.csv.toml").replace("# [[asset]]\n# kind", "[[asset]]\nkind");
    folder.write("rope.toml", with_a_rope);
    assert!(folder.json("inspect run.csv --profile rope.toml")["findings"][0]["start_m"].is_f64());
}
