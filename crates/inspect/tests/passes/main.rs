//! A pass is earned, on random simulated assets with random damage and faults. `CORDSCAN_DRAWS` sets
//! how many.

#[path = "../common/mod.rs"]
mod common;
mod instrument;
mod splices;

use std::collections::BTreeMap;
use std::ops::Range;

use common::Kind;
use cordscan_inspect::{Error, Inspection, Quantity, Rule, Standing, Verdict, inspect};
use cordscan_sim::{Damage, Defect, Fault, Recording};
use instrument::{Instrument, breaks_in};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

/// The draws that share an instrument, its model and its calibration.
const DRAWS_PER_INSTRUMENT: u64 = 25;

/// The seeds of the instruments to draw.
fn instruments() -> Range<u64> {
    let setting =
        |name, default| std::env::var(name).map_or(default, |value: String| value.parse().unwrap());
    let (draws, first): (u64, u64) =
        (setting("CORDSCAN_DRAWS", 100), setting("CORDSCAN_FIRST_INSTRUMENT", 0));
    first..first + draws.div_ceil(DRAWS_PER_INSTRUMENT)
}

struct Outcome {
    what: String,
    /// Whether there is anything that rightly keeps it from passing, but the count.
    impaired: bool,
    /// The true sum in the worst window, over the limit.
    share: f64,
    /// `None` if the recording was refused.
    verdict: Option<Verdict>,
}

impl Outcome {
    fn passes(&self) -> bool {
        self.verdict.as_ref().is_some_and(|it| it.standing == Standing::Below)
    }

    fn is_reached(&self) -> bool {
        self.share >= 1.0
    }

    fn is_sound(&self) -> bool {
        self.share < 1.0 / 3.0 && !self.impaired
    }

    /// The first thing that keeps it from passing.
    fn cause(&self) -> &'static str {
        let review = self.verdict.iter().flat_map(|it| &it.review).next();
        review.map_or("limit_reached", |it| it.cause.name())
    }

    /// As it comes, since many draws take long.
    fn show_if_wrong(&self) {
        if self.is_reached() && self.passes() {
            println!("false pass at {}", self.what);
        } else if self.is_sound() && !self.passes() {
            println!("{} at {}", self.cause(), self.what);
        }
    }
}

/// By the model, and by the calibration.
fn draw(instrument: &Instrument, seed: u64) -> [Outcome; 2] {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let (mut asset, length_m, rule) = instrument.asset(&mut rng);
    let middle = |metres: &Range<f64>| metres.start.midpoint(metres.end);
    // Where each thing is that the model's rule counts, and each broken wire or cord.
    let places = |count: fn(&Defect) -> usize| {
        Vec::from_iter(asset.defects().iter().flat_map(|it| vec![middle(&it.metres); count(it)]))
    };
    let (mut truth, mut broken) = (places(|it| breaks_in(&it.class)), places(Defect::broken));

    let (is_rope, limit) = (matches!(instrument.kind, Kind::Rope(_)), rule.limit as usize);
    let (at_m, breaks) =
        (rng.random_range(0.1..0.6) * length_m, rng.random_range(limit..limit + 3));
    let long = at_m..rng.random_range(at_m + 1.0..length_m);
    let splice = asset.defects().iter().find(|it| it.class == "splice");
    let in_splice = splice.map(|it| rng.random_range(it.metres.clone()));
    let splices = asset.defects().iter().filter(|it| it.class == "splice");
    let splices = Vec::from_iter(splices.map(|it| it.metres.clone()));
    let scattered = |length: f64| Damage::Scattered { metres: at_m..at_m + length, breaks };
    let damage = match (rng.random_range(0..12), in_splice) {
        (0, Some(at_m)) => vec![Damage::Together { at_m, breaks: rng.random_range(2..32) }],
        (0 | 1, _) => vec![Damage::Together { at_m, breaks }],
        (2, _) => vec![scattered(rng.random_range(0.02..0.5) * rule.window_m)],
        (3, _) => vec![scattered(rule.window_m.min(length_m - at_m))],
        (4, _) => {
            let per_metre = rng.random_range(10.0..if is_rope { 300.0 } else { 60.0 });
            vec![Damage::Scattered {
                metres: 0.0..length_m,
                breaks: (per_metre * length_m) as usize,
            }]
        }
        (5, _) => {
            let pitch_m = rng.random_range(0.012..0.06) * if is_rope { 1.0 } else { 5.0 };
            vec![Damage::Regular {
                metres: if rng.random() { long } else { 0.0..length_m },
                pitch_m,
            }]
        }
        (6, _) => vec![Damage::Corrosion { metres: long }, scattered(0.5 * rule.window_m)],
        _ => Vec::new(),
    };
    for damage in &damage {
        let places = asset.add_damage(damage, rng.random()).unwrap();
        // On a belt, cords that are cut together are one finding.
        let together = !is_rope && matches!(damage, Damage::Together { .. });
        broken.extend(&places);
        truth.extend(places.into_iter().take(if together { 1 } else { usize::MAX }));
    }

    let (from_m, first) =
        (if rng.random() { 0.0 } else { 0.5 * at_m }, rng.random_range(0..asset.channels() / 2));
    let choice = if damage.is_empty() { usize::MAX } else { rng.random_range(0..10) };
    let fault = match choice {
        0 => Some(Fault::Noise(rng.random_range(2.0..50.0))),
        1 => Some(Fault::Gain(rng.random_range(0.15..0.9))),
        2 => Some(Fault::Magnet(rng.random_range(0.0..0.9))),
        3 => Some(Fault::Unplugged(first..first + asset.channels() / 2)),
        _ => None,
    };
    let lifted = (choice == 4).then(|| rng.random_range(1.1..1.6));
    lifted.into_iter().for_each(|times| asset.lift_sensors(times).unwrap());
    let mut recording = Recording::new(asset, instrument.run, rng.random()).unwrap();
    if let Some(fault) = fault.clone() {
        recording = recording.with_fault(from_m, fault).unwrap();
    }

    let samples = common::samples(&mut recording);
    // One cut is up to three cords, so a belt's limit in cords is drawn as a rope's is in wires.
    let in_cords = if is_rope { rule.limit } else { 2.0 * rule.limit + 2.0 };
    let counted = Rule { quantity: Quantity::Broken(1.0), limit: in_cords, ..rule.clone() };
    // Corrosion and cuts in a splice can't be counted, and must be looked at.
    let is_diffuse = |it: &Damage| {
        matches!(it, Damage::Corrosion { .. })
            || matches!(it, Damage::Together { at_m, .. } if splices.iter().any(|it| it.contains(at_m)))
    };
    let outcome = |run: Result<Inspection, Error>, rule: &Rule, truth: &[f64]| {
        let in_window = |from: &f64| {
            truth.iter().filter(|at| (0.0..=rule.window_m).contains(&(*at - from))).count()
        };
        let refused = |refusal| assert!(fault.is_some(), "draw {seed}: {refusal}");
        Outcome {
            what: format!(
                "draw {seed}: {damage:?}, {fault:?} from {from_m:.1}, lifted {lifted:?}, {rule:?}"
            ),
            impaired: fault.is_some() || lifted.is_some() || damage.iter().any(is_diffuse),
            share: truth.iter().map(in_window).max().unwrap_or(0) as f64 / rule.limit,
            verdict: run
                .map_err(refused)
                .ok()
                .map(|run| rule.judge(&run, &run.splices(), None).unwrap()),
        }
    };
    [
        outcome(inspect(&samples, Some(&instrument.model)), &rule, &truth),
        outcome(instrument.kind.measure(samples, &instrument.calibration), &counted, &broken),
    ]
}

#[test]
fn none_that_reaches_a_limit_passes_and_most_sound_ones_do() {
    let of_instrument = |number: u64| {
        let instrument = Instrument::draw(number);
        let draws = (0..DRAWS_PER_INSTRUMENT).map(|at| draw(&instrument, 1000 * number + at));
        Vec::from_iter(draws.inspect(|both| both.iter().for_each(Outcome::show_if_wrong)))
    };
    let outcomes: Vec<[Outcome; 2]> =
        instruments().into_par_iter().flat_map_iter(of_instrument).collect();
    let [trained, calibrated] = [(0, "a model"), (1, "a calibration")].map(|(at, name)| {
        println!("{} draws, by {name}:", outcomes.len());
        tally(&Vec::from_iter(outcomes.iter().map(|both| &both[at])))
    });
    assert!(trained.0.is_empty() && calibrated.0.is_empty(), "{:#?}", [trained.0, calibrated.0]);
    // Asking for review everywhere is no answer.
    assert!(trained.1 >= 0.9 && calibrated.1 >= 0.95);
}

#[test]
fn damage_that_shows_least_doesnt_pass() {
    let draws = [
        (8_010_022, "a crowd of breaks"),
        (8_020_006, "a train of breaks between two sensors"),
        (10_054_006, "the same under one"),
        (10_016_021, "the same, at a harmonic of the strand wave"),
        (8_078_004, "a train that shows only at its ends"),
        (9_006_009, "a short train"),
        (2_024, "the same in a burst of noise"),
        (8_035_023, "three cuts in one finding"),
        (9_049_009, "cuts under a lifted head"),
        (10_037_022, "cuts that run into a splice"),
        (8_049_003, "three faint cuts beside a splice's steps"),
    ];
    draws.into_par_iter().for_each(|(seed, what)| {
        let both = draw(&Instrument::draw(seed / 1000), seed);
        assert!(both.iter().any(Outcome::is_reached), "{what}");
        assert!(!both.iter().any(|it| it.is_reached() && it.passes()), "{what}");
    });
}

#[test]
fn sound_assets_that_are_easily_misread_pass() {
    let (model, calibration) = (0, 1);
    let draws = [
        (11_011_007, calibration, "faint sources join two steps of a splice"),
        (12_035_017, calibration, "a splice under sensors that are far apart"),
        (12_000_055, model, "a faint break in a burst of noise"),
    ];
    draws.into_par_iter().for_each(|(seed, by, what)| {
        let outcome = &draw(&Instrument::draw(seed / 1000), seed)[by];
        assert!(outcome.is_sound() && outcome.passes(), "{what}");
    });
}

/// The false passes, and the share of sound assets that pass.
fn tally<'a>(outcomes: &[&'a Outcome]) -> (Vec<&'a String>, f64) {
    let reached = Vec::from_iter(outcomes.iter().copied().filter(|it| it.is_reached()));
    let sound = Vec::from_iter(outcomes.iter().copied().filter(|it| it.is_sound()));
    let mut causes = BTreeMap::<_, usize>::new();
    for outcome in sound.iter().filter(|it| !it.passes()) {
        *causes.entry(outcome.cause()).or_default() += 1;
    }
    let wrong = Vec::from_iter(reached.iter().filter(|it| it.passes()).map(|it| &it.what));
    let right = sound.iter().filter(|it| it.passes()).count();
    println!("  {} of {} that reach the limit pass", wrong.len(), reached.len());
    println!("  {right} of {} under a third of it pass; the others: {causes:?}", sound.len());
    assert!(sound.len() > outcomes.len() / 10 && reached.len() > outcomes.len() / 10);
    (wrong, right as f64 / sound.len() as f64)
}
