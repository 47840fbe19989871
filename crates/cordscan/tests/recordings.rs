//! Files, streams, arrays and simulations are one kind of recording.

use std::io::Cursor;

use cordscan::nalgebra::DMatrix;
use cordscan::{
    Asset, Axis, Break, Compare, Compared, Evaluation, Info, Inspect, Inspected, Keep, Live, Model,
    Reading, Recording, Report, Rules, Samples, Simulation, Update,
};

const SIMULATION: Simulation =
    Simulation { asset: Asset::Belt, seed: 3, length_m: Some(30.0), later: false, sized: false };

fn text() -> Vec<u8> {
    let mut text = Vec::new();
    SIMULATION.write_csv(&mut text, |_, _| {}).unwrap();
    text
}

fn stream(text: Vec<u8>) -> Recording {
    Recording::from_reader("stream", Cursor::new(text), &Reading::default()).unwrap()
}

fn inspect(recording: Recording) -> Inspected {
    Inspect::default().run(recording).unwrap()
}

#[test]
fn a_file_a_stream_and_an_array_give_the_same_findings() {
    let (text, folder) = (text(), tempfile::tempdir().unwrap());
    let path = folder.path().join("run.csv");
    std::fs::write(&path, &text).unwrap();
    let file = inspect(Recording::open(&path, &Reading::default()).unwrap());
    assert!(file.findings().len() > 3 && file.origin.simulated);
    assert_eq!(inspect(stream(text.clone())).assets[0].inspection, file.assets[0].inspection);

    let cells =
        std::str::from_utf8(&text).unwrap().lines().skip(2).flat_map(|line| line.split(','));
    let numbers = Vec::from_iter(cells.map(|cell| cell.parse().unwrap()));
    let all = DMatrix::from_row_slice(numbers.len() / 13, 13, &numbers);
    let coordinates = all.column(0).as_slice().to_vec();
    let array =
        Samples { coordinates, ..Samples::from_matrix(&all.columns(1, 12), Axis::Positions) };
    assert_eq!(
        inspect(Recording::new("array", array)).assets[0].inspection.findings,
        file.assets[0].inspection.findings
    );

    let simulated = inspect(SIMULATION.labelled().unwrap().recording);
    assert_eq!(simulated.assets[0].inspection.channels, file.assets[0].inspection.channels);
    assert_eq!(simulated.splices().len(), file.splices().len());
    assert!(Report::of_inspection(&simulated).unwrap().html().contains("Simulated recording"));
}

#[test]
fn channels_have_the_names_and_units_of_the_file() {
    let recording = stream(b"Time;Left;Right\nms;[mT];\n0;0,5;1,25\n2;0,75;1\n".to_vec());
    let channels = recording.channels();
    let found = Vec::from_iter(channels.iter().map(|it| (it.name.as_str(), it.unit.as_deref())));
    assert_eq!(
        (found, recording.origin().axis),
        (vec![("Left", Some("mT")), ("Right", None)], Axis::Times)
    );
}

#[test]
fn a_stream_is_read_once_and_settings_that_contradict_are_refused() {
    let compared = Compare::default().run(stream(text()), stream(text())).unwrap();
    assert!(compared.changes().iter().all(|change| change.growth == Some(1.0)));
    let once = stream(text());
    cordscan::chain::inspect(&once, None).unwrap();
    let error = cordscan::chain::inspect(&once, None).unwrap_err();
    assert!(error.to_string().contains("it must be read twice"), "{error}");
    let both = Reading { spacing_m: Some(0.001), rate_hz: Some(300.0), ..Reading::default() };
    let backwards = Reading { rate_hz: Some(-300.0), speed_m_s: Some(-1.0), ..Reading::default() };
    for (reading, cause) in [(both, "only one of"), (backwards, "above 0")] {
        let error = Recording::from_reader("stream", Cursor::new(text()), &reading).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn a_live_recording_that_breaks_off_keeps_what_came_and_says_so() {
    let (whole, mut text) = (inspect(stream(text())), text());
    text.extend(b"30.1,oops\n");
    let live = Recording::live(Live::pipe("pipe", Cursor::new(text)), &Reading::default()).unwrap();
    let mut followed = Vec::new();
    let note = |update| {
        followed.push(update);
        Ok(())
    };
    let broken = Inspect { keep: Keep::Count, ..Inspect::default() }.follow(live, note).unwrap();
    assert!(matches!(broken.broken_off(), Some(Break::Dropped(cause)) if cause.contains("oops")));
    assert_eq!(broken.not_assessed()[0].reason.name(), "broken_off");
    assert_eq!(followed[0], Update::Finding(whole.findings().remove(0)));
    assert!(broken.findings().is_empty() && broken.count == followed.len());
    assert!(Report::of_inspection(&broken).is_err());
}

/// This one holds if it compiles.
const _: fn() = || {
    fn result<T: serde::Serialize + Send + Sync + 'static>() {}
    fn input<T: Send + Sync + 'static>() {}
    let _ = [result::<Inspected>, result::<Compared>, result::<Evaluation>, result::<Info>];
    let _ = [input::<Recording>, input::<Model>, input::<Rules>, input::<cordscan::Error>];
};

#[test]
fn a_recording_in_gzip_keeps_its_mark_as_simulated_and_its_labels() {
    let packed = flate2::read::GzEncoder::new(Cursor::new(text()), flate2::Compression::fast());
    assert!(Recording::from_reader("-", packed, &Reading::default()).unwrap().origin().simulated);
    assert_eq!(cordscan::labels_path("may.2.csv.gz".as_ref()), *"may.2.labels.csv");
}
