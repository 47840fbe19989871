//! Compares two runs of one asset.

use cordscan_inspect::{self as chain, Comparison, Inspection, Offset, Standing, Status};
use serde::{Serialize, Serializer};

use crate::error::{Error, Result, invalid};
use crate::judge::Basis;
use crate::records::{RunRecord, Runs, rounded};
use crate::table::words;
use crate::{
    ChangeRecord, Inspect, Judge, Keep, Origin, Profile, Recording, SpliceRecord, StretchRecord,
    Table, Verdict,
};

/// How to compare two runs.
#[derive(Clone, Copy, Debug, Default)]
pub struct Compare<'a> {
    /// The model, and the rules that the new run is judged by.
    pub judge: Judge<'a>,
    /// Roughly how the runs line up, for when their findings don't show it.
    pub offset: Option<Offset>,
}

/// Two compared runs. It serialises as `cordscan compare --json` prints it.
#[derive(Clone, Debug)]
pub struct Compared {
    /// Where the earlier run came from.
    pub base: Origin,
    /// Where the later run came from.
    pub new: Origin,
    /// All that the comparison found, unrounded.
    pub comparison: Comparison,
    /// One for each rule, on the new run.
    pub verdicts: Vec<Verdict>,
    pub(crate) basis: Basis,
}

impl Compare<'_> {
    /// Reads each run twice, so neither may be a stream.
    pub fn run(&self, mut base: Recording, mut new: Recording) -> Result<Compared> {
        let judge = self.judge.prepare(&mut base)?;
        self.judge.profile.map(Profile::single).transpose()?;
        let limits = &judge.assets[0];
        new.arrange(&base.channel_names());
        let settings = chain::Compare {
            looped: limits.looped,
            offset: self.offset,
            threshold: judge.threshold,
        };
        let mut comparison = settings
            .run_calibrated(&base, &new, judge.model, limits.calibration())
            .map_err(|error| self.explain(error, [&base, &new]))?;
        let origins = [&base, &new].map(|run| run.origin_as_read());
        if limits.asset.is_some_and(|it| it.lma.is_some()) {
            let inspect = Inspect { judge: Judge { rules: None, ..self.judge }, keep: Keep::Count };
            let Inspection { channels, area, losses, .. } =
                inspect.run(new)?.assets.remove(0).inspection;
            comparison.new = Inspection { channels, area, losses, ..comparison.new };
        }
        let verdicts =
            limits.verdicts(&comparison.new, &comparison.splices, comparison.loop_length)?;
        let [base, new] = origins;
        Ok(Compared { base, new, comparison, verdicts, basis: judge.basis })
    }

    fn explain(&self, error: chain::Error, runs: [&Recording; 2]) -> Error {
        match error {
            chain::Error::InRecording { index, source } => runs[index].blame(*source),
            chain::Error::NoMatch { .. } => {
                invalid!("{error}. If they are of one asset, say how they line up with --offset")
            }
            chain::Error::Ambiguous(_) if !self.judge.looped => {
                invalid!(
                    "{error}. Choose with --offset (and --reversed) or, if the asset is a loop, give --loop"
                )
            }
            chain::Error::Ambiguous(_) => {
                invalid!("{error}. Choose with --offset (and --reversed)")
            }
            other => other.into(),
        }
    }
}

impl Compared {
    /// The changes, the worst first.
    pub fn changes(&self) -> Vec<ChangeRecord> {
        let record = |change| ChangeRecord::new(change, &self.comparison, self.new.axis.unit());
        self.comparison.changes.iter().map(record).collect()
    }

    /// A belt's splices, with their changes of length.
    pub fn splices(&self) -> Vec<SpliceRecord> {
        SpliceRecord::list(&self.comparison.splices)
    }

    /// The worst outcome of any rule; `None` without rules.
    pub fn standing(&self) -> Option<Standing> {
        Verdict::worst(&self.verdicts)
    }

    /// Each status in words, and the number of changes that have it.
    pub fn counts(&self) -> [(String, usize); 5] {
        let count =
            |status| self.comparison.changes.iter().filter(|it| it.status == status).count();
        Status::ALL.map(|status| (words(status.name()), count(status)))
    }

    /// How the runs line up, and how well they repeat.
    pub fn summary(&self) -> String {
        let (
            Comparison { offset, gain, noise_ratio, least_growth, loop_length, outline, .. },
            unit,
        ) = (&self.comparison, self.new.unit());
        let way = if offset.reversed { "against" } else { "with" };
        let revolution =
            loop_length.map(|length| format!(" One revolution is {length:.1} {unit}."));
        format!(
            "The new run goes {way} the base run at an offset of {:.2} {unit}, and covers {:.0}% of it.{} \
             Its gain is {gain:.2} times the base run's, and its noise is {noise_ratio:.2} times. \
             Growth by less than {:.0}% can't be told from the scatter between them.",
            offset.distance,
            (100.0 * outline.overlap()).floor(),
            revolution.unwrap_or_default(),
            100.0 * (least_growth - 1.0),
        )
    }

    /// The changes, the splices, what the base run and the new one didn't assess, the limits, and what to review.
    pub fn tables(&self) -> [Table; 6] {
        [
            ChangeRecord::table(&self.changes(), self.new.unit()),
            SpliceRecord::table(&self.splices(), true),
            StretchRecord::table(
                "Not assessed in the base run",
                StretchRecord::list(&self.comparison.base),
            ),
            StretchRecord::table(
                "Not assessed in the new run",
                StretchRecord::list(&self.comparison.new),
            ),
            Verdict::table(&self.verdicts),
            Verdict::review_table(&self.verdicts),
        ]
    }
}

#[derive(Serialize)]
struct Record<'a> {
    changes: Vec<ChangeRecord>,
    splices: Vec<SpliceRecord>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    rules: &'a [Verdict],
    unit: &'a str,
    offset: f64,
    reversed: bool,
    loop_length: Option<f64>,
    overlap: f64,
    gain: f64,
    noise_ratio: f64,
    least_growth: f64,
    base: RunRecord,
    new: RunRecord,
}

impl Serialize for Compared {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        let (comparison, asset) =
            (&self.comparison, self.basis.assets.first().and_then(|it| it.name.as_deref()));
        let record = Record {
            changes: self.changes(),
            splices: self.splices(),
            rules: &self.verdicts,
            unit: self.new.unit(),
            offset: rounded(comparison.offset.distance, 7),
            reversed: comparison.offset.reversed,
            loop_length: comparison.loop_length.map(|length| rounded(length, 6)),
            overlap: rounded(comparison.outline.overlap(), 3),
            gain: rounded(comparison.gain, 3),
            noise_ratio: rounded(comparison.noise_ratio, 3),
            least_growth: rounded(comparison.least_growth, 3),
            base: Runs(vec![(asset, &comparison.base)]).record(&self.base.path),
            new: Runs(vec![(asset, &comparison.new)]).record(&self.new.path),
        };
        record.serialize(serializer)
    }
}
