//! The belt paper's experiments on public data, and what it reports for them.

pub mod defects;
pub mod search;
pub mod strategies;
pub mod tables;
pub mod weights;

use anyhow::{Result, ensure};
use cordscan_core::{Dataset, Folds, Metric, Scaling, cross_validate};
use cordscan_multiclass::{Kernel, Model, Order, Params, Strategy, svm};

use super::percent;
use crate::datasets;

/// One of the paper's data sets, with its figures for it.
struct Set {
    name: &'static str,
    /// The paper doesn't say. These are the scalings under which its class orders come out.
    scaling: Scaling,
    /// Rows, features and classes.
    shape: [usize; 3],
    order: &'static str,
    c: f64,
    gamma: f64,
    degree: u32,
    /// For each of [`KERNELS`], the accuracy under each of [`ORDERS`].
    accuracy: [[f64; 2]; 2],
}

const KERNELS: [&str; 2] = ["RBF", "polynomial"];
const ORDERS: [(&str, Order); 2] =
    [("label order", Order::Label), ("centre order", Order::Centres)];

const SETS: [Set; 3] = [
    Set {
        name: "vowel",
        scaling: Scaling::None,
        shape: [528, 10, 11],
        order: "1→8→10→2→3→9→7→5→4→6→11",
        c: 4.81,
        gamma: 0.86,
        degree: 3,
        accuracy: [[96.0, 99.0], [95.0, 97.0]],
    },
    Set {
        name: "zoo",
        scaling: Scaling::None,
        shape: [104, 17, 7],
        order: "6→4→1→2→3→5→7",
        c: 1.65,
        gamma: 0.25,
        degree: 1,
        accuracy: [[95.0, 98.0], [93.0, 96.0]],
    },
    Set {
        name: "wine",
        scaling: Scaling::MinMax,
        shape: [178, 13, 3],
        order: "3→1→2",
        c: 0.31,
        gamma: 0.23,
        degree: 2,
        accuracy: [[97.0, 98.0], [97.0, 97.0]],
    },
];
const VOWEL: &Set = &SETS[0];
const WINE: &Set = &SETS[2];

impl Set {
    /// The rows without their groups, as the paper splits them.
    fn data(&self) -> Result<Dataset> {
        let data = datasets::shipped(self.name)?;
        Ok(Dataset::from_matrix(data.features().clone(), data.label_names())?)
    }

    /// The paper's parameters for one of [`KERNELS`].
    fn params(&self, kernel: usize, strategy: Strategy) -> Params {
        let polynomial = Kernel::Polynomial { degree: self.degree, gamma: 1.0, coef0: 1.0 };
        let kernel = [Kernel::Rbf { gamma: self.gamma }, polynomial][kernel];
        let svm = svm::Params { c: self.c, kernel, ..svm::Params::default() };
        Params { svm, strategy, scaling: self.scaling, ..Params::default() }
    }

    /// The paper's ISDTSVM.
    fn isdtsvm(&self) -> Params {
        self.params(0, Strategy::Skewed(Order::Centres))
    }
}

/// Trains, and lets no unconverged model into a result.
fn fit(params: &Params, data: &Dataset) -> Result<Model> {
    let model = params.fit(data)?;
    ensure!(model.converged(), "the solver didn't converge with {params:?}");
    Ok(model)
}

/// Each repeat's accuracy, in percent.
fn accuracies(params: &Params, data: &Dataset, folds: &Folds) -> Result<Vec<f64>> {
    Ok(percent(&cross_validate(data, folds, |train| fit(params, train))?, Metric::Accuracy))
}
