//! What a simulated rope's run says of where it could see, and that the sampling changes nothing.

mod common;

use std::sync::LazyLock;

use cordscan_inspect::{
    Axis, Cause, Inspection, Inspector, Layout, Model, Params, Reason, Samples, inspect,
};
use cordscan_sim::{Asset, Damage, Fault, Recording, Rope, Run};

static MODEL: LazyLock<Model> = LazyLock::new(|| {
    let (mut samples, labels) = common::rope(1, 50.0);
    samples.layout.lift_off_m = Some(0.01);
    Params::default().fit(&[(&samples, &labels)]).unwrap().model
});

fn rope() -> Asset {
    Rope { length_m: 12.0, ..Rope::default() }.build(2).unwrap()
}

fn recording(asset: Asset) -> Recording {
    Recording::new(asset, Run::rope(), 3).unwrap()
}

fn judged(mut recording: Recording) -> Inspection {
    inspect(&common::samples(&mut recording), Some(&MODEL)).unwrap()
}

/// The share of the points, a decimetre apart, at which a channel wasn't assessed for a reason.
fn share(run: &Inspection, metres: std::ops::Range<u32>, channel: usize, reason: Reason) -> f64 {
    let failed = |at: &u32| {
        let mut stretches = run.not_assessed.iter().filter(|it| it.reason == reason);
        stretches.any(|it| {
            it.place.along.contains(&(0.1 * f64::from(*at))) && it.channels.contains(&channel)
        })
    };
    (10 * metres.start..10 * metres.end).filter(failed).count() as f64 / (10 * metres.len()) as f64
}

#[test]
fn a_sound_run_is_judged_throughout() {
    let run = judged(recording(rope()));
    assert_eq!((run.lacks(), &run.not_assessed[..], run.distributed.len()), (None, &[][..], 0));
    assert!(run.coverage.windows(2).all(|pair| pair[0].place.rows.end >= pair[1].place.rows.start));
    assert!(run.coverage[0].place.along.start < 0.1);
    assert!(run.coverage.last().unwrap().place.along.end > 11.9);
    let one_wire = run.reference.as_ref().unwrap()[0].usual_signal;
    assert!(run.coverage.iter().all(|it| (0.1 * one_wire..one_wire).contains(&it.worst())));
}

#[test]
fn a_fault_of_the_instrument_is_not_assessed_from_where_it_starts() {
    let faults = [
        (Fault::Noise(50.0), Reason::TooNoisy),
        (Fault::Gain(0.4), Reason::Weak),
        (Fault::Magnet(0.3), Reason::Weak),
        (Fault::Unplugged(4..8), Reason::Weak),
    ];
    for (fault, reason) in faults {
        let run = judged(recording(rope()).with_fault(7.0, fault.clone()).unwrap());
        let shares = [0..6, 8..11].map(|metres| share(&run, metres, 5, reason));
        assert_eq!(shares, [0.0, 1.0], "{fault:?}");
    }
}

#[test]
fn another_lift_off_is_not_assessed_whether_it_is_given_or_not() {
    let mut lifted = rope();
    lifted.lift_sensors(1.5).unwrap();
    assert_eq!(share(&judged(recording(lifted)), 1..11, 0, Reason::Weak), 1.0);

    let mut samples = common::samples(&mut recording(rope()));
    samples.layout.lift_off_m = Some(0.012);
    let run = inspect(&samples, Some(&MODEL)).unwrap();
    assert_eq!(share(&run, 1..11, 0, Reason::OtherSetup), 1.0);
}

#[test]
fn dense_damage_is_a_finding_with_a_model_or_without() {
    let metres = 4.0..8.0;
    for damage in
        [Damage::Scattered { metres: metres.clone(), breaks: 1000 }, Damage::Corrosion { metres }]
    {
        let mut asset = rope();
        asset.add_damage(&damage, 4).unwrap();
        let samples = common::samples(&mut recording(asset));
        for model in [Some(&*MODEL), None] {
            let run = inspect(&samples, model).unwrap();
            // It may also stand out as a whole, as one finding whose count has no bound.
            let uncounted =
                run.distributed.iter().chain(run.findings.iter().filter(|it| it.unbounded));
            let places = Vec::from_iter(uncounted.map(|it| it.place.along.clone()));
            // The rope's own breaks at 3.6 and 8.8 m may join it. Without a model, so may the rest of a tile
            // in which the damage hides the steady waves.
            let from = if model.is_some() { 3.4 } else { 0.0 };
            assert!(places.iter().all(|it| from <= it.start && it.end < 9.0), "{places:?}");
            let is_found = |at: &u32| places.iter().any(|it| it.contains(&(0.1 * f64::from(*at))));
            assert!((40..80).filter(is_found).count() >= 35, "{damage:?}");
            assert_eq!(matches!(run.lacks(), Some(Cause::NoReference(_))), model.is_none());
        }
    }
}

#[test]
fn what_falls_just_short_of_the_threshold_is_an_indication() {
    let mut samples = common::noise(20_000, 2);
    common::add_pulse(&mut samples, 9000, 0, 30.0, 8.0);
    let at = |threshold| {
        let inspector = Inspector::new(samples.layout, None).unwrap();
        inspector.with_threshold(Some(threshold)).unwrap().read(&samples).unwrap()
    };
    let snr = at(8.0).findings[0].snr;
    let counts = [0.9, 1.1, 3.0].map(|times| at(times * snr));
    assert_eq!(
        counts.map(|it| (it.findings.len(), it.indications.len())),
        [(1, 0), (0, 1), (0, 0)]
    );
}

#[test]
fn any_way_of_sampling_a_rope_gives_its_findings() {
    let asset = Rope { length_m: 5.0, clear_m: 0.6, ..Rope::default() }.build(6).unwrap();
    let at_rate = |rate_hz, speed_variation| {
        let run = Run { rate_hz, speed_variation, ..Run::rope() };
        common::samples(&mut Recording::new(asset.clone(), run, 7).unwrap())
    };
    let plain = at_rate(2000.0, 0.1);
    let (channels, rows) = (plain.layout.channels, plain.coordinates.len());
    let rearranged = |order: Vec<usize>| Samples {
        layout: plain.layout,
        frames: order
            .iter()
            .flat_map(|row| &plain.frames[row * channels..][..channels])
            .copied()
            .collect(),
        coordinates: order.iter().map(|&row| plain.coordinates[row]).collect(),
    };
    let held = Samples {
        layout: Layout::new(channels, Axis::Spacing(0.0005 / 8.0)),
        frames: at_rate(2000.0, 0.0)
            .frames
            .chunks(channels)
            .flat_map(|row| row.repeat(8))
            .collect(),
        coordinates: Vec::new(),
    };
    let mut wild = plain.clone();
    wild.coordinates[rows / 2] = 1e6;
    let ways = [
        ("oversampled", at_rate(40_000.0, 0.1)),
        ("held", held),
        ("wild", wild),
        ("jog", rearranged((0..5000).chain((4200..5000).rev()).chain(4200..rows).collect())),
        ("plain", plain),
    ];
    for (way, samples) in ways {
        let found = Vec::from_iter(
            inspect(&samples, None).unwrap().findings.into_iter().map(|it| it.place.along),
        );
        assert_eq!(found.len(), asset.defects().len(), "{way}: {found:?}");
        for (found, defect) in found.iter().zip(asset.defects()) {
            assert!(found.start < defect.metres.end && defect.metres.start < found.end, "{way}");
        }
    }
}

#[test]
fn what_is_sharper_than_any_leakage_is_no_indication_beside_a_reference() {
    let sound = Rope { length_m: 4.0, clear_m: 20.0, ..Rope::default() }.build(1).unwrap();
    let listed = |apart: f64| {
        let mut samples = common::samples(&mut recording(sound.clone()));
        common::add_pulse(&mut samples, 4000, 0, apart, 3.0);
        let at = |threshold| {
            let inspector = Inspector::new(samples.layout, Some(&MODEL)).unwrap();
            inspector.with_threshold(Some(threshold)).unwrap().read(&samples).unwrap()
        };
        let run = at(8.0);
        at(1.1 * run.findings.iter().chain(&run.dismissed).next().unwrap().snr).indications.len()
    };
    assert_eq!([listed(20.0), listed(3.0)], [1, 0]);
}
