//! Names, trends and carried reviews over simulated series of runs. `CORDSCAN_SERIES` sets how many.

mod common;

use std::collections::{BTreeMap, BTreeSet};

use cordscan_inspect::{
    Act, AssetMap, Axis, Decided, Decision, Entry, Error, Finding, Inspection, Inspector, Name,
    Offset, Trend,
};
use cordscan_sim::{Asset, Belt, Label, Recording, Rope, Route, Run};
use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

const RUNS: usize = 6;
/// Too little to show from one run to the next.
const STEP: f64 = 1.1;

fn inspect(route: Route, asset: &Asset, run: Run, seed: u64) -> (Inspection, Vec<Label>) {
    let mut recording = Recording::along(route, asset.clone(), run, seed).unwrap();
    let samples = common::samples(&mut recording);
    let inspector = Inspector::new(samples.layout, None).unwrap().keeping_signals();
    (inspector.read(&samples).unwrap(), recording.labels())
}

/// Lines it up with the first of some entries that it matches.
fn enter(
    map: &mut AssetMap,
    known: &[&Entry],
    mut run: Inspection,
    date: usize,
) -> Result<Entry, Error> {
    let mut offset =
        if known.is_empty() { Ok(map.begin(&mut run)) } else { Err(Error::WrongOffset) };
    for base in known {
        offset = offset.or_else(|_| map.follow(base, &mut run, None));
    }
    Ok(Entry::new(date.to_string(), run, offset?))
}

fn damage(asset: &Asset) -> Vec<usize> {
    (0..asset.defects().len()).filter(|&at| asset.defects()[at].class != "splice").collect()
}

/// Each run starts elsewhere, goes either way, and has its own gain and distance error. They are added in any order.
/// It counts what is right, and all, under each heading.
fn series(
    mut asset: Asset,
    run: Run,
    looped: bool,
    seed: u64,
) -> BTreeMap<&'static str, [usize; 2]> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let growing = Vec::from_iter(damage(&asset).into_iter().filter(|_| rng.random_bool(0.2)));
    let (length, mut runs) = (Route::whole(&asset).length_m, Vec::new());
    for date in 0..RUNS {
        let (reversed, skipped) = (rng.random(), rng.random_range(0.0..0.1) * length);
        let (start_m, length_m) = match looped {
            true => (rng.random_range(0.0..length), length * rng.random_range(1.0..1.6)),
            false => (if reversed { length - skipped } else { skipped }, 0.98 * (length - skipped)),
        };
        let route =
            Route { start_m, length_m, reversed, distance_error: rng.random_range(-0.01..0.01) };
        runs.push((
            date,
            inspect(route, &asset, Run { gain: rng.random_range(0.7..1.4), ..run }, rng.random()),
        ));
        growing.iter().for_each(|&defect| asset.grow(defect, STEP).unwrap());
    }
    runs.shuffle(&mut rng);
    let (mut map, mut entries) =
        (AssetMap { looped, ..AssetMap::default() }, Vec::<(usize, Entry, Vec<Label>)>::new());
    for (date, (run, labels)) in runs {
        entries.sort_by_key(|it| it.0.abs_diff(date));
        let entry = enter(&mut map, &Vec::from_iter(entries.iter().map(|it| &it.1)), run, date);
        entries.push((date, entry.unwrap_or_else(|error| panic!("seed {seed}: {error}")), labels));
    }
    entries.sort_by_key(|it| it.0);
    let (mut entries, labels): (Vec<Entry>, Vec<_>) =
        entries.into_iter().map(|it| (it.1, it.2)).unzip();
    entries.iter_mut().for_each(|entry| map.settle_names(&mut entry.inspection));

    // A run's end may cut a defect off, and it is then no test.
    let (mut names, mut defects) =
        (BTreeMap::<usize, BTreeSet<Name>>::new(), BTreeMap::<Name, BTreeSet<usize>>::new());
    for (entry, labels) in entries.iter().zip(&labels) {
        let covered = entry.inspection.covered.clone().unwrap().along;
        for label in labels
            .iter()
            .filter(|it| it.metres.start > covered.start + 0.3 && it.metres.end < covered.end - 0.3)
        {
            let shows = |it: &&Finding| {
                it.place.along.start <= label.metres.end && label.metres.start <= it.place.along.end
            };
            let strongest = entry
                .inspection
                .findings
                .iter()
                .filter(shows)
                .max_by(|a, b| a.snr.total_cmp(&b.snr));
            for &name in strongest.iter().flat_map(|it| &it.names) {
                names.entry(label.defect).or_default().insert(name);
                defects.entry(name).or_default().insert(label.defect);
            }
        }
    }
    let (tracks, mut tally) = (map.tracks(&entries), BTreeMap::<_, [usize; 2]>::new());
    for (defect, own) in &names {
        let mut count = |what, is_right: bool| {
            let [right, all] = tally.entry(what).or_default();
            (*right, *all) = (*right + usize::from(is_right), *all + 1);
            if !is_right {
                println!("seed {seed}: not {what}: {:?}, {own:?}", asset.defects()[*defect].class);
            }
        };
        count("apart from the others", own.iter().all(|name| defects[name].len() == 1));
        // A patch that first comes in parts has a name for each.
        if asset.defects()[*defect].class != "fatigue" {
            count("under one name", own.len() == 1);
        }
        let track = tracks
            .iter()
            .filter(|it| own.contains(&it.name))
            .max_by_key(|it| it.seen.len())
            .unwrap();
        match growing.contains(defect) {
            true if track.seen.len() == RUNS => count("growing", track.trend == Trend::Growing),
            true => {}
            false => count("other than growing", track.trend != Trend::Growing),
        }
    }
    tally
}

fn all_series(of: impl Fn(u64) -> BTreeMap<&'static str, [usize; 2]> + Send + Sync) {
    let count = std::env::var("CORDSCAN_SERIES").map_or(4, |count| count.parse().unwrap());
    let mut sums = BTreeMap::<_, [usize; 2]>::new();
    for (what, [right, all]) in (0..count).into_par_iter().flat_map_iter(of).collect::<Vec<_>>() {
        let sum = sums.entry(what).or_default();
        *sum = [sum[0] + right, sum[1] + all];
    }
    println!("{sums:?}");
    assert!(
        sums.len() == 4 && sums.values().all(|[right, all]| 100 * right >= 95 * all),
        "{sums:?}"
    );
}

fn belt(seed: u64) -> Asset {
    Belt { length_m: 90.0, ..Belt::default() }.build(seed).unwrap()
}

fn rope(seed: u64) -> Asset {
    Rope { length_m: 30.0, ..Rope::default() }.build(seed).unwrap()
}

#[test]
fn a_belts_defects_keep_their_names_and_slow_growth_adds_up() {
    all_series(|seed| series(belt(seed), Run::belt(), seed % 2 == 1, seed));
}

#[test]
fn so_do_a_ropes() {
    all_series(|seed| series(rope(seed), Run::rope(), false, seed));
}

#[test]
fn a_run_of_another_asset_is_refused_and_changes_nothing() {
    let whole = |seed| inspect(Route::whole(&rope(seed)), &rope(seed), Run::rope(), seed).0;
    let mut map = AssetMap::default();
    let (first, before) = (enter(&mut map, &[], whole(1), 0).unwrap(), map.clone());
    assert!(matches!(map.follow(&first, &mut whole(2), None), Err(Error::NoMatch { .. })));
    assert_eq!(map, before);
}

#[test]
fn ropes_dont_match_just_because_their_breaks_are_about_evenly_spaced() {
    let even = |seed: u64| {
        let (mut rng, mut run) = (ChaCha8Rng::seed_from_u64(seed), common::noise(24_000, 2));
        for part in 0..14 {
            let at = 1700 * part + rng.random_range(500..1200);
            common::add_pulse(&mut run, at, 0, 12.0, rng.random_range(15.0..40.0));
        }
        Inspector::new(run.layout, None).unwrap().keeping_signals().read(&run).unwrap()
    };
    let runs: Vec<Inspection> = (0..60).into_par_iter().map(even).collect();
    for (at, first) in runs.iter().enumerate() {
        let mut map = AssetMap::default();
        let first = enter(&mut map, &[], first.clone(), 0).unwrap();
        assert!(
            runs[..at].iter().all(|other| map.follow(&first, &mut other.clone(), None).is_err()),
            "{at}"
        );
    }
}

#[test]
fn a_splice_that_a_run_ends_in_is_no_defect_whichever_run_comes_first() {
    let asset = belt(1);
    let splice = asset.defects().iter().rfind(|it| it.class == "splice").unwrap().metres.clone();
    let whole = inspect(Route::whole(&asset), &asset, Run::belt(), 1).0;
    let short = inspect(
        Route { length_m: splice.start + 0.3, ..Route::whole(&asset) },
        &asset,
        Run::belt(),
        2,
    )
    .0;
    assert!(
        short.findings.last().is_some_and(|it| !it.splice && it.place.along.end > splice.start)
    );
    for [first, second] in [[&whole, &short], [&short, &whole]] {
        let mut map = AssetMap::default();
        let mut first = enter(&mut map, &[], first.clone(), 0).unwrap();
        let second = enter(&mut map, &[&first], second.clone(), 1).unwrap();
        map.settle_names(&mut first.inspection);
        let entries = [first, second];
        let there = Vec::from_iter(
            map.tracks(&entries)
                .into_iter()
                .filter(|it| (it.position_m - splice.start).abs() < 1.0),
        );
        assert!(
            matches!(&there[..], [one] if one.name.splice && one.seen.len() == 2 && one.trend == Trend::Unknown)
        );
    }
}

#[test]
fn a_findings_kept_signal_is_the_recordings_own_whichever_way_it_goes() {
    let mut samples = common::noise(8000, 3);
    common::add_pulse(&mut samples, 3000, 1, 16.0, 200.0);
    samples.layout.axis = Axis::Positions;
    for sign in [1.0, -1.0] {
        samples.coordinates = (0..8000).map(|row| sign * 1e-3 * f64::from(row)).collect();
        let run =
            Inspector::new(samples.layout, None).unwrap().keeping_signals().read(&samples).unwrap();
        let kept = run.findings[0].signal.as_ref().unwrap();
        assert!(kept.samples[1].len() > 64);
        for (at, &code) in kept.samples[1].iter().enumerate() {
            let row = (sign * 1e3 * (kept.start + kept.step * at as f64)).round() as usize;
            assert!(
                (kept.unit * f64::from(code) - samples.frames[3 * row + 1]).abs() < 5.0,
                "row {row}"
            );
        }
    }
}

#[test]
fn a_new_rope_is_followed_by_its_offset_until_it_has_findings_to_go_by() {
    let (worn, mut map, mut entries) = (rope(3), AssetMap::default(), Vec::new());
    for (date, broken) in [0, 1, 2].into_iter().enumerate() {
        let mut asset = worn.clone();
        (broken..worn.defects().len()).for_each(|defect| asset.grow(defect, 0.0).unwrap());
        let start_m = 0.1 * date as f64;
        let mut run = inspect(
            Route { start_m, length_m: 25.0, ..Route::whole(&worn) },
            &asset,
            Run::rope(),
            date as u64,
        )
        .0;
        let offset = match entries.last() {
            Some(base) => map.follow(
                base,
                &mut run,
                Some((Offset { distance: start_m, reversed: false }, &entries[0])),
            ),
            None => Ok(map.begin(&mut run)),
        };
        entries.push(Entry::new(date.to_string(), run, offset.unwrap()));
    }
    let tracks = map.tracks(&entries);
    assert_eq!(
        Vec::from_iter(tracks.iter().map(|it| (it.name.to_string(), it.seen.len()))),
        [("D1".into(), 2), ("D2".into(), 1)]
    );
    assert!(
        tracks
            .iter()
            .zip(worn.defects())
            .all(|(track, defect)| defect.metres.contains(&track.position_m))
    );
}

#[test]
fn what_a_person_adds_beside_a_finding_goes_on_counting_beside_it() {
    let asset = rope(4);
    let place = asset.defects()[5].metres.clone();
    let decided = Decided { broken: Some(3), ..Decided::new(Act::Added) };
    let added = [Decision { rows: None, metres: Some(place.clone()), class: None, decided }];
    for reviewed in [0, 1] {
        let (mut map, mut stored) = (AssetMap::default(), Vec::<Entry>::new());
        for date in 0..4 {
            let mut run = inspect(Route::whole(&asset), &asset, Run::rope(), date as u64).0;
            run.review(if date == reviewed { &added } else { &[] }).unwrap();
            let mut entry = enter(&mut map, &Vec::from_iter(stored.last()), run, date).unwrap();
            stored.push(entry.clone());
            map.carry_over(&stored[..date], &mut entry).unwrap();
            let there = entry
                .inspection
                .findings
                .iter()
                .filter(|it| (it.place.along.start - place.start).abs() < 0.2);
            assert_eq!(there.count(), 1 + usize::from(date >= reviewed), "{reviewed}, {date}");
        }
    }
}

#[test]
fn a_review_carries_over_until_its_finding_has_changed_however_slowly() {
    let (mut asset, mut map, mut entries) = (rope(4), AssetMap::default(), Vec::<Entry>::new());
    let places = Vec::from_iter(asset.defects().iter().map(|it| it.metres.clone()));
    let between = places[6].end.midpoint(places[7].start);
    let say = |metres: std::ops::Range<f64>, act, broken| Decision {
        rows: None,
        metres: Some(metres.start - 0.03..metres.end + 0.03),
        class: None,
        decided: Decided { broken, ..Decided::new(act) },
    };
    // Of two rejected and two counted, the second of each grows.
    let first = [
        say(places[1].clone(), Act::Rejected, None),
        say(places[2].clone(), Act::Rejected, None),
        say(places[3].clone(), Act::Corrected, Some(7)),
        say(places[4].clone(), Act::Corrected, Some(7)),
        say(between..between, Act::Added, Some(3)),
    ];
    for date in 0..RUNS {
        let mut run = inspect(Route::whole(&asset), &asset, Run::rope(), date as u64).0;
        match date {
            0 => assert_eq!(run.review(&first).unwrap(), [1, 1, 1, 1, 0]),
            2 => assert_eq!(
                run.review(&[say(places[4].clone(), Act::Confirmed, None)]).unwrap(),
                [1]
            ),
            // It is too narrow to cover the finding, and so takes nothing back.
            3 => {
                let at = places[3].start.midpoint(places[3].end);
                assert_eq!(
                    run.review(&[Decision { metres: Some(at..at + 1e-3), ..first[0].clone() }])
                        .unwrap(),
                    [0]
                );
            }
            _ => {}
        }
        let mut entry = enter(&mut map, &Vec::from_iter(entries.last()), run, date).unwrap();
        map.carry_over(&entries, &mut entry).unwrap();
        entries.push(entry);
        [2, 4].into_iter().for_each(|defect| asset.grow(defect, STEP).unwrap());
    }
    let decided = |date: usize| {
        let run = &entries[date].inspection;
        Vec::from_iter(first.iter().map(|said| {
            let is_there = |it: &&Finding| {
                said.metres
                    .clone()
                    .unwrap()
                    .contains(&it.place.along.start.midpoint(it.place.along.end))
            };
            let finding = run.findings.iter().chain(&run.rejected).find(is_there).unwrap();
            finding.review.as_ref().map(|it| (it.act, it.broken))
        }))
    };
    let [rejected, counted, added] =
        [(Act::Rejected, None), (Act::Corrected, Some(7)), (Act::Added, Some(3))].map(Some);
    assert_eq!(decided(1), [rejected, rejected, counted, counted, added]);
    assert_eq!(decided(RUNS - 1), [rejected, None, counted, Some((Act::Outdated, Some(7))), added]);
    let throughout = map.tracks(&entries).iter().filter(|track| track.seen.len() == RUNS).count();
    assert_eq!(throughout, places.len() + 1);
}
