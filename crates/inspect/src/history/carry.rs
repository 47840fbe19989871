//! Carries what a person decided in earlier runs over to a later one.
//!
//! A finding is set against the run that it was decided in, never against one between, so a decision ends however
//! slowly the defect grows. Broken wires don't heal, so a count then stands as the least that it holds.

use std::cell::LazyCell;
use std::collections::{BTreeMap, HashSet};

use super::entry::{Entry, in_order};
use super::map::AssetMap;
use super::sizes::{Growths, signals};
use crate::compare::map::{BASE, Map, NEW};
use crate::place::middle;
use crate::{Act, Decided, Decision, Error, Finding, Name, Status};

impl AssetMap {
    /// Applies to a run the earlier decisions that still stand. `earlier` are in the order of their dates.
    pub fn carry_over(&self, earlier: &[Entry], run: &mut Entry) -> Result<(), Error> {
        let mut standing = standing(earlier.iter().chain([&*run]));
        standing.retain(|name, (entry, _)| {
            *entry < earlier.len() && self.sites.get(name).is_some_and(|it| !it.is_stretch)
        });
        let (by_name, chart) = (run.by_name(self.loop_m), LazyCell::new(|| self.chart(run)));
        let (mut growths, mut decisions, mut added) = (BTreeMap::new(), Vec::new(), Vec::new());
        for (name, (at, then)) in standing {
            let Some(mut decision) = Decision::about(then).filter(|_| then.names[0] == name) else {
                continue;
            };
            let entry = &earlier[at];
            decision.decided.carried_from = Some(entry.date.clone());
            let Some(laps) = by_name.get(&name) else {
                added.extend(
                    self.unseen(decision, name, &chart, run).map(|it| (it, then.names.clone())),
                );
                continue;
            };
            let growths = growths
                .entry(at)
                .or_insert_with(|| entry.sizes(self.loop_m).growths(run.sizes(self.loop_m)));
            let is_open = |parts: &&Vec<&Finding>| {
                parts.iter().all(|it| it.review.is_none() || it.is_only_confirmed())
            };
            let carry = |parts: &Vec<&Finding>| {
                onto(parts, decision.clone(), then, growths, entry.sign_to(run))
            };
            decisions.extend(laps.iter().filter(is_open).filter_map(carry));
        }

        let overruled = HashSet::<_>::from_iter(decisions.iter().flat_map(|it| it.rows.clone()));
        for finding in
            run.inspection.findings.iter_mut().filter(|it| overruled.contains(&it.place.rows))
        {
            finding.review = None;
        }
        decisions.extend(added.iter().map(|it| it.0.clone()));
        run.inspection.review(&decisions)?;
        for finding in run.inspection.findings.iter_mut().filter(|it| !it.has_signal()) {
            if let Some((_, names)) = added.iter().find(|it| it.0.metres == finding.place.metres) {
                finding.names.clone_from(names);
            }
        }
        run.inspection.place_after_splices();
        Ok(())
    }

    /// A defect that a person has seen or counted is still there, though this run's signal doesn't show it.
    fn unseen(
        &self,
        mut decision: Decision,
        name: Name,
        chart: &Map,
        run: &Entry,
    ) -> Option<Decision> {
        let Decided { act, margin, .. } = decision.decided;
        (act != Act::Rejected && (margin.is_some() || act == Act::Added)).then_some(())?;
        let (site, covered) = (self.sites.get(&name)?, run.covered());
        let at =
            chart.across(BASE, self.nearest(site.position_m, chart.across(NEW, middle(&covered))));
        (decision.rows, decision.decided.act) = (None, Act::Added);
        decision.metres = Some(at - site.length_m / 2.0..at + site.length_m / 2.0);
        covered.contains(&at).then_some(decision)
    }
}

/// For each name, the latest finding that was decided on in its own run, with that run's number. To confirm a
/// finding doesn't take back a count, and of one run's parts the worst stands.
fn standing<'a>(entries: impl Iterator<Item = &'a Entry>) -> BTreeMap<Name, (usize, &'a Finding)> {
    let mut standing = BTreeMap::<Name, (usize, &Finding)>::new();
    for (at, entry) in entries.enumerate() {
        let is_own = |it: &&Finding| it.review.as_ref().is_some_and(|it| it.carried_from.is_none());
        for finding in in_order(&entry.inspection).into_iter().filter(is_own) {
            let weight =
                |it: &Finding| (!it.is_rejected(), it.broken().map_or(0.0, |it| it.estimate));
            let stays = |&(then, before): &(usize, &Finding)| match then == at {
                true => weight(before) >= weight(finding),
                false => {
                    finding.is_only_confirmed()
                        && !before.is_only_confirmed()
                        && !before.is_rejected()
                }
            };
            for &name in &finding.names {
                if !standing.get(&name).is_some_and(stays) {
                    standing.insert(name, (at, finding));
                }
            }
        }
    }
    standing
}

/// The decision on a finding of `then`, for the parts that it has now.
fn onto(
    parts: &[&Finding],
    mut decision: Decision,
    then: &Finding,
    growths: &Growths,
    sign: f64,
) -> Option<Decision> {
    let is_no_larger = growths.by_name.get(&then.names[0]).is_some_and(|&(growth, status)| {
        status == Status::Unchanged && growth < growths.gains.least_growth()
    });
    let has_no_new_part = |now: &Finding| {
        now.names == then.names
            && signals([then, now], sign).is_some_and(|it| !it.1.has_new_part(growths.gains.gain()))
    };
    let decided = &mut decision.decided;
    match parts {
        [now] if is_no_larger && has_no_new_part(now) => {
            // A new cut hardly changes a splice's size.
            decided.margin =
                decided.margin.filter(|_| !now.splice).map(|_| growths.gains.least_growth());
        }
        _ if decided.act == Act::Rejected || then.is_only_confirmed() => return None,
        _ => (decided.act, decided.margin) = (Act::Outdated, None),
    }
    let place = parts.iter().map(|it| it.place.clone()).reduce(|a, b| a.with(&b))?;
    Some(Decision { rows: Some(place.rows), metres: place.metres, ..decision })
}
