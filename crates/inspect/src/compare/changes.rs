//! From what both runs show at each site to the list of changes and the register of splices.

use std::collections::BTreeMap;

use super::elongation::{self, TiePoint};
use super::growth::{GainCalibration, Sizes};
use super::map::{BASE, DISTANCE_ERROR, Map, NEW};
use super::result::{Change, Remark, Sighting, Status};
use super::run::Run;
use super::signals::Signals;
use super::sites::{self, Site};
use super::windows::Window;
use crate::place::{middle, span};
use crate::{AfterSplice, Elongation, Levels, Splice};

/// A signal that one run didn't report is still there, if it has this share of the other's size.
const FAINT: f64 = 0.5;

type Seen = ([Window; 2], Signals);

pub(super) struct Measurements<'a> {
    runs: &'a [Run<'a>; 2],
    sites: &'a [Site],
    /// These have an entry for each site.
    seen: Vec<Option<Seen>>,
    sizes: Vec<Option<Sizes>>,
    elongations: Vec<Option<Elongation>>,
    /// The site that stands for its place on the loop.
    chosen: Vec<usize>,
    pub calibration: GainCalibration,
    /// The new run's, against the base run's.
    pub gain: f64,
}

impl<'a> Measurements<'a> {
    pub fn new(
        runs: &'a [Run; 2],
        maps: &[Map],
        sites: &'a [Site],
        seen: Vec<Option<Seen>>,
        [base, new]: &[Levels; 2],
    ) -> Self {
        let size = |(site, seen): (&Site, &Option<Seen>)| {
            let (windows, signals) = seen.as_ref()?;
            let snr = |run: usize| {
                site.findings_in(runs, run)
                    .filter(|it| it.has_signal())
                    .map(|it| it.snr)
                    .reduce(f64::max)
            };
            let snr = [snr(BASE).or(snr(NEW))?, snr(NEW).or(snr(BASE))?];
            Some(Sizes {
                channels: windows[BASE].channels.clone(),
                energies: [BASE, NEW].map(|run| signals.energies(run)),
                snr,
            })
        };
        let sizes: Vec<_> = sites.iter().zip(&seen).map(size).collect();

        // Of a place's sites, the first one counts that both runs assessed and reported.
        let (places, mut best) = (sites::same_places(sites), Vec::from_iter(0..sites.len()));
        let rank =
            |at: usize| (seen[at].is_none(), !sites[at].is_paired(), sites[at].along[BASE].start);
        for (at, &place) in places.iter().enumerate() {
            best[place] = if rank(at) < rank(best[place]) { at } else { best[place] };
        }
        let chosen: Vec<usize> = places.iter().map(|&place| best[place]).collect();

        let pairs = (0..sites.len()).filter(|&at| chosen[at] == at && sites[at].is_paired());
        let splices = pairs.clone().filter(|&at| sites[at].is_splice(runs));
        let splices = Vec::from_iter(splices.filter_map(|at| sizes[at].as_ref()));
        let calibration = GainCalibration::new(
            &Vec::from_iter(pairs.filter_map(|at| sizes[at].as_ref())),
            [&base.noise, &new.noise],
        )
        .bounded_by(&splices, new.strand_gain(base));
        let mut measured = Self {
            runs,
            sites,
            seen,
            sizes,
            elongations: vec![None; sites.len()],
            chosen,
            gain: calibration.gain(),
            calibration,
        };
        maps.iter().enumerate().for_each(|(index, map)| measured.measure_splices(index, map));
        measured
    }

    fn measure_splices(&mut self, index: usize, map: &Map) {
        let ties = |at: usize| {
            let (windows, signals) = self.seen[at].as_ref()?;
            Some((at, signals.ties(windows, map.sign)?))
        };
        let own = (0..self.sites.len())
            .filter(|&at| self.sites[at].map == Some(index) && self.sites[at].is_paired());
        let (sites, ties): (Vec<usize>, Vec<[TiePoint; 2]>) = own.filter_map(ties).unzip();
        for (place, site) in sites.into_iter().enumerate() {
            self.elongations[site] = self.sites[site]
                .is_splice(self.runs)
                .then(|| elongation::of(&ties, place))
                .flatten();
        }
    }

    /// The changes, the worst first, and the splices.
    pub fn changes(&self, loop_length: Option<f64>) -> (Vec<Change>, Vec<Splice>) {
        let at = |site: usize| {
            middle(
                &self.sites[site]
                    .found(self.runs, BASE)
                    .unwrap_or(self.sites[site].along[BASE].clone()),
            )
        };
        let mut splices = Vec::from_iter(
            (0..self.sites.len()).filter(|&site| self.sites[site].is_splice(self.runs)),
        );
        splices.sort_by(|&a, &b| at(a).total_cmp(&at(b)));
        let (mut numbers, mut register) = (BTreeMap::new(), Vec::new());
        let mut number = |site: usize| {
            *numbers.entry(self.chosen[site]).or_insert_with(|| {
                let findings = [NEW, BASE]
                    .into_iter()
                    .flat_map(|run| self.sites[site].findings_in(self.runs, run));
                let name = findings.flat_map(|it| &it.names).find(|name| name.splice);
                let number = name.map_or(register.len() + 1, |name| name.number);
                register.push(self.splice(self.chosen[site], number));
                number
            })
        };
        let marks: Vec<(usize, f64)> =
            splices.iter().map(|&site| (number(site), at(site))).collect();

        let change = |site: usize| {
            let after_splice = AfterSplice::among(&marks, at(site), loop_length)
                .filter(|_| !numbers.contains_key(&site));
            (
                self.change(site, after_splice),
                self.sites[site]
                    .findings_in(self.runs, NEW)
                    .map(|it| it.amplitude)
                    .fold(0.0, f64::max),
            )
        };
        let mut changes: Vec<_> =
            (0..self.sites.len()).filter(|&site| self.chosen[site] == site).map(change).collect();
        let badness = |(change, amplitude): &(Change, f64)| {
            change.growth.filter(|_| change.status == Status::Grown).unwrap_or(*amplitude)
        };
        changes.sort_by(|a, b| a.0.status.cmp(&b.0.status).then(badness(b).total_cmp(&badness(a))));
        (changes.into_iter().map(|(change, _)| change).collect(), register)
    }

    fn splice(&self, site: usize, number: usize) -> Splice {
        let [base, new] = [BASE, NEW].map(|run| self.sites[site].found(self.runs, run));
        Splice {
            number,
            length_m: base.iter().chain(&new).next().map_or(0.0, span),
            position_m: new.as_ref().map(middle),
            base_m: base.as_ref().map(middle),
            elongation: self.elongations[site],
        }
    }

    fn change(&self, index: usize, after_splice: Option<AfterSplice>) -> Change {
        let site = &self.sites[index];
        let (status, remark, growth) = self.status(index);
        let sighting = |run: usize| {
            let along = site.found(self.runs, run).or(growth.map(|_| site.along[run].clone()))?;
            Some(Sighting { findings: site.findings[run].clone(), centre: middle(&along) })
        };
        let mut waveforms =
            self.seen[index].as_ref().map(|(_, signals)| signals.waveforms()).unwrap_or_default();
        waveforms[NEW].iter_mut().for_each(|value| *value /= self.gain);
        Change {
            status,
            remark,
            base: sighting(BASE),
            new: sighting(NEW),
            along: site.along[BASE].clone(),
            growth,
            after_splice,
            waveforms,
        }
    }

    /// Also the growth, if both runs show the site's signal.
    fn status(&self, index: usize) -> (Status, Option<Remark>, Option<f64>) {
        let site = &self.sites[index];
        let counted = |run: usize| {
            let counts = site.findings_in(self.runs, run).map(|it| it.review.as_ref()?.broken);
            counts.reduce(|a, b| Some(a? + b?)).flatten()
        };
        if counted(BASE).zip(counted(NEW)).is_some_and(|(base, new)| new > base) {
            return (Status::Grown, Some(Remark::Counted), None);
        } else if ![BASE, NEW]
            .into_iter()
            .any(|run| site.findings_in(self.runs, run).any(|it| it.has_signal()))
        {
            let status =
                if site.findings[BASE].is_empty() { Status::New } else { Status::NotAssessed };
            return (status, Some(Remark::ByEye), None);
        }
        let (Some(([window, _], signals)), Some(sizes)) = (&self.seen[index], &self.sizes[index])
        else {
            let reached = self.runs.iter().zip(&site.along).all(|(run, along)| run.covers(along));
            return (
                Status::NotAssessed,
                Some(if reached { Remark::Fault } else { Remark::OutOfReach }),
                None,
            );
        };
        let growth = self.calibration.growth(sizes);
        let reach =
            3 + ((site.slack + DISTANCE_ERROR * span(&site.along[BASE])) / window.cell) as usize;
        if site.findings[BASE].is_empty() && !(growth <= FAINT.recip() && signals.are_alike(reach))
        {
            return (Status::New, None, None);
        } else if site.findings[NEW].is_empty() && !(growth >= FAINT && signals.are_alike(reach)) {
            return (Status::NotFound, None, None);
        }
        let (status, remark) = match self.calibration.judge(growth, sizes) {
            _ if self.elongations[index].is_some_and(Elongation::is_longer) => {
                (Status::Grown, Some(Remark::Longer))
            }
            Status::Grown => (Status::Grown, None),
            _ if signals.has_new_part(self.gain) => (Status::Grown, Some(Remark::NewPart)),
            status => (status, (status == Status::NotAssessed).then_some(Remark::TooNoisy)),
        };
        (status, remark, Some(growth))
    }
}
