//! EM-ELM and VSI-ELM, which move along one stream of nodes and update one factorisation.
//!
//! EM-ELM is from Feng, Huang, Lin and Gay (IEEE Transactions on Neural Networks 20, 2009), and
//! VSI-ELM from the rope paper (Shock and Vibration, article 4168209).

use super::record::Record;
use super::sizes::Sizes;
use crate::design::Design;
use crate::fixed::Fitted;
use crate::hidden::NodeStream;

pub(super) fn in_groups(
    design: &Design,
    mut stream: NodeStream,
    record: Record,
    ridge: f64,
    group: usize,
) -> Fitted {
    Sizes::new(design, move |count| stream.draw(count), record, ridge).in_groups(group)
}

pub(super) fn by_variable_steps(
    design: &Design,
    mut stream: NodeStream,
    record: Record,
    ridge: f64,
) -> Fitted {
    let cap = record.max_nodes;
    let mut sizes = Sizes::new(design, move |count| stream.draw(count), record, ridge);
    let start = ((design.inputs.columns() + design.targets.ncols()) as f64).sqrt().round();
    let (mut centre, mut step) = ((start as usize).min(cap), 1);
    let reach = |from: usize, by: isize| from.saturating_add_signed(by).clamp(1, cap);

    sizes.error(centre);
    while !sizes.record.met_target() {
        let (down, up) = (reach(centre, -step), reach(centre, step));
        let mut stride = if sizes.error(down) <= sizes.error(up) { -step } else { step };
        let mut best = centre;
        while sizes.error(reach(centre, stride)) < sizes.error(best) {
            best = reach(centre, stride);
            stride *= 2;
            if sizes.record.met_target() {
                break;
            }
        }
        if best != centre {
            (centre, step) = (best, 1);
        } else if (down, up) == (1, cap) {
            return sizes.finish();
        } else {
            step *= 2;
        }
    }

    // A long step overshoots. Bisect between the size kept and the nearest smaller one that failed.
    loop {
        let kept = sizes.record.kept_nodes();
        let tried = sizes.record.trials().iter().map(|trial| trial.nodes);
        let failed = tried.filter(|&nodes| nodes < kept).max().unwrap_or(0);
        if failed + 1 == kept {
            return sizes.finish();
        }
        sizes.error(failed.midpoint(kept));
    }
}
