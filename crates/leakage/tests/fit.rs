//! The fit against fields that are summed here, charge by charge, in Cartesian coordinates. Lengths are in
//! millimetres.

use std::f64::consts::TAU;
use std::ops::Range;

use cordscan_leakage::{
    Component, Cords, Count, End, Fit, Head, Joint, LiftOff, Section, Signal, Source, Unit, Wave,
};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;

const RADIUS: f64 = 14.0;
const LIFT_OFF: f64 = 7.0;
const WIRE: Unit = Unit {
    charge: 4000.0,
    scatter: 0.02,
    blur: 0.0,
    stagger: 0.0,
    pitch: 0.0,
    usual_gap: 7.0,
    alike: 0.0,
};
const CORDS: Cords = Cords { count: 45, pitch: 14.0 };
const CORD: Unit = Unit { charge: 3e4, pitch: CORDS.pitch, usual_gap: 25.0, ..WIRE };

/// The middle of a gap as [along, y, z], its length, and its charge.
type Gap = ([f64; 3], f64, f64);

/// Each sensor is its place across, and the direction that it measures in.
fn record(
    sensors: &[([f64; 2], [f64; 3])],
    gaps: &[Gap],
    length: f64,
    step: f64,
    rng: &mut ChaCha8Rng,
) -> Vec<Vec<f64>> {
    let mut channel = |&([y, z], direction): &([f64; 2], [f64; 3])| {
        let field = |x: f64| {
            let pole = |&(at, gap, charge): &Gap, sign: f64| {
                let to = [x - at[0] + sign * gap / 2.0, y - at[1], z - at[2]];
                let along: f64 = to.iter().zip(direction).map(|(a, b)| a * b).sum();
                sign * charge * along / to.iter().map(|it| it * it).sum::<f64>().powf(1.5)
            };
            gaps.iter().map(|gap| pole(gap, 1.0) + pole(gap, -1.0)).sum::<f64>()
        };
        let (offset, slope) = (rng.random_range(-50.0..50.0), rng.random_range(-0.01..0.01));
        let sample = |at: usize| {
            field(at as f64 * step)
                + offset
                + slope * at as f64
                + rng.sample::<f64, _>(StandardNormal)
        };
        Vec::from_iter((0..(length / step) as usize).map(sample))
    };
    sensors.iter().map(&mut channel).collect()
}

fn signal(channels: &[Vec<f64>], step: f64) -> Signal<'_> {
    Signal {
        channels: channels.iter().map(Vec::as_slice).collect(),
        step,
        noise: vec![1.0; channels.len()],
        waves: Vec::new(),
    }
}

fn ring(component: Component) -> Head {
    Head::new(Section::Rope { radius: RADIUS }, LIFT_OFF, &[component], 10)
}

fn wires(at: f64, angle: f64, gap: f64, count: f64) -> Gap {
    ([at, RADIUS * angle.cos(), RADIUS * angle.sin()], gap, count * WIRE.charge)
}

fn rope(component: Component, gaps: &[Gap], rng: &mut ChaCha8Rng) -> Vec<Vec<f64>> {
    let sensor = |at: u8| {
        let (sin, cos) = (TAU * f64::from(at) / 10.0).sin_cos();
        let direction = match component {
            Component::Radial => [0.0, cos, sin],
            Component::Axial => [1.0, 0.0, 0.0],
            Component::Tangential => [0.0, -sin, cos],
        };
        ([cos, sin].map(|it| it * (RADIUS + LIFT_OFF)), direction)
    };
    record(&Vec::from_iter((0..10).map(sensor)), gaps, 400.0, 0.5, rng)
}

fn fit(head: &Head, signal: &Signal, stretch: Range<f64>) -> Fit {
    head.fit(signal, &[stretch], 0.03).unwrap().remove(0)
}

fn total(unit: &Unit, sources: &[Source], lift_off: &LiftOff) -> Count {
    Count::total(Vec::from_iter(sources.iter().map(|it| unit.count(it, lift_off))).into_iter())
}

/// One break of 1 to 5 wires, in each of so many signals. The head is taken to have some lift-off.
fn draw(
    component: Component,
    lift_off: f64,
    gaps: Range<f64>,
    draws: u32,
) -> Vec<(f64, Vec<Source>)> {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let one = |number: u32| {
        let (count, angle) = (f64::from(1 + number % 5), rng.random_range(0.0..TAU));
        let channels = rope(
            component,
            &[wires(200.0, angle, rng.random_range(gaps.clone()), count)],
            &mut rng,
        );
        (
            count,
            fit(&Head { lift_off, ..ring(component) }, &signal(&channels, 0.5), 100.0..300.0)
                .sources,
        )
    };
    (0..draws).map(one).collect()
}

fn counts(drawn: &[(f64, Vec<Source>)]) -> Vec<(f64, Count)> {
    let lift_off = LiftOff::expected(LIFT_OFF, 0.1).after(drawn.iter().flat_map(|it| &it.1));
    drawn.iter().map(|(truth, sources)| (*truth, total(&WIRE, sources, &lift_off))).collect()
}

#[test]
fn any_sensor_counts_a_break_whatever_its_gap() {
    for component in [Component::Radial, Component::Axial, Component::Tangential] {
        let counts = counts(&draw(component, LIFT_OFF, 5.0..20.0, 40));
        assert!(
            counts.iter().filter(|(truth, count)| count.estimate == *truth).count() >= 39,
            "{component:?}: {counts:?}"
        );
    }
}

#[test]
fn a_gap_too_narrow_to_measure_widens_the_range() {
    let counts = counts(&draw(Component::Radial, LIFT_OFF, 1.0..2.0, 100));
    assert!(
        counts.iter().filter(|(truth, count)| (count.low..=count.high).contains(truth)).count()
            >= 93,
        "{counts:?}"
    );
    assert!(counts.iter().filter(|(_, count)| count.low == count.high).count() < 30);
}

#[test]
fn the_breaks_show_the_true_lift_off() {
    let (expected, mut lift_off) = (LiftOff::expected(0.85 * LIFT_OFF, 0.1), 0.85 * LIFT_OFF);
    for _ in 0..3 {
        lift_off = expected
            .after(draw(Component::Radial, lift_off, 4.0..10.0, 20).iter().flat_map(|it| &it.1))
            .mean;
    }
    assert!((lift_off / LIFT_OFF - 1.0).abs() < 0.015, "{lift_off}");
}

#[test]
fn known_breaks_give_the_charge_and_one_is_enough() {
    let drawn = draw(Component::Radial, LIFT_OFF, 5.0..10.0, 10);
    let known = Vec::from_iter(drawn.iter().map(|(count, sources)| (&sources[..], *count)));
    for (known, error) in [(&known[..], 0.03), (&known[2..3], 0.1)] {
        let unit = Unit::from_known(
            known,
            &LiftOff { error: 0.02, ..LiftOff::expected(LIFT_OFF, 0.05) },
            None,
        )
        .unwrap();
        assert!((unit.charge / WIRE.charge - 1.0).abs() < error, "{unit:?}");
    }
    assert_eq!(Unit::from_known(&[], &LiftOff::expected(LIFT_OFF, 0.1), None), None);
}

#[test]
fn a_cluster_is_counted_break_by_break_under_a_strand_wave() {
    let (mut rng, lift_off) = (
        ChaCha8Rng::seed_from_u64(2),
        LiftOff { error: 0.03, ..LiftOff::expected(LIFT_OFF, 0.05) },
    );
    let mut is_right = |breaks: u32| {
        let gap = |_| {
            wires(
                rng.random_range(120.0..280.0),
                rng.random_range(0.0..TAU),
                rng.random_range(5.0..10.0),
                1.0,
            )
        };
        let mut channels = rope(Component::Radial, &Vec::from_iter((0..breaks).map(gap)), &mut rng);
        for (channel, phase) in channels.iter_mut().zip(0..) {
            channel.iter_mut().zip(0..).for_each(|(x, at)| {
                *x += 2.0 * (TAU * f64::from(at) / 60.0 + f64::from(phase)).sin()
            });
        }
        let signal =
            Signal { waves: vec![Wave { period: 30.0, rest: 2.0 }], ..signal(&channels, 0.5) };
        total(&WIRE, &fit(&ring(Component::Radial), &signal, 80.0..320.0).sources, &lift_off)
            .estimate
            == f64::from(breaks)
    };
    assert!((0..20).filter(|draw| is_right(draw % 10)).count() >= 18);
}

#[test]
fn what_is_no_break_is_left_unexplained() {
    let mut rng = ChaCha8Rng::seed_from_u64(3);
    let channels = rope(Component::Radial, &[wires(200.0, 1.0, 8.0, -3.0)], &mut rng);
    let (head, signal) = (ring(Component::Radial), signal(&channels, 0.5));
    assert!(fit(&head, &signal, 100.0..300.0).misfit > 0.35);
    assert!(head.reversed().best_match(&signal).unwrap() > 1.3 * head.best_match(&signal).unwrap());
    assert!(fit(&head.reversed(), &signal, 100.0..300.0).misfit < 0.03);
}

#[test]
fn a_splice_has_no_broken_cords_but_its_cuts() {
    let head = Head::new(Section::Belt { sensor_pitch: 28.0 }, 28.0, &[Component::Radial], 23);
    let sensors = Vec::from_iter(head.sensors.iter().map(|it| ([it.side, 28.0], [0.0, 0.0, 1.0])));
    let cord = |at: f64, cord: usize| ([at, cord as f64 * CORDS.pitch, 0.0], 25.0, CORD.charge);
    let ends =
        || (0..CORDS.count).map(|at| cord(500.0 + (at % 3) as f64 * 450.0 + 2.0 * at as f64, at));
    let (mut rng, lift_off) = (ChaCha8Rng::seed_from_u64(4), LiftOff::expected(28.0, 0.3));
    // Sound; cut between two steps; and cut on one.
    for (at, cut, between, on_steps) in [
        (0.0, 0..0, 0.0, 0.0..0.1),
        (760.0, 10..14, 4.0, 0.0..0.1),
        (1000.0, 20..30, 0.0, 7.0..13.0),
    ] {
        let gaps = Vec::from_iter(ends().chain(cut.map(|it| cord(at, it))));
        let (channels, stretch) = (
            record(&sensors, &gaps, 2000.0, 2.0, &mut rng),
            std::slice::from_ref(&(300.0..1700.0)),
        );
        let fit = head
            .fit_with_splices(&signal(&channels, 2.0), stretch, 0.1, (CORDS, stretch))
            .unwrap()
            .remove(0);
        let steps = CORDS.steps(&fit.ends, &CORD, &head, Joint::default()).unwrap();
        assert_eq!((total(&CORD, &fit.sources, &lift_off).estimate, steps.lacking), (between, 0.0));
        assert!(
            on_steps.contains(&steps.cuts.iter().map(|it| it.2.estimate).sum::<f64>().abs()),
            "{steps:?}"
        );
        assert!((steps.joint.ends - 1.0).abs() < 0.15, "{steps:?}");
        assert!(steps.hidden < 3.0 || on_steps.start > 0.0, "{steps:?}");
    }
}

#[test]
fn a_tear_through_most_of_a_splice_is_not_taken_for_its_ends() {
    let head = Head::new(Section::Belt { sensor_pitch: 28.0 }, 28.0, &[Component::Radial], 23);
    let line = |step: usize, cords: Vec<usize>, gap: f64| {
        let (at, moment, gaps) = (450.0 * step as f64, CORD.charge * gap, [10.0, 50.0]);
        let end = move |cord| End { at, side: cord as f64 * CORDS.pitch, step, moment, gaps };
        cords.into_iter().map(end)
    };
    let sound = || (0..3).flat_map(|it| line(it, (it..CORDS.count).step_by(3).collect(), 30.0));
    let most = |ends: Vec<End>, joint: Joint| {
        let steps = CORDS.steps(&ends, &CORD, &head, joint).unwrap();
        steps.hidden + steps.cuts.iter().map(|it| it.2.most).sum::<f64>()
    };
    assert!(most(sound().collect(), Joint::default()) < 2.0);
    let ghost = line(3, (0..CORDS.count).step_by(6).collect(), 1.0);
    assert!(most(sound().chain(ghost).collect(), Joint::default()) < 2.0);
    // On a step, and as a line of its own.
    for (step, torn) in [(1, CORDS.count / 2), (1, CORDS.count), (3, CORDS.count * 3 / 4)] {
        let ends = sound().chain(line(step, (0..torn).collect(), 12.0)).collect();
        assert!(most(ends, Joint::default()) >= torn as f64, "{torn} on {step}");
    }
    // Some splices have twice as many ends on their middle step.
    let uneven = Vec::from_iter(
        (0..4).flat_map(|it| line([0, 1, 2, 1][it], (it..CORDS.count).step_by(4).collect(), 30.0)),
    );
    let joint = CORDS.steps(&uneven, &CORD, &head, Joint::default()).unwrap().joint;
    assert!(most(uneven, joint) < 2.0, "{joint:?}");
}

#[test]
fn a_bad_signal_is_refused_and_a_short_one_holds_nothing() {
    let head = ring(Component::Radial);
    for channels in [vec![vec![0.0; 100]; 9], vec![vec![f64::NAN; 100]; 10]] {
        assert!(head.fit(&signal(&channels, 0.5), &[], 0.03).is_err());
    }
    assert!(head.fit(&signal(&vec![vec![0.0; 100]; 10], 0.0), &[], 0.03).is_err());
    for length in 0..60 {
        let ramp = Vec::from_iter((0..length).map(|at| f64::from(at) * 100.0));
        assert!(fit(&head, &signal(&vec![ramp; 10], 0.5), -10.0..100.0).sources.is_empty());
    }
}
