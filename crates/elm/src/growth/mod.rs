//! Networks that find their own size.

mod factor;
mod greedy;
mod params;
mod pruned;
mod record;
mod refit;
mod replaced;
mod sizes;
mod updated;

pub(crate) use self::params::MAX_NODES;
pub use self::params::{Growth, Measure, Method};
use self::record::Record;
use self::replaced::Bench;
use crate::design::Design;
use crate::fixed::{Fitted, fit_fixed};
use crate::hidden::NodeStream;
use crate::{Error, Solver};

/// The nodes of the network on which [`Solver::LeaveOneOut`] chooses λ before growth starts.
const PILOT_NODES: usize = 100;

impl Growth {
    pub(crate) fn grow(
        &self,
        design: &Design,
        stream: NodeStream,
        solver: Solver,
    ) -> Result<Fitted, Error> {
        let measure = self.measure_for(design)?;
        let record = Record::new(measure, self.target_error, self.max_nodes);
        let pilot = stream.restarted().draw(PILOT_NODES.min(self.max_nodes));
        let ridge = || -> Result<f64, Error> {
            Ok(match solver {
                Solver::PseudoInverse => 0.0,
                Solver::Ridge(ridge) => ridge,
                Solver::LeaveOneOut => fit_fixed(design, pilot, solver)?.outcome.ridge,
            })
        };
        let bench = |ridge| Bench { design, ridge, measure };
        Ok(match self.method {
            Method::Redraw => refit::grow(design, stream, record, ridge()?, false)?,
            Method::Keep => refit::grow(design, stream, record, ridge()?, true)?,
            Method::Incremental => greedy::grow(design, stream, record, 1, false),
            Method::Convex => greedy::grow(design, stream, record, 1, true),
            Method::Enhanced { candidates } => {
                greedy::grow(design, stream, record, candidates, false)
            }
            Method::ErrorMinimized { group } => {
                updated::in_groups(design, stream, record, ridge()?, group)
            }
            Method::VariableStep => updated::by_variable_steps(design, stream, record, ridge()?),
            Method::ImprovedConvex { candidates } => {
                greedy::grow(design, stream, record, candidates, true)
            }
            Method::Pruned => pruned::prune(design, stream, record, ridge()?, pruned::by_relevance),
            Method::OptimallyPruned => {
                pruned::prune(design, stream, record, ridge()?, pruned::by_sparse_regression)
            }
            Method::Adaptive => bench(ridge()?).grow(stream, record, Bench::by_fresh_nodes),
            Method::Dynamic => bench(ridge()?).grow(stream, record, Bench::by_deleting),
            Method::Swarm { particles, iterations } => {
                let swarm = cordscan_pso::Params {
                    particles,
                    iterations,
                    seed: stream.seed,
                    ..Default::default()
                };
                bench(ridge()?).by_swarm(stream, record, swarm)?
            }
        })
    }

    fn measure_for(&self, design: &Design) -> Result<Measure, Error> {
        let method = self.method;
        let greedy = matches!(
            method,
            Method::Incremental
                | Method::Convex
                | Method::Enhanced { .. }
                | Method::ImprovedConvex { .. }
        );
        let usual = if greedy { Measure::TrainingRmse } else { Measure::LeaveOneOutRmse };
        let measure = self.measure.unwrap_or(usual);
        let defined = match measure {
            Measure::TrainingRmse => true,
            Measure::TrainingErrorRate => design.classifies,
            Measure::LeaveOneOutRmse => !greedy,
        };
        if defined { Ok(measure) } else { Err(Error::Measure { method, measure }) }
    }
}
