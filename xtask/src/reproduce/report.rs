//! What a run of the experiments gives.

use serde::Serialize;

use crate::results::Section;

/// Everything that one run found.
#[derive(Serialize)]
pub(super) struct Report {
    pub seed: u64,
    /// What the times were measured on.
    pub machine: String,
    pub sections: Vec<Section>,
}

pub(super) const INTRODUCTION: &str = "The belt paper is Mao et al., Applied Sciences 8(12) 2574, 2018. The rope \
    paper is Shock and Vibration, article 4168209; our copy lacks its formulas and tables, so its \
    settings are our reading of its prose. Accuracies are in percent. A figure with ± is a mean and \
    the standard deviation of the runs. Each verdict is computed by the rule in its section.";
