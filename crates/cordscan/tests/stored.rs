//! What users stored with a release opens, and gives what it gave then.

use std::path::{Path, PathBuf};

use cordscan::chain::{Denoiser, Params};
use cordscan::io::{Decimal, Options, SampleType};
use cordscan::{Asset, Inspect, Model, ModelKind, Profile, Reading, Recording, Rules, Simulation};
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
            assert_eq!(result[field], then[field], "{name}: {field}");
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
fn models_are_written_again_byte_for_byte() {
    let files =
        ["models-1", "models-2"].into_iter().flat_map(|folder| fixture(folder).read_dir().unwrap());
    let files = files.map(|entry| entry.unwrap().path());
    let models = Vec::from_iter(files.filter(|path| path.extension().unwrap() == "model"));
    assert_eq!(models.len(), 17);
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
    let (now, then) =
        (inspect("models-2/belt", spaced(), Some(&rules)), json("models-2/belt.json"));
    for field in ["findings", "not_assessed", "coverage", "has_reference", "rules"] {
        assert_eq!(now[field], then[field], "{field}");
    }
}

#[test]
fn version_1_profiles_give_their_settings() {
    let Profile { reading, threshold, asset, .. } =
        Profile::open(fixture("profiles-1/rope.toml")).unwrap();
    assert_eq!(
        (reading.position.as_deref(), reading.position_unit_m),
        (Some("encoder"), Some(0.0005))
    );
    assert_eq!((reading.diameter_m, reading.lift_off_m), (Some(0.024), Some(0.006)));
    assert_eq!([reading.channels, reading.other_channels], [vec!["lf1", "lf2"], vec!["area"]]);
    assert_eq!(
        (reading.format.separator, reading.format.decimal),
        (Some(b';'), Some(Decimal::Comma))
    );
    assert_eq!((threshold, asset.lay_length_m, asset.wires), (Some(7.0), Some(0.16), Some(114)));

    let Profile { reading, asset, .. } = Profile::open(fixture("profiles-1/belt.toml")).unwrap();
    assert_eq!((asset.loop_length_m, asset.cords), (Some(30.0), Some(78)));
    assert_eq!((asset.cord_pitch_m, asset.sensor_pitch_m), (Some(0.015), Some(0.2)));
    let recording = Recording::open(fixture("simulated-belt.raw"), &reading).unwrap();
    let model = Model::open(fixture("models-2/belt.model")).unwrap();
    let result = serde_json::to_value(Inspect::with(Some(&model), None).run(recording).unwrap());
    assert_eq!(result.unwrap()["findings"], json("models-2/belt.json")["findings"]);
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
