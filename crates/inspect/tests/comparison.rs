//! Comparisons of runs that are awkward in one way each.

mod common;

use common::{add_pulse, noise};
use cordscan_inspect::{Axis, Compare, Comparison, Error, Layout, Offset, Remark, Samples, Status};
use cordscan_sim::{Asset, Belt, Recording, Route, Run};

fn belt() -> Asset {
    Belt { length_m: 70.0, ..Belt::default() }.build(5).unwrap()
}

fn record(asset: &Asset, start_m: f64, length_m: f64, seed: u64) -> Samples {
    let route = Route { start_m, length_m, reversed: false, distance_error: 0.0 };
    let run = Run { speed_variation: 0.0, ..Run::belt() };
    common::samples(&mut Recording::along(route, asset.clone(), run, seed).unwrap())
}

/// Noise with equal pulses at these rows, a millimetre apart.
fn pulses(rows: impl IntoIterator<Item = usize>) -> Samples {
    let mut samples = Samples { layout: Layout::new(2, Axis::Spacing(1e-3)), ..noise(22_000, 2) };
    rows.into_iter().for_each(|row| add_pulse(&mut samples, row, 0, 30.0, 12.0));
    samples
}

fn at(distance: f64) -> Compare {
    Compare { looped: false, offset: Some(Offset { distance, reversed: false }), threshold: None }
}

fn flagged(comparison: &Comparison) -> Vec<(Status, Option<Remark>)> {
    let changes = comparison.changes.iter().map(|change| (change.status, change.remark));
    changes.filter(|(status, _)| *status != Status::Unchanged).collect()
}

#[test]
fn evenly_spaced_findings_are_refused_until_an_offset_is_given() {
    let (base, new) = (pulses((1000..21_000).step_by(2000)), pulses((1500..21_000).step_by(2000)));
    for looped in [false, true] {
        let outcome = Compare { looped, ..Compare::default() }.run(&base, &new, None);
        assert!(matches!(outcome, Err(Error::Ambiguous(_))), "{outcome:?}");
    }
    let comparison = at(1.45).run(&base, &new, None).unwrap();
    assert!((comparison.offset.distance - 1.5).abs() < 0.02);
    // The new run starts after the first pulse, and has one more at its end.
    assert_eq!(
        flagged(&comparison),
        [(Status::New, None), (Status::NotAssessed, Some(Remark::OutOfReach))]
    );
    assert!(matches!(at(0.5).run(&base, &new, None), Err(Error::WrongOffset)));
    assert!(matches!(at(900.0).run(&base, &new, None), Err(Error::WrongOffset)));
}

#[test]
fn a_base_run_without_findings_needs_an_offset() {
    let (sound, damaged) = (pulses([]), pulses([9000]));
    assert!(matches!(Compare::default().run(&sound, &damaged, None), Err(Error::NoMatch { .. })));
    assert_eq!(flagged(&at(0.0).run(&sound, &damaged, None).unwrap()), [(Status::New, None)]);
    assert_eq!(flagged(&at(0.0).run(&damaged, &sound, None).unwrap()), [(Status::NotFound, None)]);
    assert!(at(0.0).run(&sound, &sound, None).unwrap().changes.is_empty());
    let other = Compare::default().run(&sound, &noise(5000, 3), None);
    assert!(matches!(other, Err(Error::Unlike { .. })));
}

#[test]
fn damage_that_all_doubled_has_grown_and_a_doubled_gain_has_not() {
    let rows = [1000, 4200, 5900, 11_000, 14_500, 20_100];
    let (base, mut doubled, mut louder) = (pulses(rows), pulses(rows), pulses(rows));
    rows.into_iter().for_each(|row| add_pulse(&mut doubled, row, 0, 30.0, 12.0));
    louder.frames.iter_mut().for_each(|value| *value *= 2.0);
    let changes = |new| flagged(&at(0.0).run(&base, new, None).unwrap());
    assert_eq!([changes(&doubled), changes(&louder)], [vec![(Status::Grown, None); 6], vec![]]);
}

#[test]
fn a_new_pulse_beside_a_large_one_is_growth() {
    let (mut base, mut new) = (pulses([3000, 15_000]), pulses([3000, 15_000]));
    [&mut base, &mut new].into_iter().for_each(|run| add_pulse(run, 9000, 0, 30.0, 100.0));
    add_pulse(&mut new, 9070, 0, 30.0, 20.0);
    assert_eq!(
        flagged(&at(0.0).run(&base, &new, None).unwrap()),
        [(Status::Grown, Some(Remark::NewPart))]
    );
}

#[test]
fn what_a_run_did_not_assess_is_neither_new_nor_gone() {
    let asset = belt();
    let (whole, mut holed) = (record(&asset, 0.0, 70.0, 1), record(&asset, 0.0, 70.0, 2));
    let lost = &asset.defects()[6].metres;
    holed.frames[12 * (1e3 * lost.start - 200.0) as usize..12 * (1e3 * lost.end + 200.0) as usize]
        .fill(f64::NAN);
    for (base, new) in [(&whole, &holed), (&holed, &whole)] {
        let comparison = Compare::default().run(base, new, None).unwrap();
        assert_eq!(flagged(&comparison), [(Status::NotAssessed, Some(Remark::Fault))]);
    }
}

#[test]
fn a_cord_that_breaks_within_a_splice_makes_it_grown() {
    let asset = belt();
    let (base, mut new) = (record(&asset, 0.0, 70.0, 1), record(&asset, 0.0, 70.0, 2));
    let splice = &asset.defects().iter().find(|it| it.class == "splice").unwrap().metres;
    // Between two steps, where the splice's own signal is least.
    let energy = |row: &usize| {
        base.frames[12 * (row - 60)..12 * (row + 60)]
            .chunks(12)
            .map(|x| (x[5] - base.frames[12 * row + 5]).abs() + (x[0] - x[11]).abs())
            .sum::<f64>() as u64
    };
    let quiet = ((1e3 * splice.start) as usize + 250..(1e3 * splice.end) as usize - 250)
        .min_by_key(energy)
        .unwrap();
    add_pulse(&mut new, quiet, 5, 35.0, 2.0);
    let comparison = Compare::default().run(&base, &new, None).unwrap();
    assert_eq!(flagged(&comparison), [(Status::Grown, Some(Remark::NewPart))]);
}

#[test]
fn a_loop_lists_each_defect_and_splice_once_however_often_it_goes_round() {
    let asset = belt();
    let once = Compare::default()
        .run(&record(&asset, 0.0, 70.0, 1), &record(&asset, 0.0, 70.0, 2), None)
        .unwrap();
    let (base, new) = (record(&asset, 0.0, 140.0, 1), record(&asset, 31.0, 210.0, 2));
    assert!(matches!(Compare::default().run(&base, &new, None), Err(Error::Ambiguous(_))));
    let round = Compare { looped: true, ..Compare::default() }.run(&base, &new, None).unwrap();
    assert!((round.loop_length.unwrap() - 70.0).abs() < 0.1);
    assert_eq!(flagged(&round), []);
    let mut places =
        Vec::from_iter(round.changes.iter().map(|it| it.along.start.midpoint(it.along.end) % 70.0));
    places.sort_by(f64::total_cmp);
    assert!(places.windows(2).all(|pair| pair[1] - pair[0] > 0.1), "{places:?}");
    assert!(asset.defects().iter().all(|it| places.iter().any(|place| it.metres.contains(place))));
    assert_eq!(round.splices.len(), once.splices.len());
    for change in round.changes.iter().filter(|change| change.after_splice.is_some()) {
        let after = change.after_splice.unwrap();
        let place = round.splices[after.splice - 1].base_m.unwrap() + after.metres;
        let off = (place - change.base.as_ref().unwrap().centre + 35.0).rem_euclid(70.0) - 35.0;
        assert!(off.abs() < 0.15, "{change:?}");
    }
    let located = round.changes.iter().filter(|change| change.after_splice.is_some()).count();
    assert_eq!(located + round.splices.len(), round.changes.len());
}

#[test]
#[ignore = "needs the measured signals in the folder that CORDSCAN_DATA names"]
fn measured_pulses_are_paired_with_a_shifted_stretched_and_noisier_copy() {
    let read = |name: &str| -> Vec<Vec<f64>> {
        let folder = std::env::var("CORDSCAN_DATA").expect("CORDSCAN_DATA is not set");
        let text = std::fs::read_to_string(format!("{folder}/mfl/{name}.csv")).unwrap();
        text.lines()
            .skip(1)
            .map(|line| line.split(',').map(|cell| cell.parse().unwrap()).collect())
            .collect()
    };
    let (passes, idle, clear) = (read("passes"), read("idle"), read("passes.clear-pulses"));
    let samples = |frames| Samples {
        layout: Layout::new(30, Axis::Samples),
        frames,
        coordinates: Vec::new(),
    };
    for (shift, stretch) in [(0, 1.01), (300, 1.01), (700, 0.99), (2000, 1.01)] {
        let copy = (0..((passes.len() - 1 - shift) as f64 * stretch) as usize).flat_map(|row| {
            let at = shift as f64 + row as f64 / stretch;
            let (before, after, noise) =
                (&passes[at as usize], &passes[at as usize + 1], &idle[row + shift]);
            (0..30).map(move |c| before[c] + at.fract() * (after[c] - before[c]) + noise[c])
        });
        let Comparison { base, new, changes, .. } = Compare::default()
            .run(&samples(passes.concat()), &samples(copy.collect()), None)
            .unwrap();
        assert!(changes.iter().all(|change| change.status != Status::Grown));
        for pulse in clear.iter().map(|row| row[0]).filter(|&pulse| pulse > shift as f64 + 50.0) {
            let places = [(&base, pulse), (&new, (pulse - shift as f64) * stretch)];
            let paired = changes.iter().filter(|change| {
                [&change.base, &change.new].into_iter().zip(places).all(|(sighting, (run, at))| {
                    sighting
                        .iter()
                        .flat_map(|it| &it.findings)
                        .any(|&found| run.findings[found].place.along.contains(&at))
                })
            });
            assert_eq!(paired.count(), 1, "the pulse at {pulse}, shifted by {shift}");
        }
    }
}
