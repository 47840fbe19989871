//! Inspects one recording.

use cordscan_inspect::{
    Block, Inspection, Inspector, Layout, Recording as _, RopeSetup, Sensors, inspect_together,
};

use crate::error::{Result, ensure};
use crate::judge::{Limits, Prepared};
use crate::overview::Overview;
use crate::{
    FindingRecord, Inspected, InspectedAsset, Judge, Model, Recording, Review, Rules, StretchRecord,
};

/// How to inspect a recording.
#[derive(Clone, Copy, Debug, Default)]
pub struct Inspect<'a> {
    /// The model and the rules.
    pub judge: Judge<'a>,
    /// Default: everything.
    pub keep: Keep,
    /// What a person has decided about its findings.
    pub review: Option<&'a Review>,
}

/// How much of an inspection to keep. Less takes less time and memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Keep {
    /// The findings with their waveforms and features, and the traces that a [`Report`](crate::Report) draws.
    #[default]
    Everything,
    /// The findings with the signal around each, which a register needs.
    Signals,
    /// The findings alone.
    Findings,
    /// Only their number, for [`Inspect::follow`] in flat memory. Rules or a review keep the findings all the same.
    Count,
}

/// What has become known while a recording is read.
#[derive(Clone, Debug, PartialEq)]
#[allow(clippy::large_enum_variant, reason = "each is handed over by itself, and never stored")]
pub enum Update {
    /// A finding is complete. Its count goes by the run so far, and each pass gives it anew.
    Finding(FindingRecord),
    /// A stretch couldn't be assessed.
    NotAssessed(StretchRecord),
}

impl<'a> Inspect<'a> {
    /// With a model and rules, or without.
    pub fn with(model: Option<&'a Model>, rules: Option<&'a Rules>) -> Self {
        Self { judge: Judge { model, rules, ..Judge::default() }, ..Self::default() }
    }

    /// Reads the recording once. If a live one breaks off, the result is what came before, and
    /// [`Inspected::broken_off`] says why.
    pub fn run(&self, recording: Recording) -> Result<Inspected> {
        self.follow(recording, |_| Ok(()))
    }

    /// Like [`Inspect::run`], and gives `update` each result as soon as it is known. An error from
    /// that ends the inspection.
    pub fn follow(
        &self,
        mut recording: Recording,
        mut update: impl FnMut(Update) -> std::io::Result<()>,
    ) -> Result<Inspected> {
        let judge = self.judge.prepare(&mut recording)?;
        self.review.iter().try_for_each(|it| it.check(recording.origin(), &judge.names()))?;
        let inspectors =
            self.inspectors(&judge, &mut recording).map_err(|it| recording.blame(it))?;
        let all = recording.channels();
        let own = |(_, sensors): &(_, Sensors)| {
            Vec::from_iter(sensors.lf.iter().map(|&at| all[at].clone()))
        };
        let channels = Vec::from_iter(inspectors.iter().map(own));
        let lanes = channels.iter().map(Vec::len).sum();
        let mut overview = (self.keep == Keep::Everything).then(|| Overview::new(lanes));
        let keeps_none =
            self.keep == Keep::Count && self.judge.rules.is_none() && self.review.is_none();

        let mut count = 0;
        let each = |block: &Block, parts: &mut [Inspection]| -> Result<()> {
            overview.iter_mut().for_each(|it| it.add_rows(&block.frames, all.len()));
            let mut lane = 0;
            for ((part, channels), limits) in parts.iter_mut().zip(&channels).zip(&judge.assets) {
                for finding in part.all_findings() {
                    count += 1;
                    update(Update::Finding(FindingRecord::new(
                        finding,
                        count,
                        limits.name(),
                        channels,
                    )))?;
                }
                for stretch in &part.not_assessed {
                    update(Update::NotAssessed(StretchRecord::new(stretch, channels)))?;
                }
                match &mut overview {
                    Some(overview) => overview.add_traces(&std::mem::take(&mut part.trace), lane),
                    None if keeps_none => {
                        (part.findings, part.dismissed, part.distributed) = Default::default();
                        (part.coverage, part.indications) = Default::default();
                    }
                    None => part
                        .findings
                        .iter_mut()
                        .for_each(|it| (it.features, it.waveform) = Default::default()),
                }
                lane += channels.len();
            }
            Ok(())
        };
        let runs =
            inspect_together(inspectors, &recording, each).map_err(|it| recording.blame(it))?;

        let (mut assets, mut verdicts, mut notes) = (Vec::new(), Vec::new(), Vec::new());
        for (mut inspection, limits) in runs.into_iter().zip(&judge.assets) {
            // A loss of area is known only at the end, against the run's best stretch.
            for loss in &inspection.losses {
                count += 1;
                let record = FindingRecord::new(loss, count, limits.name(), &inspection.channels);
                update(Update::Finding(record))?;
            }
            if let Some(review) = self.review {
                notes.extend(review.apply(
                    &mut inspection,
                    limits.name(),
                    &judge.basis,
                    recording.origin().axis,
                )?);
            }
            verdicts.extend(limits.standard.verdicts(&inspection, &inspection.splices(), None)?);
            assets.push(InspectedAsset { name: limits.name().map(String::from), inspection });
        }
        if !keeps_none {
            count = assets.iter().map(|it| it.inspection.all_findings().count()).sum();
        }
        Ok(Inspected {
            origin: recording.origin_as_read(),
            assets,
            count,
            verdicts,
            notes,
            basis: judge.basis,
            standards: judge.assets.into_iter().map(|it| it.standard).collect(),
            review: self.review.cloned(),
            registered: None,
            overview,
        })
    }

    /// One for each asset, with its channels. The recording then gives out those of metallic area too.
    fn inspectors(
        &self,
        judge: &Prepared<'a>,
        recording: &mut Recording,
    ) -> Result<Vec<(Inspector<'a>, Sensors)>> {
        let (whole, several) = (recording.layout(), judge.assets.len() > 1);
        let (mut areas, mut lf) =
            (whole.channels..whole.channels + recording.show_areas(false), 0..0);
        let listed: usize =
            judge.assets.iter().filter_map(|it| it.asset).map(|it| it.lf.len()).sum();
        ensure!(
            !several || whole.channels == listed,
            "the profile's ropes have their own channels; leave out --channels, or choose one with --asset"
        );
        let inspector = |limits: &Limits<'a>| {
            let asset = limits.asset.filter(|_| several);
            lf = lf.end..lf.end + asset.map_or(whole.channels, |it| it.lf.len());
            let own = asset.and_then(|it| it.diameter_m).zip(whole.lift_off_m);
            let rope = whole
                .rope
                .or(own.map(|(diameter_m, lift_off_m)| RopeSetup { diameter_m, lift_off_m }));
            let layout = if several { Layout { channels: lf.len(), rope, ..whole } } else { whole };
            let inspector = Inspector::new(layout, judge.model)?
                .with_calibration(limits.calibration())?
                .with_threshold(judge.threshold)?
                .folding_passes();
            let lma =
                limits.asset.is_none_or(|it| it.lma.is_some()).then(|| areas.next()).flatten();
            let inspector = match self.keep {
                Keep::Everything => inspector.keeping_signals().with_trace(),
                Keep::Signals => inspector.keeping_signals(),
                Keep::Findings | Keep::Count => inspector,
            };
            Ok((inspector, Sensors { lf: lf.clone().collect(), lma }))
        };
        judge.assets.iter().map(inspector).collect()
    }
}
