//! Accounts for every stretch of every channel: it is judged, with the smallest defect that would have
//! shown there, or it is not assessed, with the reason.

mod cells;
mod check;
mod faults;
mod roughness;
mod stretches;

use std::collections::BTreeMap;
use std::ops::Range;

use cordscan_signal::detect::{BLIND, Scan};
use cordscan_signal::median;
use rayon::prelude::*;

pub(crate) use self::cells::Cell;
use self::check::{Checked, check, least_amplitude};
pub(crate) use self::check::{ROUGH, SURE_TO_SHOW};
use self::faults::FaultLog;
use self::roughness::Roughness;
pub use self::stretches::{Judged, NotAssessed, Reason};
use crate::chain::ConditionedTile;
use crate::place::span;
use crate::{AssetKind, Place, Reference};

/// A judged stretch ends where the smallest defect changes by this factor.
const SAME_SMALLEST: f64 = 1.4;
/// A recording needs this many scales beyond its defects' own, for noise levels that a defect doesn't raise.
const SPARE_SCALES: u8 = 2;
/// The samples past a finding's ends at which it still raises the level.
const FLANK: usize = 2 * cells::CELL;

/// Takes tile after tile.
pub(crate) struct Coverage {
    reference: Option<Reference>,
    is_belt: bool,
    scale: u8,
    threshold: f64,
    faults: FaultLog,
    /// The judged stretch that may go on, and its first cell's worst.
    judged: Option<(Judged, f64)>,
    /// What has failed the reference's checks, by reason.
    failed: BTreeMap<Reason, Vec<NotAssessed>>,
    /// Each cell without a reference, and each rough one with one.
    roughness: Vec<Roughness>,
    /// The signal's strength against the reference's, in the last tile and the one before.
    gains: [f64; 2],
    step: f64,
}

/// What is known only at a recording's end.
pub(crate) struct Rest {
    pub judged: Option<Judged>,
    pub not_assessed: Vec<NotAssessed>,
    /// The rough ones among those, each with its amplitude and its SNR.
    pub rough: Vec<(NotAssessed, [f64; 2])>,
}

impl Coverage {
    /// `scale` is that of the smallest defects.
    pub fn new(
        reference: Option<Reference>,
        asset: Option<AssetKind>,
        scale: u8,
        threshold: f64,
    ) -> Self {
        let (faults, failed, roughness) = Default::default();
        Self {
            is_belt: asset == Some(AssetKind::Belt)
                || reference.as_ref().is_some_and(|it| it.splice.is_some()),
            reference,
            scale,
            threshold,
            faults,
            judged: None,
            failed,
            roughness,
            gains: [1.0; 2],
            step: 1.0,
        }
    }

    /// How strong the latest signal is against the reference's; at most 1.
    pub fn gain(&self) -> f64 {
        self.gains[0].min(self.gains[1])
    }

    /// Returns the stretches that have ended. Those that fail a check come only at the end.
    pub fn add(&mut self, tile: &ConditionedTile, scan: &Scan) -> (Vec<Judged>, Vec<NotAssessed>) {
        self.step = tile.axis.step;
        let cells = Vec::from_iter(Cell::all(tile, scan));
        let assessed: Vec<_> =
            cells.par_iter().with_min_len(8).map(|cell| self.assess(cell)).collect();
        let checked = assessed.iter().map(|(_, checked, _)| checked);
        let mut gains =
            Vec::from_iter(checked.filter(|it| it.failures.is_empty()).map(|it| it.gain));
        self.gains =
            [if gains.is_empty() { 1.0 } else { median(&mut gains).min(1.0) }, self.gains[0]];
        let mut ended = Vec::new();
        for (mut judged, Checked { failures, .. }, roughness) in assessed {
            judged.gain = self.gains[0];
            for (reason, channels) in failures {
                // A rough stretch may yet turn out to be a finding's own signal.
                channels
                    .iter()
                    .filter(|_| reason != Reason::Rough)
                    .for_each(|&channel| judged.smallest[channel] = None);
                self.fail(judged.place.clone(), channels, reason);
            }
            self.roughness.extend(roughness);
            ended.extend(self.continue_with(judged));
        }
        (ended, self.faults.add(tile))
    }

    /// Returns the rest. What lies within one of the `findings` is that finding's own signal, and
    /// one rough cell alone is the scatter of its level.
    pub fn finish(mut self, findings: &[Range<f64>]) -> Rest {
        let cells = std::mem::take(&mut self.roughness);
        let unchecked = if self.reference.is_none() { &cells[..] } else { &[] };
        for (cell, _) in
            unchecked.iter().zip(roughness::rough(unchecked)).filter(|(_, rough)| *rough)
        {
            self.fail(cell.place.clone(), cell.channels.clone().collect(), Reason::Rough);
        }
        let flank = FLANK as f64 * self.step;
        let is_explained = |NotAssessed { place, reason, .. }: &NotAssessed| {
            let holds = |finding: &Range<f64>| {
                finding.start - flank <= place.along.start && place.along.end <= finding.end + flank
            };
            *reason == Reason::Rough
                && (span(&place.along) < 0.75 * flank || findings.iter().any(holds))
        };
        let failed = self.failed.into_values().flatten().filter(|stretch| !is_explained(stretch));
        let not_assessed = Vec::from_iter(self.faults.finish().into_iter().chain(failed));
        let rough = not_assessed.iter().filter(|stretch| stretch.reason == Reason::Rough);
        let rough = rough
            .map(|stretch| (stretch.clone(), roughness::strength(&cells, &stretch.place)))
            .collect();
        Rest { judged: self.judged.map(|(judged, _)| judged), not_assessed, rough }
    }

    fn assess(&self, cell: &Cell) -> (Judged, Checked, Option<Roughness>) {
        // The filters see nothing at the recording's very ends.
        let (blind, all) = (BLIND << self.scale, cell.tile.axis.rows.len());
        let seen = cell.samples.start.max(blind)..cell.samples.end.min(all.saturating_sub(blind));
        let is_short = cell.scan.scales() <= self.scale + SPARE_SCALES;
        let place = cell.tile.axis.of(if is_short || seen.is_empty() {
            cell.samples.clone()
        } else {
            seen
        });
        let noise =
            |channel| Some(least_amplitude(cell.noise(channel, self.scale)?.worst, self.threshold));
        let smallest = Vec::from_iter((0..cell.channels()).map(noise));

        let mut checked = Checked { failures: Vec::new(), gain: 1.0 };
        match &self.reference {
            _ if is_short => {
                let live = (0..cell.channels())
                    .filter(|&at| cell.tile.conditioned.channels()[at].noise > 0.0);
                checked.failures.extend(
                    Some((Reason::TooShort, Vec::from_iter(live))).filter(|it| !it.1.is_empty()),
                );
            }
            Some(reference) => checked = check(cell, reference, self.is_belt, &smallest),
            None => {}
        }
        let is_rough = checked.failures.iter().any(|(reason, _)| *reason == Reason::Rough);
        let wanted = is_rough || (self.reference.is_none() && !is_short);
        let roughness = wanted.then(|| Roughness::of(cell, place.clone())).flatten();
        (Judged { place, smallest, gain: 1.0 }, checked, roughness)
    }

    /// Lengthens the latest stretch with that reason, if it reaches this one.
    fn fail(&mut self, place: Place, channels: Vec<usize>, reason: Reason) {
        let all = self.failed.entry(reason).or_default();
        let gap = |last: &Place| {
            (place.along.start - last.along.end).max(last.along.start - place.along.end)
        };
        match all.last_mut().filter(|last| gap(&last.place) <= 1.5 * cells::CELL as f64 * self.step)
        {
            Some(last) => {
                last.place = last.place.with(&place);
                last.channels.extend(channels);
            }
            None => all.push(NotAssessed { place, channels, reason }),
        }
        if let Some(last) = all.last_mut() {
            last.channels.sort_unstable();
            last.channels.dedup();
        }
    }

    /// Lengthens the judged stretch by a cell that is like it, or else returns it.
    fn continue_with(&mut self, cell: Judged) -> Option<Judged> {
        let worst = cell.worst();
        match &mut self.judged {
            Some((judged, first))
                if first.max(worst) <= SAME_SMALLEST * first.min(worst)
                    && judged
                        .smallest
                        .iter()
                        .map(Option::is_some)
                        .eq(cell.smallest.iter().map(Option::is_some)) =>
            {
                (judged.place, judged.gain) =
                    (judged.place.with(&cell.place), judged.gain.min(cell.gain));
                let both =
                    judged.smallest.iter_mut().flatten().zip(cell.smallest.into_iter().flatten());
                both.for_each(|(own, more)| *own = own.max(more));
                None
            }
            other => other.replace((cell, worst)).map(|(judged, _)| judged),
        }
    }
}
