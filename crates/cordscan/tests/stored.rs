//! What users stored with a release opens, and gives what it gave then.

use std::path::{Path, PathBuf};

use cordscan::chain::{Denoiser, Params};
use cordscan::io::{Decimal, Options, SampleType, SizedLabel, Span, read_sized_labels};
use cordscan::{Asset, Inspect, Model, ModelKind, Profile, Reading, Recording, Rules, Simulation};
use cordscan::{FindingRecord, FindingsFile, Judge, labels_path};
use serde_json::Value;

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

fn json(name: &str) -> Value {
    serde_json::from_slice(&std::fs::read(fixture(name)).unwrap()).unwrap()
}

fn inspect(model: &str, reading: Reading, rules: Option<&Rules>) -> Value {
    let format = Options { raw: Some((SampleType::I16, 6)), ..Options::default() };
    let recording = Recording::open(fixture("simulated-belt.raw"), &Reading { format, ..reading });
    let model = Model::open(fixture(&format!("{model}.model"))).unwrap();
    serde_json::to_value(Inspect::with(Some(&model), rules).run(recording.unwrap()).unwrap())
        .unwrap()
}

/// What a result holds of the fields that an earlier one had. Later releases add more.
fn as_then(now: &Value, then: &Value) -> Value {
    match (now, then) {
        (Value::Object(_), Value::Object(fields)) => {
            fields.iter().map(|(key, then)| (key.clone(), as_then(&now[key], then))).collect()
        }
        (Value::Array(all), Value::Array(items)) if all.len() == items.len() => {
            all.iter().zip(items).map(|(now, then)| as_then(now, then)).collect()
        }
        _ => now.clone(),
    }
}

fn spaced() -> Reading {
    Reading { spacing_m: Some(0.003), ..Reading::default() }
}

#[test]
fn version_1_models_for_recordings_give_their_findings() {
    let in_metres =
        ["discriminants", "svm", "elm", "one-class", "dismissing"].map(|name| (name, spaced()));
    let others = [
        ("rope", Reading { diameter_m: Some(0.03), lift_off_m: Some(0.01), ..spaced() }),
        ("seconds", Reading { rate_hz: Some(300.0), ..Reading::default() }),
        ("samples", Reading::default()),
    ];
    for (name, reading) in in_metres.into_iter().chain(others) {
        let (result, then) = (
            inspect(&format!("models-1/{name}"), reading, None),
            json(&format!("models-1/{name}.json")),
        );
        for field in ["findings", "dismissed", "splices", "not_assessed"] {
            assert_eq!(as_then(&result[field], &then[field]), then[field], "{name}: {field}");
        }
    }
}

#[test]
fn version_1_models_for_tables_give_their_classes() {
    for name in ["svm", "elm", "one-vs-rest", "skewed", "balanced-tree"] {
        let (model, mut csv) =
            (Model::open(fixture(&format!("models-1/table-{name}.model"))).unwrap(), Vec::new());
        model
            .predict(fixture("unseen.csv"), &Options::default())
            .unwrap()
            .write_csv(&mut csv)
            .unwrap();
        assert_eq!(
            csv,
            std::fs::read(fixture(&format!("models-1/table-{name}.csv"))).unwrap(),
            "{name}"
        );
    }
}

#[test]
fn version_3_models_give_their_answers_and_probabilities() {
    let tables = ["svm", "wavelet", "svr", "elm-regression"].map(|name| (name, "unseen.csv"));
    for (name, table) in tables.into_iter().chain([("sparse", "words.txt")]) {
        let (model, mut csv) =
            (Model::open(fixture(&format!("models-3/{name}.model"))).unwrap(), Vec::new());
        model.predict(fixture(table), &Options::default()).unwrap().write_csv(&mut csv).unwrap();
        let texts = [
            String::from_utf8(csv).unwrap(),
            std::fs::read_to_string(fixture(&format!("models-3/{name}.csv"))).unwrap(),
        ];
        let [now, then] = texts.each_ref().map(|text| Vec::from_iter(text.split([',', '\n'])));
        assert_eq!(now.len(), then.len(), "{name}");
        // Another CPU may round otherwise.
        let is_near = |a: &str, b: &str| {
            a.parse::<f64>().is_ok_and(|a| (a - b.parse::<f64>().unwrap()).abs() < 1e-3)
        };
        assert!(now.iter().zip(&then).all(|(a, b)| a == b || is_near(a, b)), "{name}");
    }
    let (now, then) = (inspect("models-3/belt", spaced(), None), json("models-3/belt.json"));
    assert!(then["findings"][0]["probability"].is_number());
    assert_eq!(as_then(&now["findings"], &then["findings"]), then["findings"]);
}

#[test]
fn models_are_written_again_byte_for_byte() {
    let files = ["models-1", "models-2", "models-3"]
        .into_iter()
        .flat_map(|folder| fixture(folder).read_dir().unwrap());
    let files = files.map(|entry| entry.unwrap().path());
    let models = Vec::from_iter(files.filter(|path| path.extension().unwrap() == "model"));
    assert_eq!(models.len(), 23);
    for path in models {
        assert!(
            Model::open(&path).unwrap().to_bytes().unwrap() == std::fs::read(&path).unwrap(),
            "{path:?}"
        );
    }
}

#[test]
fn version_1_rules_give_their_verdicts() {
    let rules = Rules::open(fixture("rules-1/every-key.toml")).unwrap();
    let now = inspect("models-1/discriminants", spaced(), Some(&rules));
    let then = json("rules-1/every-key.json");
    assert_eq!(now["rules"].as_array().unwrap().len(), 5);
    for (now, then) in now["rules"].as_array().unwrap().iter().zip(then.as_array().unwrap()) {
        let fields = then.as_object().unwrap().iter();
        for (field, value) in fields.filter(|(field, _)| *field != "needs_review") {
            // A version 1 model has no reference, which a pass needs.
            if value == "below_limit" {
                assert_eq!(now[field], "needs_review");
                assert!(
                    now["needs_review"][0]["advice"].as_str().unwrap().contains("train it again")
                );
            } else {
                assert_eq!(now[field], *value, "{field}");
            }
        }
    }
}

#[test]
fn a_version_2_model_gives_its_findings_and_verdicts() {
    let rules = Rules::open(fixture("rules-1/every-key.toml")).unwrap();
    let (mut now, then) =
        (inspect("models-2/belt", spaced(), Some(&rules)), json("models-2/belt.json"));
    // The most that a window may hold is worked out by each release in its own way.
    let most = &mut now["rules"][0]["at_most"];
    assert_eq!(*most, 6.0);
    *most = then["rules"][0]["at_most"].clone();
    for field in ["findings", "not_assessed", "coverage", "has_reference", "rules"] {
        assert_eq!(as_then(&now[field], &then[field]), then[field], "{field}");
    }
}

#[test]
fn version_1_profiles_give_their_settings() {
    let Profile { reading, threshold, assets, .. } =
        Profile::open(fixture("profiles-1/rope.toml")).unwrap();
    assert_eq!(
        (reading.position.as_deref(), reading.position_unit_m),
        (Some("encoder"), Some(0.0005))
    );
    assert_eq!((reading.diameter_m, reading.lift_off_m), (Some(0.024), Some(0.006)));
    assert_eq!([reading.channels, reading.area_channels], [vec!["lf1", "lf2"], vec!["area"]]);
    assert_eq!(
        (reading.format.separator, reading.format.decimal),
        (Some(b';'), Some(Decimal::Comma))
    );
    assert_eq!(
        (threshold, assets[0].lay_length_m, assets[0].wires),
        (Some(7.0), Some(0.16), Some(114))
    );

    let Profile { reading, assets, .. } = Profile::open(fixture("profiles-1/belt.toml")).unwrap();
    assert_eq!((assets[0].loop_length_m, assets[0].cords), (Some(30.0), Some(78)));
    assert_eq!((assets[0].cord_pitch_m, assets[0].sensor_pitch_m), (Some(0.015), Some(0.2)));
    let recording = Recording::open(fixture("simulated-belt.raw"), &reading).unwrap();
    let model = Model::open(fixture("models-2/belt.model")).unwrap();
    let result = serde_json::to_value(Inspect::with(Some(&model), None).run(recording).unwrap());
    let then = &json("models-2/belt.json")["findings"];
    assert_eq!(as_then(&result.unwrap()["findings"], then), *then);
}

#[test]
fn version_1_calibrations_measure_their_assets() {
    let folder = tempfile::tempdir().unwrap();
    for (asset, name, length_m) in [(Asset::Rope, "rope", 15.0), (Asset::Belt, "belt", 40.0)] {
        let (profile, path) = (
            Profile::open(fixture(&format!("calibrations-1/{name}.toml"))).unwrap(),
            folder.path().join(format!("{name}.csv")),
        );
        Simulation { length_m: Some(length_m), sized: true, ..Simulation::new(asset) }
            .save(&path, |_, _| {})
            .unwrap();
        let inspect = Inspect {
            judge: Judge { profile: Some(&profile), ..Judge::default() },
            ..Inspect::default()
        };
        let findings =
            inspect.run(Recording::open(&path, &profile.reading).unwrap()).unwrap().findings();
        let labels = read_sized_labels(&labels_path(&path), &Options::default()).unwrap();
        let labels = Vec::from_iter(labels.iter().filter(|it| it.label.class != "fatigue"));
        let holds =
            |label: &SizedLabel, it: &FindingRecord| match (&label.label.span, label.area_loss) {
                (Span::Rows(rows), _) => {
                    rows.contains(&it.extent.start_sample.midpoint(it.extent.end_sample))
                        && (it.broken_low..=it.broken_high).contains(&label.broken)
                }
                (_, loss) => it.area_loss.zip(loss).is_some_and(|(a, b)| (a - b).abs() < 0.5),
            };
        let right = labels.iter().filter(|label| findings.iter().any(|it| holds(label, it)));
        assert!(labels.len() >= 8 && right.count() + 1 >= labels.len(), "{name}");
    }
}

#[test]
fn findings_files_of_each_version_are_labels_and_earlier_outputs() {
    for name in ["findings-1.csv", "findings-2.csv", "findings-3.csv"] {
        let rows = std::fs::read_to_string(fixture(name)).unwrap().lines().count() - 1;
        assert_eq!(read_sized_labels(&fixture(name), &Options::default()).unwrap().len(), rows);
        let folder = tempfile::tempdir().unwrap();
        std::fs::copy(fixture(name), folder.path().join(name)).unwrap();
        FindingsFile::default().save(folder.path().join(name)).unwrap();
    }
}

#[test]
fn a_model_with_any_settings_comes_back_as_it_was() {
    let run =
        Simulation { length_m: Some(40.0), ..Simulation::new(Asset::Belt) }.labelled().unwrap();
    let thresholded = Params { denoiser: Some(Denoiser::default()), ..Params::default() };
    for params in [Params::belt_paper(), Params::rope_paper(), thresholded] {
        let trained = params.fit(&[(&run.recording, &run.labels)]).unwrap();
        let channels = run.recording.channels().into_iter().map(|channel| channel.name).collect();
        let kind = ModelKind::Recordings { channels, model: Box::new(trained.model) };
        let model = Model::new(Vec::new(), &trained.events, kind);
        assert_eq!(Model::from_bytes(&model.to_bytes().unwrap()).unwrap(), model);
    }
}

#[test]
#[cfg(feature = "register")]
fn registers_give_the_history_that_they_gave() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["belt", "rope"] {
        let (own, copy) =
            (|kind: &str| format!("registers-1/{name}.{kind}"), folder.path().join(name));
        std::fs::copy(fixture(&own("sqlite")), &copy).unwrap();
        let rules = Rules::open(fixture(&own("toml"))).unwrap();
        let history =
            cordscan::History::of(&cordscan::Register::new(copy).unwrap(), Some(&rules)).unwrap();
        let then = json(&own("json"));
        assert_eq!(as_then(&serde_json::to_value(history).unwrap(), &then), then, "{name}");
    }
}

#[test]
#[cfg(feature = "register")]
fn a_run_is_judged_from_its_register_as_it_was_from_its_recording() {
    let folder = tempfile::tempdir().unwrap();
    let profile = Profile::open(fixture("calibrations-1/rope.toml")).unwrap();
    let (rules, path) =
        (Rules::open(fixture("registers-1/rope.toml")).unwrap(), folder.path().join("rope.csv"));
    Simulation { sized: true, seed: 8, ..Simulation::new(Asset::Rope) }
        .save(&path, |_, _| {})
        .unwrap();
    let judge = Judge { profile: Some(&profile), rules: Some(&rules), ..Judge::default() };
    let mut inspected = Inspect { judge, ..Inspect::default() }
        .run(Recording::open(path, &profile.reading).unwrap())
        .unwrap();
    let (verdicts, register) =
        (inspected.verdicts.clone(), cordscan::Register::new(folder.path().join("r")).unwrap());
    register.add(&mut inspected, "2026-01-05", None).unwrap();
    assert!(verdicts.iter().all(|verdict| verdict.value > 0.0));
    assert_eq!(cordscan::History::of(&register, Some(&rules)).unwrap().runs[0].rules, verdicts);
}

#[test]
fn a_saved_review_tells_decisions_from_guesses() {
    let (path, options) = (fixture("labels-2.csv"), Options::default());
    let review = cordscan::io::read_review(&path, &options).unwrap();
    let decided =
        Vec::from_iter(review.rows.iter().filter_map(|row| Some((row.act?, row.label.broken))));
    assert_eq!(
        decided,
        [("added", None), ("rejected", None), ("corrected", Some(3)), ("confirmed", None)]
    );
    assert_eq!((review.rows.len(), review.fields[0].as_str()), (11, "Simulated belt"));
    let taught = cordscan::io::read_labels(&path, &options).unwrap();
    assert_eq!(taught.iter().filter(|label| !label.class.is_empty()).count(), 4);
}
