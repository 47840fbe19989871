//! Inspects one pass over one asset, as it arrives.

use cordscan_signal::detect::Detector;

use super::analysis::{Analysis, Setup};
use super::result::Inspection;
use crate::chain::{Conditioner, Take, Traced};
use crate::{Calibration, Error, Layout, Model, Settings};

/// Inspects a recording block by block. The result doesn't depend on the sizes of the blocks.
///
/// A finding is given out some 5,000 to 35,000 samples after its end, when the noise around it is known.
pub struct Inspector<'a> {
    conditioner: Conditioner,
    pub(super) analysis: Analysis<'a>,
}

impl<'a> Inspector<'a> {
    /// Refuses a layout that the model wasn't trained for. Another spacing is resampled, unless it
    /// is more than twice as coarse.
    pub fn new(layout: Layout, model: Option<&'a Model>) -> Result<Self, Error> {
        let settings = model.map(|model| model.settings_for(&layout)).transpose()?;
        let scale = model.and_then(|model| model.reference.as_ref()).map(|it| it.scale);
        Self::from_setup(Setup { model, ..Setup::new(layout, settings.unwrap_or_default(), scale) })
    }

    pub(super) fn from_setup(setup: Setup<'a>) -> Result<Self, Error> {
        let mut conditioner = Conditioner::new(setup.layout, setup.settings.step)?;
        conditioner.expected_period =
            setup.reference().and_then(|it| it.wave).map(|wave| wave.period);
        Ok(Self { conditioner, analysis: Analysis::new(setup) })
    }

    /// Has it count broken wires or cords. The calibration is also its reference, unless a model has one.
    /// `None` changes nothing.
    pub fn with_calibration(self, calibration: Option<&'a Calibration>) -> Result<Self, Error> {
        let mut setup = Setup { calibration, ..self.analysis.setup };
        if let Some(calibration) = calibration {
            calibration.check_for(&setup.layout)?;
            setup.settings.step.get_or_insert(calibration.step_m);
        }
        Self::from_setup(setup)
    }

    /// Sets the threshold, in deviations of the noise, in place of the model's or the default. It must be
    /// at least 5; `None` changes nothing.
    pub fn with_threshold(mut self, threshold: Option<f64>) -> Result<Self, Error> {
        threshold
            .map(|threshold| Detector { threshold, ..Detector::default() }.check())
            .transpose()?;
        self.analysis.setup.threshold = threshold;
        Ok(self)
    }

    /// Has it also give out the cleaned signal, as [`Inspection::trace`].
    pub fn with_trace(mut self) -> Self {
        self.analysis.setup.traced = Some(Traced::Denoised);
        self
    }

    /// The same, but with its noise.
    pub(crate) fn with_noisy_trace(mut self) -> Self {
        self.analysis.setup.traced = Some(Traced::WithNoise);
        self
    }

    /// Has each finding keep its [`signal`](crate::Finding::signal).
    pub fn keeping_signals(mut self) -> Self {
        self.analysis.setup.keeps_signals = true;
        self
    }

    /// Has [`Inspector::read`] take each turn of the positions as another pass over the same steel, and list
    /// each defect once. Otherwise ground that is run again isn't assessed.
    pub fn folding_passes(mut self) -> Self {
        self.analysis.setup.folds = true;
        self
    }

    /// Takes the two parts of a [`Block`](crate::Block), and returns what is newly complete.
    pub fn push(&mut self, frames: &[f64], coordinates: &[f64]) -> Result<Inspection, Error> {
        self.conditioner.push(frames, coordinates, &mut |tile| self.analysis.add(tile))?;
        self.analysis.found.rows += frames.len() / self.analysis.setup.layout.channels;
        Ok(std::mem::take(&mut self.analysis.found))
    }

    /// At the recording's end: returns the rest, with all that failed the reference's checks.
    pub fn finish(self) -> Result<Inspection, Error> {
        let Self { mut conditioner, mut analysis } = self;
        conditioner.finish(&mut |tile| analysis.add(tile))?;
        analysis.finish()
    }
}

/// Inspects conditioned tiles under each of some settings, and measures each finding's leakage at the
/// scale beside them. `read` gives the tiles to the function that it is passed.
pub(crate) fn inspect_under_each(
    layout: Layout,
    each: &[&(Settings, u8)],
    read: impl FnOnce(Take) -> Result<(), Error>,
) -> Result<Vec<Inspection>, Error> {
    let start = |(settings, scale): &&(Settings, u8)| {
        Analysis::new(Setup::new(layout, settings.clone(), Some(*scale)))
    };
    let mut analyses = Vec::from_iter(each.iter().map(start));
    read(&mut |tile| {
        let copies = std::iter::repeat_n(tile, analyses.len());
        analyses.iter_mut().zip(copies).try_for_each(|(analysis, tile)| analysis.add(tile))
    })?;
    analyses.into_iter().map(Analysis::finish).collect()
}
