//! Conditioning and resampling.

use std::f64::consts::TAU;

use cordscan_signal::condition::{Conditioned, FaultKind, remove_baseline, remove_spikes};
use cordscan_signal::{Resampled, Resampler};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;

const LENGTH: usize = 20_000;

/// `shape` of the sample number, with noise of deviation 0.01.
fn channel(seed: u64, shape: impl Fn(f64) -> f64) -> Vec<f64> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    (0..LENGTH).map(|i| shape(i as f64) + 0.01 * rng.sample::<f64, _>(StandardNormal)).collect()
}

fn pulse(at: f64, width: f64) -> f64 {
    let u = (at - 9000.0) / width;
    u * (0.5 - u * u / 2.0).exp()
}

/// The RMS and the largest difference from `expected`, away from the ends.
fn errors(samples: &[f64], expected: impl Fn(f64) -> f64) -> (f64, f64) {
    let errors = (1000..LENGTH - 1000).map(|i| (samples[i] - expected(i as f64)).abs());
    (
        (errors.clone().map(|e| e * e).sum::<f64>() / (LENGTH - 2000) as f64).sqrt(),
        errors.fold(0.0, f64::max),
    )
}

#[test]
fn hum_and_a_strand_wave_of_varying_speed_go_and_a_defect_stays_without_ringing() {
    let raw = |c: u32| {
        let strand =
            move |i: f64| (TAU * (i + 80.0 * (i / 1500.0).sin()) / 61.3 + f64::from(c)).sin();
        channel(c.into(), |i| {
            5.0 + 3.0 * pulse(i, 12.0) + 0.5 * strand(i) + 0.2 * (TAU * i / 20.0).sin()
        })
    };
    let conditioned = Conditioned::new((0..4).map(raw).collect()).unwrap();
    let periods = conditioned.periods();
    assert!(
        periods.len() == 2
            && [61.3, 20.0].iter().all(|p| periods.iter().any(|q| (q / p - 1.0).abs() < 0.06)),
        "{periods:?}"
    );
    let (rms, largest) = errors(&conditioned.channels()[1].samples, |i| 5.0 + 3.0 * pulse(i, 12.0));
    assert!(rms < 0.02 && largest < 0.15, "{rms} {largest}");
}

/// A strand wave that goes round a ring of eight, at some period.
fn strand(channel: u32, period: f64, i: f64) -> f64 {
    0.3 * (TAU * (i / period + 0.75 * f64::from(channel))).sin()
}

#[test]
fn hum_and_a_strand_wave_of_nearly_one_period_both_go() {
    for period in [36.0, 38.0, 39.5, 40.3, 41.0, 42.0, 44.0] {
        let hum = |c: u32, i: f64| (0.1 + 0.02 * f64::from(c)) * (TAU * i / 40.0).sin();
        let defect = |c: u32, i: f64| f64::from(c == 2) * pulse(i, 12.0);
        let raw = |c: u32| channel(c.into(), |i| defect(c, i) + strand(c, period, i) + hum(c, i));
        let conditioned = Conditioned::new((0..8).map(raw).collect()).unwrap();
        for (c, own) in (0..).zip(conditioned.channels()) {
            let (rms, most) = errors(&own.samples, |i| defect(c, i));
            assert!(rms < 0.013 && most < 0.08, "{period}, channel {c}: {rms}, {most}");
        }
        let kinds = conditioned.waves().iter().map(|it| (it.in_phase, it.amplitude(0, 5000)));
        let kinds = Vec::from_iter(kinds.map(|(hum, amplitude)| (hum, (10.0 * amplitude).round())));
        assert_eq!(kinds, [(false, 3.0), (true, 1.0)], "{period}");
    }
}

#[test]
fn sensors_that_fail_halfway_lose_the_wave_and_gain_no_second_one() {
    for (failed, from) in [(1, 10_000), (3, 8000), (4, 10_000), (4, 13_000), (6, 11_000)] {
        let is_live = |c: u32, i: f64| f64::from(c >= failed || i < f64::from(from));
        let hum = |i: f64| 0.1 * (TAU * i / 43.0).sin();
        let raw = |c: u32| channel(c.into(), |i| is_live(c, i) * strand(c, 64.0, i) + hum(i));
        let conditioned = Conditioned::new((0..8).map(raw).collect()).unwrap();
        let strands = conditioned.waves().iter().filter(|wave| wave.period > 55.0);
        let [before, after]: [f64; 2] =
            [3000, 17_000].map(|at| strands.clone().map(|wave| wave.amplitude(0, at)).sum());
        assert!(before > 0.28 && after < 0.02, "{failed} from {from}: {before}, {after}");
    }
}

#[test]
fn a_signal_without_waves_is_left_as_it_is() {
    let raw = channel(1, |i| pulse(i, 5.0) + (i / 900.0).sin());
    let conditioned = Conditioned::new(vec![raw.clone()]).unwrap();
    assert!(conditioned.periods().is_empty() && conditioned.channels()[0].faults.is_empty());
    assert!(conditioned.channels()[0].samples.iter().zip(&raw).filter(|(a, b)| a != b).count() < 5);
}

#[test]
fn drift_goes_and_a_defect_stays() {
    let mut samples = channel(1, |i| 2300.0 + i / 5000.0 + pulse(i, 40.0));
    remove_baseline(&mut samples);
    assert!((2000..18_000).all(|i| (samples[i] - pulse(i as f64, 40.0)).abs() < 0.08));
}

#[test]
fn spikes_go_and_the_narrowest_defect_stays() {
    let raw = channel(1, |i| pulse(i, 1.2) + (-(i - 5000.0).powi(2) / 2.0).exp());
    let mut samples = raw.clone();
    (samples[700], samples[9500]) = (3.0, -0.2);
    let spikes = remove_spikes(&mut samples);
    assert!(spikes.contains(&700) && spikes.contains(&9500) && samples[700].abs() < 0.03);
    assert!(samples[8990..9010] == raw[8990..9010] && samples[4990..5010] == raw[4990..5010]);
}

#[test]
fn gains_follow_the_noise_within_limits() {
    let scaled =
        |(seed, gain): (u64, f64)| channel(seed, |_| 0.0).iter().map(|x| x * gain).collect();
    let gains = Conditioned::new((0..).zip([0.8, 1.0, 1.0, 1.2, 9.0]).map(scaled).collect())
        .unwrap()
        .gains();
    assert!(
        gains.iter().zip([0.8, 1.0, 1.0, 1.2, 1.3]).all(|(a, b)| (a - b).abs() < 0.08),
        "{gains:?}"
    );
}

#[test]
fn missing_dead_and_clipped_stretches_are_found() {
    let mut raw = channel(1, |i| 2.0 + pulse(i, 30.0).min(0.8));
    raw.iter_mut().for_each(|x| *x = x.min(2.75));
    raw[100..110].fill(f64::NAN);
    raw[300] = 9.9e37;
    raw[2000..2500].fill(0.0);
    raw[4000..4100].fill(2.001);
    let conditioned = Conditioned::new(vec![raw, vec![1.0; LENGTH]]).unwrap();
    let [live, flat] = conditioned.channels() else { panic!() };
    let found: Vec<_> = live.faults.iter().map(|fault| (fault.samples.start, fault.kind)).collect();
    let expected = [
        (100, FaultKind::Missing),
        (300, FaultKind::Missing),
        (2000, FaultKind::Dead),
        (4000, FaultKind::Dead),
    ];
    assert_eq!(found[..4], expected);
    assert!(matches!(found[4..], [(9010..9020, FaultKind::Clipped)]), "{found:?}");
    assert!(live.samples[..8000].iter().all(|x| (x - 2.0).abs() < 0.06));
    assert_eq!(
        (flat.faults[0].samples.clone(), flat.faults[0].kind, flat.noise),
        (0..LENGTH, FaultKind::Dead, 0.0)
    );
}

/// Resamples one channel. Each output is its value, input row and position.
fn resample(
    step: f64,
    rows: impl Iterator<Item = (f64, f64)>,
) -> (Vec<[f64; 3]>, Vec<std::ops::Range<usize>>) {
    let (mut resampler, mut out) = (Resampler::new(1, step).unwrap(), Resampled::default());
    rows.for_each(|(position, value)| resampler.push(&[value], position, &mut out).unwrap());
    resampler.finish(&mut out);
    (out.rows.as_chunks().0.to_vec(), out.unplaced)
}

#[test]
fn rows_already_at_the_step_are_copied() {
    let (out, unplaced) =
        resample(0.0005, (0..999).map(f64::from).map(|i| (7.0 + i * 0.0005, i.sin())));
    assert!(unplaced.is_empty() && out.len() == 999);
    assert!((0..).map(f64::from).zip(&out).all(|(i, row)| row[0] == i.sin() && row[1] == i));
}

#[test]
fn a_speed_that_varies_tenfold_and_stops_is_undone() {
    let position =
        |i: f64| i.min(5000.0) + (i - 6000.0).max(0.0) + 450.0 * (i.min(5000.0) / 550.0).sin();
    let rows = (0..12_000).map(|i| position(i.into())).map(|x| (x, (x / 30.0).sin()));
    let (out, unplaced) = resample(0.8, rows);
    assert!(unplaced.is_empty() && out.len() > 13_000);
    assert!(out.iter().all(|[value, _, x]| (value - (x / 30.0).sin()).abs() < 0.02));
}

#[test]
fn an_encoders_steps_are_smoothed_and_a_stop_between_them_is_reported() {
    let stepped = |x: f64| ((x / 400.0).floor() * 400.0, (x / 30.0).sin());
    let (out, unplaced) = resample(1.0, (0..4000).map(|i| stepped(f64::from(i))));
    assert!(
        unplaced.is_empty()
            && out.iter().all(|[value, _, x]| (value - (x / 30.0).sin()).abs() < 1e-9)
    );
    let stopping = |i: f64| i.min(1000.0) + (i - 6000.0).max(0.0);
    assert_eq!(
        resample(1.0, (0..8000).map(|i| stepped(stopping(i.into())))).1,
        Vec::from_iter(Some(800..6200))
    );
}

#[test]
fn going_back_and_jumping_ahead_are_never_passed_over() {
    let there_and_back =
        (0..100).chain((50..100).rev()).chain(50..200).map(|x| (f64::from(x), 1.0));
    let (out, unplaced) = resample(1.0, there_and_back);
    assert_eq!((out.len(), unplaced), (200, Vec::from_iter(Some(102..198))));
    let (out, _) =
        resample(1.0, (0..50).chain(1_000_000_000..1_000_000_050).map(|x| (f64::from(x), 1.0)));
    assert!(out.len() < 200 && out.iter().any(|row| row[0].is_nan()));
    assert!([0.0, -1.0].iter().all(|&step| Resampler::new(1, step).is_err()));
}
