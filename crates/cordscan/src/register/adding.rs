//! Sets a run beside those of a register: its findings get their names, and the reviews that still stand.

use std::path::Path;

use cordscan_inspect::{self as chain, AssetMap, Decision, Entry, Inspection, Offset, Unit};
use cordscan_io::folded;

use super::file::Register;
use super::store::{Asset, Encoded, Listed, Store};
use super::transaction::Access;
use crate::error::{Result, about, ensure, invalid, unmatched};
use crate::fingerprint::{Fingerprint, file_name};
use crate::judge::Standard;
use crate::{Inspected, Origin, quantity};

const IN_STEP: Offset = Offset { distance: 0.0, reversed: false };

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

impl Register {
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
            let mut run = asset.inspection.clone();
            let mut listed = listing(inspected, &run, date)?;
            let store = Store::open(&self.path, Access::Add)?;
            let (runs, stored) = (store.runs()?, store.asset()?);
            let mut own = asset_of(&run, asset.name.clone(), stored.as_ref())?;
            own.map.looped |= standard.looped;
            let old = runs.iter().find(|it| it.sha256 == listed.sha256);
            if let Some(old) = old {
                ensure!(
                    old.date == date,
                    "it has this recording already, dated {}; to change that, take it out with history --remove",
                    old.date
                );
                name_again(&store, old, &mut own.map, &mut run, inspected.review.is_some())?;
                let inspector = if inspected.review.is_some() {
                    listed.inspector
                } else {
                    old.inspector.clone()
                };
                listed = Listed { inspector, ..old.clone() };
            } else {
                listed.offset = line_up(&store, &runs, &listed, offset, &mut own.map, &mut run)?;
            }
            let carried = with_earlier_reviews(&store, &runs, &listed, &own.map, run.clone())?;
            let judged = Standard { looped: own.map.looped, ..standard.clone() };
            let verdicts = judged.verdicts(&carried, &carried.splices(), own.map.loop_m)?;

            let encoded = Encoded::new(
                &mut run,
                &(inspected.basis.classes().to_vec(), standard.known, standard.loop_m),
            )?;
            let added = match old {
                Some(old) if *old == listed && store.holds(old.id, &encoded)? => Added::Unchanged,
                Some(_) => Added::Replaced,
                None => Added::New,
            };
            if added != Added::Unchanged {
                store.put_asset(&own, &stored.unwrap_or_default().map)?;
                store.put_run(&listed, &encoded)?;
                store.commit()?;
            }
            inspected.count = carried.all_findings().count();
            (inspected.assets[0].inspection, inspected.verdicts) = (carried, verdicts);
            inspected.registered =
                Some([own.name.unwrap_or_default(), file_name(&self.path), date.to_string()]);
            Ok(added)
        })
    }

    /// Gives a run that is in it the names and the reviews that it has there, and changes nothing.
    pub(crate) fn recall(
        &self,
        origin: &Origin,
        asset: Option<&str>,
        run: &mut Inspection,
        is_reviewed: bool,
    ) -> Result<()> {
        about(&self.path, || {
            let (store, sha256) = (Store::open(&self.path, Access::Read)?, identity(origin, run)?);
            let (runs, stored) = (store.runs()?, store.asset()?.unwrap_or_default());
            let listed = runs.iter().find(|it| it.sha256 == sha256);
            let listed = listed.ok_or_else(|| {
                invalid!("it doesn't have {}; add that with inspect --register", origin.name())
            })?;
            name_again(
                &store,
                listed,
                &mut asset_of(run, asset.map(String::from), Some(&stored))?.map,
                run,
                is_reviewed,
            )?;
            // With other settings it may have findings that the register has no name for.
            run.lists()
                .into_iter()
                .flatten()
                .for_each(|it| it.names.retain(|name| stored.map.sites.contains_key(name)));
            *run = with_earlier_reviews(&store, &runs, listed, &stored.map, std::mem::take(run))?;
            Ok(())
        })
    }
}

/// Its row, before it has a number or has been lined up.
fn listing(
    Inspected { origin, review, .. }: &Inspected,
    run: &Inspection,
    date: jiff::civil::Date,
) -> Result<Listed> {
    ensure!(
        origin.axis.unit() == Unit::Metres,
        "a register needs positions; give --spacing, or --speed"
    );
    ensure!(!run.levels.is_empty(), "a register needs an inspection that kept its signals");
    Ok(Listed {
        id: 0,
        date,
        recording: origin.name(),
        sha256: identity(origin, run)?,
        simulated: origin.simulated,
        inspector: review.as_ref().map(|it| it.fields()[1].clone()).unwrap_or_default(),
        offset: IN_STEP,
    })
}

/// Its file's SHA-256. A stream is known by that of each stretch's noise, which no other recording has.
fn identity(origin: &Origin, run: &Inspection) -> Result<String> {
    let noise =
        Vec::from_iter(run.levels.iter().flat_map(|it| &it.noise).flat_map(|it| it.to_le_bytes()));
    origin.sha256()?.map_or_else(|| Ok(Fingerprint::of(Path::new(""), &noise[..])?.sha256), Ok)
}

/// The stored asset, unless the run has another name or another head.
fn asset_of(run: &Inspection, name: Option<String>, stored: Option<&Asset>) -> Result<Asset> {
    let channels = run.levels.first().map_or(0, |it| it.noise.len());
    let Some(stored) = stored else {
        return Ok(Asset { name, channels, map: AssetMap::default() });
    };
    if let Some((own, its)) = name.as_ref().zip(stored.name.as_ref()) {
        ensure!(
            folded(own) == folded(its),
            "it is the register of {its:?}, and this run is of {own:?}"
        );
    }
    ensure!(
        channels == stored.channels,
        "its runs have {} channels, and this one has {channels}; another head needs a register of its own",
        stored.channels
    );
    Ok(Asset { name: stored.name.clone().or(name), ..stored.clone() })
}

/// Names a run's findings by the run nearest in time that it matches, and returns its offset.
fn line_up(
    store: &Store,
    runs: &[Listed],
    new: &Listed,
    offset: Option<Offset>,
    map: &mut AssetMap,
    run: &mut Inspection,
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

/// Names a run's findings by its own stored self. It takes that one's review too, unless it has one.
fn name_again(
    store: &Store,
    listed: &Listed,
    map: &mut AssetMap,
    run: &mut Inspection,
    is_reviewed: bool,
) -> Result<()> {
    let entry = store.entry(listed, map)?.0;
    let decided =
        entry.inspection.all_findings().chain(&entry.inspection.rejected).filter(|_| !is_reviewed);
    run.review(&Vec::from_iter(decided.filter_map(Decision::about)))?;
    Ok(map.follow(&entry, run, Some((IN_STEP, &entry))).map(drop)?)
}

fn with_earlier_reviews(
    store: &Store,
    runs: &[Listed],
    own: &Listed,
    map: &AssetMap,
    run: Inspection,
) -> Result<Inspection> {
    let earlier = runs.iter().take_while(|it| it.date <= own.date && it.id != own.id).count();
    let decided =
        store.with_decisions(&runs[..earlier])?.into_iter().map(|it| Ok(store.entry(it, map)?.0));
    let mut entry = Entry::new(own.date.to_string(), run, own.offset);
    map.carry_over(&decided.collect::<Result<Vec<_>>>()?, &mut entry)?;
    Ok(entry.inspection)
}
