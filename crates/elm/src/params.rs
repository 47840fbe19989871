//! A network's settings.

use cordscan_core::{OutOfRange, Scaling};

use crate::growth::MAX_NODES;
use crate::{Error, Growth, Node};

/// A network's settings.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Params {
    /// Default: 300 nodes.
    pub size: Size,
    /// Default: additive, with a sigmoid.
    pub node: Node,
    /// Default: ridge, with λ chosen by leave-one-out error.
    pub solver: Solver,
    /// Default: standard.
    pub scaling: Scaling,
    /// Whether every class counts the same, instead of every row. Default: false.
    pub balance_classes: bool,
    /// Draws the hidden nodes. With one seed, a larger network starts with a smaller one's nodes.
    pub seed: u64,
}

impl Default for Params {
    fn default() -> Self {
        Self {
            size: Size::Fixed(300),
            node: Node::default(),
            solver: Solver::LeaveOneOut,
            scaling: Scaling::Standard,
            balance_classes: false,
            seed: 0,
        }
    }
}

/// The number of hidden nodes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Size {
    /// This many, from 1 to 10,000.
    Fixed(usize),
    /// Found while training.
    Grown(Growth),
}

/// How the output weights β follow from the hidden outputs H and the targets T.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Solver {
    /// [`Solver::Ridge`], with the λ that has the least leave-one-out squared error. It tries
    /// 1 to 10⁻¹¹ times the largest eigenvalue of HᵀH, in half decades. Past 6,144 rows, all are fitted but
    /// only about 3,000 are left out: the outermost, and an even sample of the rest.
    LeaveOneOut,
    /// β = (HᵀH + λI)⁻¹ Hᵀ(T − mean T), for this λ above 0. The mean is added back to predictions.
    Ridge(f64),
    /// β = H⁺T, the Moore–Penrose solution of the original method. Singular values below
    /// ε × max(rows, nodes) of the largest count as 0. **It overfits wildly** as the nodes approach
    /// the rows in number.
    PseudoInverse,
}

impl Params {
    pub(crate) fn check(&self) -> Result<(), Error> {
        if let Solver::Ridge(lambda) = self.solver {
            OutOfRange::check_positive("ridge", lambda)?;
        }
        match self.size {
            Size::Fixed(nodes) => Ok(OutOfRange::check_count("nodes", nodes, 1, MAX_NODES)?),
            Size::Grown(growth) => Ok(growth.check()?),
        }
    }
}
