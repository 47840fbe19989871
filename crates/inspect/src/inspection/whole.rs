//! Inspects a whole recording: each of its assets, each pass over them, and their metallic area.

use std::borrow::Cow;

use cordscan_core::OutOfRange;
use cordscan_signal::median_of;
use rayon::prelude::*;

use super::findings::Finding;
use super::fold::fold;
use super::inspector::Inspector;
use super::passes::Passes;
use super::result::Inspection;
use crate::chain::Turns;
use crate::measure::{AreaLog, Sensitivity};
use crate::{
    AREA_LOSS, AreaTrace, Axis, Block, Break, BreakScale, Channel, Error, Model, Place, Recording,
    Unit,
};

/// The least loss of area that is a finding, in percent, and in deviations of the channel's noise.
const LEAST_LOSS: [f64; 2] = [1.0, 6.0];

/// Which of a recording's channels look at one asset, from 0.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sensors {
    /// Those for local flaws (LF), in order round the ring or across the belt.
    pub lf: Vec<usize>,
    /// That for the loss of metallic area (LMA). In the asset's inspection it comes after the others.
    pub lma: Option<usize>,
}

/// Finds the events in a recording and, given a model, classifies them.
pub fn inspect(recording: &dyn Recording, model: Option<&Model>) -> Result<Inspection, Error> {
    Inspector::new(recording.layout(), model)?.read(recording)
}

impl Inspector<'_> {
    /// Pulls a recording to its end. If it breaks off, what came before is the result.
    pub fn read(self, recording: &dyn Recording) -> Result<Inspection, Error> {
        self.read_with(recording, |_, _| Ok(()))
    }

    /// Like [`Inspector::read`], and shows `each` every block with what it completed. What `each`
    /// takes out of that isn't kept, so memory need not grow.
    pub fn read_with<E: From<Error>>(
        self,
        recording: &dyn Recording,
        mut each: impl FnMut(&Block, &mut Inspection) -> Result<(), E>,
    ) -> Result<Inspection, E> {
        let all = Sensors { lf: (0..recording.channels().len()).collect(), lma: None };
        let mut runs = inspect_together(vec![(self, all)], recording, |block, parts| {
            each(block, &mut parts[0])
        })?;
        Ok(runs.remove(0))
    }
}

/// Reads a recording once, for several assets that each have their own channels in it. `each` is shown
/// every block, with what it completed for each asset.
///
/// A count that `each` sees goes by the run so far. In the result it goes by the whole run.
pub fn inspect_together<E: From<Error>>(
    assets: Vec<(Inspector, Sensors)>,
    recording: &dyn Recording,
    mut each: impl FnMut(&Block, &mut [Inspection]) -> Result<(), E>,
) -> Result<Vec<Inspection>, E> {
    let (channels, mut broken_off) = (recording.channels(), None);
    let runs =
        assets.into_iter().map(|(inspector, sensors)| Run::new(inspector, sensors, &channels));
    let mut runs: Vec<Run> = runs.collect::<Result<_, _>>()?;
    for block in recording.blocks()? {
        let block = match block {
            Err(Error::BrokenOff(cause)) => {
                broken_off = Some(cause);
                break;
            }
            block => block?,
        };
        runs.iter_mut().try_for_each(|run| run.push(&block, channels.len()))?;
        show(&mut runs, &block, &mut each)?;
    }
    runs.iter_mut().try_for_each(Run::end)?;
    show(&mut runs, &Block::default(), &mut each)?;
    Ok(runs.into_iter().map(|run| run.finish(broken_off.clone())).collect())
}

/// Shows `each` what has become complete, and keeps what it leaves. A pass that has ended is shown first.
fn show<E>(
    runs: &mut [Run],
    block: &Block,
    each: &mut impl FnMut(&Block, &mut [Inspection]) -> Result<(), E>,
) -> Result<(), E> {
    let none = Block::default();
    for round in 0..runs.iter().map(|run| run.passes.fresh.len()).max().unwrap_or(0).max(1) {
        let next = |run: &mut Run| run.passes.fresh.pop_front().unwrap_or_default();
        let (passes, mut parts): (Vec<_>, Vec<_>) = runs.iter_mut().map(next).unzip();
        each(if round == 0 { block } else { &none }, &mut parts)?;
        for ((run, pass), part) in runs.iter_mut().zip(passes).zip(parts) {
            run.passes.kept[pass].extend(part);
        }
    }
    Ok(())
}

/// One asset's part of a recording.
struct Run<'a> {
    sensors: Sensors,
    channels: Vec<Channel>,
    turns: Option<Turns>,
    passes: Passes<'a>,
    area: AreaLog,
    rows: usize,
}

impl<'a> Run<'a> {
    fn new(mut inspector: Inspector<'a>, sensors: Sensors, all: &[Channel]) -> Result<Self, Error> {
        let own = sensors.lf.iter().chain(&sensors.lma);
        own.clone().try_for_each(|&at| {
            OutOfRange::check_count("a channel", at, 0, all.len().saturating_sub(1))
        })?;
        let channels = Vec::from_iter(own.map(|&at| all[at].clone()));
        let setup = &mut inspector.analysis.setup;
        let same_channels =
            setup.references().all(|it| it.has_channels(&channels[..sensors.lf.len()]));
        setup.same_channels = same_channels;
        let turns = (setup.folds && setup.layout.axis == Axis::Positions).then(Turns::default);
        let passes = Passes::new(inspector);
        Ok(Self { sensors, channels, turns, passes, area: AreaLog::default(), rows: 0 })
    }

    fn push(&mut self, Block { frames, coordinates }: &Block, width: usize) -> Result<(), Error> {
        let (rows, axis) = (frames.chunks_exact(width.max(1)), self.passes.setup.layout.axis);
        if let (Some(lma), Unit::Metres) = (self.sensors.lma, axis.unit()) {
            self.area.add_rows(
                self.rows,
                rows.clone().map(|frame| frame[lma]),
                axis.step(),
                coordinates,
            );
        }
        self.rows += rows.len();
        let (lf, is_whole) = (&self.sensors.lf, coordinates.len() * width == frames.len());
        let frames = match lf.iter().copied().eq(0..width) {
            true => Cow::Borrowed(&frames[..]),
            false => rows.flat_map(|frame| lf.iter().map(|&at| frame[at])).collect(),
        };
        match self.turns.as_mut().filter(|_| is_whole) {
            Some(turns) => {
                turns.push(&frames, coordinates, &mut |a, b, turned| self.passes.push(a, b, turned))
            }
            None => self.passes.push(&frames, coordinates, false),
        }
    }

    fn end(&mut self) -> Result<(), Error> {
        if let Some(turns) = &mut self.turns {
            turns.release(false, &mut |a, b, turned| self.passes.push(a, b, turned))?;
        }
        self.passes.end_one()
    }

    fn finish(self, broken_off: Option<Break>) -> Inspection {
        let Passes { setup, mut kept, .. } = self.passes;
        if let (Some(_), Some(last)) = (&broken_off, kept.last_mut()) {
            last.break_off(self.sensors.lf.len());
        }
        let mut whole =
            Inspection { channels: self.channels, rows: self.rows, broken_off, ..fold(kept) };
        whole.not_assessed.sort_by_key(|stretch| stretch.place.rows.start);
        if let Some(scale) = setup.break_scale() {
            count_again(&mut whole, scale);
        }
        whole.area = self.sensors.lma.map(|_| AreaTrace::default());
        let covered = whole.covered.as_ref().and_then(|place| place.metres.as_ref());
        if let (Some(_), Some(covered)) = (self.sensors.lma, covered) {
            let scale = setup.calibration.and_then(|it| it.area);
            let area = AreaTrace::of(&self.area.finish(covered), scale, covered, whole.step);
            let finding = |(place, loss): (Place, f64)| Finding {
                snr: (loss / area.noise).min(9999.0),
                area_loss: Some(loss),
                ..Finding::stretch(place, vec![self.sensors.lf.len()], AREA_LOSS)
            };
            whole.losses = area
                .stretches(LEAST_LOSS[0].max(LEAST_LOSS[1] * area.noise))
                .into_iter()
                .map(finding)
                .collect();
            whole.area = Some(area);
        }
        whole
    }
}

/// With the lift-off and the gaps that all of the run's breaks show, and the magnet's strength that its splices do.
fn count_again(run: &mut Inspection, scale: &BreakScale) {
    let measured = || run.findings.iter().filter_map(|it| it.measurement.as_ref());
    // Among a splice's ends, a source may be what the fit left of them, and its shape is the least sure.
    let apart =
        run.findings.iter().filter(|it| !it.splice).filter_map(|it| it.measurement.as_ref());
    let sources = Vec::from_iter(apart.flat_map(|it| &it.sources));
    let lift_off = Sensitivity::usual(measured().map(|it| it.sensitivity))
        .map_or(scale.lift_off(), |it| it.lift_off(scale, &sources));
    let ends = median_of(
        measured().filter(|it| it.is_sound_splice(scale)).filter_map(|it| it.splice_ends),
    );
    let magnet =
        scale.splice.filter(|_| ends > 0.0).map_or(1.0, |usual| (ends / usual.ends).min(1.0));
    let scale = &BreakScale { unit: scale.unit.after(sources, &lift_off), ..scale.clone() };
    let all = run.findings.par_iter_mut().chain(&mut run.dismissed);
    all.for_each(|finding| finding.count(scale, &lift_off, magnet));
    run.lift_off_m = Some(lift_off.mean);
}
