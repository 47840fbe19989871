//! No output destroys a user's file, and one that can't be written is noticed before the work.

mod common;

use common::Folder;

/// Commands, each with the output that it writes as `OUT`.
const WRITERS: [&str; 6] = [
    "inspect run.csv --findings OUT",
    "inspect run.csv --report OUT",
    "compare run.csv run.csv --report OUT",
    "train run.csv --out OUT",
    "denoise run.csv --out OUT",
    "simulate belt --length 6m --out OUT",
];

fn with_run() -> Folder {
    let folder = Folder::new();
    folder.run("simulate belt --out run.csv --seed 3 --length 40m");
    folder
}

fn bytes(folder: &Folder, name: &str) -> Vec<u8> {
    std::fs::read(folder.path(name)).unwrap()
}

/// The command must refuse before it reads anything, and leave the file as it is.
fn keeps(folder: &Folder, name: &str, line: &str) {
    let before = bytes(folder, name);
    let message = String::from_utf8(folder.with_status(line, 2).stderr).unwrap();
    assert!(
        message.starts_with(&format!("error: {name} exists")) && message.contains("--force"),
        "{line}: {message}"
    );
    assert!(bytes(folder, name) == before, "{line}");
}

#[test]
fn an_output_replaces_its_own_kind_and_anything_else_only_by_force() {
    let folder = with_run();
    let measured = folder.read("run.csv").split_once('\n').unwrap().1.to_owned();
    folder.write("measured.csv", measured);
    folder.write("empty.csv", "");
    for (at, writer) in WRITERS.iter().enumerate() {
        (0..2).for_each(|_| drop(folder.run(&writer.replace("OUT", &format!("out{at}.csv")))));
    }
    for (at, writer) in WRITERS.iter().enumerate() {
        let both_reports = |other: usize| [at, other].iter().all(|it| (1..=2).contains(it));
        let others = (0..WRITERS.len()).filter(|&other| other != at && !both_reports(other));
        for name in others.map(|other| format!("out{other}.csv")).chain(["measured.csv".to_owned()])
        {
            keeps(&folder, &name, &writer.replace("OUT", &name));
        }
        folder.write("mine.csv", "my notes");
        folder.run(&(writer.replace("OUT", "mine.csv") + " --force"));
        assert!(bytes(&folder, "mine.csv") == bytes(&folder, &format!("out{at}.csv")));
    }
    folder.run("inspect run.csv --findings empty.csv");
    folder.refuse("inspect run.csv --findings run.csv --force", "is an input");
}

#[test]
fn labels_and_corrected_findings_are_a_users_work() {
    let folder = with_run();
    keeps(&folder, "run.labels.csv", "inspect run.csv --findings run.labels.csv");
    folder.run("inspect run.csv --findings found.csv");
    let found = folder.read("found.csv");
    let without_second = found.replace(&format!("{}\n", found.lines().nth(2).unwrap()), "");
    for edited in [
        found.replacen(",,,,,,,,,1,\n", ",splice,,,,,,,,1,\n", 1),
        found.replacen(",,,,,,1,\n", ",3,,,,,1,\n", 1),
        without_second,
        found.clone() + ",10,20,,,,,,,,,,,,,,,\n",
    ] {
        folder.write("found.csv", edited);
        keeps(&folder, "found.csv", "inspect run.csv --findings found.csv");
    }
    folder.write("other.labels.csv", found);
    keeps(&folder, "other.labels.csv", "inspect run.csv --findings other.labels.csv");

    folder.write("other.labels.csv", folder.read("run.labels.csv"));
    keeps(&folder, "other.labels.csv", "simulate belt --out other.csv");
    folder.write("run.labels.csv", folder.read("run.labels.csv").replace("splice", "joint"));
    let recording = folder.read("run.csv");
    keeps(&folder, "run.labels.csv", "simulate rope --out run.csv");
    assert!(folder.read("run.csv") == recording && !folder.path("other.csv").exists());

    folder.write("simulated-belt-report.html", "my notes");
    folder.refuse("demo --out .", "--force");
    assert!(!folder.path("simulated-belt-1.csv").exists());
}

#[cfg(unix)]
#[test]
fn a_denoised_measurement_is_plain_csv_and_is_known_until_it_changes() {
    let folder = with_run();
    folder.write("measured.csv", folder.read("run.csv").split_once('\n').unwrap().1);
    (0..2).for_each(|_| drop(folder.run("denoise measured.csv --out clean.csv")));
    assert!(folder.read("clean.csv").starts_with("position_m,"));
    folder.write("clean.csv", folder.read("measured.csv"));
    keeps(&folder, "clean.csv", "denoise run.csv --out clean.csv");
}

#[test]
fn a_denoised_simulation_is_still_marked() {
    let folder = with_run();
    folder.run("denoise run.csv --out clean.csv");
    folder.run("inspect clean.csv --report clean.html");
    assert!(folder.read("clean.html").contains("Simulated recording"));
}

#[test]
fn an_output_that_cannot_be_written_is_refused_before_the_work() {
    let folder = with_run();
    std::fs::create_dir(folder.path("folder")).unwrap();
    let mut outputs = vec![
        "nowhere/a.csv".to_owned(),
        "folder".into(),
        "new/".into(),
        "run.csv/a".into(),
        "a".repeat(300),
    ];
    outputs.extend(cfg!(target_os = "linux").then(|| "/proc/a.csv".to_owned()));
    for (writer, output) in
        WRITERS.iter().flat_map(|writer| outputs.iter().map(move |it| (writer, it)))
    {
        let message =
            String::from_utf8(folder.with_status(&writer.replace("OUT", output), 2).stderr)
                .unwrap();
        assert!(message.starts_with("error: ") && message.contains(output), "{writer}: {message}");
    }
    folder.refuse("inspect run.csv --findings same --report ./same", "two outputs");
}

#[cfg(target_os = "linux")]
#[test]
fn findings_that_cannot_be_printed_are_an_error_and_the_files_are_still_written() {
    let folder = with_run();
    for flags in ["", "--findings found.csv"] {
        let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
        let output = folder
            .command(&format!("inspect run.csv --follow {flags}"))
            .stdout(full)
            .output()
            .unwrap();
        assert_eq!(output.status.code(), Some(2));
        assert!(String::from_utf8_lossy(&output.stderr).contains("No space left"));
    }
    assert!(folder.read("found.csv").lines().count() > 5);
}
