//! Classification: accuracy against the number of nodes, and with our defaults.

use anyhow::Result;
use cordscan_core::argmax;
use cordscan_elm::{Growth, Params, Size};

use super::{Run, classic, label, percent_right, runs};
use crate::datasets;
use crate::experiments::{Inputs, each};
use crate::results::{Axis, Cell, Figure, Section, Spread, Table, Verdict};

const FALLS: &str = "falls";
const LEVELS: &str = "falls, then levels";
const RISES: &str = "falls, then rises";

/// Each set, and what the paper says its test accuracy does after the peak.
const SETS: [(&str, Option<&str>); 11] = [
    ("abalone", Some(FALLS)),
    ("heart", Some(LEVELS)),
    ("diabetes", Some(LEVELS)),
    ("parkinsons", Some(LEVELS)),
    ("wdbc", Some(FALLS)),
    ("iris", Some(RISES)),
    ("wine", None),
    ("breast_tissue", Some(RISES)),
    ("glass", Some(LEVELS)),
    ("seeds", Some(RISES)),
    ("waveform", Some(FALLS)),
];
const SIZES: [usize; 19] =
    [1, 2, 3, 5, 7, 10, 14, 20, 28, 40, 56, 80, 113, 160, 226, 320, 450, 640, 900];

pub fn figure2(inputs: &Inputs) -> Result<Section> {
    let mut section = Section::new(
        "The paper's ELM with 1 to 900 nodes, and with as many nodes as training rows if that is \
         fewer; means over five folds. Abalone's classes are up to 8 rings, 9 or 10, and more. \
         Parkinsons is split by subject. After the peak, test accuracy \"rises\" if it ends 5 points \
         above its lowest, and \"levels\" if its last three sizes lie within 3 points. Reaching 100% in \
         training takes about as many nodes as rows, so it is unclear for the two large sets. Test \
         accuracy is worst at that size and recovers past it, so the shape depends on the range of \
         sizes, and the paper's is lost.",
    );
    for (name, shape) in SETS {
        let title = label(name);
        let Some(data) = inputs.classes(name, &mut section)? else {
            section.claim(
                format!("{title}: after the peak"),
                shape.unwrap_or(""),
                "",
                Verdict::NotRun,
            );
            continue;
        };
        let runs = runs(inputs, &data, 1)?;
        let rows = runs[0].train.rows();
        let mut sizes: Vec<usize> = SIZES.into_iter().chain([rows.min(900)]).collect();
        sizes.sort_unstable();
        sizes.dedup();
        let (training, test): (Vec<f64>, Vec<f64>) =
            each(&sizes, |&nodes| mean_accuracy(&runs, nodes))?.into_iter().unzip();

        let top = training[argmax(training.iter().copied())];
        let verdict = match Verdict::within(0.5, 100.0, top) {
            Verdict::OursLower if rows > 900 => Verdict::Unclear,
            verdict => verdict,
        };
        section.claim(format!("{title}: training reaches"), Cell::Number(100.0, 0), top, verdict);
        match shape {
            Some(paper) => {
                let interpolating = sizes.partition_point(|&nodes| nodes < rows);
                let ours = after_the_peak(&test, interpolating);
                section.claim(
                    format!("{title}: after the peak"),
                    paper,
                    ours,
                    Verdict::of(ours == paper),
                );
            }
            None => {
                let jump = largest_jump(&runs[0])?;
                let subject = format!("{title}: largest jump between sizes past 20, redrawn");
                section.claim(subject, "over 20", jump, Verdict::of(jump > 20.0));
            }
        }
        let line = |values: Vec<f64>| sizes.iter().map(|&nodes| nodes as f64).zip(values);
        let figure = Figure::new(title, Axis::logarithmic("nodes"), Axis::linear("accuracy (%)"));
        section.figures.push(figure.line("training", line(training)).line("test", line(test)));
    }
    Ok(section)
}

/// On the training and on the test rows.
fn mean_accuracy(runs: &[Run], nodes: usize) -> Result<(f64, f64)> {
    let (training, test): (Vec<f64>, Vec<f64>) = each(runs, |run| {
        let model = classic(Size::Fixed(nodes), run.seed).fit(&run.train)?;
        Ok((percent_right(&model, &run.train)?, percent_right(&model, &run.test)?))
    })?
    .into_iter()
    .unzip();
    Ok((Spread::of(&training).mean, Spread::of(&test).mean))
}

/// The curve's shape after its peak among the first `before` sizes.
fn after_the_peak(test: &[f64], before: usize) -> &'static str {
    let after = &test[argmax(test[..before].iter().copied())..];
    let least = |values: &[f64]| values.iter().copied().fold(f64::INFINITY, f64::min);
    let tail = &test[test.len() - 3..];
    if after[0] - least(after) < 3.0 {
        "stays"
    } else if tail[2] - least(after) > 5.0 {
        RISES
    } else if tail.iter().all(|value| value - least(tail) < 3.0) {
        LEVELS
    } else {
        FALLS
    }
}

/// The largest change of test accuracy from one size to the next, when each has fresh nodes.
fn largest_jump(run: &Run) -> Result<f64> {
    let scores = each(&Vec::from_iter(20..=200), |&nodes| {
        let params = classic(Size::Fixed(nodes), run.seed.wrapping_add(nodes as u64));
        percent_right(&params.fit(&run.train)?, &run.test)
    })?;
    Ok(scores.windows(2).map(|pair| (pair[1] - pair[0]).abs()).fold(0.0, f64::max))
}

pub fn defaults(inputs: &Inputs) -> Result<Section> {
    let mut section = Section::new(
        "Our default ELM (300 sigmoid nodes, ridge chosen by leave-one-out error) and our default \
         VSI-ELM (the same, sized by leave-one-out error), over five repeats of five-fold.",
    );
    let mut table = Table::new("Test accuracy", ["set", "ELM", "VSI-ELM", "its nodes"]);
    for name in ["heart", "diabetes", "iris", "wdbc", "wine", "glass"] {
        let runs = runs(inputs, &datasets::shipped(name)?, 5)?;
        let assess = |size| -> Result<[Spread; 2]> {
            let (scores, nodes): (Vec<f64>, Vec<f64>) = each(&runs, |run| {
                let model = Params { size, seed: run.seed, ..Params::default() }.fit(&run.train)?;
                Ok((percent_right(&model, &run.test)?, model.network().nodes() as f64))
            })?
            .into_iter()
            .unzip();
            let repeats: Vec<f64> = scores.chunks(5).map(|folds| Spread::of(folds).mean).collect();
            Ok([Spread::of(&repeats), Spread::of(&nodes)])
        };
        let ([fixed, _], [grown, nodes]) =
            (assess(Params::default().size)?, assess(Size::Grown(Growth::default()))?);
        table.row(name, [fixed.into(), grown.into(), nodes.with_decimals(0)]);
    }
    section.tables.push(table);
    Ok(section)
}
