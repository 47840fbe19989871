//! Shares a model's machines among threads.

use std::cmp::Reverse;

use cordscan_svm::{Member, Params, Problem, Samples};
use rayon::prelude::*;

use crate::{Error, svm};

/// Machines with fewer members than this, in all, are solved before another thread wakes.
const FEW_MEMBERS: usize = 500;

/// Does `work` with each machine's settings, number and problem.
pub(crate) fn each<R: Send>(
    machines: &[Vec<Member>],
    samples: Samples,
    params: &Params,
    work: impl Fn(&Params, usize, Problem) -> Result<R, svm::Error> + Sync,
) -> Result<Vec<R>, Error> {
    let at_once = rayon::current_num_threads().min(machines.len());
    let params = Params { cache_bytes: params.cache_bytes / at_once, ..*params };
    let run = |(number, members): (usize, &Vec<Member>)| {
        (number, work(&params, number, Problem { samples, members, start: None }))
    };

    // The largest go first, so that no thread is left alone with one at the end. The bridge
    // gives a thread one machine at a time, which keeps the caches inside their budget.
    let mut queue = Vec::from_iter(machines.iter().enumerate());
    queue.sort_by_key(|(_, members)| Reverse(members.len()));
    let members: usize = machines.iter().map(Vec::len).sum();
    let mut done: Vec<_> = match queue.len() == 1 || members < FEW_MEMBERS {
        true => queue.into_iter().map(run).collect(),
        false => queue.into_iter().par_bridge().map(run).collect(),
    };
    done.sort_by_key(|(number, _)| *number);
    Ok(done.into_iter().map(|(_, result)| result).collect::<Result<_, _>>()?)
}
