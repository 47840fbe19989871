//! Wavelet packets against PyWavelets, and RLS against padasip. Each side uses one core.

use anyhow::Result;
use cordscan_signal::{Rls, RlsParams, WaveletPacket};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use serde_json::json;

use super::race::{Lap, Race, Track, relative_error, timed};

fn noise(seed: u64, samples: usize) -> Vec<f64> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    (0..samples).map(|_| rng.random_range(-1.0..1.0)).collect()
}

/// The same samples as short signals, which stay in the CPU's cache, and as long ones.
pub fn packets(track: &mut Track) -> Result<()> {
    let (samples, every) = (noise(0, 1 << 23), 4099);
    track.python.share("signal", samples.iter().copied())?;
    let transform = WaveletPacket { level: 4, ..WaveletPacket::default() };
    let there_and_back = |signal: &[f64]| -> Result<Vec<f64>> {
        let bands = transform.decompose(signal)?;
        let lowest = bands.iter().next().map(|band| band[0]);
        Ok(bands.reconstruct().iter().copied().step_by(every).chain(lowest).collect())
    };
    for length in [1 << 14, 1 << 20] {
        let wavelet = transform.wavelet.to_string();
        let arguments =
            json!({"length": length, "wavelet": wavelet, "level": transform.level, "every": every});
        let race = Race {
            work: format!("wavelet packets, {} signals of {length}", samples.len() / length),
            job: "packets",
            peers: vec![("PyWavelets", arguments)],
            sampling: 1.0,
            difference: relative_error,
            tolerance: 1e-10,
        };
        track.run(&race, || {
            let all = || samples.chunks(length).map(there_and_back).collect::<Result<Vec<_>>>();
            timed(all).map(|(seconds, answers)| Lap { seconds, answer: answers.concat() })
        })?;
    }
    Ok(())
}

pub fn rls(track: &mut Track) -> Result<()> {
    let (samples, sampled, params) = (2_000_000, 20_000, RlsParams::default());
    let reference = noise(1, samples);
    let desired: Vec<f64> = noise(2, samples).iter().zip(&reference).map(|(s, n)| s + n).collect();
    track.python.share("reference", reference[..sampled].iter().copied())?;
    track.python.share("desired", desired[..sampled].iter().copied())?;
    let race = Race {
        work: format!("RLS, {} taps, {samples} samples", params.taps),
        job: "rls",
        peers: vec![("padasip", json!(params))],
        sampling: (samples / sampled) as f64,
        difference: relative_error,
        tolerance: 1e-8,
    };
    track.run(&race, || {
        let (seconds, errors) = timed(|| Rls::new(params)?.cancel(&desired, &reference))?;
        Ok(Lap { seconds, answer: errors[..sampled].to_vec() })
    })?;
    Ok(())
}
