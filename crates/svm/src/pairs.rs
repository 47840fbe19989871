//! Computes a [`Gram`] matrix from features.

use cordscan_core::{Features, Matrix};
use fearless_simd::Level;

use crate::frame::Frame;
use crate::lanes::{Block, LANES};
use crate::points::Engine;
use crate::source::Source;
use crate::tasks::share_out;
use crate::{Error, Gram, Kernel};

/// The rows that one task computes.
const ROWS_PER_TASK: usize = 24;

impl Gram<'static> {
    /// The part of `kernel` that no parameter changes: the squared distances of the rows for RBF,
    /// their dot products otherwise. It serves every C, γ, degree and subset of the rows. The
    /// wavelet kernel has no such part.
    pub fn new(kernel: Kernel, rows: &(impl Features + ?Sized)) -> Result<Self, Error> {
        if kernel.is_wavelet() {
            return Err(Error::WrongGram);
        }
        let kernel = if kernel.is_radial() { Kernel::Rbf { gamma: 1.0 } } else { Kernel::Linear };
        let (n, all) = (rows.rows(), Vec::from_iter(0..rows.rows()));
        let (frame, engine) =
            (Frame::new(kernel, &rows, &all), Engine { level: Level::new(), kernel });
        let source = Source::<f64>::by_rows(&frame, &rows, &all);
        let mut values = vec![0.0; n * n];
        share_out(&mut values, ROWS_PER_TASK * n.max(1), source.cost(), |first, values| {
            let samples = &all[first / n..][..values.len() / n];
            let mut blocks = vec![Block::splat(0.0); samples.len() * n.div_ceil(LANES)];
            let mut rows = Vec::from_iter(blocks.chunks_mut(n.div_ceil(LANES)));
            source.arguments(engine, samples, &mut rows);
            for (values, row) in values.chunks_mut(n).zip(rows) {
                values.copy_from_slice(&Block::unpack(row, n));
            }
        });
        Ok(Self::of(Matrix::from_computed(n, values)?, kernel.is_radial()))
    }
}
