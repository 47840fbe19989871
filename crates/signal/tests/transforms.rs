//! Wavelet packets and RLS: against PyWavelets and padasip, and by their properties.

use std::f64::consts::TAU;

use cordscan_signal::{
    Boundary, Denoiser, Error, Rls, RlsParams, Shrinkage, Wavelet, WaveletPacket, noise_level,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use serde::Deserialize;

const BOUNDARIES: [Boundary; 3] =
    [Boundary::Symmetric, Boundary::Periodic, Boundary::Periodization];

#[derive(Deserialize)]
struct References {
    signal: Vec<f64>,
    packets: Vec<Packet>,
    rls: Vec<Filtered>,
}

#[derive(Deserialize)]
struct Packet {
    wavelet: String,
    boundary: Boundary,
    length: usize,
    bands: Vec<Vec<f64>>,
}

#[derive(Deserialize)]
struct Filtered {
    params: RlsParams,
    desired: Vec<f64>,
    errors: Vec<f64>,
    weights: Vec<f64>,
}

fn references() -> References {
    serde_json::from_str(include_str!("fixtures/references.json")).unwrap()
}

fn noise(seed: u64, length: usize) -> Vec<f64> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    (0..length).map(|_| rng.sample(StandardNormal)).collect()
}

fn distance(a: &[f64], b: &[f64]) -> f64 {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).max_by(f64::total_cmp).unwrap()
}

#[test]
fn packets_match_pywavelets() {
    let References { signal, packets, .. } = references();
    assert!(packets.len() > 30);
    for Packet { wavelet, boundary, length, bands } in packets {
        let transform = WaveletPacket {
            wavelet: wavelet.parse().unwrap(),
            boundary,
            level: bands.len().ilog2(),
        };
        let ours: Vec<f64> =
            transform.decompose(&signal[..length]).unwrap().iter().flatten().copied().collect();
        assert!(distance(&ours, &bands.concat()) < 1e-10, "{transform:?}");
    }
}

#[test]
fn every_length_comes_back_or_is_too_short_for_the_level() {
    let signal = noise(1, 1100);
    for length in (1..200).chain(500..530).chain(1020..1100) {
        for boundary in BOUNDARIES {
            for level in 0..5 {
                let bands = WaveletPacket { boundary, level, ..WaveletPacket::default() }
                    .decompose(&signal[..length]);
                match bands {
                    Ok(bands) => assert!(distance(&bands.reconstruct(), &signal[..length]) < 1e-10),
                    Err(error) => {
                        assert!(length < 1 << level && matches!(error, Error::Level { .. }))
                    }
                }
            }
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn every_wavelet_reconstructs(
        wavelet in prop_oneof![(1..=10_u8).prop_map(Wavelet::Daubechies), (2..=10_u8).prop_map(Wavelet::Symlet), (1..=5_u8).prop_map(Wavelet::Coiflet)],
        boundary in 0..3_usize, level in 1..7_u32, length in 2..1500_usize, seed: u64,
    ) {
        let signal = noise(seed, length);
        let transform = WaveletPacket { wavelet, boundary: BOUNDARIES[boundary], level }.fitted_to(length);
        prop_assert!(distance(&transform.decompose(&signal).unwrap().reconstruct(), &signal) < 1e-10);
    }
}

#[test]
fn bands_are_in_order_of_frequency() {
    for band in 0..8 {
        let tone: Vec<f64> = (0..2048)
            .map(|i| (TAU * (f64::from(band) + 0.5) / 16.0 * f64::from(i)).sin())
            .collect();
        let bands = WaveletPacket::default().decompose(&tone).unwrap();
        let energies = bands.iter().map(|band| band.iter().map(|c| c * c).sum::<f64>());
        assert_eq!(energies.zip(0..).max_by(|a, b| a.0.total_cmp(&b.0)).unwrap().1, band);
    }
}

#[test]
fn bad_transforms_are_errors() {
    let transform = WaveletPacket::default();
    assert_eq!(transform.decompose(&[]).err(), Some(Error::Empty));
    assert_eq!(transform.decompose(&[1.0, f64::NAN]).err(), Some(Error::NotFinite { index: 1 }));
    let unknown = WaveletPacket { wavelet: Wavelet::Symlet(1), ..transform };
    assert!(matches!(unknown.decompose(&[0.0; 9]), Err(Error::Wavelet(_))));
    assert!(
        ["db0", "db11", "coif6", "morlet", ""].iter().all(|name| name.parse::<Wavelet>().is_err())
    );
}

#[test]
fn rls_matches_padasip_in_blocks_of_any_size() {
    let References { signal, rls, .. } = references();
    for (Filtered { params, desired, errors, weights }, block) in rls.into_iter().zip([1, 7, 151]) {
        let mut filter = Rls::new(params).unwrap();
        let ours: Vec<f64> = desired
            .chunks(block)
            .zip(signal.chunks(block))
            .flat_map(|(d, x)| filter.cancel(d, x).unwrap())
            .collect();
        assert!(distance(&ours, &errors) < 1e-8 && distance(filter.weights(), &weights) < 1e-8);
    }
}

#[test]
fn rls_stays_finite_without_excitation_and_recovers() {
    let reference = noise(1, 500);
    let desired: Vec<f64> = reference.iter().map(|x| 2.0 * x).collect();
    for idle in [0.0, 5.0] {
        let mut filter =
            Rls::new(RlsParams { forgetting_factor: 0.9, ..RlsParams::default() }).unwrap();
        assert!(
            filter
                .cancel(&vec![0.0; 100_000], &vec![idle; 100_000])
                .unwrap()
                .iter()
                .all(|&e| e == 0.0)
        );
        let errors = filter.cancel(&desired, &reference).unwrap();
        assert!(
            errors.iter().all(|error| error.abs() < 100.0)
                && errors[450..].iter().all(|error| error.abs() < 1e-6)
        );
    }
    assert!(Rls::new(RlsParams { taps: 0, ..RlsParams::default() }).is_err());
}

fn denoisers() -> [Denoiser; 3] {
    let transform = WaveletPacket::default();
    [
        Denoiser::DropHighBands(transform),
        Denoiser::default(),
        Denoiser::Rls(transform, RlsParams::default()),
    ]
}

#[test]
fn denoisers_take_out_noise_and_keep_a_peak_in_any_unit() {
    let clean: Vec<f64> = (0..6000)
        .map(|i| f64::from(i - 4000) / 15.0)
        .map(|u| 10.0 * (-u * u / 2.0).exp())
        .collect();
    for (denoiser, unit) in denoisers().into_iter().flat_map(|d| [(d, 1.0), (d, 1e-20)]) {
        let noisy: Vec<f64> =
            clean.iter().zip(noise(1, 6000)).map(|(x, noise)| unit * (x + noise)).collect();
        let denoised = denoiser.apply(&noisy).unwrap();
        let power =
            denoised.iter().zip(&clean).map(|(y, x)| (y / unit - x).powi(2)).sum::<f64>() / 6000.0;
        assert!(power < 0.2 && (denoised[4000] / unit - 10.0).abs() < 1.2, "{denoiser:?}: {power}");
    }
}

#[test]
fn a_threshold_of_zero_and_a_flat_channel_give_no_nan() {
    assert_eq!([0.0, 1.0, -2.0].map(|c| Shrinkage::Soft.apply(c, 0.0)), [0.0, 1.0, -2.0]);
    assert_eq!([0.5, 1.5, -2.0].map(|c| Shrinkage::Soft.apply(c, 1.0)), [0.0, 0.5, -1.0]);
    for (denoiser, flat) in
        denoisers().into_iter().flat_map(|d| [(d, vec![0.0; 200]), (d, vec![0.0; 1])])
    {
        assert_eq!(denoiser.apply(&flat).unwrap(), flat);
    }
    for denoiser in denoisers() {
        assert!(
            distance(&denoiser.apply(&[7.0; 200]).unwrap(), &[7.0; 200]) < 1e-9,
            "{denoiser:?}"
        );
    }
}

#[test]
fn the_noise_level_is_right_and_repeats_do_not_zero_it() {
    let white = noise(1, 20_000);
    assert!((noise_level(&white) - 1.0).abs() < 0.07);
    for hold in [2, 3, 8] {
        let held: Vec<f64> = (0..20_000).map(|i| white[i / hold]).collect();
        assert!(noise_level(&held) > 0.4, "{hold}");
    }
}
