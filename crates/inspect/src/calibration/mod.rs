//! Calibrates a head on a test rope or belt with known defects.

mod area;
mod breaks;
mod known;

use std::ops::Range;

use cordscan_leakage::Component;
use cordscan_signal::detect::Scan;

use self::breaks::Example;
pub use self::known::{Known, Truth};
use self::known::{check_known, unusable};
use crate::chain::{Conditioner, EventDetector, default_detector};
use crate::measure::{Excerpt, OWN_REACH};
use crate::place::union;
use crate::scale::check_size;
use crate::training::sound_reference;
use crate::{Calibration, Error, Geometry, Place, Recording, Reference, Span, Unit};

/// How to calibrate.
#[derive(Clone, Debug, PartialEq)]
pub struct Calibrate {
    /// The steel.
    pub geometry: Geometry,
    /// What each ring or row of sensors measures. If this is empty there is one, and it is found out.
    pub components: Vec<Component>,
}

impl Calibrate {
    /// `recordings` have the local-flaw channels, a lift-off and positions. `areas` are the same recordings
    /// with only their channel of metallic area; none if there is none.
    pub fn run(
        &self,
        recordings: &[&dyn Recording],
        areas: &[&dyn Recording],
        known: &[Known],
    ) -> Result<Calibration, Error> {
        let layout = recordings.first().ok_or(Error::Empty)?.layout();
        let lift_off_m = layout.lift_off().ok_or(Error::CalibrationNeeds("the lift_off"))?;
        check_size("lift_off", lift_off_m)?;
        for other in recordings.iter().map(|it| it.layout()) {
            if other.axis.unit() != Unit::Metres {
                return Err(Error::CalibrationNeeds("positions; give a spacing or a speed"));
            } else if other.channels != layout.channels {
                return Err(Error::CalibratedChannels {
                    expected: layout.channels,
                    found: other.channels,
                });
            }
        }
        let one_ring = [Component::Radial];
        self.geometry.check(
            if self.components.is_empty() { &one_ring } else { &self.components },
            layout.channels,
        )?;
        check_known(known, areas)?;

        let (reference, step_m) = sound_reference(recordings)?;
        let mut examples = Vec::new();
        for (index, recording) in recordings.iter().enumerate() {
            let own = known
                .iter()
                .enumerate()
                .filter(|(_, it)| it.recording == index && !matches!(it.truth, Truth::AreaLoss(_)));
            examples.extend(examples_in(
                *recording,
                &Vec::from_iter(own),
                &reference,
                step_m,
                lift_off_m,
            )?);
        }
        let breaks = breaks::calibrate(
            (self.geometry, &self.components),
            &examples,
            known,
            &reference,
            lift_off_m,
        )?;
        let area = (!areas.is_empty()).then(|| area::calibrate(areas, known)).transpose()?;
        let calibration = Calibration { step_m, reference, breaks, area };
        calibration.check().map(|()| calibration)
    }
}

/// A span's positions, if it reaches into a place.
fn metres_in(span: &Span, place: &Place, direction: f64) -> Option<Range<f64>> {
    let Place { rows, along, .. } = place;
    let metres = match span {
        Span::Metres(metres) => metres.clone(),
        Span::Rows(own) if own.end < rows.start || rows.end < own.start => return None,
        Span::Rows(own) => {
            let (from, by) = (
                if direction > 0.0 { along.start } else { along.end },
                direction * (along.end - along.start),
            );
            let [a, b] = [own.start, own.end]
                .map(|row| from + by * (row as f64 - rows.start as f64) / rows.len() as f64);
            a.min(b)..a.max(b)
        }
    };
    (metres.start <= along.end && along.start <= metres.end).then_some(metres)
}

/// The signal at each known defect. Each comes with its number.
fn examples_in(
    recording: &dyn Recording,
    known: &[(usize, &Known)],
    reference: &Reference,
    step_m: f64,
    lift_off_m: f64,
) -> Result<Vec<Example>, Error> {
    let layout = recording.layout();
    let mut events = EventDetector::new(default_detector(&layout, step_m), layout.channels)?;
    let (mut examples, mut waves, mut faults) = (Vec::<Example>::new(), Vec::new(), Vec::new());
    let mut take = |events: &mut EventDetector, waves: &[_]| {
        for event in events.complete() {
            for (number, it) in known {
                let Some(metres) = metres_in(&it.span, &event.place, event.direction) else {
                    continue;
                };
                let (along, reach) = (&event.place.along, OWN_REACH * lift_off_m);
                let labelled =
                    if it.truth == Truth::Splice { union(&metres, along) } else { metres };
                // Where one label has two events, no break is in both.
                let earlier = examples.last().filter(|it| it.known == *number).map(|it| &it.metres);
                let mut metres = (labelled.start - lift_off_m).max(along.start - reach)
                    ..(labelled.end + lift_off_m).min(along.end + reach);
                match earlier {
                    Some(earlier) if event.direction > 0.0 => {
                        metres.start = metres.start.max(earlier.end).min(metres.end)
                    }
                    Some(earlier) => metres.end = metres.end.min(earlier.start).max(metres.start),
                    None => {}
                }
                let excerpt =
                    Excerpt::of(std::slice::from_ref(&event), waves, reference, lift_off_m);
                examples.push(Example {
                    known: *number,
                    recording: it.recording,
                    is_splice: it.truth == Truth::Splice,
                    metres,
                    excerpt,
                });
            }
        }
    };
    Conditioner::read(recording, Some(step_m), &mut |tile| {
        let spoiled = tile.conditioned.channels().iter().flat_map(|channel| &channel.faults);
        faults.extend(
            spoiled.map(|fault| (tile.axis.of(fault.samples.clone()), tile.axis.direction)),
        );
        waves = tile.waves_at(tile.core.start.midpoint(tile.core.end));
        let peaks = Scan::of(&tile.conditioned).into_peaks();
        events.add(tile, &peaks, None)?;
        take(&mut events, &waves);
        Ok(())
    })?;
    events.finish();
    take(&mut events, &waves);
    for (number, it) in known {
        if faults.iter().any(|(place, direction)| metres_in(&it.span, place, *direction).is_some())
        {
            return unusable(
                *number,
                "lies where a channel is missing, dead or clipped; record it again",
            );
        } else if examples.iter().all(|example| example.known != *number) {
            return unusable(
                *number,
                "matches nothing in the signal; check its place and its unit, or leave it out if it is too faint to show",
            );
        }
    }
    Ok(examples)
}
