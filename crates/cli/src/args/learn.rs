//! The arguments of `train` and `evaluate`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use cordscan::quantity;

use super::Read;

#[derive(Args, Default)]
pub struct Learn {
    /// Recordings, or one table
    #[arg(required = true)]
    pub files: Vec<PathBuf>,
    /// The table's column to predict
    #[arg(long, value_name = "COLUMN")]
    pub target: Option<String>,
    /// Whether it holds classes or a quantity [default: by its values]
    #[arg(long, requires = "target")]
    pub task: Option<Task>,
    /// A column that is no feature; may be given more than once
    #[arg(long, value_name = "COLUMN", requires = "target")]
    pub ignore: Vec<String>,
    /// A column whose equal rows belong together, and are never parted by a fold
    #[arg(long, value_name = "COLUMN", requires = "target")]
    pub group: Option<String>,
    /// [default: svm]
    #[arg(long)]
    pub classifier: Option<Classifier>,
    /// How two-class SVMs are combined [default: one-vs-one]
    #[arg(long)]
    pub strategy: Option<Strategy>,
    /// The SVM's kernel [default: rbf]
    #[arg(long)]
    pub kernel: Option<Kernel>,
    /// The SVM's C, instead of a search for it
    #[arg(long, value_parser = quantity::positive)]
    pub c: Option<f64>,
    /// The kernel's γ, on the scaled features, instead of a search for it
    #[arg(long, value_parser = quantity::positive)]
    pub gamma: Option<f64>,
    /// How features are scaled [default: standard; minmax for sparse rows]
    #[arg(long)]
    pub scale: Option<Scale>,
    /// Seeds the folds, the search and an ELM's nodes
    #[arg(long, default_value_t = 0)]
    pub seed: u64,
    #[command(flatten)]
    pub read: Read,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Classifier {
    Svm,
    Elm,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Strategy {
    OneVsOne,
    OneVsRest,
    Skewed,
    BalancedTree,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Scale {
    Standard,
    Minmax,
    None,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Kernel {
    Rbf,
    Linear,
    Wavelet,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Task {
    Classification,
    Regression,
}
