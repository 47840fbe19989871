//! How much is found, and how much is imagined, as the noise grows.

use anyhow::Result;
use cordscan_inspect::{Score, inspect};
use cordscan_sim::{Belt, Rope, Run};

use super::Simulated;
use crate::experiments::{Inputs, each};
use crate::results::{Axis, Cell, Figure, Section, Table};

const SNRS: [f64; 6] = [0.5, 1.0, 2.0, 4.0, 8.0, 16.0];

pub fn against_noise(inputs: &Inputs) -> Result<Section> {
    let mut section = Section::new(
        "Without a model, on 250 m of simulated belt with broken cords and 60 m of simulated rope, with \
         all the default disturbances. The SNR is the peak of one broken cord or wire right under a \
         sensor, over the calm noise's deviation; many defects lie between sensors and are weaker.",
    );
    let belt = Belt { length_m: 250.0, mix: [0.0, 1.0, 0.0], ..Belt::default() };
    let rope = Rope { length_m: 60.0, ..Rope::default() };
    let mut table = Table::new("Simulated", ["run", "defects", "found (%)", "false calls per km"]);
    let mut figure = Figure::new(
        "defects found (simulated)",
        Axis::logarithmic("SNR"),
        Axis::linear("found (%)"),
    );
    for (name, asset, run, length_m) in [
        ("belt", belt.build(inputs.seed)?, Run::belt(), belt.length_m),
        ("rope", rope.build(inputs.seed)?, Run::rope(), rope.length_m),
    ] {
        let defects = asset.defects().len();
        let scores = each(&SNRS, |snr| {
            let Simulated { samples, labels, .. } =
                Simulated::new(asset.clone(), Run { noise: 1.0 / snr, ..run }, inputs.seed)?;
            let score = Score::of(&inspect(&samples, None)?.findings, &labels);
            Ok((
                100.0 * score.matches.iter().flatten().count() as f64 / defects as f64,
                1e3 * score.false_calls as f64 / length_m,
            ))
        })?;
        for (snr, &(found, false_calls)) in SNRS.iter().zip(&scores) {
            table.row(
                format!("{name}, SNR {snr}"),
                [defects.into(), found.into(), Cell::Number(false_calls, 0)],
            );
        }
        figure = figure.line(name, SNRS.into_iter().zip(scores.iter().map(|score| score.0)));
    }
    section.tables.push(table);
    section.figures.push(figure);
    Ok(section)
}
