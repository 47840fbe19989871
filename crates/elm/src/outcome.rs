//! How training went.

/// How training went.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Outcome {
    /// Why it ended.
    pub stop: Stop,
    /// The λ that was used; 0 without ridge.
    pub ridge: f64,
    /// The sizes that growth tried, in order.
    pub trials: Vec<Trial>,
}

/// Why training ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Stop {
    /// The size was fixed, and the weights are solved.
    Solved,
    /// Growth met its target. The network is the smallest tried that meets it.
    TargetError,
    /// Growth reached its cap without meeting the target. The network is the best tried.
    NodeCap,
}

/// One size that growth tried.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Trial {
    /// The number of nodes.
    pub nodes: usize,
    /// The error, by growth's [`Measure`](crate::Measure); `f64::MAX` where that is undefined.
    pub error: f64,
}
