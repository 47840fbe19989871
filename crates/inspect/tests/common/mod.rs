//! Simulated recordings for the tests.

#![allow(dead_code, reason = "each test file uses its own part")]

use cordscan_inspect::{
    AssetKind, Axis, Calibrate, Calibration, Component, Error, Geometry, Inspection, Inspector,
    Known, Label, Layout, RopeSetup, Samples, Span, Truth,
};
use cordscan_sim::{Asset, Belt, Recording, Rope, Run};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;

pub type Labelled = (Samples, Vec<Label>);

pub fn samples(recording: &mut Recording) -> Samples {
    let block = recording.next_block(usize::MAX).unwrap();
    let layout = Layout::new(recording.channels(), Axis::Positions);
    Samples { layout, frames: block.frames, coordinates: block.positions_m }
}

pub fn record(asset: Asset, run: Run, seed: u64) -> Labelled {
    let mut recording = Recording::new(asset, run, seed).unwrap();
    let label =
        |truth: cordscan_sim::Label| Label { class: truth.class, span: Span::Rows(truth.rows) };
    (samples(&mut recording), recording.labels().into_iter().map(label).collect())
}

pub fn belt(seed: u64, length_m: f64) -> Labelled {
    record(Belt { length_m, ..Belt::default() }.build(seed).unwrap(), Run::belt(), seed)
}

pub fn rope(seed: u64, length_m: f64) -> Labelled {
    record(Rope { length_m, ..Rope::default() }.build(seed).unwrap(), Run::rope(), seed)
}

/// White noise of deviation 1.
pub fn noise(rows: usize, channels: usize) -> Samples {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let frames = (0..rows * channels).map(|_| rng.sample(StandardNormal)).collect();
    Samples { layout: Layout::new(channels, Axis::Samples), frames, coordinates: Vec::new() }
}

/// Adds a two-lobed pulse whose lobes are `apart` samples apart.
pub fn add_pulse(samples: &mut Samples, at: usize, channel: usize, apart: f64, height: f64) {
    for (row, frame) in samples.frames.chunks_mut(samples.layout.channels).enumerate() {
        let u = 2.0 * (row as f64 - at as f64) / apart;
        frame[channel] += height * u * (0.5 - u * u / 2.0).exp();
    }
}

/// A simulated asset's kind, and the head around it.
#[derive(Clone, Copy)]
pub enum Kind {
    Belt(Belt),
    Rope(Rope),
}

impl Kind {
    /// The samples, with what a profile would say of them.
    pub fn profiled(self, samples: Samples) -> Samples {
        let (asset, lift_off_m, rope) = match self {
            Self::Belt(belt) => (AssetKind::Belt, belt.lift_off_m, None),
            Self::Rope(Rope { diameter_m, lift_off_m, .. }) => {
                (AssetKind::Rope, lift_off_m, Some(RopeSetup { diameter_m, lift_off_m }))
            }
        };
        Samples {
            layout: Layout {
                asset: Some(asset),
                lift_off_m: Some(lift_off_m),
                rope,
                ..samples.layout
            },
            ..samples
        }
    }

    pub fn how(self) -> Calibrate {
        match self {
            Self::Rope(rope) => Calibrate {
                geometry: Geometry::Rope { diameter_m: rope.diameter_m },
                components: vec![Component::Axial, Component::Radial, Component::Tangential],
            },
            Self::Belt(belt) => {
                let (cord_pitch_m, sensor_pitch_m) =
                    (Belt::CORD_PITCH_M, belt.width_m / belt.sensors as f64);
                let first_sensor_m = (sensor_pitch_m - cord_pitch_m) / 2.0;
                Calibrate {
                    geometry: Geometry::Belt {
                        cords: belt.cords(),
                        cord_pitch_m,
                        sensor_pitch_m,
                        first_sensor_m,
                    },
                    components: Vec::new(),
                }
            }
        }
    }

    /// On a run over a test piece, all of whose defects are known.
    pub fn calibrate(self, mut recording: Recording) -> Calibration {
        let (known, samples) = (known(&recording), self.profiled(samples(&mut recording)));
        self.how().run(&[&samples], &[], &known).unwrap()
    }

    /// The same, as its user would go on if one label is refused: without that.
    pub fn calibrate_anyhow(self, mut recording: Recording) -> Calibration {
        let (mut known, samples) = (known(&recording), self.profiled(samples(&mut recording)));
        match self.how().run(&[&samples], &[], &known) {
            Err(Error::Known { known: refused, cause }) => {
                println!("left out {:?}, which {cause}", known.remove(refused));
                self.how().run(&[&samples], &[], &known).unwrap()
            }
            other => other.unwrap(),
        }
    }

    pub fn measure(self, samples: Samples, calibration: &Calibration) -> Result<Inspection, Error> {
        let samples = self.profiled(samples);
        Inspector::new(samples.layout, None)?
            .with_calibration(Some(calibration))?
            .folding_passes()
            .read(&samples)
    }
}

pub fn known(recording: &Recording) -> Vec<Known> {
    let known = |label: cordscan_sim::Label| {
        let truth = match recording.asset().defects()[label.defect].broken() {
            0 => (label.class == "splice").then_some(Truth::Splice)?,
            broken => Truth::Broken(broken as u32),
        };
        Some(Known { recording: 0, span: Span::Rows(label.rows), truth })
    };
    recording.labels().into_iter().filter_map(known).collect()
}
