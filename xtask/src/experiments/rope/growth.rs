//! How fast, and to what size, the ways to grow reach a target. These are timed.

use std::time::Instant;

use anyhow::Result;
use cordscan_core::Dataset;
use cordscan_elm::{Growth, Measure, Method, Size, Stop, Trial};
use cordscan_inspect::{FeatureSet, Finding, Learner, Params};

use super::{Run, classic, percent_right, runs};
use crate::datasets;
use crate::experiments::chain::Simulated;
use crate::experiments::chain::counting::{Head, count_of};
use crate::experiments::{Inputs, each};
use crate::results::{Axis, Cell, Figure, Section, Spread, Table, Verdict};

const COLUMNS: [&str; 6] =
    ["run", "nodes", "sizes tried", "reached the target", "test accuracy", "milliseconds"];

/// One method's results, split by split.
#[derive(Default)]
struct Results {
    nodes: Vec<f64>,
    trials: Vec<Vec<Trial>>,
    reached: usize,
    accuracy: Vec<f64>,
    milliseconds: Vec<f64>,
}

/// Grows to a training error rate. The methods take turns on each split, so that a slow spell of the
/// machine falls on all alike.
fn race<const N: usize>(
    runs: &[Run],
    methods: [Method; N],
    target_error: f64,
) -> Result<[Results; N]> {
    let mut all = methods.map(|_| Results::default());
    for run in runs {
        for (method, results) in methods.into_iter().zip(&mut all) {
            let measure = Some(Measure::TrainingErrorRate);
            let params = classic(
                Size::Grown(Growth { method, measure, target_error, max_nodes: 500 }),
                run.seed,
            );
            let start = Instant::now();
            let model = params.fit(&run.train)?;
            results.milliseconds.push(1e3 * start.elapsed().as_secs_f64());
            let outcome = model.network().outcome();
            results.nodes.push(model.network().nodes() as f64);
            results.trials.push(outcome.trials.clone());
            results.reached += usize::from(outcome.stop == Stop::TargetError);
            results.accuracy.push(percent_right(&model, &run.test)?);
        }
    }
    Ok(all)
}

impl Results {
    /// The cells under [`COLUMNS`].
    fn cells(&self) -> [Cell; 5] {
        let tried: Vec<f64> = self.trials.iter().map(|trials| trials.len() as f64).collect();
        [
            Spread::of(&self.nodes).into(),
            Spread::of(&tried).into(),
            format!("{} of {}", self.reached, self.nodes.len()).into(),
            Spread::of(&self.accuracy).into(),
            Spread::of(&self.milliseconds).with_decimals(2),
        ]
    }

    /// Training accuracy at each step on the first split.
    fn curve(&self) -> impl Iterator<Item = (f64, f64)> {
        (1..)
            .zip(&self.trials[0])
            .map(|(step, trial)| (f64::from(step), 100.0 * (1.0 - trial.error)))
    }

    /// How many times as long it took as `other`, split by split.
    fn time_over(&self, other: &Self) -> Spread {
        let ratios = self.milliseconds.iter().zip(&other.milliseconds).map(|(a, b)| a / b);
        Spread::of(&ratios.collect::<Vec<_>>())
    }
}

fn claim_gain(section: &mut Section, subject: String, more: &[f64], less: &[f64]) {
    let gain = Spread::of_differences(more, less);
    section.claim(subject, "above 0", gain.with_decimals(2), Verdict::positive(gain));
}

pub fn figure4(inputs: &Inputs) -> Result<Section> {
    let mut section = Section::new(
        "Iris, grown one node at a time to 99% training accuracy, on ten repeats of five-fold and one \
         thread. I-ELM 1 redraws all nodes at each size and I-ELM 2 keeps them; both solve afresh. A \
         saving agrees if it is above 0 by two standard errors.",
    );
    let [redraw, keep] = race(
        &runs(inputs, &datasets::shipped("iris")?, 10)?,
        [Method::Redraw, Method::Keep],
        0.01,
    )?;
    claim_gain(&mut section, "nodes that I-ELM 2 saves".into(), &redraw.nodes, &keep.nodes);
    claim_gain(
        &mut section,
        "milliseconds that I-ELM 2 saves".into(),
        &redraw.milliseconds,
        &keep.milliseconds,
    );
    let mut table = Table::new("Growth", COLUMNS);
    table.row("I-ELM 1", redraw.cells());
    table.row("I-ELM 2", keep.cells());
    section.tables.push(table);
    let figure = Figure::new(
        "iris, first split",
        Axis::linear("nodes"),
        Axis::linear("training accuracy (%)"),
    );
    section.figures.push(figure.line("I-ELM 1", redraw.curve()).line("I-ELM 2", keep.curve()));
    Ok(section)
}

pub fn table4(inputs: &Inputs) -> Result<Section> {
    let mut section = Section::new(
        "Growth to 95% training accuracy or 500 nodes, on five folds and one thread. The paper's target \
         is lost, and the time ratios depend strongly on it. I-ELM is its I-ELM 2, which keeps the \
         hidden outputs and solves afresh by QR. EM-ELM tries the same sizes but updates its \
         factorisation as VSI-ELM does, so it shows how much of the speed is due to the variable \
         step. All three get the same nodes. A time ratio agrees within a factor of 2, and a gain \
         if it is above 0 by two standard errors.",
    );
    let mut table = Table::new("Growth", COLUMNS);
    for (name, paper) in
        [("heart", 50.64), ("diabetes", 18.08), ("parkinsons", 28.89), ("iris", 2.86)]
    {
        let subject = format!("{name}: I-ELM's time over VSI-ELM's");
        let Some(data) = inputs.classes(name, &mut section)? else {
            section.claim(subject, Cell::Number(paper, 2), "", Verdict::NotRun);
            continue;
        };
        let methods = [Method::Keep, Method::ErrorMinimized { group: 1 }, Method::VariableStep];
        let [plain, updated, stepped] = race(&runs(inputs, &data, 1)?, methods, 0.05)?;
        let ratio = plain.time_over(&stepped);
        section.claim(
            subject,
            Cell::Number(paper, 2),
            ratio,
            Verdict::within_factor(2.0, paper, ratio.mean),
        );
        claim_gain(
            &mut section,
            format!("{name}: nodes that VSI-ELM saves"),
            &plain.nodes,
            &stepped.nodes,
        );
        claim_gain(
            &mut section,
            format!("{name}: test accuracy that it gains"),
            &stepped.accuracy,
            &plain.accuracy,
        );
        for (method, results) in [("I-ELM", &plain), ("EM-ELM", &updated), ("VSI-ELM", &stepped)] {
            table.row(format!("{name}, {method}"), results.cells());
        }
        let axes = (Axis::linear("sizes tried"), Axis::linear("training accuracy (%)"));
        let figure = Figure::new(format!("{name}, first split"), axes.0, axes.1);
        section.figures.push(figure.line("I-ELM", plain.curve()).line("VSI-ELM", stepped.curve()));
    }
    section.tables.push(table);
    Ok(section)
}

pub fn wires(inputs: &Inputs) -> Result<Section> {
    let mut section = Section::new(
        "The paper's recordings aren't public, so this is simulated and gets no verdict; it reports \
         97.5% for VSI-ELM. There are 80 training and 80 test samples of 2,048 points, each around a \
         break of 1 to 4 wires. Growth is as in Table 4, under five seeds for the nodes. The fit is that of \
         each break's field; it is calibrated on the training samples that `calibrate` accepts, and in its \
         rows a missed break counts as wrong.",
    );
    let samples = Simulated::rope(inputs.seed, 215.0)?.windows(2048);
    anyhow::ensure!(samples.len() >= 160, "the simulated rope has too few breaks");
    let events = |features| -> Result<_> {
        let params = Params { features, ..Params::default() };
        Ok([
            Simulated::train(&params, &samples[..80])?.events,
            Simulated::train(&params, &samples[80..160])?.events,
        ])
    };
    let [train, test] = events(FeatureSet::RopePaper)?;
    let runs: Vec<Run> = (0..5)
        .map(|run| Run { train: train.clone(), test: test.clone(), seed: inputs.seed_for(run) })
        .collect();
    let [plain, stepped] = race(&runs, [Method::Keep, Method::VariableStep], 0.05)?;
    let mut table = Table::new("The paper's peak, width and area (simulated)", COLUMNS);
    table.row("I-ELM", plain.cells());
    table.row("VSI-ELM", stepped.cells());

    let mut others = Table::new(
        "Without a target for the training error (simulated)",
        ["chain", "test accuracy"],
    );
    others.row(
        "the paper's features, VSI-ELM sized by leave-one-out",
        [percent_right(&Params::rope_paper().learner.fit(&train)?, &test)?],
    );
    let [train, test] = events(FeatureSet::Default)?;
    others.row(
        "our default features and classifier",
        [percent_right(&Learner::Discriminant.fit(&train)?, &test)?],
    );

    let calibration = Head::Rope.calibrate(&samples[..80])?;
    let measured =
        each(&samples[..160], |sample| Head::Rope.measure(sample, &calibration))?.concat();
    let fitted = |own: &[(usize, Option<Finding>)]| {
        let rows = own.iter().filter_map(|(wires, finding)| {
            Some((finding.as_ref()?.measurement.as_ref()?.features()?, *wires))
        });
        let (features, wires): (Vec<_>, Vec<_>) = rows.unzip();
        Dataset::new(&features, &wires)
    };
    let (train, test) = (fitted(&measured[..80])?, fitted(&measured[80..])?);
    let right = percent_right(&Params::rope_paper().learner.fit(&train)?, &test)?;
    others.row(
        "the fit's quantities, VSI-ELM sized by leave-one-out",
        [right * test.rows() as f64 / 80.0],
    );
    let exact = measured[80..]
        .iter()
        .filter(|(wires, finding)| count_of(finding.as_ref()).estimate == *wires as f64);
    others.row(
        "the fit alone, calibrated on the training samples",
        [100.0 * exact.count() as f64 / 80.0],
    );
    section.tables.extend([table, others]);
    Ok(section)
}
