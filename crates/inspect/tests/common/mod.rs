//! Simulated recordings for the tests.

#![allow(dead_code, reason = "each test file uses its own part")]

use cordscan_inspect::{Axis, Label, Layout, Samples, Span};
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
