//! Regression: error against the number of nodes, and the ways to grow.

use anyhow::Result;
use cordscan_core::{Matrix, r_squared, rmse};
use cordscan_elm::{Growth, Measure, Method, Network, Params, Size};

use super::{classic, label};
use crate::experiments::{Inputs, each};
use crate::results::{Axis, Cell, Figure, Section, Spread, Table, Verdict, median};
use crate::{datasets, synthetic};

/// Each set, and the sizes at which the paper sees overfitting start and the curves stop changing.
const SETS: [(&str, Option<usize>, Option<usize>); 5] = [
    ("spectra", Some(30), Some(90)),
    ("concrete", Some(50), Some(100)),
    ("concrete_slump", Some(50), Some(100)),
    ("fertility", Some(50), None),
    ("sinc", None, Some(10)),
];
const MOST_NODES: usize = 150;

/// One split: inputs and targets for training, then for testing.
struct Run {
    parts: [(Matrix, Matrix); 2],
    seed: u64,
}

/// RMSE and R², on the training and then on the test rows.
type Scores = [[f64; 2]; 2];

impl Run {
    /// Two repeats of five-fold.
    fn all(inputs: &Inputs, name: &str) -> Result<Vec<Self>> {
        let [x, noisy, exact] = match name {
            "sinc" => synthetic::sinc(inputs.seed)?,
            _ => datasets::shipped_regression(name).map(|(x, y)| [x, y.clone(), y])?,
        };
        let part =
            |y: &Matrix, rows: &[usize]| anyhow::Ok((x.select_rows(rows)?, y.select_rows(rows)?));
        let splits = inputs.folds(2).split_rows(x.rows())?;
        let runs = splits.iter().enumerate().map(|(index, split)| {
            Ok(Self {
                parts: [part(&noisy, &split.train)?, part(&exact, &split.test)?],
                seed: inputs.seed_for(index),
            })
        });
        runs.collect()
    }

    fn fit(&self, params: Params) -> Result<(Network, Scores)> {
        let [(x, y), _] = &self.parts;
        let network = Params { seed: self.seed, ..params }.fit_regression(x, y)?;
        let score = |(x, y): &(Matrix, Matrix)| {
            let predicted = network.predict_batch(x)?;
            // R² is undefined on a test fold of fertility that has one class; medians pass it over.
            anyhow::Ok([rmse(y, &predicted)?, r_squared(y, &predicted).unwrap_or(f64::NAN)])
        };
        let scores = [score(&self.parts[0])?, score(&self.parts[1])?];
        Ok((network, scores))
    }
}

/// The median scores at each size.
fn curves(
    runs: &[Run],
    sizes: &[usize],
    params: impl Fn(Size) -> Params + Sync,
) -> Result<Vec<Scores>> {
    each(sizes, |&nodes| {
        let scores = each(runs, |run| Ok(run.fit(params(Size::Fixed(nodes)))?.1))?;
        let of = |part: usize, kind: usize| {
            median(scores.iter().map(|s| s[part][kind]).filter(|s| !s.is_nan()))
        };
        Ok([0, 1].map(|part| [of(part, 0), of(part, 1)]))
    })
}

pub fn figure1(inputs: &Inputs) -> Result<Section> {
    let mut section = Section::new(
        "The paper's ELM (sigmoid nodes, Moore–Penrose) with 1 to 150 nodes; medians over two repeats \
         of five-fold. Its \"concrete\" may be either of two sets, so both are run. Fertility is \
         regressed as 0 or 1. Sinc has noise on its training targets only. Overfitting starts at the \
         first size at which the test RMSE is 1.5 times its least so far. The curves have \
         stopped changing once the training RMSE stays within 2% of its whole fall. A size agrees \
         within a factor of 1.5. The plots also show our default solver, ridge.",
    );
    let sizes: Vec<usize> = (1..20).chain((20..=MOST_NODES).step_by(5)).collect();
    for (name, overfits, settles) in SETS {
        let (runs, name) = (Run::all(inputs, name)?, label(name));
        let plain = curves(&runs, &sizes, |size| classic(size, 0))?;
        let ridge = curves(&runs, &sizes, |size| Params { size, ..Params::default() })?;
        let [training, test] =
            [0, 1].map(|part| plain.iter().map(|s| s[part][0]).collect::<Vec<_>>());

        let least = |errors: &[f64]| errors.iter().copied().fold(f64::INFINITY, f64::min);
        let onset =
            (0..sizes.len()).find(|&at| test[at] > 1.5 * least(&test[..at])).map(|at| sizes[at]);
        claim_size(&mut section, format!("{name}: overfitting starts at"), overfits, onset);
        if settles.is_some() {
            let last = training[sizes.len() - 1];
            let moving = training
                .iter()
                .rposition(|error| (error - last).abs() > 0.02 * (training[0] - last));
            let ours = sizes[moving.map_or(0, |at| at + 1)];
            claim_size(&mut section, format!("{name}: no change from"), settles, Some(ours));
        }

        let rmse_axis = Axis::logarithmic("RMSE (cut at the axis)")
            .from(10_f64.powf((least(&test) / 10.0).log10().floor()));
        for (kind, what, axis) in
            [(0, "RMSE", rmse_axis), (1, "R²", Axis::linear("R² (cut at −1)").from(-1.0))]
        {
            let line = |scores: &[Scores], part: usize| -> Vec<_> {
                sizes.iter().zip(scores).map(|(&nodes, s)| (nodes as f64, s[part][kind])).collect()
            };
            let figure = Figure::new(format!("{name}: {what}"), Axis::linear("nodes"), axis);
            section.figures.push(
                figure
                    .line("training", line(&plain, 0))
                    .line("test", line(&plain, 1))
                    .line("test, ridge", line(&ridge, 1)),
            );
        }
    }
    Ok(section)
}

fn claim_size(section: &mut Section, subject: String, paper: Option<usize>, ours: Option<usize>) {
    let verdict = match (paper, ours) {
        (Some(paper), Some(ours)) => Verdict::within_factor(1.5, paper as f64, ours as f64),
        _ => Verdict::of(paper == ours),
    };
    let ours = ours.map_or(format!("none up to {MOST_NODES}").into(), Cell::from);
    section.claim(subject, paper.map_or("none".into(), Cell::from), ours, verdict);
}

pub fn methods(inputs: &Inputs) -> Result<Section> {
    let mut section = Section::new(
        "Each way to grow, with our defaults (ridge and leave-one-out error where the method has them), \
         no target and a cap of 100 nodes, on the splits of Figure 1. The plots show training error on \
         the first split; I-ELM 2 and VSI-ELM lie on the curve of EM-ELM.",
    );
    let methods = [
        ("I-ELM 1", Method::Redraw, true),
        ("I-ELM 2", Method::Keep, false),
        ("Huang's I-ELM", Method::Incremental, true),
        ("CI-ELM", Method::Convex, true),
        ("EI-ELM, 10 candidates", Method::Enhanced { candidates: 10 }, true),
        ("EM-ELM", Method::ErrorMinimized { group: 1 }, true),
        ("VSI-ELM", Method::VariableStep, false),
    ];
    for (name, decimals) in [("sinc", 3), ("concrete", 1)] {
        let runs = Run::all(inputs, name)?;
        let mut table = Table::new(label(name), ["method", "nodes", "sizes tried", "test RMSE"]);
        let mut figure =
            Figure::new(label(name), Axis::linear("nodes"), Axis::linear("training RMSE"));
        for (title, method, plotted) in methods {
            let grown = |measure| {
                let growth = Growth { method, measure, max_nodes: 100, ..Growth::default() };
                Params { size: Size::Grown(growth), ..Params::default() }
            };
            let fits = each(&runs, |run| run.fit(grown(None)))?;
            let spread = |of: fn(&(Network, Scores)) -> f64| {
                Spread::of(&fits.iter().map(of).collect::<Vec<_>>())
            };
            table.row(
                title,
                [
                    spread(|fit| fit.0.nodes() as f64).with_decimals(0),
                    spread(|fit| fit.0.outcome().trials.len() as f64).with_decimals(0),
                    spread(|fit| fit.1[1][0]).with_decimals(decimals),
                ],
            );
            if plotted {
                let (network, _) = runs[0].fit(grown(Some(Measure::TrainingRmse)))?;
                figure = figure.line(
                    title,
                    network.outcome().trials.iter().map(|t| (t.nodes as f64, t.error)),
                );
            }
        }
        section.tables.push(table);
        section.figures.push(figure);
    }
    Ok(section)
}
