//! From a profile and a test rope to measured findings, through the command.

mod common;

use common::Folder;

const PROFILE: &str = include_str!("../assets/rope-profile.toml");
const CALIBRATE: &str = "calibrate test.csv --profile head.toml --out calibrated.toml";

fn with_test_rope() -> Folder {
    let folder = Folder::new();
    folder.run("simulate rope --sized --length 12m --seed 4 --out test.csv");
    folder.write("head.toml", PROFILE);
    folder.write("limits.toml", include_str!("../assets/us-30-cfr-75.1434.toml"));
    folder
}

#[test]
fn a_calibrated_profile_measures_and_judges() {
    let folder = with_test_rope();
    assert!(
        folder
            .run(&format!("{CALIBRATE} --date 2026-03-01"))
            .contains("made on 2026-03-01 from test.csv (simulated)")
    );
    let written = folder.read("calibrated.toml");
    assert!(written.contains(PROFILE) && written.contains("residual_percent"));

    let line = "inspect test.csv --profile calibrated.toml --rules limits.toml --report run.html --findings found.csv --json";
    let result: serde_json::Value =
        serde_json::from_slice(&folder.command(line).output().unwrap().stdout).unwrap();
    let findings = result["findings"].as_array().unwrap();
    let losses =
        Vec::from_iter(findings.iter().filter_map(|it| it["area_loss"].as_f64().map(f64::round)));
    assert_eq!(losses, [3.0, 7.0]);
    assert!(
        findings.iter().all(|it| it["asset"] == "Simulated rope"
            && it["broken"].is_null() != it["area_loss"].is_null())
    );
    assert_eq!(result["rules"][1]["value"].as_f64().map(f64::round), Some(7.0));
    assert!(folder.read("run.html").contains("made on 2026-03-01 from test.csv (simulated)"));
    assert!(
        folder.read("found.csv").lines().next().unwrap().ends_with(
            ",asset,broken,broken_low,broken_high,area_loss,across_m,passes,probability"
        )
    );
    assert!(
        folder
            .run("features test.csv --profile calibrated.toml")
            .lines()
            .next()
            .unwrap()
            .ends_with("fit_misfit")
    );

    // Calibrating again replaces the old calibration, and an earlier output unless it has been edited.
    folder.run("calibrate test.csv --profile calibrated.toml --out again.toml --date 2026-03-01");
    assert_eq!(folder.read("again.toml"), written);
    folder.run(CALIBRATE);
    folder.write("calibrated.toml", written + "# mine\n");
    folder.refuse(CALIBRATE, "--force");
}

#[test]
fn a_person_overrules_a_count_or_a_loss_of_area() {
    let folder = with_test_rope();
    folder.run(CALIBRATE);
    let inspect = |more: &str| {
        let line =
            format!("inspect test.csv --profile calibrated.toml --rules limits.toml --json {more}");
        serde_json::from_slice::<serde_json::Value>(&folder.command(&line).output().unwrap().stdout)
            .unwrap()
    };
    let findings = inspect("")["findings"].as_array().unwrap().clone();
    let (first, deepest) = (&findings[0], &findings[findings.len() - 1]);
    // Each rule's worst window, in percent. Twenty wires are 17.5% of the rope's.
    for (finding, said, rule, value) in [
        (first, ",20,", 0, 18.0),
        (deepest, ",,12", 1, 12.0),
        (deepest, ",,4", 1, 4.0),
        (deepest, "not_a_defect,,", 1, 3.0),
    ] {
        let (start, end) = (&finding["start_sample"], &finding["end_sample"]);
        folder.write(
            "r.csv",
            format!("start_sample,end_sample,class,broken,area_loss\n{start},{end},{said}\n"),
        );
        assert_eq!(
            inspect("--review r.csv")["rules"][rule]["value"].as_f64().map(f64::round),
            Some(value),
            "{said}"
        );
    }
}

#[test]
fn without_a_calibration_area_and_wires_need_review() {
    let folder = with_test_rope();
    let output =
        folder.with_status("inspect test.csv --profile head.toml --rules limits.toml --json", 3);
    let result: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    let reasons = [0, 1].map(|rule| result["rules"][rule]["needs_review"][0]["reason"].clone());
    assert_eq!(reasons, ["no_reference", "area_not_calibrated"]);
}

#[test]
fn a_bad_profile_or_label_is_named() {
    let folder = with_test_rope();
    for (old, new, cause) in [
        ("lma = \"area\"", "lma = \"flux\"", "flux"),
        ("\"30mm\"", "\"30kg\"", "diameter \"30kg\""),
        ("\"30mm\"", "\"30m\"", "diameter"),
        ("\"10mm\"", "\"10m\"", "lift_off"),
        ("diameter = \"30mm\"", "", "`diameter`"),
        ("lift_off = \"10mm\"", "", "lift_off"),
        ("lma = \"area\"", "", "axes names 3 rings"),
        ("\"axial\", \"radial\"", "\"radial\", \"axial\"", "check lift_off, axes"),
    ] {
        folder.write("head.toml", PROFILE.replace(old, new));
        folder.refuse(CALIBRATE, cause);
    }
    folder.write("head.toml", PROFILE);
    let labels = folder.read("test.labels.csv");
    let line = format!("line {}", labels.lines().count() + 1);
    for (row, cause) in [
        (",,50,50.1,x,2,", "matches nothing"),
        (",,0.1,0.2,x,1.5,", "1.5 is not"),
        (",,0.1,0.2,x,,0.04", "write 4% as 4"),
    ] {
        folder.write("test.labels.csv", format!("{labels}{row}\n"));
        [&line, cause].into_iter().for_each(|cause| folder.refuse(CALIBRATE, cause));
    }
    folder.write("test.labels.csv", labels);
    folder.run(CALIBRATE);
    let written = folder.read("calibrated.toml");
    for (old, new, cause) in [
        ("gains = [", "gains = [1.0, ", "gains"),
        ("charge_mm2 = ", "charge_mm2 = -", "charge"),
        ("calibration]\nversion = 1", "calibration]\nversion = 2", "later version"),
        ("wires = 114\nlma", "wires = 216\nlma", "number of wires"),
    ] {
        folder.write("edited.toml", written.replace(old, new));
        folder.refuse("inspect test.csv --profile edited.toml", cause);
    }
}

#[test]
fn ropes_side_by_side_have_their_own_findings_and_verdicts() {
    let folder = with_test_rope();
    folder.run("simulate rope --sized --length 12m --seed 9 --out other.csv");
    // The radial rings of two ropes, in one file.
    let radial = |name: &str| {
        Vec::from_iter(folder.read(name).lines().skip(2).map(|line| {
            let cells = Vec::from_iter(line.split(','));
            (cells[0].to_owned(), cells[9..17].join(","))
        }))
    };
    let names = |rope: &str| Vec::from_iter((1..=8).map(|at| format!("{rope}{at}")));
    let rows = radial("test.csv")
        .into_iter()
        .zip(radial("other.csv"))
        .map(|(a, b)| format!("{},{},{}\n", a.0, a.1, b.1));
    folder.write(
        "hoist.csv",
        format!(
            "position_m,{},{}\n{}",
            names("a").join(","),
            names("b").join(","),
            String::from_iter(rows)
        ),
    );
    let asset = |rope| {
        format!(
            "[[asset]]\nname = '{rope}'\nkind = 'rope'\ndiameter = '30mm'\nlf = {:?}\n",
            names(rope)
        )
    };
    folder.write("hoist.toml", format!("lift_off = '10mm'\n{}{}", asset("a"), asset("b")));
    let known = |name: &str, rope: &str| {
        String::from_iter(
            folder
                .read(name)
                .lines()
                .filter(|it| it.contains("wire"))
                .map(|it| format!("{it},{rope}\n")),
        )
    };
    let labels = [known("test.labels.csv", "a"), known("other.labels.csv", "b")];
    folder.write(
        "hoist.labels.csv",
        format!(
            "start_sample,end_sample,start_m,end_m,class,broken,area_loss,asset\n{}",
            labels[0]
        ),
    );
    assert!(
        folder
            .run("calibrate hoist.csv --profile hoist.toml --out both.toml")
            .contains("b: no label names it")
    );

    folder.write("wires.toml", "[[rule]]\nname = 'w'\ncitation = ''\nwindow = '12m'\nquantity = 'broken_wires'\ncomparison = '>'\nlimit = 5");
    let output = folder.with_status(
        "inspect hoist.csv --profile both.toml --rules wires.toml --report hoist.html --json",
        1,
    );
    let result: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    for (at, (rope, status)) in
        [("a", "limit_reached"), ("b", "needs_review")].into_iter().enumerate()
    {
        assert_eq!([&result["rules"][at]["asset"], &result["rules"][at]["status"]], [rope, status]);
        let own = Vec::from_iter(
            result["findings"].as_array().unwrap().iter().filter(|it| it["asset"] == rope),
        );
        assert!(own.iter().all(|it| it["channels"][0].as_str().unwrap().starts_with(rope)));
        assert!(
            own.len() <= labels[at].lines().count()
                && 4 * own.len() >= 3 * labels[at].lines().count()
        );
    }
    let reviewed = "inspect hoist.csv --profile both.toml --review r.csv";
    for (asset, cause) in [("", "which rope"), ("c", "no asset \"c\"")] {
        folder.write("r.csv", format!("start_m,end_m,class,asset\n0,12,not_a_defect,{asset}\n"));
        folder.refuse(reviewed, cause);
    }
    folder.write("r.csv", "start_m,end_m,class,asset\n0,12,not_a_defect,B\n");
    assert!(
        folder.json(reviewed)["rejected"].as_array().unwrap().iter().all(|it| it["asset"] == "b")
    );
    let register = "inspect hoist.csv --profile both.toml --register a.sqlite --date 2026-01-05";
    folder.refuse(register, "--asset");
    folder.run(&format!("{register} --asset a"));
    folder.refuse(&format!("{register} --asset b"), "register of \"a\"");
    folder.refuse("denoise hoist.csv --profile both.toml --out clean.csv", "--asset");
    folder.run("denoise hoist.csv --profile both.toml --asset b --out clean.csv");
}
