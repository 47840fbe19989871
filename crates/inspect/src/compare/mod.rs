//! What changed between two runs of one asset.
//!
//! The runs are inspected and lined up by their findings. Then their signals
//! are compared at every place where either has a finding.

pub(crate) mod alignment;
mod changes;
pub(crate) mod elongation;
pub(crate) mod growth;
pub(crate) mod map;
pub(crate) mod matching;
mod residual;
mod result;
pub(crate) mod run;
pub(crate) mod signals;
pub(crate) mod sites;
mod spool;
pub(crate) mod windows;

use std::io::Cursor;

use cordscan_core::OutOfRange;

use self::alignment::Alignment;
use self::changes::Measurements;
use self::map::{BASE, NEW};
pub use self::result::{Change, Comparison, Outline, Remark, Sighting, Status};
use self::run::Run;
use self::signals::Signals;
pub use self::spool::{Spool, Spooled};
use crate::{Calibration, Error, Inspector, Layout, Levels, Model, Offset, Recording, Sensors};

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
    /// Compares an earlier run with a later one by the same instrument. It keeps two bytes of each sample in
    /// memory; [`Compare::of`] needn't.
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
        self.check(base.layout(), new.layout())?;
        let read = |index: usize, run: &dyn Recording| {
            let sensors = Sensors { lf: (0..run.channels().len()).collect(), lma: None };
            self.inspector(run.layout(), model, calibration)
                .and_then(|inspector| {
                    Spooled::read(inspector, sensors, run, Cursor::new(Vec::new()))
                })
                .map_err(|error| Error::InRecording { index, source: Box::new(error) })
        };
        self.of(read(BASE, base)?, read(NEW, new)?)
    }

    /// Passes if runs with these layouts can be compared.
    pub fn check(&self, base: Layout, new: Layout) -> Result<(), Error> {
        if (base.channels, base.axis.unit()) != (new.channels, new.axis.unit()) {
            let describe =
                |it: Layout| format!("{} channels along {}", it.channels, it.axis.unit().name());
            return Err(Error::Unlike { base: describe(base), new: describe(new) });
        }
        Ok(self
            .offset
            .iter()
            .try_for_each(|it| OutOfRange::check("offset", it.distance, true, "finite"))?)
    }

    /// What to [read](Spooled::read) either run with.
    pub fn inspector<'a>(
        &self,
        layout: Layout,
        model: Option<&'a Model>,
        calibration: Option<&'a Calibration>,
    ) -> Result<Inspector<'a>, Error> {
        Inspector::new(layout, model)?.with_calibration(calibration)?.with_threshold(self.threshold)
    }

    /// Compares two runs that have been read.
    pub fn of(&self, mut base: Spooled, mut new: Spooled) -> Result<Comparison, Error> {
        cordscan_core::Error::check_length("channels", base.channels, new.channels)?;
        let inspections = [&mut base.inspection, &mut new.inspection].map(std::mem::take);
        let runs = inspections.each_ref().map(|inspection| Run::new(inspection, base.channels));
        let Alignment { maps, loop_length } = alignment::align(&runs, self.looped, self.offset)?;

        let sites = sites::all(&runs, &maps);
        let windows: Vec<_> = sites.iter().map(|site| site.windows(&runs, &maps)).collect();
        let mut outline = Outline::new(
            runs[BASE].covered.clone(),
            inspections[BASE].step.max(inspections[NEW].step),
        );
        let own = |run: usize| Vec::from_iter(windows.iter().flatten().map(|pair| &pair[run]));
        let first = windows::read(&mut base, &own(BASE), |at, range| outline.add(BASE, at, range))?;
        let second = windows::read(&mut new, &own(NEW), |at, range| {
            maps.iter().for_each(|map| outline.add(NEW, map.across(NEW, at), range))
        })?;
        let mut excerpts = first.into_iter().zip(second);
        let seen =
            windows.into_iter().map(|pair| Some((pair?, Signals::new(excerpts.next()?.into()))));

        let levels = inspections.each_ref().map(|run| Levels::usual(&run.levels));
        let measured = Measurements::new(&runs, &maps, &sites, seen.collect(), &levels);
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
