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
use crate::{AfterSplice, Elongation, Splice};

/// A signal that one run didn't report is still there, if it has this share of the other's size.
const FAINT: f64 = 0.5;
/// A splice has grown if it is longer by this much, and by twice the uncertainty.
const LEAST_ELONGATION_M: f64 = 0.01;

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
        noise: [&[f64]; 2],
        strand_gain: Option<f64>,
    ) -> Self {
        let size = |(site, seen): (&Site, &Option<Seen>)| {
            let (windows, signals) = seen.as_ref()?;
            let snr = |run: usize| site.findings_in(runs, run).map(|it| it.snr).reduce(f64::max);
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
        let calibration =
            GainCalibration::new(&Vec::from_iter(pairs.filter_map(|at| sizes[at].as_ref())), noise)
                .bounded_by(&splices, strand_gain);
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
            let ([base, new], signals) = self.seen[at].as_ref()?;
            let ties = signals.ends?.map(|shift| TiePoint {
                at: base.start + shift.at * base.cell,
                lead: map.sign * new.start - base.start + shift.by * base.cell,
                error: shift.error * base.cell,
            });
            Some((at, ties))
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
                register.push(self.splice(self.chosen[site], register.len() + 1));
                register.len()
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
        let longer = |it: Elongation| it.metres >= LEAST_ELONGATION_M.max(2.0 * it.uncertainty_m);
        let (status, remark) = match self.calibration.judge(growth, sizes) {
            _ if self.elongations[index].is_some_and(longer) => {
                (Status::Grown, Some(Remark::Longer))
            }
            Status::Grown => (Status::Grown, None),
            _ if signals.has_new_part(self.gain) => (Status::Grown, Some(Remark::NewPart)),
            status => (status, (status == Status::NotAssessed).then_some(Remark::TooNoisy)),
        };
        (status, remark, Some(growth))
    }
}
