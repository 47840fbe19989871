//! The solver's settings.

use cordscan_core::OutOfRange;

use crate::{Error, Kernel};

/// The solver's settings.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Params {
    /// The price of a margin violation; higher fits the training rows more closely. Default: 1.
    pub c: f64,
    /// Default: [`Kernel::Auto`].
    pub kernel: Kernel,
    /// The largest violation of the KKT conditions to accept; LIBSVM's ε. Default: 0.001.
    pub tolerance: f64,
    /// The most pairs to update. Default (`None`): ten million, or 100 a sample if that is more.
    pub max_iterations: Option<u64>,
    /// The most memory to spend on kernel rows; two rows are always kept. Default: 256 MiB.
    pub cache_bytes: usize,
    /// Whether to set aside samples that are unlikely to move. Default: true.
    pub shrinking: bool,
    /// Whether to solve in `f64` from the start, which takes up to twice as long. The tolerance is met
    /// either way. Default: false.
    #[cfg_attr(feature = "serde", serde(default))]
    pub double_precision: bool,
}

impl Default for Params {
    fn default() -> Self {
        Self {
            c: 1.0,
            kernel: Kernel::Auto,
            tolerance: 1e-3,
            max_iterations: None,
            cache_bytes: 256 << 20,
            shrinking: true,
            double_precision: false,
        }
    }
}

impl Params {
    /// Passes if every setting is in its range.
    pub fn check(&self) -> Result<(), Error> {
        OutOfRange::check_positive("c", self.c)?;
        // At 2 or more, the empty model would count as converged.
        let tolerable = self.tolerance > 0.0 && self.tolerance <= 1.0;
        OutOfRange::check("tolerance", self.tolerance, tolerable, "above 0 and at most 1")?;
        let cap = self.iteration_cap(0);
        OutOfRange::check("max_iterations", cap as f64, cap > 0, "at least 1")?;
        Ok(self.kernel.check()?)
    }

    pub(crate) fn iteration_cap(&self, samples: usize) -> u64 {
        self.max_iterations.unwrap_or((100 * samples as u64).max(10_000_000))
    }
}
