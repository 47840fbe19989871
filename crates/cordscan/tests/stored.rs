//! What users stored with a release opens, and gives what it gave then.

use std::path::{Path, PathBuf};

use cordscan::chain::{Denoiser, Params};
use cordscan::io::{Options, SampleType};
use cordscan::{
    Asset, Inspect, Model, ModelKind, Reading, Recording, RopeSetup, Rules, Simulation,
};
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
    let model = Model::open(fixture(&format!("models-1/{model}.model"))).unwrap();
    serde_json::to_value(Inspect::with(Some(&model), rules).run(recording.unwrap()).unwrap())
        .unwrap()
}

fn spaced() -> Reading {
    Reading { spacing_m: Some(0.003), ..Reading::default() }
}

#[test]
fn version_1_models_for_recordings_give_their_findings() {
    let rope = Some(RopeSetup { diameter_m: 0.03, lift_off_m: 0.01 });
    let in_metres =
        ["discriminants", "svm", "elm", "one-class", "dismissing"].map(|name| (name, spaced()));
    let others = [
        ("rope", Reading { rope, ..spaced() }),
        ("seconds", Reading { rate_hz: Some(300.0), ..Reading::default() }),
        ("samples", Reading::default()),
    ];
    for (name, reading) in in_metres.into_iter().chain(others) {
        let (result, then) = (inspect(name, reading, None), json(&format!("models-1/{name}.json")));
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
fn version_1_models_are_written_again_byte_for_byte() {
    let files = fixture("models-1").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let models = Vec::from_iter(files.filter(|path| path.extension().unwrap() == "model"));
    assert_eq!(models.len(), 15);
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
    assert_eq!(
        inspect("discriminants", spaced(), Some(&rules))["rules"],
        json("rules-1/every-key.json")
    );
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
