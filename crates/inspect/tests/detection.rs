//! The chain without a model.

mod common;

use common::{add_pulse, belt, noise, rope};
use cordscan_inspect::{
    Axis, Error, Inspection, Inspector, Layout, Reason, Samples, Score, inspect,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn in_blocks(samples: &Samples, sizes: &[usize]) -> Inspection {
    let (mut inspector, mut whole) =
        (Inspector::new(samples.layout, None).unwrap(), Inspection::default());
    let (channels, mut row) = (samples.layout.channels, 0);
    for size in sizes.iter().cycle() {
        let end = (row + size).min(samples.frames.len() / channels);
        let coordinates = samples.coordinates.get(row..end).unwrap_or_default();
        whole.extend(
            inspector.push(&samples.frames[row * channels..end * channels], coordinates).unwrap(),
        );
        row = end;
        if row * channels == samples.frames.len() {
            break;
        }
    }
    whole.extend(inspector.finish().unwrap());
    whole
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 12, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn the_findings_are_the_same_at_any_block_size(
        sizes in prop::collection::vec(prop_oneof![1..9_usize, 0..30_000_usize], 2..6), seed in 0..99_u64, even: bool,
    ) {
        let (mut samples, _) = belt(seed, 45.0);
        samples.frames[12 * 16_000..12 * 17_000].iter_mut().step_by(12).for_each(|x| *x = f64::NAN);
        if even {
            (samples.layout.axis, samples.coordinates) = (Axis::Spacing(0.001), Vec::new());
        }
        let expected = in_blocks(&samples, &[usize::MAX / 2]);
        prop_assert!(expected.findings.len() > 5 && expected.not_assessed.len() == 1);
        prop_assert_eq!(in_blocks(&samples, &sizes), expected);
    }

    #[test]
    fn a_pulse_of_any_width_is_one_finding_even_across_a_seam(
        apart in (1.0..8.5_f64).prop_map(f64::exp2), offset in 0..200_usize, height in prop_oneof![Just(12.0), Just(1e4)],
    ) {
        let (mut samples, at) = (noise(40_000, 4), 16_284 + offset);
        add_pulse(&mut samples, at, 2, apart, height);
        let findings = inspect(&samples, None).unwrap().findings;
        prop_assert!(findings.len() == 1 && findings[0].place.rows.contains(&at), "{:?}", findings);
        prop_assert_eq!(&findings[0].channels, &[2]);
        prop_assert!((findings[0].amplitude / height - 1.0).abs() < 0.25, "{}", findings[0].amplitude);
    }

    #[test]
    fn no_values_cause_a_panic(
        values in prop::collection::vec(prop_oneof![Just(f64::NAN), Just(0.0), Just(1e29), any::<f64>(), -1.0..1.0], 1..12),
        runs in prop::collection::vec(1..400_usize, 1..12), rows in 1..6000_usize, positions: bool,
    ) {
        let stream = values.iter().cycle().zip(runs.iter().cycle()).flat_map(|(&value, &run)| std::iter::repeat_n(value, run));
        let mut samples = noise(rows, 3);
        samples.frames.iter_mut().step_by(2).zip(stream.clone()).for_each(|(x, value)| *x = value);
        if positions {
            (samples.layout.axis, samples.coordinates) = (Axis::Positions, stream.take(rows).collect());
        }
        if let Ok(inspection) = inspect(&samples, None) {
            prop_assert!(inspection.findings.iter().all(|f| f.place.rows.end <= rows && f.features.iter().all(|x| x.is_finite())));
        }
    }
}

#[test]
fn noise_alone_gives_nothing_whatever_its_colour_unit_or_resolution() {
    let white = noise(300_000, 4);
    let check = |name: &str, change: &dyn Fn(usize, f64, f64) -> f64| {
        let mut samples = white.clone();
        for index in 4..samples.frames.len() {
            samples.frames[index] =
                change(index / 4, white.frames[index], samples.frames[index - 4]);
        }
        samples.frames.drain(..400);
        assert_eq!(inspect(&samples, None).unwrap().findings, [], "{name}");
    };
    check("white", &|_, x, _| 1e-20 * x);
    check("a random walk", &|_, x, before| before + x);
    check("low-passed", &|_, x, before| 0.9 * before + x);
    check("coarse counts", &|_, x, _| (0.4 * x + 2300.3).round());
    check("held", &|row, x, before| if row % 2 == 0 { x } else { before });
    check("bursts", &|row, x, _| if row % 9000 < 400 { 3.0 * x } else { x });
    check("louder from halfway", &|row, x, _| if row > 150_000 { 5.0 * x } else { x });
}

#[test]
fn simulated_defects_are_found_and_most_splices_are_whole() {
    for (samples, labels) in [belt(1, 150.0), rope(1, 50.0)] {
        let inspection = inspect(&samples, None).unwrap();
        let score = Score::of(&inspection.findings, &labels);
        assert_eq!(
            (score.missed(&labels).count(), score.false_calls, inspection.not_assessed.len()),
            (0, 0, 0)
        );
        let splices: Vec<_> = labels.into_iter().filter(|label| label.class == "splice").collect();
        assert!(Score::of(&inspection.findings, &splices).splits <= splices.len() / 5);
    }
}

#[test]
fn one_thread_and_eight_agree() {
    let (samples, _) = rope(1, 15.0);
    let on = |threads| {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap()
            .install(|| inspect(&samples, None).unwrap())
    };
    assert_eq!(on(1), on(8));
}

#[test]
fn what_was_not_measured_is_not_assessed_and_the_rest_is_inspected() {
    let mut samples = noise(50_000, 3);
    samples.frames.iter_mut().for_each(|x| *x += 500.0);
    add_pulse(&mut samples, 20_100, 1, 20.0, 10.0);
    add_pulse(&mut samples, 45_000, 0, 60.0, 90.0);
    for (row, frame) in samples.frames.chunks_mut(3).enumerate() {
        frame[0] = frame[0].min(540.0);
        match row {
            10_000..20_000 => frame.fill(f64::NAN),
            30_000..40_000 => frame[2] = 0.0,
            _ => {}
        }
    }
    let inspection = inspect(&samples, None).unwrap();
    let found: Vec<_> = inspection
        .not_assessed
        .iter()
        .map(|n| (n.place.rows.clone(), &n.channels[..], n.reason))
        .collect();
    assert_eq!(
        found[..2],
        [
            (10_000..20_000, &[0, 1, 2][..], Reason::Missing),
            (30_000..40_000, &[2][..], Reason::Dead)
        ]
    );
    assert!(
        matches!(&found[2..], [(rows, [0], Reason::Clipped)] if rows.contains(&45_030)),
        "{found:?}"
    );
    assert!(
        matches!(&inspection.findings[..], [a, b] if a.place.rows.contains(&20_100) && b.place.rows.contains(&45_000))
    );

    let short = inspect(&noise(40, 2), None).unwrap().not_assessed;
    assert!(
        matches!(&short[..], [only] if only.reason == Reason::TooShort && only.place.rows == (0..40))
    );
}

#[test]
fn a_signal_without_noise_shows_its_pulse() {
    let mut samples = noise(5000, 1);
    samples.frames.fill(0.0);
    add_pulse(&mut samples, 2000, 0, 30.0, 1.0);
    assert!(
        matches!(&inspect(&samples, None).unwrap().findings[..], [only] if only.place.rows.contains(&2000))
    );
}

#[test]
fn a_run_that_waits_speeds_up_tenfold_and_falls_is_placed_in_its_own_rows_and_metres() {
    let travelled =
        |row: f64| ((row - 9000.0).max(0.0) / 1e4).powi(2) * 0.5 + (row - 9000.0).max(0.0) * 1e-4;
    let mut samples = noise(60_000, 2);
    let defects = [0.7, 5.0, 16.0];
    for (row, frame) in samples.frames.chunks_mut(2).enumerate() {
        let x = travelled(row as f64);
        frame[0] += defects
            .iter()
            .map(|at| (x - at) / 0.005)
            .map(|u| 20.0 * u * (-u * u / 2.0).exp())
            .sum::<f64>();
        samples.coordinates.push(100.0 - (x / 0.1).floor() * 0.1);
    }
    samples.layout.axis = Axis::Positions;
    let findings = inspect(&samples, None).unwrap().findings;
    assert_eq!(findings.len(), 3, "{findings:?}");
    for (finding, at) in findings.iter().zip(defects) {
        assert!(finding.place.metres.clone().unwrap().contains(&(100.0 - at)));
        assert!(
            (travelled(finding.place.rows.start as f64)..travelled(finding.place.rows.end as f64))
                .contains(&at)
        );
    }
}

#[test]
fn a_spacing_is_kept_as_it_is_or_refused() {
    let mut samples = noise(3000, 1);
    add_pulse(&mut samples, 1000, 0, 20.0, 20.0);
    let with = |axis, coordinates| {
        inspect(&Samples { layout: Layout::new(1, axis), coordinates, ..samples.clone() }, None)
    };
    let place = with(Axis::Spacing(0.0005), vec![]).unwrap().findings.remove(0).place;
    assert_eq!(place.metres.clone().unwrap().start, place.rows.start as f64 * 0.0005);
    let by_column = with(Axis::Positions, (0..3000).map(|row| f64::from(row) * 0.0005).collect());
    assert_eq!(by_column.unwrap().findings[0].place, place);

    for spacing in [0.0, -0.001, f64::NAN] {
        assert!(matches!(with(Axis::Spacing(spacing), vec![]), Err(Error::Parameter(_))));
    }
    assert!(matches!(with(Axis::Positions, vec![1.0; 3000]), Err(Error::NoMovement)));
    assert!(matches!(with(Axis::Positions, vec![1.0]), Err(Error::Data(_))));
    assert!(matches!(inspect(&noise(0, 1), None), Err(Error::Empty)));
    assert!(matches!(
        inspect(&Samples { layout: Layout::new(7, Axis::Samples), ..samples }, None),
        Err(Error::Data(_))
    ));
}

#[test]
fn a_run_that_starts_steady_and_then_changes_speed_gives_no_false_calls() {
    let mut samples = noise(120_000, 4);
    samples.layout.axis = Axis::Positions;
    let speed = |row: usize| 1.0 + 0.3 * (row.saturating_sub(30_000) as f64 / 2500.0).sin();
    let mut reached = 0.0;
    for (row, frame) in samples.frames.chunks_mut(4).enumerate() {
        frame
            .iter_mut()
            .for_each(|x| *x += 4.0 * (std::f64::consts::TAU * row as f64 / 20.0).sin());
        reached += 1e-3 * speed(row);
        samples.coordinates.push(reached);
    }
    add_pulse(&mut samples, 90_000, 1, 30.0, 5.0);
    let found: Vec<_> =
        inspect(&samples, None).unwrap().findings.into_iter().map(|it| it.place.rows).collect();
    assert!(found.len() == 1 && found[0].contains(&90_000), "{found:?}");
}

#[test]
fn the_strand_wave_is_taken_out_up_to_the_end_at_any_length() {
    let sound = cordscan_sim::Rope { length_m: 14.0, clear_m: 100.0, ..Default::default() };
    let (whole, _) = common::record(sound.build(1).unwrap(), cordscan_sim::Run::rope(), 1);
    for rows in (17_500..26_000).step_by(1200) {
        let (frames, coordinates) =
            (whole.frames[..24 * rows].to_vec(), whole.coordinates[..rows].to_vec());
        let findings = inspect(&Samples { frames, coordinates, ..whole }, None).unwrap().findings;
        assert!(findings.is_empty(), "{rows} rows: {:?}", findings[0].place);
    }
}
