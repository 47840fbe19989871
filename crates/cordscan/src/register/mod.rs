//! An asset's register: all its runs, in one SQLite file.

mod store;
mod v1;

use std::path::{Path, PathBuf};

use cordscan_inspect::{self as chain, AssetMap, Decision, Entry, Inspection, Offset, Unit};
use cordscan_io::folded;

use self::store::{Access, Encoded, Store};
pub(crate) use self::store::{Asset, Listed, Setting};
use crate::error::{Result, about, ensure, invalid, unmatched};
use crate::fingerprint::{Fingerprint, file_name};
use crate::judge::Standard;
use crate::{Inspected, quantity};

/// The runs of one belt or rope. It keeps each one's findings with their signals, so the recordings can be archived.
///
/// Each change is one transaction, which a crash or a full disk undoes. A second writer waits its turn.
///
/// ```
/// use cordscan::{Asset, History, Inspect, Reading, Recording, Register, Simulation};
/// # let folder = tempfile::tempdir()?;
/// # std::env::set_current_dir(&folder)?;
///
/// let register = Register::new("belt.sqlite")?;
/// for (date, later) in [("2026-01-05", false), ("2026-07-05", true)] {
///     let belt = Simulation { length_m: Some(80.0), later, ..Simulation::new(Asset::Belt) };
///     belt.save("run.csv", |_, _| {})?;
///     let mut inspected = Inspect::default().run(Recording::open("run.csv", &Reading::default())?)?;
///     register.add(&mut inspected, date, None)?;
/// }
/// let history = History::of(&register, None)?;
/// assert!(history.splices.iter().any(|splice| splice.seen.len() == 2));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Register {
    pub(crate) path: PathBuf,
}

/// What adding a run did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Added {
    /// The register didn't have its recording.
    New,
    /// It had, with other findings or another review.
    Replaced,
    /// It had, just so.
    Unchanged,
}

/// All that is in a register.
pub(crate) struct Contents {
    pub asset: Asset,
    /// These have one for each run, by date.
    pub runs: Vec<Listed>,
    pub entries: Vec<Entry>,
    pub settings: Vec<Setting>,
}

impl Register {
    /// Refuses a file that is something else. The first run that is added makes it.
    pub fn new(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        about(path, || {
            ensure!(
                std::path::absolute(path)?.parent().is_some_and(Path::is_dir),
                "there is no folder for it"
            );
            if path.metadata().is_ok_and(|it| it.len() > 0) {
                Store::open(path, Access::Add)?;
            }
            Ok(Self { path: path.to_owned() })
        })
    }

    /// Adds a run that [kept its signals](crate::Keep::Signals), dated like 2026-03-01. Its findings get their names
    /// and the earlier reviews that still stand, and it is judged anew.
    ///
    /// A run that doesn't match is refused. `offset` says roughly how it lines up with the earliest, for when the
    /// findings don't show it. A recording that is there already keeps its review, unless it comes with another.
    pub fn add(
        &self,
        inspected: &mut Inspected,
        date: &str,
        offset: Option<Offset>,
    ) -> Result<Added> {
        let date = quantity::date(date)?;
        about(&self.path, || {
            let ([asset], [standard]) = (&inspected.assets[..], &inspected.standards[..]) else {
                return Err(invalid!("a register is of one rope; choose it with --asset"));
            };
            ensure!(
                inspected.origin.axis.unit() == Unit::Metres,
                "a register needs positions; give --spacing, or --speed"
            );
            ensure!(
                !asset.inspection.levels.is_empty(),
                "a register needs an inspection that kept its signals"
            );
            let (mut run, setting) = (
                asset.inspection.clone(),
                (inspected.basis.classes().to_vec(), standard.known, standard.loop_m),
            );
            let mut listed = Listed {
                id: 0,
                date,
                recording: inspected.origin.name(),
                sha256: inspected.origin.sha256()?.map_or_else(|| sha256_of(&run), Ok)?,
                simulated: inspected.origin.simulated,
                inspector: inspected
                    .review
                    .as_ref()
                    .map(|it| it.fields()[1].clone())
                    .unwrap_or_default(),
                offset: Offset { distance: 0.0, reversed: false },
            };

            let store = Store::open(&self.path, Access::Add)?;
            let (runs, stored) = (store.runs()?, store.asset()?);
            let before = stored.as_ref().map(|it| it.map.clone()).unwrap_or_default();
            let mut own = Asset {
                name: asset.name.clone(),
                channels: run.levels[0].noise.len(),
                map: before.clone(),
            };
            stored.iter().try_for_each(|stored| own.check_against(stored))?;
            own.map.looped |= standard.looped;
            let old = runs.iter().find(|it| it.sha256 == listed.sha256);
            if let Some(old) = old {
                ensure!(
                    old.date == date,
                    "it has this recording already, dated {}; to change that, take it out with history --remove",
                    old.date
                );
                let entry = store.entry(old, &own.map)?.0;
                if inspected.review.is_none() {
                    let decided = entry.inspection.all_findings().chain(&entry.inspection.rejected);
                    run.review(&Vec::from_iter(decided.filter_map(Decision::about)))?;
                    listed.inspector.clone_from(&old.inspector);
                }
                own.map.follow(&entry, &mut run, Some((listed.offset, &entry)))?;
                (listed.id, listed.offset) = (old.id, old.offset);
            } else {
                listed.offset = line_up(&store, &runs, &mut own.map, &mut run, (&listed, offset))?;
            }

            let earlier = runs.partition_point(|it| {
                it.date <= date && old.is_none_or(|old| (it.date, it.id) < (date, old.id))
            });
            let decided = store
                .with_decisions(&runs[..earlier])?
                .into_iter()
                .map(|it| Ok(store.entry(it, &own.map)?.0));
            let decided: Vec<Entry> = decided.collect::<Result<_>>()?;
            let mut entry = Entry::new(date.to_string(), run.clone(), listed.offset);
            own.map.carry_over(&decided, &mut entry)?;
            let standard = Standard { looped: own.map.looped, ..standard.clone() };
            let verdicts = standard.verdicts(
                &entry.inspection,
                &entry.inspection.splices(),
                own.map.loop_m,
            )?;

            let encoded = Encoded::new(&mut run, &setting)?;
            let added = match old {
                Some(old)
                    if old.inspector == listed.inspector && store.holds(old.id, &encoded)? =>
                {
                    Added::Unchanged
                }
                Some(_) => Added::Replaced,
                None => Added::New,
            };
            if added != Added::Unchanged {
                store.put_asset(&own, &before)?;
                store.put_run(&listed, &encoded)?;
                store.commit()?;
            }
            inspected.count = entry.inspection.all_findings().count();
            (inspected.assets[0].inspection, inspected.verdicts) = (entry.inspection, verdicts);
            inspected.registered =
                Some([own.name.unwrap_or_default(), file_name(&self.path), date.to_string()]);
            Ok(added)
        })
    }

    /// Takes out one run, by its date or its number in the [history](crate::History). Returns its recording's name.
    /// No other defect ever gets a name that it had, unless it was the last run.
    pub fn remove(&self, run: &str) -> Result<String> {
        about(&self.path, || {
            let store = Store::open(&self.path, Access::Change)?;
            let runs = store.runs()?;
            let found =
                match &Vec::from_iter(runs.iter().filter(|it| {
                    [it.id.to_string(), it.date.to_string()].contains(&run.to_owned())
                }))[..]
                {
                    [] => {
                        return Err(invalid!("it has no run with the date or the number {run:?}"));
                    }
                    [one] => *one,
                    several => {
                        return Err(invalid!(
                            "it has {} runs of {run}; give the number of one",
                            several.len()
                        ));
                    }
                };
            store.remove(found.id)?;
            store.commit().map(|()| found.recording.clone())
        })
    }

    /// With the earlier reviews carried over to each run.
    pub(crate) fn contents(&self) -> Result<Contents> {
        about(&self.path, || {
            let store = Store::open(&self.path, Access::Read)?;
            let asset = store
                .asset()?
                .ok_or_else(|| invalid!("it has no runs; add one with inspect --register"))?;
            let runs = store.runs()?;
            let (mut entries, settings): (Vec<Entry>, _) =
                runs.iter().map(|it| store.entry(it, &asset.map)).collect::<Result<_>>()?;
            drop(store);
            for at in 1..entries.len() {
                let (earlier, later) = entries.split_at_mut(at);
                asset.map.carry_over(earlier, &mut later[0])?;
            }
            Ok(Contents { asset, runs, entries, settings })
        })
    }
}

impl Asset {
    /// Takes the stored one's name, if it has none.
    fn check_against(&mut self, stored: &Self) -> Result<()> {
        if let Some((own, its)) = self.name.as_ref().zip(stored.name.as_ref()) {
            ensure!(
                folded(own) == folded(its),
                "it is the register of {its:?}, and this run is of {own:?}"
            );
        }
        ensure!(
            self.channels == stored.channels,
            "its runs have {} channels, and this one has {}; another head needs a register of its own",
            stored.channels,
            self.channels
        );
        self.name = stored.name.clone().or(self.name.take());
        Ok(())
    }
}

/// Names a run's findings by the run nearest in time that it matches, and returns its offset.
fn line_up(
    store: &Store,
    runs: &[Listed],
    map: &mut AssetMap,
    run: &mut Inspection,
    (new, offset): (&Listed, Option<Offset>),
) -> Result<Offset> {
    let Some(first) = runs.first() else { return Ok(map.begin(run)) };
    let first = offset.map(|_| store.entry(first, map)).transpose()?;
    let given = offset.zip(first.as_ref().map(|it| &it.0));
    let mut nearest = Vec::from_iter(runs.iter().rev());
    nearest.sort_by_key(|it| it.date.duration_until(new.date).abs());
    let mut refusal = None;
    for listed in nearest {
        match map.follow(&store.entry(listed, map)?.0, run, given) {
            Ok(offset) => return Ok(offset),
            Err(error) => refusal = refusal.or(Some(error)),
        }
    }
    let cause = unmatched(refusal.unwrap_or(chain::Error::WrongOffset), map.looped);
    Err(invalid!("{} isn't added: {cause}", new.recording))
}

/// A run that came from no file is known by each stretch's noise, which no other recording has.
fn sha256_of(run: &Inspection) -> Result<String> {
    let noise =
        Vec::from_iter(run.levels.iter().flat_map(|it| &it.noise).flat_map(|it| it.to_le_bytes()));
    Ok(Fingerprint::of(Path::new(""), &noise[..])?.sha256)
}
