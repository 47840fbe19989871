//! The samples around some events, as the fit of their breaks takes them.

use std::ops::Range;

use cordscan_leakage::{Cords, Fit, Head, Signal, Wave};
use cordscan_signal::detect::white_gain;
use cordscan_signal::{median_of, noise_level};

use crate::chain::{CONTEXT, Event, LocalWave};
use crate::{Error, Reference};

/// The lift-offs around an event in which a break is still its own.
pub(crate) const OWN_REACH: f64 = 4.0;
/// The share of a steady wave that may be left near a defect.
const WAVE_REST: f64 = 0.03;

pub(crate) struct Excerpt {
    channels: Vec<Vec<f64>>,
    step: f64,
    noise: Vec<f64>,
    waves: Vec<Wave>,
    /// The position of its first sample, and 1 if the positions rise or else −1.
    first_m: f64,
    direction: f64,
}

impl Excerpt {
    /// Whether two events in a row are so near that their breaks must be fitted together.
    pub fn joins(a: &Event, b: &Event, lift_off_m: f64) -> bool {
        let reach = ((Head::CONTEXT + 2.0) * lift_off_m / a.step) as usize;
        b.detected.samples.start <= a.detected.samples.end + reach.min(CONTEXT)
    }

    /// Of one or more events, each of which [joins](Self::joins) the next.
    pub fn of(
        events: &[Event],
        waves: &[LocalWave],
        reference: &Reference,
        lift_off_m: f64,
    ) -> Self {
        let Event { step, direction, inside, place, detected, surroundings, .. } = &events[0];
        let (step, direction, reach) =
            (*step, *direction, (Head::CONTEXT * lift_off_m / step) as usize);
        let before = reach.min(inside.start);
        let (first, mut channels) =
            (detected.samples.start - before, vec![Vec::new(); surroundings.len()]);
        let end = events.iter().map(|it| it.detected.samples.end + reach).max().unwrap_or(first);
        for event in events {
            let start = event.detected.samples.start - event.inside.start;
            for (own, more) in channels.iter_mut().zip(&event.surroundings) {
                let new = (first + own.len()).saturating_sub(start)..more.len().min(end - start);
                own.extend_from_slice(more.get(new).unwrap_or_default());
            }
        }
        // The noise at a break's own scale, raised by any burst. Leakage is too smooth to pass for one.
        let scale = usize::from(reference.scale);
        let level = |at: usize| {
            reference.channels[at].noise.get(scale).map_or(0.0, |it| it / white_gain(scale))
        };
        let some =
            (0..channels.len()).step_by(channels.len() / 4 + 1).filter(|&at| level(at) > 0.0);
        let burst = median_of(some.map(|at| noise_level(&channels[at]) / level(at)));
        let noise = Vec::from_iter((0..channels.len()).map(|at| burst.max(1.0) * level(at)));
        let usual = median_of(noise.iter().copied());
        let wave = |it: &LocalWave| Wave {
            period: it.period,
            rest: WAVE_REST * median_of(it.amplitudes.iter().copied()) / usual,
        };

        let start_m = if direction > 0.0 { place.along.start } else { place.along.end };
        let first_m = start_m - direction * step * before as f64;
        Self { channels, first_m, waves: waves.iter().map(wave).collect(), step, noise, direction }
    }

    fn signal(&self) -> Signal<'_> {
        let channels = self.channels.iter().map(Vec::as_slice).collect();
        Signal { channels, step: self.step, noise: self.noise.clone(), waves: self.waves.clone() }
    }

    /// See [`Head::best_match`].
    pub fn best_match(&self, head: &Head) -> Result<f64, Error> {
        Ok(head.best_match(&self.signal())?)
    }

    /// How much better the head matches than its reverse does; from −1 to 1.
    pub fn runs_forward(&self, head: &Head) -> Result<f64, Error> {
        let (ahead, back) = (self.best_match(head)?, self.best_match(&head.reversed())?);
        Ok((ahead - back) / ahead.max(back).max(1.0))
    }

    /// The breaks within each of some positions, each break at its own. `splices` are those among them that
    /// are a splice's.
    pub fn fit(
        &self,
        head: &Head,
        metres: &[Range<f64>],
        tolerance: f64,
        splices: Option<(Cords, &[Range<f64>])>,
    ) -> Result<Vec<Fit>, Error> {
        let stretch = |metres: &Range<f64>| {
            let [a, b] = [metres.start, metres.end].map(|x| (x - self.first_m) * self.direction);
            a.min(b)..a.max(b)
        };
        let (signal, stretches) = (self.signal(), Vec::from_iter(metres.iter().map(stretch)));
        let mut fits = match splices.filter(|it| !it.1.is_empty()) {
            Some((cords, own)) => head.fit_with_splices(
                &signal,
                &stretches,
                tolerance,
                (cords, &Vec::from_iter(own.iter().map(stretch))),
            )?,
            None => head.fit(&signal, &stretches, tolerance)?,
        };
        for Fit { sources, ends, .. } in &mut fits {
            ends.iter_mut().for_each(|it| it.at = self.first_m + self.direction * it.at);
            sources.iter_mut().for_each(|it| it.at = self.first_m + self.direction * it.at);
            sources.sort_by(|a, b| a.at.total_cmp(&b.at));
        }
        Ok(fits)
    }

    /// The root of the sum of squares that a pulse of some height has, in deviations of the noise.
    pub fn energy_of(&self, height: f64, lift_off_m: f64) -> f64 {
        height / median_of(self.noise.iter().copied()) * (2.0 * lift_off_m / self.step).sqrt()
    }
}
