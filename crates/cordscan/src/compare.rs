//! Compares two runs of one asset.

use cordscan_inspect::{
    self as chain, Comparison, Offset, Recording as _, Sensors, Spooled, Standing, Status,
};
use serde::{Serialize, Serializer};

use crate::error::{Error, Result, unmatched};
use crate::judge::Basis;
use crate::records::{RunRecord, Runs, rounded};
use crate::table::words;
use crate::{
    ChangeRecord, Judge, Origin, Profile, Recording, Review, SpliceRecord, StretchRecord, Table,
    Verdict,
};

/// The bytes of a run's signal that wait in memory.
const IN_MEMORY: usize = 32 << 20;

/// How to compare two runs.
#[derive(Clone, Copy, Debug, Default)]
pub struct Compare<'a> {
    /// The model, and the rules that the new run is judged by.
    pub judge: Judge<'a>,
    /// Roughly how the runs line up, for when their findings don't show it.
    pub offset: Option<Offset>,
    /// What a person has decided about the new run's findings.
    pub review: Option<&'a Review>,
    /// The same for the base run's.
    pub base_review: Option<&'a Review>,
    /// One that has both runs. It gives their names and their reviews, and isn't changed.
    #[cfg(feature = "register")]
    pub register: Option<&'a crate::Register>,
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
    /// What a reviewer should know, such as a decision that covers no finding.
    pub notes: Vec<String>,
    pub(crate) reviews: [Option<Review>; 2],
    pub(crate) basis: Basis,
}

impl Compare<'_> {
    fn has_register(&self) -> bool {
        #[cfg(feature = "register")]
        return self.register.is_some();
        #[cfg(not(feature = "register"))]
        false
    }

    /// Reads each run once. Past 32 MB, its signal waits in a temporary file, at two bytes a sample.
    pub fn run(&self, mut base: Recording, mut new: Recording) -> Result<Compared> {
        let judge = self.judge.prepare(&mut base)?;
        self.judge.profile.map(Profile::single).transpose()?;
        let limits = &judge.assets[0];
        new.arrange(&base.channel_names());
        let settings = chain::Compare {
            looped: limits.standard.looped,
            offset: self.offset,
            threshold: judge.threshold,
        };
        settings.check(base.layout(), new.layout())?;
        let read = |recording: &mut Recording, review: Option<&Review>| {
            review.iter().try_for_each(|it| it.check(recording.origin(), &judge.names()))?;
            let layout = recording.layout();
            let lma = (recording.show_areas(false) > 0).then_some(layout.channels);
            let sensors = Sensors { lf: (0..layout.channels).collect(), lma };
            let mut run = (settings.inspector(layout, judge.model, limits.calibration()))
                .map(
                    |inspector| {
                        if self.has_register() { inspector.keeping_signals() } else { inspector }
                    },
                )
                .and_then(|inspector| {
                    Spooled::read(
                        inspector,
                        sensors,
                        recording,
                        tempfile::spooled_tempfile(IN_MEMORY),
                    )
                })
                .map_err(|error| recording.blame(error))?;
            let notes = review
                .map(|it| it.apply(&mut run.inspection, limits.name(), &judge.basis, layout.axis));
            let notes = notes.transpose()?.unwrap_or_default();
            #[cfg(feature = "register")]
            if let Some(register) = self.register {
                register.recall(
                    recording.origin(),
                    limits.name(),
                    &mut run.inspection,
                    review.is_some(),
                )?;
            }
            Ok::<_, Error>((run, notes))
        };
        let (first, second) =
            rayon::join(|| read(&mut base, self.base_review), || read(&mut new, self.review));
        let (first, second) = (first?, second?);
        let comparison =
            settings.of(first.0, second.0).map_err(|error| unmatched(error, self.judge.looped))?;
        Ok(Compared {
            base: base.origin_as_read(),
            new: new.origin_as_read(),
            verdicts: limits.standard.verdicts(
                &comparison.new,
                &comparison.splices,
                comparison.loop_length,
            )?,
            comparison,
            notes: [first.1, second.1].concat(),
            reviews: [self.base_review, self.review].map(|it| it.cloned()),
            basis: judge.basis,
        })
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

    /// The [counts](Self::counts) in a line, and the [summary](Self::summary).
    pub fn heading(&self) -> String {
        let counts = self.counts().map(|(status, count)| format!("{count} {status}"));
        format!("{}.\n{}", counts.join(", "), self.summary())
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
