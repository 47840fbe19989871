//! Rules: the worst window against a brute-force search, and what needs review.

mod common;

use std::sync::LazyLock;

use cordscan_inspect::{
    Axis, Class, ClassSize, Elongation, Inspection, Lack, Layout, Place, Quantity, Rule, Samples,
    Splice, Standing, inspect,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// The run's length, in the decimetres that positions are given in. A tenth is no exact float.
const LENGTH: u32 = 120;

/// A run with a finding of so many wires at each position. Each is a point, and no larger than its class.
fn run(findings: &[(u32, u32)]) -> Inspection {
    static REAL: LazyLock<Inspection> = LazyLock::new(|| {
        let mut samples =
            Samples { layout: Layout::new(1, Axis::Spacing(1e-3)), ..common::noise(12_000, 1) };
        common::add_pulse(&mut samples, 5000, 0, 30.0, 20.0);
        inspect(&samples, None).unwrap()
    });
    let finding = |&(at, wires): &(u32, u32)| {
        let (mut finding, at) = (REAL.findings[0].clone(), 0.1 * f64::from(at));
        finding.place = Place { along: at..at, ..finding.place };
        finding.class = Some(Class::known(wires.to_string()));
        finding
    };
    let one_wire = ClassSize {
        name: "1".into(),
        least_amplitude: 20.0,
        usual_amplitude: 25.0,
        least_signal: 20.0,
        usual_signal: 25.0,
        least_size: 100.0,
        longest: [9.0; 2],
        longest_span: 0.1,
        hides_in_a_splice: [false; 2],
    };
    let (findings, reference) = (findings.iter().map(finding).collect(), Ok(vec![one_wire]));
    Inspection { findings, reference, proven: true, ..REAL.clone() }
}

/// A limit on the share of 114 wires.
fn share(window: u32, wires: u32, inclusive: bool) -> Rule {
    let weights = (0..5).map(|wires: u32| (wires.to_string(), f64::from(wires) / 114.0));
    let (window_m, limit) = (0.1 * f64::from(window), f64::from(wires) / 114.0);
    Rule { window_m, quantity: Quantity::Weighted(weights.collect()), limit, inclusive }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn the_worst_window_is_that_of_a_search_in_whole_numbers(
        findings in prop::collection::vec((0..LENGTH, 0..5_u32), 0..25), window in 0..140_u32, looped: bool,
    ) {
        let sum_from = |start: u32| -> u32 {
            let ahead = |at: u32| if looped { Some((at + LENGTH - start) % LENGTH) } else { at.checked_sub(start) };
            findings.iter().filter(|it| ahead(it.0).is_some_and(|ahead| ahead <= window)).map(|it| it.1).sum()
        };
        let worst = (0..LENGTH).map(sum_from).max().unwrap();
        let (run, loop_m) = (run(&findings), looped.then_some(0.1 * f64::from(LENGTH)));
        let judge = |limit, inclusive| share(window, limit, inclusive).judge(&run, &[], loop_m).unwrap();

        let verdict = judge(worst, false);
        prop_assert!((114.0 * verdict.value - f64::from(worst)).abs() < 1e-9);
        prop_assert_eq!(verdict.worst_m.map_or(0, |[start, _]| sum_from((10.0 * start).round() as u32)), worst);
        prop_assert_eq!([verdict.standing, judge(worst + 1, true).standing], [Standing::Below; 2]);
        if worst > 0 {
            prop_assert_eq!([judge(worst, true).standing, judge(worst - 1, false).standing], [Standing::Reached; 2]);
        }
    }
}

#[test]
fn a_window_reaches_across_the_seam_and_counts_no_revolution_twice() {
    let judge = |findings: &[(u32, u32)], window, loop_m| {
        let verdict = share(window, 5, true).judge(&run(findings), &[], loop_m).unwrap();
        ((114.0 * verdict.value).round(), verdict.standing)
    };
    let ends = [(2, 3), (117, 2)];
    assert_eq!(judge(&ends, 5, None), (3.0, Standing::Below));
    assert_eq!(judge(&ends, 5, Some(12.0)), (5.0, Standing::Reached));
    assert_eq!(
        judge(&ends, 5, Some(20.0)),
        (3.0, Standing::NeedsReview),
        "part of the loop wasn't run"
    );
    assert_eq!(judge(&[(10, 3), (50, 3), (90, 3)], 100, Some(4.0)), (3.0, Standing::Below));
}

#[test]
fn what_cannot_be_counted_is_never_a_pass() {
    let standing = |limit, change: fn(&mut Inspection)| {
        let mut run = run(&[(10, 2), (80, 1)]);
        change(&mut run);
        share(10, limit, true).judge(&run, &[], None).unwrap().standing
    };
    assert_eq!(standing(9, |_| {}), Standing::Below);
    let changes: [fn(&mut Inspection); 9] = [
        |run| run.findings[1].class = None,
        |run| run.findings[1].unbounded = true,
        |run| run.findings[1].size = 900.0,
        |run| {
            run.dismissed = run.findings.split_off(1);
            run.dismissed[0].size = 900.0;
        },
        |run| run.reference = Err(Lack::OldModel),
        |run| run.proven = false,
        |run| run.coverage[0].gain = 0.05,
        |run| run.findings[1].class = Some(Class::known("rust")),
        |run| run.break_off(1),
    ];
    for change in changes {
        assert_eq!(
            [standing(9, change), standing(2, change)],
            [Standing::NeedsReview, Standing::Reached]
        );
    }
}

#[test]
fn an_unknown_finding_is_at_least_one_defect() {
    let mut run = run(&[(10, 2), (12, 0)]);
    assert_eq!(share(10, 3, true).judge(&run, &[], None).unwrap().standing, Standing::Below);
    run.findings[1].class = Some(Class { familiar: false, ..Class::known("0") });
    let verdict = share(10, 3, true).judge(&run, &[], None).unwrap();
    assert_eq!(verdict.standing, Standing::NeedsReview);
    assert_eq!([verdict.value, verdict.at_most].map(|it| (114.0 * it).round()), [2.0, 3.0]);
}

#[test]
fn elongation_that_may_reach_the_limit_needs_review() {
    let standing = |window_m, measured: &[Option<[f64; 2]>]| {
        let splice = |(measured, number): (&Option<[f64; 2]>, usize)| Splice {
            number,
            position_m: Some(number as f64),
            base_m: None,
            length_m: 0.5,
            elongation: measured
                .map(|[metres, uncertainty_m]| Elongation { metres, uncertainty_m }),
        };
        let rule = Rule { window_m, quantity: Quantity::Elongation, limit: 0.02, inclusive: false };
        rule.judge(&run(&[]), &Vec::from_iter(measured.iter().zip(1..).map(splice)), None)
            .unwrap()
            .standing
    };
    assert_eq!(standing(0.0, &[Some([0.015, 0.004]); 2]), Standing::Below);
    assert_eq!(standing(1.0, &[Some([0.015, 0.004]); 2]), Standing::Reached);
    assert_eq!(standing(1.0, &[Some([0.008, 0.004]); 2]), Standing::NeedsReview);
    for measured in [&[Some([0.018, 0.004])][..], &[None], &[]] {
        assert_eq!(standing(0.0, measured), Standing::NeedsReview);
    }
}
