//! Tables 1 to 3, at the paper's own parameters.

use anyhow::Result;
use cordscan_multiclass::{Order, Strategy};

use super::{KERNELS, ORDERS, SETS, WINE, accuracies, fit};
use crate::experiments::{Inputs, each};
use crate::results::{Cell, Section, Spread, Table, Verdict};

pub fn table1(_: &Inputs) -> Result<Section> {
    let mut section = Section::new(
        "Orders are taken on all rows. The paper doesn't say how it scales: vowel and zoo are \
         unscaled here and wine is scaled to [0, 1], which are the readings that give its orders, \
         and are used in every belt experiment. Sizes are rows × features × classes.",
    );
    let mut nearest =
        Table::new("The order by nearest samples, which the paper sets aside", ["set", "order"]);
    let size = |[rows, features, classes]: [usize; 3]| format!("{rows} × {features} × {classes}");
    for set in &SETS {
        let data = set.data()?;
        let shape = [data.rows(), data.features().columns(), data.classes().len()];
        section.claim(
            format!("{}: size", set.name),
            size(set.shape),
            size(shape),
            Verdict::of(shape == set.shape),
        );
        let arranged = |order| {
            anyhow::Ok(fit(&set.params(0, Strategy::Skewed(order)), &data)?.order().join("→"))
        };
        let order = arranged(Order::Centres)?;
        let verdict = Verdict::of(order == set.order);
        section.claim(format!("{}: order", set.name), set.order, order, verdict);
        nearest.row(set.name, [arranged(Order::NearestSamples)?]);
    }
    section.tables.push(nearest);
    Ok(section)
}

pub fn table2(inputs: &Inputs) -> Result<Section> {
    let mut section = Section::new(
        "Skewed trees at the paper's C, γ and degree, over ten repeats of stratified five-fold \
         cross-validation. Label order is its SDTSVM and centre order its ISDTSVM. The polynomial \
         (1 + x·y)^d takes the RBF run's C. Scaling and order are learned in each fold. An accuracy \
         agrees if it is within two standard deviations plus half a point, for the paper's \
         rounding. A gain agrees if it is within two standard errors plus one point. One kernel \
         beats another if it does so by two standard errors.",
    );
    for set in &SETS {
        let (data, name) = (set.data()?, set.name);
        let mut by_centres = Vec::new();
        for (kernel, paper) in set.accuracy.iter().enumerate() {
            let run = |(_, order): &(&str, Order)| {
                accuracies(
                    &set.params(kernel, Strategy::Skewed(order.clone())),
                    &data,
                    &inputs.folds(10),
                )
            };
            let (scores, kernel) = (each(&ORDERS, run)?, KERNELS[kernel]);
            for (((order, _), &paper), scores) in ORDERS.iter().zip(paper).zip(&scores) {
                claim_accuracy(&mut section, &format!("{name}, {kernel}, {order}"), paper, scores);
            }
            let (paper, gain) =
                (paper[1] - paper[0], Spread::of_differences(&scores[1], &scores[0]));
            let verdict = Verdict::within(2.0 * gain.standard_error() + 1.0, paper, gain.mean);
            section.claim(
                format!("{name}, {kernel}: gain from the order"),
                Cell::Number(paper, 0),
                gain,
                verdict,
            );
            by_centres.push(scores[1].clone());
        }
        let lead = Spread::of_differences(&by_centres[0], &by_centres[1]);
        let paper = Cell::Number(set.accuracy[0][1] - set.accuracy[1][1], 0);
        section.claim(
            format!("{name}, centre order: RBF beats polynomial, by"),
            paper,
            lead,
            Verdict::positive(lead),
        );
    }
    Ok(section)
}

pub fn table3(inputs: &Inputs) -> Result<Section> {
    let mut section = Section::new(
        "Wine with the RBF kernel and a given order. The runs and rules are those of Table 2.",
    );
    let (data, mut all) = (WINE.data()?, Vec::new());
    for (order, paper) in [("1→2→3", 97.0), ("2→1→3", 97.0), ("3→1→2", 98.0)] {
        let given = Order::Given(order.split('→').map(str::to_owned).collect());
        let scores =
            accuracies(&WINE.params(0, Strategy::Skewed(given)), &data, &inputs.folds(10))?;
        claim_accuracy(&mut section, order, paper, &scores);
        all.push((order, paper, scores));
    }
    let (best, top, best_scores) = &all[2];
    for (order, paper, scores) in &all[..2] {
        let lead = Spread::of_differences(best_scores, scores);
        section.claim(
            format!("{best} beats {order}, by"),
            Cell::Number(top - paper, 0),
            lead,
            Verdict::positive(lead),
        );
    }
    Ok(section)
}

fn claim_accuracy(section: &mut Section, subject: &str, paper: f64, scores: &[f64]) {
    let ours = Spread::of(scores);
    section.claim(
        subject,
        Cell::Number(paper, 0),
        ours,
        Verdict::within(2.0 * ours.sd + 0.5, paper, ours.mean),
    );
}
