//! How often a comparison is right, on simulated pairs of runs. `CORDSCAN_PAIRS` sets how many.

mod common;

use std::collections::BTreeMap;

use cordscan_inspect::{Change, Compare, Comparison, Error, Inspection, Sighting, Status};
use cordscan_sim::{Asset, Belt, Label, Recording, Rope, Route, Run};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

fn pairs() -> u64 {
    std::env::var("CORDSCAN_PAIRS").map_or(4, |pairs| pairs.parse().unwrap())
}

fn belt(seed: u64) -> Asset {
    Belt { length_m: 90.0, ..Belt::default() }.build(seed).unwrap()
}

fn rope(seed: u64) -> Asset {
    Rope { length_m: 30.0, ..Rope::default() }.build(seed).unwrap()
}

/// Two runs with their truth. Defects are numbered as in the later asset.
struct Pair {
    comparison: Result<Comparison, Error>,
    labels: [Vec<Label>; 2],
    lengths: [f64; 2],
    truth: Vec<Status>,
}

/// Between the runs, a fifth of the defects grow by half and two are added.
fn compare(mut asset: Asset, run: Run, looped: bool, seed: u64) -> Pair {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let mut truth = vec![Status::Unchanged; asset.defects().len()];
    let damage = |asset: &Asset, rng: &mut ChaCha8Rng| loop {
        let defect = rng.random_range(0..asset.defects().len() - 1);
        if asset.defects()[defect].class != "splice" {
            return defect;
        }
    };
    for _ in 0..2 {
        let (like, after) = (damage(&asset, &mut rng), damage(&asset, &mut rng));
        // Each half of a gap has room for only one.
        if !truth[after..=after + 1].contains(&Status::New) {
            asset.add_like(like, after).unwrap();
            truth.insert(after + 1, Status::New);
        }
    }
    let mut earlier = asset.clone();
    for (defect, status) in truth.iter_mut().enumerate() {
        if *status == Status::New {
            earlier.grow(defect, 0.0).unwrap();
        } else if asset.defects()[defect].class != "splice" && rng.random_bool(0.2) {
            asset.grow(defect, 1.5).unwrap();
            *status = Status::Grown;
        }
    }

    let length = Route::whole(&asset).length_m;
    let mut record = |asset: Asset, later: bool| {
        let (reversed, skipped) = (later && rng.random(), rng.random_range(0.0..0.12) * length);
        let (start_m, length_m) = match looped {
            true => (
                rng.random_range(0.0..length),
                length * [1.0, 1.0, 1.1, 2.2][rng.random_range(0..4)],
            ),
            false => (if reversed { length - skipped } else { skipped }, 0.98 * (length - skipped)),
        };
        let distance_error = if later { rng.random_range(-0.02..0.02) } else { 0.0 };
        let run = Run { gain: rng.random_range(0.7..1.4), ..run };
        let mut recording = Recording::along(
            Route { start_m, length_m, reversed, distance_error },
            asset,
            run,
            rng.random(),
        )
        .unwrap();
        (common::samples(&mut recording), recording.labels(), length_m)
    };
    let (base, new) = (record(earlier, false), record(asset, true));
    let comparison = Compare { looped, ..Compare::default() }.run(&base.0, &new.0, None);
    Pair { comparison, labels: [base.1, new.1], lengths: [base.2, new.2], truth }
}

/// The defects that a sighting is of.
fn defects(sighting: &Option<Sighting>, run: &Inspection, labels: &[Label]) -> Vec<usize> {
    let Some(Sighting { findings, centre }) = sighting else { return Vec::new() };
    let places = findings
        .iter()
        .map(|&at| run.findings[at].place.along.clone())
        .chain(Some(*centre..*centre));
    let seen = |label: &&Label| {
        places.clone().any(|it| it.start <= label.metres.end && it.end >= label.metres.start)
    };
    labels.iter().filter(seen).map(|label| label.defect).collect()
}

/// For each true status: the defects, those paired rightly, and those with the right status.
type Tally = BTreeMap<Status, [usize; 3]>;

/// It counts the defects that both runs pass whole.
fn tally(Pair { comparison, labels, lengths, truth }: Pair, seed: u64) -> Tally {
    let Comparison { base, new, changes, .. } =
        comparison.unwrap_or_else(|error| panic!("seed {seed}: {error}"));
    let of = |change: &Change| {
        [defects(&change.base, &base, &labels[0]), defects(&change.new, &new, &labels[1])]
    };
    let mut tally = Tally::new();
    for (defect, &status) in truth.iter().enumerate() {
        let whole = |run: usize| {
            labels[run].iter().any(|it| {
                it.defect == defect && it.metres.start > 0.3 && it.metres.end < lengths[run] - 0.3
            })
        };
        let own: Vec<&Change> =
            changes.iter().filter(|change| of(change).concat().contains(&defect)).collect();
        let lies_in = |it: &Label, found: &cordscan_inspect::Finding| {
            it.defect == defect
                && found.place.rows.start < it.rows.end
                && it.rows.start < found.place.rows.end
        };
        let detected =
            labels[1].iter().any(|it| new.findings.iter().any(|found| lies_in(it, found)));
        if !(whole(0) && whole(1)) {
            continue;
        } else if status == Status::New && !detected {
            println!("seed {seed}, defect {defect}: added, but below the detection limit");
        } else {
            let paired =
                own.iter().any(|change| of(change).iter().all(|seen| seen.contains(&defect)));
            let right = match status {
                Status::Unchanged => own.iter().all(|change| change.status == status),
                _ => own.iter().any(|change| change.status == status),
            };
            if !right || paired == (status == Status::New) {
                let seen: Vec<_> =
                    own.iter().map(|it| (it.status, it.growth, &it.base, &it.new)).collect();
                println!("seed {seed}, defect {defect}, {status:?}: {seen:.2?}");
            }
            let counts = tally.entry(status).or_default();
            *counts =
                [counts[0] + 1, counts[1] + usize::from(paired), counts[2] + usize::from(right)];
        }
    }
    tally
}

fn check(name: &str, pair: impl Fn(u64) -> Pair + Sync) {
    let tallies: Vec<Tally> =
        (0..pairs()).into_par_iter().map(|seed| tally(pair(seed), seed)).collect();
    let sum = |status: Status, at: usize| {
        tallies.iter().filter_map(|it| it.get(&status)).map(|it| it[at]).sum::<usize>()
    };
    let [new, grown, unchanged] = [Status::New, Status::Grown, Status::Unchanged]
        .map(|status| [0, 1, 2].map(|at| sum(status, at)));
    println!("{name}: [all, paired, right] new {new:?}, grown {grown:?}, unchanged {unchanged:?}");
    assert!(100 * (grown[1] + unchanged[1]) >= 98 * (grown[0] + unchanged[0]));
    assert!(new[0] > 0 && new[2] == new[0]);
    assert!(grown[0] > 0 && 100 * grown[2] >= 95 * grown[0]);
    assert!(100 * (unchanged[0] - unchanged[2]) <= 2 * unchanged[0]);
}

#[test]
fn belts_are_compared_rightly() {
    check("belts, half of them as loops", |seed| {
        compare(belt(seed), Run::belt(), seed % 2 == 1, seed)
    });
}

#[test]
fn ropes_are_compared_rightly() {
    check("ropes", |seed| compare(rope(seed), Run::rope(), false, seed));
}

#[test]
fn different_assets_are_refused() {
    (0..pairs()).into_par_iter().for_each(|seed| {
        let (asset, run) = if seed % 2 == 0 {
            (belt as fn(_) -> _, Run::belt())
        } else {
            (rope as _, Run::rope())
        };
        let [base, new] = [seed, seed + 1000].map(|seed| common::record(asset(seed), run, seed).0);
        let outcome =
            Compare { looped: seed % 4 == 0, ..Compare::default() }.run(&base, &new, None);
        assert!(matches!(outcome, Err(Error::NoMatch { .. })), "seed {seed}");
    });
}

#[test]
fn a_splice_that_is_20_mm_longer_is_measured_to_within_5() {
    let errors = |seed: u64| {
        let (mut asset, mut rng) = (belt(seed), ChaCha8Rng::seed_from_u64(seed));
        let base = common::record(asset.clone(), Run::belt(), seed).0;
        let distance = |at: &usize| (asset.defects()[*at].metres.start - 45.0).abs() as u64;
        let splices =
            (0..asset.defects().len()).filter(|&at| asset.defects()[at].class == "splice");
        let splice = splices.min_by_key(distance).unwrap();
        let middle = asset.defects()[splice].metres.start + 0.5;
        asset.lengthen(splice, 0.02).unwrap();
        let (reversed, distance_error) = (seed % 2 == 1, rng.random_range(-0.02..0.02));
        let route = Route {
            start_m: if reversed { 89.0 } else { 1.0 },
            length_m: 87.0,
            reversed,
            distance_error,
        };
        let new = common::samples(&mut Recording::along(route, asset, Run::belt(), !seed).unwrap());
        let splices = Compare::default().run(&base, &new, None).unwrap().splices;
        let error = |it: &cordscan_inspect::Splice| {
            let longer = (it.base_m? - middle).abs() < it.length_m / 2.0;
            let measured =
                it.elongation.or_else(|| longer.then(|| panic!("seed {seed}: not measured")))?;
            Some((
                longer,
                1e3 * measured.metres - if longer { 20.0 } else { 0.0 },
                1e3 * measured.uncertainty_m,
            ))
        };
        splices.iter().filter_map(error).collect::<Vec<_>>()
    };
    let all: Vec<_> = (0..pairs()).into_par_iter().flat_map(errors).collect();
    let longer: Vec<f64> = all.iter().filter(|it| it.0).map(|it| it.1.abs()).collect();
    let worst = longer.iter().copied().fold(0.0, f64::max);
    let covered = all.iter().filter(|it| it.1.abs() <= it.2).count();
    let usual = cordscan_signal::median(&mut all.iter().map(|it| it.2).collect::<Vec<_>>());
    println!(
        "splices: off by {worst:.1} mm at most; {covered} of {} within their ±, usually {usual:.1} mm",
        all.len()
    );
    assert!(longer.len() as u64 == pairs() && worst <= 5.0, "{longer:.1?}");
    assert!(10 * covered >= 9 * all.len());
}
