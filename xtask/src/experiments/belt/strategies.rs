//! The skewed tree beside the other strategies, on familiar and on new speakers.

use anyhow::Result;
use cordscan_core::{Confusion, Folds};
use cordscan_multiclass::{Order, Search, Strategy};

use super::{SETS, VOWEL, accuracies, fit};
use crate::datasets;
use crate::experiments::{Inputs, each};
use crate::results::{Cell, Section, Spread, Table};

const STRATEGIES: [(&str, Strategy); 6] = [
    ("skewed, label order", Strategy::Skewed(Order::Label)),
    ("skewed, nearest samples", Strategy::Skewed(Order::NearestSamples)),
    ("skewed, centre order", Strategy::Skewed(Order::Centres)),
    ("balanced tree", Strategy::BalancedTree),
    ("one against one", Strategy::OneVsOne),
    ("one against the rest", Strategy::OneVsRest),
];

pub fn side_by_side(inputs: &Inputs) -> Result<Section> {
    let mut section = Section::new(
        "The RBF kernel at the paper's parameters, on the folds of Table 2. Those parameters were \
         tuned for the skewed tree.",
    );
    let mut table =
        Table::new("Accuracy", ["strategy"].into_iter().chain(SETS.map(|set| set.name)));
    for (name, strategy) in STRATEGIES {
        let scores = each(&SETS, |set| {
            accuracies(&set.params(0, strategy.clone()), &set.data()?, &inputs.folds(10))
        })?;
        table.row(name, scores.iter().map(|scores| Spread::of(scores)));
    }
    section.tables.push(table);
    Ok(section)
}

pub fn speakers(inputs: &Inputs) -> Result<Section> {
    let mut section = Section::new(
        "Vowel has six near-copies of each vowel from each of eight speakers, so the paper's random \
         folds test on what they trained on. Here each speaker is held out in turn, and then the \
         model of all eight is tested on the set's seven further speakers. The last two columns \
         come from our default search, with whole speakers in its folds; the second is its test. A \
         skewed tree gives every sample that no machine claims to its last class, which costs most \
         when samples are unfamiliar.",
    );
    let (train, test) = (datasets::shipped("vowel")?, datasets::shipped("vowel_test")?);
    let by_speaker = Folds { k: train.rows_by_group().len(), ..inputs.folds(1) };
    let rows = each(&STRATEGIES, |(_, strategy)| -> Result<[Cell; 4]> {
        let params = VOWEL.params(0, strategy.clone());
        let search = Search { folds: Folds { k: 4, ..by_speaker }, ..Search::default() };
        let tuned = search.with_seed(inputs.seed).fit(&params, &train)?;
        Ok([
            accuracies(&params, &train, &by_speaker)?[0].into(),
            (100.0 * Confusion::of(&fit(&params, &train)?, &test)?.accuracy()).into(),
            (100.0 * tuned.score).into(),
            (100.0 * Confusion::of(&tuned, &test)?.accuracy()).into(),
        ])
    })?;
    let columns = ["strategy", "held out", "further speakers", "tuned", "tuned, further speakers"];
    let mut table = Table::new("Accuracy at the paper's parameters, and tuned", columns);
    STRATEGIES.iter().zip(rows).for_each(|((name, _), cells)| table.row(name, cells));
    section.tables.push(table);
    Ok(section)
}
