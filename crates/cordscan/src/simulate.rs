//! Simulated recordings, in memory or as files.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;

use cordscan_inspect::{
    self as chain, AREA_LOSS, Axis, Block, Blocks, Channel, Label, Layout, Span,
};
use cordscan_sim::{self as sim, Belt, Rope, Route, Run};

use crate::error::{Result, ensure, invalid};
use crate::output::first_bytes;
use crate::recording::SIMULATED;
use crate::{FileKind, LabelledRecording, Output, Outputs, Recording, labels_path};

const BLOCK_ROWS: usize = 4096;
const LABELS_HEADER: &str = "start_sample,end_sample,start_m,end_m,class";
const SIZES_HEADER: &str = ",broken,area_loss";
/// A sized rope's losses: where they start and end, as shares of its length, and their percentages.
const LOSSES: [(f64, f64, f64); 2] = [(0.25, 0.3, 3.0), (0.6, 0.8, 7.0)];
const CLASSES: [&str; 8] =
    ["splice", "broken_cord", "fatigue", "1_wire", "2_wires", "3_wires", "4_wires", AREA_LOSS];

const RECORDING: FileKind = FileKind { name: "a simulated recording", is_own: is_simulation };
const LABELS: FileKind =
    FileKind { name: "a simulation's labels file", is_own: is_simulations_labels };

/// What is inspected.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Asset {
    /// A steel-cord belt under 12 sensors.
    Belt,
    /// A wire rope in a ring of 8 three-axis sensors.
    Rope,
}

/// A **simulated** run with known defects. It is for trying the software, not for training a model for real use.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Simulation {
    /// What it is of.
    pub asset: Asset,
    /// The same seed gives the same recording.
    pub seed: u64,
    /// Default: 200 m of belt, or 60 m of rope.
    pub length_m: Option<f64>,
    /// Whether it is a later run of the same asset: worn further, from another start, and with a distance error.
    pub later: bool,
    /// Whether it is for measuring: it has the [effects](sim::Effects) that a fit doesn't model, and its labels
    /// file gives sizes. A belt has 24 sensors; a rope has two losses of area, and the channel `area`.
    pub sized: bool,
}

impl Simulation {
    /// With seed 0 and the default length.
    pub fn new(asset: Asset) -> Self {
        Self { asset, seed: 0, length_m: None, later: false, sized: false }
    }

    /// The recording, which is worked out as it is read, and its true labels.
    pub fn labelled(&self) -> Result<LabelledRecording> {
        let label = |truth: sim::Label| Label { class: truth.class, span: Span::Rows(truth.rows) };
        let labels = self.start()?.labels().into_iter().map(label).collect();
        Ok(LabelledRecording {
            recording: Recording::new("simulated", Rows(*self)).simulated(),
            labels,
        })
    }

    /// Writes the recording as CSV. `progress` is told the rows so far, and all of them.
    pub fn write_csv(&self, out: impl Write, progress: impl Fn(usize, usize)) -> Result<()> {
        self.write(&mut self.start()?, out, progress)
    }

    /// Checks the two files that [`Simulation::save`] writes, among a job's others.
    pub fn claim(outputs: &mut Outputs, path: &Path) -> Result<[Output; 2]> {
        let is_text = |extension: &std::ffi::OsStr| {
            ["csv", "txt"].iter().any(|it| extension.eq_ignore_ascii_case(it))
        };
        ensure!(
            path.extension().is_none_or(is_text),
            "a simulated recording is CSV; call it NAME.csv"
        );
        // Labels without a simulation beside them belong to some other recording of that name.
        let labels =
            if is_simulation(path) { LABELS } else { FileKind { is_own: |_| false, ..LABELS } };
        Ok([outputs.claim(path, RECORDING)?, outputs.claim(&labels_path(path), labels)?])
    }

    /// Writes the recording as CSV, and its labels file beside it.
    pub fn save(&self, output: impl Into<Output>, progress: impl Fn(usize, usize)) -> Result<()> {
        let (Output { path, force }, mut run) = (output.into(), self.start()?);
        let [recording, labels] = Self::claim(&mut Outputs::new([""; 0], force), &path)?;
        recording.write(RECORDING, |file| self.write(&mut run, file, progress))?;
        labels.write(LABELS, |file| {
            writeln!(file, "{LABELS_HEADER}{}", if self.sized { SIZES_HEADER } else { "" })?;
            for sim::Label { class, metres, rows, defect } in run.labels() {
                let sizes =
                    self.sized.then(|| format!(",{},", run.asset().defects()[defect].broken()));
                let (start, end, sizes) = (metres.start, metres.end, sizes.unwrap_or_default());
                writeln!(file, "{},{},{start:.4},{end:.4},{class}{sizes}", rows.start, rows.end)?;
            }
            for (metres, percent) in run.asset().losses() {
                writeln!(file, ",,{:.4},{:.4},{AREA_LOSS},,{percent}", metres.start, metres.end)?;
            }
            Ok(())
        })
    }

    fn belt(&self) -> Belt {
        let usual = Belt::default();
        // Counting cords needs sensors that are less than a lift-off apart.
        let sensors = if self.sized { 2 * usual.sensors } else { usual.sensors };
        Belt { length_m: self.length_m.unwrap_or(200.0), sensors, ..usual }
    }

    fn has_area(&self) -> bool {
        self.sized && self.asset == Asset::Rope
    }

    fn channel_names(&self) -> Vec<String> {
        let (kinds, count) = match self.asset {
            Asset::Belt => (&["sensor"][..], self.belt().sensors),
            Asset::Rope => (&["axial", "radial", "tangential"][..], 8),
        };
        kinds
            .iter()
            .flat_map(|kind| (1..=count).map(move |number| format!("{kind}_{number}")))
            .chain(self.has_area().then(|| "area".to_owned()))
            .collect()
    }

    fn start(&self) -> Result<sim::Recording> {
        ensure!(
            !(self.later && self.sized),
            "a later run has no sizes; give only one of --later and --sized"
        );
        let (mut asset, run) = match self.asset {
            Asset::Belt => (self.belt().build(self.seed)?, Run::belt()),
            Asset::Rope => (
                Rope { length_m: self.length_m.unwrap_or(60.0), ..Rope::default() }
                    .build(self.seed)?,
                Run::rope(),
            ),
        };
        if self.later {
            return later(asset, run, self.seed);
        } else if self.sized {
            asset = asset.with_effects(sim::Effects::usual(), self.seed)?;
        }
        let length_m = Route::whole(&asset).length_m;
        for (start, end, percent) in LOSSES.into_iter().filter(|_| self.has_area()) {
            asset.lose_area(start * length_m..end * length_m, percent)?;
        }
        let recording = sim::Recording::new(asset, run, self.seed)?;
        Ok(if self.has_area() { recording.with_area(self.seed) } else { recording })
    }

    fn write(
        &self,
        run: &mut sim::Recording,
        mut out: impl Write,
        progress: impl Fn(usize, usize),
    ) -> Result<()> {
        writeln!(out, "{SIMULATED}\nposition_m,{}", self.channel_names().join(","))?;
        let (mut csv, mut rows) = (csv::Writer::from_writer(out), 0);
        while let Some(block) = run.next_block(BLOCK_ROWS) {
            for (position, frame) in
                block.positions_m.iter().zip(block.frames.chunks_exact(run.channels()))
            {
                let samples = Vec::from_iter(frame.iter().map(|x| (x * 1e3).round() / 1e3));
                csv.serialize(((position * 1e6).round() / 1e6, samples))?;
            }
            rows += block.positions_m.len();
            progress(rows, run.rows());
        }
        Ok(csv.flush()?)
    }
}

/// Two defects have grown by 60%, one is new, and the middle splice is 20 mm longer.
fn later(mut asset: sim::Asset, run: Run, seed: u64) -> Result<sim::Recording> {
    let all = 0..asset.defects().len();
    let (splices, damage): (Vec<_>, Vec<_>) =
        all.partition(|&at| asset.defects()[at].class == "splice");
    let last = damage.get(3..).and_then(<[usize]>::last);
    let last = *last.ok_or_else(|| invalid!("--later needs more defects; raise --length"))?;
    [1, 2].into_iter().try_for_each(|third| asset.grow(damage[third * damage.len() / 3], 1.6))?;
    splices.get(splices.len() / 2).map(|&splice| asset.lengthen(splice, 0.02)).transpose()?;
    asset.add_like(last, damage[damage.len() / 2])?;
    let route = Route {
        start_m: 0.3,
        length_m: 0.99 * Route::whole(&asset).length_m - 0.3,
        reversed: false,
        distance_error: 0.01,
    };
    Ok(sim::Recording::along(route, asset, Run { gain: 1.05, ..run }, !seed)?)
}

/// A simulation's rows, for the chain.
struct Rows(Simulation);

impl chain::Recording for Rows {
    fn layout(&self) -> Layout {
        Layout::new(self.0.channel_names().len(), Axis::Positions)
    }

    fn channels(&self) -> Vec<Channel> {
        self.0.channel_names().into_iter().map(|name| Channel { name, unit: None }).collect()
    }

    fn blocks(&self) -> std::result::Result<Blocks<'_>, chain::Error> {
        let mut run = self.0.start().map_err(|cause| chain::Error::Source(cause.into()))?;
        let block = |it: sim::Block| {
            Ok(Block { frames: it.frames.into(), coordinates: it.positions_m.into() })
        };
        Ok(Box::new(std::iter::from_fn(move || run.next_block(BLOCK_ROWS).map(block))))
    }
}

fn is_simulation(path: &Path) -> bool {
    first_bytes(path, SIMULATED.len() + 1) == format!("{SIMULATED}\n").as_bytes()
}

/// Whether every line is as the simulator writes it.
fn is_simulations_labels(path: &Path) -> bool {
    let is_label = |line: &str| match line.split(',').collect::<Vec<_>>()[..] {
        [_, _, start, end, class] | [_, _, start, end, class, _, _] => {
            let four_decimals =
                |cell: &str| cell.split_once('.').is_some_and(|(_, decimals)| decimals.len() == 4);
            four_decimals(start) && four_decimals(end) && CLASSES.contains(&class)
        }
        _ => false,
    };
    let starts_with = |header: String| first_bytes(path, header.len()) == header.as_bytes();
    let lines = std::fs::File::open(path).map(|file| BufReader::new(file).lines().skip(1));
    ["", SIZES_HEADER].iter().any(|more| starts_with(format!("{LABELS_HEADER}{more}\n")))
        && lines.is_ok_and(|mut lines| lines.all(|line| line.is_ok_and(|line| is_label(&line))))
}
