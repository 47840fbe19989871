//! Wires, cords and metallic area, from a calibration. All is simulated.

mod common;

use std::sync::LazyLock;

use common::Kind;
use cordscan_inspect::{
    Calibration, Cause, Error, Inspection, Inspector, Known, Layout, Quantity, Rule, Samples,
};
use cordscan_inspect::{Sensors, Span, Standing, Truth, Verdict, inspect_together};
use cordscan_sim::{Asset, Belt, Damage, Effects, Recording, Rope, Route, Run};

fn rope(length_m: f64, clear_m: f64, seed: u64) -> Asset {
    let effects = Effects { inner: 0.0, ..Effects::usual() };
    Rope { length_m, clear_m, ..Rope::default() }
        .build(seed)
        .unwrap()
        .with_effects(effects, seed)
        .unwrap()
}

fn quiet() -> Run {
    Run { noise: 0.03, ..Run::rope() }
}

fn head() -> Kind {
    Kind::Rope(Rope::default())
}

/// With the area channel.
fn record(asset: Asset, run: Run, seed: u64) -> Recording {
    Recording::new(asset, run, seed).unwrap().with_area(seed)
}

fn channels(samples: &Samples, wanted: std::ops::Range<usize>) -> Samples {
    let frames =
        samples.frames.chunks(samples.layout.channels).flat_map(|frame| &frame[wanted.clone()]);
    let layout = Layout { channels: wanted.len(), ..samples.layout };
    head().profiled(Samples {
        layout,
        frames: frames.copied().collect(),
        coordinates: samples.coordinates.clone(),
    })
}

/// The test rope's breaks come first, then its loss of 4%.
fn calibrate(change: impl Fn(&mut Vec<Known>)) -> Result<Calibration, Error> {
    let mut asset = rope(10.0, 0.6, 1);
    asset.lose_area(3.0..4.5, 4.0).unwrap();
    let mut recording = record(asset, quiet(), 1);
    let (mut known, samples) = (common::known(&recording), common::samples(&mut recording));
    known.push(Known { recording: 0, span: Span::Metres(2.9..4.6), truth: Truth::AreaLoss(4.0) });
    change(&mut known);
    head().how().run(&[&channels(&samples, 0..24)], &[&channels(&samples, 24..25)], &known)
}

static CALIBRATION: LazyLock<Calibration> = LazyLock::new(|| calibrate(|_| {}).unwrap());

fn measure(samples: &Samples, calibration: &Calibration) -> Inspection {
    let inspector = Inspector::new(channels(samples, 0..24).layout, None)
        .unwrap()
        .with_calibration(Some(calibration));
    let asset =
        (inspector.unwrap().folding_passes(), Sensors { lf: (0..24).collect(), lma: Some(24) });
    inspect_together(vec![asset], samples, |_, _| Ok::<_, Error>(())).unwrap().remove(0)
}

fn judge(run: &Inspection, quantity: Quantity, limit: f64) -> Verdict {
    Rule { window_m: 0.2, quantity, limit, inclusive: true }
        .judge(run, &run.splices(), None)
        .unwrap()
}

/// The share of the defects whose count is exact, and whose range holds it. A miss is neither.
fn shares(run: &Inspection, recording: &Recording) -> [f64; 2] {
    let counts = Vec::from_iter(recording.labels().into_iter().map(|label| {
        let found = run
            .findings
            .iter()
            .find(|it| it.place.along.contains(&label.metres.start.midpoint(label.metres.end)));
        (
            recording.asset().defects()[label.defect].broken() as f64,
            found.map(|it| it.measurement.as_ref().unwrap().broken),
        )
    }));
    let exact =
        counts.iter().filter(|(truth, count)| count.is_some_and(|it| it.estimate == *truth));
    let inside = counts
        .iter()
        .filter(|(truth, count)| count.is_some_and(|it| (it.low..=it.high).contains(truth)));
    [exact.count(), inside.count()].map(|it| it as f64 / counts.len() as f64)
}

#[test]
fn wires_are_counted_either_way_at_another_lift_off_and_with_other_gains() {
    for (reversed, lifted) in [(false, 1.0), (true, 1.0), (false, 1.15)] {
        let mut asset = rope(20.0, 0.5, 2);
        asset.lift_sensors(lifted).unwrap();
        let route =
            Route { start_m: if reversed { 20.0 } else { 0.0 }, reversed, ..Route::whole(&asset) };
        let mut recording = Recording::along(route, asset, quiet(), 2).unwrap().with_area(2);
        let run = measure(&common::samples(&mut recording), &CALIBRATION);
        let [exact, inside] = shares(&run, &recording);
        assert!(exact >= 0.9 && inside >= 0.95, "{reversed}, {lifted}: {exact}, {inside}");
        assert!((run.lift_off_m.unwrap() / (0.01 * lifted) - 1.0).abs() < 0.04);
    }
}

#[test]
fn a_rope_whose_breaks_are_all_inside_isnt_taken_for_a_larger_lift_off() {
    let mut asset = rope(10.5, 1e5, 5);
    let places = Vec::from_iter((1..=20).map(|at| (0.5 * at as f64, 1 + at % 3)));
    for (seed, &(at_m, breaks)) in (0..).zip(&places) {
        let damage = Damage::Sized { at_m, breaks, gap_m: 0.008, depth_m: 0.004 };
        asset.add_damage(&damage, seed).unwrap();
    }
    let run = measure(&common::samples(&mut record(asset, quiet(), 5)), &CALIBRATION);
    assert!((run.lift_off_m.unwrap() / 0.01 - 1.0).abs() < 0.06, "{:?}", run.lift_off_m);
    let holds = |&&(at_m, breaks): &&(f64, usize)| {
        let found = run.findings.iter().find(|it| it.place.along.contains(&at_m));
        let count = found.map(|it| it.measurement.as_ref().unwrap().broken);
        count.is_some_and(|it| (it.low..=it.high).contains(&(breaks as f64)))
    };
    assert!(places.iter().filter(holds).count() >= 19);
}

#[test]
fn one_known_break_is_a_calibration() {
    let calibration = calibrate(|known| known.truncate(1)).unwrap();
    let mut recording = record(rope(15.0, 0.5, 3), quiet(), 3);
    let run = measure(&common::samples(&mut recording), &calibration);
    assert!(shares(&run, &recording)[1] >= 0.93);
    assert_eq!(
        judge(&run, Quantity::AreaLoss(Some(114)), 0.1).review[0].cause,
        Cause::AreaNotCalibrated
    );
}

#[test]
fn a_limit_on_wires_needs_no_model() {
    let mut asset = rope(8.0, 1e3, 4);
    asset.add_damage(&Damage::Together { at_m: 2.0, breaks: 2 }, 1).unwrap();
    let standing = |asset: &Asset| {
        let samples = common::samples(&mut record(asset.clone(), quiet(), 4));
        judge(&measure(&samples, &CALIBRATION), Quantity::Broken(1.0), 6.0).standing
    };
    assert_eq!(standing(&asset), Standing::Below);
    asset.add_damage(&Damage::Scattered { metres: 5.0..5.15, breaks: 8 }, 1).unwrap();
    assert_eq!(standing(&asset), Standing::Reached);
}

#[test]
fn a_loss_of_area_of_any_length_is_measured() {
    let mut asset = rope(30.0, 1e3, 5);
    let losses = [(2.0..2.4, 2.5), (5.0..8.0, 6.0), (11.0..29.0, 12.0)];
    losses.iter().for_each(|(metres, percent)| asset.lose_area(metres.clone(), *percent).unwrap());
    let run = measure(&common::samples(&mut record(asset, quiet(), 5)), &CALIBRATION);
    assert_eq!(run.losses.len(), 3);
    for (found, (metres, percent)) in run.losses.iter().zip(losses) {
        assert!((found.area_loss.unwrap() - percent).abs() < 0.3, "{found:?}");
        assert!(
            (found.place.along.start - metres.start).abs() < 0.1
                && (found.place.along.end - metres.end).abs() < 0.1
        );
    }
    let standings =
        [0.1, 0.125, 0.2].map(|limit| judge(&run, Quantity::AreaLoss(Some(114)), limit).standing);
    assert_eq!(standings, [Standing::Reached, Standing::NeedsReview, Standing::Below]);
}

#[test]
fn area_isnt_passed_where_its_level_can_hide_a_loss() {
    let sound = common::samples(&mut record(rope(8.0, 1e3, 6), quiet(), 6));
    let verdict = |change: fn(usize, f64) -> f64| {
        let mut samples = sound.clone();
        samples
            .frames
            .chunks_mut(25)
            .enumerate()
            .for_each(|(row, frame)| frame[24] = change(row, frame[24]));
        judge(&measure(&samples, &CALIBRATION), Quantity::AreaLoss(Some(114)), 0.1)
    };
    assert_eq!(verdict(|_, level| level).standing, Standing::Below);
    assert_eq!(verdict(|_, level| level - 6.0).standing, Standing::Reached);
    assert_eq!(verdict(|_, level| 1.1 * level).review[0].cause, Cause::AreaTooHigh);
    assert_eq!(verdict(|_, _| 57.0).review[0].cause, Cause::NoArea);
    assert_eq!(
        verdict(|row, level| if (5000..6000).contains(&row) { f64::NAN } else { level }).review[0]
            .cause,
        Cause::NoArea
    );
    let without = head().measure(channels(&sound, 0..24), &CALIBRATION).unwrap();
    assert_eq!(judge(&without, Quantity::AreaLoss(Some(114)), 0.1).review[0].cause, Cause::NoArea);
}

#[test]
fn passes_are_folded_despite_slip_and_a_fault_in_one() {
    let asset = rope(9.0, 1.0, 7);
    let pass = |seed| {
        common::samples(&mut record(
            asset.clone(),
            Run { gain_mismatch: 0.0, speed_variation: 0.0, ..quiet() },
            seed,
        ))
    };
    let (mut all, mut back, again) = (pass(1), pass(2), pass(3));
    back.frames[25 * 300..25 * 700].fill(f64::NAN);
    all.frames.extend(back.frames.chunks(25).rev().flatten().chain(&again.frames));
    // The wheel slips by 1% on the way back.
    let slipped = |at: &f64| at + 0.01 * (9.0 - at);
    all.coordinates.extend(
        back.coordinates
            .iter()
            .rev()
            .map(slipped)
            .chain(again.coordinates.iter().map(|at| at + 0.09)),
    );
    let run = measure(&all, &CALIBRATION);
    let found = Vec::from_iter(
        run.findings
            .iter()
            .map(|it| (it.passes, it.measurement.as_ref().unwrap().broken.estimate as usize)),
    );
    assert_eq!(found, Vec::from_iter(asset.defects().iter().map(|it| (3, it.broken()))));
    assert_eq!(judge(&run, Quantity::Broken(1.0), 8.0).standing, Standing::Below);
}

#[test]
fn a_counter_that_is_reset_isnt_another_pass() {
    let mut samples = common::samples(&mut record(rope(12.0, 1.0, 8), quiet(), 8));
    samples.coordinates.iter_mut().for_each(|at| *at %= 6.0);
    let run = measure(&samples, &CALIBRATION);
    assert!(run.findings.iter().all(|it| it.passes == 1));
    assert_eq!(judge(&run, Quantity::Broken(1.0), 20.0).standing, Standing::NeedsReview);
}

#[test]
fn labels_that_match_nothing_or_contradict_each_other_are_refused() {
    let refused = |change: &dyn Fn(&mut Vec<Known>)| match calibrate(change) {
        Err(Error::Known { known, cause }) => (known, cause),
        other => panic!("{other:?}"),
    };
    type Change = fn(&mut Vec<Known>);
    let cases: [(Change, _, _); 4] = [
        (|known| known[2].truth = Truth::Broken(12), 2, "reads as"),
        (|known| known[1].span = Span::Metres(400.0..401.0), 1, "matches nothing"),
        (|known| known[3].span = known[0].span.clone(), 3, "overlaps"),
        (
            |known| {
                known[0] = Known {
                    recording: 0,
                    span: Span::Metres(70.0..90.0),
                    truth: Truth::AreaLoss(5.0),
                }
            },
            0,
            "matches no change",
        ),
    ];
    for (change, row, cause) in cases {
        let got = refused(&change);
        assert!(got.0 == row && got.1.contains(cause), "{got:?}");
    }
}

#[test]
fn a_belt_has_its_cuts_on_their_cords_and_none_in_a_sound_splice() {
    let (belt, run) = (
        Belt { sensors: 24, mix: [1.0, 3.0, 0.0], length_m: 45.0, ..Belt::default() },
        Run { noise: 0.03, ..Run::belt() },
    );
    let build =
        |belt: Belt, seed| belt.build(seed).unwrap().with_effects(Effects::usual(), seed).unwrap();
    let calibration = Kind::Belt(belt).calibrate(Recording::new(build(belt, 1), run, 1).unwrap());
    let mut asset = build(Belt { mix: [1.0, 0.0, 0.0], length_m: 20.0, clear_m: 6.0, ..belt }, 2);
    let measure = |asset: &Asset| {
        let samples = common::samples(&mut Recording::new(asset.clone(), run, 2).unwrap());
        Kind::Belt(belt).measure(samples, &calibration).unwrap()
    };
    let sound = measure(&asset);
    assert!(
        sound.findings.len() == asset.defects().len()
            && sound.findings.iter().all(|it| it.sound_splice)
    );
    assert_eq!(judge(&sound, Quantity::Broken(40.0), 0.1).standing, Standing::Below);

    let splice = asset.defects()[0].metres.clone();
    asset
        .add_damage(&Damage::Sized { at_m: 1.0, breaks: 6, gap_m: 0.03, depth_m: 0.0 }, 5)
        .unwrap();
    asset
        .add_damage(
            &Damage::Sized { at_m: splice.start + 0.33, breaks: 10, gap_m: 0.03, depth_m: 0.0 },
            5,
        )
        .unwrap();
    let cut = measure(&asset);
    let [alone, inside] = [0, 1].map(|at| cut.findings[at].measurement.clone().unwrap());
    assert_eq!((alone.broken.estimate, alone.breaks[0].cords.clone().unwrap().len()), (6.0, 6));
    assert!((8.0..=12.0).contains(&inside.broken.estimate), "{inside:?}");
    // The same seed starts both cuts at the same cord.
    assert!(
        (inside.across_m().unwrap() - alone.across_m().unwrap() - 2.0 * Belt::CORD_PITCH_M).abs()
            < Belt::CORD_PITCH_M
    );
}
