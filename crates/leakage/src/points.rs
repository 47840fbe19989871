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
const MOST_STEPS: usize = 6;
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

pub(crate) fn points<'a>(scene: &Scene<'a>) -> Scene<'a> {
    at_depth(scene, depth(scene).unwrap_or(0.0)).scene
}

/// The depth at which the fewest points explain the most, around the strongest pulse.
fn depth(scene: &Scene) -> Option<f64> {
    let (part, step) =
        (Pursuit::new(scene.clone(), 0.0).around_strongest()?, DEPTH_STEP * scene.head.lift_off);
    let cost = |depth| at_depth(&part, depth).cost();
    let mut costs = [cost(-step), cost(0.0), cost(step)];
    let way = if costs[0] < costs[2] { -1.0 } else { 1.0 };
    if way < 0.0 {
        costs.reverse();
    }
    let mut steps = 0;
    while costs[2] < costs[1] && steps < MOST_STEPS {
        steps += 1;
        costs = [costs[1], costs[2], cost(way * step * (steps + 1) as f64)];
    }
    // The low point of the parabola through the three.
    let between = (costs[0] - costs[2]) / (2.0 * (costs[0] - 2.0 * costs[1] + costs[2]));
    Some(way * step * (steps as f64 + between.clamp(-0.5, 0.5))).filter(|it| it.is_finite())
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
