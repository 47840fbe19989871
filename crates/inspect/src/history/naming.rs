//! Gives a run's findings the names that their places already have, or new ones.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::entry::{Entry, cut_off_in, in_order, run_of};
use super::map::{AssetMap, Site, precedence};
use crate::compare::alignment::{Alignment, align};
use crate::compare::map::{BASE, DISTANCE_ERROR, Map, NEW};
use crate::compare::sites::at_one_place;
use crate::place::{middle, span};
use crate::{Error, Finding, Inspection, Name, Offset};

/// Whether it is a splice, and whether it is a stretch. Only those of one kind share a name.
fn kind(finding: &Finding) -> (bool, bool) {
    (finding.splice, finding.is_stretch())
}

/// What the model dismissed, and a rejection where there is nothing, get no name of their own.
fn deserves_a_name(finding: &Finding, is_dismissed: bool) -> bool {
    !is_dismissed && (finding.has_signal() || !finding.is_rejected())
}

/// A run's findings in order, and the length of its longest event.
struct Known<'a> {
    events: Vec<&'a Finding>,
    stretches: Vec<&'a Finding>,
    longest: f64,
}

impl<'a> Known<'a> {
    fn of(run: &'a Inspection) -> Self {
        let (stretches, events): (Vec<_>, Vec<_>) =
            in_order(run).into_iter().partition(|it| it.is_stretch());
        Self {
            longest: events.iter().map(|it| span(&it.place.along)).fold(0.0, f64::max),
            events,
            stretches,
        }
    }

    /// Those at the place that a map gives for a finding of the other run.
    fn at(&self, map: &Map, finding: &Finding) -> Vec<&'a Finding> {
        let along = map.range_across(NEW, &finding.place.along);
        let slack = (DISTANCE_ERROR * map.distance(middle(&along))).min(span(&along));
        let index = |at: f64| self.events.partition_point(|it| middle(&it.place.along) < at);
        let near = &self.events
            [index(along.start - slack - self.longest)..index(along.end + slack + self.longest)];
        let meets = |it: &&&Finding| match &it.place.along {
            own if own.start <= along.start => at_one_place(own, &along, slack),
            own => at_one_place(&along, own, slack),
        };
        near.iter().chain(&self.stretches).filter(meets).copied().collect()
    }

    /// The names of those of its kind. What may be part of a splice takes a splice's first. What a person has seen
    /// beside a signal is another defect, so each takes the other's name only if there is none of its own sort.
    fn names_at(&self, map: &Map, finding: &Finding, is_part: bool) -> Vec<Name> {
        let (there, has_signal) = (self.at(map, finding), finding.has_signal());
        let splice = is_part.then_some(((true, false), true));
        let names = |sort| {
            let own = there.iter().filter(|it| (kind(it), it.has_signal()) == sort);
            Some(Vec::from_iter(own.flat_map(|it| it.names.clone())))
                .filter(|names| !names.is_empty())
        };
        splice
            .into_iter()
            .chain([(kind(finding), has_signal), (kind(finding), !has_signal)])
            .find_map(names)
            .unwrap_or_default()
    }
}

impl AssetMap {
    /// Begins the map with a run, whose findings get their names. Returns its offset.
    pub fn begin(&mut self, run: &mut Inspection) -> Offset {
        let offset = Offset { distance: 0.0, reversed: false };
        self.name_all(run, |_| None, |_, _| None);
        if self.looped {
            self.close_the_loop(run, offset);
        }
        run.place_after_splices();
        offset
    }

    /// A first run of more than one revolution lines up with itself, a revolution on.
    fn close_the_loop(&mut self, run: &mut Inspection, offset: Offset) {
        let first = Entry::new(String::new(), run.clone(), offset);
        let runs = [run_of(&first.inspection), run_of(&first.inspection)];
        if let Ok(Alignment { maps, loop_length: Some(length) }) = align(&runs, true, Some(offset))
        {
            self.loop_m = Some(length);
            let (known, is_cut_off) = (Known::of(&first.inspection), cut_off_in(run));
            in_order(run)
                .into_iter()
                .for_each(|finding| _ = self.met(&known, &maps, finding, is_cut_off(finding)));
            self.settle_names(run);
            self.renumber(run);
        }
    }

    /// Lines a run up with one that is in the map, gives its findings their names, and returns its offset. `given`
    /// says roughly how it lines up with some entry, for when the findings don't show it.
    ///
    /// It refuses what [`Compare`](crate::Compare) would, and then changes nothing.
    pub fn follow(
        &mut self,
        base: &Entry,
        run: &mut Inspection,
        given: Option<(Offset, &Entry)>,
    ) -> Result<Offset, Error> {
        let runs = [run_of(&base.inspection), run_of(run)];
        let start = runs[NEW].covered.start;
        let given = given.map(|(offset, entry)| self.against(base, offset, entry, start));
        let Alignment { maps, loop_length } = align(&runs, self.looped, given)?;
        if let (None, Some(length)) = (self.loop_m, loop_length) {
            let first = runs[BASE].covered.start;
            self.loop_m = Some(span(&self.chart(base).range_across(NEW, &(first..first + length))));
        }
        let known = Known::of(&base.inspection);
        let (is_cut_off, was_cut_off) = (cut_off_in(run), cut_off_in(&base.inspection));
        for finding in run.lists().into_iter().flatten() {
            finding.names = self.met(&known, &maps, finding, is_cut_off(finding));
        }

        let shown = BTreeSet::from_iter(
            run.findings.iter().filter(|it| it.has_signal()).flat_map(|it| it.names.clone()),
        );
        for by_eye in run.findings.iter_mut().chain(&mut run.rejected).filter(|it| !it.has_signal())
        {
            by_eye.names.retain(|name| !shown.contains(name));
        }

        // What the base run doesn't show goes by its place on the asset.
        let chart = self.chart(base);
        let locate = |along: &Range<f64>| {
            let by = |map: &Map| {
                (map.distance(map.across(NEW, middle(along))), map.range_across(NEW, along))
            };
            let (distance, in_base) = maps.iter().map(by).min_by(|a, b| a.0.total_cmp(&b.0))?;
            let on_asset = chart.range_across(NEW, &in_base);
            Some((
                middle(&on_asset),
                DISTANCE_ERROR * distance.max(chart.distance(middle(&on_asset))),
            ))
        };
        self.name_all(run, locate, Self::site_near);
        for (splice, map) in run
            .findings
            .iter()
            .filter(|it| it.splice)
            .flat_map(|it| maps.iter().map(move |map| (it, map)))
        {
            let parts =
                known.at(map, splice).into_iter().filter(|it| !it.splice && was_cut_off(it));
            for name in parts.flat_map(|it| &it.names).filter(|name| !name.splice) {
                self.sites
                    .entry(*name)
                    .and_modify(|site| site.same_as = splice.names.first().copied());
            }
        }
        self.settle_names(run);
        let sign = chart.sign * maps[0].sign;
        Ok(Offset {
            distance: chart.across(NEW, maps[0].across(NEW, start)) - sign * start,
            reversed: sign < 0.0,
        })
    }

    /// A run's offset against `base`, from that against another entry.
    fn against(&self, base: &Entry, offset: Offset, entry: &Entry, start: f64) -> Offset {
        let (given, from, to) = (offset.map(start), self.chart(entry), self.chart(base));
        let on_asset = self.nearest(
            from.across(NEW, given.across(NEW, start)),
            to.across(NEW, middle(&base.covered())),
        );
        let sign = given.sign * from.sign * to.sign;
        Offset { distance: to.across(BASE, on_asset) - sign * start, reversed: sign < 0.0 }
    }

    /// The names that a finding meets in the base run. Two that it meets a revolution apart are one place.
    fn met(&mut self, known: &Known, maps: &[Map], finding: &Finding, is_part: bool) -> Vec<Name> {
        let mut laps = maps
            .iter()
            .map(|map| known.names_at(map, finding, is_part))
            .filter(|names| !names.is_empty());
        let first = laps.next().unwrap_or_default();
        for later in laps {
            if let ([a], [b]) = (&first[..], &later[..]) {
                let (a, b) = (self.settled(*a), self.settled(*b));
                let (earlier, later) = if precedence(a) < precedence(b) { (a, b) } else { (b, a) };
                if let (true, Some(site)) =
                    (self.is_another_lap(earlier, later), self.sites.get_mut(&later))
                {
                    site.same_as = Some(earlier);
                }
            }
        }
        first
    }

    fn is_another_lap(&self, a: Name, b: Name) -> bool {
        let apart = self
            .sites
            .get(&a)
            .zip(self.sites.get(&b))
            .map(|(a, b)| (a.position_m - b.position_m).abs());
        apart.zip(self.loop_m).is_some_and(|(apart, length)| apart > length / 2.0)
    }

    /// Names each finding that has no name. `locate` gives its position on the asset and how far off that may be, if
    /// that isn't its own.
    fn name_all(
        &mut self,
        run: &mut Inspection,
        locate: impl Fn(&Range<f64>) -> Option<(f64, f64)>,
        site_near: impl Fn(&Self, Search) -> Option<Name>,
    ) {
        let mut taken = BTreeMap::new();
        for finding in in_order(run) {
            taken.extend(
                finding
                    .names
                    .iter()
                    .map(|&name| (self.settled(name), middle(&finding.place.along))),
            );
        }
        for (list, findings) in run.lists().into_iter().enumerate() {
            for finding in findings.iter_mut().filter(|it| it.names.is_empty()) {
                let (along, (splice, is_stretch)) = (&finding.place.along, kind(finding));
                let (position_m, slack) = locate(along).unwrap_or((middle(along), 0.0));
                let site = Site { position_m, length_m: span(along), is_stretch, same_as: None };
                let search = Search { site, splice, slack, at: middle(along), taken: &taken };
                let name = site_near(self, search).or_else(|| {
                    deserves_a_name(finding, list == 1).then(|| self.add(site, splice))
                });
                taken.extend(name.map(|name| (name, middle(along))));
                finding.names.extend(name);
            }
        }
    }

    /// The nearest site of its kind, unless another finding on this revolution has that.
    fn site_near(&self, Search { site, splice, slack, at, taken }: Search) -> Option<Name> {
        let is_free = |name: &Name| {
            taken.get(name).is_none_or(|other| {
                self.loop_m.is_some_and(|length| (other - at).abs() > length / 2.0)
            })
        };
        let apart =
            |it: &Site| (self.nearest(it.position_m, site.position_m) - site.position_m).abs();
        let near = self.sites.iter().filter(|(name, it)| {
            (name.splice, it.is_stretch, it.same_as) == (splice, site.is_stretch, None)
                && apart(it) <= it.length_m.max(site.length_m) / 2.0 + slack
                && is_free(name)
        });
        near.min_by(|a, b| apart(a.1).total_cmp(&apart(b.1))).map(|it| *it.0)
    }

    fn add(&mut self, site: Site, splice: bool) -> Name {
        let last = self.sites.range(..=Name { splice, number: usize::MAX }).next_back();
        let number = last.filter(|it| it.0.splice == splice).map_or(1, |it| it.0.number + 1);
        self.sites.insert(Name { splice, number }, site);
        Name { splice, number }
    }

    /// Closes the gaps that second revolutions have left among the first run's names, before anyone has seen them.
    fn renumber(&mut self, run: &mut Inspection) {
        let sites = std::mem::take(&mut self.sites).into_iter().filter(|it| it.1.same_as.is_none());
        let new =
            BTreeMap::from_iter(sites.map(|(name, site)| (name, self.add(site, name.splice))));
        run.lists()
            .into_iter()
            .flatten()
            .flat_map(|it| &mut it.names)
            .for_each(|name| *name = new[name]);
    }
}

/// A finding that the base run doesn't show.
struct Search<'a> {
    /// What it would be, as a new site.
    site: Site,
    splice: bool,
    slack: f64,
    /// Its centre in its run, and those of the names that the run already has.
    at: f64,
    taken: &'a BTreeMap<Name, f64>,
}
