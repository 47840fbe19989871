//! The findings as the report's scripts take them, the worst first.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use cordscan_inspect::{Finding, KeptSignal, Standing};
use serde::Serialize;

use crate::records::{List, Runs};
use crate::{DecisionRecord, FindingRecord, Inspected};

/// The samples of all findings' signals together; they take about 12 MB of the page.
const MOST_SAMPLES: usize = 9_000_000;

#[derive(Serialize)]
pub(super) struct Drawn {
    #[serde(flatten)]
    record: FindingRecord,
    /// Along the axis, whatever its unit.
    along: [f64; 2],
    dismissed: bool,
    splice: bool,
    /// Whether it is distributed damage or a loss of area.
    stretch: bool,
    size: String,
    /// What was carried over from an earlier review, in words.
    carried: Option<String>,
    /// That of a finding that nobody has decided on.
    comment: String,
    signal: Option<Signal>,
}

/// Some channels' samples as signed bytes in base64, in which 1 is `unit`. The strongest comes first.
#[derive(Serialize)]
struct Signal {
    start: f64,
    step: f64,
    unit: f64,
    channels: Vec<(String, String)>,
}

impl Signal {
    /// As many channels as fit in so many samples, and always one.
    fn of(kept: &KeptSignal, name: impl Fn(usize) -> String, samples: usize) -> Self {
        let mut channels = Vec::from_iter(kept.channels.iter().zip(&kept.samples));
        channels.sort_by_cached_key(|it| {
            std::cmp::Reverse(it.1.iter().map(|x| x.unsigned_abs()).max())
        });
        channels.truncate((samples / kept.samples[0].len().max(1)).max(1));
        let times = f64::from(i16::MAX) / f64::from(i8::MAX);
        let codes = |samples: &[i16]| {
            Vec::from_iter(samples.iter().map(|&x| (f64::from(x) / times).round() as i8 as u8))
        };
        let channels =
            channels.into_iter().map(|(&at, samples)| (name(at), STANDARD.encode(codes(samples))));
        Self {
            start: kept.start,
            step: kept.step,
            unit: times * kept.unit,
            channels: channels.collect(),
        }
    }
}

pub(super) fn worst_first(inspected: &Inspected, runs: &Runs) -> Vec<Drawn> {
    let lists = [List::Findings, List::Dismissed, List::Rejected];
    let all = Vec::from_iter(
        lists.into_iter().flat_map(|list| runs.findings(list).map(move |it| (list, it))),
    );
    let comments = std::collections::HashMap::<_, _>::from_iter(
        inspected.review.iter().flat_map(|it| it.comments()),
    );
    let (share, rank) = (MOST_SAMPLES / all.len().max(1), Ranking::of(inspected));
    let drawn = |((list, (record, finding)), id): ((List, (FindingRecord, &Finding)), usize)| {
        let run = runs.0.iter().find(|it| it.0 == record.asset.as_deref()).unwrap_or(&runs.0[0]).1;
        let drawn = Drawn {
            along: [finding.place.along.start, finding.place.along.end],
            dismissed: list == List::Dismissed,
            splice: finding.splice,
            stretch: finding.is_stretch(),
            size: record.size(),
            carried: record
                .review
                .as_ref()
                .filter(|it| it.carried_from.is_some())
                .map(DecisionRecord::cell),
            comment: comments.get(&finding.place.rows).copied().unwrap_or_default().to_owned(),
            signal: finding
                .signal
                .as_ref()
                .map(|it| Signal::of(it, |at| run.channels[at].name.clone(), share)),
            record: FindingRecord { id, ..record },
        };
        (rank.badness(list, finding), drawn)
    };
    let mut all = Vec::from_iter(all.into_iter().zip(1..).map(drawn));
    all.sort_by(|a, b| b.0.partial_cmp(&a.0).unwrap_or(std::cmp::Ordering::Equal));
    all.into_iter().map(|it| it.1).collect()
}

/// The windows that reach a limit, and the places that may; the latter by their starts, each with the farthest end so far.
struct Ranking {
    reached: Vec<(f64, f64)>,
    may_reach: Vec<(f64, f64)>,
}

impl Ranking {
    fn of(Inspected { verdicts, .. }: &Inspected) -> Self {
        let reached = verdicts.iter().filter(|it| it.status == Standing::Reached);
        let places =
            verdicts.iter().flat_map(|it| &it.needs_review).filter(|it| it.reason == "may_reach");
        let mut may_reach = Vec::from_iter(places.map(|it| (it.start_m, it.end_m)));
        may_reach.sort_by(|a, b| a.0.total_cmp(&b.0));
        (1..may_reach.len())
            .for_each(|at| may_reach[at].1 = may_reach[at].1.max(may_reach[at - 1].1));
        Self { reached: reached.filter_map(|it| it.start_m.zip(it.end_m)).collect(), may_reach }
    }

    /// What decides a verdict comes first, then what nothing bounds, and then the rest by size. Sound splices, and
    /// what is set aside, come last.
    fn badness(&self, list: List, finding: &Finding) -> ([bool; 5], [f64; 3]) {
        let (along, broken) =
            (&finding.place.along, finding.broken().map_or(0.0, |it| it.estimate));
        let is_damage = !finding.splice || finding.unbounded || broken > 0.0;
        let is_in = |&(from, to): &(f64, f64)| match from <= to {
            true => from <= along.end && along.start <= to,
            false => from <= along.end || along.start <= to,
        };
        let before = &self.may_reach[..self.may_reach.partition_point(|it| it.0 <= along.end)];
        let is_open =
            finding.unbounded || finding.class.as_ref().is_some_and(|class| !class.familiar);
        (
            [
                list == List::Findings,
                is_damage,
                self.reached.iter().any(is_in),
                is_open,
                before.last().is_some_and(is_in),
            ],
            [finding.area_loss.unwrap_or(broken), finding.size, finding.amplitude],
        )
    }
}
