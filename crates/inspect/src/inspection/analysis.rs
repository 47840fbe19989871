//! All that follows conditioning: each tile is checked and searched, and its events become findings.

use std::ops::Range;

use cordscan_signal::detect::Scan;
use rayon::prelude::*;

use super::describe::{Describer, distributed};
use super::findings::{Finding, Indication};
use super::result::{Inspection, Lack};
use super::splices::SpliceCount;
use crate::chain::{
    ConditionedTile, EventDetector, Levels, Traced, default_detector, default_scale,
};
use crate::coverage::Coverage;
use crate::measure::{Gauge, KeptSignal, UsualNoise};
use crate::model::check_noise;
use crate::{
    BreakScale, Calibration, Error, Layout, Measurement, Model, NOT_A_DEFECT, Place, Reason,
    Reference, Settings,
};

/// With fewer samples in a lift-off, a break can fall between two, or be taken for a spike.
const LEAST_SAMPLES_PER_LIFT_OFF: f64 = 3.0;
/// A finding of fewer samples raises no noise level.
const LONG_FINDING: usize = 256;

/// What an inspection is set to.
#[derive(Clone)]
pub(super) struct Setup<'a> {
    pub layout: Layout,
    pub settings: Settings,
    /// The scale at which to measure each finding's size, if at all.
    pub scale: Option<u8>,
    pub model: Option<&'a Model>,
    pub calibration: Option<&'a Calibration>,
    pub threshold: Option<f64>,
    pub traced: Option<Traced>,
    /// Whether findings keep their signals.
    pub keeps_signals: bool,
    pub folds: bool,
    /// Whether the channels are those of the references, as far as is known.
    pub same_channels: bool,
}

impl<'a> Setup<'a> {
    pub fn new(layout: Layout, settings: Settings, scale: Option<u8>) -> Self {
        let (model, calibration, threshold, traced, keeps_signals, folds) = Default::default();
        Self {
            layout,
            settings,
            scale,
            model,
            calibration,
            threshold,
            traced,
            keeps_signals,
            folds,
            same_channels: true,
        }
    }

    /// The model's, and the calibration's.
    pub fn references(&self) -> impl Iterator<Item = &'a Reference> {
        let trained = self.model.and_then(|model| model.reference.as_ref());
        trained.into_iter().chain(self.calibration.map(|it| &it.reference))
    }

    pub fn break_scale(&self) -> Option<&'a BreakScale> {
        self.calibration?.breaks.as_ref()
    }

    /// Whether a finding shows that the head was sensitive. Without splices to go by, a defect that reads as
    /// the reference's do shows as much.
    pub fn is_proven_by(&self, finding: &Finding) -> bool {
        let has_splices = self.references().any(|it| it.splice.is_some())
            || self.break_scale().is_some_and(|it| it.splice.is_some());
        let is_familiar =
            finding.class.as_ref().is_some_and(|it| it.familiar && it.nearest != NOT_A_DEFECT);
        let is_counted = finding.measurement.as_ref().is_some_and(|it| it.broken.low > 0.0);
        finding.sound_splice
            || (!has_splices && (is_familiar || (is_counted && !finding.unbounded)))
    }

    /// What each tile is checked against, with the smallest defects of both references.
    pub fn reference(&self) -> Option<Reference> {
        let mut reference = self.references().next()?.clone();
        reference.classes.extend(self.calibration.and_then(Calibration::one_break));
        Some(reference)
    }
}

pub(super) struct Analysis<'a> {
    pub setup: Setup<'a>,
    describer: Describer<'a>,
    reference: Option<Reference>,
    gauge: Option<Gauge<'a>>,
    /// From the first tile, which gives the step.
    stages: Option<(EventDetector, Coverage)>,
    splices: SpliceCount,
    covered: Option<Place>,
    long_findings: Vec<Range<f64>>,
    /// What hasn't been given out yet.
    pub found: Inspection,
}

impl<'a> Analysis<'a> {
    pub fn new(setup: Setup<'a>) -> Self {
        let Setup { layout, model, scale, .. } = setup;
        let (settings, reference) = (setup.settings.clone(), setup.reference());
        let proven = reference.as_ref().is_some_and(Reference::has_strand_wave);
        Self {
            describer: Describer {
                layout,
                settings,
                model,
                scale,
                step: 1.0,
                gains: None,
                latest_gains: Vec::new(),
                latest_noise: Vec::new(),
            },
            gauge: setup.calibration.and_then(Gauge::new),
            stages: None,
            splices: SpliceCount::default(),
            covered: None,
            long_findings: Vec::new(),
            found: Inspection { proven, ..Inspection::default() },
            reference,
            setup,
        }
    }

    pub fn add(&mut self, tile: ConditionedTile) -> Result<(), Error> {
        let ConditionedTile { core, conditioned, axis, spikes, waves, .. } = &tile;
        let Describer { layout, settings, model, scale, step, gains, latest_gains, latest_noise } =
            &mut self.describer;
        if let (None, Some(noise)) = (&gains, conditioned.noise()) {
            settings.noise.map_or(Ok(()), |expected| check_noise(expected, noise))?;
            *gains = Some(conditioned.gains());
        }
        *step = axis.step;
        let mut detector = settings.detector.unwrap_or_else(|| default_detector(layout, *step));
        detector.threshold = self.setup.threshold.unwrap_or(detector.threshold);

        let (found, place) = (&mut self.found, axis.of(core.clone()));
        self.covered =
            Some(self.covered.as_ref().map_or(place.clone(), |so_far| so_far.with(&place)));
        found.cover(place, axis.step);
        (found.falling, found.threshold) = (axis.direction < 0.0, detector.threshold);
        let lack = if model.is_some() { Lack::OldModel } else { Lack::NoModel };
        let is_reference = |it: &&Reference| {
            model.is_some_and(|it| it.reference.is_some()) || !it.classes.is_empty()
        };
        found.reference =
            self.reference.as_ref().filter(is_reference).map(|it| it.classes.clone()).ok_or(lack);
        let own_spikes = conditioned.channels().iter().flat_map(|channel| &channel.spikes);
        found.spikes += spikes + own_spikes.filter(|at| core.contains(at)).count();
        waves.iter().for_each(|wave| found.note_period(wave.period));

        let (events, coverage) = match &mut self.stages {
            Some(stages) => stages,
            none => {
                let known = self.reference.as_ref().map(|it| it.scale).or(*scale);
                let scale = known.unwrap_or_else(|| default_scale(layout, *step));
                let coverage =
                    Coverage::new(self.reference.clone(), layout.asset, scale, detector.threshold);
                none.insert((EventDetector::new(detector, layout.channels)?, coverage))
            }
        };
        if self.setup.keeps_signals || self.setup.traced.is_some() {
            found.levels.push(Levels::of(&tile));
        }
        let scan = Scan::of(conditioned);
        if let Some(scale) = *scale {
            *latest_gains = scan.gains(layout.channels);
            *latest_noise = UsualNoise::of(&tile, &scan, scale);
        }
        self.gauge.iter_mut().for_each(|gauge| gauge.observe(&tile, &scan));
        let (judged, not_assessed) = coverage.add(&tile, &scan);
        found.coverage.extend(judged);
        found.not_assessed.extend(not_assessed);
        found.trace.extend(events.add(tile, &scan.into_peaks(), self.setup.traced)?);
        self.list_complete_events()
    }

    fn list_complete_events(&mut self) -> Result<(), Error> {
        let Some((events, coverage)) = &mut self.stages else { return Ok(()) };
        // Leakage can't be sharper than the lift-off allows, and noise comes near the threshold most often at the
        // finest scales, which have the most coefficients.
        let finest = self.reference.as_ref().map_or(0, |it| it.scale.saturating_sub(1));
        let weak = events.indications().into_iter().filter(|(_, it)| it.scale >= finest);
        self.found.indications.extend(weak.map(|(place, it)| Indication {
            place,
            channels: it.channels,
            snr: it.snr,
        }));
        let (describer, gain) = (&self.describer, coverage.gain());
        let events = events.complete();
        let keeps_signals = self.setup.keeps_signals;
        let describe = |event| {
            let finding = describer.finding(event, gain)?;
            let signal = keeps_signals.then(|| KeptSignal::of(event, finding.wavelength()));
            Ok(Finding { signal, ..finding })
        };
        let findings: Vec<Finding> =
            events.par_iter().map(describe).collect::<Result<_, Error>>()?;
        let splices = Vec::from_iter(findings.iter().map(|it| it.splice));
        let measured =
            self.gauge.as_mut().map(|gauge| gauge.measure(&events, &splices, gain)).transpose()?;
        let mut measurements = measured.into_iter().flatten();
        for finding in findings {
            let mut finding = Finding { measurement: measurements.next(), ..finding };
            // Shaking or a steady wave can reach the threshold, but has no break's shape.
            if finding.class.is_none()
                && finding.measurement.as_ref().is_some_and(Measurement::is_empty)
            {
                let Finding { place, channels, snr, .. } = finding;
                self.found.indications.push(Indication { place, channels, snr });
                continue;
            }
            if let Some(gauge) = &self.gauge {
                finding.count(gauge.scale, &gauge.lift_off, 1.0);
                self.found.lift_off_m = Some(gauge.lift_off.mean);
            }
            let along = finding.place.along.clone();
            self.long_findings.extend(
                (along.end - along.start > LONG_FINDING as f64 * describer.step).then_some(along),
            );
            finding.proves_the_head = self.setup.is_proven_by(&finding)
                && !self.reference.as_ref().is_some_and(Reference::has_strand_wave);
            self.found.proven |= finding.proves_the_head;
            if finding.class.as_ref().is_some_and(|class| class.name() == NOT_A_DEFECT) {
                self.found.dismissed.push(finding);
            } else {
                self.splices.place(&mut finding);
                self.found.findings.push(finding);
            }
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<Inspection, Error> {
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
                !self.setup.same_channels
                    || self.setup.references().any(|it| !it.has_setup(&layout)),
            ),
        ];
        for (reason, _) in whole_run.into_iter().filter(|(_, holds)| *holds) {
            found.fail(covered.clone(), layout.channels, reason);
        }
        Ok(found)
    }
}
