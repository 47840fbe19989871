//! A register as a whole: opening it, reading it, and taking a run out.

use std::path::{Path, PathBuf};

use cordscan_inspect::Entry;

use super::store::{Asset, Listed, Setting, Store};
use super::transaction::Access;
use crate::error::{Result, about, ensure, invalid};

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
                Store::open(path, Access::Check)?;
            }
            Ok(Self { path: path.to_owned() })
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
