//! A splice as point sources at one depth. With a width and a depth each, its many ends could mimic each
//! other.

use crate::field::{GAP_SQUARED, MOMENT, Params};
use crate::patch::Freedom;
use crate::pursuit::Pursuit;
use crate::scene::Scene;
use crate::stats::median;

/// The share of an end's field that the model may miss. One end is one cord, so it is small.
const TOLERANCE: f64 = 0.04;
/// Depths are tried in steps of this share of the lift-off, up to so many either way.
const DEPTH_STEP: f64 = 0.08;
const MOST_STEPS: f64 = 6.0;
/// A strip of so many lift-offs or sensors across shows the depth about as well as the whole belt.
const STRIP: f64 = 12.5;
/// The ends whose gaps are measured.
const SAMPLED: usize = 12;
/// Points stand for cords that they don't lie on, which adds up to so many lift-offs to a gap, in quadrature.
const GAP_ERROR: f64 = 0.4;

fn at_depth<'a>(scene: &Scene<'a>, depth: f64) -> Pursuit<'a> {
    let mut pursuit =
        Pursuit::new(Scene { freedom: Freedom::AtDepth(depth), ..scene.clone() }, TOLERANCE);
    pursuit.run();
    pursuit
}

/// The depth goes by all of the steps: on one alone, and under few sensors, a point that is further down reads much
/// as one that is further aside.
pub(crate) fn points<'a>(scene: &Scene<'a>) -> Scene<'a> {
    match middle_strip(scene) {
        Some(strip) => at_depth(scene, at_best_depth(&strip).0).scene,
        None => at_best_depth(scene).1,
    }
}

/// `None` unless that is under half of the channels, and so saves time.
fn middle_strip<'a>(scene: &Scene<'a>) -> Option<Scene<'a>> {
    let (head, live) = (scene.head, scene.live_channels());
    let middle = median(live.iter().map(|it| head.sensors[it.0].side))?;
    let (reach, mut strip) = (STRIP / 2.0 * head.lift_off.max(head.pitch()), scene.clone());
    for (at, _) in live.iter().filter(|it| (head.sensors[it.0].side - middle).abs() > reach) {
        strip.weights[*at] = 0.0;
        strip.residual[*at].fill(0.0);
    }
    (2 * strip.live_channels().len() < live.len()).then_some(strip)
}

/// The depth at which the fewest points explain the most, and those.
fn at_best_depth<'a>(scene: &Scene<'a>) -> (f64, Scene<'a>) {
    let step = DEPTH_STEP * scene.head.lift_off;
    let fit = |steps: f64| {
        let pursuit = at_depth(scene, steps * step);
        (pursuit.cost(), steps, pursuit.scene)
    };
    let mut fits = [-1.0, 0.0, 1.0].map(fit);
    if fits[0].0 < fits[2].0 {
        fits.reverse();
    }
    let way = fits[2].1;
    while fits[2].0 < fits[1].0 && fits[2].1.abs() < MOST_STEPS {
        fits.rotate_left(1);
        fits[2] = fit(fits[1].1 + way);
    }
    // The low point of the parabola through the three.
    let [before, least, after] = [0, 1, 2].map(|at| fits[at].0);
    let between = (before - after) / (2.0 * (before - 2.0 * least + after));
    let between = between.is_finite().then(|| fit(fits[1].1 + way * between.clamp(-0.5, 0.5)));
    let [first, rest @ ..] = fits;
    let best = rest.into_iter().chain(between).fold(first, |a, b| if b.0 < a.0 { b } else { a });
    (best.1 * step, best.2)
}

/// The least and the most that most of some points' gaps may be. A small error in the depth would change
/// them much, so here the depth is free.
pub(crate) fn gaps(points: &Scene, ends: &[Params]) -> [f64; 2] {
    let free = Scene { freedom: Freedom::Narrow, ..points.clone() };
    let square = |end: &Params| {
        let group = free.neighbours(end);
        let mut sources = free.of(&group);
        free.patch(&group, &[])?.refine(&mut sources);
        let moment: f64 = sources.iter().map(|it| it[MOMENT]).sum();
        Some(sources.iter().map(|it| it[MOMENT] * it[GAP_SQUARED]).sum::<f64>() / moment)
    };
    let squares = Vec::from_iter(ends.iter().step_by(ends.len() / SAMPLED + 1).filter_map(square));
    let usual = median(squares.iter().copied()).unwrap_or(0.0);
    // Two errors of a median are about four of these over the root of their number.
    let scatter = median(squares.iter().map(|it| (it - usual).abs())).unwrap_or(0.0);
    let error = 4.0 * scatter / (squares.len() as f64).sqrt().max(1.0)
        + (GAP_ERROR * points.head.lift_off).powi(2);
    [(usual - error).max(0.0).sqrt(), (usual + error).sqrt()]
}
