//! What the denoisers do to a defect's signal.

use anyhow::{Context, Result};
use cordscan_signal::{Denoiser, RlsParams, Shrinkage, WaveletPacket, amplitude_spectrum};
use cordscan_sim::{Asset, Belt, Rope, Run};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;

use super::{Simulated, peak};
use crate::experiments::{Inputs, each};
use crate::results::{Axis, Figure, Section, Spread, Table};

const LENGTH: usize = 2048;

/// A class, and a signal as it is and with noise that swells and fades.
type Example = (String, Vec<f64>, Vec<f64>);

/// The strongest channel around each defect.
fn examples(asset: Asset, run: Run, seed: u64) -> Result<Vec<Example>> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let example = |window: &Simulated| {
        let clean = window.strongest();
        let mut noise = |at: usize| {
            (1.0 + 0.5 * (at as f64 / 200.0).sin()) * rng.sample::<f64, _>(StandardNormal)
        };
        let noisy =
            clean.iter().enumerate().map(|(at, x)| x + 0.1 * peak(&clean) * noise(at)).collect();
        (window.labels[0].class.clone(), clean, noisy)
    };
    Ok(Simulated::new(asset, run.undisturbed(), seed)?
        .windows(LENGTH)
        .iter()
        .map(example)
        .collect())
}

fn at_level(level: u32) -> WaveletPacket {
    WaveletPacket { level, ..WaveletPacket::default() }
}

pub fn belt_signals(inputs: &Inputs) -> Result<Section> {
    let mut section = Section::new(
        "The first simulated defect of each class, in its strongest channel, at a peak of 1. The noise \
         is white, and a tenth of the peak on average. The denoiser is the paper's wavelet packet + RLS \
         at level 3. As in the paper, the spectra of the classes cover the same frequencies.",
    );
    let examples = examples(Belt::default().build(inputs.seed)?, Run::belt(), inputs.seed)?;
    let mut spectra = Figure::new(
        "spectra (simulated)",
        Axis::linear("cycles per metre"),
        Axis::linear("amplitude"),
    );
    for class in Belt::CLASSES {
        let (_, clean, noisy) =
            examples.iter().find(|example| example.0 == class).context("a class is missing")?;
        let denoised = Denoiser::Rls(at_level(3), RlsParams::default()).apply(noisy)?;
        let line = |signal: &[f64]| -> Vec<_> {
            (0..).zip(signal).map(|(at, x)| (f64::from(at) / 1e3, x / peak(clean))).collect()
        };
        let name = class.replace('_', " ");
        let figure = Figure::new(
            format!("{name} (simulated)"),
            Axis::linear("metres"),
            Axis::linear("signal"),
        );
        section
            .figures
            .push(figure.line("with noise", line(noisy)).line("denoised", line(&denoised)));
        let spectrum = (0..80).zip(amplitude_spectrum(&denoised)?);
        spectra = spectra.line(
            name,
            spectrum.map(|(k, a)| (f64::from(k) * 1e3 / LENGTH as f64, a / peak(clean))),
        );
    }
    section.figures.push(spectra);
    Ok(section)
}

pub fn ablation(inputs: &Inputs) -> Result<Section> {
    let mut section = Section::new(
        "Simulated broken cords (lobes about 45 samples apart) and broken wires (about 10, at 1 mm a \
         sample), in windows of 2,048 samples, with the noise of Figure 11. The gain is the fall in \
         squared error, in dB. The peak kept is the denoised value at the true peak, as a percentage of \
         it. The RLS filter gains nothing over dropping the bands that it takes for its reference.",
    );
    let rls = |level, forgetting_factor| {
        Denoiser::Rls(at_level(level), RlsParams { forgetting_factor, ..RlsParams::default() })
    };
    let threshold =
        |shrinkage| Denoiser::Threshold { transform: at_level(4), shrinkage, deviations: 3.5 };
    let denoisers = [
        ("none", Denoiser::None),
        ("dropping the high bands, level 2", Denoiser::DropHighBands(at_level(2))),
        ("dropping the high bands, level 4", Denoiser::DropHighBands(at_level(4))),
        ("hard threshold, level 4", threshold(Shrinkage::Hard)),
        ("soft threshold, level 4", threshold(Shrinkage::Soft)),
        ("packet + RLS, level 2", rls(2, 0.999)),
        ("packet + RLS, level 4", rls(4, 0.999)),
        ("packet + RLS, level 4, λ = 0.95", rls(4, 0.95)),
    ];
    let belt =
        Belt { length_m: 150.0, mix: [0.0, 1.0, 0.0], ..Belt::default() }.build(inputs.seed)?;
    let rope = Rope { clear_m: 3.0, strand_wave: 0.0, ..Rope::default() }.build(inputs.seed)?;
    let sets =
        [examples(belt, Run::belt(), inputs.seed)?, examples(rope, Run::belt(), inputs.seed)?];
    let mut table = Table::new(
        "Simulated",
        ["denoiser", "cord: gain", "cord: peak kept", "wire: gain", "wire: peak kept"],
    );
    for (name, denoiser) in denoisers {
        let mut cells = Vec::new();
        for set in &sets {
            let (gains, peaks): (Vec<f64>, Vec<f64>) = each(set, |(_, clean, noisy)| {
                let denoised = denoiser.apply(noisy)?;
                let error = |signal| cordscan_core::squared_distance(signal, clean);
                let top = cordscan_core::argmax(clean.iter().map(|x| x.abs()));
                Ok((
                    10.0 * (error(noisy) / error(&denoised)).log10(),
                    100.0 * denoised[top] / clean[top],
                ))
            })?
            .into_iter()
            .unzip();
            cells
                .extend([Spread::of(&gains).with_decimals(1), Spread::of(&peaks).with_decimals(0)]);
        }
        table.row(name, cells);
    }
    section.tables.push(table);
    Ok(section)
}
