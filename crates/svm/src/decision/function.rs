//! One trained function.

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Function {
    /// Support vector and coefficient.
    pub terms: Vec<(usize, f64)>,
    pub bias: f64,
}
