//! What changed between two runs of one asset.
//!
//! The runs are inspected and lined up by their findings. Then both are read again, and their signals
//! are compared at every place where either has a finding.

mod alignment;
mod changes;
mod elongation;
mod growth;
mod map;
mod matching;
mod residual;
mod result;
mod run;
mod signals;
mod sites;
mod windows;

use cordscan_core::OutOfRange;
use cordscan_signal::condition::same_period;

use self::alignment::Alignment;
use self::changes::Measurements;
use self::map::{BASE, NEW};
pub use self::result::{Change, Comparison, Outline, Remark, Sighting, Status};
use self::run::Run;
use self::signals::Signals;
use crate::{Calibration, Error, Inspector, Model, Offset, Recording};

/// How to compare two runs.
///
/// ```
/// use cordscan_inspect::{Axis, Compare, Layout, Samples, Status};
/// use cordscan_sim::{Belt, Recording, Route, Run};
///
/// // A simulated belt, and the same belt with one defect grown, run the other way.
/// let mut belt = Belt { length_m: 60.0, ..Belt::default() }.build(1)?;
/// let record = |mut run: Recording| {
///     let block = run.next_block(usize::MAX).unwrap_or_default();
///     let layout = Layout::new(run.channels(), Axis::Positions);
///     Samples { layout, frames: block.frames, coordinates: block.positions_m }
/// };
/// let base = record(Recording::new(belt.clone(), Run::belt(), 1)?);
/// belt.grow(3, 1.5)?;
/// let back = Route { start_m: 60.0, length_m: 60.0, reversed: true, distance_error: 0.01 };
/// let new = record(Recording::along(back, belt, Run::belt(), 2)?);
///
/// let comparison = Compare::default().run(&base, &new, None)?;
/// assert!(comparison.offset.reversed);
/// assert_eq!(comparison.changes[0].status, Status::Grown);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Compare {
    /// Whether the asset is a loop. A run may then start anywhere, and go round several times.
    pub looped: bool,
    /// Roughly how the runs line up, for when their findings don't show it. Default: `None`.
    pub offset: Option<Offset>,
    /// In place of the model's or the default, in deviations of the noise. Default: `None`.
    pub threshold: Option<f64>,
}

impl Compare {
    /// Compares an earlier run with a later one by the same instrument. Each is read twice.
    ///
    /// Runs that don't match are refused, and so are those that match in more than one way.
    pub fn run(
        &self,
        base: &dyn Recording,
        new: &dyn Recording,
        model: Option<&Model>,
    ) -> Result<Comparison, Error> {
        self.run_calibrated(base, new, model, None)
    }

    /// The same, and with a calibration it counts each run's broken wires or cords.
    pub fn run_calibrated(
        &self,
        base: &dyn Recording,
        new: &dyn Recording,
        model: Option<&Model>,
        calibration: Option<&Calibration>,
    ) -> Result<Comparison, Error> {
        let (recordings, [layout, other]) = ([base, new], [base.layout(), new.layout()]);
        if (layout.channels, layout.axis.unit()) != (other.channels, other.axis.unit()) {
            let describe = |it: crate::Layout| {
                format!("{} channels along {}", it.channels, it.axis.unit().name())
            };
            return Err(Error::Unlike { base: describe(layout), new: describe(other) });
        }
        self.offset
            .iter()
            .try_for_each(|it| OutOfRange::check("offset", it.distance, true, "finite"))?;
        let about =
            |index: usize| move |error| Error::InRecording { index, source: Box::new(error) };
        let inspect = |run: &dyn Recording| {
            Inspector::new(run.layout(), model)?
                .with_calibration(calibration)?
                .with_threshold(self.threshold)?
                .read(run)
        };
        let inspections = [inspect(base).map_err(about(BASE))?, inspect(new).map_err(about(NEW))?];
        let runs = inspections.each_ref().map(|inspection| Run::new(inspection, layout.channels));
        let Alignment { maps, loop_length } = alignment::align(&runs, self.looped, self.offset)?;

        let sites = sites::all(&runs, &maps);
        let windows: Vec<_> = sites.iter().map(|site| site.windows(&runs, &maps)).collect();
        let mut outline = Outline::new(
            runs[BASE].covered.clone(),
            inspections[BASE].step.max(inspections[NEW].step),
        );
        let mut read = |run: usize| {
            let own: Vec<_> = windows.iter().flatten().map(|pair| &pair[run]).collect();
            let draw = |at, range| match run {
                BASE => outline.add(run, at, range),
                _ => maps.iter().for_each(|map| outline.add(run, map.across(NEW, at), range)),
            };
            windows::read(recordings[run], model.and_then(|it| it.settings.step), &own, draw)
                .map_err(about(run))
        };
        let (first, second) = (read(BASE)?, read(NEW)?);
        let waves = first
            .strand_wave
            .zip(second.strand_wave)
            .filter(|(base, new)| same_period(base.0, new.0));
        let strand_gain = waves.map(|(base, new)| new.1 / base.1);
        let mut excerpts = first.excerpts.into_iter().zip(second.excerpts);
        let seen =
            windows.into_iter().map(|pair| Some((pair?, Signals::new(excerpts.next()?.into()))));

        let measured = Measurements::new(
            &runs,
            &maps,
            &sites,
            seen.collect(),
            [&first.noise, &second.noise],
            strand_gain,
        );
        let (changes, splices) = measured.changes(loop_length);
        let (gain, least_growth) = (measured.gain, measured.calibration.least_growth());
        let noise_ratio = measured.calibration.noise_ratio;
        outline.runs[NEW].iter_mut().flatten().flatten().for_each(|value| *value /= gain);
        let offset = Offset::of(&maps[0], &runs);
        let [base, new] = inspections;
        Ok(Comparison {
            base,
            new,
            offset,
            loop_length,
            gain,
            noise_ratio,
            least_growth,
            changes,
            splices,
            outline,
        })
    }
}
