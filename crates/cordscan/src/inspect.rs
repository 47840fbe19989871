//! Inspects one recording.

use cordscan_inspect::{Block, Inspection, Inspector, Recording as _, Standing};
use serde::{Serialize, Serializer};

use crate::error::Result;
use crate::judge::Basis;
use crate::overview::Overview;
use crate::records::RunRecord;
use crate::{
    CoverageRecord, FindingRecord, IndicationRecord, Judge, Model, Origin, Recording, Rules,
    SpliceRecord, StretchRecord, Table, Verdict,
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
    /// A finding is complete.
    Finding(FindingRecord),
    /// A stretch couldn't be assessed.
    NotAssessed(StretchRecord),
}

/// An inspected recording. It serialises as `cordscan inspect --json` prints it.
#[derive(Clone, Debug)]
pub struct Inspected {
    /// Where the recording came from.
    pub origin: Origin,
    /// All that the chain found, unrounded.
    pub inspection: Inspection,
    /// The number of findings, even if they weren't kept.
    pub count: usize,
    /// One for each rule.
    pub verdicts: Vec<Verdict>,
    pub(crate) basis: Basis,
    pub(crate) overview: Option<Overview>,
}

impl<'a> Inspect<'a> {
    /// With a model and rules, or without.
    pub fn with(model: Option<&'a Model>, rules: Option<&'a Rules>) -> Self {
        Self { judge: Judge { model, rules, ..Judge::default() }, keep: Keep::Everything }
    }

    /// Reads the recording once. If a live one breaks off, the result is what came before, and
    /// [`Inspection::broken_off`] says why.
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
        let channels = recording.channels();
        let inspector = Inspector::new(recording.layout(), judge.model)
            .and_then(|it| it.with_threshold(judge.threshold))
            .map_err(|it| recording.blame(it))?;
        let mut overview = (self.keep == Keep::Everything).then(|| Overview::new(channels.len()));
        let inspector = if overview.is_some() { inspector.with_trace() } else { inspector };

        let mut count = 0;
        let each = |block: &Block, part: &mut Inspection| -> Result<()> {
            for finding in part.findings.iter().chain(&part.distributed) {
                count += 1;
                update(Update::Finding(FindingRecord::new(finding, count, &channels)))?;
            }
            for stretch in &part.not_assessed {
                update(Update::NotAssessed(StretchRecord::new(stretch, &channels)))?;
            }
            match &mut overview {
                Some(overview) => overview.add(&block.frames, &std::mem::take(&mut part.trace)),
                None if self.keep == Keep::Count && self.judge.rules.is_none() => {
                    (part.findings, part.dismissed, part.distributed) = Default::default();
                    (part.coverage, part.indications) = Default::default();
                }
                None => part
                    .findings
                    .iter_mut()
                    .for_each(|it| (it.features, it.waveform) = Default::default()),
            }
            Ok(())
        };
        let inspection = inspector.read_with(&recording, each).map_err(|it| recording.blame(it))?;
        let verdicts = judge.verdicts(&inspection, &inspection.splices(), None)?;
        let origin = recording.origin().clone();
        Ok(Inspected { origin, inspection, count, verdicts, basis: judge.basis, overview })
    }
}

impl Inspected {
    /// The findings in order, and then any stretches of distributed damage.
    pub fn findings(&self) -> Vec<FindingRecord> {
        FindingRecord::of_run(&self.inspection)
    }

    /// Where damage could have gone unseen.
    pub fn not_assessed(&self) -> Vec<StretchRecord> {
        StretchRecord::list(&self.inspection)
    }

    /// What came just short of the threshold.
    pub fn indications(&self) -> Vec<IndicationRecord> {
        IndicationRecord::list(&self.inspection)
    }

    /// The smallest defect that would have shown, stretch by stretch.
    pub fn coverage(&self) -> Vec<CoverageRecord> {
        CoverageRecord::list(&self.inspection)
    }

    /// A belt's splices.
    pub fn splices(&self) -> Vec<SpliceRecord> {
        SpliceRecord::list(&self.inspection.splices())
    }

    /// The worst outcome of any rule; `None` without rules.
    pub fn standing(&self) -> Option<Standing> {
        Verdict::worst(&self.verdicts)
    }

    /// What was found, in a line or two.
    pub fn summary(&self) -> String {
        let (file, Inspection { not_assessed, dismissed, .. }) =
            (self.origin.path.display(), &self.inspection);
        let counts = format!(
            "{file}: {} findings, {} stretches not assessed",
            self.count,
            not_assessed.len()
        );
        let lack =
            self.inspection.lacks().map(|cause| format!("\nThis is no pass: {}.", cause.advice()));
        let counts = counts + &lack.unwrap_or_default();
        match dismissed.len() {
            0 => counts,
            more => format!(
                "{counts}\n{more} more events were set aside, as the model takes them for no defect."
            ),
        }
    }

    /// The findings, the indications, what wasn't assessed, the splices, the limits, and what to review.
    pub fn tables(&self) -> [Table; 6] {
        [
            FindingRecord::table(&self.findings()),
            IndicationRecord::table(&self.indications()),
            StretchRecord::table("Not assessed", &self.inspection),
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
        let run = RunRecord::new(&self.origin.path, &self.inspection);
        Record { run, rules: &self.verdicts }.serialize(serializer)
    }
}
