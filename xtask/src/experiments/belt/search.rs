//! Searching for C and γ: the paper's swarm, ours, a genetic search and a grid; each tuned and nested.

use anyhow::Result;
use cordscan_core::{Dataset, Folds, Metric, cross_validate};
use cordscan_multiclass::{Optimizer, Params, Search, Strategy, Tuned, pso};

use super::{KERNELS, ORDERS, SETS};
use crate::experiments::{Inputs, each};
use crate::results::{Axis, Cell, Figure, Section, Spread, Table, Verdict};

pub(super) const COLUMNS: [&str; 7] =
    ["run", "C", "γ", "candidates", "tuned", "nested", "95% interval"];

/// A search on all rows, and the accuracy of repeating it inside each of five outer folds.
pub(super) struct Assessed {
    pub tuned: Tuned,
    nested: f64,
    interval: (f64, f64),
}

impl Assessed {
    pub fn new(search: Search, params: &Params, data: &Dataset, seed: u64) -> Result<Self> {
        let search = Search { metric: Metric::Accuracy, ..search }.with_seed(seed);
        let mut inner = search.clone();
        if let Optimizer::Swarm(swarm) = &mut inner.optimizer {
            swarm.stall.get_or_insert(pso::Stall { iterations: 20, tolerance: 1e-8 });
        }
        let outer = Folds { seed, ..Folds::default() };
        let (tuned, nested) = rayon::join(
            || search.fit(params, data),
            || cross_validate(data, &outer, |train| inner.fit(params, train)),
        );
        let nested = nested?;
        Ok(Self {
            tuned: tuned?,
            nested: 100.0 * nested.mean(Metric::Accuracy),
            interval: nested.accuracy_interval(),
        })
    }

    /// The swarm's progress.
    pub fn figure(&self, title: &str) -> Figure {
        let curve = |pick: fn(&pso::Iteration) -> Option<f64>| {
            let steps = (1..).zip(&self.tuned.history);
            steps.filter_map(move |(at, step)| Some((f64::from(at), 100.0 * pick(step)?)))
        };
        let figure =
            Figure::new(title, Axis::linear("iteration"), Axis::linear("five-fold accuracy (%)"));
        figure.line("best so far", curve(|s| s.best)).line("mean of the swarm", curve(|s| s.mean))
    }

    /// The cells under [`COLUMNS`].
    pub fn cells(&self) -> [Cell; 6] {
        let (svm, (low, high)) = (self.tuned.params.svm, self.interval);
        [
            Cell::significant(svm.c),
            svm.kernel.gamma().map_or("".into(), Cell::significant),
            self.tuned.evaluations.into(),
            (100.0 * self.tuned.score).into(),
            self.nested.into(),
            format!("{:.1} to {:.1}", 100.0 * low, 100.0 * high).into(),
        ]
    }
}

pub fn figure6(inputs: &Inputs) -> Result<Section> {
    let mut section = Section::new(
        "ISDTSVM with the RBF kernel, under the paper's search: 20 particles, 200 iterations, C from \
         0 to 100, γ from 0 to 10. \"Tuned\" is the five-fold accuracy that the swarm maximised, which \
         is what the paper reports. \"Nested\" repeats the search inside each of five outer folds, \
         where it may stop after 20 iterations without a gain, and tests on rows that it never saw; \
         the interval is Wilson's. Tuned accuracy agrees if it is within a point.",
    );
    let mut table = Table::new("What the swarm found", COLUMNS);
    let runs = each(&SETS, |set| {
        Assessed::new(Search::paper(), &set.isdtsvm(), &set.data()?, inputs.seed)
    })?;
    for (set, run) in SETS.iter().zip(runs) {
        let (paper, ours) = (set.accuracy[0][1], 100.0 * run.tuned.score);
        section.claim(
            format!("{}: tuned accuracy", set.name),
            Cell::Number(paper, 0),
            ours,
            Verdict::within(1.0, paper, ours),
        );
        table.row(set.name, run.cells());
        section.figures.push(run.figure(set.name));
    }
    section.tables.push(table);
    Ok(section)
}

pub fn nested(inputs: &Inputs) -> Result<Section> {
    let mut section = Section::new(
        "Each cell of Table 2 under our default search (logarithmic, stopping when it stalls), on \
         accuracy. The polynomial keeps the paper's degree, and its γ is searched too. Tuned and \
         nested are as in Figure 6.",
    );
    let mut runs = Vec::new();
    for set in &SETS {
        for (index, kernel) in KERNELS.iter().enumerate() {
            for (name, order) in ORDERS {
                runs.push((
                    format!("{}, {kernel}, {name}", set.name),
                    set.params(index, Strategy::Skewed(order)),
                    set.data()?,
                ));
            }
        }
    }
    let assessed = each(&runs, |(_, params, data)| {
        Assessed::new(Search::default(), params, data, inputs.seed)
    })?;
    let mut table = Table::new("Tuned and nested accuracy", COLUMNS);
    runs.iter().zip(assessed).for_each(|((name, ..), run)| table.row(name, run.cells()));
    section.tables.push(table);
    Ok(section)
}

pub fn against_grid(inputs: &Inputs) -> Result<Section> {
    let mut section = Section::new(
        "ISDTSVM with the RBF kernel. A swarm of 8 for 8 iterations, a genetic search of 8 for 8 generations \
         and an 8 × 8 grid each try 64 candidates in the default logarithmic box, on the same folds, under \
         three seeds.",
    );
    let swarm = pso::Params { particles: 8, iterations: 8, stall: None, ..pso::Params::default() };
    let genetic = pso::Genetic { population: 8, generations: 8, stall: None, ..Default::default() };
    let mut table = Table::new(
        "Accuracy",
        [
            "set",
            "swarm, tuned",
            "swarm, nested",
            "genetic, tuned",
            "genetic, nested",
            "grid, tuned",
            "grid, nested",
        ],
    );
    for set in &SETS {
        let (data, mut cells) = (set.data()?, Vec::new());
        for optimizer in [Optimizer::Swarm(swarm), Optimizer::Genetic(genetic), Optimizer::Grid(8)]
        {
            let search = Search { optimizer, ..Search::default() };
            let runs = each(&[0, 1, 2], |&run| {
                Assessed::new(search.clone(), &set.isdtsvm(), &data, inputs.seed_for(run))
            })?;
            let (tuned, nested): (Vec<_>, Vec<_>) =
                runs.iter().map(|run| (100.0 * run.tuned.score, run.nested)).unzip();
            cells.extend([Spread::of(&tuned), Spread::of(&nested)]);
        }
        table.row(set.name, cells);
    }
    section.tables.push(table);
    Ok(section)
}
