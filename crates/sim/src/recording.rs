//! A pass over an asset, as a stream of samples.

use std::f64::consts::TAU;
use std::ops::Range;

use rand::RngExt;
use rand::rngs::ChaCha8Rng;
use rand_distr::StandardNormal;

use crate::disturbance::Disturbances;
use crate::{Asset, Error, Fault, Route, Run, stream};

/// The time in which the speed swings up, down and back.
const SPEED_PERIOD_S: f64 = 40.0;
/// The same for the area channel's drift.
const AREA_DRIFT_S: f64 = 230.0;

/// A simulated recording. It is worked out as it is read, so any length takes little memory.
pub struct Recording {
    asset: Asset,
    route: Route,
    run: Run,
    disturbances: Disturbances,
    /// From a position on.
    fault: Option<(f64, Fault)>,
    /// For the area channel's noise, if there is one.
    area: Option<ChaCha8Rng>,
    next_row: usize,
    rows: usize,
}

/// Some rows of a recording.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Block {
    /// The samples, row after row.
    pub frames: Vec<f64>,
    /// Where each row was taken.
    pub positions_m: Vec<f64>,
}

/// Where a defect truly is.
#[derive(Clone, Debug, PartialEq)]
pub struct Label {
    /// Its class.
    pub class: String,
    /// Which of [`Asset::defects`] it is.
    pub defect: usize,
    /// In the recording's positions.
    pub metres: Range<f64>,
    /// In the recording.
    pub rows: Range<usize>,
}

impl Recording {
    /// A run over the whole asset. `seed` draws the disturbances.
    pub fn new(asset: Asset, run: Run, seed: u64) -> Result<Self, Error> {
        Self::along(Route::whole(&asset), asset, run, seed)
    }

    /// A run that may start elsewhere, go the other way, go round, or mismeasure the distance.
    pub fn along(route: Route, asset: Asset, run: Run, seed: u64) -> Result<Self, Error> {
        run.check()?;
        route.check()?;
        let disturbances = Disturbances::new(run, asset.channels(), seed);
        let rows = first_row_at(&run, route.length_m);
        Ok(Self { asset, route, run, disturbances, fault: None, area: None, next_row: 0, rows })
    }

    /// The same run, with a fault of the instrument from a position on.
    pub fn with_fault(self, from_m: f64, fault: Fault) -> Result<Self, Error> {
        fault.check().map(|()| Self { fault: Some((from_m, fault)), ..self })
    }

    /// The number of channels.
    pub fn channels(&self) -> usize {
        self.asset.channels() + usize::from(self.area.is_some())
    }

    /// The same run with one more channel, the last, for the metallic area. `seed` draws its noise.
    pub fn with_area(self, seed: u64) -> Self {
        Self { area: Some(stream(seed, 4)), ..self }
    }

    /// What is run over.
    pub fn asset(&self) -> &Asset {
        &self.asset
    }

    /// The number of rows in all.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The true defects whose middle the run passes, in its order.
    pub fn labels(&self) -> Vec<Label> {
        let Self { asset, route, run, .. } = self;
        let ends = [0.0, route.length_m].map(|x| (route.place(x) / asset.length_m).floor() as i64);
        let mut labels = Vec::new();
        for revolution in ends[0].min(ends[1])..=ends[0].max(ends[1]) {
            for (defect, it) in asset.defects.iter().enumerate() {
                let [a, b] = [it.metres.start, it.metres.end]
                    .map(|x| route.position(x + revolution as f64 * asset.length_m));
                if (0.0..route.length_m).contains(&a.midpoint(b)) {
                    let rows =
                        first_row_at(run, a.min(b))..first_row_at(run, a.max(b)).min(self.rows);
                    labels.push(Label {
                        class: it.class.clone(),
                        defect,
                        metres: a.min(b)..a.max(b),
                        rows,
                    });
                }
            }
        }
        labels.sort_by_key(|label| label.rows.start);
        labels
    }

    /// Up to `rows` more rows; `None` at the end.
    pub fn next_block(&mut self, rows: usize) -> Option<Block> {
        let rows = self.next_row..self.rows.min(self.next_row.saturating_add(rows));
        self.next_row = rows.end;
        let channels = self.channels();
        let mut block = Block { frames: vec![0.0; rows.len() * channels], positions_m: Vec::new() };
        for (row, frame) in rows.zip(block.frames.chunks_exact_mut(channels)) {
            let x = position(&self.run, row);
            let place = self.route.place(x).rem_euclid(self.asset.length_m);
            self.asset.add_field(place, frame);
            if let Some(rng) = &mut self.area {
                // It drifts far less than the others, as it must to be of use.
                let drift = 0.1
                    * self.run.drift
                    * (TAU * row as f64 / self.run.rate_hz / AREA_DRIFT_S).sin();
                let noise = self.run.noise * rng.sample::<f64, _>(StandardNormal);
                frame[channels - 1] =
                    self.run.gain * (self.asset.area_reading(place) + drift + noise);
            }
            let fault =
                self.fault.as_ref().filter(|(from_m, _)| x >= *from_m).map(|(_, fault)| fault);
            self.disturbances.apply(row as f64 / self.run.rate_hz, frame, fault);
            block.positions_m.push(x);
        }
        (!block.frames.is_empty()).then_some(block)
    }
}

fn position(run: &Run, row: usize) -> f64 {
    let (seconds, omega) = (row as f64 / run.rate_hz, TAU / SPEED_PERIOD_S);
    run.speed_m_s * (seconds + run.speed_variation * (1.0 - (omega * seconds).cos()) / omega)
}

fn first_row_at(run: &Run, x: f64) -> usize {
    // The swing only ever puts the run ahead of its mean speed.
    let mut rows = 0..(x / run.speed_m_s * run.rate_hz) as usize + 1;
    while !rows.is_empty() {
        let middle = rows.start.midpoint(rows.end);
        rows = if position(run, middle) < x { middle + 1..rows.end } else { rows.start..middle };
    }
    rows.start
}
