//! A register's tables, within one transaction.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use cordscan_inspect::{Act, AssetMap, Entry, Finding, Inspection, Name, Offset, Site};
use rusqlite::{Connection, OptionalExtension, Row, params};

use super::transaction::{Access, begin};
use super::v1;
use crate::error::{Result, invalid};
use crate::records::name_in_register;
use crate::rules::Known;

/// In the order of [`Inspection::lists`].
const LISTS: [&str; 5] = ["findings", "dismissed", "distributed", "losses", "rejected"];

/// Nothing that it writes lasts unless it is [committed](Self::commit).
pub(super) struct Store(Connection);

/// What a register is of.
#[derive(Clone, Default)]
pub(crate) struct Asset {
    pub name: Option<String>,
    pub channels: usize,
    pub map: AssetMap,
}

/// One row of `runs`, but for its details.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Listed {
    pub id: i64,
    pub date: jiff::civil::Date,
    pub recording: String,
    pub sha256: String,
    pub simulated: bool,
    pub inspector: String,
    pub offset: Offset,
}

/// What a run's rules go by: its model's classes, its asset, and the loop's length in its profile.
pub(crate) type Setting = (Vec<String>, Known, Option<f64>);

fn name(text: &str) -> Result<Name> {
    let parsed = text.split_at_checked(1).and_then(|(kind, number)| {
        Some(Name {
            splice: ["D", "S"].iter().position(|it| *it == kind)? == 1,
            number: number.parse::<u32>().ok()? as usize,
        })
    });
    parsed.ok_or_else(|| invalid!("{text:?} is no name of a defect or a splice"))
}

fn names(text: &str) -> Result<Vec<Name>> {
    text.split_whitespace().map(name).collect()
}

impl Store {
    pub fn open(path: &Path, access: Access) -> Result<Self> {
        begin(path, access).map(Self)
    }

    pub fn commit(self) -> Result<()> {
        Ok(self.0.execute_batch("COMMIT")?)
    }

    fn rows<T>(
        &self,
        query: &str,
        values: impl rusqlite::Params,
        read: impl FnMut(&Row) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.0.prepare(query)?.query_and_then(values, read)?.collect()
    }

    /// `None` before the first run.
    pub fn asset(&self) -> Result<Option<Asset>> {
        let site = |row: &Row| {
            let same_as = row.get::<_, Option<String>>(4)?.as_deref().map(name).transpose()?;
            let site = Site {
                position_m: row.get(1)?,
                length_m: row.get(2)?,
                is_stretch: row.get(3)?,
                same_as,
            };
            Ok((name(&row.get::<_, String>(0)?)?, site))
        };
        let sites = self.rows(
            "SELECT name, position_m, length_m, is_stretch, same_as FROM sites",
            [],
            site,
        )?;
        let asset = |row: &Row| {
            let map = AssetMap {
                sites: sites.into_iter().collect(),
                looped: row.get(2)?,
                loop_m: row.get(3)?,
            };
            Ok(Asset { name: row.get(0)?, channels: row.get(1)?, map })
        };
        Ok(self
            .0
            .query_row("SELECT name, channels, is_loop, loop_m FROM asset", [], asset)
            .optional()?)
    }

    /// `before` is its map as it was read.
    pub fn put_asset(
        &self,
        Asset { name, channels, map }: &Asset,
        before: &AssetMap,
    ) -> Result<()> {
        self.0.execute(
            "REPLACE INTO asset VALUES (1, ?, ?, ?, ?)",
            params![name, channels, map.looped, map.loop_m],
        )?;
        let mut put = self.0.prepare("REPLACE INTO sites VALUES (?, ?, ?, ?, ?)")?;
        for (name, it) in map.sites.iter().filter(|(name, it)| before.sites.get(name) != Some(it)) {
            let same_as = it.same_as.map(|it| it.to_string());
            put.execute(params![
                name.to_string(),
                it.position_m,
                it.length_m,
                it.is_stretch,
                same_as
            ])?;
        }
        Ok(())
    }

    /// By date, and those of one day as they were added.
    pub fn runs(&self) -> Result<Vec<Listed>> {
        let query = "SELECT id, date, recording, sha256, simulated, inspector, offset_m, reversed FROM runs ORDER BY date, id";
        self.rows(query, [], |row| {
            let date: String = row.get(1)?;
            Ok(Listed {
                id: row.get(0)?,
                date: date.parse().map_err(|_| invalid!("a run has the date {date:?}"))?,
                recording: row.get(2)?,
                sha256: row.get(3)?,
                simulated: row.get(4)?,
                inspector: row.get(5)?,
                offset: Offset { distance: row.get(6)?, reversed: row.get(7)? },
            })
        })
    }

    /// Those of some runs that hold a place's latest decision, or its latest that is more than a confirmation.
    pub fn with_decisions<'a>(&self, runs: &'a [Listed]) -> Result<Vec<&'a Listed>> {
        let (order, mut latest) = (
            HashMap::<i64, usize>::from_iter(runs.iter().map(|it| it.id).zip(0..)),
            HashMap::new(),
        );
        self.rows("SELECT run, names, review FROM findings WHERE review IS NOT NULL", [], |row| {
            if let Some(&at) = order.get(&row.get(0)?) {
                let kept = latest
                    .entry((row.get::<_, String>(1)?, row.get::<_, String>(2)?))
                    .or_insert(at);
                *kept = at.max(*kept);
            }
            Ok(())
        })?;
        Ok(BTreeSet::from_iter(latest.into_values()).into_iter().map(|at| &runs[at]).collect())
    }

    pub fn entry(&self, listed: &Listed, map: &AssetMap) -> Result<(Entry, Setting)> {
        let details: Vec<u8> =
            self.0.query_row("SELECT details FROM runs WHERE id = ?", [listed.id], |row| {
                row.get(0)
            })?;
        let stored: v1::Run = v1::decode(&details)?;
        let setting = (stored.classes.clone(), stored.asset.known(), stored.asset.loop_m);
        let mut run = stored.into_inspection();
        self.rows(
            "SELECT list, names, details FROM findings WHERE run = ? ORDER BY number",
            [listed.id],
            |row| {
                let mut finding =
                    Finding::from(v1::decode::<v1::Finding>(&row.get::<_, Vec<u8>>(2)?)?);
                finding.names = names(&row.get::<_, String>(1)?)?;
                let list: String = row.get(0)?;
                let at = LISTS
                    .iter()
                    .position(|it| *it == list)
                    .ok_or_else(|| invalid!("a finding is in the list {list:?}"))?;
                run.lists()[at].push(finding);
                Ok(())
            },
        )?;
        map.settle_names(&mut run);
        Ok((Entry::new(listed.date.to_string(), run, listed.offset), setting))
    }

    /// Whether a run is stored just so.
    pub fn holds(&self, id: i64, run: &Encoded) -> Result<bool> {
        let query = "SELECT details FROM (SELECT 0 AS number, details FROM runs WHERE id = ?1
            UNION ALL SELECT number, details FROM findings WHERE run = ?1) ORDER BY number";
        let stored = self.rows(query, [id], |row| Ok(row.get::<_, Vec<u8>>(0)?))?;
        Ok(stored.iter().eq(run.details()))
    }

    /// It takes the place of the run with its `id`, or with 0 gets a new one.
    pub fn put_run(&self, it: &Listed, run: &Encoded) -> Result<()> {
        self.0.execute("DELETE FROM runs WHERE id = ?", [it.id])?;
        let (date, Offset { distance, reversed }) = (it.date.to_string(), it.offset);
        self.0.execute(
            "INSERT INTO runs VALUES (nullif(?, 0), ?, ?, ?, ?, ?, ?, ?, ?)",
            params![
                it.id,
                date,
                it.recording,
                it.sha256,
                it.simulated,
                it.inspector,
                distance,
                reversed,
                run.run
            ],
        )?;
        let id = self.0.last_insert_rowid();
        let mut put =
            self.0.prepare("INSERT INTO findings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?;
        for ((list, it, details), number) in run.findings.iter().zip(1..) {
            let names = name_in_register(it).unwrap_or_default();
            let (along, class, broken) =
                (&it.place.along, it.class.as_ref().map(|it| it.name()), it.broken());
            let act = it.review.as_ref().map(|decided| match decided.act {
                _ if it.is_only_confirmed() => Act::Confirmed,
                Act::Confirmed => Act::Corrected,
                act => act,
            });
            let comment = it.review.as_ref().map(|it| &it.comment);
            put.execute(params![
                id,
                number,
                list,
                names,
                along.start,
                along.end,
                class,
                it.amplitude,
                broken.map(|it| it.estimate),
                act.map(Act::name),
                comment,
                details
            ])?;
        }
        Ok(())
    }

    /// With the last run go the asset and its names.
    pub fn remove(&self, id: i64) -> Result<()> {
        self.0.execute("DELETE FROM runs WHERE id = ?", [id])?;
        let with_the_last = "DELETE FROM sites WHERE NOT EXISTS (SELECT 1 FROM runs);
            DELETE FROM asset WHERE NOT EXISTS (SELECT 1 FROM runs)";
        Ok(self.0.execute_batch(with_the_last)?)
    }
}

/// A run as it is stored.
pub(super) struct Encoded<'a> {
    run: Vec<u8>,
    /// Each with its list and its details.
    findings: Vec<(&'static str, &'a Finding, Vec<u8>)>,
}

impl<'a> Encoded<'a> {
    pub fn new(run: &'a mut Inspection, (classes, known, loop_m): &Setting) -> Result<Self> {
        let details = v1::encode(&v1::Run::new(run, classes, v1::Asset::new(*known, *loop_m)))?;
        let all = LISTS
            .into_iter()
            .zip(run.lists())
            .flat_map(|(list, findings)| findings.iter().map(move |it| (list, it)));
        let findings =
            all.map(|(list, it)| Ok((list, it, v1::encode(&v1::Finding::from(it.clone()))?)));
        Ok(Self { run: details, findings: findings.collect::<Result<_>>()? })
    }

    pub fn details(&self) -> impl Iterator<Item = &Vec<u8>> {
        [&self.run].into_iter().chain(self.findings.iter().map(|it| &it.2))
    }
}
