//! Finds a splice's steps: the lines of sources that run across the belt.

use crate::Cords;
use crate::field::{AT, MOMENT, Params, SIDE};

/// A step has an end in at least every so many cords, and runs at a bias of at most so much.
const STEP_CORDS: f64 = 7.0;
const STEEPEST_BIAS: f64 = 0.5;
/// What the fit leaves of a step lies within so many lift-offs of it.
const STEP_REACH: f64 = 3.0;
/// What reaches across this share of the cords is a step.
const ACROSS: f64 = 0.6;

/// Faint sources between two steps can join them. Then most of the moment lies far from the straight line that
/// fits it, with a step on either side. Else the second part is empty.
fn parted(line: Vec<usize>, sources: &[Params], lift_off: f64) -> [Vec<usize>; 2] {
    let mean = |of: &dyn Fn(&Params) -> f64| {
        let own = || line.iter().map(|&at| &sources[at]);
        own().map(|it| it[MOMENT] * of(it)).sum::<f64>() / own().map(|it| it[MOMENT]).sum::<f64>()
    };
    let (at, side) = (mean(&|it| it[AT]), mean(&|it| it[SIDE]));
    let bias =
        mean(&|it| (it[AT] - at) * (it[SIDE] - side)) / mean(&|it| (it[SIDE] - side).powi(2));
    let beyond = |it: &Params| it[AT] - at - bias * (it[SIDE] - side);
    let is_two = mean(&|it| beyond(it).abs()) > STEP_REACH * lift_off;
    line.iter().partition::<Vec<usize>, _>(|&&at| !is_two || beyond(&sources[at]) < 0.0).into()
}

impl Cords {
    /// For each source, the line of them that it is part of, if that crosses the belt.
    pub(crate) fn on_steps(&self, sources: &[Params], lift_off: f64) -> Vec<Option<usize>> {
        let joins = |a: &Params, b: &Params| {
            let aside = (a[SIDE] - b[SIDE]).abs();
            aside <= STEP_CORDS * self.pitch + lift_off
                && (a[AT] - b[AT]).abs() <= lift_off + STEEPEST_BIAS * aside
        };
        let (mut on_step, mut left) = (vec![None; sources.len()], Vec::from_iter(0..sources.len()));
        while let Some(first) = left.pop() {
            let (mut line, mut done) = (vec![first], 0);
            while let Some(&next) = line.get(done) {
                line.extend(left.extract_if(.., |other| joins(&sources[next], &sources[*other])));
                done += 1;
            }
            let edge = |sign: f64| {
                line.iter().map(|&at| sign * sources[at][SIDE]).fold(f64::MIN, f64::max)
            };
            let crosses = edge(1.0) + edge(-1.0) >= ACROSS * (self.count - 1) as f64 * self.pitch;
            for step in parted(line.clone(), sources, lift_off).iter().filter(|_| crosses) {
                step.iter().for_each(|&at| on_step[at] = Some(step[0]));
            }
        }
        on_step
    }
}
