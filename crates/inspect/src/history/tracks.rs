//! Follows each defect and splice through the runs.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::entry::{Entry, Laps};
use super::forecast::Trend;
use super::map::AssetMap;
use super::sizes::{Baseline, signals};
use crate::compare::elongation::{self, GAPS};
use crate::compare::growth::LEAST_GROWTH;
use crate::compare::map::{BASE, NEW};
use crate::place::{middle, span, union};
use crate::{Elongation, Finding, NOT_A_DEFECT, Name, Status};

/// A loss of area has grown if it is deeper by so many points, which is twice what its channel may drift by.
const DEEPER: f64 = 1.0;

/// One defect or splice, in all runs.
#[derive(Clone, Debug, PartialEq)]
pub struct Track<'a> {
    /// It never changes.
    pub name: Name,
    /// Its centre, in the first run's metres.
    pub position_m: f64,
    /// Since it was first seen.
    pub trend: Trend,
    /// One for each run that shows it, in order.
    pub seen: Vec<Seen<'a>>,
}

/// One defect or splice in one run.
#[derive(Clone, Debug, PartialEq)]
pub struct Seen<'a> {
    /// The run, from 0.
    pub run: usize,
    /// The findings that it came in, on one revolution.
    pub parts: Vec<&'a Finding>,
    /// The root of its signal's energy, at the first run's gain; `None` if that couldn't be measured.
    pub size: Option<f64>,
    /// That over the first that could.
    pub growth: Option<f64>,
    /// For a splice, its change of length since it was first seen.
    pub elongation: Option<Elongation>,
    status: Option<Status>,
    gain: f64,
}

impl<'a> Seen<'a> {
    /// Its centre in its run.
    pub fn position_m(&self) -> f64 {
        middle(&self.along())
    }

    /// That of its signal.
    pub fn length_m(&self) -> f64 {
        span(&self.along())
    }

    fn along(&self) -> std::ops::Range<f64> {
        self.parts
            .iter()
            .fold(self.parts[0].place.along.clone(), |all, it| union(&all, &it.place.along))
    }

    /// Its strongest part.
    pub fn strongest(&self) -> &'a Finding {
        self.parts.iter().fold(self.parts[0], |a, b| if b.amplitude > a.amplitude { b } else { a })
    }

    /// Its broken wires or cords, as the least, the estimate and the most.
    pub fn broken(&self) -> Option<[f64; 3]> {
        let of = |it: &Finding| it.broken().map(|it| [it.low, it.estimate, it.high]);
        self.parts
            .iter()
            .try_fold([0.0; 3], |sum, it| of(it).map(|own| [0, 1, 2].map(|at| sum[at] + own[at])))
    }

    /// Whether a person has rejected it.
    pub fn is_rejected(&self) -> bool {
        self.parts.iter().all(|it| it.is_rejected())
    }
}

impl AssetMap {
    /// All that any run shows, by name. The entries are in the order of their dates.
    pub fn tracks<'a>(&self, entries: &'a [Entry]) -> Vec<Track<'a>> {
        let Some(first) = entries.first() else { return Vec::new() };
        let by_name = Vec::from_iter(entries.iter().map(|entry| entry.by_name(self.loop_m)));
        let mut baseline =
            Baseline { levels: first.sizes(self.loop_m).levels.clone(), ..Baseline::default() };
        let whole = Vec::from_iter(entries.iter().map(|entry| entry.whole(self.loop_m)));
        let mut seen = BTreeMap::<Name, Vec<Seen>>::new();
        for (run, (entry, named)) in entries.iter().zip(&by_name).enumerate() {
            let sizes = entry.sizes(self.loop_m);
            let growths = baseline.growths(sizes);
            baseline.extend(sizes, &growths.gains);
            let first_whole = |name: &Name| {
                whole[..run].iter().position(|it| it.get(name).and_then(in_one_piece).is_some())
            };
            let bases = BTreeSet::from_iter(
                named.keys().filter(|name| name.splice).filter_map(first_whole),
            );
            let since = |base: usize| {
                (base, elongations(&whole[base], &whole[run], entries[base].sign_to(entry)))
            };
            let elongations = BTreeMap::from_iter(bases.into_iter().map(since));
            for (name, laps) in named {
                let Some(parts) = whole[run][name]
                    .iter()
                    .chain(laps)
                    .find(|parts| parts.iter().any(|it| is_shown(it)))
                else {
                    continue;
                };
                let (own, measured) = (seen.entry(*name).or_default(), growths.by_name.get(name));
                let growth =
                    sizes.sizes.contains_key(name).then(|| measured.map_or(1.0, |it| it.0));
                own.push(Seen {
                    run,
                    parts: parts.clone(),
                    size: growth.map(|growth| growth * baseline.sizes[name].root()),
                    growth,
                    elongation: elongations.values().find_map(|since| since.get(name).copied()),
                    status: measured.map(|it| it.1),
                    gain: growths.gains.gain(),
                });
            }
        }
        let (chart, covered) = (self.chart(first), first.covered());
        let centre = self.loop_m.map_or(0.0, |length| covered.start + length / 2.0);
        let track = |(name, seen): (Name, Vec<Seen<'a>>)| {
            let position_m = match (seen[0].run, self.sites.get(&name)) {
                (1.., Some(site)) => {
                    chart.across(BASE, self.nearest(site.position_m, chart.across(NEW, centre)))
                }
                _ => seen[0].position_m(),
            };
            Track { name, position_m, trend: trend(&seen, entries), seen }
        };
        seen.into_par_iter().map(track).collect()
    }
}

/// Neither dismissed by the model, nor rejected where there is nothing.
fn is_shown(finding: &Finding) -> bool {
    match &finding.review {
        Some(_) => finding.has_signal() || !finding.is_rejected(),
        None => finding.class.as_ref().is_none_or(|class| class.name() != NOT_A_DEFECT),
    }
}

/// Each splice's change of length from one run to another.
fn elongations(
    base: &BTreeMap<Name, Laps>,
    new: &BTreeMap<Name, Laps>,
    sign: f64,
) -> BTreeMap<Name, Elongation> {
    let pair = |name: &Name| {
        Some((*name, [in_one_piece(base.get(name)?)?, in_one_piece(new.get(name)?)?]))
    };
    let mut pairs = Vec::from_iter(base.keys().filter_map(pair));
    pairs.sort_by(|a, b| a.1[BASE].place.along.start.total_cmp(&b.1[BASE].place.along.start));
    let tie = |at: usize| {
        let near = &pairs[at.saturating_sub(2 * GAPS)..pairs.len().min(at + 2 * GAPS)];
        let (windows, signals) =
            near.iter().any(|it| it.0.splice).then(|| signals(pairs[at].1, sign))??;
        Some((pairs[at].0, signals.ties(&windows, sign)?))
    };
    let (names, ties): (Vec<Name>, Vec<_>) =
        (0..pairs.len()).into_par_iter().filter_map(tie).unzip();
    let splices = names.iter().enumerate().filter(|it| it.1.splice);
    splices.filter_map(|(at, name)| Some((*name, elongation::of(&ties, at)?))).collect()
}

/// A name's finding, on a revolution that shows it in one piece.
fn in_one_piece<'a>(laps: &Laps<'a>) -> Option<&'a Finding> {
    laps.iter().find(|parts| parts.len() == 1).map(|parts| parts[0])
}

/// Any one sign makes it growing: its size, a new part, its count, its loss of area, or its length.
fn trend(seen: &[Seen], entries: &[Entry]) -> Trend {
    let [first, .., last] = seen else { return Trend::Unknown };
    // A run that ends in it, or has a fault there, doesn't undo what the others show.
    let measured = || seen.iter().filter(|it| it.size.is_some());
    let (then, now) = measured().next().zip(measured().next_back()).unwrap_or((first, last));
    let (a, b) = (then.strongest(), now.strongest());
    let has_new_part = || {
        let both = signals([a, b], entries[then.run].sign_to(&entries[now.run]));
        then.parts.len() == 1
            && a.names == b.names
            && both.is_some_and(|it| it.1.has_new_part(now.gain / then.gain))
    };
    let least_counted = seen.iter().filter_map(|it| Some(it.broken()?[2])).next();
    let has_more = least_counted.zip(last.broken()).is_some_and(|(most, [least, ..])| least > most);
    let deeper = a.area_loss.zip(b.area_loss).map(|(then, now)| now - then);
    let is_stretch = b.is_stretch();
    let is_longer = now.elongation.is_some_and(Elongation::is_longer)
        || (is_stretch && deeper.is_none() && last.length_m() >= LEAST_GROWTH * first.length_m());
    match now.status {
        _ if has_more || is_longer || deeper.is_some_and(|by| by >= DEEPER) => Trend::Growing,
        Some(Status::Grown) => Trend::Growing,
        Some(_) if has_new_part() => Trend::Growing,
        Some(Status::Unchanged) if now.run == last.run => Trend::Steady,
        None if deeper.is_some() => Trend::Steady,
        _ => Trend::Unknown,
    }
}
