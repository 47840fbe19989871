//! From a signal to its breaks, each with its errors.

use std::ops::Range;

use nalgebra::{Matrix4, Vector4};

use crate::field::{AT, DEPTH, GAP_SQUARED, MOMENT, PARAMS, Params, SIDE, WIDTH_SQUARED};
use crate::head::Head;
use crate::points;
use crate::pursuit::{Pursuit, penalty};
use crate::scene::{FITTED, Scene, Signal, excess, noise_variance};
use crate::{Cords, End, Error, Source};

/// What the model misses is spread over about so many shapes, of which each parameter is one.
const MISSED_SHAPES: f64 = 10.0;

/// The most pieces of added steel that are looked for in one signal.
const MOST_ADDED: usize = 3;

/// The breaks in a stretch of signal.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Fit {
    /// In order.
    pub sources: Vec<Source>,
    /// The cords that end on a splice's steps.
    pub ends: Vec<End>,
    /// The share of the signal that they don't explain, beyond the noise; from 0 to about 1.
    pub misfit: f64,
    /// The root of that part's sum of squares, in deviations of the noise.
    pub unexplained: f64,
    /// Whether there were more breaks than the signal can tell apart.
    pub crowded: bool,
    /// For each channel, the sums of the fitted field times the residual and times itself, in deviations
    /// of the noise. Their ratio is the share by which its gain is too low.
    pub gain_errors: Vec<[f64; 2]>,
}

impl Head {
    /// The lift-offs of signal that a fit wants on either side of a stretch.
    pub const CONTEXT: f64 = FITTED + 3.0;

    /// Finds the breaks in a signal, and gives those of each stretch. `tolerance` is the share of a break's
    /// field that the model may miss before another break is added, such as 0.03.
    pub fn fit(
        &self,
        signal: &Signal,
        stretches: &[Range<f64>],
        tolerance: f64,
    ) -> Result<Vec<Fit>, Error> {
        self.fit_after(signal, stretches, tolerance, |_| Vec::new())
    }

    /// The same for a belt with `splices`. The ends on their steps are found first, and are no sources.
    pub fn fit_with_splices(
        &self,
        signal: &Signal,
        stretches: &[Range<f64>],
        tolerance: f64,
        (cords, splices): (Cords, &[Range<f64>]),
    ) -> Result<Vec<Fit>, Error> {
        self.fit_after(signal, stretches, tolerance, |scene| {
            let points = points::points(scene);
            let sources = &points.sources;
            let in_splice = |it: &Params| splices.iter().any(|own| own.contains(&it[AT]));
            let on_steps = sources.iter().zip(cords.on_steps(sources, self.lift_off));
            let (ends, steps): (Vec<Params>, Vec<usize>) = on_steps
                .filter_map(|(it, step)| Some((*it, step.filter(|_| in_splice(it))?)))
                .unzip();
            scene.replace(&[], &ends);
            scene.fixed = std::mem::take(&mut scene.sources);
            let gaps = points::gaps(&points, &ends);
            let end = |(it, step): (&Params, usize)| End {
                at: it[AT],
                side: it[SIDE],
                step,
                moment: it[MOMENT],
                gaps,
            };
            ends.iter().zip(steps).map(end).collect()
        })
    }

    fn fit_after(
        &self,
        signal: &Signal,
        stretches: &[Range<f64>],
        tolerance: f64,
        take_out: impl FnOnce(&mut Scene) -> Vec<End>,
    ) -> Result<Vec<Fit>, Error> {
        self.check(signal)?;
        let whole = Scene::new(self, signal);
        let mut scene = whole.clone();
        let ends = take_out(&mut scene);
        let mut pursuit = Pursuit::new(scene.clone(), tolerance);
        let crowded = !pursuit.run();
        // Added steel, such as a clip or a weld, reads as a break the other way round. Many breaks can mimic that.
        if pursuit.scene.sources.len() > 1 && !crowded && ends.is_empty() {
            let reversed = self.reversed();
            let mut other = Pursuit::new(Scene { head: &reversed, ..scene.clone() }, tolerance);
            let own = Pursuit::new(scene, tolerance);
            if other.first_match() > own.first_match()
                && other.run_up_to(MOST_ADDED.min(pursuit.scene.sources.len() / 2))
            {
                pursuit = own;
            }
        }
        let fit = |stretch: &Range<f64>| Fit {
            ends: ends.iter().copied().filter(|it| stretch.contains(&it.at)).collect(),
            ..within(&whole, &pursuit.scene, stretch, crowded)
        };
        Ok(stretches.iter().map(fit).collect())
    }

    /// The χ² that one break takes off a signal's strongest pulse. It is quick, and tells which of several
    /// heads the signal is from, such as this one or its [reverse](Self::reversed).
    pub fn best_match(&self, signal: &Signal) -> Result<f64, Error> {
        self.check(signal)?;
        Ok(Pursuit::new(Scene::new(self, signal), 0.0).first_match().unwrap_or(0.0))
    }

    fn check(&self, signal: &Signal) -> Result<(), Error> {
        let (channels, length) = (self.sensors.len(), signal.channels.first().map(|it| it.len()));
        let is_length = |value: f64| value > 0.0 && value.is_finite();
        let (crate::Section::Rope { radius: size } | crate::Section::Belt { sensor_pitch: size }) =
            self.section;
        if channels == 0 || signal.channels.len() != channels || signal.noise.len() != channels {
            Err(Error("a signal needs one channel and one noise level for each sensor"))
        } else if signal
            .channels
            .iter()
            .any(|it| Some(it.len()) != length || !it.iter().sum::<f64>().is_finite())
        {
            Err(Error("a signal's channels must be finite, and of one length"))
        } else if ![self.lift_off, signal.step, size].into_iter().all(is_length) {
            Err(Error("the lift-off, the step, and the radius or pitch must be above 0"))
        } else if !(1e-3..=1e3).contains(&(size / self.lift_off))
            || !(0.1..=1e6).contains(&(self.lift_off / signal.step))
        {
            Err(Error("the lift-off is out of all proportion to the step, the radius or the pitch"))
        } else {
            Ok(())
        }
    }
}

/// `signal` is the scene before any break was placed in it.
fn within(signal: &Scene, scene: &Scene, stretch: &Range<f64>, crowded: bool) -> Fit {
    let lift = scene.head.lift_off;
    let inside = Vec::from_iter(
        (0..scene.sources.len()).filter(|&at| stretch.contains(&scene.sources[at][AT])),
    );
    let measured: Vec<_> = inside.iter().filter_map(|&at| measured(scene, at)).collect();
    let crowded = crowded || measured.len() < inside.len();
    let mut sources = Vec::from_iter(measured.into_iter().filter(|it| it.1).map(|it| it.0));
    sources.sort_by(|a, b| a.at.total_cmp(&b.at));
    let crowded = crowded || may_end_a_train(scene.head, &sources);

    // In pieces as long as a patch, which have the same noise throughout.
    let (mut gain_errors, mut sums) = (vec![[0.0; 2]; scene.weights.len()], [0.0; 2]);
    let all = scene.bins(stretch.start - 2.0 * lift..stretch.end + 2.0 * lift);
    let pieces =
        (all.len() as f64 * scene.grid.step / (2.0 * FITTED * lift)).round().max(1.0) as usize;
    let live = scene.live_channels();
    for piece in 0..pieces {
        let [from, to] = [piece, piece + 1].map(|at| all.start + all.len() * at / pieces);
        let of = |scene: &Scene| {
            scene.patch_on(from..to, live.clone()).map(|it| it.projected(&it.target))
        };
        let (Some(whole), Some(rest)) = (of(signal), of(scene)) else { continue };
        let (noise, field) = (noise_variance(&rest), &whole - &rest);
        sums[0] += excess(&rest, noise) / noise;
        sums[1] += excess(&whole, noise) / noise;
        let bins = rest.len() / live.len();
        for (at, (channel, _)) in live.iter().enumerate() {
            let [field, rest] = [&field, &rest].map(|it| it.rows(at * bins, bins));
            gain_errors[*channel][0] += field.dot(&rest);
            gain_errors[*channel][1] += field.norm_squared();
        }
    }
    let misfit = (sums[0] / sums[1].max(1.0)).sqrt();
    Fit { sources, ends: Vec::new(), misfit, unexplained: sums[0].sqrt(), crowded, gain_errors }
}

/// Whether some breaks are all in one line, close behind each other. The fields of such a train cancel but at its
/// ends, so it may go on unseen.
fn may_end_a_train(head: &Head, sources: &[Source]) -> bool {
    let Some(strongest) = sources.iter().max_by(|a, b| a.moment().total_cmp(&b.moment())) else {
        return false;
    };
    let is_in_line =
        |it: &&Source| head.across(strongest.side, it.side).abs() < head.lift_off / 2.0;
    let own = Vec::from_iter(sources.iter().filter(|it| it.moment() > strongest.moment() / 10.0));
    let is_close = |three: &[&Source]| three[2].at - three[0].at < 4.0 * head.lift_off;
    head.pitch() > 0.0 && own.iter().all(is_in_line) && own.windows(3).any(is_close)
}

/// A break, with errors that allow for its neighbours, the noise around it, and how poorly it fits.
/// Also says whether it still stands out from those.
fn measured(scene: &Scene, at: usize) -> Option<(Source, bool)> {
    let own = scene.sources[at];
    let mut group = scene.neighbours(&own);
    group.retain(|&other| other != at);
    group.insert(0, at);
    let patch = scene.patch(&group, &[])?;
    let mut here = patch.linearise(&scene.of(&group));
    let rest = patch.projected(&here.residual);
    let noise = noise_variance(&rest);
    let variance = noise + excess(&rest, noise) / MISSED_SHAPES / group.len() as f64;
    // The neighbours stay where they are, since some may rest on a bound.
    let size = here.gradient.len();
    here.gradient.rows_mut(PARAMS, size - PARAMS).fill(0.0);
    let is_clear =
        own[MOMENT].powi(2) * here.normal[(MOMENT, MOMENT)] > penalty(&patch, &own) * variance;
    let inverse = here.normal.cholesky()?.inverse();
    let step = &inverse * &here.gradient;
    // Past a bound, the step holds only while it is within a few of its errors, and hardly
    // changes the moment.
    let step = &step
        * (3.0 / step.dot(&here.gradient).sqrt())
            .min(0.1 * own[MOMENT] / step[MOMENT].abs())
            .min(1.0);

    let params = [MOMENT, GAP_SQUARED, WIDTH_SQUARED, DEPTH];
    let scale = Vector4::new(own[MOMENT].recip(), 1.0, 1.0, 1.0);
    let start = Vector4::new(
        own[MOMENT].ln(),
        own[GAP_SQUARED],
        own[WIDTH_SQUARED],
        own[DEPTH] + scene.head.lift_off,
    );
    let source = Source {
        at: own[AT],
        side: own[SIDE],
        shape: start + Vector4::from_fn(|i, _| scale[i] * step[params[i]]),
        covariance: Matrix4::from_fn(|i, j| {
            variance * scale[i] * scale[j] * inverse[(params[i], params[j])]
        }),
    };
    Some((source, is_clear))
}
