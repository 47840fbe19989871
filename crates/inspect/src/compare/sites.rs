//! The places that either run has a finding at.

use std::ops::Range;

use super::map::{BASE, DISTANCE_ERROR, Map, NEW};
use super::run::Run;
use super::windows::Window;
use crate::Finding;
use crate::place::{middle, span, union};

/// Two findings are at one place if this share of the shorter lies in the other.
const SHARED: f64 = 0.3;
/// The least and the most cells along a site.
const CELLS: (f64, f64) = (16.0, 4096.0);

/// One place as one map shows it. On a loop, a defect may have several.
pub(super) struct Site {
    /// The map; `None` for a finding that the other run doesn't reach.
    pub map: Option<usize>,
    /// Each run's findings there.
    pub findings: [Vec<usize>; 2],
    /// Where it is in each run.
    pub along: [Range<f64>; 2],
    /// How far off it may be in a run that has no finding there.
    pub slack: f64,
}

impl Site {
    pub fn findings_in<'a>(
        &self,
        runs: &[Run<'a>; 2],
        run: usize,
    ) -> impl Iterator<Item = &'a Finding> {
        let all = &runs[run].inspection.findings;
        self.findings[run].iter().map(move |&index| &all[index])
    }

    /// The stretch that a run's findings take, if it has any here.
    pub fn found(&self, runs: &[Run; 2], run: usize) -> Option<Range<f64>> {
        self.findings_in(runs, run).map(|it| it.place.along.clone()).reduce(|a, b| union(&a, &b))
    }

    pub fn is_splice(&self, runs: &[Run; 2]) -> bool {
        [BASE, NEW].into_iter().any(|run| self.findings_in(runs, run).any(|it| it.splice))
    }

    pub fn is_paired(&self) -> bool {
        self.findings.iter().all(|findings| !findings.is_empty())
    }

    /// What to read from each run, cell for cell; `None` if a run didn't assess this place.
    pub fn windows(&self, runs: &[Run; 2], maps: &[Map]) -> Option<[Window; 2]> {
        let sign = maps[self.map?].sign;
        let findings = || {
            [BASE, NEW]
                .into_iter()
                .flat_map(|run| self.findings_in(runs, run).map(move |it| (run, it)))
        };
        let mut channels: Vec<usize> = findings().flat_map(|(_, it)| it.channels.clone()).collect();
        channels.sort_unstable();
        channels.dedup();
        let wanted = channels.len();
        runs.iter()
            .zip(&self.along)
            .for_each(|(run, along)| run.keep_assessed(along, &mut channels));
        if channels.is_empty() || 4 * channels.len() <= 3 * wanted {
            return None;
        }
        let mut others = Vec::from_iter(
            (0..runs[BASE].channels).filter(|it| channels.binary_search(it).is_err()),
        );
        runs.iter().zip(&self.along).for_each(|(run, along)| run.keep_assessed(along, &mut others));
        let (length, step) = (span(&self.along[BASE]), |run: usize| runs[run].inspection.step);
        let cells = findings()
            .filter(|it| it.1.has_signal())
            .map(|(run, it)| it.wavelength() * step(run) / 2.0);
        let cell = cells
            .fold(length / CELLS.0, f64::min)
            .max(length / CELLS.1)
            .max(step(BASE))
            .max(step(NEW));
        Some([(BASE, cell), (NEW, sign * cell)].map(|(run, cell)| {
            Window::around(middle(&self.along[run]), length, cell, channels.clone(), others.clone())
        }))
    }
}

/// Each map's sites in the base run's order, and then the findings that no map reaches.
pub(super) fn all(runs: &[Run; 2], maps: &[Map]) -> Vec<Site> {
    let mut sites: Vec<Site> =
        maps.iter().enumerate().flat_map(|(index, map)| under(runs, index, map)).collect();
    for run in [BASE, NEW] {
        let mut reached = vec![false; runs[run].inspection.findings.len()];
        sites.iter().flat_map(|site| &site.findings[run]).for_each(|&index| reached[index] = true);
        for (index, finding) in
            runs[run].inspection.findings.iter().enumerate().filter(|(at, _)| !reached[*at])
        {
            let (own, other) =
                (finding.place.along.clone(), maps[0].range_across(run, &finding.place.along));
            let mut site =
                Site { map: None, findings: Default::default(), along: [own, other], slack: 0.0 };
            site.along.rotate_left(run);
            site.findings[run].push(index);
            sites.push(site);
        }
    }
    sites
}

/// Whether two stretches overlap enough, give or take `slack`. The `later` doesn't start first.
pub(crate) fn at_one_place(earlier: &Range<f64>, later: &Range<f64>, slack: f64) -> bool {
    earlier.end.min(later.end) - later.start + slack >= SHARED * span(earlier).min(span(later))
}

fn under(runs: &[Run; 2], index: usize, map: &Map) -> Vec<Site> {
    let mut findings = Vec::new();
    for run in [BASE, NEW] {
        for (number, finding) in runs[run].inspection.findings.iter().enumerate() {
            let (own, other) =
                (finding.place.along.clone(), map.range_across(run, &finding.place.along));
            if runs[1 - run].covered.contains(&middle(&other)) {
                findings.push((if run == BASE { own } else { other }, run, number));
            }
        }
    }
    findings.sort_by(|a, b| a.0.start.total_cmp(&b.0.start));

    let mut sites: Vec<Site> = Vec::new();
    // What each run's findings take of the last site, in the base run's coordinates.
    let mut taken: [Option<Range<f64>>; 2] = [None, None];
    for (along, run, number) in findings {
        let slack = (DISTANCE_ERROR * map.distance(middle(&along))).min(span(&along));
        if !taken[1 - run].as_ref().is_some_and(|other| at_one_place(other, &along, slack)) {
            taken = [None, None];
            sites.push(Site {
                map: Some(index),
                findings: Default::default(),
                along: [along.clone(), along.clone()],
                slack,
            });
        }
        taken[run] = Some(union(taken[run].as_ref().unwrap_or(&along), &along));
        if let Some(site) = sites.last_mut() {
            site.findings[run].push(number);
            site.along[BASE] = union(&site.along[BASE], &along);
        }
    }
    // A patch of damage comes in other parts in each run, so sites that overlap are one, and one
    // without a partner joins what it all but touches.
    sites.dedup_by(|next, site| {
        let (a, b) = (&site.along[BASE], &next.along[BASE]);
        let reach = if site.is_paired() && next.is_paired() { 0.0 } else { span(a).min(span(b)) };
        let joins = b.start - a.end < reach;
        if joins {
            site.along[BASE] = union(a, b);
            site.findings
                .iter_mut()
                .zip(&mut next.findings)
                .for_each(|(own, more)| own.append(more));
        }
        joins
    });
    sites.iter_mut().for_each(|site| site.along[NEW] = map.range_across(BASE, &site.along[BASE]));
    sites
}

/// For each site, the first that is the same place on the loop.
pub(super) fn same_places(sites: &[Site]) -> Vec<usize> {
    let mut first = Vec::from_iter(0..sites.len());
    let root = |first: &[usize], mut at: usize| {
        while first[at] != at {
            at = first[at];
        }
        at
    };
    for run in [BASE, NEW] {
        let mut order = Vec::from_iter((0..sites.len()).filter(|&at| sites[at].map.is_some()));
        order.sort_by(|&a, &b| sites[a].along[run].start.total_cmp(&sites[b].along[run].start));
        for (place, &a) in order.iter().enumerate() {
            let own = &sites[a].along[run];
            for &b in
                order[place + 1..].iter().take_while(|&&b| sites[b].along[run].start < own.end)
            {
                let other = &sites[b].along[run];
                if sites[a].map != sites[b].map && at_one_place(own, other, 0.0) {
                    let (a, b) = (root(&first, a), root(&first, b));
                    first[a.max(b)] = a.min(b);
                }
            }
        }
    }
    (0..sites.len()).map(|at| root(&first, at)).collect()
}
