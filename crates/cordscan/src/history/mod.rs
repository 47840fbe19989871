//! What a register's runs show over time.

mod rules;
mod runs;
mod tracks;

use std::collections::BTreeMap;

use cordscan_inspect::{Splice, Standing, Track};
use serde::Serialize;

pub use self::rules::RuleTrend;
pub(crate) use self::rules::days_between;
pub use self::runs::RunSummary;
pub use self::tracks::{SeenRecord, TrackRecord};
use crate::error::{Result, invalid};
use crate::fingerprint::{Fingerprint, file_name};
use crate::judge::Standard;
use crate::records::to_decimals;
use crate::register::Contents;
use crate::rules::Known;
use crate::table::Table;
use crate::{Register, Rules, Trend, Verdict};

/// An asset from its first run to its latest. It serialises as `cordscan history --json` prints it.
#[derive(Clone, Debug, Serialize)]
pub struct History {
    /// Its name in the profile.
    pub asset: Option<String>,
    /// The length of one revolution, if the runs show it.
    pub loop_length_m: Option<f64>,
    /// By date.
    pub runs: Vec<RunSummary>,
    /// Those that are growing first, and then by name.
    pub defects: Vec<TrackRecord>,
    /// By name.
    pub splices: Vec<TrackRecord>,
    /// What a person had rejected when it was last seen.
    pub rejected: Vec<TrackRecord>,
    /// One for each rule.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rules: Vec<RuleTrend>,
    #[serde(skip)]
    pub(crate) register: String,
    #[serde(skip)]
    pub(crate) rules_file: Option<Fingerprint>,
}

impl History {
    /// Each run is judged by `rules` as it was reviewed, and by the model or calibration that it was inspected with.
    pub fn of(register: &Register, rules: Option<&Rules>) -> Result<Self> {
        let contents = register.contents()?;
        let Contents { asset, runs, entries, .. } = &contents;
        let tracks = asset.map.tracks(entries);
        let summary = |at: usize| {
            let (listed, run) = (&runs[at], &entries[at].inspection);
            let verdicts = rules.map(|rules| judge(&contents, at, rules, &tracks)).transpose();
            Ok(RunSummary {
                number: listed.id,
                date: listed.date.to_string(),
                file: listed.recording.clone(),
                sha256: listed.sha256.clone(),
                simulated: listed.simulated,
                inspector: listed.inspector.clone(),
                length_m: to_decimals(
                    run.covered.as_ref().map_or(0.0, |it| it.along.end - it.along.start),
                    2,
                ),
                findings: run.all_findings().count(),
                not_assessed: run.not_assessed.len(),
                rules: verdicts
                    .map_err(|cause| invalid!("the run of {}: {cause}", listed.date))?
                    .unwrap_or_default(),
                day: listed.date,
            })
        };
        let runs: Vec<RunSummary> = (0..runs.len()).map(summary).collect::<Result<_>>()?;
        let [mut defects, mut splices, mut rejected] = [const { Vec::new() }; 3];
        for track in &tracks {
            let list = match track.seen.last() {
                Some(last) if last.is_rejected() => &mut rejected,
                _ if track.name.splice => &mut splices,
                _ => &mut defects,
            };
            list.push(TrackRecord::new(track, entries));
        }
        defects.sort_by_key(|it| it.trend != Trend::Growing);
        Ok(Self {
            asset: asset.name.clone(),
            loop_length_m: asset.map.loop_m.map(|it| to_decimals(it, 2)),
            rules: RuleTrend::all(&runs, asset.map.loop_m),
            runs,
            defects,
            splices,
            rejected,
            register: file_name(&register.path),
            rules_file: rules.map(|it| it.file.clone()),
        })
    }

    /// The worst outcome of any rule on the latest run; `None` without rules.
    pub fn standing(&self) -> Option<Standing> {
        Verdict::worst(self.latest())
    }

    fn latest(&self) -> &[Verdict] {
        self.runs.last().map_or(&[], |run| &run.rules)
    }

    /// Whether any run was simulated.
    pub fn is_simulated(&self) -> bool {
        self.runs.iter().any(|run| run.simulated)
    }

    /// What is in it, in a line.
    pub fn summary(&self) -> String {
        let date = |run: Option<&RunSummary>| run.map(|it| it.date.clone()).unwrap_or_default();
        format!(
            "{} {}run{}, from {} to {}: {} defects, of which {} are growing, and {} splices. Positions are in the first run's metres.",
            self.runs.len(),
            if self.is_simulated() { "simulated " } else { "" },
            if self.runs.len() == 1 { "" } else { "s" },
            date(self.runs.first()),
            date(self.runs.last()),
            self.defects.len(),
            self.defects.iter().filter(|it| it.trend == Trend::Growing).count(),
            self.splices.len(),
        )
    }

    /// The runs, the defects, the splices, what was rejected, the rules' trends, the latest run's limits, and what to
    /// review in it.
    pub fn tables(&self) -> [Table; 7] {
        [
            RunSummary::table(&self.runs),
            TrackRecord::table("Defects", &self.defects),
            TrackRecord::table("Splices", &self.splices),
            TrackRecord::table("Rejected", &self.rejected),
            RuleTrend::table(&self.rules),
            Table {
                title: "Limits, in the latest run".to_owned(),
                ..Verdict::table(self.latest())
            },
            Verdict::review_table(self.latest()),
        ]
    }
}

/// One run's verdicts. What its own profile didn't say of the asset comes from the latest that does.
fn judge(
    Contents { asset, entries, settings, .. }: &Contents,
    at: usize,
    rules: &Rules,
    tracks: &[Track],
) -> Result<Vec<Verdict>> {
    let (classes, own, loop_m) = &settings[at];
    let known = settings.iter().rev().fold(*own, |own, (_, other, _)| Known {
        diameter_m: own.diameter_m.or(other.diameter_m),
        lay_length_m: own.lay_length_m.or(other.lay_length_m),
        wires: own.wires.or(other.wires),
        cords: own.cords.or(other.cords),
        ..own
    });
    let elongation = |track: &Track| {
        Some((track.name.number, track.seen.iter().find(|it| it.run == at)?.elongation?))
    };
    let elongations =
        BTreeMap::from_iter(tracks.iter().filter(|it| it.name.splice).filter_map(elongation));
    let run = &entries[at].inspection;
    let splices = run
        .splices()
        .into_iter()
        .map(|it| Splice { elongation: elongations.get(&it.number).copied(), ..it });
    let (name, looped) = (asset.name.clone(), asset.map.looped);
    let standard =
        Standard { name, rules: rules.resolve(classes, known)?, known, looped, loop_m: *loop_m };
    standard.verdicts(run, &Vec::from_iter(splices), asset.map.loop_m)
}
