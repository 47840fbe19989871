//! Inspects a recording, whole or as it arrives.

use rayon::prelude::*;

use super::findings::Finding;
use super::result::Inspection;
use super::splices::{SpliceCount, has_splice_shape, names_a_splice};
use crate::chain::{ConditionedTile, Conditioner, Event, EventDetector, default_detector};
use crate::coverage::FaultLog;
use crate::model::check_noise;
use crate::{Block, Error, Layout, Model, NOT_A_DEFECT, Recording, Settings, measure};

/// Finds the events in a recording and, given a model, classifies them.
pub fn inspect(recording: &dyn Recording, model: Option<&Model>) -> Result<Inspection, Error> {
    Inspector::new(recording.layout(), model)?.read(recording)
}

/// Inspects a recording block by block. The result doesn't depend on the sizes of the blocks.
///
/// A finding is given out some 5,000 to 35,000 samples after its end, when the noise around it is known.
pub struct Inspector<'a> {
    conditioner: Conditioner,
    analysis: Analysis<'a>,
}

/// All that follows conditioning.
struct Analysis<'a> {
    layout: Layout,
    settings: Settings,
    model: Option<&'a Model>,
    traced: bool,
    /// From the first tile, which gives the step.
    detector: Option<EventDetector>,
    step: f64,
    /// From the first tile with a live channel.
    gains: Option<Vec<f64>>,
    faults: FaultLog,
    splices: SpliceCount,
    /// What hasn't been given out yet.
    found: Inspection,
}

impl<'a> Inspector<'a> {
    /// Refuses a layout that the model wasn't trained for. Another spacing is resampled, unless it
    /// is more than twice as coarse.
    pub fn new(layout: Layout, model: Option<&'a Model>) -> Result<Self, Error> {
        let settings = model.map(|model| model.settings_for(&layout)).transpose()?;
        let mut inspector = Self::with_settings(layout, settings.unwrap_or_default())?;
        inspector.analysis.model = model;
        Ok(inspector)
    }

    pub(crate) fn with_settings(layout: Layout, settings: Settings) -> Result<Self, Error> {
        let conditioner = Conditioner::new(layout, settings.step)?;
        let analysis = Analysis {
            layout,
            settings,
            model: None,
            traced: false,
            detector: None,
            step: 1.0,
            gains: None,
            faults: FaultLog::default(),
            splices: SpliceCount::default(),
            found: Inspection::default(),
        };
        Ok(Self { conditioner, analysis })
    }

    /// Has it also give out the cleaned signal, as [`Inspection::trace`].
    pub fn with_trace(mut self) -> Self {
        self.analysis.traced = true;
        self
    }

    /// Takes the two parts of a [`Block`], and returns what is newly complete.
    pub fn push(&mut self, frames: &[f64], coordinates: &[f64]) -> Result<Inspection, Error> {
        self.conditioner.push(frames, coordinates, &mut |tile| self.analysis.add(tile))?;
        self.analysis.found.rows += frames.len() / self.analysis.layout.channels;
        Ok(std::mem::take(&mut self.analysis.found))
    }

    /// At the recording's end: returns the rest.
    pub fn finish(self) -> Result<Inspection, Error> {
        let Self { mut conditioner, mut analysis } = self;
        conditioner.finish(&mut |tile| analysis.add(tile))?;
        analysis.detector.iter_mut().for_each(EventDetector::finish);
        analysis.list_complete_events()?;
        analysis.found.not_assessed.extend(analysis.faults.finish());
        Ok(analysis.found)
    }

    /// Pulls a recording to its end. If it breaks off, what came before is the result.
    pub fn read(self, recording: &dyn Recording) -> Result<Inspection, Error> {
        self.read_with(recording, |_, _| Ok(()))
    }

    /// Like [`Inspector::read`], and shows `each` every block with what it completed. What `each`
    /// takes out of that isn't kept, so memory need not grow.
    pub fn read_with<E: From<Error>>(
        mut self,
        recording: &dyn Recording,
        mut each: impl FnMut(&Block, &mut Inspection) -> Result<(), E>,
    ) -> Result<Inspection, E> {
        let mut whole = Inspection { channels: recording.channels(), ..Inspection::default() };
        for block in recording.blocks()? {
            let block = match block {
                Err(Error::BrokenOff(cause)) => {
                    whole.broken_off = Some(cause);
                    break;
                }
                block => block?,
            };
            let mut part = self.push(&block.frames, &block.coordinates)?;
            each(&block, &mut part)?;
            whole.extend(part);
        }
        let mut rest = self.finish()?;
        each(&Block::default(), &mut rest)?;
        whole.extend(rest);
        whole.not_assessed.sort_by_key(|stretch| stretch.place.rows.start);
        if whole.broken_off.is_some() {
            whole.break_off(whole.channels.len());
        }
        Ok(whole)
    }
}

impl Analysis<'_> {
    fn add(&mut self, tile: ConditionedTile) -> Result<(), Error> {
        let ConditionedTile { core, conditioned, axis, spikes, periods, .. } = &tile;
        if let (None, Some(noise)) = (&self.gains, conditioned.noise()) {
            self.settings.noise.map_or(Ok(()), |expected| check_noise(expected, noise))?;
            self.gains = Some(conditioned.gains());
        }
        self.step = axis.step;
        self.found.cover(axis.of(core.clone()), axis.step);
        self.found.falling = axis.direction < 0.0;
        let own_spikes = conditioned.channels().iter().flat_map(|channel| &channel.spikes);
        self.found.spikes += spikes + own_spikes.filter(|at| core.contains(at)).count();
        for period in periods.iter().chain(conditioned.periods()) {
            self.found.note_period(period * axis.step);
        }
        self.found.not_assessed.extend(self.faults.add(&tile));

        let detector = match &mut self.detector {
            Some(detector) => detector,
            none => {
                let default = || default_detector(&self.layout, self.step);
                let settings = self.settings.detector.unwrap_or_else(default);
                none.insert(EventDetector::new(settings, self.layout.channels)?)
            }
        };
        self.found.trace.extend(detector.add(tile, self.traced)?);
        self.list_complete_events()
    }

    fn list_complete_events(&mut self) -> Result<(), Error> {
        let Some(mut detector) = self.detector.take() else { return Ok(()) };
        let findings: Vec<_> =
            detector.complete().into_par_iter().map(|it| self.finding(it)).collect();
        self.detector = Some(detector);
        for finding in findings {
            let mut finding = finding?;
            if finding.class.as_ref().is_some_and(|class| class.name() == NOT_A_DEFECT) {
                self.found.dismissed.push(finding);
            } else {
                self.splices.place(&mut finding);
                self.found.findings.push(finding);
            }
        }
        Ok(())
    }

    /// Measures an event, and classifies it.
    fn finding(&self, event: Event) -> Result<Finding, Error> {
        let gains = self.gains.as_deref().unwrap_or_default();
        let signal = measure::clean(&event, gains, self.settings.denoiser)?;
        let features = self.settings.features.values(&signal, self.step, self.layout.rope)?;
        let dimensions = signal.dimensions();
        let class = self.model.map(|model| model.classify(&features, &dimensions)).transpose()?;

        let shaped = has_splice_shape(&event, &self.layout, self.step);
        let classes = self.model.map_or(&[][..], Model::classes);
        let knows_splices = classes.iter().any(|class| names_a_splice(class));
        let splice = match &class {
            // An unusual splice is still a landmark, if it has a splice's shape.
            Some(class) if knows_splices && event.place.metres.is_some() => {
                names_a_splice(&class.nearest) && (class.familiar || shaped)
            }
            _ => shaped,
        };
        Ok(Finding {
            place: event.place,
            channels: event.detected.channels,
            amplitude: signal.amplitude,
            snr: event.detected.snr,
            class,
            splice,
            after_splice: None,
            features,
            waveform: signal.outline(),
            dimensions,
        })
    }
}
