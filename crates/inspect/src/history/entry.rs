//! One run of an asset's history.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::OnceLock;

use rayon::prelude::*;

use super::sizes::{Baseline, Size};
use crate::chain::SPLICE_STEP_M;
use crate::compare::run::Run;
use crate::place::middle;
use crate::{Finding, Inspection, Levels, Name, Offset};

/// An inspection whose findings have [kept their signals](crate::Inspector::keeping_signals), and have their names.
#[derive(Clone, Debug)]
pub struct Entry {
    /// When it was made, as it is to be shown.
    pub date: String,
    /// What was found, and what a person decided about it.
    pub inspection: Inspection,
    /// How it lines up with the asset's map, at its lowest position.
    pub offset: Offset,
    sizes: OnceLock<Baseline>,
}

/// A name's findings in one run: the parts that it came in, for each revolution that shows it.
pub(super) type Laps<'a> = Vec<Vec<&'a Finding>>;

impl Entry {
    /// [`AssetMap::follow`](crate::AssetMap::follow) gives the offset.
    pub fn new(date: String, inspection: Inspection, offset: Offset) -> Self {
        Self { date, inspection, offset, sizes: OnceLock::new() }
    }

    /// −1 if another run goes the opposite way, and else 1.
    pub(super) fn sign_to(&self, other: &Self) -> f64 {
        if self.offset.reversed == other.offset.reversed { 1.0 } else { -1.0 }
    }

    pub(super) fn covered(&self) -> Range<f64> {
        run_of(&self.inspection).covered
    }

    pub(super) fn by_name(&self, loop_m: Option<f64>) -> BTreeMap<Name, Laps<'_>> {
        let mut named = BTreeMap::<Name, Laps>::new();
        for finding in in_order(&self.inspection) {
            for &name in &finding.names {
                let laps = named.entry(name).or_default();
                match laps.last_mut().filter(|parts| on_one_lap(parts[0], finding, loop_m)) {
                    Some(parts) => parts.push(finding),
                    None => laps.push(vec![finding]),
                }
            }
        }
        named
    }

    /// The same, but for what may be only part of a splice.
    pub(super) fn whole(&self, loop_m: Option<f64>) -> BTreeMap<Name, Laps<'_>> {
        let (mut named, is_cut_off) = (self.by_name(loop_m), cut_off_in(&self.inspection));
        for (_, laps) in named.iter_mut().filter(|(name, _)| name.splice) {
            laps.retain(|parts| !parts.iter().any(|it| is_cut_off(it)));
        }
        named
    }

    /// Each name's size, from the first revolution that assessed it.
    pub(super) fn sizes(&self, loop_m: Option<f64>) -> &Baseline {
        self.sizes.get_or_init(|| {
            let run = run_of(&self.inspection);
            let size = |(name, laps): (Name, Laps)| {
                Some((name, laps.iter().find_map(|parts| Size::of(parts, &run))?))
            };
            let sizes = self.whole(loop_m).into_par_iter().filter_map(size).collect();
            Baseline { sizes, levels: Levels::usual(&self.inspection.levels) }
        })
    }
}

pub(super) fn run_of(inspection: &Inspection) -> Run<'_> {
    Run::new(inspection, inspection.levels.first().map_or(1, |it| it.noise.len()))
}

/// All that may have a name, by its centre.
pub(super) fn in_order(run: &Inspection) -> Vec<&Finding> {
    let mut all = Vec::from_iter(run.all_findings().chain(&run.rejected).chain(&run.dismissed));
    all.sort_by(|a, b| middle(&a.place.along).total_cmp(&middle(&b.place.along)));
    all
}

/// Says whether a finding of a run may be a splice whose other steps lie past the run's end.
pub(super) fn cut_off_in(run: &Inspection) -> impl Fn(&Finding) -> bool + use<> {
    let Run { covered, channels, .. } = run_of(run);
    move |finding| {
        let (own, is_wide) =
            (&finding.place.along, finding.splice || 2 * finding.channels.len() > channels);
        is_wide && (own.start - covered.start).min(covered.end - own.end) < SPLICE_STEP_M
    }
}

fn on_one_lap(a: &Finding, b: &Finding, loop_m: Option<f64>) -> bool {
    loop_m.is_none_or(|length| (a.place.along.start - b.place.along.start).abs() < length / 2.0)
}
