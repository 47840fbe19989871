//! Inspects one recording.

use cordscan_inspect::{
    Block, Break, Inspection, Inspector, Layout, Recording as _, RopeSetup, Sensors, Standing,
    inspect_together,
};
use serde::{Serialize, Serializer};

use crate::error::{Result, ensure};
use crate::judge::{Basis, Limits, Prepared};
use crate::overview::Overview;
use crate::records::{RunRecord, Runs};
use crate::{
    AssetRecord, CoverageRecord, FindingRecord, IndicationRecord, Judge, Model, Origin, Recording,
    Rules, SpliceRecord, StretchRecord, Table, Verdict,
};

/// How to inspect a recording.
#[derive(Clone, Copy, Debug, Default)]
pub struct Inspect<'a> {
    /// The model and the rules.
    pub judge: Judge<'a>,
    /// Default: everything.
    pub keep: Keep,
}

/// How much of an inspection to keep. Less takes less time and memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Keep {
    /// The findings with their waveforms and features, and the traces that a [`Report`](crate::Report) draws.
    #[default]
    Everything,
    /// The findings alone.
    Findings,
    /// Only their number, for [`Inspect::follow`] in flat memory. Rules keep the findings all the same.
    Count,
}

/// What has become known while a recording is read.
#[derive(Clone, Debug, PartialEq)]
pub enum Update {
    /// A finding is complete. Its count goes by the run so far, and each pass gives it anew.
    Finding(FindingRecord),
    /// A stretch couldn't be assessed.
    NotAssessed(StretchRecord),
}

/// An inspected recording. It serialises as `cordscan inspect --json` prints it.
#[derive(Clone, Debug)]
pub struct Inspected {
    /// Where the recording came from.
    pub origin: Origin,
    /// One for each rope or belt in it.
    pub assets: Vec<InspectedAsset>,
    /// The number of findings, even if they weren't kept.
    pub count: usize,
    /// One for each asset and rule.
    pub verdicts: Vec<Verdict>,
    pub(crate) basis: Basis,
    pub(crate) overview: Option<Overview>,
}

/// One rope or belt of a recording.
#[derive(Clone, Debug)]
pub struct InspectedAsset {
    /// As the profile has it.
    pub name: Option<String>,
    /// All that the chain found, unrounded.
    pub inspection: Inspection,
}

impl<'a> Inspect<'a> {
    /// With a model and rules, or without.
    pub fn with(model: Option<&'a Model>, rules: Option<&'a Rules>) -> Self {
        Self { judge: Judge { model, rules, ..Judge::default() }, keep: Keep::Everything }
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
        let inspectors =
            self.inspectors(&judge, &mut recording).map_err(|it| recording.blame(it))?;
        let all = recording.channels();
        let own = |(_, sensors): &(_, Sensors)| {
            Vec::from_iter(sensors.lf.iter().map(|&at| all[at].clone()))
        };
        let channels = Vec::from_iter(inspectors.iter().map(own));
        let lanes = channels.iter().map(Vec::len).sum();
        let mut overview = (self.keep == Keep::Everything).then(|| Overview::new(lanes));
        let keeps_none = self.keep == Keep::Count && self.judge.rules.is_none();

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

        let (mut assets, mut verdicts) = (Vec::new(), Vec::new());
        for (inspection, limits) in runs.into_iter().zip(&judge.assets) {
            // A loss of area is known only at the end, against the run's best stretch.
            for loss in &inspection.losses {
                count += 1;
                let record = FindingRecord::new(loss, count, limits.name(), &inspection.channels);
                update(Update::Finding(record))?;
            }
            verdicts.extend(limits.verdicts(&inspection, &inspection.splices(), None)?);
            assets.push(InspectedAsset { name: limits.name().map(String::from), inspection });
        }
        if !keeps_none {
            count = assets.iter().map(|it| it.inspection.all_findings().count()).sum();
        }
        let origin = recording.origin_as_read();
        Ok(Inspected { origin, assets, count, verdicts, basis: judge.basis, overview })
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
            let inspector =
                if self.keep == Keep::Everything { inspector.with_trace() } else { inspector };
            Ok((inspector, Sensors { lf: lf.clone().collect(), lma }))
        };
        judge.assets.iter().map(inspector).collect()
    }
}

impl Inspected {
    pub(crate) fn runs(&self) -> Runs<'_> {
        Runs(self.assets.iter().map(|it| (it.name.as_deref(), &it.inspection)).collect())
    }

    /// For each asset in turn: its findings in order, any stretches of distributed damage, and any losses of area.
    pub fn findings(&self) -> Vec<FindingRecord> {
        self.runs().findings(false).map(|it| it.0).collect()
    }

    /// Where damage could have gone unseen.
    pub fn not_assessed(&self) -> Vec<StretchRecord> {
        self.runs().each(StretchRecord::list)
    }

    /// What came just short of the threshold.
    pub fn indications(&self) -> Vec<IndicationRecord> {
        self.runs().each(IndicationRecord::list)
    }

    /// The smallest defect that would have shown, stretch by stretch.
    pub fn coverage(&self) -> Vec<CoverageRecord> {
        self.runs().each(CoverageRecord::list)
    }

    /// A belt's splices.
    pub fn splices(&self) -> Vec<SpliceRecord> {
        self.runs().each(|run| SpliceRecord::list(&run.splices()))
    }

    /// Each asset's lift-off and metallic area.
    pub fn measures(&self) -> Vec<AssetRecord> {
        self.runs().assets()
    }

    /// Why a live recording ended before its time, if it did.
    pub fn broken_off(&self) -> Option<&Break> {
        self.assets.first()?.inspection.broken_off.as_ref()
    }

    /// The worst outcome of any rule; `None` without rules.
    pub fn standing(&self) -> Option<Standing> {
        Verdict::worst(&self.verdicts)
    }

    /// What was found, in a line or two.
    pub fn summary(&self) -> String {
        let (file, runs) = (self.origin.path.display(), self.runs());
        let not_assessed: usize = runs.all().map(|run| run.not_assessed.len()).sum();
        let counts =
            format!("{file}: {} findings, {not_assessed} stretches not assessed", self.count);
        let lack = runs
            .all()
            .find_map(Inspection::lacks)
            .map(|cause| format!("\nThis is no pass: {}.", cause.advice()));
        let counts = counts + &lack.unwrap_or_default();
        match runs.all().map(|run| run.dismissed.len()).sum::<usize>() {
            0 => counts,
            more => format!(
                "{counts}\n{more} more events were set aside, as the model takes them for no defect."
            ),
        }
    }

    /// The findings, the indications, what wasn't assessed, the splices, the limits, and what to review.
    pub fn tables(&self) -> [Table; 6] {
        [
            FindingRecord::table(&self.findings(), self.assets.len() > 1),
            IndicationRecord::table(&self.indications()),
            StretchRecord::table("Not assessed", self.not_assessed()),
            SpliceRecord::table(&self.splices(), false),
            Verdict::table(&self.verdicts),
            Verdict::review_table(&self.verdicts),
        ]
    }
}

impl Serialize for Inspected {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Record<'a> {
            #[serde(flatten)]
            run: RunRecord,
            #[serde(skip_serializing_if = "<[_]>::is_empty")]
            rules: &'a [Verdict],
        }
        let run = self.runs().record(&self.origin.path);
        Record { run, rules: &self.verdicts }.serialize(serializer)
    }
}
