//! Cuts in a splice, where they are hardest to tell from the cords' own ends.

use std::ops::Range;

use cordscan_inspect::{Finding, Inspection, Samples, inspect};
use cordscan_sim::{Belt, Damage, Recording};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

use crate::common::{self, Kind};
use crate::instrument::Instrument;

/// A splice with damage in it: where it is, and how many cords are cut.
type Cut = (Range<f64>, usize);

/// A belt that has only splices, each with some damage between its first cord end and its last.
fn record(
    (instrument, belt): (&Instrument, Belt),
    rng: &mut ChaCha8Rng,
    damage: impl Fn(Range<f64>, &mut ChaCha8Rng) -> Damage,
) -> (Samples, Vec<Cut>) {
    let mut asset =
        Belt { clear_m: 2.5, mix: [1.0, 0.0, 0.0], ..belt }.build(rng.random()).unwrap();
    let (splices, margin) = (asset.defects().to_vec(), 2.0 * belt.lift_off_m);
    let cuts = Vec::from_iter(splices.into_iter().map(|it| {
        let damage = damage(it.metres.start + margin..it.metres.end - margin, rng);
        (it.metres, asset.add_damage(&damage, rng.random()).unwrap().len())
    }));
    (common::samples(&mut Recording::new(asset, instrument.run, rng.random()).unwrap()), cuts)
}

/// For each splice, by how many its cuts exceed the `most` that it is taken to hold as a sound one.
fn missed(run: &Inspection, cuts: &[Cut], most: impl Fn(&Finding) -> f64) -> Vec<f64> {
    let of_splice = |(metres, cords): &Cut| {
        let own =
            run.findings.iter().chain(&run.dismissed).filter(|it| {
                it.place.along.start < metres.end && metres.start < it.place.along.end
            });
        let bound =
            |it: &Finding| if it.sound_splice && !it.unbounded { most(it) } else { f64::INFINITY };
        (*cords as f64 - own.map(bound).sum::<f64>()).max(0.0)
    };
    cuts.iter().map(of_splice).collect()
}

/// By the model, of one cut anywhere; and by the calibration, of up to four together on a step.
fn draw(seed: u64) -> Option<[Vec<f64>; 2]> {
    let (instrument, mut rng) = (Instrument::draw(seed), ChaCha8Rng::seed_from_u64(seed));
    let Kind::Belt(belt) = instrument.kind else { return None };
    let of_length = |length_m| (&instrument, Belt { length_m, ..belt });

    let (samples, cuts) =
        record(of_length(200.0), &mut rng, |metres, _| Damage::Scattered { metres, breaks: 1 });
    let trained = missed(&inspect(&samples, Some(&instrument.model)).unwrap(), &cuts, |_| 0.0);

    // The first step slants by up to 0.18 m.
    let (samples, cuts) = record(of_length(50.0), &mut rng, |metres, rng| Damage::Together {
        at_m: metres.start + rng.random_range(0.0..0.08),
        breaks: rng.random_range(1..=4),
    });
    let run = instrument.kind.measure(samples, &instrument.calibration).unwrap();
    Some([trained, missed(&run, &cuts, |it| it.broken().unwrap().most)])
}

#[test]
fn few_cuts_in_a_splice_go_unnoticed() {
    let belts = crate::instruments().into_par_iter().filter(|seed| seed % 2 == 1);
    let all: Vec<_> = belts.filter_map(draw).collect();
    let [trained, calibrated] = [(0, "a model"), (1, "a calibration")].map(|(at, name)| {
        let missed = Vec::from_iter(all.iter().flat_map(|both| &both[at]));
        let more_than = |cords: f64| missed.iter().filter(|&&&it| it > cords).count();
        let (some, several) = (more_than(0.0), more_than(1.0));
        println!("by {name}, {some} of {} splices miss a cut, and {several} several", missed.len());
        assert!(several == 0 && missed.len() > 10);
        some as f64 / missed.len() as f64
    });
    assert!(trained < 0.1 && calibrated < 0.1);
}
