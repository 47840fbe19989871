//! Sets findings of different runs side by side, by their kept signals.

use std::collections::{BTreeMap, BTreeSet};

use crate::compare::growth::{GainCalibration, Sizes};
use crate::compare::map::{BASE, NEW};
use crate::compare::run::Run;
use crate::compare::signals::Signals;
use crate::compare::windows::Window;
use crate::place::{middle, span};
use crate::{Finding, KeptSignal, Levels, Name, Status};

/// The most cells along a finding.
const MOST_CELLS: f64 = 4096.0;

/// The energy of a defect's signal.
#[derive(Clone, Debug, Default)]
pub(super) struct Size {
    /// That of each channel that was kept, times the length that it lies on.
    energies: BTreeMap<usize, f64>,
    snr: f64,
    /// All that it is the size of. A patch of damage comes in other parts in each run, so names may share one.
    names: BTreeSet<Name>,
}

/// The sizes that later ones are set against, and what shows their gain.
#[derive(Clone, Debug, Default)]
pub(super) struct Baseline {
    pub sizes: BTreeMap<Name, Size>,
    pub levels: Levels,
}

/// How a later run stands against a baseline.
pub(super) struct Growths {
    pub gains: GainCalibration,
    /// For each name that both have: its new size over its old, and what that amounts to.
    pub by_name: BTreeMap<Name, (f64, Status)>,
}

fn cell(kept: &KeptSignal, length: f64) -> f64 {
    (kept.lag / 2.0).max(kept.step).max(length / MOST_CELLS)
}

impl Size {
    /// `None` unless all parts have a signal, and were assessed.
    pub fn of(parts: &[&Finding], run: &Run) -> Option<Self> {
        let mut size = Self::default();
        for part in parts {
            let (kept, along, mut assessed) =
                (part.signal.as_ref()?, &part.place.along, part.channels.clone());
            run.keep_assessed(along, &mut assessed);
            // A finding that a person has merged keeps the signal of one part only.
            let is_whole = kept.start <= along.start
                && along.end <= kept.start + kept.step * kept.samples.first()?.len() as f64;
            (assessed == part.channels && is_whole).then_some(())?;
            let cell = cell(kept, span(along));
            let window =
                Window::around(middle(along), span(along), cell, kept.channels.clone(), Vec::new());
            for (&channel, energy) in kept.channels.iter().zip(window.of_kept(kept).energies()) {
                *size.energies.entry(channel).or_default() += energy * cell;
            }
            size.snr = size.snr.max(part.snr);
            size.names.extend(&part.names);
        }
        Some(size)
    }

    /// The root of its energy, at the baseline's gain.
    pub fn root(&self) -> f64 {
        self.energies.values().sum::<f64>().max(0.0).sqrt()
    }

    fn beside(&self, later: &Self) -> Sizes {
        let channels =
            BTreeSet::from_iter(self.energies.keys().chain(later.energies.keys()).copied());
        let of = |size: &Self| {
            channels.iter().map(|at| size.energies.get(at).copied().unwrap_or(0.0)).collect()
        };
        Sizes {
            energies: [of(self), of(later)],
            snr: [self.snr, later.snr],
            channels: channels.into_iter().collect(),
        }
    }
}

impl Baseline {
    pub fn growths(&self, later: &Self) -> Growths {
        let pair = |name: &Name| {
            let patch = self.patch(*name, later);
            (*name, self.total(&patch).beside(&later.total(&patch)))
        };
        let pairs = Vec::from_iter(
            later.sizes.keys().filter(|name| self.sizes.contains_key(name)).map(pair),
        );
        let splices = Vec::from_iter(pairs.iter().filter(|it| it.0.splice).map(|it| &it.1));
        let gains = GainCalibration::new(
            &Vec::from_iter(pairs.iter().map(|it| &it.1)),
            [&self.levels.noise, &later.levels.noise],
        )
        .bounded_by(&splices, later.levels.strand_gain(&self.levels));
        let judged = |(name, sizes): &(Name, Sizes)| {
            let growth = gains.growth(sizes);
            (*name, (growth, gains.judge(growth, sizes)))
        };
        Growths { by_name: pairs.iter().map(judged).collect(), gains }
    }

    /// The names that share a finding with one, in either run, and so on.
    fn patch(&self, name: Name, later: &Self) -> BTreeSet<Name> {
        let (mut patch, mut next) = (BTreeSet::new(), vec![name]);
        while let Some(name) = next.pop() {
            if patch.insert(name) {
                next.extend(
                    [self, later]
                        .iter()
                        .filter_map(|it| it.sizes.get(&name))
                        .flat_map(|it| &it.names),
                );
            }
        }
        patch
    }

    /// Each size among some names counts once.
    fn total(&self, names: &BTreeSet<Name>) -> Size {
        let mut total = Size::default();
        for (name, size) in names.iter().filter_map(|name| self.sizes.get_key_value(name)) {
            if !total.names.contains(name) {
                size.energies
                    .iter()
                    .for_each(|(&at, energy)| *total.energies.entry(at).or_default() += energy);
                total.snr = total.snr.max(size.snr);
                total.names.extend(&size.names);
            }
        }
        total
    }

    /// Takes in what a later run shows for the first time, at its own gain.
    pub fn extend(&mut self, later: &Self, gains: &GainCalibration) {
        for (name, Size { energies, snr, names }) in &later.sizes {
            let energies = || {
                energies
                    .iter()
                    .map(|(&at, energy)| (at, energy / gains.gains[at].powi(2)))
                    .collect()
            };
            self.sizes.entry(*name).or_insert_with(|| Size {
                energies: energies(),
                snr: *snr,
                names: names.clone(),
            });
        }
    }
}

/// One defect's signals in two runs. `sign` is −1 if those go opposite ways.
pub(super) fn signals(findings: [&Finding; 2], sign: f64) -> Option<([Window; 2], Signals)> {
    let kept = [findings[BASE].signal.as_ref()?, findings[NEW].signal.as_ref()?];
    let channels = BTreeSet::from_iter(findings.iter().flat_map(|it| it.channels.clone()));
    let others = kept[BASE]
        .channels
        .iter()
        .filter(|it| kept[NEW].channels.contains(it) && !channels.contains(it));
    let (others, channels) =
        (Vec::from_iter(others.copied()), Vec::from_iter(channels.iter().copied()));
    let length = span(&findings[BASE].place.along).max(span(&findings[NEW].place.along));
    let cell = cell(kept[BASE], length).max(kept[NEW].step);
    let windows = [(BASE, cell), (NEW, sign * cell)].map(|(run, cell)| {
        Window::around(
            middle(&findings[run].place.along),
            length,
            cell,
            channels.clone(),
            others.clone(),
        )
    });
    let signals = Signals::new([BASE, NEW].map(|run| windows[run].of_kept(kept[run])));
    Some((windows, signals))
}
