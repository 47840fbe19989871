//! Where an asset's defects and splices are.

use std::collections::BTreeMap;

use super::entry::{Entry, in_order};
use crate::compare::map::{BASE, Map};
use crate::compare::matching::position_error;
use crate::place::{middle, span};
use crate::{Inspection, Name};

/// An asset's defects and splices by name, in the metres of the run that it began with.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct AssetMap {
    /// None is ever taken out, so no name is given twice.
    pub sites: BTreeMap<Name, Site>,
    /// Whether the asset is a loop.
    pub looped: bool,
    /// The length of one revolution, once a run has shown it.
    pub loop_m: Option<f64>,
}

/// One defect or splice, as it was when it got its name.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Site {
    /// Its centre.
    pub position_m: f64,
    /// That of its signal.
    pub length_m: f64,
    /// Whether it is distributed damage or a loss of area, which may hold other sites.
    pub is_stretch: bool,
    /// The name that it goes by, if a later run has shown it to be that one a revolution on, or part of that splice.
    pub same_as: Option<Name>,
}

/// Of two names for one place, a splice's stands, and else the earlier.
pub(super) fn precedence(name: Name) -> (bool, usize) {
    (!name.splice, name.number)
}

impl AssetMap {
    /// Gives some findings the earlier name wherever a place has turned out to have two.
    pub fn settle_names(&self, run: &mut Inspection) {
        for finding in run.lists().into_iter().flatten() {
            finding.names.iter_mut().for_each(|name| *name = self.settled(*name));
            finding.names.sort_unstable();
            finding.names.dedup();
        }
        run.place_after_splices();
    }

    /// The name that a place goes by.
    pub fn settled(&self, name: Name) -> Name {
        let earlier = self
            .sites
            .get(&name)
            .and_then(|site| site.same_as)
            .filter(|&it| precedence(it) < precedence(name));
        earlier.map_or(name, |it| self.settled(it))
    }

    /// On a loop, the position of the same place that is nearest to another.
    pub(super) fn nearest(&self, position: f64, to: f64) -> f64 {
        self.loop_m
            .map_or(position, |length| position + length * ((to - position) / length).round())
    }

    /// With the asset as its base run, and the entry as its new one. It goes through the entry's named findings.
    pub(super) fn chart(&self, entry: &Entry) -> Map {
        let rough = entry.offset.map(entry.covered().start);
        let (sign, mut lead) = (rough.sign, entry.offset.distance);
        let mut findings = in_order(&entry.inspection);
        if sign < 0.0 {
            findings.reverse();
        }
        let mut anchors: Vec<([f64; 2], f64)> = Vec::new();
        for finding in findings.into_iter().filter(|it| {
            it.signal.is_some() && it.names.len() == 1 && it.names[0].splice == it.splice
        }) {
            let Some(site) = self.sites.get(&self.settled(finding.names[0])) else { continue };
            let own = sign * middle(&finding.place.along);
            let position = self.nearest(site.position_m, own + lead);
            if anchors.last().is_none_or(|last| last.0[BASE] < position) {
                anchors.push((
                    [position, own],
                    position_error(site.length_m, span(&finding.place.along)),
                ));
                lead = position - own;
            }
        }
        if anchors.is_empty() { rough } else { Map::through(sign, &anchors) }
    }
}
