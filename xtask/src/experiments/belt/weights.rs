//! The paper's stated future work: class weights against imbalance, and memberships against outliers.

use anyhow::Result;
use cordscan_core::{Dataset, Metric, cross_validate};
use cordscan_multiclass::{ClassWeights, Memberships, Params, svm};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use super::fit;
use crate::datasets;
use crate::experiments::{Inputs, each, percent};
use crate::results::{Section, Spread, Table};

const MEMBERSHIPS: [(&str, Memberships); 3] = [
    ("plain", Memberships::Equal),
    ("fuzzy by centre", Memberships::Centre),
    ("fuzzy by 7 neighbours", Memberships::Neighbours(7)),
];

pub fn run(inputs: &Inputs) -> Result<Section> {
    let mut section = Section::new(
        "One against one on standardised features, with C = 10 and γ = 1/d, untuned, over ten repeats \
         of five-fold. Glass has classes of 9 to 76 rows. Label noise gives that share of the \
         training rows another class at random; the test rows keep theirs.",
    );
    section
        .tables
        .extend([variants(inputs, "Glass", &datasets::shipped("glass")?)?, under_noise(inputs)?]);
    Ok(section)
}

fn params(class_weights: ClassWeights, memberships: Memberships) -> Params {
    let svm = svm::Params { c: 10.0, ..svm::Params::default() };
    Params { svm, class_weights, memberships, ..Params::default() }
}

pub(super) fn variants(inputs: &Inputs, caption: &str, data: &Dataset) -> Result<Table> {
    let mut table = Table::new(caption, ["variant", "accuracy", "balanced accuracy", "macro F1"]);
    for (suffix, class_weights) in
        [("", ClassWeights::Equal), (", balanced classes", ClassWeights::Balanced)]
    {
        for (name, memberships) in MEMBERSHIPS {
            let params = params(class_weights, memberships);
            let result = cross_validate(data, &inputs.folds(10), |train| fit(&params, train))?;
            let metrics = [Metric::Accuracy, Metric::BalancedAccuracy, Metric::MacroF1];
            table.row(
                format!("{name}{suffix}"),
                metrics.map(|metric| Spread::of(&percent(&result, metric))),
            );
        }
    }
    Ok(table)
}

fn under_noise(inputs: &Inputs) -> Result<Table> {
    let columns = ["set and noise"].into_iter().chain(MEMBERSHIPS.map(|(name, _)| name));
    let mut table = Table::new("Accuracy under label noise", columns);
    for name in ["wine", "wdbc", "glass"] {
        let data = datasets::shipped(name)?;
        for share in [0.0, 0.1, 0.2, 0.3] {
            let cells = each(&MEMBERSHIPS, |&(_, memberships)| {
                let params = params(ClassWeights::Equal, memberships);
                let noisy = |train: &Dataset| fit(&params, &mislabel(train, share, inputs.seed)?);
                Ok(Spread::of(&percent(
                    &cross_validate(&data, &inputs.folds(10), noisy)?,
                    Metric::Accuracy,
                )))
            })?;
            table.row(format!("{name}, {:.0}%", 100.0 * share), cells);
        }
    }
    Ok(table)
}

/// Every variant gets the same wrong labels, and every fold its own: the stream follows the rows.
fn mislabel(data: &Dataset, share: f64, seed: u64) -> Result<Dataset> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    rng.set_stream(data.features().values().iter().sum::<f64>().to_bits());
    let classes = data.classes();
    let labels = data.labels().iter().map(|&label| {
        let shift = if rng.random_bool(share) { rng.random_range(1..classes.len()) } else { 0 };
        &classes[(label + shift) % classes.len()]
    });
    Ok(Dataset::from_matrix(data.features().clone(), labels)?)
}
