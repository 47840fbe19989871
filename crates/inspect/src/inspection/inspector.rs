//! Inspects a recording, whole or as it arrives.

use std::ops::Range;

use cordscan_signal::detect::{Detector, Scan};
use rayon::prelude::*;

use super::describe::{Describer, distributed};
use super::findings::Indication;
use super::result::{Inspection, Lack};
use super::splices::SpliceCount;
use crate::chain::{ConditionedTile, Conditioner, EventDetector, default_detector, default_scale};
use crate::coverage::Coverage;
use crate::model::check_noise;
use crate::{
    Block, Channel, Error, Layout, Model, NOT_A_DEFECT, Place, Reason, Recording, Reference,
    Settings,
};

/// With fewer samples in a lift-off, a break can fall between two, or be taken for a spike.
const LEAST_SAMPLES_PER_LIFT_OFF: f64 = 3.0;
/// A finding of fewer samples raises no noise level.
const LONG_FINDING: usize = 256;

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
    describer: Describer<'a>,
    reference: Option<&'a Reference>,
    threshold: Option<f64>,
    traced: bool,
    /// From the first tile, which gives the step.
    stages: Option<(EventDetector, Coverage<'a>)>,
    splices: SpliceCount,
    /// Whether the channels are those of the reference, as far as is known.
    same_channels: bool,
    covered: Option<Place>,
    long_findings: Vec<Range<f64>>,
    /// What hasn't been given out yet.
    found: Inspection,
}

impl<'a> Inspector<'a> {
    /// Refuses a layout that the model wasn't trained for. Another spacing is resampled, unless it
    /// is more than twice as coarse.
    pub fn new(layout: Layout, model: Option<&'a Model>) -> Result<Self, Error> {
        let settings = model.map(|model| model.settings_for(&layout)).transpose()?;
        let mut inspector = Self::with_settings(layout, settings.unwrap_or_default(), None)?;
        let (analysis, reference) =
            (&mut inspector.analysis, model.and_then(|model| model.reference.as_ref()));
        (analysis.describer.model, analysis.reference) = (model, reference);
        analysis.describer.scale = reference.map(|reference| reference.scale);
        let wave = reference.and_then(|reference| reference.wave.as_ref());
        analysis.found.proven = reference.is_some_and(Reference::has_strand_wave);
        inspector.conditioner.expected_period = wave.map(|wave| wave.period);
        Ok(inspector)
    }

    /// With a `scale`, it measures each finding's leakage.
    pub(crate) fn with_settings(
        layout: Layout,
        settings: Settings,
        scale: Option<u8>,
    ) -> Result<Self, Error> {
        let conditioner = Conditioner::new(layout, settings.step)?;
        let analysis = Analysis {
            describer: Describer {
                layout,
                settings,
                model: None,
                scale,
                step: 1.0,
                gains: None,
                latest_gains: Vec::new(),
            },
            reference: None,
            threshold: None,
            traced: false,
            stages: None,
            splices: SpliceCount::default(),
            same_channels: true,
            covered: None,
            long_findings: Vec::new(),
            found: Inspection::default(),
        };
        Ok(Self { conditioner, analysis })
    }

    /// Sets the threshold, in deviations of the noise, in place of the model's or the default. It must be
    /// at least 5; `None` changes nothing.
    pub fn with_threshold(mut self, threshold: Option<f64>) -> Result<Self, Error> {
        threshold
            .map(|threshold| Detector { threshold, ..Detector::default() }.check())
            .transpose()?;
        self.analysis.threshold = threshold;
        Ok(self)
    }

    /// Has it also give out the cleaned signal, as [`Inspection::trace`].
    pub fn with_trace(mut self) -> Self {
        self.analysis.traced = true;
        self
    }

    /// Takes the two parts of a [`Block`], and returns what is newly complete.
    pub fn push(&mut self, frames: &[f64], coordinates: &[f64]) -> Result<Inspection, Error> {
        self.conditioner.push(frames, coordinates, &mut |tile| self.analysis.add(tile))?;
        self.analysis.found.rows += frames.len() / self.analysis.describer.layout.channels;
        Ok(std::mem::take(&mut self.analysis.found))
    }

    /// At the recording's end: returns the rest, with all that failed the reference's checks.
    pub fn finish(self) -> Result<Inspection, Error> {
        let Self { mut conditioner, mut analysis } = self;
        conditioner.finish(&mut |tile| analysis.add(tile))?;
        analysis.finish()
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
        self.analysis.check_names(&whole.channels);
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
    fn check_names(&mut self, channels: &[Channel]) {
        self.same_channels =
            self.reference.is_none_or(|reference| reference.has_channels(channels));
    }

    fn add(&mut self, tile: ConditionedTile) -> Result<(), Error> {
        let ConditionedTile { core, conditioned, axis, spikes, waves, .. } = &tile;
        let Describer { layout, settings, model, scale, step, gains, latest_gains } =
            &mut self.describer;
        if let (None, Some(noise)) = (&gains, conditioned.noise()) {
            settings.noise.map_or(Ok(()), |expected| check_noise(expected, noise))?;
            *gains = Some(conditioned.gains());
        }
        *step = axis.step;
        let mut detector = settings.detector.unwrap_or_else(|| default_detector(layout, *step));
        detector.threshold = self.threshold.unwrap_or(detector.threshold);

        let (found, place) = (&mut self.found, axis.of(core.clone()));
        self.covered =
            Some(self.covered.as_ref().map_or(place.clone(), |so_far| so_far.with(&place)));
        found.cover(place, axis.step);
        (found.falling, found.threshold) = (axis.direction < 0.0, detector.threshold);
        let lack = if model.is_some() { Lack::OldModel } else { Lack::NoModel };
        found.reference = self.reference.map(|reference| reference.classes.clone()).ok_or(lack);
        let own_spikes = conditioned.channels().iter().flat_map(|channel| &channel.spikes);
        found.spikes += spikes + own_spikes.filter(|at| core.contains(at)).count();
        waves.iter().for_each(|wave| found.note_period(wave.period));

        let (events, coverage) = match &mut self.stages {
            Some(stages) => stages,
            none => {
                let scale = scale.unwrap_or_else(|| default_scale(layout, *step));
                let coverage = Coverage::new(self.reference, scale, detector.threshold);
                none.insert((EventDetector::new(detector, layout.channels)?, coverage))
            }
        };
        let scan = Scan::of(conditioned);
        *latest_gains = scale.map(|_| scan.gains(layout.channels)).unwrap_or_default();
        let (judged, not_assessed) = coverage.add(&tile, &scan);
        found.coverage.extend(judged);
        found.not_assessed.extend(not_assessed);
        found.trace.extend(events.add(tile, &scan.into_peaks(), self.traced)?);
        self.list_complete_events()
    }

    fn list_complete_events(&mut self) -> Result<(), Error> {
        let Some((events, coverage)) = &mut self.stages else { return Ok(()) };
        let weak = events.indications().into_iter();
        self.found.indications.extend(weak.map(|(place, it)| Indication {
            place,
            channels: it.channels,
            snr: it.snr,
        }));
        let (describer, gain) = (&self.describer, coverage.gain());
        let findings: Vec<_> =
            events.complete().into_par_iter().map(|it| describer.finding(it, gain)).collect();
        for finding in findings {
            let mut finding = finding?;
            let along = finding.place.along.clone();
            self.long_findings.extend(
                (along.end - along.start > LONG_FINDING as f64 * describer.step).then_some(along),
            );
            // Without splices to go by, a defect that reads as in training shows as much.
            let has_splices = self.reference.is_some_and(|reference| reference.splice.is_some());
            let is_familiar = finding
                .class
                .as_ref()
                .is_some_and(|class| class.familiar && class.nearest != NOT_A_DEFECT);
            self.found.proven |= if has_splices { finding.sound_splice } else { is_familiar };
            if finding.class.as_ref().is_some_and(|class| class.name() == NOT_A_DEFECT) {
                self.found.dismissed.push(finding);
            } else {
                self.splices.place(&mut finding);
                self.found.findings.push(finding);
            }
        }
        Ok(())
    }

    fn finish(mut self) -> Result<Inspection, Error> {
        self.stages.iter_mut().for_each(|(events, _)| events.finish());
        self.list_complete_events()?;
        let (Some((_, coverage)), Some(covered)) = (self.stages, self.covered) else {
            return Ok(self.found);
        };
        let (rest, mut found) = (coverage.finish(&self.long_findings), self.found);
        found.coverage.extend(rest.judged);
        found.not_assessed.extend(rest.not_assessed);
        found
            .distributed
            .extend(rest.rough.iter().map(|(stretch, strength)| distributed(stretch, *strength)));

        let Describer { layout, step, .. } = self.describer;
        let whole_run = [
            (
                Reason::TooCoarse,
                layout.samples_per_lift_off(step).is_some_and(|it| it < LEAST_SAMPLES_PER_LIFT_OFF),
            ),
            (
                Reason::OtherSetup,
                !self.same_channels || self.reference.is_some_and(|it| !it.has_setup(&layout)),
            ),
        ];
        for (reason, _) in whole_run.into_iter().filter(|(_, holds)| *holds) {
            found.fail(covered.clone(), layout.channels, reason);
        }
        Ok(found)
    }
}
