//! The swarm, on functions whose minima are known.

use std::f64::consts::TAU;
use std::ops::RangeInclusive;
use std::sync::Mutex;

use cordscan_pso::{Error, Genetic, Inertia, Params, Stall, Stop};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const FALLING: Inertia = Inertia::Linear { start: 0.9, end: 0.4 };

fn sphere(x: &[f64]) -> f64 {
    x.iter().map(|x| x * x).sum()
}

fn rosenbrock(x: &[f64]) -> f64 {
    100.0 * (x[1] - x[0] * x[0]).powi(2) + (1.0 - x[0]).powi(2)
}

fn rastrigin(x: &[f64]) -> f64 {
    x.iter().map(|x| x * x + 10.0 - 10.0 * (TAU * x).cos()).sum()
}

/// The positions of a lone particle that nothing pulls on.
fn drift(inertia: Inertia, iterations: usize, speed_limit: f64) -> Vec<f64> {
    let free = Params { particles: 1, cognitive: 0.0, social: 0.0, ..Params::default() };
    let path = Mutex::new(Vec::new());
    let record = |x: &[f64]| {
        path.lock().unwrap().push(x[0]);
        0.0
    };
    Params { inertia, iterations, speed_limit, ..free }.minimize(&[0.0..=10.0], record).unwrap();
    path.into_inner().unwrap()
}

#[test]
fn known_minima_are_found() {
    let check = |objective: fn(&[f64]) -> f64, dimensions, at: f64| {
        for inertia in [Params::default().inertia, FALLING] {
            let params = Params { inertia, stall: None, ..Params::default() };
            let best = params.minimize(&vec![-4.0..=6.0; dimensions], objective).unwrap();
            assert!(best.position.iter().all(|x| (x - at).abs() < 1e-2), "{:?}", best.position);
        }
    };
    check(sphere, 1, 0.0);
    check(sphere, 12, 0.0);
    check(rosenbrock, 2, 1.0);
    check(rastrigin, 2, 0.0);
}

#[test]
fn inertia_falls_evenly_from_start_to_end() {
    let path = drift(FALLING, 7, 1e-4);
    let moves: Vec<f64> = path.windows(2).map(|pair| pair[1] - pair[0]).collect();
    for (pair, expected) in moves.windows(2).zip([0.8, 0.7, 0.6, 0.5, 0.4]) {
        assert!((pair[1] / pair[0] - expected).abs() < 1e-6, "{moves:?}");
    }
}

#[test]
fn moves_reach_the_speed_limit_and_never_pass_it() {
    let path = drift(Inertia::Constant(3.0), 20, 0.01);
    let longest = path.windows(2).map(|pair| (pair[1] - pair[0]).abs()).fold(0.0, f64::max);
    assert!((longest - 0.1).abs() < 1e-12, "{longest}");
}

#[test]
fn a_long_run_against_a_bound_of_zero_stays_in_the_box() {
    let params = Params { iterations: 2000, stall: None, inertia: FALLING, ..Params::default() };
    let slope = |x: &[f64]| {
        assert!(x.iter().all(|x| (0.0..=100.0).contains(x)), "{x:?}");
        x[0] + x[1]
    };
    let best = params.minimize(&[0.0..=100.0, 0.0..=100.0], slope).unwrap();
    assert_eq!((best.position, best.stop), (vec![0.0, 0.0], Stop::IterationCap));
    assert_eq!((best.history.len(), best.evaluations), (2000, 60_000));
}

#[test]
fn values_that_are_not_finite_rank_worst() {
    for bad in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY] {
        let holed = |x: &[f64]| if x[0] < 0.995 { bad } else { x[0] };
        let best = Params::default().minimize(&[0.0..=1.0], holed).unwrap();
        assert!((best.fitness - 0.995).abs() < 1e-4);
        assert!(best.history.iter().filter_map(|step| step.mean).all(f64::is_finite));
        let never = Params::default().minimize(&[0.0..=1.0], |_| bad);
        assert_eq!(never, Err(Error::NothingFinite { evaluations: 15_000 }));
    }
}

#[test]
fn a_stalled_swarm_stops_whatever_the_unit_of_its_fitness() {
    let params =
        Params { stall: Some(Stall { iterations: 8, tolerance: 1e-6 }), ..Params::default() };
    let run = |unit: f64| params.minimize(&[-1.0..=2.0], |x| unit * (1.0 + sphere(x))).unwrap();
    assert_eq!(run(1.0).stop, Stop::Stalled);
    assert_eq!(run(1.0).position, run(2f64.powi(-70)).position);
    assert_eq!(params.minimize(&[0.0..=1.0], |_| 0.0).unwrap().history.len(), 9);
}

#[test]
fn one_thread_and_eight_agree() {
    let run = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| Params::default().minimize(&vec![-5.0..=5.0; 4], rastrigin).unwrap())
    };
    assert_eq!(run(1), run(8));
}

#[test]
fn bad_settings_are_errors() {
    let good = Params::default();
    for (params, culprit) in [
        (Params { particles: 0, ..good }, "particles"),
        (Params { particles: usize::MAX, ..good }, "particles"),
        (Params { iterations: 0, ..good }, "iterations"),
        (Params { inertia: Inertia::Linear { start: 0.9, end: f64::NAN }, ..good }, "inertia"),
        (Params { cognitive: -1.0, ..good }, "cognitive"),
        (Params { social: f64::INFINITY, ..good }, "social"),
        (Params { speed_limit: 0.0, ..good }, "speed_limit"),
        (
            Params { stall: Some(Stall { iterations: 0, tolerance: 0.0 }), ..good },
            "stall.iterations",
        ),
    ] {
        let result = params.minimize(&[0.0..=1.0], sphere);
        assert!(matches!(result, Err(Error::Parameter { name, .. }) if name == culprit));
    }
    assert_eq!(good.minimize(&[], sphere), Err(Error::NoDimensions));
    for side in [1.0..=0.0, 0.0..=f64::INFINITY, f64::NAN..=1.0] {
        let result = good.minimize(&[0.0..=1.0, side], sphere);
        assert!(matches!(result, Err(Error::Bounds { dimension: 1, .. })));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn the_result_is_the_best_point_tried_and_all_were_in_the_box(
        sides in prop::collection::vec((-9.0..9.0, prop_oneof![Just(0.0), 0.0..9.0]), 1..4),
        particles in 1..6_usize, iterations in 1..12_usize, seed: u64,
    ) {
        let bounds: Vec<RangeInclusive<f64>> = sides.iter().map(|&(low, width)| low..=low + width).collect();
        let tried = Mutex::new(Vec::new());
        let objective = |x: &[f64]| {
            assert!(bounds.iter().zip(x).all(|(side, x)| side.contains(x)));
            tried.lock().unwrap().push(rastrigin(x));
            rastrigin(x)
        };
        let params = Params { particles, iterations, seed, inertia: FALLING, ..Params::default() };
        let mut calls = 0;
        let best = params.minimize_with_progress(&bounds, objective, |_| calls += 1).unwrap();
        let tried = tried.into_inner().unwrap();
        prop_assert_eq!((calls, best.evaluations), (iterations, tried.len()));
        prop_assert_eq!(best.fitness, rastrigin(&best.position));
        let mut least = f64::INFINITY;
        for (step, round) in best.history.iter().zip(tried.chunks(particles)) {
            least = round.iter().copied().fold(least, f64::min);
            prop_assert_eq!(step.best, Some(least));
            let mean = round.iter().sum::<f64>() / particles as f64;
            prop_assert!((step.mean.unwrap() - mean).abs() < 1e-9);
        }
        prop_assert_eq!(best.fitness, least);
    }
}

#[test]
fn a_genetic_search_finds_known_minima_inside_its_box_on_any_threads() {
    let run = |threads| {
        let inside = |x: &[f64]| {
            assert!(x.iter().all(|x| (-5.0..=3.0).contains(x)));
            if x[0] > 2.0 { f64::NAN } else { rastrigin(x) }
        };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| Genetic::default().minimize(&[-5.0..=3.0, -5.0..=3.0], inside).unwrap())
    };
    let found = run(1);
    assert!(found.fitness < 1e-4, "{found:?}");
    assert!(found.history.is_sorted_by(|a, b| a.best >= b.best));
    assert_eq!((found.evaluations, &found), (30 * found.history.len(), &run(8)));

    let few = Genetic { generations: 3, ..Genetic::default() };
    assert_eq!(
        few.minimize(&[0.0..=1.0], |_| f64::NAN),
        Err(Error::NothingFinite { evaluations: 90 })
    );
    assert!(matches!(
        Genetic { mutation: 2.0, ..few }.minimize(&[0.0..=1.0], sphere),
        Err(Error::Parameter { .. })
    ));
}
