//! Experiments on the signal chain. Their recordings are simulated.

pub mod counting;
pub mod denoising;
pub mod detection;
pub mod training;

use anyhow::Result;
use cordscan_inspect::{Axis, Label, Layout, Params, Recording, Samples, Span, Trained};
use cordscan_sim::{Asset, Belt, Rope, Run};

/// A simulated recording in memory, with its true labels.
pub struct Simulated {
    /// The recording.
    pub samples: Samples,
    /// What is truly in it.
    pub labels: Vec<Label>,
    /// Each label's broken wires or cords.
    pub broken: Vec<usize>,
}

impl Simulated {
    pub(crate) fn new(asset: Asset, run: Run, seed: u64) -> Result<Self> {
        let mut recording = cordscan_sim::Recording::new(asset, run, seed)?;
        let block = recording.next_block(usize::MAX).unwrap_or_default();
        let labels = recording
            .labels()
            .into_iter()
            .map(|truth| Label { class: truth.class, span: Span::Rows(truth.rows) });
        let layout = Layout::new(recording.channels(), Axis::Positions);
        Ok(Self {
            samples: Samples { layout, frames: block.frames, coordinates: block.positions_m },
            labels: labels.collect(),
            broken: recording
                .labels()
                .iter()
                .map(|it| recording.asset().defects()[it.defect].broken())
                .collect(),
        })
    }

    /// The default belt, at a varying speed.
    pub fn belt(seed: u64, length_m: f64) -> Result<Self> {
        Self::new(Belt { length_m, ..Belt::default() }.build(seed)?, Run::belt(), seed)
    }

    pub(crate) fn rope(seed: u64, length_m: f64) -> Result<Self> {
        Self::new(Rope { length_m, ..Rope::default() }.build(seed)?, Run::rope(), seed)
    }

    pub(crate) fn train(params: &Params, recordings: &[Self]) -> Result<Trained> {
        Ok(params.fit(
            &recordings
                .iter()
                .map(|one| (&one.samples as &dyn Recording, &one.labels[..]))
                .collect::<Vec<_>>(),
        )?)
    }

    /// A recording of `length` rows around each label that has room for one.
    pub(crate) fn windows(&self, length: usize) -> Vec<Self> {
        let Samples { layout, frames, coordinates } = &self.samples;
        let around = |(label, &broken): (&Label, &usize)| {
            let Span::Rows(rows) = &label.span else { return None };
            let first = rows.start.midpoint(rows.end).checked_sub(length / 2)?;
            let coordinates = coordinates.get(first..first + length)?.to_vec();
            let frames = frames[first * layout.channels..][..length * layout.channels].to_vec();
            let span = Span::Rows(rows.start.saturating_sub(first)..rows.end - first);
            Some(Self {
                samples: Samples { layout: *layout, frames, coordinates },
                labels: vec![Label { span, ..label.clone() }],
                broken: vec![broken],
            })
        };
        self.labels.iter().zip(&self.broken).filter_map(around).collect()
    }

    /// One channel, less its first value.
    fn channel(&self, channel: usize) -> Vec<f64> {
        let frames = &self.samples.frames;
        frames[channel..]
            .iter()
            .step_by(self.samples.layout.channels)
            .map(|x| x - frames[channel])
            .collect()
    }

    /// The channel with the highest peak.
    fn strongest(&self) -> Vec<f64> {
        let channels = (0..self.samples.layout.channels).map(|channel| self.channel(channel));
        channels.max_by(|a, b| peak(a).total_cmp(&peak(b))).unwrap_or_default()
    }
}

fn peak(signal: &[f64]) -> f64 {
    signal.iter().fold(0.0, |most, x| most.max(x.abs()))
}
