//! Chooses how two runs line up, or says why it can't.
//!
//! On a loop they line up once for each revolution by which one can be moved along the other.

use super::map::{BASE, DISTANCE_ERROR, Map, NEW};
use super::matching::{self, Matching};
use super::run::Run;
use crate::place::{span, union};
use crate::{Error, Offset};

/// By how much a matching's score must pass what the best of all false ones would reach.
const SCORE_MARGIN: f64 = 5.0;
/// A rival this close to the best score can't be told from it.
const TIE: f64 = 7.0;
/// What a short matching must score to join the ends of a loop.
const SEAM_SCORE: f64 = 4.0;
/// A pattern of fewer findings that repeats is more likely a row of splices than a whole loop.
const LEAST_PER_LOOP: f64 = 2.5;
/// With an offset, so many findings and no match mean another asset or a wrong offset.
const MUST_MATCH: usize = 4;

pub(crate) struct Alignment {
    /// The best first.
    pub maps: Vec<Map>,
    /// In the base run's coordinates.
    pub loop_length: Option<f64>,
}

pub(crate) fn align(
    runs: &[Run; 2],
    looped: bool,
    offset: Option<Offset>,
) -> Result<Alignment, Error> {
    let (matchings, counts) = matching::all(&runs[BASE], &runs[NEW]);
    let enough = (2.0 * (counts[BASE] * counts[NEW]) as f64).ln() + SCORE_MARGIN;
    let spacing = span(&runs[BASE].covered) / counts[BASE].max(1) as f64;
    let best = match offset {
        None => {
            let convincing = |best: &&Matching| {
                best.score - best.by_evenness >= enough
                    && 4 * best.len() >= counts[BASE].min(counts[NEW])
            };
            let findings = runs.each_ref().map(|run| run.inspection.findings.len());
            matchings.first().filter(convincing).ok_or(Error::NoMatch { findings })?
        }
        Some(offset) => {
            let given = offset.map(runs[NEW].covered.start);
            match matchings.iter().find(|matching| agrees(&matching.map, &given, runs, spacing)) {
                Some(best) => best,
                None => return without_pairs(given, runs),
            }
        }
    };

    // A rival is as sure, or explains its own overlap as well.
    let is_rival = |matching: &&Matching| {
        let as_clean = |slack: f64| {
            matching.misses as f64
                <= (best.misses as f64 / best.len() as f64 + slack) * matching.len() as f64
        };
        // One that barely passes for a match is chance, beside a sure one, unless it is a revolution.
        let clean = match looped {
            true => as_clean(0.15),
            false => {
                as_clean(0.0) && matching.score - matching.by_evenness >= enough + SCORE_MARGIN
            }
        };
        !std::ptr::eq(*matching, best)
            && matching.score >= enough
            && (clean || matching.score >= best.score - TIE)
    };
    let mut rivals: Vec<&Matching> = matchings.iter().filter(is_rival).collect();
    let mut loop_length = looped.then(|| revolution(best, &rivals, spacing)).flatten();
    if let (Some(rival), None) = (rivals.first(), loop_length) {
        if offset.is_none() {
            return Err(Error::Ambiguous(
                [best, rival].map(|matching| Offset::of(&matching.map, runs)),
            ));
        }
        rivals.clear();
    }
    if looped {
        // Matchings too short to stand alone count where they are a revolution from those that do.
        let short =
            matchings.iter().filter(|it| it.map.sign == best.map.sign && 4 * it.misses <= it.len());
        if let (None, Some(seam)) =
            (loop_length, short.clone().find(|it| joins_the_ends(runs, best, it)))
        {
            loop_length = Some(best.map.apart(&seam.map, BASE).0);
            rivals.push(seam);
        }
        for matching in short.filter(|it| it.len() > 1) {
            let steps =
                rivals.iter().chain([&best]).map(|other| other.map.apart(&matching.map, BASE).0);
            let nearest = steps.fold(f64::INFINITY, f64::min);
            rivals.extend(
                loop_length
                    .filter(|length| (nearest / length - 1.0).abs() < DISTANCE_ERROR)
                    .map(|_| matching),
            );
        }
    }
    Ok(Alignment { maps: needed(runs, best, rivals, loop_length.unwrap_or(0.0)), loop_length })
}

/// Whether a map starts the new run about where a given offset does.
fn agrees(map: &Map, given: &Map, runs: &[Run; 2], spacing: f64) -> bool {
    let start = given.anchors[0][BASE];
    let off = map.across(NEW, given.across(BASE, start)) - start;
    let guessed = (0.2 * spacing).min(0.01 * span(&runs[BASE].covered));
    map.sign == given.sign && off.abs() <= guessed + 2.0 * DISTANCE_ERROR * map.distance(start)
}

/// An offset that no finding bears out is taken as given, unless some should have.
fn without_pairs(given: Map, runs: &[Run; 2]) -> Result<Alignment, Error> {
    let (base, overlap) = (&runs[BASE], given.range_across(NEW, &runs[NEW].covered));
    let lost = base.inspection.findings.iter().filter(|it| overlap.contains(&it.place.along.start));
    let apart = overlap.start >= base.covered.end || overlap.end <= base.covered.start;
    if apart || lost.count() >= MUST_MATCH {
        return Err(Error::WrongOffset);
    }
    Ok(Alignment { maps: vec![given], loop_length: None })
}

/// The loop's length, if the rivals are whole revolutions from each other.
fn revolution(best: &Matching, rivals: &[&Matching], spacing: f64) -> Option<f64> {
    let mut maps: Vec<&Map> = rivals.iter().chain([&best]).map(|matching| &matching.map).collect();
    maps.sort_by(|a, b| a.offset().total_cmp(&b.offset()));
    let steps: Vec<f64> = maps.windows(2).map(|pair| pair[0].apart(pair[1], BASE).0).collect();
    let length = steps.iter().copied().reduce(f64::min)?;
    let whole = steps.iter().all(|step| (step / length - (step / length).round()).abs() < 0.15);
    (whole
        && maps.iter().all(|map| map.sign == best.map.sign)
        && length >= LEAST_PER_LOOP * spacing)
        .then_some(length)
}

/// Whether a matching pairs what the best leaves over at the runs' ends.
fn joins_the_ends(runs: &[Run; 2], best: &Matching, matching: &Matching) -> bool {
    let fits = |run: usize| {
        let ((length, distance), covered) =
            (best.map.apart(&matching.map, run), span(&runs[run].covered));
        let one_revolution = (length - covered).abs() <= 2.0 * DISTANCE_ERROR * distance;
        (one_revolution && (matching.gain - best.gain).abs() < 0.5)
            || (matching.score >= SEAM_SCORE && length > 0.8 * covered)
    };
    fits(BASE) || fits(NEW)
}

/// The best map; its neighbours, which tie the revolutions together; and those that reach farther.
fn needed(runs: &[Run; 2], best: &Matching, rivals: Vec<&Matching>, loop_length: f64) -> Vec<Map> {
    let reach = |map: &Map| {
        [BASE, NEW].map(|run| {
            let (other, own) =
                (map.range_across(1 - run, &runs[1 - run].covered), &runs[run].covered);
            other.start.max(own.start)..other.end.min(own.end)
        })
    };
    let (mut maps, mut reached) = (vec![best.map.clone()], reach(&best.map));
    let mut rivals: Vec<(f64, &Map)> =
        rivals.iter().map(|it| ((it.map.offset() - best.map.offset()).abs(), &it.map)).collect();
    rivals.sort_by(|a, b| a.0.total_cmp(&b.0));
    for (distance, map) in rivals {
        let (own, before) = (reach(map), reached.clone());
        reached = [BASE, NEW].map(|run| union(&before[run], &own[run]));
        if reached != before || distance < 1.5 * loop_length {
            maps.push(map.clone());
        }
    }
    maps
}

impl Offset {
    /// It is anchored where the new run starts, as the distance error grows from there.
    pub(crate) fn map(self, start: f64) -> Map {
        let sign = if self.reversed { -1.0 } else { 1.0 };
        Map { sign, anchors: vec![[self.distance + sign * start, sign * start]] }
    }

    pub(crate) fn of(map: &Map, runs: &[Run; 2]) -> Self {
        let start = runs[NEW].covered.start;
        Self { distance: map.across(NEW, start) - map.sign * start, reversed: map.sign < 0.0 }
    }
}
