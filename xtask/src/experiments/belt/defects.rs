//! The belt paper's own application, on simulated defects.

use anyhow::{Result, ensure};
use cordscan_core::{Classifier, Confusion, Dataset, Folds, RoughSet};
use cordscan_inspect::{FeatureSet, Learner};
use cordscan_multiclass::{Kernel, Order, Params, Scaling, Search, Strategy, svm};
use cordscan_signal::features::TimeFeatures;
use cordscan_sim::{Belt, Run};

use super::search::{Assessed, COLUMNS};
use super::{ORDERS, accuracies, fit, weights};
use crate::experiments::Inputs;
use crate::experiments::chain::Simulated;
use crate::results::{Axis, Cell, Figure, Section, Spread, Table};

/// The paper's numbers of broken cords, fatigue and splices.
const IMBALANCED: [usize; 3] = [74, 20, 74];

pub fn run(inputs: &Inputs) -> Result<Section> {
    let mut section = Section::new(
        "The paper's recordings aren't public, so this is simulated and gets no verdict; its figures \
         are shown for reference. 74 splices, 20 fatigue defects and 74 broken cords are found by our \
         detector, denoised by packet + RLS, and described by its four features at a peak of 1, scaled \
         to [0, 1]. Tables 4 to 6 use the swarm's C and γ, so they are as optimistic as the paper's. \
         Table 6 trains on one half, ten times over, and scores fatigue against the rest.",
    );
    let belt = Belt { length_m: 800.0, clear_m: 2.5, mix: [74.0, 74.0, 35.0], ..Belt::default() };
    let recording = Simulated::new(belt.build(inputs.seed)?, Run::belt(), inputs.seed)?;
    let learner = Learner::Svm(Params::default(), None);
    let chain = cordscan_inspect::Params {
        features: FeatureSet::TwelveNormalised,
        learner,
        ..cordscan_inspect::Params::belt_paper()
    };
    let twelve = first_of_each(
        &Simulated::train(&chain, &[recording])?.events.with_feature_names(TimeFeatures::NAMES)?,
        IMBALANCED,
    )?;
    let column = |name: &String| TimeFeatures::NAMES.iter().position(|other| other == name);
    let data = twelve.select_features(&Vec::from_iter(
        FeatureSet::BeltPaper.names().iter().filter_map(column),
    ))?;

    let reduct = RoughSet::default().fit(&twelve)?;
    let mut table = Table::new("Rough-set reduction (simulated)", ["source", "features kept"]);
    table.row("paper", [data.feature_names().join(", ")]);
    table.row("ours", [twelve.select_features(&reduct.features)?.feature_names().join(", ")]);
    section.tables.push(table);
    section.figures.extend((0..4).map(|feature| distribution(&data, feature)));

    let tree = Params {
        strategy: Strategy::Skewed(Order::Centres),
        scaling: Scaling::MinMax,
        ..Params::default()
    };
    let searched = Assessed::new(Search::paper(), &tree, &data, inputs.seed)?;
    let mut table =
        Table::new("Figures 16 and 17: the swarm's result and its tree (simulated)", COLUMNS);
    table.row(searched.tuned.model.order().join("→"), searched.cells());
    section.figures.push(searched.figure("Figure 16 (simulated)"));
    let tuned = &searched.tuned.params;
    section.tables.extend([table, orders(inputs, tuned, &data)?, imbalance(inputs, tuned, &data)?]);
    section.tables.push(weights::variants(
        inputs,
        "Weighted and fuzzy, as on glass (simulated)",
        &data,
    )?);
    Ok(section)
}

fn first_of_each(data: &Dataset, counts: [usize; 3]) -> Result<Dataset> {
    let by_class = data.rows_by_class();
    ensure!(
        by_class.len() == 3 && by_class.iter().zip(counts).all(|(rows, count)| rows.len() >= count),
        "too few simulated defects"
    );
    Ok(data.subset(&Vec::from_iter(
        by_class.iter().zip(counts).flat_map(|(rows, count)| &rows[..count]).copied(),
    ))?)
}

fn distribution(data: &Dataset, feature: usize) -> Figure {
    let title = format!("Figure 15: {} (simulated)", data.feature_names()[feature]);
    let mut figure = Figure::new(title, Axis::linear("events, sorted (%)"), Axis::linear("value"));
    for (class, rows) in data.classes().iter().zip(data.rows_by_class()) {
        let mut values: Vec<f64> =
            rows.iter().map(|&row| data.features().row(row)[feature]).collect();
        values.sort_by(f64::total_cmp);
        figure = figure.line(
            class.replace('_', " "),
            (0..).map(|rank| 100.0 * f64::from(rank) / (rows.len() - 1) as f64).zip(values),
        );
    }
    figure
}

fn orders(inputs: &Inputs, tuned: &Params, data: &Dataset) -> Result<Table> {
    let mut table = Table::new(
        "Tables 4 and 5: accuracy (simulated)",
        ["run", "paper, measured", "ours, simulated"],
    );
    let mut run = |name: String, paper: usize, kernel, order| -> Result<()> {
        let params = Params {
            strategy: Strategy::Skewed(order),
            svm: svm::Params { kernel, ..tuned.svm },
            ..tuned.clone()
        };
        table.row(
            name,
            [Cell::from(paper), Spread::of(&accuracies(&params, data, &inputs.folds(10))?).into()],
        );
        Ok(())
    };
    let quartic = Kernel::Polynomial { degree: 4, gamma: 1.0, coef0: 1.0 };
    for (name, kernel, papers) in
        [("RBF", tuned.svm.kernel, [90, 94]), ("polynomial", quartic, [89, 92])]
    {
        for ((order_name, order), paper) in ORDERS.into_iter().zip(papers) {
            run(format!("{name}, {order_name}"), paper, kernel, order)?;
        }
    }
    for (order, paper) in [
        ("splice→fatigue→broken_cord", 94),
        ("fatigue→splice→broken_cord", 90),
        ("broken_cord→splice→fatigue", 91),
    ] {
        run(
            format!("RBF, {order}"),
            paper,
            tuned.svm.kernel,
            Order::Given(order.split('→').map(str::to_owned).collect()),
        )?;
    }
    Ok(table)
}

fn imbalance(inputs: &Inputs, tuned: &Params, all: &Dataset) -> Result<Table> {
    let mut table = Table::new(
        "Table 6: fatigue against the rest (simulated)",
        ["events", "paper, measured", "accuracy", "balanced accuracy", "F1"],
    );
    for (counts, paper) in [([20; 3], "97, 98, 95"), (IMBALANCED, "94, 97, 80")] {
        let (data, mut scores) = (first_of_each(all, counts)?, [const { Vec::new() }; 3]);
        for split in (Folds { k: 2, ..inputs.folds(5) }).split(&data)?.iter() {
            let (model, test) =
                (fit(tuned, &data.subset(&split.train)?)?, data.subset(&split.test)?);
            let side = |class: &str| if class == "fatigue" { "fatigue" } else { "rest" };
            let confusion = Confusion::new(
                test.label_names().map(side),
                model.predict_batch(test.features())?.into_iter().map(side),
            )?;
            let values = [
                confusion.accuracy(),
                confusion.balanced_accuracy(),
                confusion.f1()[0].unwrap_or(0.0),
            ];
            scores.iter_mut().zip(values).for_each(|(scores, value)| scores.push(100.0 * value));
        }
        let cells = scores.iter().map(|scores| Spread::of(scores).into());
        table.row(
            counts.map(|count| count.to_string()).join("/"),
            [Cell::from(paper)].into_iter().chain(cells),
        );
    }
    Ok(table)
}
