//! The one chain: rows → evenly spaced tiles → conditioned tiles → events → measurements.
//!
//! Past the [`Intake`], "samples" are evenly spaced and "rows" are as the caller gave them.

mod faults;
mod intake;
mod motion;
mod tape;

use cordscan_signal::detect::{self, Detector, Event, Grouper};
use cordscan_signal::{Denoiser, WaveletPacket, condition};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use self::faults::FaultLog;
pub(crate) use self::intake::{Intake, Stretch};
use self::tape::Tape;
use crate::recording::Unit;
use crate::{Error, FeatureSet, Finding, Inspection, Layout, NotAssessed, Reason, features};

/// Without a model, parts that reach across a belt are one splice if they are this close.
const SPLICE_STEP_M: f64 = 1.0;
/// What reaches across a belt for less than this is a tear, not a splice.
const SHORTEST_SPLICE_M: f64 = 0.25;
/// The deepest level at which an event is denoised by default.
const DEEPEST_LEVEL: u32 = 4;
/// Each doubling of this SNR spares an event one level.
const CLEAN_SNR: f64 = 25.0;
/// How many times louder or quieter than a model's noise a recording's may be.
const MAX_NOISE_RATIO: f64 = 8.0;

/// How the chain is set. A model stores this.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Settings {
    /// `None` takes these two from the recording.
    pub step: Option<f64>,
    pub detector: Option<Detector>,
    /// The noise that the recording must be near.
    pub noise: Option<f64>,
    pub denoiser: Option<Denoiser>,
    pub features: FeatureSet,
}

/// With few channels, everything reaches across most of them.
fn shows_splices(layout: &Layout) -> bool {
    layout.axis.unit() == Unit::Metres && layout.channels >= 4 && layout.rope.is_none()
}

/// The detector for a recording without a model.
pub(crate) fn default_detector(layout: &Layout, step: f64) -> Detector {
    let wide_merge_gap = if shows_splices(layout) { (SPLICE_STEP_M / step) as usize } else { 0 };
    Detector {
        wide_merge_gap: wide_merge_gap.min(detect::LONGEST_EVENT / 4),
        ..Detector::default()
    }
}

/// Refuses a signal in other units than expected.
pub(crate) fn check_noise(expected: f64, found: f64) -> Result<(), Error> {
    let alike = (1.0 / MAX_NOISE_RATIO..=MAX_NOISE_RATIO).contains(&(found / expected));
    if alike { Ok(()) } else { Err(Error::SignalScale { expected, found }) }
}

/// Turns rows into unclassified findings.
pub(crate) struct Chain {
    intake: Intake,
    analysis: Analysis,
}

struct Analysis {
    layout: Layout,
    settings: Settings,
    grouper: Option<Grouper>,
    /// From the first tile with a live channel.
    gains: Option<Vec<f64>>,
    faults: FaultLog,
    tape: Tape,
    /// Events whose surroundings haven't all arrived.
    waiting: Vec<Event>,
    found: Inspection,
    traced: bool,
}

impl Chain {
    pub fn new(layout: Layout, settings: Settings) -> Result<Self, Error> {
        let intake = Intake::new(layout, settings.step)?;
        let (faults, tape) = (FaultLog::default(), Tape::new(layout.channels));
        let (waiting, found) = Default::default();
        let analysis = Analysis {
            layout,
            settings,
            grouper: None,
            gains: None,
            faults,
            tape,
            waiting,
            found,
            traced: false,
        };
        Ok(Self { intake, analysis })
    }

    pub fn keep_trace(&mut self) {
        self.analysis.traced = true;
    }

    pub fn push(&mut self, frames: &[f64], coordinates: &[f64]) -> Result<Inspection, Error> {
        self.intake.push(frames, coordinates, &mut |stretch| self.analysis.add(stretch))?;
        Ok(std::mem::take(&mut self.analysis.found))
    }

    pub fn finish(mut self) -> Result<Inspection, Error> {
        self.intake.finish(&mut |stretch| self.analysis.add(stretch))?;
        let mut analysis = self.analysis;
        analysis.waiting.extend(analysis.grouper.iter_mut().flat_map(Grouper::finish));
        analysis.measure(usize::MAX)?;
        analysis.found.not_assessed.extend(analysis.faults.finish());
        Ok(analysis.found)
    }
}

impl Analysis {
    fn add(&mut self, stretch: Stretch) -> Result<(), Error> {
        let faults = self.faults.add(&stretch);
        let Stretch { start, core, conditioned, places, unplaced, spikes, periods } = stretch;
        if let (None, Some(noise)) = (&self.gains, conditioned.noise()) {
            self.settings.noise.map_or(Ok(()), |expected| check_noise(expected, noise))?;
            self.gains = Some(conditioned.gains());
        }
        self.found.cover(places.of(core.clone()), places.step);
        self.found.falling = places.direction < 0.0;
        let channels = conditioned.channels();
        let own_spikes =
            channels.iter().flat_map(|channel| &channel.spikes).filter(|at| core.contains(at));
        self.found.spikes += spikes + own_spikes.count();
        periods
            .iter()
            .chain(conditioned.periods())
            .for_each(|period| self.found.note_period(period * places.step));
        self.found.not_assessed.extend(unplaced.iter().map(|rows| NotAssessed {
            place: places.of_rows(rows.clone()),
            channels: (0..channels.len()).collect(),
            reason: Reason::Unplaced,
        }));
        self.found.not_assessed.extend(faults);

        let grouper = match &mut self.grouper {
            Some(grouper) => grouper,
            none => {
                let detector = self
                    .settings
                    .detector
                    .unwrap_or_else(|| default_detector(&self.layout, places.step));
                none.insert(Grouper::new(detector, channels.len())?)
            }
        };
        self.waiting.extend(grouper.push(&detect::peaks(&conditioned), start, core.clone()));
        let settled = grouper.settled();

        let mut channels = conditioned.into_channels();
        channels
            .par_iter_mut()
            .for_each(|channel| condition::remove_baseline(&mut channel.samples));
        self.tape.append(&channels, &places, core.clone());
        if self.traced {
            self.found.trace.push(places.trace(&channels, core.clone())?);
        }
        self.measure(start + core.end)?;
        let needed = self.waiting.first().map_or(settled, |event| event.samples.start.min(settled));
        self.tape.forget_before(needed.saturating_sub(features::CONTEXT));
        Ok(())
    }

    /// Measures the waiting events whose surroundings lie before sample `reached`.
    fn measure(&mut self, reached: usize) -> Result<(), Error> {
        let ready =
            self.waiting.partition_point(|event| event.samples.end + features::CONTEXT <= reached);
        let events: Vec<Event> = self.waiting.drain(..ready).collect();
        let findings: Vec<_> = events.into_par_iter().map(|event| self.describe(event)).collect();
        self.found.findings.extend(findings.into_iter().collect::<Result<Vec<_>, _>>()?);
        Ok(())
    }

    fn describe(&self, event: Event) -> Result<Finding, Error> {
        let (surroundings, inside) = self.tape.around(event.samples.clone(), features::CONTEXT);
        let gains = self.gains.as_deref().unwrap_or_default();
        // At the level of its scale, the lowest band still holds lobes as close as the event's. A
        // strong event needs less smoothing, and its finer detail tells the size of a gap.
        let spare = (event.snr / CLEAN_SNR).log2().clamp(0.0, 2.0) as u32;
        let level = u32::from(event.scale).min(DEEPEST_LEVEL).saturating_sub(spare);
        let matched = WaveletPacket { level, ..WaveletPacket::default() };
        let denoiser = self.settings.denoiser.unwrap_or(Denoiser::DropHighBands(matched));
        let waves = features::Waves::of_event(&surroundings, inside, gains, &denoiser)?;
        let wide = self.grouper.as_ref().is_some_and(|grouper| grouper.is_wide(&event.channels));
        let long = event.samples.len() as f64 * self.tape.step() >= SHORTEST_SPLICE_M;
        Ok(Finding {
            splice: shows_splices(&self.layout) && wide && long,
            after_splice: None,
            place: self.tape.place(event.samples),
            channels: event.channels,
            amplitude: waves.amplitude,
            snr: event.snr,
            class: None,
            features: self.settings.features.values(&waves, self.tape.step(), self.layout.rope)?,
            waveform: waves.outline(),
            traits: waves.traits(),
        })
    }
}
