//! Shares work among threads, where there is enough of it.

use cordscan_core::checkpoint;
use rayon::prelude::*;

/// The multiplications that a task must have before threads pay.
pub(crate) const WORK_PER_TASK: usize = 1 << 20;

/// Calls `task` with each chunk of `items` and the place of its first; on several threads, if `work`
/// for each item makes that worth it.
pub(crate) fn share_out<I: Send>(
    items: &mut [I],
    chunk: usize,
    work: usize,
    task: impl Fn(usize, &mut [I]) + Sync,
) {
    let run = |(number, items): (usize, &mut [I])| {
        checkpoint(0);
        task(number * chunk, items)
    };
    if items.len() <= chunk || items.len() * work < WORK_PER_TASK {
        items.chunks_mut(chunk).enumerate().for_each(run);
    } else {
        items.par_chunks_mut(chunk).enumerate().for_each(run);
    }
}
