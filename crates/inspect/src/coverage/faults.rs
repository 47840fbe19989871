//! Joins the faults of tiles and channels into stretches that weren't assessed.

use std::collections::BTreeMap;
use std::ops::Range;

use super::stretches::{NotAssessed, Reason};
use crate::Place;
use crate::chain::ConditionedTile;

/// Faults of one kind this many samples apart, or fewer, are one stretch.
const JOIN: usize = 16;

/// The latest fault of each channel and kind, which the next tile may continue.
#[derive(Default)]
pub(super) struct FaultLog {
    open: BTreeMap<(usize, Reason), (Range<usize>, Place)>,
}

type Entry = ((usize, Reason), (Range<usize>, Place));

impl FaultLog {
    /// Takes a tile's faults, and returns the stretches that have ended.
    pub fn add(
        &mut self,
        ConditionedTile { start, core, conditioned, axis, unplaced, .. }: &ConditionedTile,
    ) -> Vec<NotAssessed> {
        let mut ended = Vec::new();
        for (number, channel) in conditioned.channels().iter().enumerate() {
            for fault in &channel.faults {
                let own = fault.samples.start.max(core.start)..fault.samples.end.min(core.end);
                if own.is_empty() {
                    continue;
                }
                let key = (number, Reason::from(fault.kind));
                let (mut samples, mut place) = (start + own.start..start + own.end, axis.of(own));
                match self.open.remove(&key) {
                    Some((earlier, from)) if earlier.end + JOIN >= samples.start => {
                        (samples.start, place) = (earlier.start, from.with(&place));
                    }
                    earlier => ended.extend(earlier.map(|earlier| (key, earlier))),
                }
                self.open.insert(key, (samples, place));
            }
        }
        ended.extend(
            self.open.extract_if(.., |_, (samples, _)| samples.end + JOIN < start + core.end),
        );
        let on_all_channels = |rows: &Range<usize>| NotAssessed {
            place: axis.of_rows(rows.clone()),
            channels: (0..conditioned.channels().len()).collect(),
            reason: Reason::Unplaced,
        };
        unplaced.iter().map(on_all_channels).chain(across_channels(ended)).collect()
    }

    pub fn finish(self) -> Vec<NotAssessed> {
        across_channels(self.open.into_iter().collect())
    }
}

/// Channels with the same fault in the same place are listed together.
fn across_channels(mut entries: Vec<Entry>) -> Vec<NotAssessed> {
    let kind = |((_, reason), (samples, _)): &Entry| (samples.start, samples.end, *reason);
    entries.sort_by_key(|entry| (kind(entry), entry.0.0));
    let together = |same: &[Entry]| {
        let ((_, reason), (_, place)) = same[0].clone();
        NotAssessed { place, channels: same.iter().map(|entry| entry.0.0).collect(), reason }
    };
    entries.chunk_by(|a, b| kind(a) == kind(b)).map(together).collect()
}
