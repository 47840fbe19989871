//! An inspected recording.

use cordscan_inspect::{Break, Inspection, Standing};
use serde::{Serialize, Serializer};

use crate::judge::{Basis, Standard};
use crate::overview::Overview;
use crate::records::{List, RunRecord, Runs};
use crate::{
    AssetRecord, CoverageRecord, FindingRecord, IndicationRecord, Origin, Review, SpliceRecord,
    StretchRecord, Table, Traces, Verdict,
};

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
    /// What a reviewer should know, such as a decision that covers no finding.
    pub notes: Vec<String>,
    pub(crate) basis: Basis,
    #[cfg_attr(not(feature = "register"), allow(dead_code, reason = "only a register reads it"))]
    pub(crate) standards: Vec<Standard>,
    pub(crate) review: Option<Review>,
    /// Once it is in a register: the asset's name there, the register's, and its date.
    pub(crate) registered: Option<[String; 3]>,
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

impl Inspected {
    pub(crate) fn runs(&self) -> Runs<'_> {
        Runs(self.assets.iter().map(|it| (it.name.as_deref(), &it.inspection)).collect())
    }

    /// For each asset in turn: its findings in order, any stretches of distributed damage, and any losses of area.
    pub fn findings(&self) -> Vec<FindingRecord> {
        self.runs().records(List::Findings)
    }

    /// What a person has rejected.
    pub fn rejected(&self) -> Vec<FindingRecord> {
        self.runs().records(List::Rejected)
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

    /// What a report draws, if it [kept everything](crate::Keep::Everything).
    pub fn traces(&self) -> Option<Traces> {
        self.overview.as_ref().map(Overview::along_the_axis)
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
        let dismissed: usize = runs.all().map(|run| run.dismissed.len()).sum();
        let dismissed = (dismissed > 0).then(|| {
            format!(
                "\n{dismissed} more events were set aside, as the model takes them for no defect."
            )
        });
        let rejected: usize = runs.all().map(|run| run.rejected.len()).sum();
        let rejected =
            (rejected > 0).then(|| format!("\n{rejected} more were rejected in review."));
        [Some(counts), lack, dismissed, rejected].into_iter().flatten().collect()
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
