//! The chain trained on two recordings and run on a third.

use anyhow::Result;
use cordscan_core::Confusion;
use cordscan_inspect::{Class, Denoiser, Learner, Params, Score, inspect};
use cordscan_multiclass::{ClassWeights, Search};
use cordscan_sim::{Belt, Run};

use super::Simulated;
use crate::experiments::{Inputs, each};
use crate::results::{Cell, Section, Table};

/// Each found defect's true class and the model's opinion, and the score.
fn assess<'a>(
    params: &Params,
    training: &[Simulated],
    test: &'a Simulated,
) -> Result<(Vec<(&'a str, Class)>, Score)> {
    let findings =
        inspect(&test.samples, Some(&Simulated::train(params, training)?.model))?.findings;
    let score = Score::of(&findings, &test.labels);
    let found = test
        .labels
        .iter()
        .zip(&score.matches)
        .filter_map(|(label, &at)| Some((&*label.class, findings[at?].class.clone()?)));
    Ok((found.collect(), score))
}

pub fn whole_chain(inputs: &Inputs) -> Result<Section> {
    let mut section = Section::new(
        "Trained on two simulated recordings with about 120 defects in all, and run on a third. An \
         unknown finding counts as a wrong class. The accuracies come from one training draw, and move by several points with --seed, so no \
         ranking follows from one run. In the last table, one class at a time is missing \
         from the training belts.",
    );
    let seeds = [0, 1, 2].map(|index| inputs.seed_for(index));
    let test = Simulated::belt(seeds[2], 700.0)?;
    let belts = [Simulated::belt(seeds[0], 220.0)?, Simulated::belt(seeds[1], 220.0)?];
    section.tables.push(chains("Belt (simulated)", Params::belt_paper(), &belts, &test)?);
    let ropes = [Simulated::rope(seeds[0], 75.0)?, Simulated::rope(seeds[1], 75.0)?];
    section.tables.push(chains(
        "Rope (simulated)",
        Params::rope_paper(),
        &ropes,
        &Simulated::rope(seeds[2], 180.0)?,
    )?);

    let mut table = Table::new(
        "Unfamiliar events (simulated)",
        ["left out", "found", "unknown", "called a splice"],
    );
    for (index, left_out) in Belt::CLASSES.into_iter().enumerate() {
        let mut lacking = Belt { length_m: 220.0, ..Belt::default() };
        lacking.mix[index] = 0.0;
        let training =
            each(&seeds[..2], |&seed| Simulated::new(lacking.build(seed)?, Run::belt(), seed))?;
        let (mut found, _) = assess(&Params::default(), &training, &test)?;
        found.retain(|(truth, _)| *truth == left_out);
        let called = |name: &str| found.iter().filter(|(_, class)| class.name() == name).count();
        table.row(
            left_out.replace('_', " "),
            [found.len(), called(cordscan_inspect::UNKNOWN), called("splice")],
        );
    }
    section.tables.push(table);
    Ok(section)
}

fn chains(caption: &str, paper: Params, training: &[Simulated], test: &Simulated) -> Result<Table> {
    let balanced =
        cordscan_multiclass::Params { class_weights: ClassWeights::Balanced, ..Default::default() };
    let chains = [
        ("default", Params::default()),
        (
            "with hard thresholding",
            Params { denoiser: Some(Denoiser::default()), ..Params::default() },
        ),
        (
            "with a tuned SVM on all features",
            Params {
                learner: Learner::Svm(balanced, Some(Search::default())),
                ..Params::default()
            },
        ),
        ("the paper's preset", paper),
    ];
    let mut table = Table::new(
        caption,
        ["chain", "found", "false", "split", "unknown", "accuracy", "balanced accuracy"],
    );
    for ((name, _), (found, score)) in
        chains.iter().zip(each(&chains, |(_, params)| assess(params, training, test))?)
    {
        let confusion = Confusion::new(
            found.iter().map(|pair| pair.0),
            found.iter().map(|pair| pair.1.name()),
        )?;
        let cells: [Cell; 6] = [
            format!("{} of {}", found.len(), test.labels.len()).into(),
            score.false_calls.into(),
            score.splits.into(),
            found.iter().filter(|(_, class)| !class.familiar).count().into(),
            (100.0 * confusion.accuracy()).into(),
            (100.0 * confusion.balanced_accuracy()).into(),
        ];
        table.row(name, cells);
    }
    Ok(table)
}
