//! A random simulated head, trained and calibrated.

use cordscan_inspect::{Calibration, Model, Params, Quantity, Rule};
use cordscan_sim::{Asset, Belt, Recording, Rope, Run};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use crate::common::{self, Kind};

pub struct Instrument {
    pub kind: Kind,
    pub run: Run,
    pub model: Model,
    pub calibration: Calibration,
}

impl Instrument {
    /// A rope's for an even seed, and a belt's for an odd one.
    pub fn draw(seed: u64) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let (kind, run) = if seed.is_multiple_of(2) {
            let diameter_m = rng.random_range(0.02..0.04);
            let (lift_off_m, lay_length_m) = (rng.random_range(0.007..0.012), 6.5 * diameter_m);
            let strand_wave = rng.random_range(0.15..0.4);
            (
                Kind::Rope(Rope {
                    diameter_m,
                    lift_off_m,
                    lay_length_m,
                    strand_wave,
                    ..Rope::default()
                }),
                Run::rope(),
            )
        } else {
            let (sensors, lift_off_m) = (rng.random_range(12..=24), rng.random_range(0.025..0.04));
            (
                Kind::Belt(Belt { sensors, lift_off_m, mix: [1.0, 2.0, 0.0], ..Belt::default() }),
                Run::belt(),
            )
        };
        let run = Run {
            noise: rng.random_range(0.02..0.06),
            speed_variation: rng.random_range(0.0..0.15),
            ..run
        };
        let build = |seed| {
            let asset = match kind {
                Kind::Belt(belt) => Belt { length_m: 90.0, clear_m: 2.5, ..belt }.build(seed),
                Kind::Rope(rope) => Rope { length_m: 25.0, clear_m: 0.6, ..rope }.build(seed),
            };
            asset.unwrap()
        };
        let record = |seed| common::record(build(seed), run, seed);
        let ((a, a_labels), (b, b_labels)) = (record(rng.random()), record(rng.random()));
        let model = Params::default().fit(&[(&a, &a_labels), (&b, &b_labels)]).unwrap().model;
        let seed = rng.random();
        let calibration = kind.calibrate_anyhow(Recording::new(build(seed), run, seed).unwrap());
        Self { kind, run, model, calibration }
    }

    /// An asset in service, and a rule for it.
    pub fn asset(&self, rng: &mut ChaCha8Rng) -> (Asset, f64, Rule) {
        let (asset, length_m, window_m, quantity, limit) = match self.kind {
            Kind::Belt(belt) => {
                let belt = Belt { length_m: 30.0, clear_m: 5.0, mix: [1.0, 0.5, 0.0], ..belt };
                let cuts = Quantity::Findings(Some("broken_cord".into()));
                (
                    belt.build(rng.random()),
                    belt.length_m,
                    rng.random_range(1.0..10.0),
                    cuts,
                    rng.random_range(1..=8),
                )
            }
            Kind::Rope(rope) => {
                let rope = Rope {
                    length_m: 10.0,
                    clear_m: 2.0,
                    max_wires: rng.random_range(1..=4),
                    ..rope
                };
                let wires = self
                    .model
                    .classes()
                    .iter()
                    .map(|class| (class.clone(), breaks_in(class) as f64));
                let (window_m, wires) =
                    (rng.random_range(0.1..1.0), Quantity::Weighted(wires.collect()));
                (rope.build(rng.random()), rope.length_m, window_m, wires, rng.random_range(4..=16))
            }
        };
        (
            asset.unwrap(),
            length_m,
            Rule { window_m, quantity, limit: limit.into(), inclusive: true },
        )
    }
}

pub fn breaks_in(class: &str) -> usize {
    class[..1].parse().unwrap_or(usize::from(class == "broken_cord"))
}
