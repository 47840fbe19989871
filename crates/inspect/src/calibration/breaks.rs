//! The head's gains and lift-off, and the charge of one wire or cord, from the known breaks.

use std::ops::Range;

use cordscan_leakage::{Component, Cords, Count, Fit, Head, Joint, LiftOff, Source, Unit};
use cordscan_signal::{NORMAL_MEDIAN, median_of};
use rayon::prelude::*;

use super::known::{Known, Truth, unusable};
use crate::measure::{Excerpt, is_uneven, pattern};
use crate::{BreakScale, Error, Geometry, Reference};

/// The breaks and the head are fitted in turn, so many times.
const ROUNDS: usize = 5;
/// The share by which a gain may be off what its noise or its strand wave shows, or else off 1.
const GAIN_SPREAD: [f64; 2] = [0.01, 0.05];
/// The share of the lift-off by which breaks' distances are expected to scatter.
const LIFT_OFF_SPREAD: f64 = 0.02;
/// The share of a break's field that the fit may miss. It is large, so that what the model lacks shows
/// as residual, and not as more breaks.
const TOLERANCE: f64 = 0.1;
/// The most of a usual known break's signal that one source may miss: in a rope, and in a belt, whose cords
/// end further apart.
const MOST_MISSED: [f64; 2] = [0.15, 0.3];
/// A label contradicts the others if its count is outside its range, and off by this factor more than
/// theirs are. One of several sources may be off by their number too.
const CONTRADICTION: f64 = 1.6;

/// The signal at a known defect.
pub(super) struct Example {
    pub known: usize,
    pub recording: usize,
    pub is_splice: bool,
    pub metres: Range<f64>,
    pub excerpt: Excerpt,
}

/// `None` if no break is known.
pub(super) fn calibrate(
    how @ (geometry, _): (Geometry, &[Component]),
    examples: &[Example],
    known: &[Known],
    reference: &Reference,
    lift_off_m: f64,
) -> Result<Option<BreakScale>, Error> {
    let is_break = |example: &Example| !example.is_splice;
    let breaks = Vec::from_iter(examples.iter().filter(|it| is_break(it)));
    if breaks.is_empty() {
        return Ok(None);
    }
    let (components, mut head) = likeliest_head(how, &breaks, reference, lift_off_m)?;
    let first = head.clone();
    // A sensor's housing and its chip make the true lift-off far from sure.
    let expected = LiftOff {
        error: lift_off_m / 2.0,
        ..LiftOff::expected(lift_off_m, LIFT_OFF_SPREAD * lift_off_m)
    };
    let cords = geometry.cords();
    // Splices show every channel's gain, but each takes as long as all of the breaks.
    let some = Vec::from_iter(
        breaks.iter().copied().chain(examples.iter().filter(|it| it.is_splice).take(2)),
    );
    for _ in 0..ROUNDS {
        let fits = fit_all(&head, &some, cords, TOLERANCE)?;
        correct_gains(&mut head, &first, &fits);
        head.lift_off =
            expected.after(fits[..breaks.len()].iter().flat_map(|fit| &fit.sources)).mean;
    }
    let fits = fit_all(&head, &Vec::from_iter(examples), cords, TOLERANCE)?;
    let lift_off = expected
        .after(fits.iter().zip(examples).filter(|it| is_break(it.1)).flat_map(|it| &it.0.sources));
    let misfits = fits.iter().zip(examples).filter(|it| is_break(it.1)).map(|it| it.0.misfit);
    let residual = (misfits.map(|it| it * it).sum::<f64>() / breaks.len() as f64).sqrt();
    // With the wrong head, several sources can mimic each break. One alone can't.
    let missed = median_of(fit_all(&head, &breaks, None, 1.0)?.iter().map(|fit| fit.misfit));
    if missed > MOST_MISSED[usize::from(cords.is_some())] {
        return Err(Error::PoorFit(missed));
    }

    let fits_of = |number: usize| {
        fits.iter().zip(examples).filter(move |it| it.1.known == number).map(|it| it.0)
    };
    let sources_of =
        |number| Vec::from_iter(fits_of(number).flat_map(|fit| fit.sources.iter().cloned()));
    let mut counted: Vec<(usize, Vec<Source>, f64)> = Vec::new();
    for (number, it) in known.iter().enumerate() {
        match (it.truth, sources_of(number)) {
            (Truth::Broken(_), none) if none.is_empty() => {
                return unusable(number, "matches no break in the signal; check its place");
            }
            (Truth::Broken(count), sources) => counted.push((number, sources, count.into())),
            _ => {}
        }
    }
    let all = Vec::from_iter(counted.iter().map(|it| (&it.1[..], it.2)));
    let unit =
        Unit::from_known(&all, &lift_off, cords.map(|it| it.pitch)).ok_or(Error::NothingToLearn)?;
    check_agreement(&counted, &unit, &lift_off)?;

    let mut joints = Vec::new();
    for (number, _) in known.iter().enumerate().filter(|it| it.1.truth == Truth::Splice) {
        let own = Vec::from_iter(fits_of(number).flat_map(|fit| fit.ends.iter().copied()));
        match cords.and_then(|cords| cords.steps(&own, &unit, &head, Joint::default())) {
            Some(steps) if steps.joint.ends > 0.0 => joints.push(steps.joint),
            _ => {
                return unusable(
                    number,
                    "is a splice, but no cords end there right across a belt; check cords and the pitches",
                );
            }
        }
    }
    Ok(Some(BreakScale {
        geometry,
        components,
        gains: head.sensors.iter().map(|sensor| sensor.gain).collect(),
        lift_off_m: lift_off.mean,
        lift_off_spread_m: lift_off.spread,
        unit,
        residual,
        splice: (!joints.is_empty()).then(|| Joint {
            ends: median_of(joints.iter().map(|it| it.ends)),
            contrast: median_of(joints.iter().map(|it| it.contrast)),
        }),
    }))
}

/// Each recording may have gone either way.
fn fit_all(
    head: &Head,
    examples: &[&Example],
    cords: Option<Cords>,
    tolerance: f64,
) -> Result<Vec<Fit>, Error> {
    let of_recording = |own: &[&Example]| {
        let forward: f64 =
            own.iter().take(8).map(|it| it.excerpt.runs_forward(head)).sum::<Result<_, _>>()?;
        let head = if forward < 0.0 { head.reversed() } else { head.clone() };
        let fit = |it: &&Example| {
            let metres = std::slice::from_ref(&it.metres);
            it.excerpt.fit(
                &head,
                metres,
                tolerance,
                cords.filter(|_| it.is_splice).zip(Some(metres)),
            )
        };
        Ok(own.par_iter().map(fit).collect::<Result<Vec<_>, _>>()?.concat())
    };
    let each = examples.chunk_by(|a, b| a.recording == b.recording).map(of_recording);
    Ok(each.collect::<Result<Vec<_>, Error>>()?.concat())
}

/// Tries each thing that the rings may measure, and each way that they may point.
fn likeliest_head(
    (geometry, given): (Geometry, &[Component]),
    breaks: &[&Example],
    reference: &Reference,
    lift_off_m: f64,
) -> Result<(Vec<Component>, Head), Error> {
    let any = [Component::Radial, Component::Axial, Component::Tangential].map(|it| vec![it]);
    let layouts = if given.is_empty() { any.to_vec() } else { vec![given.to_vec()] };
    let mut best = None::<(f64, Vec<Component>, Head)>;
    let some =
        Vec::from_iter(breaks.iter().filter(|it| it.recording == breaks[0].recording).take(8));
    for (components, signs) in
        layouts.iter().flat_map(|it| (0..1 << it.len()).map(move |signs| (it, signs)))
    {
        let mut head = geometry.head(lift_off_m, components, reference.channels.len());
        let each = head.sensors.len() / components.len();
        for (ring, sensors) in head.sensors.chunks_mut(each).enumerate() {
            let gains = first_gains(reference, ring * each..(ring + 1) * each);
            let sign = if signs >> ring & 1 == 0 { 1.0 } else { -1.0 };
            sensors
                .iter_mut()
                .zip(gains)
                .for_each(|(sensor, gain)| sensor.gain = sign * gain.exp());
        }
        let matches = some.iter().map(|it| Ok(it.excerpt.best_match(&head)?.max(1.0).ln()));
        let score = matches.sum::<Result<f64, Error>>()?;
        if best.as_ref().is_none_or(|best| score > best.0) {
            best = Some((score, components.clone(), head));
        }
    }
    best.map(|(_, components, head)| (components, head)).ok_or(Error::NothingToLearn)
}

/// The logarithms of one ring's gains, as its noise or else its strand wave shows them.
fn first_gains(reference: &Reference, ring: Range<usize>) -> Vec<f64> {
    let by_noise = pattern(reference.channels[ring.clone()].iter().map(|it| it.noise[0])).0;
    match &reference.wave {
        _ if is_uneven(&by_noise) => by_noise,
        Some(wave) if !wave.in_phase => pattern(wave.amplitudes[ring].iter().copied()).0,
        _ => vec![0.0; ring.len()],
    }
}

/// Moves each gain to where the fits say that it is, and keeps their median at 1.
fn correct_gains(head: &mut Head, first: &Head, fits: &[Fit]) {
    let is_guess = first.sensors.iter().all(|sensor| sensor.gain.abs() == 1.0);
    let prior = GAIN_SPREAD[usize::from(is_guess)].powi(-2);
    for (at, sensor) in head.sensors.iter_mut().enumerate() {
        let [error, weight] =
            [0, 1].map(|part| fits.iter().map(|fit| fit.gain_errors[at][part]).sum::<f64>());
        let pull = prior * (first.sensors[at].gain / sensor.gain).ln();
        // What noise could give is no reason to change it.
        let clear = (error + pull).signum()
            * ((error + pull).abs() - if is_guess { 0.0 } else { 2.0 * weight.sqrt() }).max(0.0);
        sensor.gain *= 1.0 + (clear / (weight + prior)).clamp(-0.3, 0.3);
    }
    let usual = median_of(head.sensors.iter().map(|sensor| sensor.gain.abs()));
    head.sensors.iter_mut().for_each(|sensor| sensor.gain /= usual);
}

/// Refuses the label whose count is furthest from what the others make of its signal, if that is far.
fn check_agreement(
    counted: &[(usize, Vec<Source>, f64)],
    unit: &Unit,
    lift_off: &LiftOff,
) -> Result<(), Error> {
    // One wrong label widens the scatter until it agrees, so this goes by a narrow one, and by the other labels.
    let strict = Unit { scatter: unit.scatter.min(0.1), ..*unit };
    let each = Vec::from_iter(
        counted
            .iter()
            .map(|(_, sources, count)| sources.iter().map(Source::charge).sum::<f64>() / count),
    );
    let spread =
        median_of(pattern(each.iter().copied()).0.into_iter().map(f64::abs)) / NORMAL_MEDIAN;
    let allowed = CONTRADICTION.ln() + if counted.len() > 3 { 3.0 * spread } else { 0.0 };
    let off = |(number, sources, count): &(usize, Vec<Source>, f64)| {
        let read = Count::total(
            Vec::from_iter(sources.iter().map(|it| strict.count(it, lift_off))).into_iter(),
        );
        let by = (read.estimate.max(0.5) / count).ln().abs() - (sources.len() as f64).ln();
        (by > allowed && !(read.low..=read.most).contains(count)).then_some((
            by,
            *number,
            read.estimate,
            *count,
        ))
    };
    match counted.iter().filter_map(off).max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((_, number, read, count)) => unusable(
            number,
            format!("says {count} are broken, but beside the others it reads as {read}"),
        ),
        None => Ok(()),
    }
}
