//! Folds several passes over the same steel into one inspection, in which each defect is listed once.

use std::ops::Range;

use cordscan_signal::median_of;

use super::findings::Finding;
use super::result::Inspection;
use crate::place::{middle, span};
use crate::{NotAssessed, Reason};

/// The most that an encoder's slip and backlash may shift one pass against another.
const MOST_SLIP_M: f64 = 0.5;
/// So many findings nearby show that shift.
const NEARBY: usize = 7;

pub(super) fn fold(mut passes: Vec<Inspection>) -> Inspection {
    for at in 0..if passes.len() > 1 { passes.len() } else { 0 } {
        let mut own = std::mem::take(&mut passes[at].not_assessed);
        let others = || passes.iter().enumerate().filter(|it| it.0 != at);
        own.retain(|stretch| !others().any(|(_, other)| makes_up_for(other, stretch)));
        passes[at].not_assessed = own;
    }
    let mut passes = passes.into_iter();
    let mut whole = passes.next().unwrap_or_default();
    for mut later in passes {
        let falling = whole.falling;
        for (known, seen) in [
            (&mut whole.findings, &mut later.findings),
            (&mut whole.dismissed, &mut later.dismissed),
            (&mut whole.distributed, &mut later.distributed),
        ] {
            *known = merged(std::mem::take(known), std::mem::take(seen));
            if falling {
                known.reverse();
            }
        }
        let listed = whole
            .findings
            .iter()
            .map(|it| &it.place)
            .chain(whole.indications.iter().map(|it| &it.place));
        let mut listed = Vec::from_iter(listed.map(|place| place.along.clone()));
        listed.sort_by(|a, b| a.start.total_cmp(&b.start));
        later.indications.retain(|it| {
            let before =
                &listed[..listed.partition_point(|known| known.start <= it.place.along.end)];
            before.last().is_none_or(|known| known.end < it.place.along.start)
        });
        whole.extend(Inspection { falling, ..later });
        whole.place_after_splices();
    }
    whole
}

/// Whether another pass has assessed all of a stretch. Roughness and a break in the recording stand anyway.
fn makes_up_for(other: &Inspection, stretch: &NotAssessed) -> bool {
    let along = &stretch.place.along;
    let overlaps =
        |it: &NotAssessed| it.place.along.start <= along.end && along.start <= it.place.along.end;
    let slack = 2.0 * other.step;
    !matches!(stretch.reason, Reason::Rough | Reason::UnknownWave | Reason::BrokenOff)
        && other.covered.as_ref().is_some_and(|it| {
            it.along.start - slack <= along.start && along.end <= it.along.end + slack
        })
        && !other.not_assessed.iter().any(overlaps)
}

/// Both lists as one, by rising position. Findings that overlap are one defect.
fn merged(mut known: Vec<Finding>, mut seen: Vec<Finding>) -> Vec<Finding> {
    for list in [&mut known, &mut seen] {
        list.sort_by(|a, b| a.place.along.start.total_cmp(&b.place.along.start));
    }
    let shifts = shifts(&known, &seen);
    let known = known.into_iter().map(|it| (it.place.along.clone(), 0, it));
    let shifted =
        |(it, by): (Finding, f64)| (it.place.along.start + by..it.place.along.end + by, 1, it);
    let mut all: Vec<(Range<f64>, usize, Finding)> =
        known.chain(seen.into_iter().zip(shifts).map(shifted)).collect();
    all.sort_by(|a, b| a.0.start.total_cmp(&b.0.start));

    let (mut merged, mut group, mut reached) = (Vec::new(), [Vec::new(), Vec::new()], f64::MIN);
    for (along, list, finding) in all {
        if along.start > reached {
            merged.extend(one_of(std::mem::take(&mut group)));
        }
        reached = reached.max(along.end);
        group[list].push(finding);
    }
    merged.extend(one_of(group));
    merged
}

/// For each finding that is `seen`, how far the known ones around it lie ahead. 0 unless most agree.
fn shifts(known: &[Finding], seen: &[Finding]) -> Vec<f64> {
    let to_nearest = |finding: &Finding| {
        let at = middle(&finding.place.along);
        let next = known.partition_point(|it| middle(&it.place.along) < at);
        let around =
            known[next.saturating_sub(1)..].iter().take(2).map(|it| middle(&it.place.along) - at);
        around.min_by(|a, b| a.abs().total_cmp(&b.abs())).unwrap_or(f64::INFINITY)
    };
    let offsets = Vec::from_iter(seen.iter().map(to_nearest));
    let shift = |(at, finding): (usize, &Finding)| {
        let near = offsets[at.saturating_sub(NEARBY / 2)..].iter().take(NEARBY).copied();
        let usual = median_of(near.clone());
        let agree =
            near.clone().filter(|it| (it - usual).abs() < span(&finding.place.along)).count();
        if usual.abs() < MOST_SLIP_M && agree >= 2 && 2 * agree > near.count() {
            usual
        } else {
            0.0
        }
    };
    seen.iter().enumerate().map(shift).collect()
}

/// What two lists show at one place. One break is measured by both; otherwise the worse account stands.
fn one_of([mut known, seen]: [Vec<Finding>; 2]) -> Vec<Finding> {
    let passes = [&known, &seen].map(|list| list.iter().map(|it| it.passes).max().unwrap_or(0));
    let is_combined = match (&mut known[..], &seen[..]) {
        ([a], [b]) if !(a.unbounded || b.unbounded) => {
            a.measurement.as_mut().zip(b.measurement.as_ref()).is_some_and(|(a, b)| a.combine(b))
        }
        _ => false,
    };
    let weight = |list: &[Finding]| {
        let amount = |it: &Finding| match &it.measurement {
            Some(measured) => measured.broken.estimate + 1e-3 * measured.broken.most,
            None if it.size > 0.0 => it.size,
            None => it.amplitude * span(&it.place.along),
        };
        let is_whole = !list.is_empty() && list.iter().all(|it| !it.is_cut_off);
        (
            is_whole,
            list.iter().any(|it| it.unbounded),
            list.iter().map(amount).sum::<f64>(),
            list.len(),
        )
    };
    let mut kept = if is_combined || weight(&known) >= weight(&seen) { known } else { seen };
    kept.iter_mut().for_each(|finding| finding.passes = passes[0] + passes[1]);
    kept
}
