//! Fits the field of breaks to each event of a run, and follows the head's gains and lift-off as it goes.

use std::ops::Range;

use cordscan_leakage::{Fit, Head, LiftOff, Source};
use cordscan_signal::detect::Scan;
use rayon::prelude::*;

use super::count::{Measurement, Sensitivity};
use super::excerpt::{Excerpt, OWN_REACH};
use super::gains::Gains;
use crate::chain::{ConditionedTile, Event, LocalWave};
use crate::{BreakScale, Calibration, Error, Reference};

/// Three or so clear pulses add up to this, which settles which way a run goes.
const SURE_OF_THE_WAY: f64 = 0.8;
/// The latest breaks that the lift-off goes by while the run lasts.
const RECENT: usize = 64;
/// Events are fitted again if the lift-off turns out to differ by this share from what they were fitted with.
const REFIT: f64 = 0.04;

/// Measures one run's events.
pub(crate) struct Gauge<'a> {
    pub scale: &'a BreakScale,
    /// What the gains and the noise are set against.
    reference: &'a Reference,
    head: Head,
    /// How much the run so far looks like going the calibration's way, and not the other.
    forward: f64,
    /// The height of one break where it shows less well.
    least_height: f64,
    gains: Gains,
    waves: Vec<LocalWave>,
    recent: Vec<Source>,
    pub lift_off: LiftOff,
    /// The position up to which the breaks have been given to an event.
    reached: Option<f64>,
}

impl<'a> Gauge<'a> {
    /// `None` if breaks weren't calibrated.
    pub fn new(calibration: &'a Calibration) -> Option<Self> {
        let (scale, reference) = (calibration.breaks.as_ref()?, &calibration.reference);
        Some(Self {
            scale,
            reference,
            head: scale.head(),
            forward: 0.0,
            least_height: calibration.one_break()?.usual_amplitude,
            gains: Gains { each: vec![1.0; scale.gains.len()], wave: 1.0 },
            waves: Vec::new(),
            recent: Vec::new(),
            lift_off: scale.lift_off(),
            reached: None,
        })
    }

    pub fn observe(&mut self, tile: &ConditionedTile, scan: &Scan) {
        self.gains = Gains::of(
            tile,
            scan,
            self.reference,
            self.scale.gains.len() / self.scale.components.len(),
        );
        self.waves = tile.waves_at(tile.core.start.midpoint(tile.core.end));
    }

    /// Fits the next events, of which some may be `splices`. `least_gain` is the signal's strength where it has lately been weakest.
    pub fn measure(
        &mut self,
        events: &[Event],
        splices: &[bool],
        least_gain: f64,
    ) -> Result<Vec<Measurement>, Error> {
        if events.is_empty() {
            return Ok(Vec::new());
        }
        let (lift_off_m, stretches) = (self.scale.lift_off_m, self.stretches(events));
        let (mut rest, mut splices) = (&stretches[..], splices.iter());
        let group = |events: &[Event]| {
            let own = rest.split_off(..events.len()).unwrap_or_default();
            let splices =
                Vec::from_iter(own.iter().filter(|_| splices.next() == Some(&true)).cloned());
            (Excerpt::of(events, &self.waves, self.reference, lift_off_m), own, splices)
        };
        let groups =
            Vec::from_iter(events.chunk_by(|a, b| Excerpt::joins(a, b, lift_off_m)).map(group));
        for (excerpt, ..) in &groups {
            if self.forward.abs() < SURE_OF_THE_WAY {
                self.forward += excerpt.runs_forward(&self.head)?;
            }
        }
        let period = self.reference.wave.as_ref().filter(|it| !it.in_phase).map(|it| it.period);
        let sensitivity =
            Sensitivity { wave: period.map(|it| (it, self.gains.wave)), least: least_gain };
        let mut fits = Vec::new();
        for _ in 0..3 {
            let mut head =
                if self.forward < 0.0 { self.head.reversed() } else { self.head.clone() };
            head.lift_off = self.lift_off.mean;
            head.sensors
                .iter_mut()
                .zip(&self.gains.each)
                .for_each(|(sensor, by)| sensor.gain *= by);
            let tolerance = self.scale.tolerance();
            let fit = |(excerpt, stretches, splices): &(Excerpt, &[_], Vec<_>)| {
                excerpt.fit(
                    &head,
                    stretches,
                    tolerance,
                    self.scale.geometry.cords().zip(Some(&splices[..])),
                )
            };
            fits = groups.par_iter().map(fit).collect::<Result<Vec<Vec<Fit>>, _>>()?.concat();
            let sources = self.recent.iter().chain(fits.iter().flat_map(|fit| &fit.sources));
            self.lift_off = sensitivity.lift_off(self.scale, &Vec::from_iter(sources));
            if (self.lift_off.mean / head.lift_off - 1.0).abs() < REFIT {
                break;
            }
        }
        self.recent.extend(fits.iter().flat_map(|fit| fit.sources.iter().cloned()));
        self.recent.drain(..self.recent.len().saturating_sub(RECENT));

        let measurement = |(fit, excerpt): (Fit, &Excerpt)| {
            let unexplained = fit.unexplained / excerpt.energy_of(self.least_height, lift_off_m);
            Measurement::new(fit, unexplained, sensitivity)
        };
        let excerpts =
            groups.iter().flat_map(|(excerpt, own, _)| std::iter::repeat_n(excerpt, own.len()));
        Ok(fits.into_iter().zip(excerpts).map(measurement).collect())
    }

    /// Each event's own positions, which reach halfway to a near neighbour. No break is in two.
    fn stretches(&mut self, events: &[Event]) -> Vec<Range<f64>> {
        let (direction, reach) = (events[0].direction, OWN_REACH * self.scale.lift_off_m);
        let ordered = |ends: [f64; 2]| ends[0].min(ends[1])..ends[0].max(ends[1]);
        let ahead = |it: &Range<f64>| ordered([it.start, it.end].map(|x| x * direction));
        let spans = Vec::from_iter(events.iter().map(|event| ahead(&event.place.along)));
        let stretch = |(at, own): (usize, &Range<f64>)| {
            let end = spans
                .get(at + 1)
                .map_or(f64::INFINITY, |next| own.end.midpoint(next.start))
                .min(own.end + reach);
            let start = self.reached.replace(end).unwrap_or(f64::MIN).max(own.start - reach);
            ahead(&(start.min(end)..end))
        };
        spans.iter().enumerate().map(stretch).collect()
    }
}
