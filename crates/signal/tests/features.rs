//! Features and spectra, on signals whose values can be worked out by hand.

use std::f64::consts::TAU;

use cordscan_signal::amplitude_spectrum;
use cordscan_signal::features::{Pulse, Spread, TimeFeatures, band_energies};

#[track_caller]
fn assert_close(got: &[f64], expected: &[f64]) {
    assert!(
        got.len() == expected.len() && got.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-12),
        "{got:?}"
    );
}

#[test]
fn the_twelve_follow_their_definitions() {
    let signal = [0.0, 1.0, 4.0, -1.0, 0.0];
    let (rms, mean, root, fourth) = (3.6_f64.sqrt(), 1.2, 0.64, 51.6);
    let indices = [rms / mean, 4.0 / rms, 4.0 / mean, 4.0 / root, fourth / 3.6 / 3.6];
    let expected = [&[5.0, rms, mean, 2.96, root, 0.001, fourth], &indices[..]].concat();
    assert_close(&TimeFeatures::of(&signal, 0.0005).unwrap().values(), &expected);
    let unit = TimeFeatures::of(&signal.map(|x| x / 4.0), 0.0005).unwrap();
    assert_close(&TimeFeatures::normalised(&signal, 0.0005).unwrap().values(), &unit.values());
    assert_eq!(Pulse::of(&signal, 0.5).unwrap(), Pulse { peak: 4.0, width: 1.0, area: 3.0 });
}

#[test]
fn a_flat_signal_has_features_of_zero_and_a_bad_spacing_is_refused() {
    assert_eq!(TimeFeatures::of(&[0.0; 9], 1.0).unwrap().values(), [0.0; 12]);
    assert_eq!(Spread::of(&[0.0; 3]), Spread { count: 0.0, deviation: 0.0, span: 0.0 });
    assert!(
        [0.0, -1.0, f64::NAN].iter().all(|&spacing| TimeFeatures::of(&[1.0], spacing).is_err())
    );
}

#[test]
fn spread_counts_equal_weights() {
    assert_eq!(
        Spread::of(&[0.0, 3.0, 0.0, 3.0, 0.0]),
        Spread { count: 2.0, deviation: 1.0, span: 3.0 }
    );
}

#[test]
fn a_tone_shows_in_its_band_and_its_bin() {
    let tone: Vec<f64> = (0..250).map(|i| 1.0 + 3.0 * (TAU * 0.32 * f64::from(i)).cos()).collect();
    let energies = band_energies(&tone, 2).unwrap();
    assert_close(&[energies.iter().sum()], &[5.5]);
    assert!(energies[2] > 3.0);
    let spectrum = amplitude_spectrum(&tone).unwrap();
    assert_close(&[spectrum[0], spectrum[79], spectrum[80]], &[1.0, 0.0, 3.0]);
}
